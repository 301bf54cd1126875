//! Brings a simulation's state from its character's last pose up to this one, and finds the steps that are due.
//!
//! Time that is simulated only moves the origin. Where there is a jump instead (a teleport, the part
//! of a hitch that is skipped, or a new pose with no time gone by) the carrier takes all with it.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::SimulationRecord;
use sinew_lanes::{Affine, Lanes, Vec3, outlined};
use sinew_physics::{Bodies, StepClock};

use super::cast::Cast;
use super::state::HEADER;

/// Each lane's [`Steps`](sinew_physics::Steps).
pub(super) struct Due<L> {
    pub(super) most: u32,
    pub(super) count: L,
    pub(super) first: L,
    pub(super) each: L,
    pub(super) left: L,
}

impl<L: Lanes> Due<L> {
    /// Where step number `step` ends, from -1 at the last pose to 0 at this one.
    #[inline(always)]
    pub(super) fn moment(&self, step: u32) -> L {
        self.each.mul_add(L::splat(step as f32), self.first).min(L::one()) - L::one()
    }
}

/// `guides` and `bodies` are the last pose's, and `header` becomes this one's.
#[inline(always)]
pub(super) fn follow<L: Lanes>(
    record: &SimulationRecord,
    cast: &Cast<L>,
    carrier: &Affine<L>,
    header: &mut [L; HEADER],
    guides: &mut [Vec3<L>],
    bodies: &mut Bodies<L>,
) -> Due<L> {
    outlined!({
        let [before @ .., x, y, z, clock] = *header;
        let before: Affine<L> = bytemuck::cast(before);
        let shift = (cast.origin - Vec3 { x, y, z }).scaled(cast.shrink);
        let travel = carrier.column(3) - before.column(3) + shift;
        let (mut likeness, mut size, mut change) = (L::zero(), L::zero(), travel.dot(travel));
        for axis in 0..3 {
            let (now, then) = (carrier.column(axis), before.column(axis));
            likeness = likeness + now.dot(then);
            size = size + now.dot(now);
            change = change + (now - then).dot(now - then);
        }
        let is_near = travel.dot(travel).less(L::splat(record.teleport_distance * record.teleport_distance));
        // The trace of a turn by a right angle is a third of the identity's.
        let is_steady = is_near & size.less(likeness * L::splat(3.0)) & (cast.teleported | cast.fresh).not();
        let elapsed = cast.elapsed & is_steady;

        let mut clocks = (clock & cast.fresh.not()).row();
        let (rows, most) = advance(&mut clocks, &elapsed.row(), record.rate);
        let [count, seconds, first, each, left]: [L; 5] = bytemuck::cast(rows);

        let is_hitch = seconds.less(elapsed);
        let is_timeless = L::zero().less(elapsed).not() & L::zero().less(change);
        let carried = (is_hitch | is_timeless | is_steady.not()) & cast.fresh.not();
        let mut carry = Affine::identity();
        if carried.any() {
            carry = carrier.then(&before.inverse());
            // After a hitch, it starts from where the carrier was when the simulated part began.
            let lead = Vec3::select(is_hitch, travel.scaled(seconds / elapsed), Vec3::zero());
            for (row, lead) in carry.0.iter_mut().zip([lead.x, lead.y, lead.z]) {
                row[3] = row[3] - lead;
            }
            for velocity in &mut *bodies.velocities {
                *velocity = Vec3::select(carried, carry.vector(*velocity), *velocity);
            }
        }
        for places in [guides, &mut *bodies.positions] {
            for place in places {
                let shifted = *place - shift;
                *place =
                    if carried.any() { Vec3::select(carried, carry.point(*place), shifted) } else { shifted };
            }
        }
        let [matrix @ .., x, y, z, clock] = header;
        (*matrix, *clock) = (bytemuck::cast(*carrier), L::load(&clocks));
        (*x, *y, *z) = (cast.origin.x, cast.origin.y, cast.origin.z);
        Due { most, count, first, each, left }
    })
}

/// Each lane's steps, field by field, and the most that any takes.
#[inline(never)]
fn advance(clocks: &mut Row, elapsed: &Row, rate: f32) -> ([Row; 5], u32) {
    let (mut rows, mut most) = ([Row::default(); 5], 0);
    for (lane, (clock, seconds)) in (0..LANES).zip(clocks.0.iter_mut().zip(elapsed.0)) {
        let steps = bytemuck::cast_mut::<f32, StepClock>(clock).advance(seconds, rate);
        let values = [steps.count as f32, steps.seconds, steps.first, steps.each, steps.left];
        rows.iter_mut().zip(values).for_each(|(row, value)| row.0[lane] = value);
        most = most.max(steps.count);
    }
    (rows, most)
}
