//! `[particles.NAME]`.

use glam::DVec3;

use super::{Kind, Rig, Table, Value};
use crate::Result;
use crate::rig::keys::keys;
use crate::source::{Attractor, Character, Emitter, MutualForce, ParticleSystem, Skeleton};

keys! {
    /// A particle system, such as dust at each footstep. An emitter's keys here describe its one emitter,
    /// or are the defaults of its `emitters`.
    pub(crate) static KEYS as "`[particles.NAME]`" in "crowds.md" with EMITTER_KEYS {
        /// Several emitters.
        emitters: List(&Of(&EMITTER_KEYS)),
        /// The seconds that a particle lives. Two numbers are the range that it is drawn from.
        lifetime: Any(&[Number, Pair]) => "1",
        /// A particle's speed at its start. Two numbers are the range that it is drawn from.
        speed: Any(&[Number, Pair]) => "1",
        /// The widest angle from the emitter's direction, up to 180.
        spread: Number => "30",
        /// Gravity, along the world's axes.
        gravity: Vector => "`[0, -9.81, 0]`",
        /// The deceleration for each unit of speed. Above `rate`, it needs the `"implicit_euler"`
        /// integrator.
        drag: Number => "0",
        /// Points that pull or push the particles.
        attractors: List(&Of(&ATTRACTOR_KEYS)),
        /// The colliders that particles bounce off, by name or pattern.
        colliders: Any(&[Names, False]) => "None",
        /// How far a particle's centre stays from colliders.
        radius: Number => "0",
        /// The share of its speed that a particle bounces back with.
        bounce: Number => "0",
        /// Friction against the colliders.
        friction: Number => "0.5",
        /// Pulls nearby particles together.
        attraction: Of(&FORCE_KEYS),
        /// Pushes nearby particles apart.
        repulsion: Of(&FORCE_KEYS),
        /// Pulls all particles together, by the inverse square of their distance.
        mutual_gravity: Of(&FORCE_KEYS),
        /// The numerical method.
        integrator: super::dynamics::INTEGRATOR => r#"`"semi_implicit_euler"`"#,
        /// Steps a second, from 1 to 1,000.
        rate: Number => "60",
    }

    /// Where and when particles start.
    static EMITTER_KEYS as "A particle emitter" in "crowds.md" {
        /// The joint that carries the emitter.
        joint: Text => "None: it is fixed in model space",
        /// Its place from the joint, along the model's axes in the rest pose.
        offset: Vector => "`[0, 0, 0]`",
        /// Where it points in the rest pose.
        direction: Vector => "`[0, 1, 0]`",
        /// The event that fires the emitter.
        event: Text => "None: only the game fires it",
        /// The particles for each event.
        count: Number => "8",
    }

    /// A point that pulls particles.
    static ATTRACTOR_KEYS as "An attractor" in "crowds.md" {
        /// The joint that carries the attractor.
        joint: Text => "None: it is fixed in model space",
        /// Its place from the joint, along the model's axes in the rest pose.
        offset: Vector => "`[0, 0, 0]`",
        /// The acceleration close to it. A negative strength repels.
        strength: Number => REQUIRED,
        /// The distance at which the pull has faded to nothing.
        radius: Number => REQUIRED,
    }

    /// What each particle does to the others.
    static FORCE_KEYS as "A force between particles" in "crowds.md" {
        /// The acceleration that one particle gives another close by. For `mutual_gravity`, that at a
        /// distance of 1 m.
        strength: Number => REQUIRED,
        /// The distance at which the force has faded to nothing. For `mutual_gravity`, the distance within
        /// which it is softened.
        radius: Number => REQUIRED,
    }
}

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    for (name, value) in root.entries("particles")? {
        let table: Table = value.table(&KEYS.names())?;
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
        let mut own: Table = value.table(&EMITTER_KEYS.names())?;
        own.fall_back_on(table);
        emitter(&own, character)
    };
    let emitters: Vec<Emitter> = match table.get("emitters") {
        Some(list) => list.list().iter().map(listed).collect::<Result<_>>()?,
        None => vec![emitter(table, character)?],
    };
    let mut system = ParticleSystem::new(name, emitters);
    for value in table.get("attractors").map_or(&[][..], Value::list) {
        let table: Table = value.table(&ATTRACTOR_KEYS.names())?;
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
    let table: Table = value.table(&FORCE_KEYS.names())?;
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
