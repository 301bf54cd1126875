//! Eight vectors.

use core::ops::{Add, Div, Mul, Neg, Sub};

use sinew_formats::Row;

use super::{Lanes, operation};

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
        operation!(v = v => Self { x: L::splat(v[0]), y: L::splat(v[1]), z: L::splat(v[2]) })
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
        operation!(v = self, other = other => v.z.mul_add(other.z, v.y.mul_add(other.y, v.x * other.x)))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        operation!(v = self, other = other => Self {
            x: v.y.mul_sub(other.z, v.z * other.y),
            y: v.z.mul_sub(other.x, v.x * other.z),
            z: v.x.mul_sub(other.y, v.y * other.x),
        })
    }

    #[inline(always)]
    pub fn length(self) -> L {
        operation!(v = self => v.dot(v).sqrt())
    }

    #[inline(always)]
    pub fn scaled(self, factor: L) -> Self {
        operation!(v = self, factor = factor => Self { x: v.x * factor, y: v.y * factor, z: v.z * factor })
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: L, addend: Self) -> Self {
        operation!(v = self, factor = factor, addend = addend => Self {
            x: v.x.mul_add(factor, addend.x),
            y: v.y.mul_add(factor, addend.y),
            z: v.z.mul_add(factor, addend.z),
        })
    }

    #[inline(always)]
    pub fn lerp(self, to: Self, fraction: L) -> Self {
        operation!(v = self, to = to, fraction = fraction => (to - v).mul_add(fraction, v))
    }

    /// Its direction, which is zero if it has none, and its length.
    #[inline(always)]
    pub fn split(self) -> (Self, L) {
        operation!(v = self => {
            let squared = v.dot(v);
            let length = squared.sqrt();
            (v.scaled((L::one() / length) & L::splat(NO_LENGTH).less(squared)), length)
        })
    }

    /// Its direction, which is zero if it has none.
    #[inline(always)]
    pub fn unit(self) -> Self {
        operation!(v = self => v.split().0)
    }

    /// Its part across the unit vector `axis`.
    #[inline(always)]
    pub fn across(self, axis: Self) -> Self {
        operation!(v = self, axis = axis => axis.mul_add(-v.dot(axis), v))
    }

    /// Some vector at right angles to this one, at least half as long.
    #[inline(always)]
    pub fn perpendicular(self) -> Self {
        operation!(v = self => {
            let (about_z, about_x) =
                (Self { x: -v.y, y: v.x, z: L::zero() }, Self { x: L::zero(), y: -v.z, z: v.y });
            Self::select(v.z.abs().less(v.x.abs()), about_z, about_x)
        })
    }

    /// The direction across the unit vector `axis` in which this one, of about unit length, leans.
    /// Any such direction where it doesn't lean.
    #[inline(always)]
    pub fn lean_from(self, axis: Self) -> Self {
        operation!(v = self, axis = axis => {
            let mut across = v.across(axis);
            let upright = across.dot(across).less(L::splat(1e-8));
            if upright.any() {
                across = Self::select(upright, axis.perpendicular(), across);
            }
            across.unit()
        })
    }

    /// Negated in the components where `scale` is negative.
    #[inline(always)]
    pub fn mirrored(self, scale: Self) -> Self {
        operation!(v = self, scale = scale => {
            Self { x: v.x ^ scale.x.sign(), y: v.y ^ scale.y.sign(), z: v.z ^ scale.z.sign() }
        })
    }

    /// As [`mirrored`](Self::mirrored), for an axis of rotation, which a mirror also turns round.
    #[inline(always)]
    pub fn axis_mirrored(self, scale: Self) -> Self {
        self.mirrored(Self { x: scale.y ^ scale.z, y: scale.x ^ scale.z, z: scale.x ^ scale.y })
    }

    /// `yes` where the comparison holds, else `no`.
    #[inline(always)]
    pub fn select(comparison: L, yes: Self, no: Self) -> Self {
        operation!(comparison = comparison, yes = yes, no = no => Self {
            x: comparison.select(yes.x, no.x),
            y: comparison.select(yes.y, no.y),
            z: comparison.select(yes.z, no.z),
        })
    }
}

macro_rules! by_component {
    ($($operator:ident $method:ident),*) => {$(
        impl<L: Lanes> $operator for Vec3<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                operation!(v = self, other = other => {
                    Self { x: v.x.$method(other.x), y: v.y.$method(other.y), z: v.z.$method(other.z) }
                })
            }
        }
    )*};
}

by_component!(Add add, Sub sub, Mul mul, Div div);

impl<L: Lanes> Neg for Vec3<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        operation!(v = self => Self { x: -v.x, y: -v.y, z: -v.z })
    }
}
