//! `[limits.JOINT]`.

use std::f64::consts::PI;

use glam::DVec3;

use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{Rig, Table, Value};
use crate::source::Skeleton;
use crate::source::ik::{Limit, LimitKind};

keys! {
    /// How far IK may move a joint from its rest pose.
    pub(crate) static KEYS as "`[limits.JOINT]`" in "ik.md" {
        /// Whether the joint turns about one axis, turns freely, or slides.
        type: Words(&["hinge", "ball", "prismatic"]) => REQUIRED,
        /// The axis of the hinge, of the ball's twist, or of the slide.
        axis: Vector => "For a ball, its bone",
        /// The least and the greatest angle about the axis, or distance along it.
        range: Pair => "`[-180, 180]`; required for a slide",
        /// For a ball: how far the axis may swing.
        cone: Number => "180",
        /// For a ball: the middle of the cone.
        toward: Vector => "`axis`",
        /// Also limits the animated pose, so that stacked additive layers can't turn the joint too far.
        clamp: Bool => "`false`",
    }
}

const BALL: LimitKind = LimitKind::Ball { cone: PI, toward: None };

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    let (skeleton, limits) = (&rig.character.skeleton, &mut rig.character.ik.limits);
    for (names, value) in root.entries("limits")? {
        let joints: Vec<usize> = names.joints(skeleton)?;
        let table: Table = value.table(&KEYS.names())?;
        for joint in joints {
            let limit: Limit = limit(joint, &table, skeleton)?;
            let blamed: Option<&Value> =
                if limit.range[0] > limit.range[1] { table.get("range") } else { None };
            limit.check().map_err(|error| blamed.unwrap_or(names).blame(error))?;
            // A later entry refines an earlier pattern.
            limits.retain(|other| other.joint != joint);
            limits.push(limit);
        }
    }
    Ok(())
}

fn limit(joint: usize, table: &Table, skeleton: &Skeleton) -> Result<Limit> {
    let kinds = [("hinge", LimitKind::Hinge), ("ball", BALL), ("prismatic", LimitKind::Prismatic)];
    let kind: LimitKind = table.require("type")?.choice(&kinds)?;
    let angles = |range: &Value| range.numbers::<2>().map(|ends| ends.map(f64::to_radians));
    let mut limit: Limit = if kind == BALL {
        let (cone, toward) =
            (table.read("cone", Value::degrees)?.unwrap_or(PI), table.read("toward", Value::vec3)?);
        let axis: DVec3 = table.read("axis", Value::vec3)?.unwrap_or_else(|| bone(joint, skeleton));
        Limit::new(
            joint,
            LimitKind::Ball { cone, toward },
            axis,
            table.read("range", angles)?.unwrap_or([-PI, PI]),
        )
    } else if let Some(stray) = table.get("cone").or(table.get("toward")) {
        return Err(stray.error("only a \"ball\" joint has a cone"));
    } else {
        let range: [f64; 2] = match kind {
            LimitKind::Hinge => table.read("range", angles)?.unwrap_or([-PI, PI]),
            _ => table.require("range")?.numbers()?,
        };
        Limit::new(joint, kind, table.require("axis")?.vec3()?, range)
    };
    limit.clamp = table.read("clamp", Value::bool)?.unwrap_or(false);
    Ok(limit)
}

/// Toward the joint's children, or else on from its parent.
fn bone(joint: usize, skeleton: &Skeleton) -> DVec3 {
    let model = skeleton.rest_model();
    let from_joint = |other: usize| model[other].translation - model[joint].translation;
    let children = skeleton.subtree(joint).filter(|&child| skeleton.joints[child].parent == Some(joint));
    let onward = skeleton.joints[joint].parent.and_then(|parent| (-from_joint(parent)).try_normalize());
    children.map(from_joint).sum::<DVec3>().try_normalize().or(onward).unwrap_or(DVec3::Y)
}
