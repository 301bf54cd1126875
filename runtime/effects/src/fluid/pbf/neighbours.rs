//! Each particle's list of those within a cell's length of it.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_lanes::{Lanes, Vec3};

use crate::fluid::cells::{LANE_NUMBERS, read};
use crate::fluid::drops::{PLACE, Sorter, load};
use crate::fluid::sample::integers;

/// Particles at rest have about 31. Any more than these are left out.
const MOST: usize = 56;
/// So many of three cells in a row are looked at, which bounds the work on a heap of particles.
const MOST_SEEN: usize = 96;
/// The squared distance within which a particle is listed. It would hardly be felt beyond.
const LISTED: f32 = 0.94;

pub(super) type Quad = [f32; 4];

/// For each byte, the numbers of the bits that are set.
static SET_BITS: [[u32; LANES]; 256] = {
    let (mut table, mut byte) = ([[0; LANES]; 256], 0);
    while byte < 256 {
        let (mut rest, mut count): (usize, _) = (byte, 0);
        while rest != 0 {
            (table[byte][count], rest, count) = (rest.trailing_zeros(), rest & (rest - 1), count + 1);
        }
        byte += 1;
    }
    table
};

/// Those of one block. Each particle is among its own, and shorter lists are filled up with one that is far from all.
#[derive(Clone, Copy)]
pub(super) struct Neighbours {
    lists: [[u32; MOST + LANES]; LANES],
    longest: usize,
    /// All ones for a particle whose list is full.
    pub(super) is_jammed: Row,
}

impl Neighbours {
    pub(super) const NONE: Self =
        Self { lists: [[0; MOST + LANES]; LANES], longest: 0, is_jammed: Row([0.0; LANES]) };

    #[inline(always)]
    pub(super) fn longest(&self) -> usize {
        self.longest.min(MOST)
    }

    /// The `quads` of each particle's neighbour number `rank`. The last of `quads` is the far one's.
    #[inline(always)]
    pub(super) fn gather<L: Lanes>(&self, rank: usize, quads: &[Quad]) -> Option<(Vec3<L>, L)> {
        let (mut picked, last) = ([quads.first()?; LANES], quads.len() - 1);
        for (picked, list) in picked.iter_mut().zip(&self.lists) {
            *picked = &quads[last.min(list[rank] as usize)];
        }
        let [x, y, z, w] = L::gather(picked);
        Some((Vec3 { x, y, z }, w))
    }

    /// For a `block` of sorted particles, whose coordinates are all in `columns`, with a row to spare.
    #[inline(always)]
    pub(super) fn find<L: Lanes>(
        &mut self,
        block: &[Row],
        sorter: &Sorter,
        columns: [&[f32]; 3],
    ) -> Option<()> {
        let places = load::<L>(block, PLACE)?;
        let (buckets, [x, y, z], [_, row, plane]) =
            (integers(sorter.bucket_of(places)), places.rows(), sorter.strides);
        let mut counts = [0; LANES];
        for (lane, (list, count)) in self.lists.iter_mut().zip(&mut counts).enumerate() {
            let own = Vec3::<L>::splat([x.0[lane], y.0[lane], z.0[lane]]);
            let lowest = (buckets[lane] as usize).checked_sub(1 + row + plane)?;
            for first in [
                0,
                row,
                2 * row,
                plane,
                plane + row,
                plane + 2 * row,
                2 * plane,
                2 * plane + row,
                2 * plane + 2 * row,
            ] {
                let run = sorter.within(lowest + first..lowest + first + 3);
                let (mut next, end) = (run.start, run.end.min(run.start + MOST_SEEN));
                while next < end {
                    let mut others = [L::zero(); 3];
                    for (other, column) in others.iter_mut().zip(columns) {
                        *other = read(column.get(next..)?.first_chunk()?);
                    }
                    let apart = crate::fluid::cells::vector(others) - own;
                    let is_in_run = L::load(&LANE_NUMBERS).less(L::splat((end - next) as i32 as f32));
                    let near = (apart.dot(apart).less(L::splat(LISTED)) & is_in_run).bits();
                    let slots: &mut [u32; LANES] = list.get_mut(*count..)?.first_chunk_mut()?;
                    for (slot, bit) in slots.iter_mut().zip(&SET_BITS[near as usize]) {
                        *slot = next as u32 + bit;
                    }
                    (*count, next) = (MOST.min(*count + near.count_ones() as usize), next + LANES);
                }
            }
        }
        self.is_jammed = bytemuck::cast(counts.map(|count| if count == MOST { u32::MAX } else { 0 }));
        self.longest = counts.into_iter().max()?;
        for (list, count) in self.lists.iter_mut().zip(counts) {
            list.get_mut(count..self.longest)?.fill(u32::MAX);
        }
        Some(())
    }
}
