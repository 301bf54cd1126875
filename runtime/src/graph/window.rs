//! Motion warping: a stretch of a clip whose root motion is bent to end on a goal.
//!
//! Each step works out anew by how much the rest of the stretch would miss, and makes up its share of that. The last
//! step's share is all of it, so the root lands exactly, wherever the goal has moved and whatever was blended in.

use core::f64::consts::TAU;

use sinew_formats::{Clip, RootTransform};

use super::travel::{Travel, mirrored};
use crate::pose::Playback;

/// The pieces in which the way that is left is measured.
const PIECES: u32 = 4;

/// As the root sees it before its step.
pub(super) struct Goal {
    pub(super) position: [f64; 3],
    /// Along which of them the position counts.
    pub(super) axes: [bool; 3],
    pub(super) yaw: Option<f64>,
    /// The miss is made up as the clip travels, so the root stands still where the clip does. Time counts as this much
    /// travel, for a clip that is made on the spot.
    pub(super) slack: f64,
}

pub(super) struct Window<'c> {
    clip: Clip<'c>,
    /// The times of the clip that the step passes, and those of the stretch.
    step: [f64; 2],
    span: [f64; 2],
    /// The axis that a mirror negates.
    mirror: Option<u32>,
}

impl<'c> Window<'c> {
    /// `None` unless the `travel` passes forward over some of the `span`.
    pub(super) fn new(clip: Clip<'c>, travel: &Travel, span: [f64; 2], mirror: Option<u32>) -> Option<Self> {
        let step = [travel.from, travel.to + f64::from(travel.laps) * clip.duration()];
        let passes = step[0] < step[1] && span[0] < step[1] && step[0] < span[1];
        (passes && travel.playback != Playback::PingPong).then_some(Self { clip, step, span, mirror })
    }

    /// The step that is taken in place of the clip's own, or of the `blended` one. `None` if it isn't finite.
    pub(super) fn bent(&self, blended: Option<RootTransform>, goal: &Goal) -> Option<RootTransform> {
        let ([from, to], [start, end]) = (self.step, self.span);
        let reached = to.min(end);
        let [eased_before, eased] = [from, reached].map(|time| {
            let share = ((time - start) / (end - start)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        });
        // What other clips add fades out over the stretch, and is back after it.
        let others =
            blended.map_or(RootTransform::IDENTITY, |blended| plus(blended, self.delta(from, to), -1.0));
        let inside = (reached - from) / (to - from);
        let mut step = plus(self.delta(from, reached), others, inside * (1.0 - eased));
        let arrival = step.then(self.delta(reached, end));

        let time_at = |piece: u32| reached + (end - reached) * f64::from(piece) / f64::from(PIECES);
        let left: f64 = (0..PIECES).map(|piece| self.distance(time_at(piece), time_at(piece + 1))).sum();
        let gone = self.distance(from.max(start), reached) + goal.slack * (eased - eased_before);
        let share = share_of(gone, left + goal.slack * (1.0 - eased));
        for axis in (0..3).filter(|&axis| goal.axes[axis]) {
            step.translation[axis] += share * (goal.position[axis] - arrival.translation[axis]);
        }
        if let Some(yaw) = goal.yaw {
            let miss = yaw - arrival.yaw;
            step.yaw += share_of(eased - eased_before, 1.0 - eased) * (miss - TAU * libm::round(miss / TAU));
        }
        let step = step.then(plus(self.delta(reached, to), others, 1.0 - inside));
        (step.translation.iter().sum::<f64>() + step.yaw).is_finite().then_some(step)
    }

    fn delta(&self, from: f64, to: f64) -> RootTransform {
        mirrored(self.clip.motion().root_delta(from, to), self.mirror)
    }

    fn distance(&self, from: f64, to: f64) -> f64 {
        let [from, to] = [from, to].map(|time| self.clip.motion().root_transform(time).translation);
        libm::sqrt(from.iter().zip(to).map(|(from, to)| (to - from) * (to - from)).sum())
    }
}

fn share_of(gone: f64, left: f64) -> f64 {
    if left > 0.0 { gone / (gone + left) } else { 1.0 }
}

/// Channel by channel.
fn plus(step: RootTransform, other: RootTransform, factor: f64) -> RootTransform {
    let translation = core::array::from_fn(|axis| step.translation[axis] + factor * other.translation[axis]);
    RootTransform { translation, yaw: step.yaw + factor * other.yaw }
}
