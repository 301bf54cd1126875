//! Damped least squares (Wampler, 1986), with the damping tied to the error (Sugihara, 2011), so that
//! far targets give short, steady steps and near ones converge fast.
//!
//! A step solves `(J W J' + damping) y = error`, which has three rows per effector whatever the
//! number of joints, and moves the joints by `W J' y`.

use sinew_formats::records::LimitRecord;
use sinew_lanes::{Lanes, Quat, Trs, Vec3, compact, outlined};

use super::Scratch;
use super::iterate::Search;

/// The weight of a joint that its limit held back in the last step, so that the others make up for it.
const HELD: f32 = 0.05;

pub(super) struct Jacobian<'j, L> {
    /// Row by row; only the lower triangle is used.
    system: &'j mut [L],
    /// The error, and then `y`.
    pulls: &'j mut [Vec3<L>],
    /// One column of `J`.
    column: &'j mut [Vec3<L>],
    /// Each link's weight in `W`.
    freedom: &'j mut [L],
    /// The squared size of the chain, which makes slides and turns comparable.
    size: L,
}

/// One way in which a joint can move, as a unit axis in the base space.
#[derive(Clone, Copy)]
enum Freedom<L> {
    Turn(Vec3<L>),
    Slide(Vec3<L>),
}

impl<'j, L: Lanes> Jacobian<'j, L> {
    #[inline(always)]
    pub(super) fn new(search: &mut Search<L>, scratch: &mut Scratch<'j>) -> Option<Self> {
        let (count, chain) = (search.effectors.len(), &*search.chain);
        let (mut size, freedom) = (L::zero(), scratch.take(chain.len())?);
        chain.frames(search.frames);
        for (index, link) in chain.links.iter().enumerate() {
            freedom[index] = L::splat(link.share);
            if let Some(parent) = search.frames.get(link.parent as usize) {
                size = size + (search.frames[index].translation - parent.translation).length();
            }
        }
        for effector in search.effectors {
            size = size + search.frames[effector.link as usize].vector(Vec3::splat(effector.offset)).length();
        }
        let (system, size) = (scratch.take(9 * count * count)?, (size * size).max(L::splat(1e-12)));
        Some(Self { system, pulls: scratch.take(count)?, column: scratch.take(count)?, freedom, size })
    }

    #[inline(always)]
    pub(super) fn step(&mut self, search: &mut Search<L>, lanes: L) {
        outlined!({
            search.chain.frames(search.frames);
            self.build(search);
            solve_in_place(self.system, bytemuck::cast_slice_mut(self.pulls));
            for link in 0..search.chain.len() {
                if search.chain.links[link].share > 0.0 {
                    self.move_link(search, link, lanes);
                }
            }
        },);
    }

    #[inline(always)]
    fn build(&mut self, search: &Search<L>) {
        let (mut squared, rows) = (L::zero(), 3 * self.pulls.len());
        for (index, pull) in self.pulls.iter_mut().enumerate() {
            *pull = weighted(search, index, search.targets[index] - search.tips[index]);
            squared = squared + pull.dot(*pull);
        }
        self.system.fill(L::zero());
        for row in 0..rows {
            self.system[row * rows + row] =
                squared.mul_add(L::splat(search.solver.damping), self.size * L::splat(1e-5));
        }
        for link in (0..search.chain.len()).filter(|&link| search.chain.links[link].share > 0.0) {
            match only_freedom(search, link) {
                Some(freedom) => self.add_column(search, link, freedom),
                None => {
                    for axis in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] {
                        self.add_column(search, link, Freedom::Turn(Vec3::splat(axis)));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add_column(&mut self, search: &Search<L>, link: usize, freedom: Freedom<L>) {
        compact!({
            for (index, entry) in self.column.iter_mut().enumerate() {
                let motion = match freedom {
                    _ if search.chain.links[link].effectors >> index & 1 == 0 => Vec3::zero(),
                    Freedom::Turn(axis) => axis.cross(search.tips[index] - search.frames[link].translation),
                    Freedom::Slide(axis) => axis.scaled(self.size.sqrt()),
                };
                *entry = weighted(search, index, motion);
            }
            let column: &[L] = bytemuck::cast_slice(self.column);
            for (index, (row, &entry)) in self.system.chunks_exact_mut(column.len()).zip(column).enumerate() {
                let entry = entry * self.freedom[link];
                for (sum, &other) in row.iter_mut().zip(column).take(index + 1) {
                    *sum = entry.mul_add(other, *sum);
                }
            }
        })
    }

    #[inline(always)]
    fn move_link(&mut self, search: &mut Search<L>, link: usize, lanes: L) {
        let (record, parent) = (search.chain.links[link], parent_frame(search, link));
        let (mut force, mut torque) = (Vec3::zero(), Vec3::zero());
        for (index, &pull) in self.pulls.iter().enumerate() {
            if record.effectors >> index & 1 != 0 {
                force = force + pull;
                torque = torque + (search.tips[index] - search.frames[link].translation).cross(pull);
            }
        }
        let held = if let Some(slide) = search.chain.slide(link) {
            search.chain.slide_by(
                link,
                lanes,
                slide,
                parent.inverse_vector(force.scaled(self.freedom[link] * self.size)),
            )
        } else {
            if let Some(Freedom::Turn(axis)) = only_freedom(search, link) {
                torque = axis.scaled(torque.dot(axis));
            }
            let mut turn =
                parent.inverse_turn(Quat::from_parts(torque.scaled(self.freedom[link]), L::splat(2.0)));
            if search.solver.max_turn[1] > 0.0 {
                turn = turn.normalized().at_most(search.solver.max_turn);
            }
            search.chain.set_rotation(link, lanes, turn * search.chain.locals[link].rotation)
        };
        let freedom = held.select(L::splat(HELD * record.share), L::splat(record.share));
        self.freedom[link] = lanes.select(freedom, self.freedom[link]);
    }
}

#[inline(always)]
fn weighted<L: Lanes>(search: &Search<L>, effector: usize, vector: Vec3<L>) -> Vec3<L> {
    Vec3::select(L::zero().less(search.weights[effector]), vector, Vec3::zero())
}

#[inline(always)]
fn parent_frame<L: Lanes>(search: &Search<L>, link: usize) -> Trs<L> {
    search.frames.get(search.chain.links[link].parent as usize).copied().unwrap_or(Trs::identity())
}

/// `None` for a joint that can turn about any axis.
#[inline(always)]
fn only_freedom<L: Lanes>(search: &Search<L>, link: usize) -> Option<Freedom<L>> {
    let limit = search.chain.limit(link)?;
    let (parent, axis) = (parent_frame(search, link), Vec3::splat(limit.parent_axis));
    match limit.kind {
        LimitRecord::HINGE => Some(Freedom::Turn(parent.direction(axis))),
        LimitRecord::PRISMATIC => Some(Freedom::Slide(parent.direction(axis))),
        _ => None,
    }
}

/// Replaces `values` by the solution of a symmetric, positive definite `system`, by elimination
/// on its lower triangle.
#[inline(always)]
fn solve_in_place<L: Lanes>(system: &mut [L], values: &mut [L]) {
    let size = values.len();
    for pivot in 0..size {
        let inverse = L::one() / system[pivot * size + pivot];
        system[pivot * size + pivot] = inverse;
        for row in pivot + 1..size {
            let factor = system[row * size + pivot] * inverse;
            for column in pivot + 1..=row {
                system[row * size + column] =
                    factor.neg_mul_add(system[column * size + pivot], system[row * size + column]);
            }
            values[row] = factor.neg_mul_add(values[pivot], values[row]);
        }
    }
    for pivot in (0..size).rev() {
        for row in pivot + 1..size {
            values[pivot] = system[row * size + pivot].neg_mul_add(values[row], values[pivot]);
        }
        values[pivot] = values[pivot] * system[pivot * size + pivot];
    }
}
