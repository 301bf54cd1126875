//! An unbranched chain as rigid bones between the joints that turn: how far it reaches, and a pass
//! that takes it there in closed form.

use sinew_formats::records::LimitRecord;
use sinew_lanes::{Lanes, Quat, Trs, Vec3, outlined};

use super::Scratch;
use super::chain::Chain;

pub(super) struct Bones<'b, L> {
    /// The effector, in the last joint's space.
    tip: Vec3<L>,
    /// For each link, the way to the next joint that turns or to the effector, before the link's rotation.
    arms: &'b mut [Vec3<L>],
    /// For each bone, in the base space.
    pub(super) lengths: &'b mut [L],
    /// The inner and outer radius of the bones from each one on, and zeros after the last.
    reaches: &'b mut [[L; 2]],
    /// The rotations that the animation gave.
    animated: &'b mut [Quat<L>],
    /// How much prismatic joints can add to the reach.
    travel: L,
}

impl<'b, L: Lanes> Bones<'b, L> {
    #[inline(always)]
    pub(super) fn new(chain: &Chain<L>, tip: [f32; 3], scratch: &mut Scratch<'b>) -> Option<Self> {
        let count = (0..chain.len()).filter(|&link| chain.turns(link)).count();
        let mut bones = Self {
            tip: Vec3::splat(tip),
            arms: scratch.take(chain.len())?,
            lengths: scratch.take(count)?,
            reaches: scratch.take(count + 1)?,
            animated: scratch.take(chain.len())?,
            travel: L::zero(),
        };
        for (animated, local) in bones.animated.iter_mut().zip(chain.locals.iter()) {
            *animated = local.rotation;
        }
        bones.measure(chain);
        Some(bones)
    }

    /// Needed again whenever a prismatic joint has moved.
    #[inline(always)]
    pub(super) fn measure(&mut self, chain: &Chain<L>) {
        outlined!({
            let mut arm = self.tip;
            for (link, local) in chain.locals.iter().enumerate().rev() {
                self.arms[link] = arm * local.scale;
                arm = if chain.turns(link) { local.translation } else { local.point(arm) };
            }
            let (mut unit, mut bone) = (L::one(), 0);
            self.travel = L::zero();
            for (link, local) in chain.locals.iter().enumerate() {
                if let Some(slide) = chain.slide(link) {
                    self.travel = unit.mul_add(L::splat(2.0 * slide.travel), self.travel);
                } else if chain.turns(link) {
                    self.lengths[bone] = self.arms[link].length() * unit;
                    bone += 1;
                }
                unit = unit * local.scale.x.abs().max(local.scale.y.abs()).max(local.scale.z.abs());
            }
            let (mut longest, mut sum) = (L::zero(), L::zero());
            self.reaches[bone] = [L::zero(); 2];
            for (reach, &length) in self.reaches.iter_mut().zip(self.lengths.iter()).rev() {
                (longest, sum) = (longest.max(length), sum + length);
                *reach = [(longest + longest - sum).max(L::zero()), sum];
            }
        },);
    }

    /// The start of each bone and the end of the last, from the links' frames in the base space.
    #[inline(always)]
    pub(super) fn points(&self, chain: &Chain<L>, frames: &[Trs<L>], points: &mut [Vec3<L>]) {
        for (point, link) in points.iter_mut().zip((0..chain.len()).filter(|&link| chain.turns(link))) {
            *point = frames[link].translation;
        }
        points[self.lengths.len()] = frames[chain.len() - 1].point(self.tip);
    }

    /// Where a target at this distance from the first bone's start is too near, and where too far.
    #[inline(always)]
    pub(super) fn out_of_reach(&self, distance: L) -> [L; 2] {
        let [inner, outer] = self.reaches[0];
        [distance.less(inner - self.travel), (outer + self.travel).less(distance)]
    }

    /// From the root on, points each bone where `guide` says.
    #[inline(always)]
    pub(super) fn lay(&self, chain: &mut Chain<L>, lanes: L, guide: Guide<L>) {
        outlined!({
            let (mut parent, mut bone) = (Trs::identity(), 0);
            for link in 0..chain.len() {
                let local = chain.locals[link];
                let arm = local.rotation.rotate(self.arms[link]);
                if let (Some(slide), Guide::Points(points)) = (chain.slide(link), guide) {
                    chain.slide_by(
                        link,
                        lanes,
                        slide,
                        parent.inverse_point(points[bone]) - local.translation - arm,
                    );
                } else if chain.turns(link) {
                    let start = parent.point(local.translation);
                    let direction = match guide {
                        Guide::Points(points) => points[bone + 1] - start,
                        Guide::Close(target) => self.closing(bone, parent.vector(arm), target - start),
                    };
                    self.swing(chain, link, lanes, parent.inverse_vector(direction));
                    bone += 1;
                }
                parent = parent.then(&chain.locals[link]);
            }
        },);
    }

    /// Swings from the animated rotation, so that no twist builds up over the iterations. The joint
    /// above a hinge is the exception: only its twist can turn the hinge's plane.
    #[inline(always)]
    fn swing(&self, chain: &mut Chain<L>, link: usize, lanes: L, direction: Vec3<L>) {
        let next = (link + 1..chain.len()).find(|&next| chain.turns(next));
        let hinged = [Some(link), next]
            .into_iter()
            .flatten()
            .any(|link| chain.limit_of_kind(link, LimitRecord::HINGE).is_some());
        let from = if hinged { chain.locals[link].rotation } else { self.animated[link] };
        chain.set_rotation(link, lanes, chain.arc(link, from.rotate(self.arms[link]), direction) * from);
    }

    /// The direction nearest to `arm` that leaves the target within reach of the bones that follow.
    /// Applied from the root on, this reaches any reachable target, and comes nearest to any other.
    #[inline(always)]
    fn closing(&self, bone: usize, arm: Vec3<L>, target: Vec3<L>) -> Vec3<L> {
        outlined!({
            let (length, [inner, outer], arm) = (self.lengths[bone], self.reaches[bone + 1], arm.unit());
            let (toward, distance) = target.split();
            let left = (target - arm.scaled(length)).length();
            let (least, most) = ((distance - length).abs(), distance + length);
            let wanted = left.clamp(inner, outer).clamp(least, most);
            let (closed, open) = ((wanted - least) * (wanted + least), (most - wanted) * (most + wanted));
            let sine = (closed * open).sqrt();
            let direction = arm.lean_from(toward).mul_add(sine + sine, toward.scaled(open - closed));
            let must_turn =
                (left.less(inner) | outer.less(left)) & (most * L::splat(1e-6)).less(most - least);
            Vec3::select(must_turn, direction.scaled(L::one() / (open + closed)), arm)
        })
    }
}

/// Where bones should point, in the base space.
#[derive(Clone, Copy)]
pub(super) enum Guide<'g, L> {
    /// At the point after their own.
    Points(&'g [Vec3<L>]),
    /// So that the chain ends on this target.
    Close(Vec3<L>),
}
