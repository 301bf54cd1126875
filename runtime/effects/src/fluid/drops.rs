//! The particles of a liquid, in blocks of eight, and their sorting by cell.
//!
//! The spare lanes of the last block are copies of the last particle. They move, but nothing feels them.

use core::ops::Range;

use glam::Vec3 as Point;
use sinew_formats::records::LANES;
use sinew_formats::records::fluids::FluidRecord;
use sinew_formats::{FluidMethod, Row};
use sinew_jobs::Arena;
use sinew_lanes::{Lanes, Vec3, outlined};
use sinew_physics::rigid::Bounds;

use super::cells::{Cells, clamped};
use super::crew::{Crew, Tally, each, share};
use super::sample::{integers, nearest_cell};
use super::solids::{Nearest, Solids};
use super::state::Fluid;
use super::step::Setting;
use crate::grid::Grid;

/// The first row of each part of a block. Every method has these.
pub(super) const PLACE: usize = 0;
pub(super) const VELOCITY: usize = 3;
pub(super) const AGE: usize = 6;
/// The gradient of the velocity, by columns, for the methods with a grid.
pub(super) const AFFINE: usize = 7;
/// For the material point method: the shear that would spring back, the volume as a share of that at rest, the temperature
/// plus the latent heat that it has taken up, and 1 if it holds its place.
pub(super) const STRAIN: usize = 16;
pub(super) const VOLUME: usize = 22;
pub(super) const HEAT: usize = 23;
pub(super) const HELD: usize = 24;

/// Between particles at rest, in cells.
pub const SPACING: f32 = 0.5;
/// The share of a cell that a particle fills.
pub(super) const BULK: f32 = SPACING * SPACING * SPACING;
/// How near a particle comes to a solid, in cells.
pub(super) const CLEARANCE: f32 = 0.16;
/// Those that are this near to an open side have left, and go at the next sort.
pub(super) const BRINK: f32 = 0.002;
/// A job has at least so many blocks, and then takes some tens of microseconds.
const LEAST_BLOCKS: usize = 64;

pub(super) fn width(method: FluidMethod) -> usize {
    match method {
        FluidMethod::Apic => STRAIN,
        FluidMethod::Mpm => HELD + 1,
        _ => AFFINE,
    }
}

#[inline(always)]
pub(super) fn load<L: Lanes>(block: &[Row], first: usize) -> Option<Vec3<L>> {
    Some(Vec3::load(block.get(first..)?.first_chunk()?))
}

#[inline(always)]
pub(super) fn store<L: Lanes>(block: &mut [Row], first: usize, value: Vec3<L>) -> Option<()> {
    *block.get_mut(first..)?.first_chunk_mut()? = value.rows();
    Some(())
}

/// One particle's part of [`load`].
#[inline]
pub(super) fn lane_of(block: &[Row], first: usize, lane: usize) -> Option<Point> {
    Some(block.get(first..)?.first_chunk::<3>()?.map(|row| row.0[lane % LANES]).into())
}

/// The largest part of each lane's vector, whatever its sign.
#[inline(always)]
pub(super) fn largest_part<L: Lanes>(it: Vec3<L>) -> L {
    it.x.abs().max(it.y.abs()).max(it.z.abs())
}

/// Around blocks that have just been sorted, so that every lane has a particle.
#[inline(always)]
pub(super) fn bounds_of<L: Lanes>(rows: &[Row], width: usize) -> Option<Bounds> {
    let (mut low, mut high) = (Vec3::<L>::splat([f32::MAX; 3]), Vec3::splat([f32::MIN; 3]));
    for block in rows.chunks_exact(width) {
        let place = load::<L>(block, PLACE)?;
        (low, high) = (
            clamped(low, Vec3::splat([f32::MIN; 3]), place),
            clamped(high, place, Vec3::splat([f32::MAX; 3])),
        );
    }
    let lane = |lane: usize| {
        Some(Bounds { low: lane_of(&low.rows(), 0, lane)?, high: lane_of(&high.rows(), 0, lane)? })
    };
    (0..LANES).filter_map(lane).reduce(Bounds::joined)
}

pub(super) struct Drops<'d> {
    pub(super) rows: &'d mut [Row],
    /// The rows of a block.
    pub(super) width: usize,
    pub(super) count: usize,
    pub(super) capacity: usize,
}

impl Drops<'_> {
    /// In use.
    pub(super) fn blocks(&self) -> usize {
        self.count.div_ceil(LANES)
    }

    /// The blocks of each job.
    pub(super) fn job_size(&self) -> usize {
        share(self.blocks(), LEAST_BLOCKS)
    }

    /// Runs `work` on runs of blocks, each with the number of its first and with the next of `extras`.
    pub(super) fn each_with<E: Send>(
        &mut self,
        crew: &mut dyn Crew,
        extras: impl Iterator<Item = E>,
        work: impl Fn(usize, &mut [Row], E) -> Option<f32> + Sync,
    ) -> Option<Tally> {
        let (size, rows) = (self.job_size(), self.blocks() * self.width);
        let runs = self.rows.get_mut(..rows)?.chunks_mut(size * self.width);
        each(crew, runs.zip(extras).enumerate(), |(job, (run, extra))| work(job * size, run, extra))
    }

    pub(super) fn each(
        &mut self,
        crew: &mut dyn Crew,
        work: impl Fn(&mut [Row]) -> Option<f32> + Sync,
    ) -> Option<Tally> {
        self.each_with(crew, core::iter::repeat(()), |_, run, ()| work(run))
    }

    pub(super) fn shift(&mut self, by: Point) -> Option<()> {
        let rows = self.blocks() * self.width;
        for block in self.rows.get_mut(..rows)?.chunks_exact_mut(self.width) {
            for (row, by) in block.iter_mut().zip(by.to_array()) {
                row.0 = row.0.map(|it| it + by);
            }
        }
        Some(())
    }
}

/// Keeps particles in the tank and out of solids.
pub(super) struct Fence<L> {
    low: Vec3<L>,
    high: Vec3<L>,
    has_walls: bool,
}

impl<L: Lanes> Fence<L> {
    /// `clearance` is from the walls.
    #[inline(always)]
    pub(super) fn new(setting: &Setting, clearance: f32) -> Self {
        let has_walls = setting.record.has(FluidRecord::WALLS);
        let bounds = setting.cells.bounds().grown(if has_walls { -clearance } else { -0.5 * BRINK });
        Self { low: Vec3::splat(bounds.low.into()), high: Vec3::splat(bounds.high.into()), has_walls }
    }

    #[inline(always)]
    pub(super) fn within(&self, place: Vec3<L>) -> Vec3<L> {
        clamped(place, self.low, self.high)
    }

    /// Brings particles back within the walls, and takes away their speed into those.
    #[inline(always)]
    pub(super) fn stop(&self, place: Vec3<L>, velocity: Vec3<L>) -> [Vec3<L>; 2] {
        let within = self.within(place);
        let back = within - place;
        let (against, zero) = (back * velocity, L::zero());
        let stopped = Vec3 {
            x: against.x.less(zero).select(zero, velocity.x),
            y: against.y.less(zero).select(zero, velocity.y),
            z: against.z.less(zero).select(zero, velocity.z),
        };
        [within, if self.has_walls { stopped } else { velocity }]
    }

    /// The same for walls and solids alike. Leaving a solid gives a particle no more speed than the solid has.
    #[inline(always)]
    pub(super) fn keep(
        &self,
        solids: &Solids,
        cells: &Cells,
        place: Vec3<L>,
        velocity: Vec3<L>,
    ) -> [Vec3<L>; 2] {
        let [place, velocity] = self.stop(place, velocity);
        match solids.nearest(cells, place, CLEARANCE) {
            Some(nearest) => self.leave(&nearest, place, velocity),
            None => [place, velocity],
        }
    }

    #[inline(always)]
    pub(super) fn leave(&self, solid: &Nearest<L>, place: Vec3<L>, velocity: Vec3<L>) -> [Vec3<L>; 2] {
        let depth = (L::splat(CLEARANCE) - solid.distance).clamp(L::zero(), L::splat(0.5));
        let approach = (solid.velocity - velocity).dot(solid.normal).max(L::zero()) & L::zero().less(depth);
        [self.within(solid.normal.mul_add(depth, place)), solid.normal.mul_add(approach, velocity)]
    }
}

/// Sorts particles by Z, then Y and perhaps X, on the grid that flocks use.
pub(super) struct Sorter<'s> {
    grid: Grid<'s, 3>,
    /// From a bucket to the next along each axis.
    pub(super) strides: [usize; 3],
    /// Each particle's, before the sort.
    buckets: &'s mut [[u32; LANES]],
    /// Where each sorted particle comes from.
    sources: &'s mut [[u32; LANES]],
    spare: &'s mut [Row],
}

/// In place of a bucket, for a particle that has left or is too old.
const GONE: u32 = 0x7f_ffff;

impl<'s> Sorter<'s> {
    /// A bucket for each cell, for a method that looks for neighbours.
    pub(super) fn by_cells(arena: &mut Arena<'s>, fluid: &Fluid) -> Self {
        let [across, up, _] = fluid.cells.counts.map(|count| count + 2);
        Self::carve(arena, fluid, [1, across, across * up])
    }

    /// A bucket for each row of cells, which is order enough for caches and for jobs.
    pub(super) fn by_rows(arena: &mut Arena<'s>, fluid: &Fluid) -> Self {
        Self::carve(arena, fluid, [0, 1, fluid.cells.counts[1] + 2])
    }

    fn carve(arena: &mut Arena<'s>, fluid: &Fluid, strides: [usize; 3]) -> Self {
        Self {
            grid: Grid::carve_buckets(arena, strides[2] * fluid.cells.planes()),
            strides,
            buckets: arena.slice(fluid.blocks(), |_| [0; LANES]),
            sources: arena.slice(fluid.blocks(), |_| [0; LANES]),
            spare: arena.slice(fluid.blocks() * fluid.width(), |_| Row::default()),
        }
    }

    /// Where each particle was before the latest sort.
    pub(super) fn sources(&self) -> &[u32] {
        self.sources.as_flattened()
    }

    /// The particles of a run of buckets.
    #[inline(always)]
    pub(super) fn within(&self, buckets: Range<usize>) -> Range<usize> {
        self.grid.points(buckets)
    }

    #[inline(always)]
    pub(super) fn bucket_of<L: Lanes>(&self, place: Vec3<L>) -> L {
        let [x, y, z] = self.strides;
        nearest_cell(place).dot(Vec3::splat([x as f32, y as f32, z as f32]))
    }

    /// It also ages them by `seconds`, and ends those that are too old or have left. All the rest are then in the tank.
    pub(super) fn sort<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        drops: &mut Drops,
        seconds: f32,
    ) -> Option<()> {
        let (width, size, own) = (drops.width, drops.job_size(), core::mem::take(&mut self.buckets));
        let margin = if setting.record.has(FluidRecord::WALLS) { 0.25 } else { 1.0 } * BRINK;
        let (bounds, sorter) = (setting.cells.bounds().grown(-margin), &*self);
        let found = drops.each_with(crew, own.chunks_mut(size), |_, run, buckets| {
            outlined!({
                for (block, bucket) in run.chunks_exact_mut(width).zip(buckets) {
                    let (place, age) =
                        (load::<L>(block, PLACE)?, L::load(block.get(AGE)?) + L::splat(seconds));
                    let mut lives = age.less(L::splat(setting.record.lifetime));
                    for room in
                        [place - Vec3::splat(bounds.low.into()), Vec3::splat(bounds.high.into()) - place]
                    {
                        lives =
                            lives & L::zero().less(room.x) & L::zero().less(room.y) & L::zero().less(room.z);
                    }
                    *bucket = integers(lives.select(sorter.bucket_of(place), L::splat(GONE as f32)));
                    *block.get_mut(AGE)? = age.row();
                }
                Some(0.0)
            })
        });
        self.buckets = own;
        found?;
        drops.count = self.order(drops.count)?;
        self.permute(crew, drops)
    }

    fn order(&mut self, count: usize) -> Option<usize> {
        let living = || (0..).zip(self.buckets.as_flattened().iter().take(count)).filter(|it| *it.1 != GONE);
        self.grid.clear_buckets();
        living().for_each(|(_, &bucket)| self.grid.count_in(bucket));
        let (count, sources) = (self.grid.close(), self.sources.as_flattened_mut());
        for (source, &bucket) in living() {
            *sources.get_mut(self.grid.place(bucket) as usize)? = source;
        }
        if let Some(&last) = sources.get(count.wrapping_sub(1)) {
            sources.get_mut(count..count.next_multiple_of(LANES))?.fill(last);
        }
        Some(count)
    }

    fn permute(&mut self, crew: &mut dyn Crew, drops: &mut Drops) -> Option<()> {
        let (width, size, from) = (drops.width, drops.job_size(), &*drops.rows);
        let runs = self.sources.get(..drops.blocks())?.chunks(size).zip(self.spare.chunks_mut(size * width));
        each(crew, runs, |(sources, run)| {
            for (sources, block) in sources.iter().zip(run.chunks_exact_mut(width)) {
                for (lane, source) in sources.map(|it| it as usize).into_iter().enumerate() {
                    for (to, from) in block.iter_mut().zip(from.get(source / LANES * width..)?) {
                        to.0[lane] = from.0[source % LANES];
                    }
                }
            }
            Some(0.0)
        })?;
        drops.each_with(crew, self.spare.chunks(size * width), |_, run, sorted| {
            run.copy_from_slice(sorted.get(..run.len())?);
            Some(0.0)
        })?;
        Some(())
    }
}
