//! Reading eight bit fields of any widths at once, with no gather.
//!
//! The fields lie within 16 bytes. One byte shuffle brings each to its lane, and one shift finishes
//! it.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod buffers;

use sinew_formats::records::KeyRow;
use sinew_formats::records::packed::{self, PackedRow, Window};
use wide::{f32x8, i32x8};

pub(crate) use buffers::{Runs, Stage};

use super::Portable;

/// The lane operations of the packed encoding. Each is exact, so all back ends agree.
pub(crate) trait Unpack: Sized {
    /// The row's word in each window, and the scale of those words.
    fn knots(row: &PackedRow, windows: [&Window; 2]) -> ([Self; 2], Self);
    /// The row's residuals in each window, in steps, and the step. `offsets` are in bits. Only the
    /// portable back end reads the widest fields.
    fn residuals(
        row: &PackedRow,
        formats: [u8; 8],
        offsets: [u8; 8],
        windows: [&Window; 2],
    ) -> ([Self; 2], Self);
    /// Deals the first `bytes` in order to the lanes whose bit is set, and 0 to the others. Lane 0 is
    /// the lowest byte.
    fn deal(bytes: &Window, lanes: u8) -> u64;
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

#[inline(always)]
fn each_lane(word: impl Fn(usize) -> i32) -> f32x8 {
    f32x8::from_i32x8(i32x8::from_array(core::array::from_fn(word)))
}

impl Unpack for Portable {
    #[inline(always)]
    fn knots(row: &PackedRow, [a, b]: [&Window; 2]) -> ([Self; 2], Self) {
        let words = |window| Self(each_lane(|lane| packed::knot_word(row.knots[lane], window)));
        ([words(a), words(b)], Self(f32x8::from_array(row.knots.map(packed::knot_scale))))
    }

    #[inline(always)]
    fn residuals(
        row: &PackedRow,
        formats: [u8; 8],
        offsets: [u8; 8],
        [a, b]: [&Window; 2],
    ) -> ([Self; 2], Self) {
        let masks = formats.map(|format| (1 << packed::residual_width(format)) - 1);
        let middle = each_lane(|lane| masks[lane]) * 0.5;
        let fields = |window: &Window| {
            let word = |at: usize| bytemuck::pod_read_unaligned::<i32>(&window[at.min(28)..][..4]);
            Self(
                each_lane(|lane| word(usize::from(offsets[lane] / 8)) >> (offsets[lane] % 8) & masks[lane])
                    - middle,
            )
        };
        let steps =
            core::array::from_fn(|lane| packed::residual_step(row.residual_steps[lane], formats[lane]));
        ([fields(a), fields(b)], Self(f32x8::from_array(steps)))
    }

    #[inline(always)]
    fn deal(bytes: &Window, lanes: u8) -> u64 {
        let dealt =
            DEALT[usize::from(lanes)].map(|at| bytes[usize::from(at % 8)] & (at >> 7).wrapping_sub(1));
        u64::from_le_bytes(dealt)
    }

    #[inline(always)]
    fn load_low_bytes(keys: &KeyRow) -> Self {
        Self(each_lane(|lane| keys.0[lane] << 24))
    }
}
