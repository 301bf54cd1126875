//! Eight vectors.

use core::ops::{Add, Div, Mul, Neg, Sub};

use sinew_formats::Row;

use super::Lanes;

/// A vector whose squared length is below this has no direction.
const NO_LENGTH: f32 = 1e-30;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vec3<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

impl<L: Lanes> Vec3<L> {
    #[inline(always)]
    pub fn splat(v: [f32; 3]) -> Self {
        Self { x: L::splat(v[0]), y: L::splat(v[1]), z: L::splat(v[2]) }
    }

    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat([0.0; 3])
    }

    #[inline(always)]
    pub fn load([x, y, z]: &[Row; 3]) -> Self {
        Self { x: L::load(x), y: L::load(y), z: L::load(z) }
    }

    #[inline(always)]
    pub fn rows(self) -> [Row; 3] {
        [self.x.row(), self.y.row(), self.z.row()]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        self.z.mul_add(other.z, self.y.mul_add(other.y, self.x * other.x))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.mul_sub(other.z, self.z * other.y),
            y: self.z.mul_sub(other.x, self.x * other.z),
            z: self.x.mul_sub(other.y, self.y * other.x),
        }
    }

    #[inline(always)]
    pub fn length(self) -> L {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn scaled(self, factor: L) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: L, addend: Self) -> Self {
        Self {
            x: self.x.mul_add(factor, addend.x),
            y: self.y.mul_add(factor, addend.y),
            z: self.z.mul_add(factor, addend.z),
        }
    }

    #[inline(always)]
    pub fn lerp(self, to: Self, fraction: L) -> Self {
        (to - self).mul_add(fraction, self)
    }

    /// Its direction, which is zero if it has none, and its length.
    #[inline(always)]
    pub fn split(self) -> (Self, L) {
        let squared = self.dot(self);
        let length = squared.sqrt();
        (self.scaled((L::one() / length) & L::splat(NO_LENGTH).less(squared)), length)
    }

    /// Its direction, which is zero if it has none.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self.split().0
    }

    /// Its part across the unit vector `axis`.
    #[inline(always)]
    pub fn across(self, axis: Self) -> Self {
        axis.mul_add(-self.dot(axis), self)
    }

    /// Some vector at right angles to this one, at least half as long.
    #[inline(always)]
    pub fn perpendicular(self) -> Self {
        let (about_z, about_x) =
            (Self { x: -self.y, y: self.x, z: L::zero() }, Self { x: L::zero(), y: -self.z, z: self.y });
        Self::select(self.z.abs().less(self.x.abs()), about_z, about_x)
    }

    /// The direction across the unit vector `axis` in which this one, of about unit length, leans.
    /// Any such direction where it doesn't lean.
    #[inline(always)]
    pub fn lean_from(self, axis: Self) -> Self {
        let mut across = self.across(axis);
        let upright = across.dot(across).less(L::splat(1e-8));
        if upright.any() {
            across = Self::select(upright, axis.perpendicular(), across);
        }
        across.unit()
    }

    /// Negated in the components where `scale` is negative.
    #[inline(always)]
    pub fn mirrored(self, scale: Self) -> Self {
        Self { x: self.x ^ scale.x.sign(), y: self.y ^ scale.y.sign(), z: self.z ^ scale.z.sign() }
    }

    /// As [`mirrored`](Self::mirrored), for an axis of rotation, which a mirror also turns round.
    #[inline(always)]
    pub fn axis_mirrored(self, scale: Self) -> Self {
        self.mirrored(Self { x: scale.y ^ scale.z, y: scale.x ^ scale.z, z: scale.x ^ scale.y })
    }

    /// `yes` where the comparison holds, else `no`.
    #[inline(always)]
    pub fn select(comparison: L, yes: Self, no: Self) -> Self {
        Self {
            x: comparison.select(yes.x, no.x),
            y: comparison.select(yes.y, no.y),
            z: comparison.select(yes.z, no.z),
        }
    }
}

macro_rules! by_component {
    ($($operator:ident $method:ident),*) => {$(
        impl<L: Lanes> $operator for Vec3<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { x: self.x.$method(other.x), y: self.y.$method(other.y), z: self.z.$method(other.z) }
            }
        }
    )*};
}

by_component!(Add add, Sub sub, Mul mul, Div div);

impl<L: Lanes> Neg for Vec3<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}
