//! `[ragdoll]` and `[ragdoll.parts.JOINT]`.

use glam::DVec3;

use super::keys::*;
use super::{ASSEMBLY_KEYS, settings};
use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{Rig, Table, Value};
use crate::source::rigid::{Assembly, RagdollOptions, fitted_ragdoll};

keys! {
    /// An empty table fits a ragdoll to the character. These keys change the fit.
    pub(crate) static KEYS as "`[ragdoll]`" in "ragdolls.md" with SURFACE_KEYS, ASSEMBLY_KEYS {
        /// The whole ragdoll's mass in kilograms.
        mass: Number => "As dense as water",
        /// Multiplies the friction in its joints. At 0 it is as loose as a puppet.
        tone: Number => "1",
        /// How strongly each part follows the animation when the ragdoll is powered, from 0 to 1.
        strength: Number => "1",
        /// By joint: `true` gives the joint a part, `false` removes its part, and a table changes its part.
        parts: Each(&Any(&[Bool, Of(&PART_KEYS)])),
    }

    /// Whatever is left out stays as it was fitted.
    static PART_KEYS as "A ragdoll's part" in "ragdolls.md"
        with SHAPE_KEYS, MASS_KEYS, SURFACE_KEYS, CONSTRAINT_KEYS {
        /// How strongly the part follows the animation when the ragdoll is powered, from 0 to 1.
        strength: Number => "The ragdoll's",
        /// The torque that it takes to turn the part's joint.
        joint_friction: Number => "Fitted",
    }
}

const JOINT_FRICTION: &str = "joint_friction";

pub(super) fn read(value: &Value, physics: &Table, rig: &mut Rig) -> Result<()> {
    let table: Table =
        if value.bool() == Ok(true) { physics.emptied() } else { value.table(&KEYS.names())? };
    let (skeleton, mut options) = (&rig.character.skeleton, RagdollOptions::default());
    options.mass = table.read("mass", Value::positive)?;
    for (names, part) in table.entries("parts")? {
        let joints: Vec<usize> = names.joints(skeleton)?;
        match part.bool() {
            Ok(false) => options.without.extend(joints),
            // A pattern changes the parts that it matches, and adds none.
            _ => options.with.extend(names.joint(skeleton).ok()),
        }
    }
    let mut ragdoll: Assembly =
        fitted_ragdoll(&rig.character, &options).map_err(|error| value.blame(error))?;
    ragdoll.gravity = physics.read("gravity", Value::vec3)?.unwrap_or(ragdoll.gravity);
    settings(&table, &mut ragdoll)?;
    let tone: f64 = table.read("tone", Value::not_negative)?.unwrap_or(1.0);
    ragdoll.constraints.iter_mut().for_each(|constraint| constraint.friction *= tone);
    for body in &mut ragdoll.bodies {
        read_surface(&table, body)?;
        body.strength = table.read("strength", Value::fraction)?.unwrap_or(body.strength);
        body.check(skeleton).map_err(|error| value.blame(error.at(&body.name)))?;
    }

    let model = skeleton.rest_model();
    for (names, part) in table.entries("parts")?.iter().filter(|(_, part)| part.bool().is_err()) {
        let part: Table = part.table(&PART_KEYS.names())?;
        let joints: Vec<usize> = names.joints(skeleton)?;
        let found: Vec<(usize, usize)> = ragdoll
            .bodies
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((index, it.joint.filter(|it| joints.contains(it))?)))
            .collect();
        if found.is_empty() {
            return Err(names
                .error("none of these joints has a part")
                .with_help("name one joint to give it a part"));
        }
        for (index, joint) in found {
            change(&part, index, model[joint].translation, &mut ragdoll)?;
            ragdoll.bodies[index].check(skeleton).map_err(|error| names.blame(error))?;
            let mut own = ragdoll.constraints.iter().filter(|it| it.bodies[1] == index);
            own.try_for_each(|it| it.check(&ragdoll)).map_err(|error| names.blame(error))?;
        }
    }
    rig.character.ragdoll = ragdoll;
    Ok(())
}

fn change(part: &Table, index: usize, origin: DVec3, ragdoll: &mut Assembly) -> Result<()> {
    let body = &mut ragdoll.bodies[index];
    read_shape(part, origin, body)?;
    read_surface(part, body)?;
    body.mass = read_mass(part, body.shape.volume())?.or(body.mass);
    body.strength = part.read("strength", Value::fraction)?.unwrap_or(body.strength);
    match ragdoll.constraints.iter_mut().find(|it| it.bodies[1] == index) {
        Some(constraint) => read_constraint(part, JOINT_FRICTION, origin, constraint),
        None => {
            match CONSTRAINT_KEYS.names().into_iter().chain([JOINT_FRICTION]).find_map(|key| part.get(key)) {
                Some(stray) => {
                    Err(stray.error("the ragdoll's root hangs from nothing, so it has no constraint"))
                }
                None => Ok(()),
            }
        }
    }
}
