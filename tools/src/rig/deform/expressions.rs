//! `[expressions.NAME]`. Each gets a curve of its name, and an additive clip that sets that curve to 1.

use glam::{DQuat, DVec3};

use super::effect;
use crate::Result;
use crate::rig::keys::keys;
use crate::rig::moments::{MOMENT_KEYS, POSE_KEYS};
use crate::rig::{Table, Value};
use crate::source::{Character, Clip, ClipKind, Curve, Driver, Effect, Pose, Track, Transform};

keys! {
    /// Each expression gets a curve and an additive clip of its name. Give it a `take`, or `curves` and
    /// `joints`.
    pub(crate) static KEYS as "`[expressions.NAME]`" in "deformation.md" with MOMENT_KEYS, effect::KEYS {
        /// A take that shows the expression, at `frame` or `time`.
        take: Text,
        /// The pose that the take's expression is measured from.
        neutral: Of(&POSE_KEYS) => "The rest pose",
        /// The joints that are read from the take.
        only: Names => "All",
    }
}

/// Exporters leave this much between poses that were never moved apart.
const NOISE: f64 = 1e-5;

pub(super) fn read(root: &Table, character: &mut Character) -> Result<()> {
    let mut expressions: Vec<(usize, Effect)> = Vec::new();
    for (name, value) in root.entries("expressions")? {
        let table: Table = value.table(&KEYS.names())?;
        let mut effect: Effect = effect::read(&table, &character.skeleton)?;
        match (effect::pose(&table, character)?, table.get("neutral").or(table.get("only"))) {
            (Some(pose), _) => add_difference(&mut effect, &pose, &table, character)?,
            (None, Some(unused)) => {
                return Err(unused.error("this is for an expression that comes from a take"));
            }
            (None, None) => {}
        }
        if effect == Effect::default() {
            return Err(name
                .error("this expression changes nothing")
                .with_help("give it curves, joints or a take"));
        }
        let curve = curve_of(name, character)
            .or_else(|_| name.str().map(|it| character.add_curve(Curve::new(it, 0.0))))?;
        expressions.push((curve, effect));
    }
    for ((name, _), (_, effect)) in root.entries("expressions")?.iter().zip(&expressions) {
        if effect.curves.iter().any(|gain| expressions.iter().any(|other| other.0 == gain.0)) {
            return Err(name.error("an expression can't change the curve of an expression"));
        }
    }
    // One of a VRM's gives way to one of the same name here.
    for driver in &mut character.drivers {
        if let Driver::Expressions(imported) = driver {
            imported.retain(|(curve, _)| expressions.iter().all(|own| own.0 != *curve));
        }
    }
    character.drivers.retain(|driver| *driver != Driver::Expressions(Vec::new()));
    character.drivers.extend((!expressions.is_empty()).then_some(Driver::Expressions(expressions)));
    Ok(())
}

fn curve_of(name: &Value, character: &Character) -> Result<usize> {
    name.index_in("curve", character.skeleton.curves.iter().map(|curve| curve.name.as_str()))
}

fn add_difference(effect: &mut Effect, pose: &Pose, table: &Table, character: &Character) -> Result<()> {
    let neutral = effect::pose(&table.table("neutral", &POSE_KEYS.names())?, character)?;
    let neutral: Pose = neutral.unwrap_or_else(|| character.skeleton.rest_pose());
    let joints: Option<Vec<usize>> = table.read("only", |names| names.joints(&character.skeleton))?;
    for joint in joints.unwrap_or_else(|| (0..pose.joints.len()).collect()) {
        let (from, to) = (neutral.joints[joint], pose.joints[joint]);
        let (travel, turn, growth) =
            (to.translation - from.translation, from.rotation.inverse() * to.rotation, to.scale / from.scale);
        let change = Transform {
            translation: if travel.length() > NOISE * from.translation.length() {
                travel
            } else {
                DVec3::ZERO
            },
            rotation: if turn.xyz().length() > NOISE { turn } else { DQuat::IDENTITY },
            scale: growth
                .map(|factor| if factor.is_finite() && (factor - 1.0).abs() > NOISE { factor } else { 1.0 }),
        };
        effect.joints.extend((change != Transform::IDENTITY).then_some((joint, change)));
    }
    let gains = pose.curves.iter().zip(&neutral.curves).map(|(to, from)| to - from).enumerate();
    effect.curves.extend(gains.filter(|gain| gain.1.abs() > NOISE));
    Ok(())
}

pub(super) fn add_clips(root: &Table, character: &mut Character) -> Result<()> {
    for (name, value) in root.entries("expressions")? {
        let (curve, rest) = (curve_of(name, character)?, character.skeleton.rest_pose());
        let mut clip = Clip::new(name.str()?, &character.skeleton, 0.0);
        clip.curves[curve] = Some(Track::constant(rest.curves[curve] + 1.0));
        clip.kind = ClipKind::Additive(rest);
        let is_own_take: bool = value.table(&KEYS.names())?.read("take", Value::str)? == Some(&clip.name);
        match character.clips.iter().position(|other| other.name == clip.name) {
            Some(index) if is_own_take => character.clips[index] = clip,
            Some(_) => return Err(name.error("an expression is also a clip, and another clip has this name")),
            None => character.clips.push(clip),
        }
    }
    Ok(())
}
