//! The smallest encoding. Each animated number is a coarse linear spline plus a residual per
//! frame, in as many bits as that lane needs in that segment of the clip. Any frame can be decoded
//! without those before it.
//!
//! A clip's [`PackedByte`]s are, in order:
//!
//! 1. A little-endian `u32` per segment, and one more: twice the place in these bytes where it
//!    starts, plus 1 if it has a field of [`MAX_WIDTH`].
//! 2. [`KNOT_LEAD`] zeros, then the knots, [`knot_bytes`](PackedKeysRecord::knot_bytes) each. Frame
//!    `f` is `f / knot_spacing` of the way along the straight lines from knot to knot.
//! 3. The segments. Each has a format byte for every lane that has residuals, and then its frames,
//!    which all take the same whole number of bytes.
//! 4. A [`Window`] of zeros.
//!
//! A knot or a frame is one field after another, lowest bit first, lane by lane and row by row.
//! A knot's field stands for [`knot_word`] times [`knot_scale`]. A frame's field `n`, of
//! [`residual_width`] `w`, stands for `n - (2^w - 1) / 2` times [`residual_step`].

use bytemuck::{Pod, Zeroable};

use crate::container::Sections;
use crate::error::{PackError, require};
use crate::layout::{LANES, Part, Row};
use crate::rows::{KeyRow, RowSections, RowTarget, covers};
use crate::section::{Record, Span, Tag};

/// The widest residual: all that a float holds exactly.
pub const MAX_WIDTH: u8 = 24;

/// The most bits that one row takes in a knot.
pub const MAX_KNOT_BITS: usize = 96;

/// How far before a row's first byte in a knot its window starts.
pub const KNOT_LEAD: usize = 3;

/// The length of a [`Chart`]'s origin, to within one part in 3,000.
pub const ORIGIN_LENGTH: f32 = 32_000.0 * 65_536.0;

/// The bytes that the decoder may load to read one row of a knot or a frame.
pub type Window = [u8; 32];

/// A knot's field in the top of a word. Bits 3 to 6 of `code` say which four bytes, and bits 0 to 2
/// how far they are shifted. The fields before it stay below it, which saves masking them and costs
/// nothing, since the encoder rounds it knowing those bits.
#[inline]
pub fn knot_word(code: u16, window: &Window) -> i32 {
    bytemuck::pod_read_unaligned::<i32>(&window[usize::from(code >> 3) % 16..][..4]) << (code % 8)
}

/// What a [`knot_word`] is multiplied by.
#[inline]
pub fn knot_scale(code: u16) -> f32 {
    f32::from_bits(u32::from(code) << 14)
}

/// The low half of a format byte, where 15 stands for [`MAX_WIDTH`].
#[inline]
pub fn residual_width(format: u8) -> u8 {
    if format % 16 == 15 { MAX_WIDTH } else { format % 16 }
}

/// The high half of a format byte raises the lane's `finest` step by that many quarter octaves.
#[inline]
pub fn residual_step(finest: u16, format: u8) -> f32 {
    f32::from_bits((u32::from(finest) + u32::from(format)) << 17)
}

/// How many rotation blocks, or scalar rows, are stored in each way.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Counts {
    /// Not stored: the rest pose, or the identity in an additive clip.
    pub neutral: u32,
    /// Stored once.
    pub constant: u32,
    /// Three [`PackedRow`]s for a rotation block, and one for a scalar row.
    pub animated: u32,
}

/// The keys of one clip. Every list is in this order: neutral, constant and animated rotation
/// blocks, then neutral, constant and animated scalar rows.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct PackedKeysRecord {
    /// Blocks of four rows.
    pub rotations: Counts,
    /// Translation, scale and curve rows.
    pub scalars: Counts,
    /// A [`RowTarget`] per block or row, ascending within each of the six runs.
    pub targets: Span,
    /// [`Row`]s: each constant row's value, and what is added to each animated scalar row.
    pub constants: Span,
    /// The [`KeyRow`]s of a [`Chart`] for each animated rotation block.
    pub charts: Span,
    /// [`PackedRow`]s.
    pub rows: Span,
    /// [`PackedByte`]s.
    pub bytes: Span,
    /// Where in those the first knot starts.
    pub knots_start: u32,
    /// The size of one knot of all rows.
    pub knot_bytes: u32,
    /// How many lanes of all rows have residuals.
    pub residual_lanes: u32,
    /// Frames from one knot to the next; at least 1.
    pub knot_spacing: u16,
    /// Frames in each segment but the last; at least 1.
    pub segment_frames: u16,
}

impl Record for PackedKeysRecord {
    const TAG: Tag = Tag(*b"PCLP");
}

/// How three numbers per lane become a rotation: `normalize(origin) * (2v, 1 - v·v) / (1 + v·v)`,
/// where `v` is the sum of the three axes, each times its number.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Chart {
    /// x and y, then z and w, each pair read as `word` and `word << 16`.
    pub origin: [KeyRow; 2],
    /// The axes' x, y and z, each read as `word`, `word << 16` and `word << 24`, over 2^31.
    pub axes: [KeyRow; 3],
}

/// Eight animated numbers.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct PackedRow {
    /// See [`knot_word`] and [`knot_scale`].
    pub knots: [u16; LANES],
    /// See [`residual_step`].
    pub residual_steps: [u16; LANES],
    /// From this row's window in a knot to the next row's.
    pub knot_bytes: u16,
    /// A bit for each lane that has residuals.
    pub residual_mask: u8,
    /// How many those are.
    pub residual_lanes: u8,
}

impl Record for PackedRow {
    const TAG: Tag = Tag(*b"PROW");
}

/// A byte of key data. Opening a pack never reads it, so the decoder trusts none of it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct PackedByte(pub u8);

impl Record for PackedByte {
    const TAG: Tag = Tag(*b"PKEY");
}

/// The lists of a [`PackedKeysRecord`].
#[derive(Clone, Copy)]
pub struct PackedKeys<'a> {
    /// The counts.
    pub record: &'a PackedKeysRecord,
    /// See [`PackedKeysRecord::targets`].
    pub targets: &'a [RowTarget],
    /// See [`PackedKeysRecord::constants`].
    pub constants: &'a [Row],
    /// See [`PackedKeysRecord::charts`].
    pub charts: &'a [KeyRow],
    /// See [`PackedKeysRecord::rows`].
    pub rows: &'a [PackedRow],
    /// See [`PackedKeysRecord::bytes`].
    pub bytes: &'a [u8],
}

#[derive(Clone, Copy)]
pub(crate) struct PackedSections<'a> {
    records: &'a [PackedKeysRecord],
    rows: &'a [PackedRow],
    bytes: &'a [PackedByte],
}

impl<'a> PackedSections<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self { records: sections.read()?, rows: sections.read()?, bytes: sections.read()? })
    }

    #[inline]
    pub(crate) fn get(
        &self,
        index: u32,
        rows: &'a [Row],
        shared: &RowSections<'a>,
    ) -> Option<PackedKeys<'a>> {
        let record = self.records.get(index as usize)?;
        Some(PackedKeys {
            record,
            targets: shared.targets.get(record.targets.range())?,
            constants: rows.get(record.constants.range())?,
            charts: shared.frames.get(record.charts.range())?,
            rows: self.rows.get(record.rows.range())?,
            bytes: bytemuck::cast_slice(self.bytes.get(record.bytes.range())?),
        })
    }
}

impl PackedKeys<'_> {
    pub(crate) fn check(&self, index: usize, frame_count: u32, part: Part) -> Result<(), PackError> {
        let holds = |holds: bool, cause: &'static str| require::<PackedKeysRecord>(holds, index, cause);
        let record = self.record;
        let (rotations, scalars) = (record.rotations, record.scalars);
        let runs = [rotations, scalars].map(|counts| [counts.neutral, counts.constant, counts.animated]);
        holds(covers(runs, self.targets, part), "its targets don't cover each moving row once")?;
        let lists = self.constants.len()
            == (4 * rotations.constant + scalars.constant + scalars.animated) as usize
            && size_of_val(self.charts) == size_of::<Chart>() * rotations.animated as usize
            && self.rows.len() == (3 * rotations.animated + scalars.animated) as usize;
        holds(lists, "its lists don't match its counts")?;

        let (mut knot_bytes, mut residual_lanes) = (0, 0);
        for row in self.rows {
            holds(row.knots.iter().all(|code| (code >> 3) % 16 <= 12), "a knot lies outside its window")?;
            holds(row.residual_mask.count_ones() == row.residual_lanes.into(), "a row miscounts its lanes")?;
            knot_bytes += u64::from(row.knot_bytes);
            residual_lanes += u32::from(row.residual_lanes);
        }
        let sizes = knot_bytes <= record.knot_bytes.into() && residual_lanes == record.residual_lanes;
        holds(sizes, "its sizes don't match its rows")?;
        holds(record.knot_spacing > 0 && record.segment_frames > 0, "its spans or segments are empty")?;

        let segments = u64::from(frame_count.div_ceil(record.segment_frames.into()));
        let knots = u64::from(frame_count.saturating_sub(1) / u32::from(record.knot_spacing)) + 2;
        let start = u64::from(record.knots_start);
        holds(start == 4 * (segments + 1) + KNOT_LEAD as u64, "its knots don't follow its segments' places")?;
        let least =
            knots.saturating_mul(record.knot_bytes.into()).saturating_add(start + size_of::<Window>() as u64);
        holds(self.bytes.len() as u64 >= least, "its bytes are too few for its frames")
    }
}
