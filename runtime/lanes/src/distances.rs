//! Squared distances from a query to eight points, or to eight boxes, whose components are bytes.
//!
//! Two components are taken at a time, which is what one multiply-add of 16-bit lanes does. All back ends agree.

use bytemuck::cast;
use sinew_formats::records::matching::PointPair;
use wide::{i16x16, i32x8, u8x16};

use super::Portable;

/// A query's components must lie within this of a byte, so that 64 squares leave four bits of an `i32` spare.
pub const QUERY_MARGIN: i16 = 1024;

/// The integer operations of a search. `query` is two components.
pub trait Distances {
    /// Eight sums of squares.
    type Sums: Copy;

    fn no_sums() -> Self::Sums;
    fn add_points(sums: Self::Sums, points: &PointPair, query: [i16; 2]) -> Self::Sums;
    /// Each box reaches from its `low` corner to its `high` one.
    fn add_boxes(sums: Self::Sums, low: &PointPair, high: &PointPair, query: [i16; 2]) -> Self::Sums;
    /// A bit for each sum that is no more than `bound`.
    fn at_most(sums: Self::Sums, bound: i32) -> u8;
    fn to_array(sums: Self::Sums) -> [i32; 8];
}

#[inline(always)]
fn widened(points: &PointPair) -> i16x16 {
    cast::<PointPair, u8x16>(*points).into()
}

impl Distances for Portable {
    type Sums = i32x8;

    #[inline(always)]
    fn no_sums() -> i32x8 {
        i32x8::splat(0)
    }

    #[inline(always)]
    fn add_points(sums: i32x8, points: &PointPair, query: [i16; 2]) -> i32x8 {
        let difference = widened(points) - cast::<_, i16x16>([query; 8]);
        sums + difference.dot(difference)
    }

    #[inline(always)]
    fn add_boxes(sums: i32x8, low: &PointPair, high: &PointPair, query: [i16; 2]) -> i32x8 {
        let query: i16x16 = cast([query; 8]);
        let difference = query.max(widened(low)).min(widened(high)) - query;
        sums + difference.dot(difference)
    }

    #[inline(always)]
    fn at_most(sums: i32x8, bound: i32) -> u8 {
        !(sums.simd_gt(i32x8::splat(bound)).to_bitmask() as u8)
    }

    #[inline(always)]
    fn to_array(sums: i32x8) -> [i32; 8] {
        cast(sums)
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use core::arch::x86_64::*;

    use super::{Distances, PointPair, cast};
    use crate::avx2::{Avx2, avx2};

    #[inline(always)]
    fn widened(points: &PointPair) -> __m256i {
        avx2!(_mm256_cvtepu8_epi16(cast(*points)))
    }

    #[inline(always)]
    fn add_squares(sums: __m256i, from: __m256i, to: __m256i) -> __m256i {
        avx2!({
            let difference = _mm256_sub_epi16(from, to);
            _mm256_add_epi32(sums, _mm256_madd_epi16(difference, difference))
        })
    }

    impl Distances for Avx2 {
        type Sums = __m256i;

        #[inline(always)]
        fn no_sums() -> __m256i {
            avx2!(_mm256_setzero_si256())
        }

        #[inline(always)]
        fn add_points(sums: __m256i, points: &PointPair, query: [i16; 2]) -> __m256i {
            add_squares(sums, widened(points), avx2!(_mm256_set1_epi32(cast(query))))
        }

        #[inline(always)]
        fn add_boxes(sums: __m256i, low: &PointPair, high: &PointPair, query: [i16; 2]) -> __m256i {
            let (query, low, high) = (avx2!(_mm256_set1_epi32(cast(query))), widened(low), widened(high));
            add_squares(sums, avx2!(_mm256_min_epi16(_mm256_max_epi16(query, low), high)), query)
        }

        #[inline(always)]
        fn at_most(sums: __m256i, bound: i32) -> u8 {
            !(avx2!(_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(
                sums,
                _mm256_set1_epi32(bound)
            )))) as u8)
        }

        #[inline(always)]
        fn to_array(sums: __m256i) -> [i32; 8] {
            cast(sums)
        }
    }
}
