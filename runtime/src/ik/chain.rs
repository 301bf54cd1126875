//! A working copy of one solver's joints. Its base space is that of the first joint's parent.

use sinew_formats::Ik;
use sinew_formats::records::{EffectorRecord, LimitRecord, LinkRecord, Span};
use sinew_lanes::{Affine, Lanes, Quat, Trs, Vec3, compact, outlined};

use super::{Poses, Scratch, limit};

/// The X and Y axes of a joint, which stand for its rotation even under shear and mirrors.
pub(crate) type Axes<L> = [Vec3<L>; 2];

pub(crate) struct Chain<'c, L> {
    pub(crate) links: &'c [LinkRecord],
    limits: &'c [LimitRecord],
    /// One per link.
    pub(crate) locals: &'c mut [Trs<L>],
    /// From the base space to model space.
    pub(crate) base: Affine<L>,
}

impl<'c, L: Lanes> Chain<'c, L> {
    #[inline(always)]
    pub(crate) fn load(
        ik: &Ik<'c>,
        links: Span,
        poses: &mut Poses<L>,
        scratch: &mut Scratch<'c>,
    ) -> Option<Self> {
        compact!({
            let links = links.of(ik.link_records());
            let locals: &mut [Trs<L>] = scratch.take(links.len())?;
            for (local, link) in locals.iter_mut().zip(links) {
                *local = poses.local(link.joint);
            }
            let base = poses.model(poses.parent(links.first()?.joint));
            Some(Self { links, limits: ik.limit_records(), locals, base })
        })
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.locals.len()
    }

    #[inline(always)]
    pub(crate) fn limit(&self, link: usize) -> Option<&'c LimitRecord> {
        self.limits.get(self.links.get(link)?.limit as usize)
    }

    #[inline(always)]
    pub(crate) fn limit_of_kind(&self, link: usize, kind: u32) -> Option<&'c LimitRecord> {
        self.limit(link).filter(|limit| limit.kind == kind)
    }

    /// Its limit, if the solver slides this link.
    #[inline(always)]
    pub(crate) fn slide(&self, link: usize) -> Option<&'c LimitRecord> {
        self.limit_of_kind(link, LimitRecord::PRISMATIC).filter(|_| self.links[link].share > 0.0)
    }

    /// Whether the solver turns this link.
    #[inline(always)]
    pub(crate) fn turns(&self, link: usize) -> bool {
        self.links[link].share > 0.0 && self.slide(link).is_none()
    }

    /// Whether any link that the solver moves has a limit.
    #[inline(always)]
    pub(crate) fn is_limited(&self) -> bool {
        (0..self.len()).any(|link| self.links[link].share > 0.0 && self.limit(link).is_some())
    }

    /// Where the solver's `effector` is, in the base space.
    #[inline(always)]
    pub(crate) fn tip(&self, effector: usize, record: &EffectorRecord) -> Vec3<L> {
        compact!({
            let (above, own) = self.locals.split_at(record.link as usize);
            let mut point = if record.offset == [0.0; 3] {
                own[0].translation
            } else {
                own[0].point(Vec3::splat(record.offset))
            };
            for (local, link) in above.iter().zip(self.links).rev() {
                if link.effectors >> effector & 1 != 0 {
                    point = local.point(point);
                }
            }
            point
        })
    }

    /// A vector on that effector's joint, in the base space.
    #[inline(always)]
    pub(crate) fn vector(&self, effector: usize, mut vector: Vec3<L>) -> Vec3<L> {
        compact!({
            for (local, link) in self.locals.iter().zip(self.links).rev() {
                if link.effectors >> effector & 1 != 0 {
                    vector = local.vector(vector);
                }
            }
            vector
        })
    }

    /// Each link's frame in the base space.
    #[inline(always)]
    pub(crate) fn frames(&self, frames: &mut [Trs<L>]) {
        outlined!({
            for (index, (local, link)) in self.locals.iter().zip(self.links).enumerate() {
                frames[index] = match frames.get(link.parent as usize) {
                    Some(parent) => parent.then(local),
                    None => *local,
                };
            }
        })
    }

    /// The shortest turn that `link` can make to bring `from` toward `to`, both in its parent's space.
    /// Not normalized.
    #[inline(always)]
    pub(crate) fn arc(&self, link: usize, from: Vec3<L>, to: Vec3<L>) -> Quat<L> {
        compact!({
            match self.limit_of_kind(link, LimitRecord::HINGE) {
                Some(hinge) => {
                    let axis = Vec3::splat(hinge.parent_axis);
                    Quat::about(axis, from.across(axis).unit(), to.across(axis).unit())
                }
                None => Quat::between(from.unit(), to.unit()),
            }
        })
    }

    /// Gives `link` this rotation, normalized and limited, in `lanes`. Tells where the limit held it back.
    #[inline(always)]
    pub(crate) fn set_rotation(&mut self, link: usize, lanes: L, rotation: Quat<L>) -> L {
        compact!({
            let (mut rotation, mut held) = (rotation.normalized(), L::zero());
            if let Some(record) = self.limit(link) {
                let mut local = Trs { rotation, ..self.locals[link] };
                held = limit::clamp(record, &mut local);
                rotation = local.rotation;
            }
            self.locals[link].rotation = Quat::select(lanes, rotation, self.locals[link].rotation);
            held
        })
    }

    /// Slides `link` as near to `movement`, in its parent's space, as it goes. Tells where it hit an end.
    #[inline(always)]
    pub(crate) fn slide_by(&mut self, link: usize, lanes: L, record: &LimitRecord, movement: Vec3<L>) -> L {
        outlined!({
            let (axis, mut local) = (Vec3::splat(record.parent_axis), self.locals[link]);
            local.translation = axis.mul_add(movement.dot(axis), local.translation);
            let held = limit::clamp(record, &mut local);
            self.locals[link].translation =
                Vec3::select(lanes, local.translation, self.locals[link].translation);
            held
        })
    }

    /// The axes of an effector's joint, in the base space.
    #[inline(always)]
    pub(crate) fn axes(&self, effector: usize) -> Axes<L> {
        outlined!([
            self.vector(effector, Vec3::splat([1.0, 0.0, 0.0])),
            self.vector(effector, Vec3::splat([0.0, 1.0, 0.0]))
        ])
    }

    /// Turns `link`, the joint of `effector`, by `weight` toward these axes in the base space.
    #[inline(always)]
    pub(crate) fn orient(&mut self, effector: usize, link: usize, [mut x, mut y]: Axes<L>, weight: L) {
        outlined!({
            for (local, link) in self.locals.iter().zip(self.links).take(link) {
                if link.effectors >> effector & 1 != 0 {
                    (x, y) = (local.inverse_vector(x), local.inverse_vector(y));
                }
            }
            let local = self.locals[link];
            let rotation = local.rotation.nlerp(facing(&local, [x, y]), weight);
            self.set_rotation(link, L::zero().less(weight), rotation);
        },);
    }

    /// Keeps only `weight` of what was changed since loading.
    #[inline(always)]
    pub(crate) fn weigh(&mut self, poses: &Poses<L>, weight: L) {
        for (local, link) in self.locals.iter_mut().zip(self.links) {
            let animated = poses.local(link.joint);
            let translation = animated.translation.lerp(local.translation, weight);
            local.translation = Vec3::select(weight.less(L::one()), translation, local.translation);
            if link.share > 0.0 {
                local.rotation = animated.rotation.nlerp(local.rotation, weight);
            }
        }
    }

    /// Writes `lanes` back: the links that the solver moves, and what `also` names.
    #[inline(always)]
    pub(crate) fn store(&self, poses: &mut Poses<L>, lanes: L, also: Also) {
        compact!({
            for (index, (local, link)) in self.locals.iter().zip(self.links).enumerate() {
                if also.rotations || link.share > 0.0 {
                    poses.set_rotation(link.joint, lanes, local.rotation);
                }
                if also.translations || self.slide(index).is_some() {
                    poses.set_translation(link.joint, lanes, local.translation);
                }
            }
        })
    }
}

/// What is written back for every link. Writing more can turn a -0 into 0, by a neighbour's request.
#[derive(Clone, Copy)]
pub(crate) struct Also {
    pub(crate) rotations: bool,
    pub(crate) translations: bool,
}

/// The rotation with which a joint's axes point this way in its parent's space.
#[inline(always)]
pub(crate) fn facing<L: Lanes>(local: &Trs<L>, [x, y]: Axes<L>) -> Quat<L> {
    outlined!({
        let facing = Quat::from_axes(x.scaled(local.scale.x), y.scaled(local.scale.y));
        facing.scaled(L::one() ^ facing.dot(local.rotation).sign())
    })
}

/// A point that a chain rolls toward, in the base space.
#[derive(Clone, Copy)]
pub(crate) struct Pole<L> {
    pub(crate) point: Vec3<L>,
    pub(crate) weight: L,
}

impl<L: Lanes> Pole<L> {
    /// The sine of the angle from the axis within which a pole fades, since it can't tell a side there.
    const CONE: f32 = 0.25;
    /// The sine of the angle within which it counts for nothing.
    const CORE: f32 = 0.05;

    /// The turn about the unit `axis` through `origin` that takes `side`, a direction across that
    /// axis, to the pole's side. Not normalized.
    #[inline(always)]
    pub(crate) fn roll(&self, origin: Vec3<L>, axis: Vec3<L>, side: Vec3<L>) -> Quat<L> {
        outlined!({
            let (wanted, sine) = (self.point - origin).unit().across(axis).split();
            let clear = ((sine - L::splat(Self::CORE)) * L::splat(1.0 / (Self::CONE - Self::CORE)))
                .clamp(L::zero(), L::one());
            let faded = side.lerp(wanted, clear).unit();
            Quat::about(axis, side, faded).normalized().partial(self.weight)
        })
    }
}
