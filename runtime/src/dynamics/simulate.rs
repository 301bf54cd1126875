//! A frame of a pack's simulations, on a batch whose lanes are characters.

use sinew_formats::records::LANES;
use sinew_formats::{Pack, Row, Simulation};
use sinew_lanes::{Affine, Lanes, Vec3, outlined};
use sinew_physics::springs::{Guides, Scene};
use sinew_physics::{Bodies, arrays, integrate, vectors_needed};

use super::cast::Cast;
use super::follow::{Due, follow};
use super::state::{self, Extent, HEADER, States, extents, guide_count};
use super::{bones, guides};
use crate::ik::{Poses, Scratch};
use crate::pose::batch::Batch;

/// A simulation has blown up once the squares of its points' places and velocities sum to this.
const BLOWN: f32 = 1e18;
/// Over the colliders, for the points that are shown.
const PASSES: u32 = 4;

/// Summed over characters and simulations.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) steps: u64,
    pub(crate) resets: u64,
}

/// The scratch that [`simulate`] needs. 0 for a pack without simulations.
pub(crate) fn scratch_rows(pack: &Pack) -> usize {
    let each = extents(pack).map(|(simulation, extent)| {
        let points = simulation.point_count();
        let vectors = guide_count(&simulation) + 2 * points + vectors_needed(simulation.integrator(), points);
        LANES * (extent.end - extent.start) + 3 * vectors + simulation.colliders().len()
    });
    each.max().map_or(0, |rows| rows + crate::ik::pose_rows(pack.skeleton()))
}

/// Steps every simulation through the time that each state has gathered, and turns the spring bones.
#[inline(always)]
pub(crate) fn simulate<L: Lanes>(
    pack: &Pack,
    batch: &mut Batch,
    transforms: &Affine<L>,
    mut states: States,
    scratch: &mut [Row],
) -> Option<Tally> {
    outlined!({
        let (cast, mut scratch) = (Cast::begin(&mut states, transforms)?, Scratch(scratch));
        let poses = &mut Poses::new(batch, &mut scratch)?;
        let mut run = Run { pack, cast: &cast, states, tally: Tally::default() };
        for (simulation, extent) in extents(pack) {
            run.frame(simulation, extent, poses, scratch.borrow())?;
        }
        Some(run.tally)
    })
}

struct Run<'r, 's, L> {
    pack: &'r Pack<'r>,
    cast: &'r Cast<L>,
    states: States<'s>,
    tally: Tally,
}

impl<L: Lanes> Run<'_, '_, L> {
    #[inline(always)]
    fn frame(
        &mut self,
        simulation: Simulation,
        extent: Extent,
        poses: &mut Poses<L>,
        mut scratch: Scratch,
    ) -> Option<()> {
        let (cast, record, tables) = (self.cast, simulation.record(), simulation.tables());
        let (count, colliders) = (tables.points.len(), self.pack.collider_records());
        let floats: &mut [L] = scratch.take(LANES * (extent.end - extent.start))?;
        state::load(&self.states, extent.start..extent.shown, floats);
        let (kept, shown) = floats.split_at_mut_checked(LANES * (extent.shown - extent.start))?;
        let (header, kept) = kept.split_first_chunk_mut::<HEADER>()?;
        let (places, kept) = vectors(kept).split_at_mut_checked(guide_count(&simulation))?;
        let [positions, velocities] = arrays(kept, count)?;
        let mut bodies = Bodies { positions, velocities };

        let (moves, radii) = (scratch.take(places.len())?, scratch.take(tables.obstacles.len())?);
        let carrier = guides::matrix(&cast.axes, poses, record.carrier);
        guides::find(&tables, colliders, &cast.axes, poses, moves, radii)?;
        let due = follow(record, cast, &carrier, header, places, &mut bodies);
        for (place, next) in places.iter_mut().zip(&mut *moves) {
            (*place, *next) = (*next, Vec3::select(cast.fresh, Vec3::zero(), *next - *place));
        }
        restart(cast.fresh, places, &mut bodies);

        let air = cast.wind + Vec3::splat(record.wind);
        let push = air.mul_add(L::splat(record.drag), Vec3::splat(record.gravity));
        let guides = Guides { places, moves, moment: L::zero(), pace: due.each * L::splat(record.rate) };
        let mut scene = Scene { record, tables, colliders, radii, guides, push };
        let spare = Bodies { positions: scratch.take(count)?, velocities: scratch.take(count)? };
        let work = scratch.take(vectors_needed(simulation.integrator(), count))?;
        for step in 0..due.most {
            let lanes = L::splat(step as f32).less(due.count);
            self.tally.steps += u64::from(lanes.bits().count_ones());
            let waiting = cast.present & lanes.not();
            if waiting.any() {
                spare.positions.copy_from_slice(bodies.positions);
                spare.velocities.copy_from_slice(bodies.velocities);
            }
            scene.guides.moment = due.each.mul_add(L::splat(step as f32), due.first).min(L::one()) - L::one();
            aim_pins(&scene, &mut bodies)?;
            integrate(simulation.integrator(), &scene, &mut bodies, 1.0 / record.rate, work)?;
            scene.limit(&mut bodies, record.rate, 1)?;
            replace(waiting, bodies.positions, spare.positions);
            replace(waiting, bodies.velocities, spare.velocities);
        }

        let mut size = L::zero();
        for (position, velocity) in bodies.positions.iter().zip(&*bodies.velocities) {
            size = size + (position.dot(*position) + velocity.dot(*velocity));
        }
        let blown = size.less(L::splat(BLOWN)).not() & cast.present;
        self.tally.resets += u64::from(blown.bits().count_ones());
        restart(blown, places, &mut bodies);

        scene.guides.moment = L::zero();
        shown.last_chunk_mut::<LANES>()?.fill(L::zero());
        let mut shown = Bodies { positions: vectors(shown).get_mut(..count)?, velocities: spare.velocities };
        self.show(&scene, &due, &bodies, &mut shown)?;
        bones::turn(tables.bones, shown.positions, cast.present, poses)?;
        state::store(floats, &mut self.states, extent.start);
        Some(())
    }

    /// Lets the points coast from the last step to the end of the frame, within their limits, into model space.
    #[inline(always)]
    fn show(&self, scene: &Scene<L>, due: &Due<L>, bodies: &Bodies<L>, shown: &mut Bodies<L>) -> Option<()> {
        let (guides, states) = (scene.guides.places, bodies.positions.iter().zip(&*bodies.velocities));
        let points = scene.tables.points.iter().zip(guides);
        for ((shown, (point, guide)), (position, velocity)) in
            shown.positions.iter_mut().zip(points).zip(states)
        {
            *shown = if point.lightness == 0.0 { *guide } else { velocity.mul_add(due.left, *position) };
        }
        shown.velocities.copy_from_slice(bodies.velocities);
        scene.limit(shown, 0.0, PASSES)?;
        for (shown, guide) in shown.positions.iter_mut().zip(guides) {
            *shown = self.cast.to_model.vector(guide.lerp(*shown, self.cast.weight));
        }
        Some(())
    }
}

#[inline(always)]
fn vectors<L: Lanes>(floats: &mut [L]) -> &mut [Vec3<L>] {
    bytemuck::cast_slice_mut(floats.as_chunks_mut::<3>().0)
}

#[inline(always)]
fn aim_pins<L: Lanes>(scene: &Scene<L>, bodies: &mut Bodies<L>) -> Option<()> {
    let states = bodies.positions.iter().zip(&mut *bodies.velocities);
    for (index, (point, (position, velocity))) in scene.tables.points.iter().zip(states).enumerate() {
        if point.lightness == 0.0 {
            *velocity = (scene.guides.place(index)? - *position).scaled(L::splat(scene.record.rate));
        }
    }
    Some(())
}

/// Puts the points of `lanes` at rest on their guides.
#[inline(always)]
fn restart<L: Lanes>(lanes: L, guides: &[Vec3<L>], bodies: &mut Bodies<L>) {
    if lanes.any() {
        replace(lanes, bodies.positions, guides);
        for velocity in &mut *bodies.velocities {
            *velocity = Vec3::select(lanes, Vec3::zero(), *velocity);
        }
    }
}

#[inline(always)]
fn replace<L: Lanes>(lanes: L, vectors: &mut [Vec3<L>], by: &[Vec3<L>]) {
    if lanes.any() {
        outlined!(for (vector, by) in vectors.iter_mut().zip(by) {
            *vector = Vec3::select(lanes, *by, *vector);
        })
    }
}
