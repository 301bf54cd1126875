//! Inertialization for engines that have their own graph.

use alloc::vec;
use alloc::vec::Vec;

use sinew_formats::{Mask, Row, Skeleton};
use sinew_lanes::{Invariant, dispatch};

use super::inertialize::{self, Moments, Start};
use super::kernels::Kernels;
use super::local::{LocalPose, check_skeleton};
use crate::error::{Error, Result, check_size};

/// The offsets of one transition, in memory that the caller owns. It starts with none.
#[derive(Clone, Debug)]
pub struct Inertialization<S = Vec<Row>> {
    skeleton_id: u64,
    rows: S,
}

impl Inertialization {
    /// On the heap.
    pub fn new(skeleton: &Skeleton) -> Self {
        Self { skeleton_id: skeleton.id(), rows: vec![Row::default(); Self::rows_needed(skeleton)] }
    }

    /// How many [`Row`]s it takes.
    pub fn rows_needed(skeleton: &Skeleton) -> usize {
        1 + skeleton.layout().parts().iter().map(|&(part, _)| inertialize::rows_needed(part)).sum::<usize>()
    }
}

impl<S: AsRef<[Row]>> Inertialization<S> {
    /// The offsets that `rows` hold. Rows of zeros hold none.
    /// # Errors
    /// If there are too few rows.
    pub fn in_rows(skeleton: &Skeleton, rows: S) -> Result<Self> {
        let needed = Inertialization::rows_needed(skeleton) * size_of::<Row>();
        check_size("inertialization", needed, size_of_val(rows.as_ref()))?;
        Ok(Self { skeleton_id: skeleton.id(), rows })
    }

    /// The seconds after which nothing is left of the offsets.
    pub fn duration(&self) -> f32 {
        self.rows.as_ref().first().map_or(0.0, |row| row.0[0])
    }
}

/// A pose at the moment at which a transition starts, and how it is moving.
#[derive(Clone, Debug)]
pub struct MovingPose<'a> {
    pose: LocalPose<&'a [Row]>,
    other: LocalPose<&'a [Row]>,
    seconds: f32,
}

impl<'a> MovingPose<'a> {
    /// With no velocity, as on a first frame or after a teleport.
    pub fn still(pose: &'a LocalPose<impl AsRef<[Row]>>) -> Self {
        Self::new(pose, pose, 0.0)
    }

    /// `other` is the same pose `seconds` later, or earlier if that is negative. At 0 it has no velocity.
    pub fn new(
        pose: &'a LocalPose<impl AsRef<[Row]>>,
        other: &'a LocalPose<impl AsRef<[Row]>>,
        seconds: f32,
    ) -> Self {
        Self { pose: pose.view(), other: other.view(), seconds }
    }
}

impl Kernels<'_> {
    /// Starts a transition of `duration` seconds from `source`, the pose on screen, to `target`.
    /// Each joint takes that duration times its weight in `durations`.
    ///
    /// To interrupt one, give as the source the poses that [`inertialize`](Self::inertialize) made.
    /// # Errors
    /// If an argument belongs to another skeleton, or a time is negative or not finite.
    pub fn start_inertialization(
        &self,
        source: &MovingPose,
        target: &MovingPose,
        duration: f32,
        durations: Option<Mask>,
        out: &mut Inertialization<impl AsMut<[Row]>>,
    ) -> Result {
        check_skeleton("inertialization", out.skeleton_id, self.skeleton)?;
        self.start_rows([source, target], duration, durations, out.rows.as_mut())
    }

    /// Adds to `pose`, the target's, what is left of the offsets `elapsed` seconds after their start.
    /// # Errors
    /// If an argument belongs to another skeleton, or `elapsed` is negative or not finite.
    pub fn inertialize(
        &self,
        offsets: &Inertialization<impl AsRef<[Row]>>,
        elapsed: f32,
        pose: &mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>,
    ) -> Result {
        check_skeleton("inertialization", offsets.skeleton_id, self.skeleton)?;
        check_seconds(elapsed)?;
        let pose = pose.rows_mut(self.skeleton)?;
        if elapsed < offsets.duration() {
            self.apply_rows(offsets.rows.as_ref(), elapsed / offsets.duration(), pose);
        }
        Ok(())
    }

    fn start_rows(
        &self,
        poses: [&MovingPose; 2],
        duration: f32,
        durations: Option<Mask>,
        out: &mut [Row],
    ) -> Result {
        check_seconds(duration)?;
        poses.iter().try_for_each(|pose| check_seconds(pose.seconds.abs()))?;
        durations.map_or(Ok(()), |mask| check_skeleton("mask", mask.skeleton_id(), self.skeleton))?;
        let [source, target] = poses;
        let (shown, beside_shown) = (source.pose.rows(self.skeleton)?, source.other.rows(self.skeleton)?);
        let (goal, beside_goal) = (target.pose.rows(self.skeleton)?, target.other.rows(self.skeleton)?);
        out[0].0[0] = duration;
        let mut at = 1;
        for (part, first) in self.skeleton.layout().parts() {
            let start = Start {
                source: Moments {
                    earlier: &beside_shown[first..],
                    later: &shown[first..],
                    seconds: -source.seconds,
                },
                target: Moments {
                    earlier: &goal[first..],
                    later: &beside_goal[first..],
                    seconds: target.seconds,
                },
                duration,
                durations: durations
                    .map(|mask| mask.rows().get(first..).because("a mask is shaped like a pose")),
                affected: None,
            };
            dispatch!(self.backend, L => inertialize::start::<L>(part, &start, &mut out[at..]));
            at += inertialize::rows_needed(part);
        }
        Ok(())
    }

    fn apply_rows(&self, offsets: &[Row], fraction: f32, pose: &mut [Row]) {
        let mut at = 1;
        for (part, first) in self.skeleton.layout().parts() {
            dispatch!(self.backend, L => inertialize::apply::<L>(part, &offsets[at..], fraction, &mut pose[first..], 0));
            at += inertialize::rows_needed(part);
        }
    }
}

pub(crate) fn check_seconds(seconds: f32) -> Result {
    if seconds >= 0.0 && seconds.is_finite() {
        Ok(())
    } else {
        Err(Error::Invalid("a duration must be finite and not negative"))
    }
}
