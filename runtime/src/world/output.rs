//! Where matrices go in the caller's buffer, and getting them there.
//!
//! A crowd's output is far larger than any cache, so writing it takes about as long as computing it.
//! To do both at once, a batch is staged, and then written out a few lines at a time while the next
//! batch is computed. Each byte is written once, in order, and never read.

use core::ops::Range;

use sinew_formats::records::LANES;

use super::def::{CrowdDef, OutputSpace, Writes};
use super::{CharacterId, World};
use crate::error::Result;
use crate::lanes::Lanes;
use crate::pose::finish::Background;

const CACHE_LINE: usize = 64;

/// An output larger than this would push everything else out of the last-level cache.
const STREAM_FROM: usize = 4 << 20;

/// The shape of a crowd's output. Sizes are in bytes.
#[derive(Clone, Copy)]
pub(super) struct Output {
    start: usize,
    character_stride: usize,
    character_size: usize,
    matrix_stride: usize,
    matrix_size: usize,
    /// In quads, from one lane to the next.
    pub(super) staging_stride: usize,
    /// Whether a character's staged bytes are exactly its output.
    verbatim: bool,
    pub(super) streamed: bool,
    pub(super) space: OutputSpace,
}

/// An odd number of cache lines, so that the eight lanes fall into different sets of the cache.
pub(super) fn staging_stride(crowd: &CrowdDef) -> usize {
    let layout = &crowd.output.layout;
    ((layout.matrix_count(crowd.pack.skeleton()) * layout.format.size()).div_ceil(CACHE_LINE) | 1)
        * (CACHE_LINE / 16)
}

impl Output {
    /// Starts on the first cache line from byte `after`. `total` is the size of all crowds' matrices.
    pub(super) fn new(crowd: &CrowdDef, after: usize, total: usize) -> Self {
        let (layout, writes) = (&crowd.output.layout, crowd.output.writes);
        Self {
            start: after.next_multiple_of(CACHE_LINE),
            character_stride: crowd.character_stride(),
            character_size: crowd.character_size(),
            matrix_stride: layout.step(),
            matrix_size: layout.format.size(),
            staging_stride: staging_stride(crowd),
            verbatim: false,
            streamed: writes == Writes::Streamed || (writes == Writes::Automatic && total > STREAM_FROM),
            space: crowd.output.space,
        }
    }

    /// Takes the staging slot of each matrix.
    pub(super) fn note_slots(&mut self, slots: &[u32]) {
        self.verbatim =
            self.matrix_stride == self.matrix_size && slots.iter().copied().eq(0..slots.len() as u32);
    }

    /// The bytes of these slots in the caller's buffer, with the gaps after them.
    pub(super) fn range(&self, slots: Range<usize>) -> Range<usize> {
        self.start + slots.start * self.character_stride..self.start + slots.end * self.character_stride
    }

    /// The bytes of a chunk's character number `index`, among the chunk's.
    #[inline]
    pub(super) fn within_chunk(&self, index: usize) -> Range<usize> {
        index * self.character_stride..index * self.character_stride + self.character_size
    }
}

/// The characters of a batch, by their numbers in the chunk.
#[derive(Clone, Copy, Default)]
pub(super) struct Members {
    pub(super) indices: [u16; LANES],
    pub(super) count: usize,
}

impl Members {
    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = usize> {
        self.indices.iter().take(self.count).map(|&index| index.into())
    }
}

/// Writes out a staged batch.
pub(super) struct Drain<'j> {
    output: &'j Output,
    slots: &'j [u32],
    staging: &'j [u8],
    members: Members,
    chunk: &'j mut [u8],
    lane: usize,
    /// Bytes of that lane's output already written.
    written: usize,
}

impl<'j> Drain<'j> {
    /// `chunk` is the chunk's part of the caller's buffer.
    #[inline]
    pub(super) fn new(
        output: &'j Output,
        slots: &'j [u32],
        staging: &'j [[f32; 4]],
        members: Members,
        chunk: &'j mut [u8],
    ) -> Self {
        Self { output, slots, staging: bytemuck::cast_slice(staging), members, chunk, lane: 0, written: 0 }
    }

    /// Writes whatever is left.
    #[inline(always)]
    pub(super) fn complete<L: Lanes>(mut self) {
        L::kernel(
            #[inline(always)]
            move || {
                while self.lane < self.members.count {
                    if self.output.verbatim {
                        self.write_some::<L>(self.output.character_size);
                    } else {
                        self.write_scattered::<L>();
                    }
                }
            },
        );
    }

    /// The current lane's place in the caller's buffer, and its staged matrices.
    #[inline(always)]
    fn lane_bytes(&mut self) -> (&mut [u8], &'j [u8]) {
        let index = self.members.indices[self.lane % LANES].into();
        let to = self.chunk.get_mut(self.output.within_chunk(index)).unwrap_or_default();
        (to, self.staging.get(self.lane * self.output.staging_stride * 16..).unwrap_or_default())
    }

    /// About `quota` bytes of the current lane, up to the end of a cache line.
    #[inline(always)]
    fn write_some<L: Lanes>(&mut self, quota: usize) {
        let (start, streamed) = (self.written, self.output.streamed);
        let (to, from) = self.lane_bytes();
        let (size, misalignment) = (to.len(), to.as_ptr().addr() % CACHE_LINE);
        let end = ((misalignment + start + quota).next_multiple_of(CACHE_LINE) - misalignment).min(size);
        if let (Some(to), Some(from)) = (to.get_mut(start..end), from.get(start..end)) {
            copy::<L>(to, from, streamed);
        }
        (self.lane, self.written) = if end == size { (self.lane + 1, 0) } else { (self.lane, end) };
    }

    /// The current lane, a matrix at a time.
    #[inline(always)]
    fn write_scattered<L: Lanes>(&mut self) {
        let (Output { matrix_stride, matrix_size, streamed, .. }, slots) = (*self.output, self.slots);
        let (to, from) = self.lane_bytes();
        for (to, &slot) in to.chunks_mut(matrix_stride.max(1)).zip(slots) {
            let staged = slot as usize * matrix_size;
            if let (Some(to), Some(from)) =
                (to.get_mut(..matrix_size), from.get(staged..staged + matrix_size))
            {
                // A streamed store that leaves part of a line unwritten is slower than a cached one.
                copy::<L>(to, from, streamed && matrix_stride == matrix_size);
            }
        }
        self.lane += 1;
    }
}

impl Background for Drain<'_> {
    /// A joint's worth, and a line more, to be done before the joints are.
    #[inline(always)]
    fn step<L: Lanes>(&mut self) {
        if self.lane < self.members.count && self.output.verbatim {
            self.write_some::<L>(LANES * self.output.matrix_size + CACHE_LINE);
        }
    }
}

/// Both have the same length.
#[inline(always)]
fn copy<L: Lanes>(to: &mut [u8], from: &[u8], streamed: bool) {
    if streamed { L::stream(to, from) } else { to.copy_from_slice(from) }
}

impl World<'_> {
    /// The bytes that a frame's output buffer needs. Crowds follow one another, each starting on a
    /// multiple of 64, with a place for every slot. A buffer aligned to 64 is written fastest.
    pub fn output_size(&self) -> usize {
        self.crowds.last().map_or(0, |crowd| crowd.output.range(0..crowd.capacity).end)
    }

    /// Where a character's matrices lie in the output buffer, for as long as it lives.
    pub fn output_range(&self, id: CharacterId) -> Result<Range<usize>> {
        let place = self.place(id)?;
        let output = &self.crowds[place.crowd].output;
        let start = output.range(place.slot..place.slot).start;
        Ok(start..start + output.character_size)
    }
}
