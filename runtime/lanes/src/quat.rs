//! Eight quaternions.

use core::ops::Mul;

use sinew_formats::Row;

use super::Lanes;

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
        Self { x: L::splat(q[0]), y: L::splat(q[1]), z: L::splat(q[2]), w: L::splat(q[3]) }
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
        self.x.mul_add(other.x, self.y * other.y) + self.z.mul_add(other.z, self.w * other.w)
    }

    #[inline(always)]
    pub fn scaled(self, factor: L) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor, w: self.w * factor }
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: L, addend: Self) -> Self {
        Self {
            x: self.x.mul_add(factor, addend.x),
            y: self.y.mul_add(factor, addend.y),
            z: self.z.mul_add(factor, addend.z),
            w: self.w.mul_add(factor, addend.w),
        }
    }

    /// `sum + self * weight`, with `self` negated where that brings it to the side of `sum`.
    #[inline(always)]
    pub fn added_to(self, sum: Self, weight: L) -> Self {
        self.mul_add(weight ^ self.dot(sum).sign(), sum)
    }

    /// The rotation `fraction` of the way from the identity along the shorter arc, not normalized.
    #[inline(always)]
    pub fn partial(self, fraction: L) -> Self {
        let scaled = self.scaled(fraction ^ self.w.sign());
        Self { w: scaled.w + (L::one() - fraction), ..scaled }
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        self.scaled(L::one() / self.dot(self).sqrt())
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z, w: self.w }
    }

    /// `yes` where the comparison holds, else `no`.
    #[inline(always)]
    pub fn select(comparison: L, yes: Self, no: Self) -> Self {
        Self {
            x: comparison.select(yes.x, no.x),
            y: comparison.select(yes.y, no.y),
            z: comparison.select(yes.z, no.z),
            w: comparison.select(yes.w, no.w),
        }
    }
}

impl<L: Lanes> Mul for Quat<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, b: Self) -> Self {
        Self {
            x: self.w.mul_add(b.x, self.x.mul_add(b.w, self.y.mul_sub(b.z, self.z * b.y))),
            y: self.w.mul_add(b.y, self.y.mul_add(b.w, self.z.mul_sub(b.x, self.x * b.z))),
            z: self.w.mul_add(b.z, self.z.mul_add(b.w, self.x.mul_sub(b.y, self.y * b.x))),
            w: self.w.mul_sub(b.w, self.x.mul_add(b.x, self.y.mul_add(b.y, self.z * b.z))),
        }
    }
}
