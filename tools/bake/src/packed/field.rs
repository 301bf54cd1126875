//! Bit fields: what they stand for, and writing them one after another.

use sinew_formats::records::packed::residual_step;

/// What `residual_step` takes for the step whose code is 0, which is 2^-40. Each code adds a quarter octave.
const FIRST_STEP: u16 = (127 - 40) << 6;

/// How one residual is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Field {
    pub width: u8,
    /// The code of its step.
    pub step: u8,
}

impl Field {
    /// The finest of this width that reaches `amplitude` to within half a step.
    pub fn covering(amplitude: f64, width: u8) -> Self {
        let size = (2.0 * amplitude / f64::from(1u32 << width)) as f32;
        let codes = size.to_bits().saturating_sub(Self { width, step: 0 }.size().to_bits()).div_ceil(1 << 21);
        Self { width, step: codes.min(255) as u8 }
    }

    /// Its format byte, in a lane whose finest step has the code `finest`.
    pub fn format(self, finest: u8) -> u8 {
        (self.step - finest) << 4 | self.width.min(15)
    }

    /// Of its step.
    pub fn size(self) -> f32 {
        residual_step(stored_step(self.step), self.format(self.step))
    }

    fn middle(self) -> f64 {
        f64::from((1u32 << self.width) - 1) / 2.0
    }

    pub fn encode(self, value: f64) -> u32 {
        ((value / f64::from(self.size()) + self.middle() + 0.5) as u32).min((1 << self.width) - 1)
    }

    pub fn decode(self, bits: u32) -> f64 {
        (f64::from(bits) - self.middle()) * f64::from(self.size())
    }
}

/// A step's code as a row holds it.
pub(super) fn stored_step(code: u8) -> u16 {
    FIRST_STEP + (u16::from(code) << 4)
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
