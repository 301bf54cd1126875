//! The encoding that is fastest to decode: each rotation block or scalar row of a clip is a
//! constant, 16 bits a lane, or plain floats. Frames follow one another, so a sample reads two
//! adjacent runs of bytes.

use bytemuck::{Pod, Zeroable};

use crate::container::Sections;
use crate::error::{PackError, require};
use crate::layout::{LANES, Part, Row};
use crate::section::{Record, Span, Tag};

/// How many rotation blocks, or scalar rows, are stored in each way.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct RowCounts {
    /// Stored once.
    pub constant: u32,
    /// 16 bits a lane and frame.
    pub quantized: u32,
    /// A float a lane and frame.
    pub float: u32,
}

/// The keys of one clip. Every list is in this order: constant, quantized and float rotation
/// blocks, then constant, quantized and float scalar rows.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct RowKeysRecord {
    /// Blocks of four rows. Keys have unit length, and each is in the same hemisphere as the one before.
    pub rotations: RowCounts,
    /// Translation, scale and curve rows.
    pub scalars: RowCounts,
    /// A [`RowTarget`] per block or row, ascending within each of the six runs.
    pub targets: Span,
    /// [`Row`]s: each constant row's value, and each quantized row's scale and then its offset.
    pub constants: Span,
    /// [`KeyRow`]s, [`rows_per_frame`](Self::rows_per_frame) for each frame.
    pub frames: Span,
}

impl Record for RowKeysRecord {
    const TAG: Tag = Tag(*b"RCLP");
}

impl RowKeysRecord {
    /// The [`KeyRow`]s in one frame.
    #[inline]
    pub fn rows_per_frame(&self) -> usize {
        let (rotations, scalars) = (self.rotations, self.scalars);
        2 * rotations.quantized as usize
            + 4 * rotations.float as usize
            + scalars.quantized.div_ceil(2) as usize
            + scalars.float as usize
    }
}

/// The first row of the pose that a block or row decodes to.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct RowTarget(pub u32);

impl Record for RowTarget {
    const TAG: Tag = Tag(*b"RTGT");
}

/// A word per lane: a float's bits, or two quantized rows.
///
/// The first of the two is `word as f32 * scale + offset`, and the second
/// `(word << 16) as f32 * scale + offset`. The first is read with the second still below it, which
/// saves an instruction and costs nothing, since the encoder rounds it knowing those bits.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct KeyRow(pub [i32; LANES]);

impl Record for KeyRow {
    const TAG: Tag = Tag(*b"RKEY");
}

/// The lists of a [`RowKeysRecord`].
#[derive(Clone, Copy)]
pub struct RowKeys<'a> {
    /// The counts.
    pub record: &'a RowKeysRecord,
    /// See [`RowKeysRecord::targets`].
    pub targets: &'a [RowTarget],
    /// See [`RowKeysRecord::constants`].
    pub constants: &'a [Row],
    /// See [`RowKeysRecord::frames`].
    pub frames: &'a [KeyRow],
}

#[derive(Clone, Copy)]
pub(crate) struct RowSections<'a> {
    records: &'a [RowKeysRecord],
    pub(crate) targets: &'a [RowTarget],
    pub(crate) frames: &'a [KeyRow],
}

impl<'a> RowSections<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self { records: sections.read()?, targets: sections.read()?, frames: sections.read()? })
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: u32, rows: &'a [Row]) -> Option<RowKeys<'a>> {
        let record = self.records.get(index as usize)?;
        Some(RowKeys {
            record,
            targets: self.targets.get(record.targets.range())?,
            constants: rows.get(record.constants.range())?,
            frames: self.frames.get(record.frames.range())?,
        })
    }
}

impl RowKeys<'_> {
    pub(crate) fn check(&self, index: usize, frame_count: u32, part: Part) -> Result<(), PackError> {
        let holds = |holds: bool, cause: &'static str| require::<RowKeysRecord>(holds, index, cause);
        let (rotations, scalars) = (self.record.rotations, self.record.scalars);
        let runs = [rotations, scalars].map(|counts| [counts.constant, counts.quantized, counts.float]);
        holds(covers(runs, self.targets, part), "its targets don't cover each moving row once")?;
        let constants =
            4 * (rotations.constant + 2 * rotations.quantized) + scalars.constant + 2 * scalars.quantized;
        holds(self.constants.len() == constants as usize, "its constants don't match its counts")?;
        let frames = self.record.rows_per_frame() as u64 * u64::from(frame_count);
        holds(self.frames.len() as u64 == frames, "its keys don't match its frames")
    }
}

/// Whether three runs of rotation blocks and three of scalar rows, of these lengths, are exactly `part`.
pub(crate) fn covers([rotations, scalars]: [[u32; 3]; 2], mut targets: &[RowTarget], part: Part) -> bool {
    take_cover(rotations, &mut targets, (0..part.translation_start()).step_by(4))
        && take_cover(scalars, &mut targets, part.translation_start()..part.rows())
        && targets.is_empty()
}

/// Takes three ascending runs off `targets`, and tells whether together they are exactly `rows`.
fn take_cover(counts: [u32; 3], targets: &mut &[RowTarget], mut rows: impl Iterator<Item = usize>) -> bool {
    let [Some(first), Some(second), Some(third)] = counts.map(|count| targets.split_off(..count as usize))
    else {
        return false;
    };
    let mut runs = [first, second, third];
    let mut take = |row: usize| {
        let run = runs.iter_mut().find(|run| run.first().is_some_and(|target| target.0 as usize == row));
        run.and_then(|run| run.split_off_first()).is_some()
    };
    rows.all(&mut take) && runs.iter().all(|run| run.is_empty())
}
