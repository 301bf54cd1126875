//! Reading eight bit fields of any widths at once, with no gather.
//!
//! Four fields of up to 24 bits fit in 16 bytes. One byte shuffle brings each to its lane, and one
//! shift and one mask finish it. Arguments that hold a byte per lane have lane 0 in the lowest.

use sinew_formats::records::KeyRow;
use sinew_formats::records::packed::step;
use wide::{f32x8, i32x8};

use super::Portable;

/// A 1 in every byte.
pub(crate) const EACH_BYTE: u64 = u64::MAX / 255;

/// The lane operations of the packed encoding. Each is exact, so all back ends agree.
pub(crate) trait Unpack: Sized {
    /// What can be worked out from the places of eight fields before their bytes are known.
    type Fields: Copy;

    /// Offsets are in bits from the start of the lane's half.
    fn fields(offsets: u64, widths: u64) -> Self::Fields;
    /// The fields as unsigned numbers. Lanes 0 to 3 are in `low`.
    fn unpack(fields: &Self::Fields, low: &[u8; 16], high: &[u8; 16]) -> Self;
    /// Half the largest number that each field can hold.
    fn middle(fields: &Self::Fields) -> Self;
    /// The [`step`] of each code.
    fn steps(codes: u64) -> Self;
    /// Deals `bytes` in order to the lanes whose bit is set, and 0 to the others.
    fn deal(bytes: &[u8; 8], lanes: u8) -> u64;
    /// Each `word << 24`.
    fn load_low_bytes(keys: &KeyRow) -> Self;
}

/// For each set of lanes, the byte that each lane is dealt, or 128 for none.
static DEALT: [[u8; 8]; 256] = {
    let mut table = [[128; 8]; 256];
    let mut at: usize = 0;
    while at < 256 * 8 {
        let (lanes, lane) = (at / 8, at % 8);
        if lanes >> lane & 1 == 1 {
            table[lanes][lane] = (lanes & ((1 << lane) - 1)).count_ones() as u8;
        }
        at += 1;
    }
    table
};

impl Unpack for Portable {
    /// Offsets and masks.
    type Fields = ([u8; 8], [i32; 8]);

    #[inline(always)]
    fn fields(offsets: u64, widths: u64) -> Self::Fields {
        (offsets.to_le_bytes(), widths.to_le_bytes().map(|width| !(-1 << (width & 31))))
    }

    #[inline(always)]
    fn unpack((offsets, masks): &Self::Fields, low: &[u8; 16], high: &[u8; 16]) -> Self {
        let words: [i32; 8] = core::array::from_fn(|lane| {
            let at = usize::from(offsets[lane] / 8).min(12);
            let bytes = &(if lane < 4 { low } else { high })[at..at + 4];
            bytemuck::pod_read_unaligned::<i32>(bytes) >> (offsets[lane] % 8)
        });
        Self(f32x8::from_i32x8(i32x8::from_array(words) & i32x8::from_array(*masks)))
    }

    #[inline(always)]
    fn middle((_, masks): &Self::Fields) -> Self {
        Self(f32x8::from_i32x8(i32x8::from_array(*masks)) * 0.5)
    }

    #[inline(always)]
    fn steps(codes: u64) -> Self {
        Self(f32x8::from_array(codes.to_le_bytes().map(step)))
    }

    #[inline(always)]
    fn deal(bytes: &[u8; 8], lanes: u8) -> u64 {
        u64::from_le_bytes(
            DEALT[usize::from(lanes)].map(|at| bytes.get(usize::from(at)).map_or(0, |&byte| byte)),
        )
    }

    #[inline(always)]
    fn load_low_bytes(keys: &KeyRow) -> Self {
        Self(f32x8::from_i32x8(i32x8::from_array(keys.0) << 24))
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use core::arch::x86_64::*;

    use bytemuck::cast;
    use sinew_formats::records::KeyRow;
    use sinew_formats::records::packed::FIRST_STEP;

    use super::{DEALT, Unpack};
    use crate::lanes::avx2::{Avx2, avx2};

    #[derive(Clone, Copy)]
    pub(crate) struct Fields {
        shuffle: __m256i,
        shift: __m256i,
        /// The bits above each field.
        above: __m256i,
    }

    #[inline(always)]
    fn widen(bytes: u64) -> __m256i {
        avx2!(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(bytes as i64)))
    }

    impl Unpack for Avx2 {
        type Fields = Fields;

        #[inline(always)]
        fn fields(offsets: u64, widths: u64) -> Fields {
            const LOW_BYTES: [u32; 4] = [0, 0x0404_0404, 0x0808_0808, 0x0c0c_0c0c];
            let offsets = widen(offsets);
            avx2!({
                let first_bytes = _mm256_shuffle_epi8(_mm256_srli_epi32::<3>(offsets), cast([LOW_BYTES; 2]));
                Fields {
                    shuffle: _mm256_add_epi8(first_bytes, _mm256_set1_epi32(0x0302_0100)),
                    shift: _mm256_and_si256(offsets, _mm256_set1_epi32(7)),
                    above: _mm256_sllv_epi32(_mm256_set1_epi32(-1), widen(widths)),
                }
            })
        }

        #[inline(always)]
        fn unpack(fields: &Fields, low: &[u8; 16], high: &[u8; 16]) -> Self {
            Self(avx2!({
                let words = _mm256_shuffle_epi8(_mm256_set_m128i(cast(*high), cast(*low)), fields.shuffle);
                _mm256_cvtepi32_ps(_mm256_andnot_si256(fields.above, _mm256_srlv_epi32(words, fields.shift)))
            }))
        }

        #[inline(always)]
        fn middle(fields: &Fields) -> Self {
            Self(avx2!({
                let half = _mm256_set1_ps(-0.5);
                _mm256_fmadd_ps(_mm256_cvtepi32_ps(fields.above), half, half)
            }))
        }

        #[inline(always)]
        fn steps(codes: u64) -> Self {
            let codes = widen(codes);
            Self(cast(avx2!(_mm256_add_epi32(_mm256_slli_epi32::<21>(codes), cast([FIRST_STEP; 8])))))
        }

        #[inline(always)]
        fn deal(bytes: &[u8; 8], lanes: u8) -> u64 {
            let (bytes, order) = (i64::from_le_bytes(*bytes), i64::from_le_bytes(DEALT[usize::from(lanes)]));
            avx2!(_mm_cvtsi128_si64(_mm_shuffle_epi8(_mm_cvtsi64_si128(bytes), _mm_cvtsi64_si128(order))))
                as u64
        }

        #[inline(always)]
        fn load_low_bytes(keys: &KeyRow) -> Self {
            Self(avx2!(_mm256_cvtepi32_ps(_mm256_slli_epi32::<24>(cast(*keys)))))
        }
    }
}
