//! Unpacking lane by lane, since SSE2 has neither a byte shuffle nor a shift per lane.

use sinew_formats::records::KeyRow;
use sinew_formats::records::packed::{self, PackedRow, Window};
use wide::{f32x8, i32x8};

use super::{DEALT, Unpack};
use crate::Portable;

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
