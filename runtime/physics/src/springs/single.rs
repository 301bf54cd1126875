//! One character's cloth with its points in the lanes, which is quicker than a batch that has only a few characters.
//! Each point goes through the batch's operations in the batch's order, so the bits are the same.

use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::{PointRecord, SimulationTables};
use sinew_formats::{Integrator, Row};
use sinew_lanes::{Lanes, Vec3, outlined};

use super::limits::leash;
use super::link_rows::{self, LinkRow, PointState};
use super::{Guides, Scene};
use crate::integrate::add_scaled;
use crate::{Bodies, arrays};

/// With fewer, the runs of links are too short to fill the lanes.
const FEWEST_LINKS: usize = 100;
/// The records of eight points: see [`Limits`].
const LIMIT_ROWS: usize = 7;

/// The records of eight points. A spare lane is a pin.
struct Limits<'l, L> {
    is_free: L,
    radius: L,
    max_distance: L,
    /// Each tether's length, which is infinite if it is spare, and its pins.
    tethers: [(L, &'l [u32; LANES]); 2],
}

impl<'l, L: Lanes> Limits<'l, L> {
    #[inline(always)]
    fn load(
        [lightness, radius, max_distance, first, second, first_pins, second_pins]: &'l [Row; LIMIT_ROWS],
    ) -> Self {
        Self {
            is_free: L::zero().less(L::load(lightness).abs()),
            radius: L::load(radius),
            max_distance: L::load(max_distance),
            tethers: [
                (L::load(first), bytemuck::cast_ref(first_pins)),
                (L::load(second), bytemuck::cast_ref(second_pins)),
            ],
        }
    }
}

#[inline(never)]
fn write_limits(points: &[PointRecord], limits: &mut [[Row; LIMIT_ROWS]]) {
    for (points, rows) in points.chunks(LANES).zip(limits) {
        *rows = [0.0, 0.0, f32::INFINITY, f32::INFINITY, f32::INFINITY, 0.0, 0.0]
            .map(|spare| Row([spare; LANES]));
        for (lane, point) in (0..LANES).zip(points) {
            (rows[0].0[lane], rows[1].0[lane], rows[2].0[lane]) =
                (point.lightness, point.radius, point.max_distance);
            for (index, tether) in point.used_tethers().enumerate() {
                (rows[3 + index].0[lane], rows[5 + index].0[lane]) =
                    (tether.length, f32::from_bits(tether.pin));
            }
        }
    }
}

pub struct SingleCloth<'s, L> {
    /// Its guides are rows of eight points, and then the ends of the colliders in every lane.
    scene: Scene<'s, L>,
    lane: usize,
    limits: &'s [[Row; LIMIT_ROWS]],
    bodies: Bodies<'s, L>,
    /// Copies of those, point by point.
    states: &'s mut [[PointState; LANES]],
    links: &'s [LinkRow],
}

/// Whether a simulation can be a [`SingleCloth`].
#[inline]
pub fn suits(tables: &SimulationTables, integrator: Integrator) -> bool {
    integrator == Integrator::Xpbd && tables.bones.is_empty() && tables.link_runs.len() >= FEWEST_LINKS
}

/// The scratch of a [`SingleCloth`].
pub fn rows_needed(tables: &SimulationTables) -> usize {
    // A point has four vectors and a state, and a collider has a radius and four vectors.
    tables.points.len().div_ceil(LANES) * (LIMIT_ROWS + 4 * 3 + LANES)
        + tables.obstacles.len() * (1 + 4 * 3)
        + link_rows::groups(tables).count() * (size_of::<LinkRow>() / size_of::<Row>())
}

impl<'s, L: Lanes> SingleCloth<'s, L> {
    /// The character in one lane of a batch.
    #[inline(always)]
    pub fn new(
        batch: &Scene<'s, L>,
        bodies: &Bodies<L>,
        lane: usize,
        mut scratch: &'s mut [Row],
    ) -> Option<Self> {
        outlined!({
            let (count, lane) = (batch.tables.points.len(), lane % LANES);
            let (rows, ends) = (count.div_ceil(LANES), 2 * batch.radii.len());
            let mut take = |rows: usize| scratch.split_off_mut(..rows);
            let limits = take(LIMIT_ROWS * rows)?.as_chunks_mut().0;
            write_limits(batch.tables.points, limits);
            let [places, moves] =
                arrays(bytemuck::cast_slice_mut::<Row, Vec3<L>>(take(6 * (rows + ends))?), rows + ends)?;
            for (from, to) in [(batch.guides.places, &mut *places), (batch.guides.moves, &mut *moves)] {
                let (points, own_ends) = from.split_at_checked(count)?;
                take_lane(points, lane, to);
                for (end, to) in own_ends.iter().zip(to.get_mut(rows..)?) {
                    *to = spread_vector(*end, lane);
                }
            }
            let [positions, velocities] = arrays(bytemuck::cast_slice_mut(take(6 * rows)?), rows)?;
            take_lane(bodies.positions, lane, positions);
            take_lane(bodies.velocities, lane, velocities);
            let radii: &mut [L] = bytemuck::cast_slice_mut(take(batch.radii.len())?);
            for (radius, from) in radii.iter_mut().zip(batch.radii) {
                *radius = spread(*from, lane);
            }
            let states = bytemuck::cast_slice_mut(take(LANES * rows)?);
            let links = link_rows::fill::<L>(&batch.tables, &mut scratch)?;
            let guides = Guides { places, moves, moment: L::zero(), pace: spread(batch.guides.pace, lane) };
            let scene = Scene { radii, guides, push: spread_vector(batch.push, lane), ..*batch };
            Some(Self { scene, lane, limits, bodies: Bodies { positions, velocities }, states, links })
        })
    }

    /// Takes one step, which ends at the batch's `moment`.
    #[inline(always)]
    pub fn step(&mut self, moment: L) -> Option<()> {
        outlined!({
            let (rate, push, drag) =
                (self.scene.record.rate, self.scene.push, L::splat(-self.scene.record.drag));
            let (seconds, Bodies { positions, velocities }) = (L::splat(1.0 / rate), &mut self.bodies);
            self.scene.guides.moment = spread(moment, self.lane);
            for (row, (limits, (position, velocity))) in
                self.limits.iter().zip(positions.iter().zip(&mut **velocities)).enumerate()
            {
                let (is_free, to_guide) =
                    (Limits::<L>::load(limits).is_free, self.scene.guides.place(row)? - *position);
                let acceleration = Vec3::select(is_free, velocity.mul_add(drag, push), Vec3::zero());
                *velocity = acceleration
                    .mul_add(seconds, Vec3::select(is_free, *velocity, to_guide.scaled(L::splat(rate))));
            }
            write_part::<L, 0>(positions, self.states);
            write_part::<L, 1>(velocities, self.states);
            link_rows::project(self.links, self.states.as_flattened_mut(), seconds)?;
            for (velocity, [a, b, c, d, e, f, g, h]) in velocities.iter_mut().zip(&*self.states) {
                let [x, y, z, _] = L::gather([&a[1], &b[1], &c[1], &d[1], &e[1], &f[1], &g[1], &h[1]]);
                *velocity = Vec3 { x, y, z };
            }
            add_scaled(positions, velocities, seconds);
            self.limit(rate, 1)
        })
    }

    /// Puts the points back in their lane of `bodies`. Then it lets them coast for the batch's `seconds`, within their
    /// limits, and puts them in that lane of `shown`.
    #[inline(always)]
    pub fn finish(
        mut self,
        bodies: &mut Bodies<L>,
        seconds: L,
        passes: u32,
        shown: &mut [Vec3<L>],
    ) -> Option<()> {
        outlined!({
            let (Bodies { positions, velocities }, seconds) = (&mut self.bodies, spread(seconds, self.lane));
            put_lane(positions, self.lane, bodies.positions);
            put_lane(velocities, self.lane, bodies.velocities);
            let points = self.limits.iter().zip(self.scene.guides.places);
            for ((limits, guide), (position, velocity)) in points.zip(positions.iter_mut().zip(&**velocities))
            {
                *position = Vec3::select(
                    Limits::<L>::load(limits).is_free,
                    velocity.mul_add(seconds, *position),
                    *guide,
                );
            }
            self.scene.guides.moment = L::zero();
            self.limit(0.0, passes)?;
            put_lane(self.bodies.positions, self.lane, shown);
            Some(())
        })
    }

    /// As [`Scene::limit`].
    #[inline(always)]
    fn limit(&mut self, rate: f32, passes: u32) -> Option<()> {
        outlined!({
            let (Bodies { positions, velocities }, rate) = (&mut self.bodies, L::splat(rate));
            write_part::<L, 0>(positions, self.states);
            let states = self.states.as_flattened();
            for (row, (limits, (position, velocity))) in
                self.limits.iter().zip(positions.iter_mut().zip(&mut **velocities)).enumerate()
            {
                let limits = Limits::<L>::load(limits);
                leash(position, velocity, self.scene.guides.place(row)?, limits.max_distance, rate);
                for (length, pins) in limits.tethers {
                    if length.is_finite().any() {
                        let mut places = [&states.first()?[0]; LANES];
                        for (place, &pin) in places.iter_mut().zip(pins) {
                            *place = &states.get(pin as usize)?[0];
                        }
                        let [x, y, z, _] = L::gather(places);
                        leash(position, velocity, Vec3 { x, y, z }, length, rate);
                    }
                }
            }
            for _ in 0..passes {
                let mut moved = L::zero();
                for index in 0..self.scene.radii.len() {
                    let obstacle = self.scene.obstacle(index)?;
                    for (limits, body) in self.limits.iter().zip(positions.iter_mut().zip(&mut **velocities))
                    {
                        let Limits { radius, is_free, .. } = Limits::load(limits);
                        obstacle.push_out(body, radius, is_free, &mut moved);
                    }
                }
                if !moved.any() {
                    break;
                }
            }
            Some(())
        })
    }
}

/// One lane in all eight.
#[inline(always)]
fn spread<L: Lanes>(value: L, lane: usize) -> L {
    L::splat(value.row().0[lane % LANES])
}

#[inline(always)]
fn spread_vector<L: Lanes>(Vec3 { x, y, z }: Vec3<L>, lane: usize) -> Vec3<L> {
    Vec3 { x: spread(x, lane), y: spread(y, lane), z: spread(z, lane) }
}

/// Makes one lane of eight `points` the lanes of each of `rows`. Spare lanes are zero.
#[inline(always)]
fn take_lane<L: Lanes>(points: &[Vec3<L>], lane: usize, rows: &mut [Vec3<L>]) {
    #[inline(never)]
    fn take(points: &[[Row; 3]], lane: usize, rows: &mut [[Row; 3]]) {
        for (points, row) in points.chunks(LANES).zip(rows) {
            *row = Default::default();
            for (index, point) in (0..LANES).zip(points) {
                (0..3).for_each(|axis| row[axis].0[index] = point[axis].0[lane % LANES]);
            }
        }
    }
    take(bytemuck::cast_slice(points), lane, bytemuck::cast_slice_mut(rows));
}

/// The reverse of [`take_lane`].
#[inline(always)]
fn put_lane<L: Lanes>(rows: &[Vec3<L>], lane: usize, points: &mut [Vec3<L>]) {
    #[inline(never)]
    fn put(rows: &[[Row; 3]], lane: usize, points: &mut [[Row; 3]]) {
        for (points, row) in points.chunks_mut(LANES).zip(rows) {
            for (index, point) in (0..LANES).zip(points) {
                (0..3).for_each(|axis| point[axis].0[lane % LANES] = row[axis].0[index]);
            }
        }
    }
    put(bytemuck::cast_slice(rows), lane, bytemuck::cast_slice_mut(points));
}

/// Writes the positions of the `states`, or with `PART` at 1 their velocities.
#[inline(always)]
fn write_part<L: Lanes, const PART: usize>(rows: &[Vec3<L>], states: &mut [[PointState; LANES]]) {
    for (&Vec3 { x, y, z }, states) in rows.iter().zip(states) {
        for (index, pair) in L::transpose_halves([x, y, z, L::zero()]).into_iter().enumerate() {
            [states[index][PART], states[index + 4][PART]] = bytemuck::cast(pair);
        }
    }
}
