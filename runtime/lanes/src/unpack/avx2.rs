//! Unpacking on the AVX2 back end.

use core::arch::x86_64::*;

use bytemuck::cast;
use sinew_formats::records::KeyRow;
use sinew_formats::records::packed::{PackedRow, Window};

use super::{DEALT, Unpack};
use crate::avx2::{Avx2, avx2};

#[inline(always)]
fn low_bits(words: __m256i, mask: i32) -> __m256i {
    avx2!(_mm256_and_si256(words, _mm256_set1_epi32(mask)))
}

#[inline(always)]
fn widen(bytes: [u8; 8]) -> __m256i {
    avx2!(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(bytes))))
}

/// The shuffle that gives each lane the four bytes from its `first`.
#[inline(always)]
fn shuffle_from(first: __m256i) -> __m256i {
    const LOW_BYTES: [u32; 4] = [0, 0x0404_0404, 0x0808_0808, 0x0c0c_0c0c];
    avx2!(_mm256_add_epi8(_mm256_shuffle_epi8(first, cast([LOW_BYTES; 2])), _mm256_set1_epi32(0x0302_0100)))
}

#[inline(always)]
fn words(window: &Window, shuffle: __m256i) -> __m256i {
    let bytes = bytemuck::pod_read_unaligned(&window[..16]);
    avx2!(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(bytes), shuffle))
}

impl Unpack for Avx2 {
    #[inline(always)]
    fn knots(row: &PackedRow, [a, b]: [&Window; 2]) -> ([Self; 2], Self) {
        #[inline(always)]
        fn knot(window: &Window, shuffle: __m256i, shift: __m256i) -> Avx2 {
            Avx2(avx2!(_mm256_cvtepi32_ps(_mm256_sllv_epi32(words(window, shuffle), shift))))
        }
        let codes = avx2!(_mm256_cvtepu16_epi32(cast(row.knots)));
        let shuffle = shuffle_from(low_bits(avx2!(_mm256_srli_epi32::<3>(codes)), 15));
        let shift = low_bits(codes, 7);
        let scale = Self(cast(avx2!(_mm256_slli_epi32::<14>(codes))));
        ([knot(a, shuffle, shift), knot(b, shuffle, shift)], scale)
    }

    #[inline(always)]
    fn residuals(
        row: &PackedRow,
        formats: [u8; 8],
        offsets: [u8; 8],
        [a, b]: [&Window; 2],
    ) -> ([Self; 2], Self) {
        let (formats, offsets) = (widen(formats), widen(offsets));
        avx2!({
            let (shuffle, shift) = (shuffle_from(_mm256_srli_epi32::<3>(offsets)), low_bits(offsets, 7));
            // The bits above each field, which as a number are -2^width.
            let above = _mm256_sllv_epi32(_mm256_set1_epi32(-1), low_bits(formats, 15));
            let middle =
                _mm256_fmadd_ps(_mm256_cvtepi32_ps(above), _mm256_set1_ps(-0.5), _mm256_set1_ps(-0.5));
            let a = _mm256_andnot_si256(above, _mm256_srlv_epi32(words(a, shuffle), shift));
            let b = _mm256_andnot_si256(above, _mm256_srlv_epi32(words(b, shuffle), shift));
            let codes = _mm256_add_epi32(_mm256_cvtepu16_epi32(cast(row.residual_steps)), formats);
            (
                [Self(_mm256_cvtepi32_ps(a)) - Self(middle), Self(_mm256_cvtepi32_ps(b)) - Self(middle)],
                Self(cast(_mm256_slli_epi32::<17>(codes))),
            )
        })
    }

    #[inline(always)]
    fn deal(bytes: &Window, lanes: u8) -> u64 {
        let (bytes, order) =
            (bytemuck::pod_read_unaligned(&bytes[..8]), i64::from_le_bytes(DEALT[usize::from(lanes)]));
        avx2!(_mm_cvtsi128_si64(_mm_shuffle_epi8(_mm_cvtsi64_si128(bytes), _mm_cvtsi64_si128(order)))) as u64
    }

    #[inline(always)]
    fn load_low_bytes(keys: &KeyRow) -> Self {
        Self(avx2!(_mm256_cvtepi32_ps(_mm256_slli_epi32::<24>(cast(*keys)))))
    }
}
