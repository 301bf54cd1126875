//! How far each character's clips carry it.

use bytemuck::{Pod, Zeroable};

use super::AnimationCells;
use crate::error::{Error, Result, check_index};
use crate::graph::Cue;
use crate::pose::Matrix3x4;
use crate::world::core::Crowd;
use crate::world::{CharacterId, World};

/// What a crowd does with its clips' root motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootMotionMode {
    /// Nothing.
    #[default]
    Off,
    /// Each advance leaves it for [`World::root_motion`].
    Report,
    /// The same, and it moves the character's transform.
    Apply,
}

/// A character's step in one advance, in the frame that it had before the step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct RootMotion {
    /// Along the character's own axes.
    pub translation: [f32; 3],
    /// About its +Y, in radians, from +Z toward +X.
    pub yaw: f32,
}

impl RootMotion {
    /// Where a character at `transform` stands after this step.
    #[must_use]
    pub fn applied_to(self, transform: Matrix3x4) -> Matrix3x4 {
        let (sin, cos) = if self.yaw == 0.0 { (0.0, 1.0) } else { libm::sincos(self.yaw.into()) };
        let [dx, dy, dz] = self.translation.map(f64::from);
        // In f64, so that a steady turn doesn't round the same way on every frame and shrink the axes.
        Matrix3x4(transform.0.map(|row| {
            let [x, y, z, at] = row.map(f64::from);
            [x * cos - z * sin, y, x * sin + z * cos, at + (x * dx + y * dy + z * dz)]
                .map(|value| value as f32)
        }))
    }
}

impl World<'_> {
    /// The character's step in the last advance. Its crowd needs a [`RootMotionMode`].
    /// # Errors
    /// If `id` is stale, or its crowd has root motion off.
    pub fn root_motion(&self, id: CharacterId) -> Result<RootMotion> {
        self.features.animation.root_motions.row(self.core.place(id)?).first().copied().ok_or(NOT_REPORTED)
    }

    /// The same for a whole crowd, by [`slot`](CharacterId::slot). Free slots hold zeros.
    /// # Errors
    /// If there is no such crowd, or it has root motion off.
    pub fn root_motions(&self, crowd: usize) -> Result<&[RootMotion]> {
        check_index("crowd", crowd, self.core.crowds.len())?;
        let reported = self.features.animation.crowds[crowd].root_motion != RootMotionMode::Off;
        reported.then(|| self.features.animation.root_motions.of_crowd(crowd)).ok_or(NOT_REPORTED)
    }
}

const NOT_REPORTED: Error = Error::Invalid("the crowd was made with root_motion off");

impl AnimationCells<'_> {
    /// Each clip's step is taken in its own root's frame, and only then blended.
    #[inline]
    pub(super) fn report_root_motion(
        &mut self,
        index: usize,
        crowd: &Crowd,
        cues: &[Cue],
        transform: &mut [Matrix3x4],
    ) {
        let [report] = self.root_motions.row_mut(index) else { return };
        let mut sum = [0.0; 4];
        for playing in cues.iter().filter(|cue| cue.is_clip()).map(|cue| &cue.playing) {
            let Some(clip) = crowd.source.clip(playing.clip.into()).filter(|_| playing.motion_weight > 0.0)
            else {
                continue;
            };
            let delta = playing.travel.root_delta(clip);
            let [x, y, z] = delta.translation;
            let mut step = [x, y, z, delta.yaw];
            if let Some(mirror) =
                self.options.graph.and_then(|graph| graph.mirror).filter(|_| playing.mirrored)
            {
                let flipped = |channel: u32| channel == mirror.axis || (channel == 3 && mirror.axis != 1);
                (0..4)
                    .zip(&mut step)
                    .filter(|(channel, _)| flipped(*channel))
                    .for_each(|(_, value)| *value = -*value);
            }
            sum.iter_mut().zip(step).for_each(|(sum, step)| *sum += f64::from(playing.motion_weight) * step);
        }
        *report = bytemuck::cast(sum.map(|value| value as f32));
        if let Some(retarget) = &crowd.retarget {
            report.translation = retarget.travel(report.translation);
        }
        if let ([transform], RootMotionMode::Apply) = (transform, self.options.root_motion) {
            *transform = report.applied_to(*transform);
        }
    }
}
