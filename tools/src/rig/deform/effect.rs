//! What drivers share: their effects, and poses from takes.

use glam::{DQuat, DVec3, EulerRot};

use crate::Result;
use crate::rig::keys::keys;
use crate::rig::moments::{self, Clock};
use crate::rig::{Table, Value};
use crate::source::{Character, Effect, Pose, Skeleton, Transform};

keys! {
    /// What a driver does.
    pub(super) static KEYS {
        /// What is added to each morph weight or other curve at full strength, by name or pattern.
        curves: Each(&Number),
        /// How each joint is changed at full strength, by name or pattern.
        joints: Each(&Of(&CHANGE_KEYS)),
    }

    /// What an expression, a corrective or an example pose does to one joint.
    static CHANGE_KEYS as "A change to a joint" in "deformation.md" {
        /// Added to the joint's translation.
        translation: Vector,
        /// Degrees about the joint's X, then Y, then Z.
        rotation: Vector,
        /// Multiplies the joint's scale.
        scale: Any(&[Number, Vector]) => "1",
    }
}

/// From the keys `curves` and `joints`.
pub(super) fn read(table: &Table, skeleton: &Skeleton) -> Result<Effect> {
    let mut effect = Effect::default();
    let dotted = |error: crate::Error, value: &Value| {
        let is_nested = value.entries().is_ok_and(|entries| entries.len() == 1);
        if is_nested && error.help.is_none() {
            error.with_help("put quotes around a name that has a dot")
        } else {
            error
        }
    };
    for (name, value) in table.entries("curves")? {
        let gain: f64 = value.number().map_err(|error| dotted(error, value))?;
        let curves = name.matches_in("curve", skeleton.curves.iter().map(|curve| curve.name.as_str()))?;
        effect.curves.extend(curves.into_iter().map(|curve| (curve, gain)));
    }
    for (name, value) in table.entries("joints")? {
        let (joints, parts) = (name.joints(skeleton)?, value.table(&CHANGE_KEYS.names())?);
        let change = Transform {
            translation: parts.read("translation", Value::vec3)?.unwrap_or_default(),
            rotation: parts.read("rotation", rotation)?.unwrap_or_default(),
            scale: parts
                .read("scale", |it| it.number().map(DVec3::splat).or_else(|_| it.vec3()))?
                .unwrap_or(DVec3::ONE),
        };
        effect.joints.extend(joints.into_iter().map(|joint| (joint, change)));
    }
    Ok(effect)
}

/// Degrees about X, then Y, then Z.
pub(crate) fn rotation(value: &Value) -> Result<DQuat> {
    let [x, y, z] = value.numbers()?.map(f64::to_radians);
    Ok(DQuat::from_euler(EulerRot::ZYX, z, y, x))
}

/// From the keys `take`, and `frame` or `time`.
pub(super) fn pose(table: &Table, character: &Character) -> Result<Option<Pose>> {
    let Some(name) = table.get("take") else {
        let moment = table.get("frame").or(table.get("time"));
        return moment.map_or(Ok(None), |value| Err(value.error("this needs a take to be a moment of")));
    };
    let take =
        &character.clips[name.index_in("take", character.clips.iter().map(|take| take.name.as_str()))?];
    Ok(Some(take.sample(&character.skeleton, moments::time_or_start(table, &Clock::of(take, None))?)))
}
