//! Eight transforms that keep their rotation apart from their scale.

use super::{Affine, Lanes, Quat, Vec3, compact};

/// Scale, then rotation, then translation.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Trs<L> {
    pub rotation: Quat<L>,
    pub translation: Vec3<L>,
    pub scale: Vec3<L>,
}

impl<L: Lanes> Trs<L> {
    #[inline(always)]
    pub fn identity() -> Self {
        Self { rotation: Quat::identity(), translation: Vec3::zero(), scale: Vec3::splat([1.0; 3]) }
    }

    #[inline(always)]
    pub fn affine(&self) -> Affine<L> {
        compact!(Affine::new(self.rotation, self.translation).scaled(self.scale))
    }

    #[inline(always)]
    pub fn vector(&self, vector: Vec3<L>) -> Vec3<L> {
        self.rotation.rotate(vector * self.scale)
    }

    #[inline(always)]
    pub fn point(&self, point: Vec3<L>) -> Vec3<L> {
        self.vector(point) + self.translation
    }

    /// As [`vector`](Self::vector), but keeping the length.
    #[inline(always)]
    pub fn direction(&self, direction: Vec3<L>) -> Vec3<L> {
        self.rotation.rotate(direction.mirrored(self.scale))
    }

    #[inline(always)]
    pub fn inverse_vector(&self, vector: Vec3<L>) -> Vec3<L> {
        self.rotation.unrotate(vector) / self.scale
    }

    #[inline(always)]
    pub fn inverse_point(&self, point: Vec3<L>) -> Vec3<L> {
        self.inverse_vector(point - self.translation)
    }

    /// A turn in the outer space, as a turn in this frame's own.
    #[inline(always)]
    pub fn inverse_turn(&self, turn: Quat<L>) -> Quat<L> {
        compact!(Quat::from_parts(self.rotation.unrotate(turn.xyz()), turn.w).mirrored(self.scale))
    }

    /// `self * child`, less its shear: exact for mirrors and for uniform scales.
    #[inline(always)]
    pub fn then(&self, child: &Self) -> Self {
        compact!(Self {
            rotation: self.rotation * child.rotation.mirrored(self.scale),
            translation: self.point(child.translation),
            scale: self.scale * child.scale,
        })
    }
}
