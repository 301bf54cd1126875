//! A batch's bodies during a step, eight at a time: gravity, drag, being held to the animation, and moving.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Row;
use sinew_formats::records::rigid::BodyRecord;
use sinew_lanes::{Lanes, Quat, Vec3};

use super::state::{BodyState, WideBodyState};
use super::step::Member;
use super::wide::{
    Matrix, Motion, Table, at_most, narrow, reciprocal, rotation_by, rotation_vector, scatter, widen,
    with_wide_twin,
};

/// In metres a second, and in radians a second.
const TOP_SPEED: f32 = 400.0;
const TOP_SPIN: f32 = 120.0;
/// Of the spring that holds a body to the animation at full strength, in radians a second.
const HOLD_RATE: f32 = 11.0;
/// That spring pulls no harder than it does from this far, in metres.
const HOLD_REACH: f32 = 0.6;

/// What constraints read of the bodies. They write only the velocities.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tables {
    /// A [`Motion`].
    pub(super) velocities: Table,
    /// A [`Motion`], since the start of the step.
    pub(super) travels: Table,
    /// The rotation, the way that it has moved since the start of the step, and the inverse mass.
    pub(super) frames: Table,
    /// The inverse inertia in the world, as [`Matrix::upper`], and the inverse mass.
    pub(super) inertias: Table,
    /// The target's rotation and position.
    pub(super) targets: Table,
    /// A [`Motion`]: the position at the start of the step, and the target's spin.
    pub(super) starts: Table,
}

with_wide_twin! {
    /// A body's record at its character's scale and pace.
    Setting, WideSetting {
        inverse_mass,
        inverse_inertia[3],
        gravity[3],
        drag,
        spin_drag,
        pace,
        target_age,
        /// The furthest that a point of it lies from its centre.
        reach,
        reserved[4],
    }
}

impl Setting {
    #[inline]
    pub(super) fn new(member: &Member, record: &BodyRecord, reach: f32, touches: bool) -> Self {
        let (scale, pace) = (member.state.header.scale, member.pace);
        let per_volume = 1.0 / (scale * scale * scale);
        let weight = if record.is_animated() { 0.0 } else { pace * pace };
        Self {
            inverse_mass: record.inverse_mass * per_volume,
            inverse_inertia: record.inverse_inertia.map(|it| it * (per_volume / (scale * scale))),
            gravity: member.assembly.record.gravity.map(|it| it * weight),
            drag: record.drag * pace,
            spin_drag: (record.drag + if touches { record.rolling_drag } else { 0.0 }) * pace,
            pace,
            target_age: member.state.header.target_age,
            reach,
            reserved: [0.0; 4],
        }
    }
}

/// Eight consecutive bodies.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Block {
    state: WideBodyState,
    setting: WideSetting,
    /// Positions change only at the end, so that small moves far from the origin aren't rounded away.
    moved: [Row; 3],
    turned: [Row; 3],
    /// From each body to its target at the start of the step, as a way and as a turn.
    lag: [[Row; 3]; 2],
}

#[inline(always)]
fn numbers(block: usize) -> [u8; 8] {
    let first = (block as u8 % 32) * 8;
    [first, first + 1, first + 2, first + 3, first + 4, first + 5, first + 6, first + 7]
}

impl Block {
    #[inline(always)]
    pub(super) fn begin<L: Lanes>(
        &mut self,
        index: usize,
        states: [&BodyState; 8],
        settings: &[Setting; 8],
        tables: &mut Tables,
    ) {
        widen::<L, _, _>(states, &mut self.state);
        widen::<L, _, _>(settings.each_ref(), &mut self.setting);
        let (state, bodies) = (&self.state, numbers(index));
        let (pace, age) = (L::load(&self.setting.pace), L::load(&self.setting.target_age));
        let (position, rotation) = (Vec3::<L>::load(&state.position), Quat::<L>::load(&state.rotation));
        let (target, target_rotation) =
            (Vec3::<L>::load(&state.target_position), Quat::<L>::load(&state.target_rotation));
        let (target_velocity, target_spin) =
            (Vec3::load(&state.target_velocity), Vec3::load(&state.target_spin));
        let is_free = L::zero().less(L::load(&self.setting.inverse_mass));
        Motion {
            linear: Vec3::select(is_free, Vec3::load(&state.velocity), target_velocity).scaled(pace),
            angular: Vec3::select(is_free, Vec3::load(&state.spin), target_spin).scaled(pace),
        }
        .scatter(&mut tables.velocities, &bodies);
        let Quat { x, y, z, w } = target_rotation;
        scatter(&mut tables.targets, &bodies, [x, y, z, w, target.x, target.y, target.z, age]);
        Motion { linear: position, angular: target_spin }.scatter(&mut tables.starts, &bodies);

        let turn = rotation_vector(
            rotation_by(target_spin.scaled(age)).normalized() * target_rotation * rotation.conjugate(),
        );
        self.lag = [
            at_most(target_velocity.mul_add(age, target - position), L::splat(HOLD_REACH)).rows(),
            turn.rows(),
        ];
        (self.moved, self.turned) = ([Row::default(); 3], [Row::default(); 3]);
        self.publish(rotation, &bodies, tables);
    }

    /// Gives the inverse inertia in the world.
    #[inline(always)]
    fn publish<L: Lanes>(&self, rotation: Quat<L>, bodies: &[u8; 8], tables: &mut Tables) -> Matrix<L> {
        let (moved, Quat { x, y, z, w }) = (Vec3::<L>::load(&self.moved), rotation);
        let inverse_mass = L::load(&self.setting.inverse_mass);
        scatter(&mut tables.frames, bodies, [x, y, z, w, moved.x, moved.y, moved.z, inverse_mass]);
        Motion { linear: moved, angular: Vec3::load(&self.turned) }.scatter(&mut tables.travels, bodies);
        let inertia = Matrix::of_rotation(rotation).scaling(Vec3::load(&self.setting.inverse_inertia));
        let [xx, yy, zz, xy, xz, yz] = inertia.upper();
        scatter(&mut tables.inertias, bodies, [xx, yy, zz, xy, xz, yz, inverse_mass, yz]);
        inertia
    }

    /// For a substep of `seconds` that starts `elapsed` into the step.
    #[inline(always)]
    pub(super) fn accelerate<L: Lanes>(&self, index: usize, seconds: L, elapsed: L, velocities: &mut Table) {
        let (bodies, setting, hold) = (numbers(index), &self.setting, L::load(&self.state.hold));
        let Motion { mut linear, mut angular } = Motion::<L>::gather(velocities, &bodies);
        linear = Vec3::load(&setting.gravity).mul_add(hold.neg_mul_add(seconds, seconds), linear);
        linear = linear.scaled(L::load(&setting.drag).neg_mul_add(seconds, L::one()).max(L::zero()));
        angular = angular.scaled(L::load(&setting.spin_drag).neg_mul_add(seconds, L::one()).max(L::zero()));
        let is_held = L::zero().less(hold);
        if is_held.any() {
            let pace = L::load(&setting.pace);
            let rate = hold.sqrt() * pace * L::splat(HOLD_RATE);
            let spring =
                Spring { pull: rate * rate * seconds, divisor: rate.mul_add(seconds, L::one()), elapsed };
            let (velocity, spin) =
                (Vec3::load(&self.state.target_velocity), Vec3::load(&self.state.target_spin));
            let [way, turn] = [
                Vec3::load(&self.lag[0]) - Vec3::load(&self.moved),
                Vec3::load(&self.lag[1]) - Vec3::load(&self.turned),
            ];
            linear = Vec3::select(is_held, spring.pulled(linear, velocity.scaled(pace), way), linear);
            angular = Vec3::select(is_held, spring.pulled(angular, spin.scaled(pace), turn), angular);
        }
        Motion {
            linear: at_most(linear, L::splat(TOP_SPEED)),
            angular: at_most(angular, L::splat(TOP_SPIN)),
        }
        .scatter(velocities, &bodies);
    }

    /// Moves and turns them. The spin then changes so that the angular momentum doesn't.
    #[inline(always)]
    pub(super) fn travel<L: Lanes>(&mut self, index: usize, seconds: L, tables: &mut Tables) {
        let bodies = numbers(index);
        let Motion { linear, angular } = Motion::<L>::gather(&tables.velocities, &bodies);
        let (rotation, inverse) =
            (Quat::<L>::load(&self.state.rotation), Vec3::<L>::load(&self.setting.inverse_inertia));
        let (axes, is_free) =
            (Matrix::of_rotation(rotation), L::zero().less(inverse.x * inverse.y * inverse.z));
        let own_spin = axes.transposed_times(angular);
        let momentum = own_spin / inverse;
        // The spin halfway through, or a thin body would gain energy.
        let halfway = momentum.cross(own_spin).mul_add(seconds * L::splat(0.5), momentum) * inverse;
        let turned =
            (rotation * rotation_by(Vec3::select(is_free, halfway, own_spin).scaled(seconds))).normalized();
        self.state.rotation = turned.rows();
        self.moved = linear.mul_add(seconds, Vec3::load(&self.moved)).rows();
        self.turned = angular.mul_add(seconds, Vec3::load(&self.turned)).rows();
        let spin = self.publish(turned, &bodies, tables).times(axes.times(momentum));
        Motion { linear, angular: Vec3::select(is_free, spin, angular) }
            .scatter(&mut tables.velocities, &bodies);
    }

    /// The new states, and the square of the furthest that a point of each body has gone.
    #[inline(always)]
    pub(super) fn end<L: Lanes>(&mut self, index: usize, velocities: &Table) -> ([BodyState; 8], Row) {
        let Motion { linear, angular } = Motion::<L>::gather(velocities, &numbers(index));
        let (moved, per_pace) = (Vec3::<L>::load(&self.moved), reciprocal(L::load(&self.setting.pace)));
        let swept = Vec3::<L>::load(&self.turned).scaled(L::load(&self.setting.reach));
        self.state.position = (Vec3::load(&self.state.position) + moved).rows();
        // Adding 0 makes every zero positive, whatever work the other lanes caused.
        self.state.velocity = linear.mul_add(per_pace, Vec3::zero()).rows();
        self.state.spin = angular.mul_add(per_pace, Vec3::zero()).rows();
        (narrow::<L, _, _>(&self.state), (moved.dot(moved) + swept.dot(swept)).row())
    }
}

/// Critically damped, and integrated implicitly.
struct Spring<L> {
    pull: L,
    divisor: L,
    elapsed: L,
}

impl<L: Lanes> Spring<L> {
    #[inline(always)]
    fn pulled(&self, velocity: Vec3<L>, target_velocity: Vec3<L>, lag: Vec3<L>) -> Vec3<L> {
        let relative =
            target_velocity.mul_add(self.elapsed, lag).mul_add(self.pull, velocity - target_velocity);
        relative.mul_add(L::one() / (self.divisor * self.divisor), target_velocity)
    }
}
