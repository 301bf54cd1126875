//! The back end that needs no detection: `wide`, which is SSE2 on x86-64 and NEON on AArch64.

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable, cast};
use sinew_formats::Row;
use sinew_formats::records::KeyRow;
use wide::{f32x4, f32x8, i32x8};

use super::{Lanes, MatrixRows, compact};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Portable(pub(super) f32x8);

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Portable {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div, BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Neg for Portable {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self ^ Self::splat(-0.0)
    }
}

impl Lanes for Portable {
    #[inline(always)]
    fn kernel<R>(body: impl FnOnce() -> R) -> R {
        /// A method of the closure is compiled with the closure's module. A function of this one
        /// would put every kernel into one unit, built on one core after each change.
        trait PortableKernel<R> {
            fn run(self) -> R;
        }
        impl<R, F: FnOnce() -> R> PortableKernel<R> for F {
            #[inline(never)]
            fn run(self) -> R {
                self()
            }
        }
        body.run()
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(f32x8::splat(value))
    }

    #[inline(always)]
    fn load(row: &Row) -> Self {
        Self(cast(*row))
    }

    #[inline(always)]
    fn row(self) -> Row {
        cast(self.0)
    }

    #[inline(always)]
    fn load_quantized(keys: &KeyRow) -> [Self; 2] {
        let words: i32x8 = cast(*keys);
        [Self(f32x8::from_i32x8(words)), Self(f32x8::from_i32x8(words << 16))]
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0.mul_add(factor.0, addend.0))
    }

    #[inline(always)]
    fn mul_sub(self, factor: Self, subtrahend: Self) -> Self {
        Self(self.0.mul_sub(factor.0, subtrahend.0))
    }

    #[inline(always)]
    fn neg_mul_add(self, factor: Self, minuend: Self) -> Self {
        Self(self.0.mul_neg_add(factor.0, minuend.0))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn less(self, other: Self) -> Self {
        Self(self.0.simd_lt(other.0))
    }

    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        Self(self.0.select(yes.0, no.0))
    }

    #[inline(always)]
    fn bits(self) -> u8 {
        self.0.to_bitmask() as u8
    }

    #[inline(always)]
    fn load_transposed(rows: [&Row; 8]) -> [Self; 8] {
        compact!(Self => {
            let [a, b, c, d, e, f, g, h] = rows.map(Self::load);
            let (upper, lower) = (quarters([a, b, c, d]), quarters([e, f, g, h]));
            core::array::from_fn(|lane| Self(cast([upper[lane / 4][lane % 4], lower[lane / 4][lane % 4]])))
        })
    }

    #[inline(always)]
    fn transpose_halves(rows: [Self; 4]) -> [Self; 4] {
        let [low, high] = quarters(rows);
        core::array::from_fn(|lane| Self(cast([low[lane], high[lane]])))
    }

    #[inline(always)]
    fn multiply_matrices(left: &MatrixRows, right: &MatrixRows) -> MatrixRows {
        compact!(Self => {
            let [x, y, z] = right.map(f32x4::from_array);
            left.map(|[a, b, c, d]| {
                // Adding -0 changes no product, not even a zero's sign.
                let sum = f32x4::splat(a).mul_add(x, f32x4::from_array([-0.0, -0.0, -0.0, d]));
                f32x4::splat(c).mul_add(z, f32x4::splat(b).mul_add(y, sum)).to_array()
            })
        })
    }

    #[inline(always)]
    fn stream(to: &mut [u8], from: &[u8]) {
        compact!(Self => {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `to` is a reference, so it is aligned and writable; SSE2 is part of x86-64.
            super::memory::stream_with(to, from, |to, value| unsafe {
                core::arch::x86_64::_mm_stream_si128(to, value)
            });
            // ARM cores notice whole-line writes and skip the fetch by themselves.
            #[cfg(not(target_arch = "x86_64"))]
            {
                let len = to.len().min(from.len());
                to[..len].copy_from_slice(&from[..len]);
            }
        })
    }
}

/// The transposes of the rows' low halves and of their high halves. `wide`'s own 8x8 transpose is
/// scalar without AVX.
#[inline(always)]
fn quarters(rows: [Portable; 4]) -> [[f32x4; 4]; 2] {
    let [a, b, c, d]: [[f32x4; 2]; 4] = rows.map(|row| cast(row.0));
    [f32x4::transpose([a[0], b[0], c[0], d[0]]), f32x4::transpose([a[1], b[1], c[1], d[1]])]
}
