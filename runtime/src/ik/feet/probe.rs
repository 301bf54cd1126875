//! The first phase: locks, the next footfall, and the rays to cast.

use sinew_formats::records::FootRecord;
use sinew_lanes::{Lanes, Vec3, outlined};

use super::state::{BODY, Body, CONTROL, Gait, Ground, Lock, Swing, is_set, rows_of};
use super::{Feet, GroundQuery, Sole, flat};
use crate::ik::Poses;

/// Rays per foot: under its heel and its tip, ahead of it, and under its heel and tip as they will stand.
pub(crate) const PROBES: usize = 5;

/// After a longer gap, in seconds, the state is of no use.
const LONGEST_STEP: f32 = 0.5;
/// How many seconds ahead a foot looks for something to clear.
const LOOK_AHEAD: f32 = 0.1;
/// A foot lands about this many seconds of travel ahead of its rest position, until one has been seen to.
const FIRST_LEAD: f32 = 0.25;

/// What all of a character's feet share in this phase.
pub(super) struct Step<L> {
    pub(super) seconds: L,
    /// Along the floor, in model space.
    pub(super) velocity: Vec3<L>,
    /// Where the state starts anew: at first, after a gap and after a teleport.
    fresh: L,
    pub(super) weight: L,
    pub(super) lock: L,
}

impl<L: Lanes> Feet<'_, L> {
    /// `slots` holds the bits of each lane's slot.
    #[inline(always)]
    pub(crate) fn query(
        &mut self,
        poses: &mut Poses<L>,
        slots: L,
        queries: &mut [GroundQuery],
    ) -> Option<()> {
        let step = self.begin();
        let to_world = self.placement.inverse()[1];
        let (down, scale) = (-to_world.column(1)).split();
        let length = scale * L::splat(self.record.max_rise + self.record.max_drop);
        for (index, foot) in self.ik.foot_records().iter().enumerate() {
            let sole = self.sole(foot, poses)?;
            let (gait, shift) = self.follow(index, foot, &sole, &step);
            for (probe, point) in probes(foot, &sole, &gait, shift).into_iter().enumerate() {
                let Vec3 { x, y, z } =
                    to_world.point(Vec3 { y: L::splat(self.record.floor + self.record.max_rise), ..point });
                self.rays.store(
                    queries,
                    PROBES * index + probe,
                    [x, y, z, length, down.x, down.y, down.z, slots],
                );
            }
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn begin(&mut self) -> Step<L> {
        outlined!({
            let (mut control, mut body) = (self.load(CONTROL), Body::from(self.load(BODY)));
            let [weight, lock, seconds, ..] = control;
            let moved = -self.placement.in_model(body.origin);
            let furthest = L::splat(2.0 * (self.record.max_rise + self.record.max_drop));
            let continues =
                is_set(body.settled) & seconds.less(L::splat(LONGEST_STEP)) & moved.length().less(furthest);
            let moving = continues & L::splat(1e-6).less(seconds);
            let velocity =
                Vec3::select(moving, flat(moved.x, moved.z).scaled(L::one() / seconds), Vec3::zero());

            body.origin = self.placement.inverse()[1].column(3);
            (body.settled, body.seconds, control[2]) =
                (L::one() & continues, (body.seconds + seconds) & continues, L::zero());
            self.store(BODY, body.into());
            self.store(CONTROL, control);
            Step { seconds, velocity, fresh: continues.not(), weight, lock }
        })
    }

    /// It is open where the state starts anew.
    #[inline(always)]
    pub(super) fn load_lock(&self, foot: usize, step: &Step<L>) -> Lock<L> {
        let mut lock = self.load(rows_of(foot)[1]);
        for value in &mut lock {
            *value = *value & step.fresh.not();
        }
        Lock::from(lock)
    }

    /// Brings one foot's state up to date. Returns its gait, and how far its lock moves it.
    #[inline(always)]
    fn follow(
        &mut self,
        index: usize,
        foot: &FootRecord,
        sole: &Sole<L>,
        step: &Step<L>,
    ) -> (Gait<L>, Vec3<L>) {
        outlined!({
            let [gait_row, lock_row, ground_row, swing_row] = rows_of(index);
            let (mut gait, mut ground) =
                (Gait::from(self.load(gait_row)), Ground::from(self.load(ground_row)));
            let mut lock = self.load_lock(index, step);

            let lands = gait.planted() & is_set(lock.locked).not() & step.fresh.not();
            ground.landing_x = lands.select(sole.pivot.x, ground.landing_x);
            ground.landing_z = lands.select(sole.pivot.z, ground.landing_z);
            ground.has_landed = lands.select(L::one(), ground.has_landed) & step.fresh.not();
            let mut swing = Swing::from(self.load(swing_row));
            self.hold((&mut lock, &mut swing), &gait, sole, step);
            let shift = lock.shift().scaled(step.lock * step.weight);

            let [rest, _, tip] = foot.stance;
            let guess = step.velocity.mul_add(L::splat(FIRST_LEAD), on_floor(rest));
            let landing =
                Vec3::select(is_set(ground.has_landed), flat(ground.landing_x, ground.landing_z), guess);
            let footfall =
                Vec3::select(gait.swinging(), step.velocity.mul_add(gait.until, landing), sole.pivot + shift);
            let on_the_way = (sole.tip + shift)
                .lerp(footfall + on_floor(tip), (L::splat(LOOK_AHEAD) / gait.until).min(L::one()));
            let ahead = Vec3::select(
                gait.swinging(),
                on_the_way,
                step.velocity.mul_add(L::splat(LOOK_AHEAD), sole.tip + shift),
            );
            // While time stands still there is no velocity to predict with.
            let updates = step.fresh | L::zero().less(step.seconds) | gait.swinging().not();
            gait.footfall = Vec3::select(updates, footfall, gait.footfall);
            gait.ahead = Vec3::select(updates, ahead, gait.ahead);

            self.store(gait_row, gait.into());
            self.store(lock_row, lock.into());
            self.store(ground_row, ground.into());
            self.store(swing_row, swing.into());
            (gait, shift)
        })
    }
}

/// Where a foot's rays are, in model space. Their heights mean nothing.
#[inline(always)]
pub(super) fn probes<L: Lanes>(
    foot: &FootRecord,
    sole: &Sole<L>,
    gait: &Gait<L>,
    shift: Vec3<L>,
) -> [Vec3<L>; PROBES] {
    let [_, heel, tip] = foot.stance;
    [
        sole.heel + shift,
        sole.tip + shift,
        gait.ahead,
        gait.footfall + on_floor(heel),
        gait.footfall + on_floor(tip),
    ]
}

#[inline(always)]
fn on_floor<L: Lanes>([x, z]: [f32; 2]) -> Vec3<L> {
    Vec3::splat([x, 0.0, z])
}
