//! Bit fields: what they stand for, and writing them one after another.

use sinew_formats::records::packed::{FIRST_STEP, step};

/// How one number is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Field {
    pub width: u8,
    /// The code of its step.
    pub step: u8,
}

impl Field {
    /// The finest of this width that reaches `amplitude` to within half a step.
    pub fn covering(amplitude: f64, width: u8) -> Self {
        Self { width, step: step_code(2.0 * amplitude / f64::from(1u32 << width)) }
    }

    fn middle(self) -> f64 {
        f64::from((1u32 << self.width) - 1) / 2.0
    }

    pub fn encode(self, value: f64) -> u32 {
        ((value / f64::from(step(self.step)) + self.middle() + 0.5) as u32).min((1 << self.width) - 1)
    }

    pub fn decode(self, bits: u32) -> f64 {
        (f64::from(bits) - self.middle()) * f64::from(step(self.step))
    }
}

/// The code of the smallest step that is at least `size`, or else of the largest.
pub(super) fn step_code(size: f64) -> u8 {
    (size as f32).to_bits().saturating_sub(FIRST_STEP).div_ceil(1 << 21).min(255) as u8
}

/// Appends each `(bits, width)`, lowest bit first, and fills the last byte with zeros.
pub(super) fn write_fields(bytes: &mut Vec<u8>, fields: impl Iterator<Item = (u32, u8)>) {
    let (mut waiting, mut count) = (0u64, 0);
    for (bits, width) in fields {
        waiting |= u64::from(bits) << count;
        count += width;
        while count >= 8 {
            bytes.push(waiting as u8);
            (waiting, count) = (waiting >> 8, count - 8);
        }
    }
    bytes.extend((count > 0).then_some(waiting as u8));
}
