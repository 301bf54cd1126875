//! `[particles.NAME]`.

use glam::DVec3;

use super::{Kind, Rig, Table, Value};
use crate::Result;
use crate::source::{Attractor, Character, Emitter, MutualForce, ParticleSystem, Skeleton};

/// The keys of an emitter. On the system, they are its one emitter or the defaults of its `emitters`.
const EMITTER: &[&str] = &["joint", "offset", "direction", "event", "count"];
#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "emitters", "attractors", "colliders", "integrator", "rate", "lifetime", "speed", "spread", "gravity", "drag",
    "radius", "bounce", "friction", "attraction", "repulsion", "mutual_gravity",
];

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    for (name, value) in root.entries("particles")? {
        let table: Table = value.table(&[EMITTER, SYSTEM].concat())?;
        let system: ParticleSystem = system(name.str()?, &table, &rig.character)?;
        if let Some((key, error)) = system.mistake(&rig.character) {
            return Err(table.get(key).unwrap_or(name).blame(error));
        }
        rig.character.particles.push(system);
    }
    Ok(())
}

fn system(name: &str, table: &Table, character: &Character) -> Result<ParticleSystem> {
    let listed = |value: &Value| {
        let mut own: Table = value.table(EMITTER)?;
        own.fall_back_on(table);
        emitter(&own, character)
    };
    let emitters: Vec<Emitter> = match table.get("emitters") {
        Some(list) => list.list().iter().map(listed).collect::<Result<_>>()?,
        None => vec![emitter(table, character)?],
    };
    let mut system = ParticleSystem::new(name, emitters);
    for value in table.get("attractors").map_or(&[][..], Value::list) {
        let table: Table = value.table(&["joint", "offset", "strength", "radius"])?;
        let (joint, position) = place(&table, &character.skeleton)?;
        let (strength, radius) = (table.require("strength")?.number()?, table.require("radius")?.positive()?);
        system.attractors.push(Attractor::new(joint, position, strength, radius));
    }
    system.colliders = table.read("colliders", |names| names.colliders(character))?.unwrap_or_default();
    system.integrator = table.read("integrator", Value::integrator)?.unwrap_or(system.integrator);
    system.lifetime = table.read("lifetime", range)?.unwrap_or(system.lifetime);
    system.speed = table.read("speed", range)?.unwrap_or(system.speed);
    system.spread = table.read("spread", Value::degrees)?.unwrap_or(system.spread);
    system.gravity = table.read("gravity", Value::vec3)?.unwrap_or(system.gravity);
    system.attraction = table.read("attraction", force)?;
    system.repulsion = table.read("repulsion", force)?;
    system.mutual_gravity = table.read("mutual_gravity", force)?;
    table.read_numbers([
        ("rate", &mut system.rate),
        ("drag", &mut system.drag),
        ("radius", &mut system.radius),
        ("bounce", &mut system.bounce),
        ("friction", &mut system.friction),
    ])?;
    Ok(system)
}

fn emitter(table: &Table, character: &Character) -> Result<Emitter> {
    let (joint, position) = place(table, &character.skeleton)?;
    let mut emitter = Emitter::new(joint, position);
    emitter.direction = table.read("direction", direction)?.unwrap_or(emitter.direction);
    let count = |it: &Value| it.number_that("a number from 0 to 65,536", |it| (0.0..=65_536.0).contains(&it));
    emitter.count = table.read("count", count)?.unwrap_or(emitter.count);
    if let Some(event) = table.get("event") {
        // A body that plays another pack's clips has its events from there.
        if character.live_retarget.is_none() && !character.clips.is_empty() {
            let events = character.clips.iter().flat_map(|clip| &clip.motion.events);
            event.index_in(
                "event",
                std::collections::BTreeSet::from_iter(events.map(|it| it.name.as_str())),
            )?;
        }
        emitter.event = Some(event.str()?.into());
    }
    Ok(emitter)
}

fn force(value: &Value) -> Result<MutualForce> {
    let table: Table = value.table(&["strength", "radius"])?;
    Ok(MutualForce {
        strength: table.require("strength")?.number()?,
        radius: table.require("radius")?.number()?,
    })
}

pub(super) fn direction(value: &Value) -> Result<DVec3> {
    value.vec3()?.try_normalize().ok_or_else(|| value.error("it has no length"))
}

/// Its `joint`, and the point at its `offset` from that.
pub(super) fn place(table: &Table, skeleton: &Skeleton) -> Result<(Option<usize>, DVec3)> {
    let joint: Option<usize> = table.read("joint", |joint| joint.joint(skeleton))?;
    let origin: DVec3 = joint.map_or(DVec3::ZERO, |joint| skeleton.rest_model()[joint].translation);
    Ok((joint, origin + table.read("offset", Value::vec3)?.unwrap_or_default()))
}

/// One number, or the least and the most.
fn range(value: &Value) -> Result<[f64; 2]> {
    if let Kind::List(_) = value.kind() { value.numbers() } else { Ok([value.number()?; 2]) }
}
