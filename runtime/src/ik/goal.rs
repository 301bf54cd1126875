//! Eight targets of one effector, checked and brought into a chain's base space.

use sinew_formats::records::LANES;
use sinew_lanes::{Affine, Lanes, MatrixRows, Quat, Vec3, compact, outlined};

use super::chain::Axes;
use super::{IkSpace, IkTarget};

pub(super) struct Goal<'t, L> {
    targets: [&'t IkTarget; LANES],
    position: Vec3<L>,
    /// 0 where the target is unusable.
    pub(super) weight: L,
    pub(super) rotation_weight: L,
    pub(super) pole_weight: L,
    pub(super) unusable: L,
    in_world: L,
    pub(super) is_offset: L,
}

impl<'t, L: Lanes> Goal<'t, L> {
    #[inline(always)]
    pub(super) fn load(targets: [&'t IkTarget; LANES]) -> Self {
        compact!({
            let [x, y, z, weight] = quad::<L, { core::mem::offset_of!(IkTarget, position) }>(targets);
            let [space, rotation_weight, pole_weight, _] =
                quad::<L, { core::mem::offset_of!(IkTarget, space) }>(targets);
            let position = Vec3 { x, y, z };
            let (in_world, is_offset) = (is(space, IkSpace::WORLD), is(space, IkSpace::OFFSET));
            let sum = position.dot(position) + weight + rotation_weight + pole_weight;
            let negative = weight.min(rotation_weight).min(pole_weight).less(L::zero());
            let usable =
                sum.is_finite() & negative.not() & (is(space, IkSpace::MODEL) | in_world | is_offset);
            let asked = weight.abs().less(L::splat(f32::MIN_POSITIVE)).not();
            let mut goal = Self {
                targets,
                position,
                weight: weight.min(L::one()) & usable & asked,
                rotation_weight: rotation_weight.min(L::one()) & usable & asked,
                pole_weight: pole_weight.min(L::one()) & usable & asked,
                unusable: asked & usable.not(),
                in_world,
                is_offset,
            };
            goal.check_extras();
            goal
        })
    }

    #[inline(always)]
    fn check_extras(&mut self) {
        let (turns, rolls) = (L::zero().less(self.rotation_weight), L::zero().less(self.pole_weight));
        if (turns | rolls).any() {
            let (size, pole) = (self.rotation().dot(self.rotation()), self.pole());
            let is_rotation = size.is_finite() & L::splat(1e-12).less(size);
            self.unusable =
                self.unusable | (turns & is_rotation.not()) | (rolls & pole.dot(pole).is_finite().not());
        }
    }

    #[inline(always)]
    fn pole(&self) -> Vec3<L> {
        compact!({
            let [_, x, y, z] = quad::<L, { core::mem::offset_of!(IkTarget, pole_weight) }>(self.targets);
            Vec3 { x, y, z }
        })
    }

    #[inline(always)]
    fn rotation(&self) -> Quat<L> {
        compact!({
            let [x, y, z, w] = quad::<L, { core::mem::offset_of!(IkTarget, rotation) }>(self.targets);
            Quat { x, y, z, w }
        })
    }

    /// `animated` is what an offset starts from.
    #[inline(always)]
    pub(super) fn position_in(&self, spaces: &mut Spaces<L>, animated: Vec3<L>) -> Vec3<L> {
        self.point_in(spaces, self.position, animated)
    }

    #[inline(always)]
    pub(super) fn pole_in(&self, spaces: &mut Spaces<L>, animated: Vec3<L>) -> Vec3<L> {
        self.point_in(spaces, self.pole(), animated)
    }

    #[inline(always)]
    fn point_in(&self, spaces: &mut Spaces<L>, mut point: Vec3<L>, animated: Vec3<L>) -> Vec3<L> {
        compact!({
            if self.in_world.any() {
                point = Vec3::select(self.in_world, spaces.world.in_model(point), point);
            }
            spaces.to_base.vector(point) + Vec3::select(self.is_offset, animated, spaces.to_base.column(3))
        })
    }

    /// The axes that the target's rotation asks for.
    #[inline(always)]
    pub(super) fn axes_in(&self, spaces: &mut Spaces<L>, base: &Affine<L>, animated: Axes<L>) -> Axes<L> {
        outlined!({
            let rotation = self.rotation().normalized();
            let mut axes = [Vec3::splat([1.0, 0.0, 0.0]), Vec3::splat([0.0, 1.0, 0.0])];
            for (axis, animated) in axes.iter_mut().zip(animated) {
                let mut turned = rotation.rotate(Vec3::select(self.is_offset, base.vector(animated), *axis));
                if self.in_world.any() {
                    turned = Vec3::select(self.in_world, spaces.world.inverse()[0].vector(turned), turned);
                }
                *axis = spaces.to_base.vector(turned);
            }
            axes
        })
    }
}

/// The ways into one chain's base space.
pub(super) struct Spaces<'s, 'w, L> {
    /// From model space.
    pub(super) to_base: Affine<L>,
    pub(super) world: &'s mut Placement<'w, L>,
}

/// The characters' transforms, inverted only if some target is in world space.
pub(crate) struct Placement<'w, L> {
    transforms: [&'w MatrixRows; LANES],
    inverse: Option<[Affine<L>; 2]>,
}

impl<'w, L: Lanes> Placement<'w, L> {
    #[inline(always)]
    pub(crate) fn new(transforms: [&'w MatrixRows; LANES]) -> Self {
        Self { transforms, inverse: None }
    }

    /// From the world to model space, and back.
    #[inline(always)]
    pub(super) fn inverse(&mut self) -> &[Affine<L>; 2] {
        loop {
            if let Some(ref inverse) = self.inverse {
                return inverse;
            }
            core::hint::cold_path();
            outlined!({
                let to_world = Affine::<L>::gather(self.transforms);
                self.inverse = Some([to_world.inverse(), to_world]);
            });
        }
    }

    /// Subtracts first, which keeps the precision that a point far from the world's origin has.
    #[inline(always)]
    pub(super) fn in_model(&mut self, point: Vec3<L>) -> Vec3<L> {
        compact!({
            let [to_model, to_world] = self.inverse();
            to_model.vector(point - to_world.column(3))
        })
    }
}

/// The four words that start `AT` bytes into each target.
#[inline(always)]
fn quad<L: Lanes, const AT: usize>(targets: [&IkTarget; LANES]) -> [L; 4] {
    let mut quads = [&[0.0; 4]; LANES];
    for (quad, target) in quads.iter_mut().zip(targets) {
        let words: &[f32; size_of::<IkTarget>() / 4] = bytemuck::cast_ref(target);
        *quad = words[AT / 4..].first_chunk().unwrap_or(quad);
    }
    L::gather(quads)
}

/// Whether the lanes hold the integer `space`. As floats, small integers would be denormal, which
/// a host may have flushed to zero, so they are compared as the steps above 1.
#[inline(always)]
fn is<L: Lanes>(lanes: L, space: IkSpace) -> L {
    let wanted = L::splat(f32::from_bits(1f32.to_bits() | space.0));
    ((lanes ^ L::one()) - wanted).abs().less(L::splat(f32::EPSILON / 2.0))
}
