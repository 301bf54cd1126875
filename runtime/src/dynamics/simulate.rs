//! A frame of a pack's simulations, on a batch whose lanes are characters.

use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::SimulationTables;
use sinew_formats::{Pack, Row, Simulation};
use sinew_lanes::{Affine, Lanes, Vec3, outlined};
use sinew_physics::soft::flesh::{self, Flesh};
use sinew_physics::springs::single::{self, SingleCloth};
use sinew_physics::springs::{Guides, Scene, folds};
use sinew_physics::{Bodies, arrays, integrate, vectors_needed};

use super::cast::{Breezes, Cast};
use super::follow::{Due, follow};
use super::state::{self, Extent, HEADER, States, extents, follows_pose, guide_count};
use super::{bones, guides};
use crate::ik::{Poses, Scratch};
use crate::pose::batch::Batch;

/// A simulation has blown up once the squares of its points' places and velocities sum to this.
const BLOWN: f32 = 1e18;
/// Over the colliders, for the points that are shown.
const PASSES: u32 = 4;
/// The cloth of up to this many characters is quicker one by one.
const FEW: u32 = 2;

/// Summed over characters and simulations.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) steps: u64,
    pub(crate) resets: u64,
}

/// The scratch that [`simulate`] needs. 0 for a pack without simulations.
pub(crate) fn scratch_rows(pack: &Pack) -> usize {
    let each =
        extents(pack).filter(|(simulation, _)| follows_pose(simulation)).map(|(simulation, extent)| {
            let together = 3 * (spare_vectors(&simulation.tables()) + work_vectors(&simulation));
            let steps = together.max(single::rows_needed(&simulation.tables()));
            LANES * (extent.end - extent.start)
                + 3 * guide_count(&simulation)
                + simulation.colliders().len()
                + steps
        });
    each.max().map_or(0, |rows| rows + crate::ik::pose_rows(pack.skeleton()))
}

/// For its steps.
#[inline(always)]
fn work_vectors(simulation: &Simulation) -> usize {
    let points = simulation.record().points.len as usize;
    if simulation.kind().has_cells() {
        flesh::vectors_needed(points)
    } else {
        vectors_needed(simulation.integrator(), points)
    }
}

/// For a copy of the points, and at other times for the search for folds.
#[inline(always)]
fn spare_vectors(tables: &SimulationTables) -> usize {
    (2 * tables.points.len()).max(folds::vectors_needed(tables))
}

/// Steps every simulation through the time that each state has gathered, and turns the spring bones.
#[inline(always)]
pub(crate) fn simulate<L: Lanes>(
    pack: &Pack,
    batch: &mut Batch,
    transforms: &Affine<L>,
    mut states: States,
    breezes: &Breezes,
    scratch: &mut [Row],
) -> Option<Tally> {
    outlined!({
        let (cast, mut scratch) = (Cast::begin(&mut states, breezes, transforms)?, Scratch(scratch));
        let poses = &mut Poses::new(batch, &mut scratch)?;
        let mut run = Run { pack, cast: &cast, states, tally: Tally::default() };
        for (simulation, extent) in extents(pack).filter(|(simulation, _)| follows_pose(simulation)) {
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
        state::load(&self.states, extent.start..extent.shown, floats)?;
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
        shown.last_chunk_mut::<LANES>()?.fill(L::zero());
        let (shown, of_skin) =
            vectors(shown).get_mut(..simulation.point_count())?.split_at_mut_checked(count)?;
        for step in 0..due.most {
            self.tally.steps += u64::from(L::splat(step as f32).less(due.count).bits().count_ones());
        }
        let seconds: L = due.count / L::splat(record.rate);
        let crushed: L = scene.part_folds(
            &mut bodies,
            seconds,
            cast.present,
            scratch.borrow().take(spare_vectors(&tables))?,
        );
        let is_one_by_one = cast.present.bits().count_ones() <= FEW
            && !crushed.any()
            && !simulation.kind().has_cells()
            && single::suits(&tables, simulation.integrator());
        if is_one_by_one {
            self.step_one_by_one(&scene, &due, &mut bodies, shown, scratch.0)?;
        } else {
            self.step_together(&mut scene, &simulation, &due, crushed, &mut bodies, scratch.borrow())?;
        }

        let mut size = L::zero();
        for (position, velocity) in bodies.positions.iter().zip(&*bodies.velocities) {
            size = size + (position.dot(*position) + velocity.dot(*velocity));
        }
        let blown = size.less(L::splat(BLOWN)).not() & cast.present;
        self.tally.resets += u64::from(blown.bits().count_ones());
        restart(blown, places, &mut bodies);

        if !is_one_by_one || blown.any() {
            scene.guides.moment = L::zero();
            coast(&scene, &due, &bodies, &mut Bodies { positions: shown, velocities: scratch.take(count)? })?;
        }
        for (shown, guide) in shown.iter_mut().zip(&*places) {
            *shown = cast.to_model.vector(guide.lerp(*shown, cast.weight));
        }
        for (of_skin, guide) in of_skin.iter_mut().zip(&*places) {
            *of_skin = cast.to_model.vector(*guide);
        }
        bones::turn(tables.bones, shown, cast.present, poses)?;
        state::store(floats, &mut self.states, extent.start);
        Some(())
    }

    #[inline(always)]
    fn step_together(
        &self,
        scene: &mut Scene<L>,
        simulation: &Simulation,
        due: &Due<L>,
        crushed: L,
        bodies: &mut Bodies<L>,
        mut scratch: Scratch,
    ) -> Option<()> {
        let (count, rate) = (bodies.positions.len(), scene.record.rate);
        let room: &mut [Vec3<L>] = scratch.take(spare_vectors(&scene.tables))?;
        let (mut work, mut flesh) = (scratch.take(work_vectors(simulation))?, None);
        if let Some(lattice) = simulation.lattice().filter(|_| due.most > 0) {
            flesh = Some(Flesh::new(
                lattice,
                scene,
                self.cast.handedness,
                self.cast.present,
                core::mem::take(&mut work),
            )?);
        }
        for step in 0..due.most {
            let waiting = self.cast.present & L::splat(step as f32).less(due.count).not();
            if step > 0 && crushed.any() {
                scene.part_folds(bodies, L::splat(1.0 / rate), crushed & waiting.not(), room);
            }
            let [positions, velocities] = arrays(room, count)?;
            let spare = Bodies { positions, velocities };
            if waiting.any() {
                spare.positions.copy_from_slice(bodies.positions);
                spare.velocities.copy_from_slice(bodies.velocities);
            }
            scene.guides.moment = due.moment(step);
            aim_pins(scene, bodies)?;
            match &mut flesh {
                Some(flesh) => outlined!(flesh.step(scene, bodies))?,
                None => integrate(simulation.integrator(), scene, bodies, 1.0 / rate, work)?,
            }
            scene.limit(bodies, rate, 1)?;
            replace(waiting, bodies.positions, spare.positions);
            replace(waiting, bodies.velocities, spare.velocities);
        }
        Some(())
    }

    /// It also lets each [`coast`].
    #[inline(always)]
    fn step_one_by_one(
        &self,
        scene: &Scene<L>,
        due: &Due<L>,
        bodies: &mut Bodies<L>,
        shown: &mut [Vec3<L>],
        scratch: &mut [Row],
    ) -> Option<()> {
        // Lanes that nobody has must still hold ordinary numbers.
        bytemuck::fill_zeroes(shown);
        for lane in (0..LANES).filter(|lane| self.cast.present.bits() >> lane & 1 == 1) {
            let mut cloth = SingleCloth::new(scene, bodies, lane, scratch)?;
            for step in 0..due.count.row().0[lane] as u32 {
                cloth.step(due.moment(step))?;
            }
            cloth.finish(bodies, due.left, PASSES, shown)?;
        }
        Some(())
    }
}

/// Lets the points coast from the last step to the end of the frame, within their limits. The velocities of
/// `shown` mean nothing, and change no position.
#[inline(always)]
fn coast<L: Lanes>(scene: &Scene<L>, due: &Due<L>, bodies: &Bodies<L>, shown: &mut Bodies<L>) -> Option<()> {
    let states = bodies.positions.iter().zip(&*bodies.velocities);
    let points = scene.tables.points.iter().zip(scene.guides.places);
    for ((shown, (point, guide)), (position, velocity)) in shown.positions.iter_mut().zip(points).zip(states)
    {
        *shown = if point.lightness == 0.0 { *guide } else { velocity.mul_add(due.left, *position) };
    }
    scene.limit(shown, 0.0, PASSES)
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
