//! Holding a planted foot in place, and letting go of it.
//!
//! The clips lift most feet. One that they leave down while the body moves or turns away takes a step of its
//! own: it is released, and rises while it returns to its animated place.

use sinew_lanes::{Lanes, Vec3, outlined};

use super::legs::Ankle;
use super::probe::Step;
use super::state::{Gait, Ground, Lock, Swing, is_set, rows_of};
use super::{Feet, Sole, at_most, flat};

/// In metres. A foot steps once it is held this far from its animated place, unless its clips will lift it
/// within [`PATIENCE`] seconds.
const STRAIN: f32 = 0.07;
const PATIENCE: f32 = 0.6;
/// It also steps from this far, once it and the body move by less than [`AT_REST`] metres a second.
const SLACK: f32 = 0.015;
const AT_REST: f32 = 0.03;
/// The furthest that a sole is lifted out of the floor of its clips, as a share of the `max_rise`.
const MOST_DEPTH: f32 = 0.05;
/// Moving toes are kept as high as they travel in these seconds, up to this share of the `max_rise`.
const SECONDS_OF_CLEARANCE: f32 = 0.02;
const CLEARANCE: f32 = 0.025;
/// A matched foot isn't locked while its sole is higher than this share of the `max_rise`.
const ALOFT: f32 = 0.08;
/// The seconds that a step takes.
pub(super) const STEP_TIME: f32 = 0.25;

impl<L: Lanes> Feet<'_, L> {
    /// A foot stays locked past its contact until it has risen above what is ahead of it. One foot steps at a
    /// time, unless it would be dragged.
    #[inline(always)]
    pub(super) fn hold(
        &mut self,
        (lock, swing): (&mut Lock<L>, &mut Swing<L>),
        gait: &Gait<L>,
        sole: &Sole<L>,
        step: &Step<L>,
    ) {
        let pivot = sole.pivot;
        let mut is_its_turn = L::zero().less(L::one());
        for other in 0..self.ik.foot_records().len() {
            is_its_turn = is_its_turn & is_set(Swing::from(self.load(rows_of(other)[3])).steps).not();
        }
        let (was_locked, max_slip) = (is_set(lock.locked), self.record.max_slip);
        let pull = Vec3::select(was_locked, self.placement.in_model(lock.anchor) - pivot, lock.shift());
        let pull = flat(pull.x, pull.z);
        let (strain, change) = (pull.length(), (pull - flat(lock.offset_x, lock.offset_z)).length());
        let at_rest =
            change.less(step.seconds * L::splat(AT_REST)) & step.velocity.length().less(L::splat(AT_REST));
        let limit =
            at_rest.select(L::splat(SLACK.min(0.25 * max_slip)), L::splat(STRAIN.min(0.5 * max_slip)));
        let stays_down = gait.planted() & L::splat(PATIENCE).less(swing.until_lift);
        let is_dragged = L::splat(max_slip).less(strain)
            & gait.planted()
            & L::splat(0.5 * STEP_TIME).less(swing.until_lift);
        let is_due = limit.less(strain) & stays_down & is_its_turn | is_dragged;
        let starts = was_locked & is_due & L::zero().less(step.lock) & L::zero().less(step.seconds);
        let steps = starts | is_set(swing.steps) & is_set(lock.fade);
        let mut is_down = gait.planted();
        if self.is_matched {
            let ceiling = L::splat(self.record.floor + ALOFT * self.record.max_rise);
            is_down = is_down & (was_locked | sole.heel.y.min(sole.tip.y).less(ceiling));
        }
        let locked = (is_down | was_locked & is_set(lock.blocked)) & steps.not();

        let offset = at_most(pull, max_slip);
        let anchor = self.placement.inverse()[1].point(pivot + offset);
        lock.anchor = Vec3::select(was_locked & L::splat(max_slip).less(strain).not(), lock.anchor, anchor);
        // In the frame of its release the foot still keeps its place, and only from there does it ease back.
        lock.offset_x = (locked | was_locked).select(offset.x, lock.offset_x);
        lock.offset_z = (locked | was_locked).select(offset.z, lock.offset_z);
        let rate = steps.select(L::splat(1.0 / STEP_TIME), L::splat(1.0 / self.record.release));
        let faded = step.seconds.neg_mul_add(rate, lock.fade).max(L::zero());
        (lock.locked, lock.fade, swing.steps) =
            (L::one() & locked, locked.select(L::one(), faded), L::one() & steps);
    }

    /// Both phases at once, for a foot that asks nothing about the ground. A sole that has been blended a little into
    /// the floor is lifted out of it.
    #[inline(always)]
    pub(super) fn lock_on_level(&mut self, index: usize, sole: &Sole<L>, step: &Step<L>) -> Ankle<L> {
        outlined!({
            let [gait_row, lock_row, ground_row, swing_row] = rows_of(index);
            let (mut lock, mut swing) = (self.load_lock(index, step), Swing::from(self.load(swing_row)));
            let gait = Gait::from(self.load(gait_row));
            self.hold((&mut lock, &mut swing), &gait, sole, step);
            let (floor, strength) = (L::splat(self.record.floor), step.lock * step.weight);
            let depth = (floor - sole.heel.y.min(sole.tip.y))
                .clamp(L::zero(), L::splat(MOST_DEPTH * self.record.max_rise));
            let shift = Vec3 {
                y: self.lift(&lock, &swing).mul_add(strength, depth * step.weight),
                ..lock.shift().scaled(strength)
            };

            // The host may ask for rays in the next frame.
            let to_world = self.placement.inverse()[1];
            let mut ground = Ground::from([L::zero(); 8]);
            ground.level = to_world.point(Vec3 { y: floor, ..sole.pivot + shift });
            (swing.tip, swing.velocity, lock.blocked) =
                (to_world.point(sole.tip + shift), L::zero(), L::zero());
            self.store(lock_row, lock.into());
            self.store(ground_row, ground.into());
            self.store(swing_row, swing.into());
            [sole.ankle.column(3) + shift, sole.ankle.column(0), sole.ankle.column(1)]
        })
    }

    /// Where the pivot was left in the last frame.
    #[inline(always)]
    pub(super) fn last_pivot(&mut self, index: usize) -> Vec3<L> {
        let ground = Ground::from(self.load(rows_of(index)[2]));
        self.placement.in_model(ground.level)
    }

    /// How far toes that `travel` at some speed must be lifted so as not to scuff the floor, which an inertialized
    /// swing often would. They are `raised` this far above their animated height already.
    #[inline(always)]
    pub(super) fn clearance(&self, sole: &Sole<L>, travel: Vec3<L>, raised: L) -> L {
        let (most, ball) =
            (L::splat(CLEARANCE * self.record.max_rise), sole.heel.y.lerp(sole.tip.y, L::splat(0.7)));
        let wanted = (flat(travel.x, travel.z).length() * L::splat(SECONDS_OF_CLEARANCE)).min(most);
        (wanted - (sole.tip.y.min(ball) + raised - L::splat(self.record.floor))).clamp(L::zero(), wanted)
    }

    /// Where an end of the sole has run into a step, moves the `pivot` back so that the end stays where it last
    /// was, as a real foot would. Lifting it at once would be a pop. `ends` lead from the pivot to the heel and the
    /// tip. Returns the lanes that it has stopped.
    #[inline(always)]
    pub(super) fn stop_at_riser(
        &mut self,
        (lock, swing): (&mut Lock<L>, &mut Swing<L>),
        pivot: &mut Vec3<L>,
        [to_heel, to_tip]: [Vec3<L>; 2],
        [heel_is_in, tip_is_in]: [L; 2],
    ) -> L {
        let last_tip = self.placement.in_model(swing.tip);
        let last_heel = last_tip + flat(swing.heel_x, swing.heel_z);
        let back = Vec3::select(tip_is_in, last_tip - to_tip, last_heel - to_heel) - *pivot;
        let (back, offset) = (flat(back.x, back.z), lock.shift() + flat(back.x, back.z));
        let stops = (heel_is_in | tip_is_in) & offset.length().less(L::splat(self.record.max_slip));
        *pivot = *pivot + Vec3::select(stops, back, Vec3::zero());

        let (to_world, holds) = (self.placement.inverse()[1], stops & is_set(swing.steps).not());
        lock.anchor = Vec3::select(holds, to_world.point(*pivot), lock.anchor);
        (lock.offset_x, lock.offset_z) =
            (holds.select(offset.x, lock.offset_x), holds.select(offset.z, lock.offset_z));
        lock.fade = holds.select(L::one(), lock.fade);
        (swing.tip, swing.heel_x, swing.heel_z) =
            (to_world.point(*pivot + to_tip), to_heel.x - to_tip.x, to_heel.z - to_tip.z);
        stops
    }

    /// How high a foot is lifted by a step of its own. A short step is a low one.
    #[inline(always)]
    pub(super) fn lift(&self, lock: &Lock<L>, swing: &Swing<L>) -> L {
        let length = flat(lock.offset_x, lock.offset_z).length();
        let height = length.mul_add(L::splat(0.3), L::splat(0.02)).min(L::splat(0.2 * self.record.max_slip));
        // It starts at rest, since the knee of a straight leg moves far for a small lift.
        let arch = L::splat(4.0) * lock.fade * (L::one() - lock.fade);
        (height * arch * arch) & is_set(swing.steps)
    }
}
