//! Each character's secondary motion, and the stage that simulates a batch.
//!
//! An advance only gathers time. The steps are taken when the character is next posed, so one that is
//! off screen costs nothing.

use sinew_formats::{Pack, Row, SimulationKind};
use sinew_jobs::Arena;
use sinew_lanes::{Invariant, Lanes, outlined, prefetch};

use crate::dynamics::{self, Breezes, Control, Dynamics, States, simulate};
use crate::error::{Error, Result, check_index};
use crate::space::Conversion;
use crate::world::core::{
    BlockKind, Cells, Chunk, Column, Crowd, Members, Part, Place, Reader, SharedColumn, Stage, Writer, zone,
};
use crate::world::def::{CrowdDef, Lod, WorldDef};
use crate::world::feature::{Feature, Jump, Pass, PoseStage, Run};
use crate::world::{Change, CharacterId, ChunkJob, World};

/// Of each character in the next batch, so many rows are asked for ahead. The CPU finds the rest by itself.
const PREFETCHED: usize = 16;

pub(crate) struct DynamicsStage<'a> {
    pub(in crate::world) states: Column<'a, Row>,
    /// Those of all simulations as they were shown, in the engine's space, if that isn't the pack's.
    points: Column<'a, [f32; 3]>,
    packs: &'a [&'a Pack<'a>],
    space: Conversion,
}

/// A chunk's part of it.
pub(crate) struct DynamicsCells<'j> {
    pub(crate) states: Cells<'j, Row>,
    points: Cells<'j, [f32; 3]>,
}

/// Fills a character's `points` from its `state`.
#[inline(never)]
fn convert_points(pack: &Pack, state: &[Row], space: &Conversion, mut converted: &mut [[f32; 3]]) {
    for (simulation, points) in dynamics::shown(pack, state) {
        let own = converted.split_off_mut(..simulation.point_count()).unwrap_or_default();
        own.iter_mut().zip(points).for_each(|(converted, point)| *converted = space.outward.point(*point));
    }
}

impl DynamicsCells<'_> {
    /// For after the points that a character shows have changed.
    #[inline]
    pub(super) fn convert_points(&mut self, crowd: &Crowd, index: usize) {
        if crowd.space.is_needed() {
            convert_points(crowd.pack, self.states.row(index), &crowd.space, self.points.row_mut(index));
        }
    }
}

impl DynamicsStage<'_> {
    /// The points of each of a character's simulations, in its model space.
    pub(in crate::world) fn shown(&self, place: Place) -> impl Iterator<Item = &[[f32; 3]]> {
        dynamics::shown(self.packs[place.crowd], self.states.row(place)).map(|(_, points)| points)
    }

    fn convert_points(&mut self, place: Place) {
        convert_points(
            self.packs[place.crowd],
            self.states.row(place),
            &self.space,
            self.points.row_mut(place),
        );
    }
}

fn state_rows(crowd: &CrowdDef) -> usize {
    if crowd.dynamics { dynamics::state_rows(crowd.pack) } else { 0 }
}

impl<'a> Feature<'a> for DynamicsStage<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"DYNA", version: 1 };
    type Shared<'f> = (SharedColumn<'f, Row>, SharedColumn<'f, [f32; 3]>);
    type Cells<'j> = DynamicsCells<'j>;

    fn check(_: &CrowdDef) -> Result {
        Ok(())
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let space = def.conversion();
        let points = |crowd: &CrowdDef| {
            let converted = crowd.pack.simulations().filter(|_| crowd.dynamics && space.is_needed());
            converted.map(|simulation| simulation.point_count()).sum()
        };
        Self {
            states: Column::carve(arena, def, state_rows, Row::default()),
            points: Column::carve(arena, def, points, [0.0; 3]),
            packs: arena.slice(def.crowds.len(), |crowd| def.crowds[crowd].pack),
            space,
        }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.states.row_size(crowd) + self.points.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok((self.states.share(), self.points.share()))
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        Ok(DynamicsCells { states: shared.0.claim(chunk)?, points: shared.1.claim(chunk)? })
    }

    fn reset(&mut self, place: Place) {
        self.states.clear(place);
    }

    fn teleport(&mut self, place: Place, _: &Jump) {
        Control::of_mut(self.states.row_mut(place)).into_iter().for_each(Control::teleport);
    }

    fn save(&self, part: Part, out: &mut Writer) {
        self.states.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        self.states.restore(part, from)?;
        if let Part::Character(place) = part {
            self.convert_points(place);
        }
        Ok(())
    }

    /// Keeps the settings, and the motion too if the simulations have the same names and sizes.
    fn take_over(new: &mut World<'a>, old: &World) {
        fn shapes<'p>(pack: &'p Pack) -> impl Iterator<Item = (&'p str, SimulationKind, usize, usize)> {
            pack.simulations().map(|it| (it.name(), it.kind(), it.point_count(), it.colliders().len()))
        }
        for place in old.core.living() {
            let is_alike =
                shapes(new.core.crowds[place.crowd].pack).eq(shapes(old.core.crowds[place.crowd].pack));
            let (state, from) =
                (new.features.dynamics.states.row_mut(place), old.features.dynamics.states.row(place));
            // The first row has the settings.
            state
                .iter_mut()
                .zip(from)
                .take(if is_alike { usize::MAX } else { 1 })
                .for_each(|(to, from)| *to = *from);
            Control::of_mut(state).filter(|_| !is_alike).into_iter().for_each(Control::stop);
            new.features.dynamics.convert_points(place);
        }
    }
}

impl PoseStage for DynamicsStage<'_> {
    const STAGE: Stage = Stage::Dynamics;

    fn runs(crowd: &CrowdDef, lod: &Lod) -> bool {
        crowd.dynamics
            && crowd.pack.simulations().any(|it| dynamics::follows_pose(&it))
            && !lod.skips_dynamics
    }

    fn scratch_rows(crowd: &CrowdDef) -> usize {
        if crowd.dynamics { dynamics::scratch_rows(crowd.pack) } else { 0 }
    }

    fn advance(job: &mut ChunkJob, seconds: f64) {
        for index in 0..job.chunk.len {
            Control::of_mut(job.dynamics.states.row_mut(index))
                .into_iter()
                .for_each(|control| control.pass(job.controls.own_seconds(index, seconds)));
        }
    }

    #[inline(always)]
    fn run<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass) {
        zone!("dynamics");
        let breezes = breezes_of(job, pass.members);
        outlined!({
            let (pack, transforms) = (job.crowd.pack, job.gather_transforms::<L>(pass.members));
            if let Some(mask) = pass.lod.mask.and_then(|mask| pack.mask(mask)) {
                pass.batch.rest_outside(mask);
            }
            let states =
                states_of(&mut job.dynamics.states, pass.members).because("every member has a state");
            if let Some(tally) = simulate(pack, pass.batch, &transforms, states, &breezes, pass.scratch) {
                pass.stats.dynamics_steps += tally.steps;
                pass.stats.dynamics_resets += tally.resets;
            }
        });
        for index in pass.members.iter() {
            job.dynamics.convert_points(job.crowd, index);
        }
    }

    fn skip(job: &mut ChunkJob, members: &Members) {
        for index in members.iter() {
            Control::of_mut(job.dynamics.states.row_mut(index)).into_iter().for_each(Control::stop);
        }
    }
}

/// What smoke blows on each member.
#[inline(never)]
fn breezes_of(job: &ChunkJob, members: &Members) -> Breezes {
    let mut breezes = Breezes::default();
    for (index, breeze) in members.iter().zip(&mut breezes) {
        *breeze = job.fluids.breeze(index);
    }
    breezes
}

/// The members' states, lane by lane. It also asks for the start of the next batch's.
#[inline(never)]
fn states_of<'c>(cells: &'c mut Cells<Row>, members: &Members) -> Option<States<'c>> {
    let (stride, mut passed) = (cells.row(0).len(), 0);
    let (mut rest, mut states) = (cells.all_mut(), States::default());
    for (state, index) in states.iter_mut().zip(members.iter()) {
        rest.split_off_mut(..(index - passed) * stride)?;
        (*state, passed) = (rest.split_off_mut(..stride)?, index + 1);
    }
    for next in rest.chunks(stride.max(1)).take(states.len()) {
        next.iter().take(PREFETCHED).step_by(2).for_each(prefetch);
    }
    Some(states)
}

impl World<'_> {
    /// Sets the weight and the wind of a character's secondary motion.
    /// # Errors
    /// If `id` is stale, its crowd simulates nothing, the weight is outside 0 to 1, or the wind isn't finite.
    pub fn set_dynamics(&mut self, id: CharacterId, dynamics: Dynamics) -> Result {
        self.changing(id, Change::WIND)?;
        let wind = self.core.space.inward.point(dynamics.wind);
        self.control(id)?.set(Dynamics { wind, ..dynamics })
    }

    /// The weight and the wind of a character's secondary motion.
    /// # Errors
    /// If `id` is stale, or its crowd simulates nothing.
    pub fn dynamics(&self, id: CharacterId) -> Result<Dynamics> {
        Control::of(self.features.dynamics.states.row(self.core.place(id)?))
            .map(Control::settings)
            .map(|settings| Dynamics { wind: self.core.space.outward.point(settings.wind), ..settings })
            .ok_or_else(|| self.not_simulated(id))
    }

    /// Has a character's simulations, and its `[bodies]`, start afresh from its next pose, as after a cut to another animation.
    /// Its soft bodies get their rest shapes and first velocities back at the next advance, and its fluids start as after
    /// a spawn.
    /// # Errors
    /// If `id` is stale, or its crowd simulates nothing.
    pub fn reset_dynamics(&mut self, id: CharacterId) -> Result {
        let place = self.changing(id, Change::ALL)?;
        let had_bodies = self.features.rigid.restart(place) | self.features.fluids.restart(id.place());
        self.features.soft.restart(id.place());
        self.control(id).map(Control::stop).or_else(|error| if had_bodies { Ok(()) } else { Err(error) })
    }

    /// The points of one of the pack's [`simulations`](Pack::simulations) in the character's model space,
    /// from the latest frame that posed it. There are none if that frame didn't simulate it.
    /// # Errors
    /// If `id` is stale, or there is no such simulation.
    pub fn simulated_points(&self, id: CharacterId, simulation: usize) -> Result<&[[f32; 3]]> {
        let place = self.core.place(id)?;
        let pack = self.core.crowds[place.crowd].pack;
        check_index("simulation", simulation, pack.simulations().len())?;
        let DynamicsStage { states, points, space, .. } = &self.features.dynamics;
        let shown =
            dynamics::shown(pack, states.row(place)).nth(simulation).map_or(&[][..], |(_, points)| points);
        if !space.is_needed() || shown.is_empty() {
            return Ok(shown);
        }
        let first: usize = pack.simulations().take(simulation).map(|it| it.point_count()).sum();
        Ok(&points.row(place)[first..first + shown.len()])
    }

    fn control(&mut self, id: CharacterId) -> Result<&mut Control> {
        self.dynamics(id)?;
        Control::of_mut(self.features.dynamics.states.row_mut(id.place())).ok_or(Error::StaleId)
    }

    #[cold]
    fn not_simulated(&self, id: CharacterId) -> Error {
        Error::Invalid(match self.core.crowds[id.crowd()].pack.simulations().len() {
            0 => "the pack has no spring bones, mass-spring systems, cloth, flesh or soft bodies",
            _ => "the crowd was made with dynamics off",
        })
    }
}
