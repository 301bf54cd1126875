//! The smallest encoding. Each animated number is a coarse quadratic B-spline plus a residual per
//! frame, in as many bits as that lane needs in that segment of the clip. Any frame can be decoded
//! without those before it.
//!
//! A clip's [`PackedByte`]s are, in order:
//!
//! 1. A little-endian `u32` per segment, and one more: where in these bytes it starts.
//! 2. The knots, [`knot_bytes`](PackedKeysRecord::knot_bytes) each. Frame `f` takes knots
//!    `f / knot_spacing` and the two after it, by [`knot_weights`].
//! 3. The segments. Each has a byte for every lane that has residuals, and then its frames, which
//!    all take the same whole number of bytes. That byte's low half is the lane's width, where 15
//!    stands for [`MAX_WIDTH`], and its high half is added to the code of the lane's step.
//! 4. [`PADDING`] zeros.
//!
//! A knot or a frame is one field after another, lowest bit first, lane by lane and row by row.
//! A field `n` of `w` bits stands for `(n - (2^w - 1) / 2) * step`, so no bits stand for 0.

use bytemuck::{Pod, Zeroable};

use crate::clip::ClipRecord;
use crate::error::{PackError, require};
use crate::layout::{LANES, Part, Row};
use crate::rows::{KeyRow, RowSections, RowTarget, covers};
use crate::section::{Record, Sections, Span, Tag};

/// The widest field: all that a float holds exactly.
pub const MAX_WIDTH: u8 = 24;

/// How far past a field the decoder may load.
pub const PADDING: usize = 32;

/// The bits of the step whose code is 0, which is 2^-40. Each code adds a quarter of an octave.
pub const FIRST_STEP: u32 = (127 - 40) << 23;

/// The step that a code stands for.
#[inline]
pub fn step(code: u8) -> f32 {
    f32::from_bits(FIRST_STEP + (u32::from(code) << 21))
}

/// The weights of three knots, `fraction` of the way through their span.
#[inline]
pub fn knot_weights(fraction: f32) -> [f32; 3] {
    let (first, last) = (0.5 * (1.0 - fraction) * (1.0 - fraction), 0.5 * fraction * fraction);
    [first, 1.0 - first - last, last]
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
    /// Up to [`MAX_WIDTH`].
    pub knot_widths: [u8; LANES],
    /// See [`step`].
    pub knot_steps: [u8; LANES],
    /// The lowest that a segment can choose. See [`step`].
    pub residual_steps: [u8; LANES],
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
    pub(crate) fn check(&self, clip: &ClipRecord, part: Part) -> Result<(), PackError> {
        let holds =
            |holds: bool, cause: &'static str| require::<PackedKeysRecord>(holds, clip.keys as usize, cause);
        let record = self.record;
        let (rotations, scalars) = (record.rotations, record.scalars);
        let runs = [rotations, scalars].map(|counts| [counts.neutral, counts.constant, counts.animated]);
        holds(covers(runs, self.targets, part), "its targets don't cover each moving row once")?;
        let lists = self.constants.len()
            == (4 * rotations.constant + scalars.constant + scalars.animated) as usize
            && size_of_val(self.charts) == size_of::<Chart>() * rotations.animated as usize
            && self.rows.len() == (3 * rotations.animated + scalars.animated) as usize;
        holds(lists, "its lists don't match its counts")?;

        let (mut knot_bits, mut residual_lanes) = (0, 0);
        for row in self.rows {
            holds(row.knot_widths.iter().all(|&width| width <= MAX_WIDTH), "a knot is too wide")?;
            holds(row.residual_mask.count_ones() == row.residual_lanes.into(), "a row miscounts its lanes")?;
            knot_bits += row.knot_widths.iter().map(|&width| u32::from(width)).sum::<u32>();
            residual_lanes += u32::from(row.residual_lanes);
        }
        let sizes = record.knot_bytes == knot_bits.div_ceil(8) && record.residual_lanes == residual_lanes;
        holds(sizes, "its sizes don't match its rows")?;
        holds(record.knot_spacing > 0 && record.segment_frames > 0, "its spans or segments are empty")?;

        let segments = u64::from(clip.frame_count.div_ceil(record.segment_frames.into()));
        let knots = u64::from(clip.frame_count.saturating_sub(1) / u32::from(record.knot_spacing)) + 3;
        let least = 4 * (segments + 1) + knots * u64::from(record.knot_bytes) + PADDING as u64;
        holds(self.bytes.len() as u64 >= least, "its bytes are too few for its frames")
    }
}
