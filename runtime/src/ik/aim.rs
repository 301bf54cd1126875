//! Points a ray on the last joint at the target. From the first joint on, each takes its share of the
//! turn that is left.

use sinew_formats::records::{EffectorRecord, SolverRecord};
use sinew_lanes::{Lanes, Quat, Vec3, compact, outlined};

use super::Scratch;
use super::chain::{Chain, Pole};

/// The cosine of half the angle past which a limited aim lets go, so that it doesn't jump from one
/// side to the other as the target passes behind: 150 degrees.
const BEHIND: f32 = 0.258_819;

pub(super) struct Aim<'a, 'c, L> {
    pub(super) chain: &'a mut Chain<'c, L>,
    pub(super) solver: &'a SolverRecord,
    /// Where the ray starts.
    pub(super) eye: &'a EffectorRecord,
}

impl<L: Lanes> Aim<'_, '_, L> {
    /// Its start and its direction, of any length, in the base space.
    #[inline(always)]
    pub(super) fn ray(&self) -> [Vec3<L>; 2] {
        [self.chain.tip(0, self.eye), self.chain.vector(0, Vec3::splat(self.solver.forward))]
    }

    /// The distance between the unit directions of the ray and of the target, in model space.
    #[inline(always)]
    pub(super) fn error(&self, target: Vec3<L>) -> L {
        compact!({
            let [eye, forward] = self.ray();
            (self.chain.base.vector(forward).unit() - self.chain.base.vector(target - eye).unit()).length()
        })
    }

    /// Returns the passes that each lane took.
    #[inline(always)]
    pub(super) fn solve(
        &mut self,
        target: Vec3<L>,
        pole: Option<Pole<L>>,
        scratch: &mut Scratch,
    ) -> Option<L> {
        let (rays, target) = (scratch.take(self.chain.len())?, self.within_max_turn(target));
        let (mut pending, mut passes) = (L::zero().not(), L::zero());
        for pass in 0..self.solver.iterations {
            if pass > 0 {
                pending = pending & L::splat(self.solver.tolerance).less(self.error(target));
                if !pending.any() {
                    break;
                }
            }
            self.pass(target, pending, pass == 0, rays);
            passes = passes + (L::one() & pending);
        }
        if let Some(pole) = pole {
            self.roll(target, pole);
        }
        Some(passes)
    }

    #[inline(always)]
    fn within_max_turn(&self, target: Vec3<L>) -> Vec3<L> {
        let [_, cosine] = self.solver.max_turn;
        if cosine <= 0.0 {
            return target;
        }
        let [eye, forward] = self.ray();
        let (forward, (toward, distance)) = (forward.unit(), (target - eye).split());
        let turn = Quat::between(forward, toward).normalized();
        let beyond = turn.w.less(L::splat(cosine));
        if !beyond.any() {
            return target;
        }
        let hold = (turn.w * L::splat(1.0 / cosine.min(BEHIND))).min(L::one());
        let allowed = turn.at_most(self.solver.max_turn).partial(hold).normalized();
        Vec3::select(beyond, allowed.rotate(forward).mul_add(distance, eye), target)
    }

    /// After the first pass only limits can have left anything, so every joint then takes all it can.
    #[inline(always)]
    fn pass(&mut self, mut target: Vec3<L>, lanes: L, shared: bool, rays: &mut [[Vec3<L>; 2]]) {
        compact!({
            let (mut eye, mut forward) = (Vec3::splat(self.eye.offset), Vec3::splat(self.solver.forward));
            for (ray, local) in rays.iter_mut().zip(self.chain.locals.iter()).rev() {
                *ray = [local.vector(eye), local.vector(forward)];
                (eye, forward) = (ray[0] + local.translation, ray[1]);
            }
            for (link, &[eye, forward]) in rays.iter().enumerate() {
                if link > 0 {
                    target = self.chain.locals[link - 1].inverse_point(target);
                }
                if !self.chain.turns(link) {
                    continue;
                }
                let (local, share) = (self.chain.locals[link], self.chain.links[link].share);
                let to = target - local.translation;
                let from = if link + 1 == rays.len() && self.eye.offset == [0.0; 3] {
                    forward
                } else {
                    as_far(eye, forward, to)
                };
                let mut turn = self.chain.arc(link, from, to);
                if shared && share < 1.0 {
                    turn = turn.normalized().partial(L::splat(share));
                }
                self.chain.set_rotation(link, lanes, turn * local.rotation);
            }
        })
    }

    /// Turns the last joint about the line to the target, which keeps the aim.
    #[inline(always)]
    fn roll(&mut self, mut target: Vec3<L>, mut pole: Pole<L>) {
        outlined!({
            let last = self.chain.len() - 1;
            for local in &self.chain.locals[..last] {
                (target, pole.point) = (local.inverse_point(target), local.inverse_point(pole.point));
            }
            let local = self.chain.locals[last];
            let axis = (target - local.translation).unit();
            let up = local.direction(Vec3::splat(self.solver.up)).across(axis).unit();
            let rolled = pole.roll(local.translation, axis, up) * local.rotation;
            self.chain.set_rotation(last, L::zero().less(pole.weight), rolled);
        })
    }
}

/// The point of a ray that is as far from the origin as `target`, or the nearest to that.
#[inline(always)]
fn as_far<L: Lanes>(start: Vec3<L>, direction: Vec3<L>, target: Vec3<L>) -> Vec3<L> {
    let (along, speed) = (start.dot(direction), direction.dot(direction));
    let root = speed.mul_add(target.dot(target) - start.dot(start), along * along).max(L::zero()).sqrt();
    direction.mul_add(((root - along) / speed).max(L::zero()), start)
}
