//! From sorted particles to the cells around them.
//!
//! Jobs take slabs of particles, first every other slab and then the rest. So no two write to one cell at once, and each
//! cell's sum is made in one order.

use core::ops::Range;

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_lanes::{Lanes, Vec3, outlined};

use super::cells::{Cells, clamped, read, write};
use super::crew::{Crew, each, share};
use super::drops::{BULK, Drops, PLACE, Sorter, VELOCITY, load};
use super::sample::{Among, integers};
use super::state::Liquid;

/// Fewer particles aren't worth more than one job.
const FEW: usize = 2048;

/// One job's particles, and its planes of a field.
pub(super) struct Patch<'p> {
    rows: &'p [Row],
    width: usize,
    particles: Range<usize>,
}

impl<'p> Patch<'p> {
    /// The next block, with those of its lanes that are this job's.
    #[inline(always)]
    pub(super) fn next(&mut self) -> Option<(&'p [Row], Range<usize>)> {
        let (block, first) = (self.particles.start / LANES, self.particles.start % LANES);
        let lanes = first..LANES.min(first + self.particles.len());
        self.particles.start += lanes.len();
        (!lanes.is_empty()).then_some((self.rows.get(block * self.width..)?.get(..self.width)?, lanes))
    }
}

/// A field's floats from those of cell number `first` on.
pub(super) struct Window<'w> {
    pub(super) floats: &'w mut [f32],
    pub(super) first: usize,
}

/// Runs `work` on all particles. It may write to cells up to `reach` planes from the one that a particle was sorted into.
pub(super) fn scatter<const N: usize>(
    crew: &mut dyn Crew,
    (cells, sorter, drops): (&Cells, &Sorter, &Drops),
    reach: usize,
    mut fields: [&mut [f32]; N],
    work: impl Fn(Patch, [Window; N]) -> Option<()> + Sync,
) -> Option<()> {
    let depth = cells.counts[2];
    let thickness = if drops.count < FEW { depth } else { share(depth, 2 * reach) };
    for turn in 0..2 {
        let mut rests = fields.each_mut().map(|field| (field.len() / cells.len(), &mut **field));
        let mut passed = 0;
        let slabs = (1..=depth).step_by(thickness).skip(turn).step_by(2).filter_map(|z| {
            let end = (z + thickness).min(depth + 1);
            let particles = sorter.within(z * sorter.strides[2]..end * sorter.strides[2]);
            let own =
                [z.saturating_sub(reach), (end + reach).min(cells.planes())].map(|z| cells.index([0, 0, z]));
            let windows = rests.each_mut().map(|(width, rest)| {
                _ = rest.split_off_mut(..(own[0] - passed) * *width);
                Window {
                    floats: rest.split_off_mut(..(own[1] - own[0]) * *width).unwrap_or_default(),
                    first: own[0],
                }
            });
            passed = own[1];
            (!particles.is_empty())
                .then_some((Patch { rows: drops.rows, width: drops.width, particles }, windows))
        });
        each(crew, slabs, |(patch, windows)| work(patch, windows).map(|()| 0.0))?;
    }
    Some(())
}

/// Where particles lie among the tank's own cells. Those in the outer half of a cell at a wall count as at its centre.
#[inline(always)]
pub(super) fn among_inner<L: Lanes>(cells: &Cells, place: Vec3<L>) -> Among<L> {
    Among::new(cells, clamped(place, Vec3::splat([1.0; 3]), Vec3::splat(cells.last().into())))
}

/// Fills `field`, of four floats a cell, with the particles' `values` times their shares of each cell, and then those shares.
pub(super) fn splat<L: Lanes, V: Values>(
    crew: &mut dyn Crew,
    (cells, sorter, drops): (&Cells, &Sorter, &Drops),
    field: &mut [f32],
    values: &V,
) -> Option<()> {
    clear(crew, cells, [field])?;
    scatter(crew, (cells, sorter, drops), 1, [field], |patch, [window]| {
        outlined!(splat_patch::<L, V>(cells, patch, window, values))
    })
}

#[inline(always)]
pub(super) fn splat_patch<L: Lanes, V: Values>(
    cells: &Cells,
    mut patch: Patch,
    window: Window,
    values: &V,
) -> Option<()> {
    while let Some((block, lanes)) = patch.next() {
        let (among, Vec3 { x: a, y: b, z: c }) =
            (among_inner::<L>(cells, load(block, PLACE)?), values.of::<L>(block)?);
        let (Vec3 { x, y, z }, indices) = (among.offset, integers(among.index));
        let (after, before) = (x * L::splat(BULK), (L::one() - x) * L::splat(BULK));
        let pairs: [Row; 8] = bytemuck::cast([
            a * before,
            b * before,
            c * before,
            before,
            a * after,
            b * after,
            c * after,
            after,
        ]);
        let (pairs, [down, near]) = (L::load_transposed(pairs.each_ref()), [L::one() - y, L::one() - z]);
        let shares = [(down * near).row(), (y * near).row(), (down * z).row(), (y * z).row()];
        for lane in lanes.map(|lane| lane % LANES) {
            let first = (indices[lane] as usize).checked_sub(window.first)?;
            for (offset, share) in
                [0, cells.row, cells.plane, cells.row + cells.plane].into_iter().zip(&shares)
            {
                let pair = window.floats.get_mut(4 * (first + offset)..)?.first_chunk_mut()?;
                write(pair, pairs[lane].mul_add(L::splat(share.0[lane]), read(pair)));
            }
        }
    }
    Some(())
}

pub(super) fn clear<const N: usize>(
    crew: &mut dyn Crew,
    cells: &Cells,
    fields: [&mut [f32]; N],
) -> Option<()> {
    cells.sweep(crew, fields, |_, parts| {
        parts.into_iter().for_each(|part| part.fill([0.0; LANES]));
        Some(0.0)
    })?;
    Some(())
}

/// Three numbers of each particle.
pub(super) trait Values: Sync {
    fn of<L: Lanes>(&self, block: &[Row]) -> Option<Vec3<L>>;
}

struct Velocities;

impl Values for Velocities {
    #[inline(always)]
    fn of<L: Lanes>(&self, block: &[Row]) -> Option<Vec3<L>> {
        load(block, VELOCITY)
    }
}

impl Liquid<'_> {
    /// For just after a sort.
    pub(super) fn find_flow<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        cells: &Cells,
        sorter: &Sorter,
    ) -> Option<()> {
        splat::<L, _>(crew, (cells, sorter, &self.drops), self.flow, &Velocities)
    }

    /// For its start, when the flow is all zeros and the particles are in any order.
    pub(super) fn find_first_flow<L: Lanes>(&mut self, cells: &Cells) -> Option<()> {
        let patch = Patch { rows: self.drops.rows, width: self.drops.width, particles: 0..self.drops.count };
        outlined!(splat_patch::<L, _>(cells, patch, Window { floats: self.flow, first: 0 }, &Velocities))
    }
}
