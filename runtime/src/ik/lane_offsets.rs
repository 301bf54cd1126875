//! Between tables that hold a run of values per character, and lanes.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_lanes::{Lanes, outlined};

/// Each lane's offset into a table: where the values of its character start.
#[derive(Clone, Copy)]
pub(crate) struct LaneOffsets([usize; LANES]);

impl LaneOffsets {
    /// Past the end of any table, and far from overflowing.
    const NOBODY: usize = usize::MAX / 2;

    /// For the characters with these numbers, in runs of `stride`. Other lanes are empty.
    #[inline(always)]
    pub(crate) fn new(characters: impl Iterator<Item = Option<usize>>, stride: usize) -> Self {
        let mut starts = [Self::NOBODY; LANES];
        for (start, character) in starts.iter_mut().zip(characters) {
            *start = character.map_or(Self::NOBODY, |character| character * stride);
        }
        Self(starts)
    }

    /// For the first `count` of these characters.
    #[inline(always)]
    pub(crate) fn first(characters: [u16; LANES], count: usize, stride: usize) -> Self {
        Self(core::array::from_fn(|lane| {
            if lane < count { usize::from(characters[lane]) * stride } else { Self::NOBODY }
        }))
    }

    /// Value `index` of each run, or `empty`.
    #[inline(always)]
    pub(crate) fn get<'t, T>(&self, table: &'t [T], index: usize, empty: &'t T) -> [&'t T; LANES] {
        let mut values = [empty; LANES];
        for (value, start) in values.iter_mut().zip(self.0) {
            *value = table.get(start + index).unwrap_or(empty);
        }
        values
    }

    #[inline(always)]
    pub(crate) fn set<T>(&self, table: &mut [T], index: usize, value: impl Fn(usize) -> T) {
        for (lane, start) in self.0.into_iter().enumerate() {
            if let Some(place) = table.get_mut(start + index) {
                *place = value(lane);
            }
        }
    }

    /// The eight floats of row `index` of each run, which are zeros in empty lanes.
    #[inline(always)]
    pub(crate) fn load<L: Lanes>(&self, table: &[Row], index: usize) -> [L; LANES] {
        outlined!(L::load_transposed(self.get(table, index, &Row([0.0; LANES]))))
    }

    #[inline(always)]
    pub(crate) fn store<L: Lanes, T: bytemuck::Pod>(
        &self,
        table: &mut [T],
        index: usize,
        values: [L; LANES],
    ) {
        outlined!({
            let [a, b, c, d, e, f, g, h]: [Row; LANES] = bytemuck::cast(values);
            let rows: [Row; LANES] = bytemuck::cast(L::load_transposed([&a, &b, &c, &d, &e, &f, &g, &h]));
            self.set(table, index, |lane| bytemuck::cast(rows[lane]));
        })
    }
}
