//! One solver on a batch: from targets, through its method, to local transforms and results.

use sinew_formats::records::{EffectorRecord, LANES, SolverRecord};
use sinew_formats::{Ik, IkMethod};
use sinew_lanes::{Lanes, MatrixRows, Vec3, compact, outlined};

use super::aim::Aim;
use super::chain::{Also, Axes, Chain, Pole};
use super::goal::{Goal, Placement, Spaces};
use super::iterate::Search;
use super::two_bone::Limb;
use super::{IkResult, IkStatus, IkTarget, LaneOffsets, Poses, Scratch};

/// The targets and results of a batch's characters, in tables with a run of effectors for each.
pub(crate) struct Request<'r, L> {
    lane_offsets: LaneOffsets,
    targets: &'r [IkTarget],
    results: &'r mut [IkResult],
    placement: Placement<'r, L>,
}

/// What a method knows about its solve, beyond the pose.
#[derive(Clone, Copy)]
pub(crate) struct Outcome<L> {
    pub(super) too_far: L,
    pub(super) too_near: L,
    pub(super) iterations: L,
}

impl<'r, L: Lanes> Request<'r, L> {
    #[inline(always)]
    pub(crate) fn new(
        lane_offsets: LaneOffsets,
        targets: &'r [IkTarget],
        results: &'r mut [IkResult],
        transforms: [&'r MatrixRows; LANES],
    ) -> Self {
        Self { lane_offsets, targets, results, placement: Placement::new(transforms) }
    }

    #[inline(always)]
    fn goal(&self, effector: usize) -> Goal<'r, L> {
        Goal::load(self.lane_offsets.get(self.targets, effector, &IkTarget::OFF))
    }

    #[inline(always)]
    fn report(&mut self, effector: usize, distance: L, status: L, iterations: L) {
        compact!({
            // Adding 2^23 leaves a whole number in the low bits of a float.
            let packed = iterations.mul_add(L::splat(8.0), status) + L::splat(8_388_608.0);
            let (distances, packed) = (distance.row().0, packed.row().0);
            self.lane_offsets.set(self.results, effector, |lane| {
                let bits = packed[lane].to_bits() as u16;
                IkResult { distance: distances[lane], status: IkStatus(bits % 8), iterations: bits / 8 }
            });
        })
    }
}

#[inline(always)]
fn code<L: Lanes>(status: IkStatus) -> L {
    L::splat(status.0.into())
}

/// Runs `solver` where it has weight, and writes all its results. Returns for how many characters it ran.
/// `first` is the place of its first effector in each run of the request.
#[inline(always)]
pub(crate) fn solve<L: Lanes>(
    ik: &Ik,
    solver: &SolverRecord,
    first: usize,
    poses: &mut Poses<L>,
    request: &mut Request<L>,
    scratch: &mut Scratch,
) -> u32 {
    let run = outlined!({
        let effectors = solver.effectors.of(ik.effector_records());
        Solve { ik, solver, effectors, first }.run(poses, request, scratch.borrow())
    },);
    run.unwrap_or(0)
}

struct Solve<'s> {
    ik: &'s Ik<'s>,
    solver: &'s SolverRecord,
    effectors: &'s [EffectorRecord],
    first: usize,
}

/// What all of a solver's targets ask for together.
struct Demand<L> {
    /// The heaviest.
    weight: L,
    unusable: L,
    sets_rotation: bool,
}

impl<L: Lanes> Demand<L> {
    #[inline(always)]
    fn lanes(&self) -> L {
        L::zero().less(self.weight) & self.unusable.not()
    }
}

impl<'s> Solve<'s> {
    #[inline(always)]
    fn run<L: Lanes>(
        &self,
        poses: &mut Poses<L>,
        request: &mut Request<L>,
        mut scratch: Scratch<'s>,
    ) -> Option<u32> {
        let (goal, count) = (request.goal(self.first), self.effectors.len());
        let weights: &mut [L] = scratch.take(count)?;
        let mut demand = self.demand(&goal, request, weights);
        if !demand.lanes().any() {
            for effector in self.first..self.first + count {
                request.report(
                    effector,
                    L::zero(),
                    code::<L>(IkStatus::INVALID) & demand.unusable,
                    L::zero(),
                );
            }
            return None;
        }

        let mut chain = Chain::load(self.ik, self.solver.links, poses, &mut scratch)?;
        let keeps_rotation = self.solver.flags & SolverRecord::KEEP_END_ROTATION != 0;
        let animated: &mut [Axes<L>] =
            scratch.take(if keeps_rotation || demand.sets_rotation { count } else { 0 })?;
        for (effector, axes) in animated.iter_mut().enumerate() {
            *axes = chain.axes(effector);
        }
        let targets: &mut [Vec3<L>] = scratch.take(count)?;
        let outcome = match self.solver.method() {
            IkMethod::TwoBone => self.two_bone(&mut chain, &goal, request, targets.first_mut()?)?,
            IkMethod::Aim => self.aim(&mut chain, &goal, request, targets.first_mut()?, &mut scratch)?,
            _ => outlined!(self.search(&mut chain, request, &demand, weights, targets, scratch.borrow()),)?,
        };
        if (demand.weight.less(L::one()) & demand.lanes()).any() {
            outlined!(chain.weigh(poses, demand.weight),);
        }
        if !animated.is_empty() {
            outlined!(self.orient_ends(&mut chain, request, animated, keeps_rotation),);
        }

        let distances: &mut [L] = scratch.take(count)?;
        demand.unusable =
            demand.unusable | (demand.lanes() & self.measure(&mut chain, targets, distances).not());
        let also = Also { rotations: !animated.is_empty(), translations: self.solver.limb.stretch > 0.0 };
        chain.store(poses, demand.lanes(), also);
        for (effector, (&distance, &weight)) in (self.first..).zip(distances.iter().zip(weights.iter())) {
            let solved = demand.lanes() & L::zero().less(weight);
            let status =
                self.status(distance, &outcome) & solved | code::<L>(IkStatus::INVALID) & demand.unusable;
            request.report(effector, distance & solved, status, outcome.iterations & solved);
        }
        Some(demand.lanes().bits().count_ones())
    }

    #[inline(always)]
    fn demand<L: Lanes>(&self, first: &Goal<L>, request: &Request<L>, weights: &mut [L]) -> Demand<L> {
        let sets_rotation = L::zero().less(first.rotation_weight).any();
        let mut demand = Demand { weight: first.weight, unusable: first.unusable, sets_rotation };
        weights[0] = first.weight;
        for (effector, weight) in (self.first..).zip(weights).skip(1) {
            let goal = outlined!(request.goal(effector),);
            (*weight, demand.weight) = (goal.weight, demand.weight.max(goal.weight));
            demand.unusable = demand.unusable | goal.unusable;
            demand.sets_rotation |= L::zero().less(goal.rotation_weight).any();
        }
        demand
    }

    #[inline(always)]
    fn two_bone<L: Lanes>(
        &self,
        chain: &mut Chain<L>,
        goal: &Goal<L>,
        request: &mut Request<L>,
        target: &mut Vec3<L>,
    ) -> Option<Outcome<L>> {
        let mut spaces = Spaces { to_base: chain.base.inverse(), world: &mut request.placement };
        let limb = Limb::new(chain, &self.solver.limb)?;
        *target = goal.position_in(&mut spaces, limb.end());
        let mut pole = None;
        if L::zero().less(goal.pole_weight).any() {
            pole = Some(Pole { point: goal.pole_in(&mut spaces, limb.middle()), weight: goal.pole_weight });
        }
        Some(limb.solve(*target, pole, goal.is_offset))
    }

    #[inline(always)]
    fn aim<L: Lanes>(
        &self,
        chain: &mut Chain<L>,
        goal: &Goal<L>,
        request: &mut Request<L>,
        target: &mut Vec3<L>,
        scratch: &mut Scratch,
    ) -> Option<Outcome<L>> {
        let mut spaces = Spaces { to_base: chain.base.inverse(), world: &mut request.placement };
        let mut aim = Aim { chain, solver: self.solver, eye: self.effectors.first()? };
        let (mut eye, mut ahead) = (Vec3::zero(), Vec3::zero());
        if goal.is_offset.any() {
            let [start, forward] = aim.ray();
            (eye, ahead) =
                (start, forward.mul_add(L::one() / aim.chain.base.vector(forward).length(), start));
        }
        *target = goal.position_in(&mut spaces, ahead);
        let mut pole = None;
        if L::zero().less(goal.pole_weight).any() {
            pole = Some(Pole { point: goal.pole_in(&mut spaces, eye), weight: goal.pole_weight });
        }
        Some(Outcome {
            too_far: L::zero(),
            too_near: L::zero(),
            iterations: aim.solve(*target, pole, scratch)?,
        })
    }

    /// An effector that weighs less than the solver's heaviest is asked to go only part of the way.
    #[inline(always)]
    fn search<L: Lanes>(
        &self,
        chain: &mut Chain<L>,
        request: &mut Request<L>,
        demand: &Demand<L>,
        weights: &[L],
        targets: &mut [Vec3<L>],
        mut scratch: Scratch,
    ) -> Option<Outcome<L>> {
        let (to_base, wanted): (_, &mut [Vec3<L>]) = (chain.base.inverse(), scratch.take(targets.len())?);
        for (index, effector) in self.effectors.iter().enumerate() {
            let (goal, animated) = (request.goal(self.first + index), chain.tip(index, effector));
            targets[index] =
                goal.position_in(&mut Spaces { to_base, world: &mut request.placement }, animated);
            let part = animated.lerp(targets[index], goal.weight / demand.weight);
            wanted[index] = Vec3::select(goal.weight.less(demand.weight), part, targets[index]);
        }
        Search::new(chain, self.solver, self.effectors, wanted, weights, &mut scratch)?
            .run(demand.lanes(), scratch)
    }

    #[inline(always)]
    fn orient_ends<L: Lanes>(
        &self,
        chain: &mut Chain<L>,
        request: &mut Request<L>,
        animated: &[Axes<L>],
        keep: bool,
    ) {
        for (index, (effector, &axes)) in self.effectors.iter().zip(animated).enumerate() {
            if effector.turns_freely == 0 {
                continue;
            }
            if keep {
                chain.orient(index, effector.link as usize, axes, L::one());
            }
            let goal = request.goal(self.first + index);
            if L::zero().less(goal.rotation_weight).any() {
                let mut spaces = Spaces { to_base: chain.base.inverse(), world: &mut request.placement };
                let axes = goal.axes_in(&mut spaces, &chain.base, axes);
                chain.orient(index, effector.link as usize, axes, goal.rotation_weight * goal.weight);
            }
        }
    }

    /// From the local transforms themselves, so that no method can claim more than it did. Tells where
    /// all is finite.
    #[inline(always)]
    fn measure<L: Lanes>(&self, chain: &mut Chain<L>, targets: &[Vec3<L>], distances: &mut [L]) -> L {
        let mut sum = L::zero();
        for (index, (effector, &target)) in self.effectors.iter().zip(targets).enumerate() {
            distances[index] = match self.solver.method() {
                IkMethod::Aim => Aim { chain, solver: self.solver, eye: effector }.error(target),
                _ => chain.base.vector(target - chain.tip(index, effector)).length(),
            };
            // The distance doesn't depend on how an end joint itself is turned.
            let end = chain.locals[effector.link as usize].rotation;
            sum = sum + distances[index] + target.dot(target) + end.dot(end);
        }
        sum.is_finite()
    }

    #[inline(always)]
    fn status<L: Lanes>(&self, distance: L, outcome: &Outcome<L>) -> L {
        let short = outcome.too_near.select(code(IkStatus::TOO_NEAR), code(IkStatus::STOPPED));
        let short = outcome.too_far.select(code(IkStatus::TOO_FAR), short);
        L::splat(self.solver.tolerance).less(distance).select(short, code(IkStatus::ARRIVED))
    }
}
