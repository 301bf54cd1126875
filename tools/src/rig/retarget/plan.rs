//! The keys that override how two skeletons are matched.

use glam::{DQuat, DVec3, EulerRot};

use crate::Result;
use crate::retarget::{JointOffset, PlanOptions, bind_pose};
use crate::rig::keys::keys;
use crate::rig::moments::{self, Clock};
use crate::rig::{Kind, Table, Value};
use crate::source::{Character, Clip, Skeleton, Transform};

keys! {
    /// These keys override what retargeting finds by itself. The target is the character of this rig file,
    /// and the source is the skeleton that the takes were made for.
    pub(crate) static PLAN_KEYS as "Matching two skeletons" in "retargeting.md" {
        /// `"target joint" = "source joint"`, or `false` to leave the joint at rest. The target's name may
        /// be a pattern.
        map: Each(&Any(&[Text, False])) => "Found",
        /// The same, for morph weights and other curves.
        curves: Each(&Any(&[Text, False])) => "Found",
        /// The source's pose that rotations are measured from.
        source_pose: Any(&[Words(&["bind", "rest"]), Of(&moments::POSE_KEYS)]) => "Found",
        /// The target's pose that corresponds to it.
        target_pose: Any(&[Words(&["bind", "rest"]), Of(&moments::POSE_KEYS)]) => "Found",
        /// Lines up the limbs of those two poses. `false` keeps their difference, as for a bird's legs.
        align: Bool => "`true`",
        /// The target's joint that carries the body.
        pelvis: Text => "Found",
        /// Ancestors of the pelvis that travel with it, if no source joint drives them. An ancestor that
        /// lies close to the pelvis travels with it in any case.
        carriers: Names => "Those that have skin weights",
        /// The target's legs, each as `[hip, knee, ankle]`.
        legs: List(&Names) => "Found",
        /// More target joints that copy their source's translation, such as a jaw or a prop.
        translate: Names,
        /// The angle about +Y from the source's facing to the target's.
        turn: Number => "Found",
        /// What the source's travel is multiplied by.
        ratio: Number => "The ratio of the pelvis heights",
        /// The height of the floor in the source's clips, in the source's units.
        floor: Number => "0, or found",
        /// Corrections to target joints, by name or pattern. Three numbers are a `turn`.
        offsets: Each(&Any(&[Vector, Of(&OFFSET_KEYS)])),
    }

    /// With the target standing in a T-pose, X is to its left, Y is up and Z is ahead.
    static OFFSET_KEYS as "A joint's offset" in "retargeting.md" {
        /// Degrees about X, then Y, then Z.
        turn: Vector,
        /// A translation.
        shift: Vector,
    }
}

/// The characters' clips are the takes that a pose may be named from.
pub(crate) fn plan_options(table: &Table, source: &Character, target: &Character) -> Result<PlanOptions> {
    let (from, to) = (&source.skeleton, &target.skeleton);
    let joints = |skeleton: &Skeleton| Vec::from_iter(skeleton.joints.iter().map(|it| it.name.clone()));
    let curves = |skeleton: &Skeleton| Vec::from_iter(skeleton.curves.iter().map(|it| it.name.clone()));
    let options = PlanOptions {
        map: pairs(table.entries("map")?, "joint", &joints(from), &joints(to))?,
        curves: pairs(table.entries("curves")?, "curve", &curves(from), &curves(to))?,
        source_pose: table.read("source_pose", |it| pose(it, source))?,
        target_pose: table.read("target_pose", |it| pose(it, target))?,
        align: table.read("align", Value::bool)?.unwrap_or(true),
        pelvis: table.read("pelvis", |name| name.joint(to))?,
        carriers: table.read("carriers", |names| names.joints(to))?,
        legs: table.read("legs", |legs| legs.list().iter().map(|it| leg(it, to)).collect())?,
        translate: table.read("translate", |names| names.joints(to))?.unwrap_or_default(),
        turn: table.read("turn", Value::degrees)?,
        ratio: table.read("ratio", Value::positive)?,
        floor: table.read("floor", Value::number)?,
        offsets: offsets(table.entries("offsets")?, to)?,
        unused: None,
    };
    Ok(options.completed(source, target))
}

/// Each key names joints of the target, and its value is a turn, or a table of a `turn` and a `shift`.
fn offsets(entries: &[(Value, Value)], skeleton: &Skeleton) -> Result<Vec<JointOffset>> {
    let rotation = |value: &Value| {
        let [x, y, z] = value.numbers()?.map(f64::to_radians);
        Ok(DQuat::from_euler(EulerRot::ZYX, z, y, x))
    };
    let mut offsets: Vec<JointOffset> = Vec::new();
    for (key, value) in entries {
        let joints: Vec<usize> = key.joints(skeleton)?;
        let (turn, shift) = if matches!(value.kind(), Kind::Table(_)) {
            let table: Table = value.table(&OFFSET_KEYS.names())?;
            (
                table.read("turn", rotation)?.unwrap_or_default(),
                table.read("shift", Value::vec3)?.unwrap_or_default(),
            )
        } else {
            (rotation(value)?, DVec3::ZERO)
        };
        offsets.extend(joints.into_iter().map(|joint| JointOffset { joint, turn, shift }));
    }
    Ok(offsets)
}

/// Each key names something of the target, and its value something of the source, or is `false`.
fn pairs(
    entries: &[(Value, Value)],
    what: &str,
    sources: &[String],
    targets: &[String],
) -> Result<Vec<(usize, Option<usize>)>> {
    let mut pairs: Vec<(usize, Option<usize>)> = Vec::new();
    for (key, value) in entries {
        let source: Option<usize> = match value.kind() {
            Kind::Bool(false) => None,
            Kind::String(name) if !name.is_empty() => {
                Some(value.index_in(&format!("{what} of the source"), sources.iter().map(String::as_str))?)
            }
            Kind::Table(_) => return Err(key.error("a name that has a dot needs quotes, as in \"hand.l\"")),
            _ => {
                return Err(
                    value.expected(format!("a {what} of the source, or false to leave this one at rest"))
                );
            }
        };
        let found = key.matches_in(&format!("{what} of the target"), targets.iter().map(String::as_str))?;
        pairs.extend(found.into_iter().map(|target| (target, source)));
    }
    Ok(pairs)
}

fn pose(value: &Value, character: &Character) -> Result<Vec<Transform>> {
    let (skeleton, takes) = (&character.skeleton, &character.clips);
    if !matches!(value.kind(), Kind::Table(_)) {
        let is_bind: bool = value.choice(&[("bind", true), ("rest", false)])?;
        return Ok(if is_bind { bind_pose(skeleton) } else { skeleton.rest_pose().joints });
    }
    let table: Table = value.table(&moments::POSE_KEYS.names())?;
    let named = table.read("take", |name| name.index_in("take", takes.iter().map(|it| it.name.as_str())))?;
    let take: &Clip = takes.get(named.unwrap_or(0)).ok_or_else(|| value.error("there is no take"))?;
    Ok(take.sample(skeleton, moments::time_or_start(&table, &Clock::of(take, None))?).joints)
}

fn leg(value: &Value, skeleton: &Skeleton) -> Result<[usize; 3]> {
    let [hip, knee, ankle] = value.list() else {
        return Err(value.expected("three joints, as in [\"hip\", \"knee\", \"ankle\"]"));
    };
    Ok([hip.joint(skeleton)?, knee.joint(skeleton)?, ankle.joint(skeleton)?])
}
