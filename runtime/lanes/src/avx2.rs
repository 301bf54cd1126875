//! The AVX2 and FMA back end.

use core::arch::x86_64::*;
use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable, cast};
use sinew_formats::Row;
use sinew_formats::records::KeyRow;

use super::{Lanes, MatrixRows};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Avx2(pub(super) __m256);

/// For intrinsics that touch no memory.
macro_rules! avx2 {
    ($intrinsics:expr) => {
        // SAFETY: only `dispatch!` names `Avx2`, and only on a CPU that has AVX2 and FMA.
        unsafe { $intrinsics }
    };
}
pub(super) use avx2;

macro_rules! operators {
    ($($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl $operator for Avx2 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(avx2!($intrinsic(self.0, other.0)))
            }
        }
    )*};
}

operators!(
    Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps,
    BitAnd bitand _mm256_and_ps, BitOr bitor _mm256_or_ps, BitXor bitxor _mm256_xor_ps
);

impl Neg for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self ^ Self::splat(-0.0)
    }
}

impl Lanes for Avx2 {
    #[inline(always)]
    fn kernel<R>(body: impl FnOnce() -> R) -> R {
        /// A method of the closure, for the reason given in the portable back end.
        trait Avx2Kernel<R> {
            unsafe fn run(self) -> R;
        }
        impl<R, F: FnOnce() -> R> Avx2Kernel<R> for F {
            #[target_feature(enable = "avx2,fma")]
            #[inline(never)]
            unsafe fn run(self) -> R {
                self()
            }
        }
        avx2!(body.run())
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(avx2!(_mm256_set1_ps(value)))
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
        let words: __m256i = cast(*keys);
        avx2!([Self(_mm256_cvtepi32_ps(words)), Self(_mm256_cvtepi32_ps(_mm256_slli_epi32::<16>(words)))])
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(avx2!(_mm256_fmadd_ps(self.0, factor.0, addend.0)))
    }

    #[inline(always)]
    fn mul_sub(self, factor: Self, subtrahend: Self) -> Self {
        Self(avx2!(_mm256_fmsub_ps(self.0, factor.0, subtrahend.0)))
    }

    #[inline(always)]
    fn neg_mul_add(self, factor: Self, minuend: Self) -> Self {
        Self(avx2!(_mm256_fnmadd_ps(self.0, factor.0, minuend.0)))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(avx2!(_mm256_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn less(self, other: Self) -> Self {
        Self(avx2!(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        Self(avx2!(_mm256_blendv_ps(no.0, yes.0, self.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(avx2!(_mm256_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(avx2!(_mm256_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn bits(self) -> u8 {
        avx2!(_mm256_movemask_ps(self.0)) as u8
    }

    #[inline(always)]
    fn load_transposed(rows: [&Row; 8]) -> [Self; 8] {
        // Joining halves as they are loaded leaves only shuffles within halves, which are the cheap ones.
        #[inline(always)]
        fn join(rows: [&Row; 8], row: usize, half: usize) -> Avx2 {
            let (low, high): (&[__m128; 2], &[__m128; 2]) =
                (bytemuck::cast_ref(rows[row]), bytemuck::cast_ref(rows[row + 4]));
            Avx2(avx2!(_mm256_set_m128(high[half], low[half])))
        }
        let [a, b, c, d] =
            Self::transpose_halves([join(rows, 0, 0), join(rows, 1, 0), join(rows, 2, 0), join(rows, 3, 0)]);
        let [e, f, g, h] =
            Self::transpose_halves([join(rows, 0, 1), join(rows, 1, 1), join(rows, 2, 1), join(rows, 3, 1)]);
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn transpose_halves([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        avx2!({
            let (ab_low, ab_high) = (_mm256_unpacklo_ps(a.0, b.0), _mm256_unpackhi_ps(a.0, b.0));
            let (cd_low, cd_high) = (_mm256_unpacklo_ps(c.0, d.0), _mm256_unpackhi_ps(c.0, d.0));
            [
                Self(_mm256_shuffle_ps::<0x44>(ab_low, cd_low)),
                Self(_mm256_shuffle_ps::<0xee>(ab_low, cd_low)),
                Self(_mm256_shuffle_ps::<0x44>(ab_high, cd_high)),
                Self(_mm256_shuffle_ps::<0xee>(ab_high, cd_high)),
            ]
        })
    }

    #[inline(always)]
    fn interleave_six([a, b, c, d, e, f]: [Self; 6]) -> [Row; 6] {
        /// In each half, the twelve floats of two lanes.
        #[inline(always)]
        fn quads(ab: __m256, cd: __m256, ef: __m256) -> [__m256; 3] {
            avx2!([
                _mm256_shuffle_ps::<0x44>(ab, cd),
                _mm256_blend_ps::<0xcc>(ef, ab),
                _mm256_shuffle_ps::<0xee>(cd, ef)
            ])
        }
        cast(avx2!({
            let [p, q, r] = quads(
                _mm256_unpacklo_ps(a.0, b.0),
                _mm256_unpacklo_ps(c.0, d.0),
                _mm256_unpacklo_ps(e.0, f.0),
            );
            let [s, t, u] = quads(
                _mm256_unpackhi_ps(a.0, b.0),
                _mm256_unpackhi_ps(c.0, d.0),
                _mm256_unpackhi_ps(e.0, f.0),
            );
            [
                _mm256_permute2f128_ps::<0x20>(p, q),
                _mm256_permute2f128_ps::<0x20>(r, s),
                _mm256_permute2f128_ps::<0x20>(t, u),
                _mm256_permute2f128_ps::<0x31>(p, q),
                _mm256_permute2f128_ps::<0x31>(r, s),
                _mm256_permute2f128_ps::<0x31>(t, u),
            ]
        }))
    }

    #[inline(always)]
    fn multiply_matrices(left: &MatrixRows, right: &MatrixRows) -> MatrixRows {
        #[inline(always)]
        fn row([a, b, c, d]: [f32; 4], right: &MatrixRows) -> [f32; 4] {
            // Adding -0 changes no product, not even a zero's sign.
            cast(avx2!({
                let sum = _mm_fmadd_ps(_mm_set1_ps(a), cast(right[0]), _mm_set_ps(d, -0.0, -0.0, -0.0));
                let sum = _mm_fmadd_ps(_mm_set1_ps(b), cast(right[1]), sum);
                _mm_fmadd_ps(_mm_set1_ps(c), cast(right[2]), sum)
            }))
        }
        [row(left[0], right), row(left[1], right), row(left[2], right)]
    }

    #[inline(always)]
    fn stream(to: &mut [u8], from: &[u8]) {
        super::memory::stream_with(
            to,
            from,
            #[inline(always)]
            // SAFETY: `to` is a reference, so it is aligned and writable; AVX as in `avx2!`.
            |to: &mut __m256i, value| unsafe { _mm256_stream_si256(to, value) },
        );
    }
}
