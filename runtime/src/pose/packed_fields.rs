//! Reads the packed encoding's knots and residuals, a row at a time, at two neighbouring frames.

use sinew_formats::records::Position;
use sinew_formats::records::packed::{MAX_WIDTH, PADDING, PackedKeys, PackedRow, knot_weights};

use crate::lanes::Lanes;
use crate::lanes::unpack::EACH_BYTE;

const LOW_HALVES: u64 = 15 * EACH_BYTE;

pub(super) struct Numbers<'a, L> {
    knots: Stream<'a, 3>,
    /// Of the knots, at each frame.
    weights: [[L; 3]; 2],
    residuals: Residuals<'a, 2>,
    /// Where the second frame starts another segment, and so has other widths.
    beyond: Option<Residuals<'a, 1>>,
}

impl<'a, L: Lanes> Numbers<'a, L> {
    #[inline(always)]
    pub(super) fn new(keys: &PackedKeys<'a>, frame_count: u32, position: Position) -> Option<Self> {
        let Position { frame, next, .. } = position;
        let (spacing, length) = (u32::from(keys.record.knot_spacing), u32::from(keys.record.segment_frames));
        let (span, segment) = (frame.checked_div(spacing)?, frame.checked_div(length)?);
        let size = keys.record.knot_bytes as usize;
        let knot = 4 * (frame_count.div_ceil(length) as usize + 1) + span as usize * size;
        let (within, beyond) = (frame % length, next - segment * length == length);
        let per_frame = 1.0 / spacing as f32;
        Some(Self {
            knots: Stream::new(keys.bytes, [knot, knot + size, knot + 2 * size], size)?,
            weights: [
                splat(knot_weights((frame % spacing) as f32 * per_frame)),
                splat(knot_weights((next - span * spacing) as f32 * per_frame)),
            ],
            residuals: Residuals::new(
                keys,
                frame_count,
                segment,
                [within, within + u32::from(next > frame && !beyond)],
            )?,
            beyond: if beyond { Some(Residuals::new(keys, frame_count, segment + 1, [0])?) } else { None },
        })
    }

    /// The numbers of the next row, at both frames.
    #[inline(always)]
    pub(super) fn next(&mut self, row: &PackedRow) -> Option<[L; 2]> {
        let ([a, b, c], middle) = self.knots.next::<L>(u64::from_le_bytes(row.knot_widths))?;
        let step = L::steps(u64::from_le_bytes(row.knot_steps));
        let [from, to] = &self.weights;
        let mut values = self.residuals.next::<L>(row)?;
        if let Some(beyond) = &mut self.beyond {
            [values[1]] = beyond.next::<L>(row)?;
        }
        Some([
            c.mul_add(from[2], b.mul_add(from[1], a.mul_sub(from[0], middle))).mul_add(step, values[0]),
            c.mul_add(to[2], b.mul_add(to[1], a.mul_sub(to[0], middle))).mul_add(step, values[1]),
        ])
    }
}

#[inline(always)]
fn splat<L: Lanes>([a, b, c]: [f32; 3]) -> [L; 3] {
    [L::splat(a), L::splat(b), L::splat(c)]
}

/// `N` frames of one segment.
struct Residuals<'a, const N: usize> {
    /// Starts with the widths and steps of the rows that are still to come.
    formats: &'a [u8],
    frames: Stream<'a, N>,
}

impl<'a, const N: usize> Residuals<'a, N> {
    #[inline(always)]
    fn new(keys: &PackedKeys<'a>, frame_count: u32, segment: u32, frames: [u32; N]) -> Option<Self> {
        let [start, end]: [u32; 2] =
            bytemuck::cast(*keys.bytes.get(4 * segment as usize..)?.first_chunk::<8>()?);
        let length = u32::from(keys.record.segment_frames);
        let first = start.checked_add(keys.record.residual_lanes)?;
        let size = end.checked_sub(first)?.checked_div(length.min(frame_count - segment * length))?;
        let mut starts = [0; N];
        for at in 0..N {
            starts[at] = (first + frames[at] * size) as usize;
        }
        let frames = Stream::new(keys.bytes, starts, size as usize)?;
        Some(Self { formats: keys.bytes.get(start as usize..)?, frames })
    }

    #[inline(always)]
    fn next<L: Lanes>(&mut self, row: &PackedRow) -> Option<[L; N]> {
        let formats = L::deal(self.formats.first_chunk()?, row.residual_mask);
        self.formats = &self.formats[usize::from(row.residual_lanes).min(8)..];
        let widths = formats & LOW_HALVES;
        let widest = (widths + EACH_BYTE) >> 4 & EACH_BYTE;
        let (mut values, middle) = self.frames.next::<L>(widths + widest * u64::from(MAX_WIDTH - 15))?;
        let step = L::steps(u64::from_le_bytes(row.residual_steps).wrapping_add(formats >> 4 & LOW_HALVES));
        for value in &mut values {
            *value = (*value - middle) * step;
        }
        Some(values)
    }
}

/// `N` runs of fields that have the same widths.
struct Stream<'a, const N: usize> {
    /// All of one length, so that one check covers them.
    runs: [&'a [u8]; N],
    bit: usize,
}

impl<'a, const N: usize> Stream<'a, N> {
    #[inline(always)]
    fn new(bytes: &'a [u8], starts: [usize; N], size: usize) -> Option<Self> {
        let mut runs = [bytes; N];
        for at in 0..N {
            runs[at] = bytes.get(starts[at]..)?.get(..size.checked_add(PADDING)?)?;
        }
        Some(Self { runs, bit: 0 })
    }

    /// The next eight fields of each run, and the number that stands for 0 in them.
    #[inline(always)]
    fn next<L: Lanes>(&mut self, widths: u64) -> Option<([L; N], L)> {
        // Each byte becomes the sum of those below it.
        let offsets = ((widths << 8) | (self.bit as u64 % 8)).wrapping_mul(EACH_BYTE);
        let high = (offsets >> 32) as usize & 0x78;
        let fields = L::fields(offsets.wrapping_sub(high as u64 * (EACH_BYTE << 32)), widths);
        let at = self.bit / 8;
        self.bit = 8 * at + ((offsets >> 56) + (widths >> 56)) as usize;
        let mut values = [L::zero(); N];
        for (value, run) in values.iter_mut().zip(self.runs) {
            let window: &[u8; PADDING] = run.get(at..at + PADDING)?.first_chunk()?;
            *value = L::unpack(&fields, window.first_chunk()?, window[high / 8..].first_chunk()?);
        }
        Some((values, L::middle(&fields)))
    }
}
