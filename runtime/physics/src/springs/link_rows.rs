//! One character's links, with eight that share no point in the lanes.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::{LinkRecord, SimulationTables};
use sinew_lanes::{Lanes, Picked, Vec3, outlined};

use super::links::tension;

/// A point's position and its velocity, each with a zero after it. That is the shape that a gather reads.
pub(super) type PointState = [[f32; 4]; 2];

/// Up to eight links. A spare lane repeats the last one, and so only stores the same velocities again.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LinkRow {
    /// Where the lanes' first points, and then their second points, lie among the bytes of the [`PointState`]s.
    offsets: [u32; 2 * LANES],
    lightness: [Row; 2],
    /// Its length and its gains.
    constants: [Row; 3],
}

/// The links of each row.
pub(super) fn groups<'t>(tables: &SimulationTables<'t>) -> impl Iterator<Item = &'t [LinkRecord]> {
    let (mut links, mut runs) = (tables.links, tables.link_runs);
    core::iter::from_fn(move || {
        let len = usize::from(runs.first()?.0).clamp(1, LANES);
        runs = runs.get(len..)?;
        links.split_off(..len)
    })
}

/// Gives the rows that it has filled, and takes them off `scratch`.
#[inline(always)]
pub(super) fn fill<'s, L: Lanes>(
    tables: &SimulationTables,
    scratch: &mut &'s mut [Row],
) -> Option<&'s [LinkRow]> {
    const ROWS: usize = size_of::<LinkRow>() / size_of::<Row>();
    let mut count = 0;
    for (links, row) in groups(tables).zip(bytemuck::cast_slice_mut(scratch.as_chunks_mut::<ROWS>().0)) {
        let mut eight = [links.last()?; LANES];
        eight.iter_mut().zip(links).for_each(|(lane, link)| *lane = link);
        *row = LinkRow::new::<L>(eight);
        count += 1;
    }
    Some(bytemuck::cast_slice(scratch.split_off_mut(..ROWS * count)?))
}

impl LinkRow {
    #[inline(always)]
    fn new<L: Lanes>(links: [&LinkRecord; LANES]) -> Self {
        let [a, b, c, d, e, f, g, h] = links.map(bytemuck::cast_ref::<LinkRecord, [[f32; 4]; 2]>);
        let [points, first, second, length] =
            L::gather([&a[0], &b[0], &c[0], &d[0], &e[0], &f[0], &g[0], &h[0]]);
        let [_, _, stiffness, damping] = L::gather([&a[1], &b[1], &c[1], &d[1], &e[1], &f[1], &g[1], &h[1]]);
        let points: [u32; LANES] = bytemuck::cast(points);
        let offsets =
            |shift: u32| points.map(|both| (both >> shift & 0xFFFF) * size_of::<PointState>() as u32);
        Self {
            offsets: bytemuck::cast([offsets(0), offsets(16)]),
            lightness: [first.row(), second.row()],
            constants: [length.row(), stiffness.row(), damping.row()],
        }
    }

    #[inline(always)]
    fn project<L: Lanes>(&self, states: &mut [PointState], seconds: L) -> Option<()> {
        /// The position or the velocity of one end of links `lane` and `lane + 4`.
        #[inline(always)]
        fn pair<L: Lanes>(ends: &mut Ends, lane: usize, end: usize, part: usize) -> L {
            let low: [u8; 16] = ends.run(LANES * end + lane).as_chunks().0[part];
            bytemuck::cast([low, ends.run(LANES * end + lane + 4).as_chunks().0[part]])
        }
        type Ends<'e> = Picked<'e, { 2 * LANES }, { size_of::<PointState>() }>;
        const POSITION: usize = 0;
        const VELOCITY: usize = 1;

        let ends = &mut Ends::new(bytemuck::cast_slice_mut(states), &self.offsets)?;
        let (mut velocities, mut motions, mut spans) = ([[L::zero(); 2]; 4], [L::zero(); 4], [L::zero(); 4]);
        for lane in 0..4 {
            velocities[lane] = [pair(ends, lane, 0, VELOCITY), pair(ends, lane, 1, VELOCITY)];
            motions[lane] = velocities[lane][1] - velocities[lane][0];
            let span = pair::<L>(ends, lane, 1, POSITION) - pair(ends, lane, 0, POSITION);
            spans[lane] = motions[lane].mul_add(seconds, span);
        }
        let ([x, y, z, _], [vx, vy, vz, _]) = (L::transpose_halves(spans), L::transpose_halves(motions));
        let ([length, stiffness, damping], [first, second]) = (&self.constants, &self.lightness);
        let constants = [L::load(length), L::load(stiffness), L::load(damping)];
        let pull = tension(Vec3 { x, y, z }, Vec3 { x: vx, y: vy, z: vz }, constants);
        for (end, share) in [pull * L::load(first), -(pull * L::load(second))].into_iter().enumerate() {
            for (lane, share) in L::transpose_halves([share; 4]).into_iter().enumerate() {
                let [low, high]: [[u8; 16]; 2] =
                    bytemuck::cast(spans[lane].mul_add(share, velocities[lane][end]));
                ends.run(LANES * end + lane).as_chunks_mut().0[VELOCITY] = low;
                ends.run(LANES * end + lane + 4).as_chunks_mut().0[VELOCITY] = high;
            }
        }
        Some(())
    }
}

/// As [`links::project`](super::links::project).
#[inline(always)]
pub(super) fn project<L: Lanes>(rows: &[LinkRow], states: &mut [PointState], seconds: L) -> Option<()> {
    outlined!({
        let states = &mut *states;
        for row in rows {
            row.project(states, seconds)?;
        }
        Some(())
    })
}
