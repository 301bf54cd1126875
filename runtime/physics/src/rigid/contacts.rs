//! Contacts with friction and restitution, eight at a time. With `PAIR`, the second body moves too.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Row;
use sinew_lanes::{Lanes, Vec3};

use super::bodies::Tables;
use super::step::Substep;
use super::wide::{Matrix, Motion, Table, at_most, gather, most_carried, reciprocal, widen, with_wide_twin};

/// A contact is a spring with these radians a second, against the scenery and against another body.
const RATES: [f32; 2] = [750.0, 375.0];
/// Far above 1, so that an overlap oozes out.
const DAMPING_RATIO: f32 = 5.0;
/// The fastest that an overlap is undone, in metres a second.
const TOP_PUSHES: [f32; 2] = [3.0, 1.0];

with_wide_twin! {
    Contact, WideContact {
        /// Toward the first body.
        normal[3],
        separation,
        /// From the first body's centre.
        arm[3],
        friction,
        /// From the second body's centre or, without one, the velocity of the surface.
        other[3],
        /// The speed at which they part if they meet.
        bounce,
        /// Along the normal and the two tangents. Forces at first, and impulses during the step.
        impulses[3],
        /// Along the normal, over the whole step.
        total,
    }
}

/// For each of the normal and the tangents, how one body's spin moves the point, and how an impulse spins the body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Side {
    levers: [[Row; 3]; 3],
    turns: [[Row; 3]; 3],
    inverse_mass: Row,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bundle {
    pub(super) bodies: [[u8; 8]; 2],
    /// Which of the batch's contacts each lane is.
    pub(super) sources: [u16; 8],
    contact: WideContact,
    tangents: [[Row; 3]; 2],
    /// Along the normal, and across it.
    masses: [Row; 2],
    /// As of the latest substep.
    separation: Row,
    sides: [Side; 2],
}

impl Side {
    /// Gives the response along each direction, and that of one tangent to the other.
    #[inline(always)]
    fn set<L: Lanes>(
        &mut self,
        arm: Vec3<L>,
        directions: &[Vec3<L>; 3],
        tables: &Tables,
        bodies: &[u8; 8],
    ) -> [L; 4] {
        let [xx, yy, zz, xy, xz, yz, inverse_mass, _] = gather::<L>(&tables.inertias, bodies);
        let (inertia, mut responses) = (Matrix::symmetric([xx, yy, zz, xy, xz, yz]), [L::zero(); 4]);
        for index in 0..3 {
            let lever = arm.cross(directions[index]);
            let turn = inertia.times(lever);
            (self.levers[index], self.turns[index]) = (lever.rows(), turn.rows());
            responses[index] = inverse_mass + lever.dot(turn);
        }
        responses[3] = Vec3::<L>::load(&self.levers[1]).dot(Vec3::load(&self.turns[2]));
        self.inverse_mass = inverse_mass.row();
        responses
    }
}

/// Two directions across `normal` that change smoothly with it, unless it points down. After Frisvad, 2012.
#[inline(always)]
fn tangents<L: Lanes>(normal: Vec3<L>) -> [Vec3<L>; 2] {
    let side = L::one() ^ (normal.y + L::splat(0.9)).sign();
    let factor = normal.x / normal.y.mul_add(side, L::one());
    let first =
        Vec3 { x: normal.x.neg_mul_add(factor, L::one()), y: -normal.x * side, z: -normal.z * factor };
    [first, normal.cross(first)]
}

impl Bundle {
    #[inline(always)]
    pub(super) fn begin<L: Lanes, const PAIR: bool>(
        &mut self,
        contacts: [&Contact; 8],
        tables: &Tables,
        substep: L,
    ) {
        widen::<L, _, _>(contacts, &mut self.contact);
        let (normal, contact) = (Vec3::<L>::load(&self.contact.normal), &mut self.contact);
        let [along, across] = tangents(normal);
        let (directions, other) = ([normal, along, across], Vec3::load(&contact.other));
        let mut responses = self.sides[0].set(Vec3::load(&contact.arm), &directions, tables, &self.bodies[0]);
        if PAIR {
            for (sum, more) in
                responses.iter_mut().zip(self.sides[1].set(other, &directions, tables, &self.bodies[1]))
            {
                *sum = *sum + more;
            }
        } else {
            contact.other = Matrix(directions).transposed_times(other).rows();
        }
        // Both tangents have one mass, so that sliding friction opposes the slide exactly.
        let sideways = responses[1].max(responses[2]) + responses[3].abs();
        self.masses = [reciprocal(responses[0]).row(), reciprocal(sideways).row()];
        contact.impulses = Vec3::<L>::load(&contact.impulses).scaled(substep).rows();
        (self.tangents, self.separation) = ([along.rows(), across.rows()], contact.separation);
    }

    #[inline(always)]
    fn direction<L: Lanes>(&self, index: usize) -> Vec3<L> {
        Vec3::load([&self.contact.normal, &self.tangents[0], &self.tangents[1]][index])
    }

    #[inline(always)]
    fn gather<L: Lanes, const PAIR: bool>(&self, table: &Table) -> [Motion<L>; 2] {
        let first = Motion::gather(table, &self.bodies[0]);
        [first, if PAIR { Motion::gather(table, &self.bodies[1]) } else { first }]
    }

    #[inline(always)]
    fn scatter<L: Lanes, const PAIR: bool>(&self, [first, second]: [Motion<L>; 2], table: &mut Table) {
        first.scatter(table, &self.bodies[0]);
        if PAIR {
            second.scatter(table, &self.bodies[1]);
        }
    }

    /// How the first body's point moves along a direction, against the second's or a surface that has moved for `seconds`.
    #[inline(always)]
    fn relative<L: Lanes, const PAIR: bool>(
        &self,
        [first, second]: &[Motion<L>; 2],
        index: usize,
        seconds: L,
    ) -> L {
        let turning = Vec3::load(&self.sides[0].levers[index]).dot(first.angular);
        if PAIR {
            let turning = turning - Vec3::load(&self.sides[1].levers[index]).dot(second.angular);
            self.direction(index).dot(first.linear - second.linear) + turning
        } else {
            self.direction(index).dot(first.linear)
                + L::load(&self.contact.other[index]).neg_mul_add(seconds, turning)
        }
    }

    #[inline(always)]
    fn apply<L: Lanes, const PAIR: bool>(&self, motions: &mut [Motion<L>; 2], index: usize, impulse: L) {
        for (number, (motion, side)) in
            motions.iter_mut().zip(&self.sides).take(1 + usize::from(PAIR)).enumerate()
        {
            let impulse = if number == 0 { impulse } else { -impulse };
            motion.linear =
                self.direction(index).mul_add(impulse * L::load(&side.inverse_mass), motion.linear);
            motion.angular = Vec3::load(&side.turns[index]).mul_add(impulse, motion.angular);
        }
    }

    /// Applies the impulses of the last substep again.
    #[inline(always)]
    pub(super) fn warm_start<L: Lanes, const PAIR: bool>(&self, velocities: &mut Table) {
        let mut motions = self.gather::<L, PAIR>(velocities);
        for index in 0..3 {
            self.apply::<L, PAIR>(&mut motions, index, L::load(&self.contact.impulses[index]));
        }
        self.scatter::<L, PAIR>(motions, velocities);
    }

    /// Notes how far apart the bodies are, `elapsed` into the step.
    #[inline(always)]
    pub(super) fn measure<L: Lanes, const PAIR: bool>(&mut self, travels: &Table, elapsed: L) {
        let travel = self.relative::<L, PAIR>(&self.gather::<L, PAIR>(travels), 0, elapsed);
        self.separation = (L::load(&self.contact.separation) + travel).row();
    }

    /// Without `mends`, it takes back the speed that undid overlaps, which mustn't become momentum.
    #[inline(always)]
    pub(super) fn solve<L: Lanes, const PAIR: bool>(
        &mut self,
        velocities: &mut Table,
        substep: &Substep<L>,
        mends: bool,
    ) {
        let mut motions = self.gather::<L, PAIR>(velocities);
        let (separation, old) = (L::load(&self.separation), L::load(&self.contact.impulses[0]));
        // Bodies that are still apart may just meet within the substep.
        let (mut bias, mut share) = (separation.max(L::zero()) * substep.per_second, L::one());
        if mends {
            let (overlaps, softness) = (separation.less(L::zero()), &substep.contacts[usize::from(PAIR)]);
            bias = overlaps
                .select((separation * softness.rate).max(-L::splat(TOP_PUSHES[usize::from(PAIR)])), bias);
            share = overlaps.select(softness.share, share);
        }
        let speed = self.relative::<L, PAIR>(&motions, 0, L::one()) + bias;
        let pressure = (speed.neg_mul_add(L::load(&self.masses[0]), old) * share).max(L::zero());
        self.apply::<L, PAIR>(&mut motions, 0, pressure - old);

        self.contact.impulses[0] = pressure.row();
        // Against the scenery, once in a substep is enough. A stack would lean.
        if PAIR || !mends {
            self.rub::<L, PAIR>(&mut motions, pressure);
        }
        if !mends {
            self.contact.total = (L::load(&self.contact.total) + pressure).row();
        }
        self.scatter::<L, PAIR>(motions, velocities);
    }

    /// Cuts the impulses that the next substep starts with. See [`most_carried`].
    #[inline(always)]
    pub(super) fn relieve<L: Lanes, const PAIR: bool>(&mut self, velocities: &Table) {
        let most = L::load(&self.masses[0]) * most_carried(self.gather::<L, PAIR>(velocities));
        self.contact.impulses = at_most(Vec3::<L>::load(&self.contact.impulses), most).rows();
    }

    /// Coulomb's friction.
    #[inline(always)]
    fn rub<L: Lanes, const PAIR: bool>(&mut self, motions: &mut [Motion<L>; 2], pressure: L) {
        let (mass, olds) = (
            L::load(&self.masses[1]),
            [L::load(&self.contact.impulses[1]), L::load(&self.contact.impulses[2])],
        );
        let along = self.relative::<L, PAIR>(motions, 1, L::one()).neg_mul_add(mass, olds[0]);
        let across = self.relative::<L, PAIR>(motions, 2, L::one()).neg_mul_add(mass, olds[1]);
        let needed = along.mul_add(along, across * across).sqrt().max(L::splat(1e-20));
        let share = (pressure * L::load(&self.contact.friction) / needed).min(L::one());
        let (along, across) = (along * share, across * share);
        self.apply::<L, PAIR>(motions, 1, along - olds[0]);
        self.apply::<L, PAIR>(motions, 2, across - olds[1]);
        self.contact.impulses = [pressure.row(), along.row(), across.row()];
    }

    /// After the last substep, has the bodies that have met part again.
    #[inline(always)]
    pub(super) fn bounce<L: Lanes, const PAIR: bool>(&mut self, velocities: &mut Table) {
        let (speed, total) = (L::load(&self.contact.bounce), L::load(&self.contact.total));
        let bounces = L::zero().less(speed) & L::zero().less(total);
        if bounces.any() {
            let mut motions = self.gather::<L, PAIR>(velocities);
            let missing = speed - self.relative::<L, PAIR>(&motions, 0, L::one());
            let impulse = (missing * L::load(&self.masses[0])).max(-total) & bounces;
            self.apply::<L, PAIR>(&mut motions, 0, impulse);
            self.contact.total = (total + impulse).row();
            // What stopped the body mustn't start the next step.
            self.contact.impulses =
                Vec3::select(bounces, Vec3::zero(), Vec3::load(&self.contact.impulses)).rows();
            self.scatter::<L, PAIR>(motions, velocities);
        }
    }

    /// Leaves one lane's forces and its total impulse in `contact`.
    #[inline(always)]
    pub(super) fn end(&self, lane: usize, per_second: f32, contact: &mut Contact) {
        for (force, row) in contact.impulses.iter_mut().zip(&self.contact.impulses) {
            *force = row.0[lane % 8] * per_second + 0.0;
        }
        contact.total = self.contact.total.0[lane % 8];
    }
}

/// A stiff, damped spring as one substep sees it. See Catto, Soft Constraints, GDC 2011.
pub(super) struct Softness<L> {
    /// The speed that it aims for, for each metre of overlap.
    rate: L,
    /// The share of the rigid impulse that it gives.
    share: L,
}

impl<L: Lanes> Softness<L> {
    #[inline(always)]
    pub(super) fn new(seconds: f32, is_pair: bool) -> Self {
        let rate = RATES[usize::from(is_pair)];
        let damping = 2.0 * DAMPING_RATIO + seconds * rate;
        let stiffness = seconds * rate * damping;
        Self { rate: L::splat(rate / damping), share: L::splat(stiffness / (1.0 + stiffness)) }
    }
}
