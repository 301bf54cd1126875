//! Which bytes of a streamed pack must stay in memory, and which may come and go.

use core::ops::Range;

use super::Pack;
use crate::clip::Keys;

const SMALLEST_PAGE: usize = 4 << 10;
const LARGEST_PAGE: usize = 16 << 10;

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
        let streamed = [true, false].into_iter().flat_map(move |is_packed| {
            let clips = self
                .clips()
                .enumerate()
                .filter(move |(_, clip)| matches!(clip.keys(), Some(Keys::Packed(_))) == is_packed);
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
