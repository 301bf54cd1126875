//! Keeps a cloth out of itself.
//!
//! It looks for points that are about to overlap, and takes away the speed that would do that. One search covers a frame,
//! and only a cloth that is being crushed is searched again before each step. Boxes are compared with the characters in the
//! lanes, and points with a group of eight in the lanes, so a character costs about the same in any batch.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::{PointIndex, SimulationTables};
use sinew_lanes::{Lanes, Vec3, outlined};

use super::Scene;
use crate::Bodies;

/// Points that rest nearer than this many times their radii are neighbours, which links see to.
const NEIGHBOURS: f32 = 1.3;
/// The share of an overlap that one search takes away.
const PARTING: f32 = 0.4;
/// Points that are heading for less than this share of their radii apart are being crushed.
const CRUSHED: f32 = 0.7;
/// How many groups share a larger box.
const RUN: usize = 16;

/// Eight points that lie together.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Group {
    /// The low and the high corner around them, for each character.
    bounds: [[Row; 3]; 2],
    /// In the first group of a run, the same around all of that.
    run_bounds: [[Row; 3]; 2],
    /// With the points in the lanes: their places at rest, and their radii.
    rest: [Row; 3],
    radii: Row,
    /// Likewise, where they will be in each character.
    places: [[Row; 3]; LANES],
}

/// The `work` of [`Scene::part_folds`].
pub fn vectors_needed(tables: &SimulationTables) -> usize {
    (tables.own_spaces.len().div_ceil(LANES) * size_of::<Group>()).div_ceil(size_of::<[Row; 3]>())
}

impl<L: Lanes> Scene<'_, L> {
    /// For the next `seconds`. Tells the `lanes` in which the cloth is being crushed.
    #[inline(always)]
    pub fn part_folds(&self, bodies: &mut Bodies<L>, seconds: L, lanes: L, work: &mut [Vec3<L>]) -> L {
        let (lanes, mut crushed) = (lanes & L::zero().less(seconds), Row::default());
        if lanes.any() && self.tables.own_spaces.iter().any(|space| space.radius != 0.0) {
            self.search(bodies, seconds, lanes, bytemuck::cast_slice_mut(work), &mut crushed);
        }
        L::zero().less(L::load(&crushed))
    }

    #[inline(always)]
    fn search(
        &self,
        bodies: &mut Bodies<L>,
        seconds: L,
        lanes: L,
        work: &mut [Row],
        crushed: &mut Row,
    ) -> Option<()> {
        outlined!({
            let order: &[PointIndex] = self.tables.point_order;
            let rows: usize = order.len().div_ceil(LANES) * (size_of::<Group>() / size_of::<Row>());
            let groups: &mut [Group] = bytemuck::try_cast_slice_mut(work.get_mut(..rows)?).ok()?;
            for (run, points) in groups.chunks_mut(RUN).zip(order.chunks(RUN * LANES)) {
                let mut all: [Vec3<L>; 2] = nowhere();
                for (group, points) in run.iter_mut().zip(points.chunks(LANES)) {
                    all = around(all, self.gather(points, bodies, seconds, group)?);
                }
                run.first_mut()?.run_bounds = bytemuck::cast(all);
            }
            for (first, ours) in groups.iter().enumerate() {
                for (start, run) in (0..).step_by(RUN).zip(groups.get(..=first)?.chunks(RUN)) {
                    if !(overlap::<L>(&ours.bounds, &run.first()?.run_bounds) & lanes).any() {
                        continue;
                    }
                    for (second, theirs) in (start..).zip(run) {
                        let near: u8 = (overlap::<L>(&ours.bounds, &theirs.bounds) & lanes).bits();
                        if near != 0 {
                            self.meet([(first, ours), (second, theirs)], near, bodies, seconds, crushed);
                        }
                    }
                }
            }
            Some(())
        })
    }

    /// Fills in `group` with where the `points` will be, and gives its box. A group that is short repeats its last.
    #[inline(always)]
    fn gather(
        &self,
        points: &[PointIndex],
        bodies: &Bodies<L>,
        seconds: L,
        group: &mut Group,
    ) -> Option<[Vec3<L>; 2]> {
        let (mut rows, mut spaces, mut bounds) =
            ([[Row::default(); LANES]; 3], [&[0.0; 4]; LANES], nowhere());
        for place in 0..LANES {
            let point = usize::from(points.get(place).or(points.last())?.0);
            let at = bodies.velocities.get(point)?.mul_add(seconds, *bodies.positions.get(point)?);
            (rows[0][place], rows[1][place], rows[2][place]) = (at.x.row(), at.y.row(), at.z.row());
            spaces[place] = bytemuck::cast_ref(self.tables.own_spaces.get(point)?);
            let reach = Vec3::splat([spaces[place][3]; 3]);
            bounds = around(bounds, [at - reach, at + reach]);
        }
        let [x, y, z, radii] = L::gather(spaces);
        (group.bounds, group.rest, group.radii) =
            (bytemuck::cast(bounds), [x.row(), y.row(), z.row()], radii.row());
        for (axis, rows) in rows.iter().enumerate() {
            for (places, row) in group.places.iter_mut().zip(L::load_transposed(rows.each_ref())) {
                places[axis] = row.row();
            }
        }
        Some(bounds)
    }

    /// Parts the points of two groups, each with its place in the order, in the characters whose bits are in `lanes`.
    #[inline(always)]
    fn meet(
        &self,
        [(first, ours), (second, theirs)]: [(usize, &Group); 2],
        lanes: u8,
        bodies: &mut Bodies<L>,
        seconds: L,
        crushed: &mut Row,
    ) {
        // The squares of the distances that each of ours keeps from theirs.
        let mut limits = [L::zero(); LANES];
        for (own, limit) in limits.iter_mut().enumerate() {
            let apart: L = L::load(&theirs.radii) + L::splat(ours.radii.0[own]);
            let at_rest: L = squared_distances(&ours.rest, own, &theirs.rest);
            *limit = (apart * apart) & (apart * apart * L::splat(NEIGHBOURS * NEIGHBOURS)).less(at_rest);
        }
        for lane in set_bits(lanes) {
            let mut pairs: u64 = 0;
            for (own, limit) in limits.iter().enumerate() {
                let distances: L = squared_distances(&ours.places[lane], own, &theirs.places[lane]);
                pairs |= u64::from(distances.less(*limit).bits()) << (LANES * own);
            }
            while pairs != 0 {
                let pair = pairs.trailing_zeros() as usize;
                let (places, order) =
                    ([first * LANES + pair / LANES, second * LANES + pair % LANES], self.tables.point_order);
                pairs &= pairs - 1;
                if let (Some(a), Some(b), true) =
                    (order.get(places[0]), order.get(places[1]), places[1] < places[0])
                {
                    part(
                        &self.tables,
                        [a.0.into(), b.0.into()],
                        lane,
                        bodies,
                        seconds.row().0[lane],
                        &mut crushed.0[lane],
                    );
                }
            }
        }
    }
}

/// Slows two points of the character in `lane`, so that they end the `seconds` no nearer than their radii allow.
#[inline(always)]
fn part<L: Lanes>(
    tables: &SimulationTables,
    [a, b]: [usize; 2],
    lane: usize,
    bodies: &mut Bodies<L>,
    seconds: f32,
    crushed: &mut f32,
) -> Option<()> {
    let apart: f32 = tables.own_spaces.get(a)?.radius + tables.own_spaces.get(b)?.radius;
    let [of_a, of_b] = [tables.points.get(a)?.lightness, tables.points.get(b)?.lightness];
    let (positions, velocities): (&[[Row; 3]], &mut [[Row; 3]]) =
        (bytemuck::cast_slice(bodies.positions), bytemuck::cast_slice_mut(bodies.velocities));
    let from_a_to_b = |vectors: &[[Row; 3]]| {
        let (from, to) = (vectors.get(a)?, vectors.get(b)?);
        Some([0, 1, 2].map(|axis| to[axis].0[lane % LANES] - from[axis].0[lane % LANES]))
    };
    let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let between: [f32; 3] = from_a_to_b(positions)?;
    let distance: f32 = L::splat(dot(between, between) + 1e-24).sqrt().row().0[0];
    let (gap, approach) = (distance - apart, -dot(from_a_to_b(velocities)?, between) / distance);
    let excess: f32 = approach - if gap < 0.0 { gap * PARTING } else { gap } / seconds;
    if excess > 0.0 && of_a + of_b > 0.0 {
        if distance - approach * seconds < CRUSHED * apart {
            *crushed = 1.0;
        }
        for (point, share) in [(a, -of_a), (b, of_b)] {
            for (velocity, along) in velocities.get_mut(point)?.iter_mut().zip(between) {
                velocity.0[lane % LANES] += along * (excess * share / ((of_a + of_b) * distance));
            }
        }
    }
    Some(())
}

/// From the point in lane `own` of `ours` to each of `theirs`.
#[inline(always)]
fn squared_distances<L: Lanes>(ours: &[Row; 3], own: usize, theirs: &[Row; 3]) -> L {
    let away = Vec3::<L>::load(theirs) - Vec3::splat([ours[0].0[own], ours[1].0[own], ours[2].0[own]]);
    away.dot(away)
}

/// A box that holds nothing.
#[inline(always)]
fn nowhere<L: Lanes>() -> [Vec3<L>; 2] {
    [Vec3::splat([f32::MAX; 3]), Vec3::splat([f32::MIN; 3])]
}

/// The box around two boxes, each given by its low and its high corner.
#[inline(always)]
fn around<L: Lanes>([low, high]: [Vec3<L>; 2], [a, b]: [Vec3<L>; 2]) -> [Vec3<L>; 2] {
    [
        Vec3 { x: low.x.min(a.x), y: low.y.min(a.y), z: low.z.min(a.z) },
        Vec3 { x: high.x.max(b.x), y: high.y.max(b.y), z: high.z.max(b.z) },
    ]
}

#[inline(always)]
fn overlap<L: Lanes>([low, high]: &[[Row; 3]; 2], [other_low, other_high]: &[[Row; 3]; 2]) -> L {
    let below = Vec3::<L>::load(other_low) - Vec3::load(high);
    let above = Vec3::<L>::load(low) - Vec3::load(other_high);
    below.x.max(below.y).max(below.z).max(above.x.max(above.y).max(above.z)).less(L::zero())
}

#[inline(always)]
fn set_bits(mut bits: u8) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
