//! A uniform grid without bounds, which sorts points so that neighbours lie in a few runs.
//!
//! Cells are numbered row by row, and those numbers wrap round a table of about one bucket a point.
//! So memory and time follow the number of points, however far apart they are, and cells that adjoin
//! along the first axis stay side by side. Distant cells may share a bucket: users test distances.

use core::ops::Range;

use sinew_jobs::Arena;
use sinew_lanes::Invariant;

/// Only so many of a bucket's points are anyone's neighbours, which bounds the work on a heap of them.
const MAX_SEEN: usize = 64;

/// Sort with [`clear`](Self::clear), [`count`](Self::count) for each point, [`close`](Self::close),
/// and [`place`](Self::place) for each point. Those of one bucket keep their order.
pub struct Grid<'a, const AXES: usize> {
    /// When all are placed, bucket `i` holds the points from `starts[i]` to `starts[i + 1]`.
    starts: &'a mut [u32],
    cells_per_length: f32,
    /// The cells in a row.
    side: usize,
    buckets: usize,
}

impl<'a, const AXES: usize> Grid<'a, AXES> {
    /// Room for `capacity` points, whose neighbours are those nearer than `reach`.
    pub fn carve(arena: &mut Arena<'a>, capacity: usize, reach: f32) -> Self {
        let (side, buckets) = Self::shape(capacity);
        let starts = arena.slice(if capacity == 0 { 0 } else { buckets + 2 }, |_| 0);
        Self { starts, cells_per_length: 1.0 / reach, side, buckets }
    }

    /// Room for so many `buckets`, which the caller numbers: see [`clear_buckets`](Self::clear_buckets).
    pub fn carve_buckets(arena: &mut Arena<'a>, buckets: usize) -> Self {
        Self { starts: arena.slice(buckets + 2, |_| 0), cells_per_length: 1.0, side: 0, buckets }
    }

    /// Empties it, for points that lie within bounds. They are counted with [`count_in`](Self::count_in), and found with
    /// [`points`](Self::points).
    pub fn clear_buckets(&mut self) {
        self.in_use().fill(0);
    }

    /// The table ends partway along a row, at its golden section, so that the laps of a long, narrow
    /// swarm fall beside one another.
    fn shape(points: usize) -> (usize, usize) {
        let mut side: usize = 1 << (10 / AXES);
        while side.saturating_pow(AXES as u32) < points {
            side += 1;
        }
        (side, side.pow(AXES as u32) + side.pow(AXES as u32 - 1) * 21 / 55)
    }

    /// Empties it, and fits it to about this many points, up to its capacity.
    pub fn clear(&mut self, points: usize) {
        (self.side, self.buckets) = Self::shape(points);
        self.in_use().fill(0);
    }

    /// Notes a point, and gives its bucket. One that isn't finite gets some bucket too.
    #[inline]
    pub fn count(&mut self, point: [f32; AXES]) -> u32 {
        let cell = point.iter().rev().fold(0_i64, |cell, coordinate| {
            let scaled = coordinate * self.cells_per_length;
            cell * self.side as i64 + i64::from(scaled as i32) - i64::from(scaled < 0.0)
        });
        let bucket = cell.checked_rem_euclid(self.buckets as i64).unwrap_or(0) as usize;
        self.count_in(bucket as u32);
        bucket as u32
    }

    /// Notes a point in `bucket`.
    #[inline]
    pub fn count_in(&mut self, bucket: u32) {
        self.starts.get_mut(bucket as usize + 2).into_iter().for_each(|count| *count += 1);
    }

    /// Ends the counting, and tells how many points there are.
    pub fn close(&mut self) -> usize {
        self.in_use().iter_mut().fold(0, |total, count| {
            *count += total;
            *count
        }) as usize
    }

    /// The place, in sorted order, of the next point of `bucket`.
    #[inline]
    pub fn place(&mut self, bucket: u32) -> u32 {
        self.starts.get_mut(bucket as usize + 1).map_or(0, |next| core::mem::replace(next, *next + 1))
    }

    /// The furthest apart that two buckets can be to share a call of [`near`](Self::near).
    #[inline(always)]
    pub fn span(&self) -> u32 {
        self.side as u32 - 3
    }

    /// Calls `visit` with runs of sorted points that hold, once each, all neighbours of the points in
    /// buckets `first` to `last`. Any one point's neighbours come in an order that depends on them alone.
    #[inline(always)]
    pub fn near(&self, [first, last]: [u32; 2], mut visit: impl FnMut(Range<usize>)) {
        for row in 0..3_usize.pow(AXES as u32 - 1) {
            let (mut from, mut digits, mut stride) = (first as usize + self.buckets - 1, row, self.side);
            for _ in 1..AXES {
                (from, digits, stride) =
                    (from + digits % 3 * stride - stride, digits / 3, stride * self.side);
            }
            let mut left = last.saturating_sub(first) as usize + 3;
            while left > 0 {
                while from >= self.buckets {
                    from -= self.buckets;
                }
                let mut taken = left.min(self.buckets - from);
                let mut run = self.points(from..from + taken);
                while run.len() > MAX_SEEN && taken > 1 {
                    taken /= 2;
                    run = self.points(from..from + taken);
                }
                visit(run.start..run.end.min(run.start + MAX_SEEN));
                (from, left) = (from + taken, left - taken);
            }
        }
    }

    /// The sorted points of a run of buckets.
    #[inline(always)]
    pub fn points(&self, buckets: Range<usize>) -> Range<usize> {
        let start = |bucket: usize| self.starts.get(bucket).map_or(0, |&start| start as usize);
        start(buckets.start)..start(buckets.end)
    }

    fn in_use(&mut self) -> &mut [u32] {
        self.starts.get_mut(..self.buckets + 2).because("the buckets never outnumber the capacity")
    }
}

#[cfg(test)]
mod tests {
    extern crate alloc;

    use alloc::vec::Vec;

    use sinew_jobs::Memory;

    use super::*;

    /// Sorts `points`, and lends `check` each one with the indices of all that `near` offers it.
    fn offer<const AXES: usize>(points: &[[f32; AXES]], mut check: impl FnMut(usize, &[usize])) {
        let mut memory = Memory::new(1 << 16).unwrap();
        let mut grid = Arena::build(&mut memory, |arena| Grid::<AXES>::carve(arena, 2000, 1.0)).unwrap();
        grid.clear(points.len());
        let buckets: Vec<u32> = points.iter().map(|&point| grid.count(point)).collect();
        let mut sorted = alloc::vec![0; grid.close()];
        (0..points.len()).for_each(|index| sorted[grid.place(buckets[index]) as usize] = index);
        for (index, &bucket) in buckets.iter().enumerate() {
            let mut offered: Vec<usize> = Vec::new();
            let first = bucket.saturating_sub(index as u32 % (grid.span() + 1));
            grid.near([first, bucket], |run| offered.extend(&sorted[run]));
            check(index, &offered);
        }
    }

    fn finds_each_neighbour_once<const AXES: usize>(extent: [f32; AXES]) {
        let mut seed = 1_u32;
        let mut random = |extent: f32| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            extent * (seed as f32 / u32::MAX as f32 - 0.5)
        };
        let points: Vec<[f32; AXES]> = (0..1200).map(|_| extent.map(&mut random)).collect();
        let (mut pairs, mut offers) = (0, 0);
        offer(&points, |index, offered| {
            let is_near = |other: &usize| {
                points[index].iter().zip(points[*other]).map(|(a, b)| (a - b) * (a - b)).sum::<f32>() < 1.0
            };
            let mut found: Vec<usize> = offered.iter().copied().filter(is_near).collect();
            found.sort_unstable();
            assert_eq!(found, Vec::from_iter((0..points.len()).filter(is_near)));
            (pairs, offers) = (pairs + found.len() - 1, offers + offered.len());
        });
        assert!(pairs > 100 && offers < 150 * points.len(), "{extent:?}: {pairs} pairs in {offers} offers");
    }

    #[test]
    fn each_neighbour_is_found_once_whatever_the_shape_of_the_swarm() {
        [[30.0, 30.0], [150.0, 150.0], [2.0, 500.0], [500.0, 2.0]]
            .into_iter()
            .for_each(finds_each_neighbour_once);
        [[12.0, 12.0, 12.0], [2.0, 2.0, 300.0]].into_iter().for_each(finds_each_neighbour_once);
    }

    #[test]
    fn a_heap_of_points_and_those_that_are_not_finite_cost_a_bounded_amount() {
        let mut points = alloc::vec![[0.5, 0.5]; 1500];
        points.extend([[f32::NAN, 0.0], [f32::INFINITY, f32::MIN], [1.2, 0.5]]);
        offer(&points, |index, offered| {
            assert!(offered.len() <= MAX_SEEN + 2);
            assert!(index >= 1500 || offered.contains(&1502));
        });
    }
}
