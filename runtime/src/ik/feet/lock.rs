//! Holding a planted foot in place, and letting go of it.
//!
//! The clips lift most feet. One that they leave down while the body moves or turns away takes a step of its
//! own: it is released, and rises while it returns to its animated place.

use sinew_lanes::{Lanes, Vec3};

use super::probe::Step;
use super::state::{Gait, Lock, Swing, is_set};
use super::{Feet, at_most, flat};

/// In metres. A foot steps once it is held this far from its animated place.
const STRAIN: f32 = 0.07;
/// It also does from this far, once the strain changes by less than [`AT_REST`] metres a second.
const SLACK: f32 = 0.015;
const AT_REST: f32 = 0.03;
/// A foot that its clips will lift within this many seconds waits for that.
const PATIENCE: f32 = 0.35;
/// The seconds that a step takes.
pub(super) const STEP_TIME: f32 = 0.25;

impl<L: Lanes> Feet<'_, L> {
    /// A foot stays locked past its contact until it has risen above what is ahead of it. It starts a step only
    /// in the lanes that `may_step`.
    #[inline(always)]
    pub(super) fn hold(
        &mut self,
        (lock, swing): (&mut Lock<L>, &mut Swing<L>),
        gait: &Gait<L>,
        pivot: Vec3<L>,
        step: &Step<L>,
        may_step: L,
    ) {
        let (was_locked, max_slip) = (is_set(lock.locked), self.record.max_slip);
        let pull = Vec3::select(was_locked, self.placement.in_model(lock.anchor) - pivot, lock.shift());
        let pull = flat(pull.x, pull.z);
        let (strain, change) = (pull.length(), (pull - flat(lock.offset_x, lock.offset_z)).length());
        let is_strained = L::splat(STRAIN.min(0.5 * max_slip)).less(strain)
            | L::splat(SLACK.min(0.25 * max_slip)).less(strain) & change.less(step.seconds * L::splat(AT_REST));
        let stays_down = gait.planted() & L::splat(PATIENCE).less(swing.until_lift);
        let starts = was_locked & is_strained & stays_down & may_step;
        let steps = starts | is_set(swing.steps) & is_set(lock.fade);
        let locked = (gait.planted() | was_locked & is_set(lock.blocked)) & steps.not();

        let offset = at_most(pull, max_slip);
        let anchor = self.placement.inverse()[1].point(pivot + offset);
        lock.anchor = Vec3::select(was_locked & L::splat(max_slip).less(strain).not(), lock.anchor, anchor);
        // In the frame of its release the foot still keeps its place, and only from there does it ease back.
        lock.offset_x = (locked | was_locked).select(offset.x, lock.offset_x);
        lock.offset_z = (locked | was_locked).select(offset.z, lock.offset_z);
        let rate = steps.select(L::splat(1.0 / STEP_TIME), L::splat(1.0 / self.record.release));
        let faded = step.seconds.neg_mul_add(rate, lock.fade).max(L::zero());
        (lock.locked, lock.fade, swing.steps) = (L::one() & locked, locked.select(L::one(), faded), L::one() & steps);
    }

    /// How high a foot is lifted by a step of its own. A short step is a low one.
    #[inline(always)]
    pub(super) fn lift(&self, lock: &Lock<L>, swing: &Swing<L>) -> L {
        let length = flat(lock.offset_x, lock.offset_z).length();
        let height = length.mul_add(L::splat(0.3), L::splat(0.02)).min(L::splat(0.2 * self.record.max_slip));
        (height * L::splat(4.0) * lock.fade * (L::one() - lock.fade)) & is_set(swing.steps)
    }
}
