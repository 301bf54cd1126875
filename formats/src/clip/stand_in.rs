//! Streaming. Each clip of a streamed pack has a small, coarse stand-in, which plays while its own keys are on disk.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{Clip, ClipRecord, ClipSections, Encoding, Keys};
use crate::error::{PackError, require};
use crate::pack::Pack;
use crate::section::sections;

const SMALLEST_PAGE: usize = 4 << 10;
const LARGEST_PAGE: usize = 16 << 10;

/// The stand-in of the clip with the same index. It has keys, but no motion data.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct StandInRecord(pub ClipRecord);

sections!(required: false; StandInRecord b"CSTN");

impl ClipSections<'_> {
    pub(super) fn check_stand_ins(&self) -> Result<(), PackError> {
        let is_whole = self.stand_ins.is_empty() || self.stand_ins.len() == self.records.len();
        require::<StandInRecord>(is_whole, 0, "there isn't one per clip")?;
        self.stand_ins
            .iter()
            .enumerate()
            .try_for_each(|(index, it)| Clip { all: self, record: &it.0 }.check(index))
    }
}

impl Clip<'_> {
    #[doc(hidden)]
    pub fn stand_in(&self) -> Option<Self> {
        self.all.stand_ins.get(self.index()).map(|stand_in| Self { record: &stand_in.0, ..*self })
    }
}

impl Pack<'_> {
    /// Whether it was baked for streaming, so that its clips can play while their keys aren't in memory.
    pub fn is_streamed(&self) -> bool {
        self.clip(0).is_some_and(|clip| clip.stand_in().is_some())
    }

    /// The pack's bytes that only a resident clip needs. They are none unless the pack is streamed.
    pub fn streamed_bytes(&self, clip: usize) -> Range<usize> {
        let keys: &[u8] = match self.clip(clip).filter(|_| self.is_streamed()).and_then(|clip| clip.keys()) {
            Some(Keys::Rows(keys)) => bytemuck::cast_slice(keys.frames),
            Some(Keys::Packed(keys)) => keys.bytes,
            None => &[],
        };
        let start = if keys.is_empty() { 0 } else { keys.as_ptr().addr() - self.bytes().as_ptr().addr() };
        start..start + keys.len()
    }

    /// Reads a byte of each page of `bytes`, so that the system brings them in.
    #[doc(hidden)]
    pub fn touch(&self, bytes: Range<usize>) {
        let bytes = self.bytes().get(bytes).unwrap_or_default();
        core::hint::black_box(
            bytes.iter().step_by(SMALLEST_PAGE).chain(bytes.last()).fold(0, |sum, byte| sum ^ byte),
        );
    }

    /// The pages that lie wholly within `bytes`, if there are any.
    #[doc(hidden)]
    pub fn whole_pages(&self, bytes: Range<usize>) -> Option<Range<usize>> {
        let end = bytes.end.min(self.bytes().len()) / LARGEST_PAGE * LARGEST_PAGE;
        Some(bytes.start.checked_next_multiple_of(LARGEST_PAGE)?..end).filter(|pages| !pages.is_empty())
    }

    /// All its other bytes, in ascending runs. They must be in memory before the pack is opened.
    pub fn resident_bytes(&self) -> impl Iterator<Item = Range<usize>> {
        // In the order of their sections.
        let streamed = [Encoding::Packed, Encoding::Rows].into_iter().flat_map(move |encoding| {
            let clips =
                self.clips().enumerate().filter(move |(_, clip)| clip.record.encoding == encoding as u16);
            clips.map(|(index, _)| self.streamed_bytes(index))
        });
        let (mut end, size) = (0, self.bytes().len());
        let gaps = streamed.chain(core::iter::once(size..size)).map(move |keys| {
            let gap = end..keys.start;
            end = end.max(keys.end);
            gap
        });
        gaps.filter(|gap| !gap.is_empty())
    }
}
