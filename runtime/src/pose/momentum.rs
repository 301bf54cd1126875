//! Keeping the whole velocity of the joints that carry the body through an inertialized transition.
//!
//! The quintic keeps only the part of a velocity that leads toward the new pose. In a hand that hardly shows, but
//! hips that stop dead in mid-bounce jolt everything. So their velocity is taken out of it, and decays by itself.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::{LANES, NONE};
use sinew_formats::{Row, Skeleton};

use super::channels;
use super::inertialize::Start;

/// How many rows the momenta take, before a transition's offsets.
pub(crate) const ROWS: usize = 2;
/// The most seconds for which a joint coasts. It goes a fifth as far as its velocity would take it in that time.
const LONGEST: f32 = 0.2;

/// All zeros is none.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Momentum {
    /// Over the time for which it coasts.
    velocity: [f32; 3],
    /// How many times that time fits into the transition.
    rate: f32,
    channel: u32,
    reserved: [u32; 3],
}

/// The translation channels of the first joints that both travel and branch, or `NONE`: the hips, and perhaps a root.
pub(crate) fn carriers(skeleton: &Skeleton) -> [u32; ROWS] {
    let (joints, mut first) = (skeleton.joint_records(), [NONE; ROWS]);
    let travels = |joint: u32| {
        joints
            .get(joint as usize)
            .is_some_and(|it| (it.translation as usize) < LANES * skeleton.layout().moving.rows())
    };
    // A joint's first child follows it directly.
    let branching = (0..)
        .zip(joints)
        .filter(|(index, joint)| joint.parent.wrapping_add(1) != *index)
        .map(|it| it.1.parent);
    for joint in branching.filter(|&joint| travels(joint)) {
        if !first.contains(&joint) {
            first = [joint.min(first[0]), joint.max(first[0]).min(first[1])];
        }
    }
    first.map(|joint| joints.get(joint as usize).map_or(NONE, |joint| joint.translation))
}

/// The momentum of a carrier's `channel`, and the earlier place of the source that leaves the quintic none of it.
pub(crate) fn take(start: &Start, channel: u32) -> Option<(Momentum, [f32; 3])> {
    let weight = |mask: Option<&[Row]>| mask.map_or(1.0, |mask| channels::read::<1>(mask, channel)[0]);
    let seconds = (start.duration * weight(start.durations)).min(LONGEST);
    if channel == NONE || weight(start.affected) == 0.0 || seconds <= 0.0 || start.source.seconds <= 0.0 {
        return None;
    }
    let [before, source, target, after] =
        [start.source.earlier, start.source.later, start.target.earlier, start.target.later]
            .map(|pose| channels::read::<3>(pose, channel));
    let earlier: [f32; 3] = core::array::from_fn(|axis| source[axis] - (after[axis] - target[axis]));
    let velocity =
        core::array::from_fn(|axis| (earlier[axis] - before[axis]) * (seconds / start.source.seconds));
    Some((Momentum { velocity, rate: start.duration / seconds, channel, reserved: [0; 3] }, earlier))
}

/// Adds how far each of `momenta` has coasted when `fraction` of the transition has passed.
#[inline(never)]
pub(crate) fn apply(momenta: &[Row], fraction: f32, pose: &mut [Row]) {
    for Momentum { velocity, rate, channel, .. } in bytemuck::cast_slice(momenta) {
        // From 0 with a slope of 1 to 0 with none, and with no acceleration at either end.
        let (x, mut place) = ((fraction * rate).min(1.0), channels::read::<3>(pose, *channel));
        let share = x * (1.0 - x) * (1.0 - x) * (1.0 - x) * (1.0 + 3.0 * x);
        if share != 0.0 {
            place.iter_mut().zip(velocity).for_each(|(place, velocity)| *place += velocity * share);
            channels::write(pose, *channel, place);
        }
    }
}
