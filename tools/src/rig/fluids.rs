//! `[fluids.NAME]`.

use glam::{DAffine3, DVec3};

use super::particles::{direction, place};
use super::{Rig, SHAPE_KEYS, Table, Value, read_shape};
use crate::Result;
use crate::source::dynamics::fitted_colliders;
use crate::source::fluids::{Fill, Fluid, FluidEmitter, FluidMethod, Meltable};
use crate::source::rigid::{Body, Shape};
use crate::source::{Character, Joint, Transform};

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
    let mut keys = Vec::from_iter(FluidMethod::ALL.iter().flat_map(|&it| keys_of(it)));
    keys.sort_unstable();
    keys.dedup();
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
    fluid.tank = table.read("tank", |it| corners(&it.table(&["min", "max"])?))?;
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
    if value.table(&[SHAPE_KEYS, &["min", "max"]].concat())?.get("shape").is_none() {
        return Ok(Fill::between(corners(&value.table(&["min", "max", "shape"])?)?));
    }
    let mut body = Body::new("", None, Shape::Point, DVec3::ZERO);
    read_shape(&value.table(SHAPE_KEYS)?, DVec3::ZERO, &mut body)?;
    Ok(Fill { shape: body.shape, place: DAffine3::from_rotation_translation(body.rotation, body.position) })
}

fn emitter(value: &Value, character: &Character) -> Result<FluidEmitter> {
    let table: Table = value.table(&["joint", "offset", "direction", "radius", "speed", "flow"])?;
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
