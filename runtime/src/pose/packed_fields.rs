//! Reads the packed encoding's knots and residuals, some rows at a time, at two neighbouring frames.

use sinew_formats::records::Position;
use sinew_formats::records::packed::{KNOT_LEAD, MAX_WIDTH, PackedKeys, PackedRow};
use sinew_lanes::unpack::{Runs, StackBuffer, Unpack};
use sinew_lanes::{Lanes, Portable};

/// How many rows are unpacked together: a whole number of rotation blocks.
pub(super) const MOST_ROWS: usize = 36;

/// Room for the numbers of some rows, at both frames.
pub(super) type Unpacked<L> = StackBuffer<[L; 2], MOST_ROWS>;

/// A 1 in every byte.
const EACH_BYTE: u64 = u64::MAX / 255;

pub(super) struct Numbers<'a> {
    cursor: Cursor<'a>,
    /// Where the second frame starts another segment, and so has other widths.
    beyond: Option<Cursor<'a>>,
}

impl<'a> Numbers<'a> {
    #[inline(always)]
    pub(super) fn new(keys: &PackedKeys<'a>, frame_count: u32, position: Position) -> Option<Self> {
        let Position { frame, next, .. } = position;
        let length = u32::from(keys.record.segment_frames);
        let crosses = next > frame && frame.checked_rem(length)? + 1 == length;
        Some(Self {
            cursor: Cursor::new(keys, frame_count, frame, next > frame && !crosses)?,
            beyond: if crosses { Some(Cursor::at_start(keys, frame_count, next)?) } else { None },
        })
    }

    /// The numbers of the next `rows`.
    #[inline(always)]
    pub(super) fn read<'s, L: Lanes>(
        &mut self,
        rows: &[PackedRow],
        room: &'s mut Unpacked<L>,
    ) -> &'s [[L; 2]] {
        let numbers = self.cursor.read(rows, room);
        if let Some(beyond) = &mut self.beyond {
            let mut room = Unpacked::<L>::uninit();
            numbers.iter_mut().zip(beyond.read(rows, &mut room)).for_each(|(both, next)| both[1] = next[0]);
        }
        numbers
    }
}

/// Two frames of one segment.
struct Cursor<'a> {
    knots: Runs<'a, 2>,
    /// How far each frame is from the first knot to the second.
    fractions: [f32; 2],
    formats: Runs<'a, 1>,
    frames: Runs<'a, 2>,
    /// Whether a field of the segment is too wide for its row to be read at once.
    wide: bool,
    /// Where the next row starts.
    knot_byte: usize,
    format_byte: usize,
    frame_bit: usize,
}

/// Where the residuals of one row lie in a frame.
#[derive(Clone, Copy)]
struct Place {
    byte: usize,
    /// A byte per lane.
    formats: [u8; 8],
    offsets: [u8; 8],
}

impl<'a> Cursor<'a> {
    /// At `frame`, and at the same again unless it `advances`.
    #[inline(always)]
    fn new(keys: &PackedKeys<'a>, frame_count: u32, frame: u32, advances: bool) -> Option<Self> {
        let record = keys.record;
        let (spacing, length) = (u32::from(record.knot_spacing), u32::from(record.segment_frames));
        let (span, segment) = (frame.checked_div(spacing)?, frame.checked_div(length)?);
        let (knot_size, per_frame) = (record.knot_bytes as usize, 1.0 / spacing as f32);
        let fraction = |frames: u32| if frames == spacing { 1.0 } else { frames as f32 * per_frame };
        let knot = record.knots_start as usize - KNOT_LEAD + span as usize * knot_size;

        let [start, end]: [u32; 2] =
            bytemuck::cast(*keys.bytes.get(4 * segment as usize..)?.first_chunk::<8>()?);
        let first = start / 2 + record.residual_lanes;
        let size = (end / 2).checked_sub(first)?.checked_div(length.min(frame_count - segment * length))?;
        let (from, size) = ((first + frame % length * size) as usize, size as usize);
        Some(Self {
            knots: Runs::new(keys.bytes, knot, knot_size, knot_size)?,
            fractions: [fraction(frame % spacing), fraction(frame % spacing + u32::from(advances))],
            formats: Runs::new(keys.bytes, start as usize / 2, record.residual_lanes as usize, 0)?,
            frames: Runs::new(keys.bytes, from, size, if advances { size } else { 0 })?,
            wide: start % 2 == 1,
            knot_byte: 0,
            format_byte: 0,
            frame_bit: 0,
        })
    }

    /// Few samples cross into another segment.
    #[inline(never)]
    fn at_start(keys: &PackedKeys<'a>, frame_count: u32, frame: u32) -> Option<Self> {
        Self::new(keys, frame_count, frame, false)
    }

    /// A function of its own, so that every sink shares it.
    #[inline(always)]
    fn read<'s, L: Lanes>(&mut self, rows: &[PackedRow], room: &'s mut Unpacked<L>) -> &'s mut [[L; 2]] {
        if self.wide {
            L::kernel(
                #[inline(always)]
                || self.numbers::<L, true>(rows, room),
            )
        } else {
            L::kernel(
                #[inline(always)]
                || self.numbers::<L, false>(rows, room),
            )
        }
    }

    #[inline(always)]
    fn places<'s, L: Lanes, const WIDE: bool>(
        &mut self,
        rows: &[PackedRow],
        room: &'s mut StackBuffer<Place, MOST_ROWS>,
    ) -> &'s [Place] {
        let Self { formats, mut format_byte, mut frame_bit, .. } = *self;
        let places = room.fill(
            rows.iter(),
            #[inline(always)]
            |row| {
                let formats = L::deal(formats.windows(format_byte)[0], row.residual_mask);
                let mut widths = formats & (15 * EACH_BYTE);
                if WIDE {
                    widths += ((widths + EACH_BYTE) >> 4 & EACH_BYTE) * u64::from(MAX_WIDTH - 15);
                }
                // Each byte becomes the sum of itself and those below it.
                let ends = widths.wrapping_mul(EACH_BYTE);
                let offsets = ends - widths + frame_bit as u64 % 8 * EACH_BYTE;
                let byte = frame_bit / 8;
                format_byte += usize::from(row.residual_lanes);
                frame_bit += (ends >> 56) as usize;
                Place { byte, formats: formats.to_le_bytes(), offsets: offsets.to_le_bytes() }
            },
        );
        (self.format_byte, self.frame_bit) = (format_byte, frame_bit);
        places
    }

    #[inline(always)]
    fn numbers<'s, L: Lanes, const WIDE: bool>(
        &mut self,
        rows: &[PackedRow],
        room: &'s mut Unpacked<L>,
    ) -> &'s mut [[L; 2]] {
        let mut room_for_places = StackBuffer::uninit();
        let places = self.places::<L, WIDE>(rows, &mut room_for_places);
        let Self { knots, fractions, frames, mut knot_byte, .. } = *self;
        let numbers = room.fill(
            rows.iter().zip(places),
            #[inline(always)]
            |(row, &Place { byte, formats, offsets })| {
                let (mut numbers, step): ([L; 2], L) = if WIDE {
                    let (residuals, step) = Portable::residuals(row, formats, offsets, frames.windows(byte));
                    (bytemuck::cast(residuals), bytemuck::cast(step))
                } else {
                    L::residuals(row, formats, offsets, frames.windows(byte))
                };
                let ([first, second], scale) = L::knots(row, knots.windows(knot_byte));
                knot_byte += usize::from(row.knot_bytes);
                for (number, fraction) in numbers.iter_mut().zip(fractions) {
                    // Exact at both knots, so a frame on a knot has the same bits from either side.
                    let spline = second.mul_add(L::splat(fraction), first * L::splat(1.0 - fraction));
                    *number = number.mul_add(step, spline * scale);
                }
                numbers
            },
        );
        self.knot_byte = knot_byte;
        numbers
    }
}
