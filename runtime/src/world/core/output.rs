//! Where matrices go in the caller's buffer, and getting them there. Each byte is written once, and never read.
//!
//! Mostly a batch writes its eight characters directly, a cache line of each at a time. Layouts with
//! gaps or repeats, and streamed output that isn't aligned to lines, are staged and then copied in order.

use core::ops::Range;

use sinew_formats::records::LANES;
use sinew_lanes::{Invariant, LINE, Lanes};

use super::CharacterId;
use crate::error::Result;
use crate::pose::MatrixLayout;
use crate::pose::destination::Destination;
use crate::world::World;
use crate::world::def::{CrowdDef, OutputSpace, Writes};

/// An output larger than this would push everything else out of the last-level cache.
const STREAM_FROM: usize = 4 << 20;

const HAS_A_PLACE: &str = "a chunk's output has a place for each of its slots";

/// The shape of a crowd's output. Sizes are in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Output {
    start: usize,
    character_stride: usize,
    character_size: usize,
    /// The size, and any padding that may be written.
    writable_size: usize,
    matrix_stride: usize,
    matrix_size: usize,
    staged_size: usize,
    /// Whether the matrices have neither gaps nor repeats.
    compact: bool,
    writes: Writes,
    pub(crate) streamed: bool,
    pub(crate) space: OutputSpace,
}

/// The characters of a batch, by their ascending numbers in the chunk.
#[derive(Clone, Copy, Default)]
pub(crate) struct Members {
    pub(crate) indices: [u16; LANES],
    pub(crate) count: usize,
}

impl Members {
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        self.indices.iter().take(self.count).map(|&index| index.into())
    }
}

/// The bytes from one character to the next when the caller leaves it open: whole matrices and,
/// where those have no gaps, whole cache lines.
pub(crate) fn automatic_stride(matrices: usize, matrix_stride: usize) -> usize {
    matrices.next_multiple_of(if matrix_stride == 48 { 4 } else { 1 }).saturating_mul(matrix_stride)
}

/// Of one lane. An odd number of cache lines, so that the lanes fall into different sets of the cache.
pub(crate) fn staged_size(crowd: &CrowdDef) -> usize {
    let layout = &crowd.output.layout;
    ((layout.matrix_count(crowd.pack.skeleton()) * layout.format.size()).div_ceil(LINE) | 1) * LINE
}

impl Output {
    /// Starts on the first cache line from byte `after`. `total` is the size of all crowds' matrices.
    pub(crate) fn new(crowd: &CrowdDef, layout: &MatrixLayout, after: usize, total: usize) -> Self {
        let (size, writes) = (layout.size(crowd.pack.skeleton()), crowd.output.writes);
        let padded = crowd.output.character_stride == 0;
        Self {
            start: after.next_multiple_of(LINE),
            character_stride: crowd.character_stride(),
            character_size: size,
            writable_size: if padded { crowd.character_stride() } else { size },
            matrix_stride: layout.step(),
            matrix_size: layout.format.size(),
            staged_size: staged_size(crowd),
            compact: layout.step() == layout.format.size(),
            writes,
            streamed: writes == Writes::Streamed || (writes == Writes::Automatic && total > STREAM_FROM),
            space: crowd.output.space,
        }
    }

    /// Takes, for each matrix, the first that has the same joint.
    pub(crate) fn note_repeats(&mut self, firsts: &[u32]) {
        self.compact &= firsts.iter().copied().eq(0..firsts.len() as u32);
    }

    /// The bytes of these slots in the caller's buffer, with the gaps after them.
    pub(crate) fn range(&self, slots: Range<usize>) -> Range<usize> {
        self.start + slots.start * self.character_stride..self.start + slots.end * self.character_stride
    }

    /// The bytes of a chunk's character number `index`, among the chunk's.
    #[inline]
    pub(crate) fn within_chunk(&self, index: usize) -> Range<usize> {
        index * self.character_stride..index * self.character_stride + self.character_size
    }

    /// Whether batches must be staged on their way to `chunk`, a chunk's part of the caller's buffer.
    #[inline]
    pub(crate) fn needs_staging(&self, chunk: &[u8]) -> bool {
        let aligned = (chunk.as_ptr().addr() | self.character_stride).is_multiple_of(LINE);
        !self.compact || (self.writes == Writes::Streamed && !aligned)
    }

    /// The members' own places in `chunk`.
    #[inline]
    pub(crate) fn direct<'j>(&self, members: &Members, mut chunk: &'j mut [u8]) -> Destination<'j> {
        let (mut lanes, mut passed) = (<[&mut [u8]; LANES]>::default(), 0);
        for (lane, index) in lanes.iter_mut().zip(members.iter()) {
            let start = index * self.character_stride;
            let taken = chunk.split_off_mut(..start - passed + self.writable_size);
            *lane = taken.and_then(|taken| taken.get_mut(start - passed..)).because(HAS_A_PLACE);
            passed = start + self.writable_size;
        }
        Destination { lanes, streamed: self.streamed }
    }

    #[inline]
    pub(crate) fn staged<'j>(&self, staging: &'j mut [u8]) -> Destination<'j> {
        let mut lanes = staging.chunks_mut(self.staged_size.max(1));
        Destination {
            lanes: [(); LANES].map(|()| lanes.next().because("a worker can stage eight characters")),
            streamed: false,
        }
    }

    /// Copies a staged batch to the members' places in `chunk`.
    #[inline(always)]
    pub(crate) fn copy_staged<L: Lanes>(
        &self,
        firsts: &[u32],
        staging: &[u8],
        members: &Members,
        chunk: &mut [u8],
    ) {
        let size = self.matrix_size;
        // A streamed store that leaves part of a line unwritten is slower than a cached one.
        let streamed = self.streamed && self.matrix_stride == size;
        for (index, from) in members.iter().zip(staging.chunks(self.staged_size.max(1))) {
            let to = chunk.get_mut(self.within_chunk(index)).because(HAS_A_PLACE);
            if self.compact {
                L::stream(to, from);
                continue;
            }
            for (to, &first) in to.chunks_mut(self.matrix_stride.max(1)).zip(firsts) {
                let from = from.get(first as usize * size..).and_then(|from| from.get(..size));
                match (to.get_mut(..size), from) {
                    (Some(to), Some(from)) if streamed => L::stream(to, from),
                    (Some(to), Some(from)) => to.copy_from_slice(from),
                    _ => {}
                }
            }
        }
    }
}

impl World<'_> {
    pub(crate) fn matrices_size(&self) -> usize {
        self.core.crowds.last().map_or(0, |crowd| crowd.output.range(0..crowd.capacity).end)
    }

    /// Where a character's matrices lie in the output buffer, for as long as it lives.
    /// # Errors
    /// If `id` is stale.
    pub fn output_range(&self, id: CharacterId) -> Result<Range<usize>> {
        let place = self.core.place(id)?;
        let output = &self.core.crowds[place.crowd].output;
        let start = output.range(place.slot..place.slot).start;
        Ok(start..start + output.character_size)
    }
}
