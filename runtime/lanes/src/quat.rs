//! Eight quaternions.

use core::ops::Mul;

use sinew_formats::Row;

use super::{Lanes, operation};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Quat<L> {
    pub x: L,
    pub y: L,
    pub z: L,
    pub w: L,
}

impl<L: Lanes> Quat<L> {
    #[inline(always)]
    pub fn splat(q: [f32; 4]) -> Self {
        operation!(q = q => {
            Self { x: L::splat(q[0]), y: L::splat(q[1]), z: L::splat(q[2]), w: L::splat(q[3]) }
        })
    }

    #[inline(always)]
    pub fn load([x, y, z, w]: &[Row; 4]) -> Self {
        Self { x: L::load(x), y: L::load(y), z: L::load(z), w: L::load(w) }
    }

    #[inline(always)]
    pub fn rows(self) -> [Row; 4] {
        [self.x.row(), self.y.row(), self.z.row(), self.w.row()]
    }

    /// In two halves, for a shorter chain of dependent instructions.
    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        operation!(q = self, other = other => {
            q.x.mul_add(other.x, q.y * other.y) + q.z.mul_add(other.z, q.w * other.w)
        })
    }

    #[inline(always)]
    pub fn scaled(self, factor: L) -> Self {
        operation!(q = self, factor = factor => {
            Self { x: q.x * factor, y: q.y * factor, z: q.z * factor, w: q.w * factor }
        })
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: L, addend: Self) -> Self {
        operation!(q = self, factor = factor, addend = addend => Self {
            x: q.x.mul_add(factor, addend.x),
            y: q.y.mul_add(factor, addend.y),
            z: q.z.mul_add(factor, addend.z),
            w: q.w.mul_add(factor, addend.w),
        })
    }

    /// `sum + self * weight`, with `self` negated where that brings it to the side of `sum`.
    #[inline(always)]
    pub fn added_to(self, sum: Self, weight: L) -> Self {
        operation!(q = self, sum = sum, weight = weight => q.mul_add(weight ^ q.dot(sum).sign(), sum))
    }

    /// The rotation `fraction` of the way from the identity along the shorter arc, not normalized.
    #[inline(always)]
    pub fn partial(self, fraction: L) -> Self {
        operation!(q = self, fraction = fraction => {
            let scaled = q.scaled(fraction ^ q.w.sign());
            Self { w: scaled.w + (L::one() - fraction), ..scaled }
        })
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        operation!(q = self => q.scaled(L::one() / q.dot(q).sqrt()))
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        operation!(q = self => Self { x: -q.x, y: -q.y, z: -q.z, w: q.w })
    }

    /// `yes` where the comparison holds, else `no`.
    #[inline(always)]
    pub fn select(comparison: L, yes: Self, no: Self) -> Self {
        operation!(comparison = comparison, yes = yes, no = no => Self {
            x: comparison.select(yes.x, no.x),
            y: comparison.select(yes.y, no.y),
            z: comparison.select(yes.z, no.z),
            w: comparison.select(yes.w, no.w),
        })
    }
}

impl<L: Lanes> Mul for Quat<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, b: Self) -> Self {
        operation!(a = self, b = b => {
            Self {
                x: a.w.mul_add(b.x, a.x.mul_add(b.w, a.y.mul_sub(b.z, a.z * b.y))),
                y: a.w.mul_add(b.y, a.y.mul_add(b.w, a.z.mul_sub(b.x, a.x * b.z))),
                z: a.w.mul_add(b.z, a.z.mul_add(b.w, a.x.mul_sub(b.y, a.y * b.x))),
                w: a.w.mul_sub(b.w, a.x.mul_add(b.x, a.y.mul_add(b.y, a.z * b.z))),
            }
        })
    }
}
