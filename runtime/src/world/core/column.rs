//! One feature's state for every character. Each crowd has its own number of values per character,
//! which is 0 where it doesn't use the feature.

use core::ops::Range;

use bytemuck::Pod;
use sinew_jobs::{Arena, Divided, Exclusive, Lent, Partition};
use sinew_lanes::Invariant;

use super::crowd::chunks;
use super::{CLAIM_FAILED, Chunk, Part, Place, Reader, Writer, chunk_count};
use crate::error::Result;
use crate::world::def::{CrowdDef, WorldDef};

const IN_CROWD: &str = "a place is within its crowd's capacity";
const IN_COLUMN: &str = "the crowds' extents add up to the column";
const IN_CHUNK: &str = "a character's number is within its chunk";

#[derive(Clone, Copy, Default)]
struct Extent {
    start: usize,
    stride: usize,
}

impl Extent {
    #[inline]
    fn range(self, slots: Range<usize>) -> Range<usize> {
        self.start + slots.start * self.stride..self.start + slots.end * self.stride
    }
}

pub(crate) struct Column<'a, T> {
    values: Divided<'a, T>,
    crowds: &'a [Extent],
}

impl<'a, T> Column<'a, T> {
    pub(crate) fn carve(
        arena: &mut Arena<'a>,
        def: &WorldDef,
        stride: impl Fn(&CrowdDef) -> usize,
        initial: T,
    ) -> Self
    where
        T: Copy,
    {
        Self::carve_with(arena, def, stride, || initial)
    }

    pub(crate) fn carve_with(
        arena: &mut Arena<'a>,
        def: &WorldDef,
        stride: impl Fn(&CrowdDef) -> usize,
        initial: impl Fn() -> T,
    ) -> Self {
        let len = |crowd: &CrowdDef| stride(crowd).saturating_mul(crowd.capacity as usize);
        let mut end: usize = 0;
        let crowds = arena.slice(def.crowds.len(), |index| {
            let extent = Extent { start: end, stride: stride(&def.crowds[index]) };
            end = end.saturating_add(len(&def.crowds[index]));
            extent
        });
        let total = def.crowds.iter().map(len).fold(0, usize::saturating_add);
        let partition = Partition::carve(arena, if total == 0 { 0 } else { chunk_count(def) });
        // The slices are empty while the arena only measures.
        let ranges = chunks(def).map_while(|chunk| Some(crowds.get(chunk.crowd)?.range(chunk.slots())));
        Self { values: Divided::new(partition, arena.slice(total, |_| initial()), ranges), crowds }
    }

    /// One character's values.
    #[inline]
    pub(crate) fn row(&self, place: Place) -> &[T] {
        self.values.get(self.range_of(place)).because(IN_CROWD)
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, place: Place) -> &mut [T] {
        let range = self.range_of(place);
        self.values.get_mut(range).because(IN_CROWD)
    }

    /// Where one character's values lie among [`all_mut`](Self::all_mut).
    pub(crate) fn range_of(&self, place: Place) -> Range<usize> {
        self.extent(place.crowd).range(place.slot..place.slot + 1)
    }

    pub(crate) fn all_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// The values of a whole crowd.
    pub(crate) fn of_crowd(&self, crowd: usize) -> &[T] {
        self.values.get(self.crowd_range(crowd)).because(IN_COLUMN)
    }

    pub(crate) fn of_crowd_mut(&mut self, crowd: usize) -> &mut [T] {
        let range = self.crowd_range(crowd);
        self.values.get_mut(range).because(IN_COLUMN)
    }

    fn crowd_range(&self, crowd: usize) -> Range<usize> {
        self.extent(crowd).start..self.crowds.get(crowd + 1).map_or(self.values.len(), |next| next.start)
    }

    /// In bytes.
    pub(crate) fn row_size(&self, crowd: usize) -> usize {
        self.extent(crowd).stride * size_of::<T>()
    }

    /// Lends the values to a frame's jobs, chunk by chunk.
    #[inline(always)]
    pub(crate) fn share(&mut self) -> SharedColumn<'_, T> {
        SharedColumn(self.values.lend())
    }

    #[inline]
    fn extent(&self, crowd: usize) -> Extent {
        extent(self.crowds, crowd)
    }
}

impl<T: Pod> Column<'_, T> {
    pub(crate) fn save(&self, part: Part, out: &mut Writer) {
        if let Part::Character(place) = part {
            out.put(self.row(place));
        }
    }

    pub(crate) fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        let Part::Character(place) = part else { return Ok(()) };
        from.fill(self.row_mut(place))
    }

    /// Sets one character's values to zero.
    pub(crate) fn clear(&mut self, place: Place) {
        bytemuck::fill_zeroes(self.row_mut(place));
    }
}

#[inline]
fn extent(crowds: &[Extent], crowd: usize) -> Extent {
    crowds.get(crowd).copied().because("a crowd's index is checked where it enters the world")
}

/// A column during a frame.
pub(crate) struct SharedColumn<'f, T>(&'f Lent<'f, T>);

impl<T> SharedColumn<'_, T> {
    /// The values of one chunk. The edges keep two jobs from asking for one chunk at once.
    #[inline(always)]
    pub(crate) fn claim(&self, chunk: &Chunk) -> Result<Cells<'_, T>> {
        if self.0.is_empty(chunk.index) {
            return Ok(Cells { values: None, stride: 0 });
        }
        let values = self.0.try_claim(chunk.index).ok_or(CLAIM_FAILED)?;
        Ok(Cells { stride: values.len() / chunk.len.max(1), values: Some(values) })
    }
}

/// A chunk's part of a column. It is empty if the chunk's crowd doesn't use the column.
pub(crate) struct Cells<'j, T> {
    values: Option<Exclusive<'j, [T]>>,
    stride: usize,
}

impl<T> Cells<'_, T> {
    #[inline]
    pub(crate) fn all(&self) -> &[T] {
        self.values.as_deref().unwrap_or(&[])
    }

    #[inline]
    pub(crate) fn all_mut(&mut self) -> &mut [T] {
        self.values.as_deref_mut().unwrap_or(&mut [])
    }

    /// The values of the chunk's character number `index`.
    #[inline]
    pub(crate) fn row(&self, index: usize) -> &[T] {
        self.all().get(index * self.stride..(index + 1) * self.stride).because(IN_CHUNK)
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, index: usize) -> &mut [T] {
        let range = index * self.stride..(index + 1) * self.stride;
        self.all_mut().get_mut(range).because(IN_CHUNK)
    }
}
