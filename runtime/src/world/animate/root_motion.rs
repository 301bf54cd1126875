//! How far each character's clips carry it.

use bytemuck::{Pod, Zeroable};
use sinew_formats::RootTransform;
use sinew_formats::records::GraphTables;

use super::{Animation, AnimationCells, Options};
use crate::error::{Error, Result, check_index};
use crate::graph::Cue;
use crate::graph::travel::mirrored;
use crate::pose::Matrix3x4;
use crate::pose::clips::Clips;
use crate::space::{Basis, Conversion, Space};
use crate::world::core::{Crowd, Place};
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
    /// About its up axis, in radians, as a quaternion would have it. In the packs' space that is from +Z toward +X.
    pub yaw: f32,
}

impl RootMotion {
    /// Where a character at `transform` stands after this step, in a world that has this `space`.
    #[must_use]
    pub fn applied_in(self, space: Space, transform: Matrix3x4) -> Matrix3x4 {
        if space == Space::PACK {
            return self.applied_to(transform);
        }
        let Conversion { outward, inward } = Conversion::new(space);
        outward.transform(self.through(&inward).applied_to(inward.transform(transform)))
    }

    /// The step of a body of `crowd` whose clips take `step`.
    #[inline]
    pub(super) fn of(step: RootTransform, crowd: &Crowd) -> Self {
        let translation = step.translation.map(|it| it as f32);
        Self {
            translation: crowd.retarget.as_ref().map_or(translation, |it| it.travel(translation)),
            yaw: step.yaw as f32,
        }
    }

    pub(super) fn through(self, basis: &Basis) -> Self {
        Self { translation: basis.point(self.translation), yaw: self.yaw * basis.handedness() }
    }

    /// The same in the packs' space.
    #[must_use]
    pub fn applied_to(self, transform: Matrix3x4) -> Matrix3x4 {
        // In f64, so that a steady turn doesn't round the same way on every frame and shrink the axes.
        let turn = self.turn();
        Matrix3x4(
            transform.0.map(|row| self.applied_to_row(row.map(f64::from), turn).map(|value| value as f32)),
        )
    }

    /// The sine and the cosine of its yaw.
    #[inline]
    fn turn(self) -> (f64, f64) {
        if self.yaw == 0.0 { (0.0, 1.0) } else { libm::sincos(self.yaw.into()) }
    }

    #[inline]
    fn applied_to_row(self, [x, y, z, at]: [f64; 4], (sin, cos): (f64, f64)) -> [f64; 4] {
        let [dx, dy, dz] = self.translation.map(f64::from);
        [x * cos - z * sin, y, x * sin + z * cos, at + (x * dx + y * dy + z * dz)]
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

pub(super) const NOT_REPORTED: Error = Error::Invalid("the crowd was made with root_motion off");

/// A root's step or its velocity: x, y, z and yaw.
pub(super) type Channels = [f64; 4];

/// What rounding to `f32` has taken from a transform's X axis, Z axis and translation, row by row. Without it, the
/// rounding of each step would add up to most of a metre in a kilometre.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in crate::world) struct Remainders([[f32; 3]; 3]);

impl Remainders {
    const COLUMNS: [usize; 3] = [0, 2, 3];

    /// As [`RootMotion::applied_to`].
    #[inline]
    fn apply(&mut self, step: RootMotion, transform: &mut Matrix3x4) {
        let turn = step.turn();
        for (row, remainders) in transform.0.iter_mut().zip(&mut self.0) {
            let mut exact = row.map(f64::from);
            for (column, remainder) in Self::COLUMNS.into_iter().zip(*remainders) {
                exact[column] += f64::from(remainder);
            }
            exact = step.applied_to_row(exact, turn);
            *row = exact.map(|value| value as f32);
            *remainders = Self::COLUMNS.map(|column| (exact[column] - f64::from(row[column])) as f32);
            if !remainders.iter().all(|remainder| remainder.is_finite()) {
                *remainders = [0.0; 3];
            }
        }
    }
}

impl Animation<'_> {
    /// The host has set a transform. The numbers that it left alone keep their remainders.
    #[inline]
    pub(crate) fn note_placement(&mut self, place: Place, old: &Matrix3x4, new: &Matrix3x4) {
        for (row, remainders) in
            self.root_remainders.row_mut(place).iter_mut().flat_map(|it| &mut it.0).enumerate()
        {
            for (column, remainder) in Remainders::COLUMNS.into_iter().zip(remainders) {
                *remainder = if old.0[row][column] == new.0[row][column] { *remainder } else { 0.0 };
            }
        }
    }
}

/// With `mirroring`, the step is mirrored as that graph does it.
#[inline]
pub(super) fn channels_of(step: RootTransform, mirroring: Option<&GraphTables>) -> Channels {
    let axis = mirroring.and_then(|graph| graph.mirror).map(|mirror| mirror.axis);
    let RootTransform { translation: [x, y, z], yaw } = mirrored(step, axis);
    [x, y, z, yaw]
}

/// The step of `cues`, on top of `sum`. Each clip's is taken in its own root's frame, and only then blended.
#[inline]
pub(super) fn step_of(options: &Options, clips: &Clips, cues: &[Cue], mut sum: Channels) -> RootTransform {
    for playing in cues.iter().filter(|cue| cue.is_clip()).map(|cue| &cue.playing) {
        let Some(clip) = clips.clip(playing.clip.into()).filter(|_| playing.motion_weight > 0.0) else {
            continue;
        };
        let step = channels_of(playing.travel.root_delta(clip), options.graph.filter(|_| playing.mirrored));
        sum.iter_mut().zip(step).for_each(|(sum, step)| *sum += f64::from(playing.motion_weight) * step);
    }
    let [x, y, z, yaw] = sum;
    RootTransform { translation: [x, y, z], yaw }
}

impl AnimationCells<'_> {
    /// The root's step in one segment.
    #[inline]
    pub(super) fn root_step(
        &mut self,
        index: usize,
        clips: &Clips,
        cues: &[Cue],
        seconds: f64,
    ) -> RootTransform {
        // A warped gait needs the way that its clips travel.
        if self.options.root_motion == RootMotionMode::Off && !self.options.shape.warps {
            return RootTransform::IDENTITY;
        }
        let inertia = self.root_inertias.all_mut().get_mut(index);
        let coasted = inertia
            .map_or([0.0; 4], |inertia| inertia.coast(self.options, self.states.row_mut(index), seconds));
        step_of(self.options, clips, cues, coasted)
    }

    #[inline]
    pub(super) fn report_root_motion(
        &mut self,
        index: usize,
        crowd: &Crowd,
        step: RootTransform,
        transform: &mut [Matrix3x4],
    ) {
        let [report] = self.root_motions.row_mut(index) else { return };
        *report = RootMotion::of(step, crowd);
        if let ([transform], [remainders]) = (transform, self.root_remainders.row_mut(index)) {
            remainders.apply(*report, transform);
        }
        if crowd.space.is_needed() {
            *report = report.through(&crowd.space.outward);
        }
    }
}
