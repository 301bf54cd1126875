//! Ball, pin, fixed and prismatic constraints, eight at a time.
//!
//! Each has three *locked* directions and three *axes*, which have limits and drives. One that turns locks its point,
//! and its axes are the twist and the two swings. One that slides locks the rotation, and its axes are directions.
//! The locked directions are eliminated from the axes' equations, so a limit acts with its whole lever at once.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Row;
use sinew_lanes::{Lanes, Quat, Vec3};

use super::angles::Angles;
use super::bodies::Tables;
use super::constraint_setting::{Setting, WideSetting};
use super::step::Substep;
use super::wide::{
    Matrix, Motion, Table, at_most, gather, most_carried, reciprocal, rotation_by, rotation_vector, widen,
};

/// The share of a gap that is closed in a substep. A limit is approached no faster, so that it has several to brake in.
const MENDING: f32 = 0.29;
/// The fastest that a gap is closed, in metres or radians a second.
const TOP_MENDING_SPEED: f32 = 6.0;
/// The same for a broken limit.
const TOP_LIMIT_SPEED: f32 = 20.0;
/// In metres: what turns a bound on a speed into one on a spin.
const USUAL_ARM: f32 = 0.1;

/// One of a constraint's two bodies.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Side {
    /// From its centre to the point, in the world.
    arm: [Row; 3],
    inverse_mass: Row,
    inverse_inertia: [Row; 6],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Axis {
    direction: [Row; 3],
    /// How the locked directions' impulse changes for each unit of this axis's.
    reaction: [Row; 3],
    /// How that impulse changes this axis's speed.
    coupling: [Row; 3],
    /// How this axis's impulse changes its own speed, and that of the next axis.
    response: Row,
    response_of_next: Row,
    mass: Row,
    /// The speeds between which the limits do nothing.
    speeds: [Row; 2],
    /// The spring's impulse if the axis stood still.
    spring: Row,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bundle {
    pub(super) bodies: [[u8; 8]; 2],
    /// Which of the batch's constraints each lane is.
    pub(super) sources: [u16; 8],
    setting: WideSetting,
    first_anchor: [Row; 3],
    /// From the first body to the second, at the start of the step.
    apart: [Row; 3],
    /// The animated rotation of the second frame in the first, and its spin there.
    goal: [Row; 4],
    goal_spin: [Row; 3],
    sides: [Side; 2],
    locked_mass: [Row; 6],
    mending: [Row; 3],
    axes: [Axis; 3],
    /// How much of a spring's impulse is lost for each unit of speed.
    spring_drag: Row,
    /// The lanes whose second and third axes have no play.
    is_shut: Row,
}

/// How a body's point and its spin answer an impulse there and a torque.
struct Response<L> {
    point_to_impulse: Matrix<L>,
    point_to_torque: Matrix<L>,
    spin_to_torque: Matrix<L>,
}

impl Side {
    #[inline(always)]
    fn set<L: Lanes>(
        &mut self,
        arm: Vec3<L>,
        inverse_mass: L,
        inertias: &Table,
        bodies: &[u8; 8],
    ) -> Response<L> {
        let [xx, yy, zz, xy, xz, yz, ..] = gather::<L>(inertias, bodies);
        let spin_to_torque = Matrix::symmetric([xx, yy, zz, xy, xz, yz]);
        let inverse_inertia = bytemuck::cast(spin_to_torque.upper());
        *self = Self { arm: arm.rows(), inverse_mass: inverse_mass.row(), inverse_inertia };
        let [x, y, z] = spin_to_torque.0;
        let [x, y, z] = [x.cross(arm), y.cross(arm), z.cross(arm)];
        let point_to_impulse = Matrix::symmetric([
            y.x.mul_add(arm.z, z.x.neg_mul_add(arm.y, inverse_mass)),
            z.y.mul_add(arm.x, x.y.neg_mul_add(arm.z, inverse_mass)),
            x.z.mul_add(arm.y, y.z.neg_mul_add(arm.x, inverse_mass)),
            z.x.mul_sub(arm.x, x.x * arm.z),
            x.x.mul_sub(arm.y, y.x * arm.x),
            x.y.mul_sub(arm.y, y.y * arm.x),
        ]);
        Response { point_to_impulse, point_to_torque: Matrix([x, y, z]), spin_to_torque }
    }

    #[inline(always)]
    fn point_velocity<L: Lanes>(&self, motion: Motion<L>) -> Vec3<L> {
        motion.linear + motion.angular.cross(Vec3::load(&self.arm))
    }
}

#[inline(always)]
fn frame<L: Lanes>(table: &Table, bodies: &[u8; 8]) -> (Quat<L>, Vec3<L>, L) {
    let [x, y, z, w, along_x, along_y, along_z, last] = gather::<L>(table, bodies);
    (Quat { x, y, z, w }, Vec3 { x: along_x, y: along_y, z: along_z }, last)
}

impl Bundle {
    /// Takes what doesn't change during the step. `seconds` is the whole step.
    #[inline(always)]
    pub(super) fn begin<L: Lanes, const SLIDES: bool>(
        &mut self,
        settings: &[Setting; 8],
        tables: &Tables,
        substep: L,
        seconds: L,
    ) {
        widen::<L, _, _>(settings.each_ref(), &mut self.setting);
        let setting = &mut self.setting;
        for forces in [&mut setting.locked, &mut setting.drives, &mut setting.limits] {
            *forces = Vec3::<L>::load(forces).scaled(substep).rows();
        }
        let (first, first_place, age) = frame::<L>(&tables.targets, &self.bodies[0]);
        let (second, second_place, _) = frame::<L>(&tables.targets, &self.bodies[1]);
        self.first_anchor =
            first.unrotate(second_place - first_place + second.rotate(Vec3::load(&setting.anchor))).rows();
        let starts = [
            Motion::<L>::gather(&tables.starts, &self.bodies[0]),
            Motion::gather(&tables.starts, &self.bodies[1]),
        ];
        self.apart = (starts[1].linear - starts[0].linear).rows();

        let first = first * Quat::load(&setting.first_frame);
        let spin = first.unrotate(starts[1].angular - starts[0].angular);
        let goal =
            (rotation_by(spin.scaled(age)) * first.conjugate() * second * Quat::load(&setting.second_frame))
                .normalized();
        let spin = spin.scaled(L::load(&setting.pace));
        (self.goal, self.goal_spin) = (goal.rows(), spin.rows());
        // Limits give way to an animation that is being followed.
        let follows = L::zero().less(L::load(&setting.stiffness));
        if !SLIDES && follows.any() {
            for goal in [goal, (rotation_by(spin.scaled(seconds)) * goal).normalized()] {
                for (axis, tangent) in Angles::of(goal).tangents.into_iter().enumerate() {
                    let (low, high) = (L::load(&setting.lows[axis]), L::load(&setting.highs[axis]));
                    setting.lows[axis] = follows.select(low.min(tangent), low).row();
                    setting.highs[axis] = follows.select(high.max(tangent), high).row();
                }
            }
        }
        let play = Vec3::<L>::load(&setting.highs) - Vec3::load(&setting.lows);
        self.is_shut = L::zero().less(play.y + play.z).not().row();
    }

    /// Works out the equations for where the bodies are now, `elapsed` into the step.
    #[inline(always)]
    pub(super) fn linearize<L: Lanes, const SLIDES: bool>(
        &mut self,
        tables: &Tables,
        substep: &Substep<L>,
        elapsed: L,
    ) {
        let setting = &self.setting;
        let (first, first_moved, first_mass) = frame::<L>(&tables.frames, &self.bodies[0]);
        let (second, second_moved, second_mass) = frame::<L>(&tables.frames, &self.bodies[1]);
        let (first_arm, second_arm) =
            (first.rotate(Vec3::load(&self.first_anchor)), second.rotate(Vec3::load(&setting.anchor)));
        let gap = Vec3::load(&self.apart) + (second_moved - first_moved) + (second_arm - first_arm);
        let first = first * Quat::load(&setting.first_frame);
        let (to_world, relative) =
            (Matrix::of_rotation(first), first.conjugate() * (second * Quat::load(&setting.second_frame)));

        let first_arm = if SLIDES { first_arm + gap } else { first_arm };
        let first = self.sides[0].set(first_arm, first_mass, &tables.inertias, &self.bodies[0]);
        let second = self.sides[1].set(second_arm, second_mass, &tables.inertias, &self.bodies[1]);
        let of_point = first.point_to_impulse.plus(second.point_to_impulse);
        let of_spin = first.spin_to_torque.plus(second.spin_to_torque);
        let mixed = first.point_to_torque.plus(second.point_to_torque);
        let (locked, free, coupling) =
            if SLIDES { (of_spin, of_point, mixed.transposed()) } else { (of_point, of_spin, mixed) };
        let locked_mass = locked.inverse();
        let error = if SLIDES { to_world.times(rotation_vector(relative)) } else { gap };
        self.locked_mass = bytemuck::cast(locked_mass.upper());
        let rate = substep.per_second * L::splat(MENDING);
        self.mending = at_most(error.scaled(rate), L::splat(TOP_MENDING_SPEED)).rows();

        let travel = to_world.transposed_times(gap);
        let Angles { tangents, gains, directions: own } = if SLIDES {
            let directions = Matrix::of_rotation(Quat::identity()).0;
            Angles { tangents: [travel.x, travel.y, travel.z], gains: [L::one(); 3], directions }
        } else {
            Angles::of(relative)
        };
        let (stiffness, damping) = (L::load(&setting.stiffness), L::load(&setting.damping));
        let spring_drag = stiffness.mul_add(substep.seconds, damping) * substep.seconds;
        let mut spring = Vec3::zero();
        if L::zero().less(spring_drag).any() {
            let spin = if SLIDES { Vec3::zero() } else { Vec3::load(&self.goal_spin) };
            let off =
                if SLIDES { travel } else { rotation_vector(relative * Quat::load(&self.goal).conjugate()) };
            spring =
                spin.mul_add(spring_drag, spin.mul_add(elapsed, -off).scaled(stiffness * substep.seconds));
        }
        self.spring_drag = spring_drag.row();

        let mut directions = [to_world.times(own[0]), to_world.times(own[1]), to_world.times(own[2])];
        let mut couplings =
            [coupling.times(directions[0]), coupling.times(directions[1]), coupling.times(directions[2])];
        let (top, mut shift) = (L::splat(TOP_LIMIT_SPEED), L::zero());
        for index in 0..3 {
            let (reaction, pushed, next) =
                (locked_mass.times(couplings[index]), free.times(directions[index]), (index + 1) % 3);
            let unlocked = pushed.dot(directions[index]);
            // Rounding mustn't take it to nothing.
            let response = (unlocked - reaction.dot(couplings[index])).max(unlocked * L::splat(1e-3));
            let to_low = (L::load(&setting.lows[index]) - tangents[index]).mul_sub(gains[index], shift);
            let to_high = (L::load(&setting.highs[index]) - tangents[index]).mul_sub(gains[index], shift);
            let (mass, mut response_of_next) =
                (reciprocal(response), pushed.dot(directions[next]) - reaction.dot(couplings[next]));
            if index == 1 {
                // Two shut axes are made independent. Solved in turn, they would shake a thin body.
                let share = (response_of_next * mass) & L::load(&self.is_shut);
                directions[2] = directions[1].mul_add(-share, directions[2]);
                couplings[2] = couplings[1].mul_add(-share, couplings[2]);
                (shift, response_of_next) = (share * to_low, share.neg_mul_add(response, response_of_next));
            }
            self.axes[index] = Axis {
                direction: directions[index].rows(),
                reaction: reaction.rows(),
                coupling: couplings[index].rows(),
                response: response.row(),
                response_of_next: response_of_next.row(),
                mass: mass.row(),
                speeds: [(to_low * rate).min(top).row(), (to_high * rate).max(-top).row()],
                spring: spring.dot(own[index]).row(),
            };
        }
    }

    #[inline(always)]
    fn apply<L: Lanes, const SLIDES: bool>(
        &self,
        motions: [Motion<L>; 2],
        locked: Vec3<L>,
        along: [L; 3],
        velocities: &mut Table,
    ) {
        let [x, y, z] = &self.axes;
        let free = Matrix([Vec3::load(&x.direction), Vec3::load(&y.direction), Vec3::load(&z.direction)])
            .times(Vec3 { x: along[0], y: along[1], z: along[2] });
        let (impulse, torque) = if SLIDES { (free, locked) } else { (locked, free) };
        for (index, (side, motion)) in self.sides.iter().zip(motions).enumerate() {
            let (mass, turn) = (L::load(&side.inverse_mass), Vec3::load(&side.arm).cross(impulse) + torque);
            let turn = Matrix::load_symmetric(&side.inverse_inertia).times(turn);
            let (mass, angular) =
                if index == 0 { (-mass, motion.angular - turn) } else { (mass, motion.angular + turn) };
            Motion { linear: impulse.mul_add(mass, motion.linear), angular }
                .scatter(velocities, &self.bodies[index]);
        }
    }

    #[inline(always)]
    fn motions<L: Lanes>(&self, velocities: &Table) -> [Motion<L>; 2] {
        [Motion::gather(velocities, &self.bodies[0]), Motion::gather(velocities, &self.bodies[1])]
    }

    /// Applies the impulses of the last substep again.
    #[inline(always)]
    pub(super) fn warm_start<L: Lanes, const SLIDES: bool>(&self, velocities: &mut Table) {
        let Vec3 { x, y, z } = Vec3::<L>::load(&self.setting.drives) + Vec3::load(&self.setting.limits);
        self.apply::<L, SLIDES>(
            self.motions(velocities),
            Vec3::load(&self.setting.locked),
            [x, y, z],
            velocities,
        );
    }

    /// Without `mends`, it takes back the speed that closed gaps, which mustn't become momentum.
    #[inline(always)]
    pub(super) fn solve<L: Lanes, const SLIDES: bool>(
        &mut self,
        velocities: &mut Table,
        seconds: L,
        mends: bool,
    ) {
        let motions = self.motions::<L>(velocities);
        let of_point = self.sides[1].point_velocity(motions[1]) - self.sides[0].point_velocity(motions[0]);
        let of_spin = motions[1].angular - motions[0].angular;
        let (locked, free) = if SLIDES { (of_spin, of_point) } else { (of_point, of_spin) };
        let locked = if mends { locked + Vec3::load(&self.mending) } else { locked };
        let mut impulse = -Matrix::load_symmetric(&self.locked_mass).times(locked);
        let give = L::load(&self.setting.give);
        if mends {
            impulse = (impulse + Vec3::load(&self.setting.locked)).mul_add(-give, impulse);
        }

        let (setting, mut speeds, mut changes) = (&mut self.setting, [L::zero(); 3], [L::zero(); 3]);
        for (speed, axis) in speeds.iter_mut().zip(&self.axes) {
            *speed = Vec3::load(&axis.direction).dot(free) + Vec3::load(&axis.coupling).dot(impulse);
        }
        let spring_drag = L::load(&self.spring_drag);
        let has_spring = L::zero().less(spring_drag);
        for index in 0..3 {
            let (axis, next, previous) = (&self.axes[index], (index + 1) % 3, (index + 2) % 3);
            let (response, mass) = (L::load(&axis.response), L::load(&axis.mass));
            let (old_drive, old_limit) = (L::load(&setting.drives[index]), L::load(&setting.limits[index]));
            let (aim, most) = match index {
                0 => (L::load(&setting.motor_speed), L::load(&setting.motor_force) * seconds),
                _ => (L::zero(), L::load(&setting.friction) * seconds),
            };
            // The spring, the friction and the motor are solved as one, from the speed that there would be without them.
            let undriven = response.neg_mul_add(old_drive, speeds[index]);
            let needed = (aim - undriven) * mass;
            let mut drive = needed.clamp(-most, most);
            if has_spring.any() {
                let spring = L::load(&axis.spring);
                let rubbing = (needed - spring_drag.neg_mul_add(aim, spring)).clamp(-most, most);
                let sprung = spring_drag.neg_mul_add(undriven, spring + rubbing)
                    / spring_drag.mul_add(response, L::one());
                drive = has_spring.select(sprung, drive);
            }
            let unlimited = response.mul_add(drive - old_limit, undriven);
            let [low, high] = [L::load(&axis.speeds[0]), L::load(&axis.speeds[1])];
            let has_play = low.less(high);
            let limit = if mends {
                (unlimited.clamp(low, high) - unlimited) * has_play.select(mass, give.neg_mul_add(mass, mass))
            } else {
                ((unlimited.clamp(low.min(L::zero()), high.max(L::zero())) & has_play) - unlimited) * mass
            };
            (setting.drives[index], setting.limits[index]) = (drive.row(), limit.row());

            changes[index] = (drive - old_drive) + (limit - old_limit);
            speeds[next] = changes[index].mul_add(L::load(&axis.response_of_next), speeds[next]);
            speeds[previous] =
                changes[index].mul_add(L::load(&self.axes[previous].response_of_next), speeds[previous]);
            impulse = Vec3::load(&axis.reaction).mul_add(-changes[index], impulse);
        }
        setting.locked = (Vec3::load(&setting.locked) + impulse).rows();
        self.apply::<L, SLIDES>(motions, impulse, changes, velocities);
    }

    /// Cuts the impulses that the next substep starts with. See [`most_carried`].
    #[inline(always)]
    pub(super) fn relieve<L: Lanes, const SLIDES: bool>(&mut self, velocities: &Table) {
        let speed = most_carried(self.motions::<L>(velocities));
        let spin = speed * L::splat(1.0 / USUAL_ARM);
        let (locked, free) = if SLIDES { (spin, speed) } else { (speed, spin) };
        let [xx, yy, zz, ..] = &self.locked_mass;
        let most = (L::load(xx) + L::load(yy) + L::load(zz)) * locked;
        self.setting.locked = at_most(Vec3::<L>::load(&self.setting.locked), most).rows();
        for (limit, axis) in self.setting.limits.iter_mut().zip(&self.axes) {
            let most = L::load(&axis.mass) * free;
            *limit = L::load(limit).clamp(-most, most).row();
        }
    }

    /// What one lane starts the next step with.
    #[inline(always)]
    pub(super) fn forces(&self, lane: usize, per_second: f32) -> [f32; 9] {
        let (WideSetting { locked, drives, limits, .. }, mut forces) = (&self.setting, [0.0; 9]);
        for (force, row) in forces.iter_mut().zip(locked.iter().chain(drives).chain(limits)) {
            *force = row.0[lane % 8] * per_second + 0.0;
        }
        forces
    }
}
