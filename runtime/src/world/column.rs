//! One feature's state for every character. Each crowd has its own number of values per character,
//! which is 0 where it doesn't use the feature.

use core::ops::Range;

use sinew_jobs::{Arena, Exclusive, Lent, Partition};

use super::characters::Place;
use super::crowd::{self, Chunk};
use super::def::{CrowdDef, WorldDef};
use crate::error::{Error, Result};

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

pub(super) struct Column<'a, T> {
    values: &'a mut [T],
    crowds: &'a [Extent],
    partition: Partition<'a>,
}

impl<'a, T> Column<'a, T> {
    pub(super) fn carve(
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

    pub(super) fn carve_with(
        arena: &mut Arena<'a>,
        def: &WorldDef,
        stride: impl Fn(&CrowdDef) -> usize,
        initial: impl Fn() -> T,
    ) -> Self {
        let (crowds, total, chunks) = extents(arena, def, &stride);
        Self { values: arena.slice(total, |_| initial()), crowds, partition: Partition::carve(arena, chunks) }
    }

    /// One character's values.
    #[inline]
    pub(super) fn row(&self, place: Place) -> &[T] {
        self.values.get(self.extent(place.crowd).range(place.slot..place.slot + 1)).unwrap_or_default()
    }

    #[inline]
    pub(super) fn row_mut(&mut self, place: Place) -> &mut [T] {
        let range = self.extent(place.crowd).range(place.slot..place.slot + 1);
        self.values.get_mut(range).unwrap_or_default()
    }

    /// The values of a whole crowd.
    pub(super) fn of_crowd(&self, crowd: usize) -> &[T] {
        self.values.get(self.crowd_range(crowd)).unwrap_or_default()
    }

    pub(super) fn of_crowd_mut(&mut self, crowd: usize) -> &mut [T] {
        let range = self.crowd_range(crowd);
        self.values.get_mut(range).unwrap_or_default()
    }

    fn crowd_range(&self, crowd: usize) -> Range<usize> {
        self.extent(crowd).start..self.crowds.get(crowd + 1).map_or(self.values.len(), |next| next.start)
    }

    /// In bytes.
    pub(super) fn row_size(&self, crowd: usize) -> usize {
        self.extent(crowd).stride * size_of::<T>()
    }

    /// Lends the values to a frame's jobs, chunk by chunk.
    #[inline(never)]
    pub(super) fn share(&mut self, chunks: &[Chunk]) -> Result<SharedColumn<'_, T>> {
        let crowds = self.crowds;
        let chunks = if self.values.is_empty() { &[] } else { chunks };
        let ranges = chunks.iter().map(|chunk| extent(crowds, chunk.crowd).range(chunk.slots()));
        let lent =
            self.partition.lend(self.values, ranges).ok_or(Error::Invalid("the world's chunks overlap"))?;
        Ok(SharedColumn { lent, crowds })
    }

    #[inline]
    fn extent(&self, crowd: usize) -> Extent {
        extent(self.crowds, crowd)
    }
}

/// Each crowd's, then how many values and chunks there are. Not generic, so that the library holds it once.
#[inline(never)]
fn extents<'a>(
    arena: &mut Arena<'a>,
    def: &WorldDef,
    stride: &dyn Fn(&CrowdDef) -> usize,
) -> (&'a [Extent], usize, usize) {
    let len = |crowd: &CrowdDef| stride(crowd).saturating_mul(crowd.capacity as usize);
    let mut end: usize = 0;
    let crowds = arena.slice(def.crowds.len(), |index| {
        let extent = Extent { start: end, stride: stride(&def.crowds[index]) };
        end = end.saturating_add(len(&def.crowds[index]));
        extent
    });
    let total = def.crowds.iter().map(len).fold(0, usize::saturating_add);
    (crowds, total, if total == 0 { 0 } else { crowd::chunk_count(def) })
}

#[inline]
fn extent(crowds: &[Extent], crowd: usize) -> Extent {
    crowds.get(crowd).copied().unwrap_or_default()
}

/// A column during a frame.
pub(super) struct SharedColumn<'f, T> {
    lent: Lent<'f, T>,
    crowds: &'f [Extent],
}

impl<T> SharedColumn<'_, T> {
    /// The values of chunk number `index`. The edges keep two jobs from asking for one chunk at once.
    #[inline(never)]
    pub(super) fn claim(&self, index: usize, chunk: &Chunk) -> Cells<'_, T> {
        let stride = extent(self.crowds, chunk.crowd).stride;
        Cells { values: if stride == 0 { None } else { self.lent.try_claim(index) }, stride }
    }
}

/// A chunk's part of a column.
pub(super) struct Cells<'j, T> {
    values: Option<Exclusive<'j, [T]>>,
    stride: usize,
}

impl<T> Cells<'_, T> {
    #[inline]
    pub(super) fn all(&self) -> &[T] {
        self.values.as_deref().unwrap_or_default()
    }

    #[inline]
    pub(super) fn all_mut(&mut self) -> &mut [T] {
        self.values.as_deref_mut().unwrap_or_default()
    }

    /// The values of the chunk's character number `index`.
    #[inline]
    pub(super) fn row(&self, index: usize) -> &[T] {
        self.all().get(index * self.stride..(index + 1) * self.stride).unwrap_or_default()
    }

    #[inline]
    pub(super) fn row_mut(&mut self, index: usize) -> &mut [T] {
        let range = index * self.stride..(index + 1) * self.stride;
        self.values.as_deref_mut().and_then(|values| values.get_mut(range)).unwrap_or_default()
    }
}
