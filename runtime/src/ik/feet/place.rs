//! The second phase: from the hits to each foot's floor, then the pelvis, then the legs.

use sinew_formats::records::{FootRecord, LANES};
use sinew_lanes::{Lanes, Quat, Vec3, outlined};

use super::legs::{self, Ankle};
use super::probe::{PROBES, probes};
use super::state::{BODY, Body, CONTROL, Gait, Ground, Lock, Swing, is_set, rows_of};
use super::{Feet, GroundHit, Sole, at_most, flat};
use crate::ik::{Poses, Scratch};

/// The height of ground that wasn't found: below everything, and safe to compute with.
const NO_GROUND: f32 = -1e18;
/// A swinging foot closes in on its next floor as if it had this much of the time that it has.
const EARLY: f32 = 0.75;
/// In metres. Ground that differs by this much between the ends of a sole has a step in it.
const RISER: f32 = 0.03;
/// In metres. An end of the sole that is no deeper than this in a step is just lifted over it.
const BUMP: f32 = 0.01;
/// The most that the ground makes a foot and the pelvis accelerate up or down, in metres a second squared.
const FOOT_ACCELERATION: f32 = 45.0;
const PELVIS_ACCELERATION: f32 = 55.0;

/// The ground under one probe, in model space.
#[derive(Clone, Copy)]
struct Patch<L> {
    point: Vec3<L>,
    /// The rise along X and Z.
    slope: Vec3<L>,
    found: L,
}

impl<L: Lanes> Patch<L> {
    /// The height at `place` of a plane with `slope` through this patch.
    #[inline(always)]
    fn height(&self, slope: Vec3<L>, place: Vec3<L>) -> L {
        self.found.select(self.point.y + slope.dot(place - self.point), L::splat(NO_GROUND))
    }

    #[inline(always)]
    fn height_at(&self, place: Vec3<L>) -> L {
        self.height(self.slope, place)
    }
}

/// What all of a character's feet share in this phase.
struct Step<L> {
    weight: L,
    lock: L,
    seconds: L,
    settled: L,
}

impl<L: Lanes> Step<L> {
    /// Moves `value` toward `goal` with a time constant, or all the way where there is no past.
    #[inline(always)]
    fn approach(&self, value: L, goal: L, time: L) -> L {
        self.settled.select(value.lerp(goal, self.seconds / (self.seconds + time)), goal)
    }

    /// Moves a height as near to `wanted` as `acceleration` allows, and no faster than it can stop at `goal` from.
    #[inline(always)]
    fn smoothly(&self, height: L, velocity: &mut L, wanted: L, goal: L, acceleration: f32) -> L {
        let (change, moves) =
            (self.seconds * L::splat(acceleration), self.settled & L::zero().less(self.seconds));
        let half = change * L::splat(0.5);
        let fastest = (goal - height).abs().mul_add(L::splat(2.0 * acceleration), half * half).sqrt() - half;
        let free = ((wanted - height) / self.seconds).clamp(-fastest, fastest);
        *velocity =
            moves.select(free.clamp(*velocity - change, *velocity + change), *velocity & self.settled);
        self.settled.select(velocity.mul_add(self.seconds, height), wanted)
    }
}

/// Each leg's part of the plan, in model space.
struct Legs<'l, L> {
    ankles: &'l mut [Ankle<L>],
    hips: &'l mut [Vec3<L>],
    /// How far the foot's floor is above the clips'.
    rises: &'l mut [L],
    /// The longest that the leg may get.
    spans: &'l mut [L],
}

impl<L: Lanes> Feet<'_, L> {
    /// With no `hits` there was no first phase, and the feet are only locked, on the floor of their clips.
    #[inline(always)]
    pub(crate) fn place(
        &mut self,
        poses: &mut Poses<L>,
        hits: Option<&[GroundHit]>,
        mut scratch: Scratch,
    ) -> Option<()> {
        let motion = if hits.is_none() { Some(self.begin()) } else { None };
        let (mut control, mut body) = (self.load(CONTROL), Body::from(self.load(BODY)));
        let [weight, lock, _, pelvis_velocity, ..] = &mut control;
        let (weight, lock) = (*weight, *lock);
        let step = Step { weight, lock, seconds: body.seconds, settled: is_set(body.settled) };
        let (feet, count) = (self.ik.foot_records(), self.ik.foot_records().len());
        let legs = Legs {
            ankles: scratch.take(count)?,
            hips: scratch.take(count)?,
            rises: scratch.take(count)?,
            spans: scratch.take(count)?,
        };
        let mut sum = L::zero();
        for (index, foot) in feet.iter().enumerate() {
            (legs.hips[index], legs.spans[index]) = legs::measure(self.ik, foot, poses)?;
            let sole = self.sole(foot, poses)?;
            let before = if self.is_matched { Some(self.last_pivot(index)) } else { None };
            (legs.ankles[index], legs.rises[index]) = match &motion {
                Some(motion) => (self.lock_on_level(index, &sole, motion), L::zero()),
                None => self.find_footing(index, foot, &sole, hits?, &step),
            };
            if let Some(before) = before {
                let (ankle, moves) =
                    (&mut legs.ankles[index][0], step.settled & L::zero().less(step.seconds));
                let shift = *ankle - sole.ankle.column(3);
                let travel = Vec3::select(
                    moves,
                    (sole.pivot + shift - before).scaled(L::one() / step.seconds),
                    Vec3::zero(),
                );
                // It grows as the lock fades, so a foot that is free for a frame doesn't hop.
                let freedom = L::one() - Lock::from(self.load(rows_of(index)[1])).fade;
                ankle.y = self
                    .clearance(&sole, travel, shift.y - legs.rises[index])
                    .mul_add(weight * lock * freedom, ankle.y);
            }
            sum = sum + legs.ankles[index][0].dot(legs.ankles[index][1]);
        }
        // A transform that flattens the character leaves it as animated.
        let lanes = L::zero().less(weight) & sum.is_finite();

        self.move_pelvis(poses, &legs, (&mut body, pelvis_velocity), &step, lanes);
        self.store(CONTROL, control);
        (body.settled, body.seconds) = (L::one() & lanes, L::zero());
        self.store(BODY, body.into());
        legs::reach(self.ik, legs.ankles, lanes, poses, scratch)
    }

    /// Returns the ankle's place and axes, and how far the foot's floor is above the clips'.
    #[inline(always)]
    fn find_footing(
        &mut self,
        index: usize,
        foot: &FootRecord,
        sole: &Sole<L>,
        hits: &[GroundHit],
        step: &Step<L>,
    ) -> (Ankle<L>, L) {
        outlined!({
            let [gait_row, lock_row, ground_row, swing_row] = rows_of(index);
            let (gait, mut lock) = (Gait::from(self.load(gait_row)), Lock::from(self.load(lock_row)));
            let (mut ground, mut swing) =
                (Ground::from(self.load(ground_row)), Swing::from(self.load(swing_row)));
            let shift = lock.shift().scaled(step.lock * step.weight);
            let (mut pivot, floor) = (sole.pivot + shift, L::splat(self.record.floor));
            let patches = self.patches(index, probes(foot, sole, &gait, shift), hits);
            let [heel, tip, ahead, ..] = &patches;

            let slope = self.follow_slope(&mut ground, [heel, tip], step);
            let tilt = tilt_to(slope.scaled(step.weight));
            let ends @ [to_heel, to_tip] =
                [tilt.rotate(sole.heel - sole.pivot), tilt.rotate(sole.tip - sole.pivot)];
            // The levels at which neither end of the sole is under the ground. The edge of a step down may lie
            // anywhere between them, so the tip clears the heel's ground too.
            let over_heel = (heel.height_at(pivot + to_heel) - to_heel.y)
                .max(heel.height(slope, pivot + to_tip) - to_tip.y);
            let least =
                [over_heel - (pivot.y - floor), tip.height_at(pivot + to_tip) - to_tip.y - (pivot.y - floor)];

            let before = self.placement.in_model(ground.level).y;
            let [wanted, goal] = self.wanted_level(before, slope, &gait, &patches, pivot, step);
            // The foot slows down for ground that lies under it.
            let under = least[0].max(least[1]).min(before);
            let free = step.smoothly(
                before,
                &mut swing.velocity,
                wanted.max(under),
                goal.max(under),
                FOOT_ACCELERATION,
            );
            let (edge, deep) = (tip.height_at(pivot) - heel.height_at(pivot), free + L::splat(BUMP));
            let is_in_riser = [
                step.settled & deep.less(least[0]) & edge.less(L::splat(-RISER)),
                step.settled & deep.less(least[1]) & L::splat(RISER).less(edge),
            ];
            let stopped = self.stop_at_riser((&mut lock, &mut swing), &mut pivot, ends, is_in_riser);
            let free_end = is_in_riser[0].select(least[1], least[0]);
            let level = free.max(stopped.select(free_end, least[0].max(least[1])));
            swing.velocity = free.less(level).select(swing.velocity.max(L::zero()), swing.velocity);

            let clearance =
                level + (sole.tip.y - floor).max(L::zero()) + L::splat(0.02 * self.record.max_rise);
            lock.blocked = L::one() & clearance.less(ahead.height_at(pivot));
            ground.level = self.placement.inverse()[1].point(Vec3 { y: level, ..pivot });
            self.store(lock_row, lock.into());
            self.store(ground_row, ground.into());
            self.store(swing_row, swing.into());

            let rise = (level - floor) * step.weight;
            let height = pivot.y + rise + self.lift(&lock, &swing) * step.lock * step.weight;
            let ankle = Vec3 { y: height, ..pivot } + tilt.rotate(sole.ankle.column(3) - sole.pivot);
            ([ankle, tilt.rotate(sole.ankle.column(0)), tilt.rotate(sole.ankle.column(1))], rise)
        })
    }

    #[inline(always)]
    fn patches(&mut self, foot: usize, probes: [Vec3<L>; PROBES], hits: &[GroundHit]) -> [Patch<L>; PROBES] {
        outlined!({
            let (to_world, record) = (&self.placement.inverse()[1], self.record);
            let per_unit = L::one() / to_world.column(1).length();
            let mut patches = [Patch { point: Vec3::zero(), slope: Vec3::zero(), found: L::zero() }; PROBES];
            for (index, (patch, probe)) in patches.iter_mut().zip(probes).enumerate() {
                let hits: [&GroundHit; LANES] = self.rays.get(hits, PROBES * foot + index, &GroundHit::MISS);
                let [x, y, z, distance] = L::gather(hits.map(bytemuck::cast_ref));
                let (normal, depth) = (to_world.transposed_vector(Vec3 { x, y, z }), distance * per_unit);
                let found =
                    L::zero().less(depth) & depth.less(L::splat(1.001 * (record.max_rise + record.max_drop)));
                let slope = at_most(flat(normal.x, normal.z).scaled(-L::one() / normal.y), record.max_slope);
                let usable = found & L::zero().less(normal.y) & slope.dot(slope).is_finite();
                let point = Vec3 { y: L::splat(record.floor + record.max_rise) - depth, ..probe };
                *patch = Patch { point, slope: Vec3::select(usable, slope, Vec3::zero()), found };
            }
            patches
        })
    }

    #[inline(always)]
    fn follow_slope(&self, ground: &mut Ground<L>, [heel, tip]: [&Patch<L>; 2], step: &Step<L>) -> Vec3<L> {
        let goal = (heel.slope + tip.slope).scaled((heel.found & tip.found).select(L::splat(0.5), L::one()));
        ground.slope_x = step.approach(ground.slope_x, goal.x, L::splat(self.record.smoothing));
        ground.slope_z = step.approach(ground.slope_z, goal.z, L::splat(self.record.smoothing));
        flat(ground.slope_x, ground.slope_z)
    }

    /// Where the level would go from `before` if it could move at once, and where it will come to rest.
    ///
    /// A standing foot settles on the highest ground under its sole. A swinging one heads for the ground
    /// where it will land, and rises faster for what is under it or just ahead.
    #[inline(always)]
    fn wanted_level(
        &self,
        before: L,
        slope: Vec3<L>,
        gait: &Gait<L>,
        patches: &[Patch<L>; PROBES],
        pivot: Vec3<L>,
        step: &Step<L>,
    ) -> [L; 2] {
        let [heel, tip, ahead, next_heel, next_tip] = patches;
        let quick = L::splat(0.5 * self.record.smoothing);
        let next = next_heel.height_at(gait.footfall).max(next_tip.height_at(gait.footfall));
        let next = (next_heel.found | next_tip.found).select(next, L::splat(self.record.floor));
        let obstacle = heel.height(slope, pivot).max(tip.height(slope, pivot)).max(ahead.height_at(pivot));

        let level = step.approach(before, next, gait.swinging().select(gait.until * L::splat(EARLY), quick));
        let wanted = gait
            .swinging()
            .select(step.approach(level, obstacle.max(level), quick).max(obstacle.min(before)), level);
        [wanted, gait.swinging().select(next.max(obstacle), next)]
    }

    /// Tilts the body by the legs' levers, and takes it to the lowest foot's floor, and lower still if a
    /// leg couldn't otherwise reach.
    #[inline(always)]
    fn move_pelvis(
        &mut self,
        poses: &mut Poses<L>,
        legs: &Legs<L>,
        (body, velocity): (&mut Body<L>, &mut L),
        step: &Step<L>,
        lanes: L,
    ) {
        outlined!({
            let (joint, feet) = (self.record.pelvis, self.ik.foot_records());
            let pelvis = poses.model(joint);
            let mut slope = Vec3::zero();
            for (foot, &rise) in feet.iter().zip(legs.rises.iter()) {
                slope = Vec3::splat([foot.lever[0], 0.0, foot.lever[1]]).mul_add(rise, slope);
            }
            let tilt = tilt_to(at_most(slope, self.record.max_slope));

            let (mut goal, mut highest) = (L::splat(f32::INFINITY), L::splat(f32::INFINITY));
            for (index, &animated) in legs.hips.iter().enumerate() {
                let hip = pelvis.column(3) + tilt.rotate(animated - pelvis.column(3));
                goal = goal.min(legs.rises[index] + animated.y - hip.y);
                highest = highest.min(legs::headroom(legs.ankles[index][0] - hip, legs.spans[index]));
            }
            let before = self.placement.in_model(body.pelvis).y;
            let rise = goal
                .lerp(step.approach(before, goal, L::splat(self.record.smoothing)), step.weight)
                .min(highest);
            let rise = rise.lerp(
                step.smoothly(before, velocity, rise, goal.min(highest), PELVIS_ACCELERATION),
                step.weight,
            );
            let rise = Vec3 { y: rise, ..Vec3::zero() };
            body.pelvis = self.placement.inverse()[1].point(rise);

            let lanes = legs::move_joint(poses, joint, lanes, rise);
            if feet.iter().any(|foot| foot.lever != [0.0; 2]) {
                legs::turn_joint(poses, joint, lanes, tilt);
            }
        })
    }
}

/// The turn that lays the floor onto this slope.
#[inline(always)]
fn tilt_to<L: Lanes>(slope: Vec3<L>) -> Quat<L> {
    Quat { x: -slope.z, y: L::zero(), z: slope.x, w: L::one() + (slope.dot(slope) + L::one()).sqrt() }
        .normalized()
}
