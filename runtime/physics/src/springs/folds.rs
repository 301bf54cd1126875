//! Keeps a cloth out of itself.
//!
//! It looks for points that are about to overlap, and takes away the speed that would do that. One search covers a frame,
//! and only a cloth that is folding is searched again before each step. Each character's search has a group of eight points
//! in the lanes, so it costs the same in any batch.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::PointIndex;
use sinew_lanes::{Lanes, Vec3, outlined};

use super::Scene;
use crate::Bodies;

/// Points whose guides are nearer than this many times their radii are neighbours, which links see to.
const NEIGHBOURS: f32 = 1.3;
/// The share of an overlap that one search takes away.
const PARTING: f32 = 0.4;
/// The vectors of a group: its box for all characters, its radii, and its points for each character.
const GROUP: usize = 3 + LANES;

impl<L: Lanes> Scene<'_, L> {
    /// For the next `seconds`. Tells the `lanes` in which the cloth is folding. `work` needs two vectors for each point,
    /// and smaller cloth than it has room for is left alone.
    #[inline(always)]
    pub fn part_folds(&self, bodies: &mut Bodies<L>, seconds: L, lanes: L, work: &mut [Vec3<L>]) -> L {
        let (lanes, mut folding) = (lanes & L::zero().less(seconds), Row::default());
        if lanes.any() && self.tables.own_radii.iter().any(|radius| radius.0 != 0.0) {
            self.search(bodies, seconds, lanes, work, &mut folding);
        }
        L::zero().less(L::load(&folding))
    }

    #[inline(always)]
    fn search(
        &self,
        bodies: &mut Bodies<L>,
        seconds: L,
        lanes: L,
        work: &mut [Vec3<L>],
        folding: &mut Row,
    ) -> Option<()> {
        let order: &[PointIndex] = self.tables.point_order;
        outlined!({
            let groups: &mut [[Vec3<L>; GROUP]] =
                work.as_chunks_mut().0.get_mut(..order.len().div_ceil(LANES))?;
            for (group, points) in groups.iter_mut().zip(order.chunks(LANES)) {
                self.gather(points, bodies, seconds, group)?;
            }
            for (first, [low, high, radii, ours @ ..]) in groups.iter().enumerate() {
                for (second, [other_low, other_high, other_radii, theirs @ ..]) in
                    groups.iter().enumerate().take(first + 1)
                {
                    for lane in set_bits((overlap([*low, *high], [*other_low, *other_high]) & lanes).bits()) {
                        let of_lane = |corner: &Vec3<L>| {
                            Vec3::splat([corner.x, corner.y, corner.z].map(|it| it.row().0[lane]))
                        };
                        let reach = Vec3 { x: radii.x, y: radii.x, z: radii.x };
                        let near = overlap(
                            [ours[lane] - reach, ours[lane] + reach],
                            [of_lane(other_low), of_lane(other_high)],
                        );
                        let rows: [Row; 4] =
                            [ours[lane].x.row(), ours[lane].y.row(), ours[lane].z.row(), radii.x.row()];
                        for own in set_bits(near.bits()) {
                            let away =
                                theirs[lane] - Vec3::splat([rows[0].0[own], rows[1].0[own], rows[2].0[own]]);
                            let apart: L = other_radii.x + L::splat(rows[3].0[own]);
                            let unseen: u8 = if first == second { (1 << own) - 1 } else { u8::MAX };
                            for other in set_bits(away.dot(away).less(apart * apart).bits() & unseen) {
                                if let (Some(a), Some(b)) =
                                    (order.get(first * LANES + own), order.get(second * LANES + other))
                                    && self.part([a.0.into(), b.0.into()], lane, bodies, seconds).is_some()
                                {
                                    folding.0[lane] = 1.0;
                                }
                            }
                        }
                    }
                }
            }
            Some(())
        })
    }

    /// Where the `points` will be. A group that is short repeats its last.
    #[inline(always)]
    fn gather(
        &self,
        points: &[PointIndex],
        bodies: &Bodies<L>,
        seconds: L,
        group: &mut [Vec3<L>; GROUP],
    ) -> Option<()> {
        let (mut rows, mut radii, mut widest) = ([[Row::default(); LANES]; 3], Row::default(), 0.0);
        let (mut low, mut high) = (Vec3::<L>::splat([f32::MAX; 3]), Vec3::<L>::splat([f32::MIN; 3]));
        for place in 0..LANES {
            let point = usize::from(points.get(place).or(points.last())?.0);
            let at = bodies.velocities.get(point)?.mul_add(seconds, *bodies.positions.get(point)?);
            (rows[0][place], rows[1][place], rows[2][place]) = (at.x.row(), at.y.row(), at.z.row());
            radii.0[place] = self.tables.own_radii.get(point)?.0;
            widest = if radii.0[place] > widest { radii.0[place] } else { widest };
            low = Vec3 { x: low.x.min(at.x), y: low.y.min(at.y), z: low.z.min(at.z) };
            high = Vec3 { x: high.x.max(at.x), y: high.y.max(at.y), z: high.z.max(at.z) };
        }
        let x: [L; LANES] = L::load_transposed(rows[0].each_ref());
        let y: [L; LANES] = L::load_transposed(rows[1].each_ref());
        let z: [L; LANES] = L::load_transposed(rows[2].each_ref());
        (group[0], group[1], group[2].x) =
            (low - Vec3::splat([widest; 3]), high + Vec3::splat([widest; 3]), L::load(&radii));
        for lane in 0..LANES {
            group[3 + lane] = Vec3 { x: x[lane], y: y[lane], z: z[lane] };
        }
        Some(())
    }

    /// Slows two points of one character, so that they end the `seconds` no nearer than their radii allow. `None` if they are neighbours.
    #[inline(always)]
    fn part(&self, [a, b]: [usize; 2], lane: usize, bodies: &mut Bodies<L>, seconds: L) -> Option<()> {
        let apart = L::splat(self.tables.own_radii.get(a)?.0 + self.tables.own_radii.get(b)?.0);
        let at_rest = *self.guides.places.get(b)? - *self.guides.places.get(a)?;
        let are_strangers: L = (apart * apart * L::splat(NEIGHBOURS * NEIGHBOURS)).less(at_rest.dot(at_rest));
        let [of_a, of_b] = [self.tables.points.get(a)?.lightness, self.tables.points.get(b)?.lightness];
        if are_strangers.bits() >> lane & 1 == 0 || of_a + of_b <= 0.0 {
            return None;
        }
        let between = *bodies.positions.get(b)? - *bodies.positions.get(a)?;
        let distance: L = between.length().max(L::splat(1e-12));
        let (normal, gap) = (between.scaled(L::one() / distance), distance - apart);
        let allowed: L = gap.max(gap * L::splat(PARTING)) / seconds;
        let excess: L = (*bodies.velocities.get(a)? - *bodies.velocities.get(b)?).dot(normal) - allowed;
        let mut only = Row::default();
        only.0[lane % LANES] = 1.0;
        let is_slowed: L = L::zero().less(L::load(&only)) & L::zero().less(excess);
        for (point, share) in [(a, -of_a), (b, of_b)] {
            let velocity = bodies.velocities.get_mut(point)?;
            *velocity = Vec3::select(
                is_slowed,
                normal.mul_add(excess * L::splat(share / (of_a + of_b)), *velocity),
                *velocity,
            );
        }
        Some(())
    }
}

/// Whether two boxes do, each given by its low and its high corner.
#[inline(always)]
fn overlap<L: Lanes>([low, high]: [Vec3<L>; 2], [other_low, other_high]: [Vec3<L>; 2]) -> L {
    let (below, above) = (other_low - high, low - other_high);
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
