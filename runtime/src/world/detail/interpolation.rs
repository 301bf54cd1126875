//! Moving smoothly between the poses of a character that is sampled only every few frames.
//!
//! Local poses are interpolated, so bones keep their lengths, and the character's transform, its
//! attachments and IK stay exact in every frame.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::Part;
use sinew_formats::{Row, Skeleton};
use sinew_lanes::Lanes;

use super::DetailCells;
use super::pace::OWED;
use crate::pose::mask::Weights;
use crate::pose::{blend, channels};

/// How far a character is from its last pose but one to its last.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Progress {
    /// Frames since the last was sampled.
    frames: u8,
    /// The frames that the way takes, or 0 before the first pose.
    span: u8,
}

impl Progress {
    #[inline(always)]
    pub(super) fn pass_frame(&mut self) {
        self.frames = self.frames.saturating_add(1);
    }

    #[inline(always)]
    fn fraction(self, frames: u8) -> f32 {
        (f32::from(frames) / f32::from(self.span)).min(1.0)
    }
}

/// Of a slot in the pool: the moving parts of two poses.
pub(super) fn rows_needed(skeleton: &Skeleton) -> usize {
    2 * skeleton.layout().moving.rows()
}

impl DetailCells<'_> {
    #[inline(always)]
    pub(crate) fn may_interpolate(&self) -> bool {
        !self.poses.is_unused()
    }

    #[inline(always)]
    pub(crate) fn interpolates(&self, index: usize) -> bool {
        !self.poses.get(index).is_empty() && self.paces.row(index).iter().all(|pace| pace.watchers == 0)
    }

    /// Whether an interpolated character needs its next pose.
    #[inline(always)]
    pub(crate) fn needs_sample(&self, index: usize) -> bool {
        let pace = self.paces.row(index).first();
        pace.is_some_and(|pace| pace.progress.span == 0 || (pace.has(OWED) && pace.progress.frames > 0))
    }

    /// Takes `pose` as the next to move toward, if it was `sampled`, and replaces it by the one to show.
    #[inline(always)]
    pub(crate) fn interpolate<L: Lanes>(
        &mut self,
        index: usize,
        part: Part,
        sampled: bool,
        pose: &mut [Row],
    ) {
        let [pace] = self.paces.row_mut(index) else { return };
        let Some((from, to)) = self.poses.get_mut(index).split_at_mut_checked(part.rows()) else {
            return;
        };
        if sampled {
            if pace.progress.span == 0 {
                channels::copy(from, pose);
            } else {
                // From the pose on screen, so that an early sample makes no jump.
                move_toward::<L>(part, from, to, pace.progress.fraction(pace.progress.frames));
            }
            channels::copy(to, pose);
            pace.progress = Progress { frames: 0, span: pace.interval };
        }
        channels::copy(pose, from);
        move_toward::<L>(part, pose, to, pace.progress.fraction(pace.progress.frames.saturating_add(1)));
    }
}

#[inline(always)]
fn move_toward<L: Lanes>(part: Part, pose: &mut [Row], target: &[Row], weight: f32) {
    blend::overlay::<L>(part, pose, target, Weights { weight, mask: None });
    blend::normalize::<L>(part, pose);
}
