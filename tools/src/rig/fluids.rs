//! `[fluids.NAME]`.

use glam::{DAffine3, DVec3};

use super::particles::{direction, place};
use super::{Rig, SHAPE_KEYS, Table, Value, read_shape};
use crate::Result;
use crate::rig::keys::keys;
use crate::source::dynamics::fitted_colliders;
use crate::source::fluids::{Fill, Fluid, FluidEmitter, FluidMethod, Meltable};
use crate::source::rigid::{Body, Shape};
use crate::source::{Character, Joint, Transform};

keys! {
    /// Smoke, a liquid or a solid that melts, within a box that is called its tank.
    pub(crate) static KEYS as "`[fluids.NAME]`" in "fluids.md" {
        /// `"pbf"` is for splashes and jets, `"apic"` for pools and waves, `"smoke"` for smoke and wind,
        /// and `"mpm"` for a solid that melts.
        method: Words(&["pbf", "apic", "smoke", "mpm"]) => r#"`"pbf"`"#,
        /// The box in which it is simulated.
        tank: Of(&TANK_KEYS) => "Around what it starts with",
        /// The side of a grid cell. Particles are half as far apart.
        cell_size: Number => "For about 12,000 particles, or 48³ cells of smoke",
        /// The volumes that are full at the start.
        fill: List(&Of(&FILL_KEYS)),
        /// The meshes whose inside is full at the start. `true` means all of them.
        mesh: Any(&[Bool, Names]),
        /// Up to 16 nozzles.
        emitters: List(&Of(&EMITTER_KEYS)),
        /// The seconds from the character's spawn to the fluid's start. With `false`, the game starts it.
        start: Any(&[Number, Bool]) => "0",
        /// Whether the tank moves with the character.
        follow: Bool => "`true` if only emitters feed it and one is on a joint",
        /// Whether the tank is closed. What leaves an open tank is gone.
        walls: Bool => "`true` for a liquid whose tank doesn't follow",
        /// Whether the fluid collides with its own character.
        own_colliders: Bool => "`false` with a `mesh` or an emitter on a joint",
        /// The seconds that a particle lives, or in which smoke thins to 37%.
        lifetime: Number => "4 for smoke with an emitter, or else endless",
        /// Gravity, along the world's axes.
        gravity: Vector => "`[0, -9.81, 0]`",
        /// In kg/m³.
        density: Number => r#"1000; 1.2 for smoke; 900 for `"mpm"`"#,
        /// In m²/s.
        viscosity: Number => "0 for smoke, or else from the cell size",
        /// How much it clings to solids, from 0 to 1.
        friction: Number => r#"1; 0.6 for `"mpm"`"#,
        /// Steps a second.
        rate: Number => "60",
        /// Its colour in pictures and in the viewer, as linear RGB.
        color: Vector => "From the method",
        /// Its velocity at the start. Not for smoke.
        velocity: Vector,
        /// The most particles at once. Not for smoke.
        max_particles: Whole => "Those that it starts with, and 16,384 more with an emitter",
        /// For `"pbf"`: in N/m.
        surface_tension: Number => "0.072",
        /// For `"pbf"`: fewer are faster, and let the liquid compress more.
        substeps: Whole => "From its depth and the cell size",
        /// For `"pbf"` and smoke: how strongly whirls are kept alive.
        vorticity: Number => "0.5",
        /// For smoke: how strongly it rises, as a share of gravity. Below 0 it sinks.
        buoyancy: Number => "0.15",
        /// For smoke: the velocity of the air around the tank, along the tank's axes.
        wind: Vector,
        /// For smoke: whether its air blows the cloth and hair of characters in the tank.
        blows: Bool => "`true`",
        /// For `"mpm"`: its temperature at the start.
        temperature: Number => "20",
        /// For `"mpm"`: the temperature at which it melts and sets.
        melting_point: Number => "60",
        /// For `"mpm"`: the heat that melting takes, given as the degrees by which that heat would warm it.
        latent_heat: Number => "50",
        /// For `"mpm"`: the temperature of the air.
        air_temperature: Number => "200",
        /// For `"mpm"`: the depth that takes on the air's temperature in a second. Raise it to melt faster.
        air_transfer: Number => "A quarter of a cell",
        /// For `"mpm"`: the temperature of obstacles and colliders.
        ground_temperature: Number => "None: no heat passes",
        /// For `"mpm"`: how fast heat spreads, in m²/s.
        diffusivity: Number => "Half of a cell's face a second",
        /// For `"mpm"`: solid that is joined to the ground holds its place, so that any pose can stand.
        stands: Bool => "`true`",
        /// For `"mpm"`: the stiffness, in pascals, of solid that is free to move.
        youngs_modulus: Number => "Ten times the pressure at its foot",
        /// For `"mpm"`: how much the solid bulges when it is squeezed.
        poissons_ratio: Number => "0.3",
        /// For `"mpm"`: the most shear that springs back.
        yield_strain: Number => "0.2",
    }

    /// The box that holds a fluid.
    static TANK_KEYS as "A tank" in "fluids.md" {
        /// The lowest corner.
        min: Vector => REQUIRED,
        /// The highest corner. It is rounded to whole cells.
        max: Vector => REQUIRED,
    }

    /// Either a box between `min` and `max`, or a `shape`.
    static FILL_KEYS as "A fill" in "fluids.md" with SHAPE_KEYS {
        /// The lowest corner.
        min: Vector,
        /// The highest corner.
        max: Vector,
    }

    /// A nozzle that gives off fluid.
    static EMITTER_KEYS as "A fluid's emitter" in "fluids.md" {
        /// The joint that carries the nozzle.
        joint: Text => "None: it stays with the tank",
        /// Its place from the joint, along the model's axes in the rest pose.
        offset: Vector => "`[0, 0, 0]`",
        /// Where it points in the rest pose.
        direction: Vector => "`[0, 1, 0]`",
        /// The radius of its mouth.
        radius: Number => "0.08",
        /// The speed at which fluid leaves it.
        speed: Number => "2",
        /// How far open it starts, up to 100. This multiplies a liquid's speed, or smoke's density.
        flow: Number => "1",
    }
}

#[rustfmt::skip]
const SHARED: &[&str] = &[
    "method", "tank", "cell_size", "fill", "mesh", "emitters", "walls", "follow", "own_colliders", "rate", "start",
    "lifetime", "gravity", "density", "viscosity", "friction", "color",
];
const LIQUID: &[&str] = &["max_particles", "velocity"];
#[rustfmt::skip]
const MELTABLE: &[&str] = &[
    "youngs_modulus", "poissons_ratio", "yield_strain", "stands", "temperature", "melting_point", "latent_heat",
    "diffusivity", "air_temperature", "air_transfer", "ground_temperature",
];

fn keys_of(method: FluidMethod) -> Vec<&'static str> {
    match method {
        FluidMethod::Smoke => [SHARED, &["wind", "buoyancy", "vorticity", "blows"]].concat(),
        FluidMethod::Pbf => [SHARED, LIQUID, &["substeps", "vorticity", "surface_tension"]].concat(),
        FluidMethod::Mpm => [SHARED, LIQUID, MELTABLE].concat(),
        _ => [SHARED, LIQUID].concat(),
    }
}

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    let keys: Vec<&str> = KEYS.names();
    for (name, value) in root.entries("fluids")? {
        let (table, character) = (value.table(&keys)?, &mut rig.character);
        if table.switched_on("mesh").is_some() && character.meshes.is_empty() && root.get("sources").is_some()
        {
            rig.warnings.push(name.error("this fluid is left out, since no meshes were read"));
            continue;
        }
        let fluid: Fluid = fluid(name.str()?, &table, character)?;
        if let Some((key, stray)) = keys
            .iter()
            .filter(|it| !keys_of(fluid.method).contains(it))
            .find_map(|it| Some((it, table.get(it)?)))
        {
            return Err(stray.error(format!("the method {:?} has no `{key}`", fluid.method.name())));
        }
        fluid.resolve(character).map_err(|(key, error)| table.get(key).unwrap_or(name).blame(error))?;
        if fluid.meets_its_owner() && root.get("sources").is_some() && character.dynamics.colliders.is_empty()
        {
            character.dynamics.colliders = fitted_colliders(character, "fitted");
        }
        // A pack needs a joint.
        if character.skeleton.joints.is_empty() && root.entries("bodies")?.is_empty() {
            character.skeleton.joints.push(Joint::new(name.str()?, None, Transform::IDENTITY));
        }
        character.fluids.push(fluid);
    }
    Ok(())
}

fn fluid(name: &str, table: &Table, character: &Character) -> Result<Fluid> {
    let methods = Vec::from_iter(FluidMethod::ALL.iter().map(|&it| (it.name(), it)));
    let mut fluid =
        Fluid::new(name, table.read("method", |it| it.choice(&methods))?.unwrap_or(FluidMethod::Pbf));
    let listed = |key: &str| table.get(key).map_or(&[][..], Value::list);
    fluid.tank = table.read("tank", |it| corners(&it.table(&TANK_KEYS.names())?))?;
    fluid.fills = listed("fill").iter().map(fill).collect::<Result<_>>()?;
    fluid.emitters = listed("emitters").iter().map(|it| emitter(it, character)).collect::<Result<_>>()?;
    if let Some(names) = table.switched_on("mesh") {
        fluid.meshes = if names.bool().is_ok() {
            (0..character.meshes.len()).collect()
        } else {
            names.meshes(&character.meshes)?
        };
        if fluid.meshes.is_empty() {
            return Err(names.error("there is no mesh").with_help("list a file that has one in `sources`"));
        }
    }
    let whole = |it: &Value| Ok(u32::try_from(it.count()?).unwrap_or(u32::MAX));
    let start = |it: &Value| match it.bool() {
        Ok(starts) => Ok(if starts { 0.0 } else { f64::INFINITY }),
        Err(_) => it.number_that("a number of seconds, or false", |it| it >= 0.0),
    };
    (fluid.max_particles, fluid.substeps) =
        (table.read("max_particles", whole)?, table.read("substeps", whole)?);
    (fluid.walls, fluid.follows) = (table.read("walls", Value::bool)?, table.read("follow", Value::bool)?);
    fluid.meets_owner = table.read("own_colliders", Value::bool)?;
    fluid.blows = table.read("blows", Value::bool)?.unwrap_or(fluid.blows);
    fluid.delay = table.read("start", start)?.unwrap_or(fluid.delay);
    for (key, setting) in [
        ("cell_size", &mut fluid.cell_size),
        ("lifetime", &mut fluid.lifetime),
        ("viscosity", &mut fluid.viscosity),
    ] {
        *setting = table.read(key, Value::number)?;
    }
    fluid.velocity = table.read("wind", Value::vec3)?.unwrap_or_default();
    for (key, setting) in
        [("gravity", &mut fluid.gravity), ("velocity", &mut fluid.velocity), ("color", &mut fluid.color)]
    {
        *setting = table.read(key, Value::vec3)?.unwrap_or(*setting);
    }
    let Fluid { rate, density, vorticity, surface_tension, friction, buoyancy, .. } = &mut fluid;
    let settings = [
        ("rate", rate),
        ("density", density),
        ("vorticity", vorticity),
        ("surface_tension", surface_tension),
        ("friction", friction),
        ("buoyancy", buoyancy),
    ];
    table.read_numbers(settings)?;
    Ok(Fluid { solid: meltable(table)?, ..fluid })
}

fn meltable(table: &Table) -> Result<Meltable> {
    let mut solid = Meltable {
        youngs_modulus: table.read("youngs_modulus", Value::number)?,
        stands: table.read("stands", Value::bool)?.unwrap_or(true),
        diffusivity: table.read("diffusivity", Value::number)?,
        air_transfer: table.read("air_transfer", Value::number)?,
        ground_temperature: table.read("ground_temperature", Value::number)?,
        ..Meltable::WAX
    };
    table.read_numbers([
        ("poissons_ratio", &mut solid.poissons_ratio),
        ("yield_strain", &mut solid.yield_strain),
        ("temperature", &mut solid.temperature),
        ("melting_point", &mut solid.melting_point),
        ("latent_heat", &mut solid.latent_heat),
        ("air_temperature", &mut solid.air_temperature),
    ])?;
    Ok(solid)
}

fn corners(table: &Table) -> Result<[DVec3; 2]> {
    Ok([table.require("min")?.vec3()?, table.require("max")?.vec3()?])
}

/// A box by its corners, or a shape as a body has one.
fn fill(value: &Value) -> Result<Fill> {
    if value.table(&FILL_KEYS.names())?.get("shape").is_none() {
        return Ok(Fill::between(corners(&value.table(&["min", "max", "shape"])?)?));
    }
    let mut body = Body::new("", None, Shape::Point, DVec3::ZERO);
    read_shape(&value.table(&SHAPE_KEYS.names())?, DVec3::ZERO, &mut body)?;
    Ok(Fill { shape: body.shape, place: DAffine3::from_rotation_translation(body.rotation, body.position) })
}

fn emitter(value: &Value, character: &Character) -> Result<FluidEmitter> {
    let table: Table = value.table(&EMITTER_KEYS.names())?;
    let (joint, position) = place(&table, &character.skeleton)?;
    let mut emitter = FluidEmitter::new(joint, position);
    emitter.direction = table.read("direction", direction)?.unwrap_or(emitter.direction);
    table.read_numbers([
        ("radius", &mut emitter.radius),
        ("speed", &mut emitter.speed),
        ("flow", &mut emitter.flow),
    ])?;
    Ok(emitter)
}
