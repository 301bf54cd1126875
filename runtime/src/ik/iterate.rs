//! The loop that CCD, FABRIK and the Jacobian solver share. Each lane stops on its own.

use sinew_formats::IkMethod;
use sinew_formats::records::{EffectorRecord, LimitRecord, SolverRecord};
use sinew_lanes::{Lanes, Quat, Trs, Vec3, outlined};

use super::chain::Chain;
use super::fabrik::Fabrik;
use super::jacobian::Jacobian;
use super::reach::{Bones, Guide};
use super::solve::Outcome;
use super::{Scratch, ccd};

/// An iteration that leaves more than this much of the distance is slow.
pub(super) const SLOW: f32 = 0.9;
/// One that leaves more than this is stuck.
const STUCK: f32 = 0.98;
/// A pose found after a shake replaces the best so far only if it leaves less than this much of its
/// distance. Otherwise a target that limits put out of reach would flicker between equally good poses.
const CLEARLY_BETTER: f32 = 0.5;

pub(super) struct Search<'s, 'c, L> {
    pub(super) chain: &'s mut Chain<'c, L>,
    pub(super) solver: &'s SolverRecord,
    pub(super) effectors: &'s [EffectorRecord],
    /// In the base space.
    pub(super) targets: &'s [Vec3<L>],
    /// An effector is free in the lanes where its weight is 0.
    pub(super) weights: &'s [L],
    /// Where the effectors were last measured to be.
    pub(super) tips: &'s mut [Vec3<L>],
    /// A frame per link, for a method's own use.
    pub(super) frames: &'s mut [Trs<L>],
}

enum Method<'m, L> {
    Ccd,
    Fabrik(Fabrik<'m, L>),
    Jacobian(Jacobian<'m, L>),
}

/// Each lane's progress.
struct Progress<'p, L> {
    pending: L,
    iterations: L,
    /// The root of the effectors' summed squared distances.
    distance: L,
    slow: L,
    stuck: L,
    /// Where the last iteration closed the chain.
    closed: L,
    shakes: L,
    best: &'p mut [Trs<L>],
    best_distance: L,
    /// The distance that a pose must beat to become the best.
    bar: L,
}

impl<'s, 'c, L: Lanes> Search<'s, 'c, L> {
    #[inline(always)]
    pub(super) fn new<'m: 's>(
        chain: &'s mut Chain<'c, L>,
        solver: &'s SolverRecord,
        effectors: &'s [EffectorRecord],
        targets: &'s [Vec3<L>],
        weights: &'s [L],
        scratch: &mut Scratch<'m>,
    ) -> Option<Self> {
        let (tips, frames) = (scratch.take(effectors.len())?, scratch.take(chain.len())?);
        Some(Self { chain, solver, effectors, targets, weights, tips, frames })
    }

    #[inline(always)]
    pub(super) fn run(mut self, lanes: L, mut scratch: Scratch) -> Option<Outcome<L>> {
        let limited = self.chain.is_limited();
        if limited {
            self.enter_limits(lanes);
        }
        let mut progress = Progress::new(lanes, scratch.take(self.chain.len())?);
        let mut bones = match self.effectors {
            [effector] => Some(Bones::new(self.chain, effector.offset, &mut scratch)?),
            _ => None,
        };
        let mut method = match (self.solver.method(), &bones) {
            (IkMethod::Fabrik, Some(bones)) => Method::Fabrik(Fabrik::new(bones, &mut scratch)?),
            (IkMethod::Jacobian, _) => Method::Jacobian(Jacobian::new(&mut self, &mut scratch)?),
            _ => Method::Ccd,
        };

        let [mut too_near, mut too_far] = [L::zero(); 2];
        if let Some(bones) = &bones {
            [too_near, too_far] = bones.out_of_reach((self.targets[0] - self.first_pivot()).length());
            let beyond = (too_near | too_far) & lanes;
            if beyond.any() && !limited {
                bones.lay(self.chain, beyond, Guide::Close(self.targets[0]));
                progress.pending = lanes & beyond.not();
            }
        }
        let first = progress.pending;
        self.review(&mut progress, L::zero());
        if let (Method::Fabrik(fabrik), Some(bones), false) = (&mut method, &bones, limited) {
            progress.iterations = fabrik.relax(&mut self, bones, progress.pending);
            self.review(&mut progress, L::zero());
            progress.slow = progress.pending;
        }
        for round in 0..self.solver.iterations {
            progress.pending =
                progress.pending & progress.iterations.less(L::splat(self.solver.iterations as f32));
            // Out of reach, no other pose would arrive either.
            progress.pending = progress.pending & (progress.stuck & (too_near | too_far)).not();
            if !progress.pending.any() {
                break;
            }
            self.iterate(round, &mut progress, &mut method, bones.as_mut(), limited);
        }
        progress.restore_best(self.chain, first);
        Some(Outcome { too_far, too_near, iterations: progress.iterations })
    }

    /// One iteration: the method's own step, or for a lane that it no longer helps, a closing pass or a shake.
    #[inline(always)]
    fn iterate(
        &mut self,
        round: u32,
        progress: &mut Progress<L>,
        method: &mut Method<L>,
        mut bones: Option<&mut Bones<L>>,
        limited: bool,
    ) {
        progress.iterations = progress.iterations + (L::one() & progress.pending);
        let last = progress.iterations.less(L::splat(self.solver.iterations as f32)).not();
        let mut closing = L::zero();
        if let Some(bones) = bones.as_mut() {
            if (0..self.chain.len()).any(|link| self.chain.slide(link).is_some()) {
                bones.measure(self.chain);
            }
            if self.solver.flags & SolverRecord::FINISH != 0 {
                let worth_trying = if limited { progress.slow & progress.stuck.not() } else { progress.slow };
                closing = progress.pending & (last | worth_trying & progress.closed.not());
            }
            if closing.any() {
                bones.lay(self.chain, closing, Guide::Close(self.targets[0]));
            }
        }
        let shaking = progress.pending & progress.stuck & closing.not();
        if shaking.any() {
            progress.shakes = progress.shakes + (L::one() & shaking);
            progress.bar = shaking.select(progress.best_distance * L::splat(CLEARLY_BETTER), progress.bar);
            self.shake(round, shaking, progress.shakes);
        }
        let stepping = progress.pending & (closing | shaking).not();
        if stepping.any() {
            match (method, bones) {
                (Method::Fabrik(fabrik), Some(bones)) => fabrik.step(self, bones, stepping),
                (Method::Jacobian(jacobian), _) => jacobian.step(self, stepping),
                _ => ccd::step(self, stepping),
            }
        }
        progress.closed = progress.closed & shaking.not() | closing;
        self.review(progress, stepping);
    }

    /// Measures the pose, keeps it if it is the best, and judges the lanes that took a step.
    #[inline(always)]
    fn review(&mut self, progress: &mut Progress<L>, stepped: L) {
        outlined!({
            let (mut sum, mut worst) = (L::zero(), L::zero());
            for (index, effector) in self.effectors.iter().enumerate() {
                self.tips[index] = self.chain.tip(index, effector);
                let error = self.chain.base.vector(self.targets[index] - self.tips[index]);
                let squared = error.dot(error) & L::zero().less(self.weights[index]);
                (sum, worst) = (sum + squared, worst.max(squared));
            }
            let (distance, away) = (sum.sqrt(), L::splat(self.solver.tolerance).less(worst.sqrt()));
            progress.slow = stepped & (progress.distance * L::splat(SLOW)).less(distance);
            progress.stuck = stepped & (progress.distance * L::splat(STUCK)).less(distance);
            progress.distance = distance;
            progress.keep(self.chain, progress.pending & (distance.less(progress.bar) | away.not()));
            progress.pending = progress.pending & away;
        },);
    }

    #[inline(always)]
    fn first_pivot(&self) -> Vec3<L> {
        outlined!({
            let first =
                (0..self.chain.len()).find(|&link| self.chain.turns(link)).unwrap_or(self.chain.len() - 1);
            let mut pivot = Vec3::zero();
            for local in self.chain.locals[..=first].iter().rev() {
                pivot = local.point(pivot);
            }
            pivot
        })
    }

    #[inline(always)]
    fn enter_limits(&mut self, lanes: L) {
        outlined!({
            for link in 0..self.chain.len() {
                if let Some(slide) = self.chain.slide(link) {
                    self.chain.slide_by(link, lanes, slide, Vec3::zero());
                } else if self.chain.turns(link) {
                    self.chain.set_rotation(link, lanes, self.chain.locals[link].rotation);
                }
            }
        })
    }

    /// Bends a straight chain, and frees one that is caught on its limits: a little at first, then from
    /// anywhere in its range. The same round always tries the same pose, so results repeat.
    #[inline(always)]
    fn shake(&mut self, round: u32, lanes: L, shakes: L) {
        outlined!({
            let strength = (shakes * L::splat(0.35)).min(L::one());
            for link in 0..self.chain.len() {
                if !self.chain.turns(link) {
                    continue;
                }
                let (noise, rotation) = (noise(round, link as u32), self.chain.locals[link].rotation);
                let elsewhere = match self.chain.limit(link) {
                    Some(limit) => within::<L>(limit, noise),
                    None => Quat::from_parts(Vec3::splat(noise), L::splat(2.0)).normalized() * rotation,
                };
                self.chain.set_rotation(link, lanes, rotation.nlerp(elsewhere, strength));
            }
        },);
    }
}

impl<'p, L: Lanes> Progress<'p, L> {
    #[inline(always)]
    fn new(pending: L, best: &'p mut [Trs<L>]) -> Self {
        let (zero, far) = (L::zero(), L::splat(f32::INFINITY));
        Self {
            pending,
            iterations: zero,
            distance: far,
            slow: zero,
            stuck: zero,
            closed: zero,
            shakes: zero,
            best,
            best_distance: far,
            bar: far,
        }
    }

    #[inline(always)]
    fn keep(&mut self, chain: &Chain<L>, lanes: L) {
        self.best_distance = lanes.select(self.distance, self.best_distance);
        self.bar = lanes.select(self.distance, self.bar);
        copy_lanes(self.best, chain.locals, lanes);
    }

    #[inline(always)]
    fn restore_best(&self, chain: &mut Chain<L>, lanes: L) {
        copy_lanes(chain.locals, self.best, lanes & self.best_distance.is_finite());
    }
}

#[inline(always)]
fn copy_lanes<L: Lanes>(to: &mut [Trs<L>], from: &[Trs<L>], lanes: L) {
    outlined!({
        for (to, from) in to.iter_mut().zip(from) {
            to.rotation = Quat::select(lanes, from.rotation, to.rotation);
            to.translation = Vec3::select(lanes, from.translation, to.translation);
        }
    })
}

/// A rotation somewhere in the range of `limit`.
#[inline(always)]
fn within<L: Lanes>(limit: &LimitRecord, noise: [f32; 3]) -> Quat<L> {
    let (axis, noise) = (Vec3::<L>::splat(limit.axis), Vec3::splat(noise));
    let swing = noise.across(axis).scaled(L::splat(0.7 * limit.cone[0]));
    let turn = axis.mul_add(noise.dot(axis) * L::splat(limit.twist[0]), swing);
    Quat::splat(limit.rotation)
        * Quat::from_parts(turn, (L::one() - turn.dot(turn)).max(L::zero()).sqrt()).normalized()
}

/// Three numbers from -1 to 1.
fn noise(round: u32, link: u32) -> [f32; 3] {
    let mut hash = (round << 8 | link).wrapping_add(1).wrapping_mul(0x9e37_79b9);
    hash = (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b);
    hash ^= hash >> 13;
    [0, 10, 20].map(|shift| (hash >> shift & 1023) as f32 / 511.5 - 1.0)
}
