//! Differences between poses, and adding them to others.
//!
//! Translations and curves subtract, scales divide. A local rotation difference is
//! `inverse(reference) * pose`, and a mesh-space one is `pose * inverse(reference)` on rotations
//! chained from the root.

use sinew_formats::records::{JointRecord, Part};
use sinew_formats::{Row, Skeleton};
use sinew_lanes::{Lanes, Quat};

use super::channels::{self, split, split_mut};
use super::mask::Weights;
use super::relayout::is_fixed;
use super::sample::{Sink, feed};

/// Which side of a rotation its difference multiplies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    /// In the joint's own space.
    Local,
    /// In the space above it: model space, between [`chain_rotations`] and [`unchain_rotations`].
    Mesh,
}

/// Adds `weights` of `difference`, from 0 to 1. The rotations that result need normalizing.
#[inline(always)]
pub(crate) fn add<L: Lanes>(part: Part, pose: &mut [Row], difference: &[Row], weights: Weights, side: Side) {
    feed::<L>(part, difference, Add { part, pose, weights, side });
}

/// [`add`], as the difference is decoded.
pub(crate) struct Add<'a> {
    pub(crate) part: Part,
    pub(crate) pose: &'a mut [Row],
    pub(crate) weights: Weights<'a>,
    pub(crate) side: Side,
}

impl<L: Lanes> Sink<L> for Add<'_> {
    #[inline(always)]
    fn rotation(&mut self, row: usize, turn: Quat<L>) {
        if let Some(block) = channels::block_mut(self.pose, row) {
            let (rotation, turn) = (Quat::<L>::load(block), turn.partial(self.weights.of_row(row)));
            *block = if self.side == Side::Local { rotation * turn } else { turn * rotation }.rows();
        }
    }

    #[inline(always)]
    fn scalar(&mut self, index: usize, change: L) {
        let Some(row) = self.pose.get_mut(index) else { return };
        let (value, weight) = (L::load(row), self.weights.of_row::<L>(index));
        let sum = if is_scale(self.part, index) {
            value * L::one().lerp(change, weight)
        } else {
            change.mul_add(weight, value)
        };
        *row = sum.row();
    }
}

/// Replaces `pose` by its local difference from `reference`. A reference scale of 0, or too near it to
/// divide by, gives the ratio 1.
#[inline(always)]
pub(crate) fn subtract<L: Lanes>(part: Part, pose: &mut [Row], reference: &[Row]) {
    let ((rotations, scalars), (from_rotations, from_scalars)) =
        (split_mut(part, pose), split(part, reference));
    for (block, from) in rotations.iter_mut().zip(from_rotations) {
        *block = (Quat::<L>::load(from).conjugate() * Quat::load(block)).rows();
    }
    for (index, (row, from)) in (part.translation_start()..).zip(scalars.iter_mut().zip(from_scalars)) {
        let (value, from) = (L::load(row), L::load(from));
        *row = if is_scale(part, index) {
            L::splat(1e-18).less(from.abs()).select(value / from, L::one())
        } else {
            value - from
        }
        .row();
    }
}

#[inline(always)]
fn is_scale(part: Part, row: usize) -> bool {
    (part.scale_start()..part.curve_start()).contains(&row)
}

/// Turns the local rotations of a whole pose into model rotations, in place.
pub(crate) fn chain_rotations(joints: &[JointRecord], pose: &mut [Row]) {
    for joint in joints {
        if let Some(parent) = joints.get(joint.parent as usize) {
            let rotation =
                multiply(channels::read(pose, parent.rotation), channels::read(pose, joint.rotation));
            channels::write(pose, joint.rotation, rotation);
        }
    }
}

/// Makes `whole` the pose that starts with `moving` and rests otherwise, with its rotations chained.
pub(crate) fn chain_whole(skeleton: &Skeleton, moving: &[Row], whole: &mut [Row]) {
    channels::copy(whole, skeleton.rest_rows());
    channels::copy(whole, moving);
    chain_rotations(skeleton.joint_records(), whole);
}

/// Chains the fixed rotations of a chained pose again, after the moving ones have changed.
pub(crate) fn follow_moving_parents(skeleton: &Skeleton, pose: &mut [Row]) {
    let joints = skeleton.joint_records();
    for joint in joints.iter().filter(|joint| is_fixed(skeleton, joint.rotation)) {
        if let Some(parent) = joints.get(joint.parent as usize) {
            let local = channels::read(skeleton.rest_rows(), joint.rotation);
            channels::write(pose, joint.rotation, multiply(channels::read(pose, parent.rotation), local));
        }
    }
}

/// Undoes [`chain_rotations`], but for the rotations' lengths.
pub(crate) fn unchain_rotations(joints: &[JointRecord], pose: &mut [Row]) {
    for joint in joints.iter().rev() {
        if let Some(parent) = joints.get(joint.parent as usize) {
            let [x, y, z, w] = channels::read(pose, parent.rotation);
            let rotation = multiply([-x, -y, -z, w], channels::read(pose, joint.rotation));
            channels::write(pose, joint.rotation, rotation);
        }
    }
}

/// Not `glam`'s, whose order of operations depends on the CPU.
#[inline(always)]
fn multiply([ax, ay, az, aw]: [f32; 4], [bx, by, bz, bw]: [f32; 4]) -> [f32; 4] {
    [
        (aw * bx + ax * bw) + (ay * bz - az * by),
        (aw * by + ay * bw) + (az * bx - ax * bz),
        (aw * bz + az * bw) + (ax * by - ay * bx),
        (aw * bw - ax * bx) - (ay * by + az * bz),
    ]
}
