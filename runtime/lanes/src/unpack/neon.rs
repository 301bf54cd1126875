//! Unpacking with NEON's table lookup and its shift per lane. The table is the whole window, so this
//! reads the widest fields too.

use core::arch::aarch64::*;

use bytemuck::{cast, pod_read_unaligned};
use sinew_formats::records::KeyRow;
use sinew_formats::records::packed::{MAX_WIDTH, PackedRow, Window};

use super::{DEALT, Unpack};
use crate::Portable;

macro_rules! neon {
    ($body:expr) => {
        // SAFETY: NEON is part of AArch64, and these intrinsics touch no memory.
        unsafe { $body }
    };
}

/// Lanes 0 to 3, and 4 to 7.
type Words = [uint32x4_t; 2];

#[inline(always)]
fn widen(halves: uint16x8_t) -> Words {
    neon!([vmovl_u16(vget_low_u16(halves)), vmovl_high_u16(halves)])
}

#[inline(always)]
fn widen_bytes(bytes: uint8x8_t) -> Words {
    widen(neon!(vmovl_u8(bytes)))
}

#[inline(always)]
fn from_halves<T: bytemuck::Pod>(half: impl Fn(usize) -> T) -> Portable {
    cast([half(0), half(1)])
}

/// The four bytes from each lane's `first`, shifted left, or right if `shift` is negative.
#[inline(always)]
fn words(window: &Window, first: uint32x4_t, shift: uint32x4_t) -> uint32x4_t {
    neon!({
        let shuffle = vmlaq_n_u32(vdupq_n_u32(0x0302_0100), first, 0x0101_0101);
        vshlq_u32(cast(vqtbl2q_u8(pod_read_unaligned(window), cast(shuffle))), cast(shift))
    })
}

impl Unpack for Portable {
    #[inline(always)]
    fn knots(row: &PackedRow, [a, b]: [&Window; 2]) -> ([Self; 2], Self) {
        let codes: uint16x8_t = cast(row.knots);
        neon!({
            let first = widen(vandq_u16(vshrq_n_u16::<3>(codes), vdupq_n_u16(15)));
            let shift = widen(vandq_u16(codes, vdupq_n_u16(7)));
            let knot =
                |window| from_halves(|half| vcvtq_f32_s32(cast(words(window, first[half], shift[half]))));
            ([knot(a), knot(b)], from_halves(|half| vshlq_n_u32::<14>(widen(codes)[half])))
        })
    }

    #[inline(always)]
    fn residuals(
        row: &PackedRow,
        formats: [u8; 8],
        offsets: [u8; 8],
        [a, b]: [&Window; 2],
    ) -> ([Self; 2], Self) {
        let (formats, offsets): (uint8x8_t, uint8x8_t) = (cast(formats), cast(offsets));
        neon!({
            let widths = vand_u8(formats, vdup_n_u8(15));
            let widths = widen_bytes(vbsl_u8(vceq_u8(widths, vdup_n_u8(15)), vdup_n_u8(MAX_WIDTH), widths));
            let mask = |half: usize| vmvnq_u32(vshlq_u32(vdupq_n_u32(u32::MAX), cast(widths[half])));
            let first = widen_bytes(vshr_n_u8::<3>(offsets));
            // A shift reads only the low byte of its count, with that byte's sign.
            let shift = widen_bytes(cast(vneg_s8(cast(vand_u8(offsets, vdup_n_u8(7))))));
            let fields = |window| {
                from_halves(|half| {
                    let field = vandq_u32(words(window, first[half], shift[half]), mask(half));
                    // With one fractional bit, the mask converts to its half.
                    vsubq_f32(vcvtq_f32_u32(field), vcvtq_n_f32_u32::<1>(mask(half)))
                })
            };
            let codes = widen(vaddw_u8(cast(row.residual_steps), formats));
            ([fields(a), fields(b)], from_halves(|half| vshlq_n_u32::<17>(codes[half])))
        })
    }

    #[inline(always)]
    fn deal(bytes: &Window, lanes: u8) -> u64 {
        cast(neon!(vtbl1_u8(pod_read_unaligned(&bytes[..8]), cast(DEALT[usize::from(lanes)]))))
    }

    #[inline(always)]
    fn load_low_bytes(keys: &KeyRow) -> Self {
        let words: [int32x4_t; 2] = cast(*keys);
        from_halves(|half| neon!(vcvtq_f32_s32(vshlq_n_s32::<24>(words[half]))))
    }
}
