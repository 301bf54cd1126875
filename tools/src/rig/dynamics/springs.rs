//! `[springs.NAME]`.

use glam::{DAffine3, DVec3};

use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{Kind, Table, Value};
use crate::source::Skeleton;
use crate::source::dynamics::{Chain, Simulation, SimulationKind};

keys! {
    /// Chains of joints that lag and swing. Where a key takes two numbers, they are the values at a chain's
    /// first and last bone.
    pub(crate) static KEYS as "`[springs.NAME]`" in "dynamics.md" with super::SHARED {
        /// The first joint of each chain, by name or pattern.
        from: Names => REQUIRED,
        /// The last joint of each chain that should end sooner, or that would fork.
        to: Names => "Each chain's last descendant",
        /// The last joint's own bone, as a length or a vector. With 0, that joint isn't turned.
        tip: Any(&[Number, Vector]) => "Reaches the last joint's children, or repeats the bone before",
        /// The frequency, in hertz, at which a bone swings.
        stiffness: Any(&[Number, Pair]) => "3",
        /// The damping ratio: 0 swings for ever, and 1 returns without overshooting.
        damping: Any(&[Number, Pair]) => "0.5",
        /// The furthest that a bone turns from its animated direction.
        max_angle: Any(&[Number, Pair]) => "No limit",
        /// How far the bones stay from colliders.
        radius: Any(&[Number, Pair]) => "0",
    }
}

pub(super) fn read(name: &str, table: &Table, skeleton: &Skeleton) -> Result<Simulation> {
    let from: &Value = table.require("from")?;
    let mut starts: Vec<usize> = from.joints(skeleton)?;
    starts.sort_unstable();
    let mut ends: Vec<usize> = table.read("to", |to| to.joints(skeleton))?.unwrap_or_default();
    let (mut simulation, mut taken) = (Simulation::new(name, SimulationKind::Springs), Vec::new());
    for start in starts {
        // A pattern often matches every joint of a strand.
        if taken.contains(&start) {
            continue;
        }
        let joints: Vec<usize> = match ends.iter().position(|end| skeleton.subtree(start).contains(end)) {
            Some(end) => {
                let mut joints: Vec<usize> =
                    skeleton.chain(ends.remove(end)).take_while(|&it| it >= start).collect();
                joints.reverse();
                joints
            }
            None => down_to_the_end(from, start, skeleton)?,
        };
        taken.extend(&joints);
        simulation.add_chain(&chain(table, joints, skeleton)?);
    }
    match (ends.first(), table.get("to")) {
        (Some(&end), Some(to)) => {
            Err(to.error(format!("no chain of its own leads to {:?}", skeleton.joints[end].name)))
        }
        _ if simulation.bones.is_empty() => Err(from.error("it names no joint")),
        _ => Ok(simulation),
    }
}

fn children(joint: usize, skeleton: &Skeleton) -> Vec<usize> {
    skeleton.subtree(joint).filter(|&it| skeleton.joints[it].parent == Some(joint)).collect()
}

fn down_to_the_end(from: &Value, start: usize, skeleton: &Skeleton) -> Result<Vec<usize>> {
    match skeleton.subtree(start).find(|&joint| children(joint, skeleton).len() > 1) {
        Some(fork) => Err(from
            .error(format!("the chain forks at {:?}", skeleton.joints[fork].name))
            .with_help("end it with `to`, and give each branch a chain of its own")),
        None => Ok(skeleton.subtree(start).collect()),
    }
}

fn chain(table: &Table, joints: Vec<usize>, skeleton: &Skeleton) -> Result<Chain> {
    let (last, model): (usize, Vec<DAffine3>) = (joints[joints.len() - 1], skeleton.rest_model());
    let from_last = |other: usize| model[other].translation - model[last].translation;
    let below: Vec<DVec3> = children(last, skeleton).into_iter().map(from_last).collect();
    let mean: DVec3 = below.iter().sum::<DVec3>() / below.len().max(1) as f64;
    // Toward the last joint's children, or else on as the bone above it points.
    let onward =
        [mean].into_iter().chain(skeleton.chain(last).map(|it| -from_last(it))).find(|it| it.length() > 0.0);
    let tip: Option<DVec3> = match table.get("tip") {
        Some(tip) if matches!(tip.kind(), Kind::List(_)) => Some(tip.vec3()?),
        Some(tip) => tip.not_negative().map(|length| onward.map(|onward| onward.normalize() * length))?,
        None => onward,
    };
    let tip: Option<DVec3> = tip.filter(|tip| *tip != DVec3::ZERO);
    if tip.is_none() && joints.len() == 1 {
        let cause = format!("the joint {:?} has no length", skeleton.joints[last].name);
        return Err(table
            .get("tip")
            .unwrap_or(table.require("from")?)
            .error(cause)
            .with_help("give it a `tip`"));
    }
    let mut chain = Chain::new(joints, tip.map(|tip| model[last].inverse().transform_vector3(tip)));
    let angle = |it: &Value| {
        it.number_that("0 to 180 degrees", |it| (0.0..=180.0).contains(&it)).map(f64::to_radians)
    };
    taper(&mut chain.stiffness, table.get("stiffness"), Value::stiffness)?;
    taper(&mut chain.damping, table.get("damping"), Value::damping)?;
    taper(&mut chain.max_angle, table.get("max_angle"), angle)?;
    taper(&mut chain.radius, table.get("radius"), Value::not_negative)?;
    Ok(chain)
}

/// One number for all bones, or the first one's and the last one's.
fn taper(ends: &mut [f64; 2], value: Option<&Value>, read: fn(&Value) -> Result<f64>) -> Result<()> {
    let Some(value) = value else { return Ok(()) };
    *ends = match value.list() {
        [all] => [read(all)?; 2],
        [first, last] => [read(first)?, read(last)?],
        _ => return Err(value.expected("one number, or the first bone's and the last one's")),
    };
    Ok(())
}
