//! `[flesh.NAME]` and `[soft_bodies.NAME]`.

use std::ops::RangeInclusive;

use glam::{DAffine3, DQuat, DVec3};

use super::region::Region;
use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{SHAPE_KEYS, Table, Value, read_shape};
use crate::source::dynamics::Simulation;
use crate::source::rigid::{Body, Shape};
use crate::source::soft::{
    Amount, BODY_TETRAHEDRA, BodyOptions, FLESH_TETRAHEDRA, FleshRegion, Material, Stiffness,
};
use crate::source::{Character, Mesh};

keys! {
    /// A part of a skinned body that jiggles, such as a belly.
    pub(crate) static FLESH_KEYS as "`[flesh.NAME]`" in "soft-bodies.md" with MATERIAL_KEYS {
        /// The part that is soft.
        region: Of(&super::region::KEYS) => REQUIRED,
        /// The meshes that jiggle, by name or pattern.
        mesh: Names => "All that reach into the region",
        /// About how many elements are simulated, up to 10,000.
        tetrahedra: Whole => "300",
        /// The furthest that a point moves from its skinned place.
        max_distance: Number => "Half of the way to the nearest pinned point",
        /// Gravity, along the world's axes.
        gravity: Vector => "None",
        /// The colliders that it stays out of.
        colliders: Any(&[Names, False]) => "None",
        /// Friction against the colliders.
        friction: Number => "0",
        /// The fewest steps a second.
        rate: Number => "120",
        /// A move of more than this in one frame counts as a teleport, which the flesh doesn't feel.
        teleport_distance: Number => "The character's size",
    }

    /// A free object that bends, bounces and dents. It is either a `shape`, or meshes of the sources, which
    /// `position` and `rotation` can move.
    pub(crate) static BODY_KEYS as "`[soft_bodies.NAME]`" in "soft-bodies.md"
        with SHAPE_KEYS, MATERIAL_KEYS {
        /// The meshes that make up the body, by name or pattern.
        mesh: Names => "All",
        /// About how many elements are simulated, up to 100,000.
        tetrahedra: Whole => "1000",
        /// Splits the meshes' long edges, so that a dent shows. This renumbers their vertices.
        refine: Bool => "`true`",
        /// The points that are fixed to the character's transform.
        pin: List(&Of(&super::region::BOX_KEYS)),
        /// Its velocity at the start.
        velocity: Vector,
        /// Its spin at the start, in degrees a second.
        spin: Vector,
        /// The stress, in pascals, above which a dent stays.
        yield_stress: Number => "None: it always springs back",
        /// How much `yield_stress` grows for each unit of lasting strain.
        hardening: Number => "0",
        /// Gravity, along the world's axes.
        gravity: Vector => "`[0, -9.81, 0]`",
        /// The pack's colliders that it meets.
        colliders: Any(&[Names, False]) => "All",
        /// Its friction. Two bodies use the geometric mean of theirs.
        friction: Number => "0.6",
        /// Stops simulating the body after half a second at rest.
        sleep: Bool => "`true`",
        /// The fewest steps a second.
        rate: Number => "480",
    }

    /// These keys go on flesh and on soft bodies.
    static MATERIAL_KEYS as "A soft material" in "soft-bodies.md" {
        /// Stiffness in pascals. Fat is about 5e3, jelly 5e4 and a tyre 1e7.
        youngs_modulus: Number => "1e6 for a soft body",
        /// In place of `youngs_modulus`: the frequency, in hertz, at which it wobbles. One value suits any
        /// size.
        stiffness: Number => "4.5 for flesh",
        /// From 0, where it is squeezed without bulging, to 0.49, where it keeps its volume.
        poissons_ratio: Number => "0.45 for flesh, 0.3 for a soft body",
        /// In kg/m³.
        density: Number => "1000",
        /// In kilograms, in place of `density`.
        mass: Number,
        /// The damping ratio of the wobble.
        damping: Number => "0.15 for flesh, 0.1 for a soft body",
    }
}

/// In linear light, for a shape, which has no material of its own.
const COLOUR: [f64; 4] = [0.75, 0.25, 0.2, 1.0];

/// Gives each soft body its joint, and a mesh if it is a shape, before anything refers to joints by number.
pub(in crate::rig) fn add_joints(root: &Table, character: &mut Character) -> Result<()> {
    let (imported, mut taken) = (character.meshes.len(), Vec::new());
    for (name, value) in root.entries("soft_bodies")? {
        let table: Table = value.table(&BODY_KEYS.names())?;
        let meshes: Vec<usize> = match (table.get("shape"), table.get("mesh")) {
            (Some(_), Some(mesh)) => return Err(mesh.error("give either a `shape` or a `mesh`")),
            (Some(_), None) => vec![add_shape(name, &table, character)?],
            _ if imported == 0 && root.get("sources").is_some() => continue,
            _ if imported == 0 => {
                return Err(table.error("a soft body needs a `shape`, or a mesh from the file's `sources`"));
            }
            _ => {
                let meshes: Vec<usize> = find_meshes(&table, &character.meshes[..imported])?;
                if let Some(&mesh) = meshes.iter().find(|it| taken.contains(*it)) {
                    let cause = format!("another soft body has the mesh {:?}", character.meshes[mesh].name);
                    return Err(name
                        .error(cause)
                        .with_help("for copies of a body, list `characters` in the [scene]"));
                }
                place_meshes(&table, &meshes, character)?;
                meshes
            }
        };
        character.add_soft_body_joint(name.str()?, &meshes).map_err(|error| name.blame(error))?;
        taken.extend(meshes);
    }
    Ok(())
}

/// All of them by default.
fn find_meshes(table: &Table, meshes: &[Mesh]) -> Result<Vec<usize>> {
    table.get("mesh").map_or(Ok((0..meshes.len()).collect()), |names| names.meshes(meshes))
}

impl Value {
    /// The meshes in a list of names and patterns, in rising order.
    pub(in crate::rig) fn meshes(&self, meshes: &[Mesh]) -> Result<Vec<usize>> {
        let each =
            self.list().iter().map(|name| name.matches_in("mesh", meshes.iter().map(|mesh| &*mesh.name)));
        let mut found: Vec<usize> = each.collect::<Result<Vec<Vec<usize>>>>()?.concat();
        found.sort_unstable();
        found.dedup();
        if found.is_empty() { Err(self.expected("at least one mesh")) } else { Ok(found) }
    }
}

fn shape(name: &Value, table: &Table) -> Result<Body> {
    let mut body = Body::new(name.str()?, None, Shape::Point, DVec3::ZERO);
    read_shape(table, DVec3::ZERO, &mut body)?;
    if body.shape.rounded_box().0.min_element() < 0.0 {
        return Err(table.require("size")?.expected("three lengths above 0"));
    }
    Ok(body)
}

fn add_shape(name: &Value, table: &Table, character: &mut Character) -> Result<usize> {
    let body: Body = shape(name, table)?;
    if character.meshes.iter().any(|mesh| mesh.name == body.name) {
        return Err(name.error("its shape would be a second mesh of this name"));
    }
    let mut mesh = Mesh::of_shape(body.name, body.shape);
    mesh.primitives[0].base_color = COLOUR;
    mesh.transform(DAffine3::from_rotation_translation(body.rotation, body.position));
    character.meshes.push(mesh);
    Ok(character.meshes.len() - 1)
}

fn placement(table: &Table) -> Result<(DQuat, DVec3)> {
    Ok((
        table.read("rotation", crate::rig::rotation)?.unwrap_or_default(),
        table.read("position", Value::vec3)?.unwrap_or_default(),
    ))
}

/// Turns them about the model's origin, and then moves them.
fn place_meshes(table: &Table, meshes: &[usize], character: &mut Character) -> Result<()> {
    if let Some(stray) = ["radius", "ends", "size"].iter().find_map(|key| table.get(key)) {
        return Err(stray.error("only a `shape` has this"));
    }
    let (rotation, position) = placement(table)?;
    let place = DAffine3::from_rotation_translation(rotation, position);
    let model: Vec<DAffine3> = character.skeleton.rest_model();
    for &mesh in meshes {
        character.meshes[mesh].check(&character.skeleton)?;
        for bound in &mut character.meshes[mesh].skin {
            (bound.inverse_bind, bound.joint) = (place * bound.matrix(&model), None);
        }
    }
    Ok(())
}

fn tetrahedra(table: &Table, range: RangeInclusive<usize>, usual: usize) -> Result<usize> {
    let what: String = format!("a whole number from {} to {}", range.start(), range.end());
    let count = |it: &Value| it.number_that(&what, |it| it.fract() == 0.0 && range.contains(&(it as usize)));
    Ok(table.read("tetrahedra", count)?.map_or(usual, |it| it as usize))
}

fn material(table: &Table, mut material: Material) -> Result<Material> {
    for [key, rival] in [["youngs_modulus", "stiffness"], ["density", "mass"]] {
        if let Some(stray) = table.get(key).and(table.get(rival)) {
            return Err(stray.error(format!("give either `{key}` or `{rival}`")));
        }
    }
    type Setter = fn(&mut Material, f64);
    let settings: [(&str, Setter); 8] = [
        ("youngs_modulus", |it, value| it.stiffness = Stiffness::Modulus(value)),
        ("stiffness", |it, value| it.stiffness = Stiffness::Frequency(value)),
        ("poissons_ratio", |it, value| it.poissons_ratio = value),
        ("density", |it, value| it.amount = Amount::Density(value)),
        ("mass", |it, value| it.amount = Amount::Mass(value)),
        ("damping", |it, value| it.damping = value),
        ("yield_stress", |it, value| it.yield_stress = Some(value)),
        ("hardening", |it, value| it.hardening = value),
    ];
    for (value, set) in settings.into_iter().filter_map(|(key, set)| Some((table.get(key)?, set))) {
        set(&mut material, value.number()?);
        material.check().map_err(|error| value.blame(error))?;
    }
    Ok(material)
}

pub(super) fn read_flesh(name: &Value, table: &Table, character: &Character) -> Result<Simulation> {
    let help = "as in: region = { joints = [\"Spine\"] }";
    let value: &Value = table.require("region").map_err(|error| error.with_help(help))?;
    let Region { min, max, joints } = Region::read(value, &character.skeleton)?;
    let (region, meshes) =
        (FleshRegion { bounds: [min, max], joints }, find_meshes(table, &character.meshes)?);
    let (count, material) = (tetrahedra(table, FLESH_TETRAHEDRA, 300)?, material(table, Material::FLESH)?);
    let mut flesh = Simulation::flesh(name.str()?, character, &meshes, &region, count, material)
        .map_err(|it| value.blame(it))?;
    if let Some(distance) = table.read("max_distance", Value::not_negative)? {
        flesh.points.iter_mut().for_each(|point| point.max_distance = Some(distance));
    }
    Ok(flesh)
}

pub(super) fn read_body(name: &Value, table: &Table, character: &mut Character) -> Result<Simulation> {
    let usual = BodyOptions::default();
    let options = BodyOptions {
        tetrahedra: tetrahedra(table, BODY_TETRAHEDRA, usual.tetrahedra)?,
        material: material(table, usual.material)?,
        refines: table.read("refine", Value::bool)?.unwrap_or(usual.refines),
        axes: if table.get("shape").is_some() { shape(name, table)?.rotation } else { placement(table)?.0 },
    };
    let mut body = Simulation::soft_body(name.str()?, character, &options).map_err(|it| name.blame(it))?;
    let Some(elements) = &mut body.elements else { return Ok(body) };
    elements.velocity = table.read("velocity", Value::vec3)?.unwrap_or_default();
    elements.spin = table.read("spin", Value::vec3)?.unwrap_or_default().map(f64::to_radians);
    elements.sleeps = table.read("sleep", Value::bool)?.unwrap_or(true);
    let (places, slack) = (elements.lattice.places(), 0.01 * elements.lattice.cell_size().min_element());
    for value in table.get("pin").map_or(&[][..], Value::list) {
        value.table(&super::region::BOX_KEYS.names())?;
        let region = Region::read(value, &character.skeleton)?;
        let held = body
            .points
            .iter_mut()
            .zip(places)
            .filter(|(_, place)| region.is_near(options.axes * **place, slack));
        if held.map(|(point, _)| point.pinned = true).count() == 0 {
            let apart: f64 = elements.lattice.cell_size().max_element();
            return Err(value
                .error("it pins no point of the body")
                .with_help(format!("the points are {apart:.3} apart, in model space")));
        }
    }
    Ok(body)
}
