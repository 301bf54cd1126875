//! Soft bodies in a world: their state, and the stage that shows them in the pose.
//!
//! Like rigid bodies, they are stepped at the start of an advance, whether or not their character is posed.

mod bodies;
mod posing;
mod step;

use core::ops::Range;

pub use bodies::SoftBodyStatus;
use sinew_formats::records::lattice::Lattice;
use sinew_formats::{Pack, Row};
use sinew_jobs::Arena;
use sinew_lanes::Lanes;
use sinew_physics::rigid::Bounds;
use sinew_physics::soft::{Placement, State};
use step::Stepper;

use crate::dynamics::follows_pose;
use crate::error::Result;
use crate::pose::Matrix3x4;
use crate::world::core::{
    BlockKind, Cells, Chunk, Column, Members, Part, Place, Reader, SharedColumn, Stage, Writer,
};
use crate::world::def::{CrowdDef, Lod, WorldDef};
use crate::world::feature::{Feature, Jump, Pass, PoseStage, Run};
use crate::world::{ChunkJob, World};

pub(crate) struct SoftStage<'a> {
    states: Column<'a, Row>,
    /// Per crowd, if it has soft bodies. Empty if none has.
    packs: &'a [Option<&'a Pack<'a>>],
    /// Around the bodies that have left their places since the last advance. One, unless `packs` is empty.
    vacated: &'a mut [Bounds],
    stepper: Stepper<'a>,
}

/// Each of a pack's soft bodies, with its rows among a character's.
fn bodies_of<'p>(pack: &'p Pack) -> impl Iterator<Item = (Lattice<'p>, Range<usize>)> + Clone {
    let lattices = pack.simulations().filter(|it| !follows_pose(it)).filter_map(|it| it.lattice());
    lattices.scan(0..0, |rows, lattice| {
        *rows = rows.end..rows.end + State::rows_needed(&lattice);
        Some((lattice, rows.clone()))
    })
}

pub(in crate::world) fn placement(transform: &Matrix3x4) -> Placement {
    Placement { axes: transform.axes(), origin: transform.translation() }
}

impl<'a> CrowdDef<'_, 'a> {
    fn soft_bodies(&self) -> impl Iterator<Item = (Lattice<'a>, Range<usize>)> + Clone + use<'a> {
        bodies_of(self.pack).take(if self.dynamics { usize::MAX } else { 0 })
    }

    fn soft_rows(&self) -> usize {
        self.soft_bodies().last().map_or(0, |(_, rows)| rows.end)
    }
}

impl WorldDef<'_, '_> {
    pub(super) fn has_soft_bodies(&self) -> bool {
        self.crowds.iter().any(|crowd| crowd.soft_rows() > 0)
    }
}

impl<'a> SoftStage<'a> {
    #[inline]
    pub(crate) fn has_bodies(&self, crowd: usize) -> bool {
        self.pack(crowd).is_some()
    }

    fn pack(&self, crowd: usize) -> Option<&'a Pack<'a>> {
        *self.packs.get(crowd)?
    }

    /// Visits the soft bodies of one character.
    fn each_body(&mut self, place: Place, mut visit: impl FnMut(&Lattice<'a>, Range<usize>, State)) {
        for (lattice, rows) in self.pack(place.crowd).into_iter().flat_map(bodies_of) {
            let own = self.states.row_mut(place).get_mut(rows.clone());
            own.and_then(|own| State::of(&lattice, own))
                .into_iter()
                .for_each(|state| visit(&lattice, rows.clone(), state));
        }
    }

    /// For when a character's bodies are about to leave their places: what leaned on them wakes.
    fn vacate(&mut self, place: Place) {
        let mut all = Bounds::EMPTY;
        self.each_body(place, |_, _, state| {
            all = if state.header.is_running != 0 { all.joined(state.header.bounds) } else { all };
        });
        self.vacated.iter_mut().for_each(|vacated| *vacated = vacated.joined(all));
    }

    /// Has a character's bodies start afresh at the next advance.
    pub(super) fn restart(&mut self, place: Place) {
        self.vacate(place);
        self.states.clear(place);
    }
}

impl<'a> Feature<'a> for SoftStage<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"SOFT", version: 1 };
    type Shared<'f> = SharedColumn<'f, Row>;
    type Cells<'j> = Cells<'j, Row>;

    fn check(_: &CrowdDef) -> Result {
        Ok(())
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let used = usize::from(def.has_soft_bodies());
        let pack = |crowd: usize| Some(def.crowds[crowd].pack).filter(|_| def.crowds[crowd].soft_rows() > 0);
        Self {
            states: Column::carve(arena, def, |crowd| crowd.soft_rows(), Row::default()),
            packs: arena.slice(used * def.crowds.len(), pack),
            vacated: arena.slice(used, |_| Bounds::EMPTY),
            stepper: Stepper::carve(arena, def),
        }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.states.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok(self.states.share())
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        shared.claim(chunk)
    }

    fn reset(&mut self, place: Place) {
        self.restart(place);
    }

    fn teleport(&mut self, place: Place, jump: &Jump) {
        self.vacate(place);
        self.each_body(place, |lattice, _, mut state| {
            if state.header.is_running != 0
                && state.carry(lattice, &placement(&jump.from), &placement(&jump.to)).is_none()
            {
                state.header.is_running = 0;
            }
        });
    }

    fn save(&self, part: Part, out: &mut Writer) {
        if let Part::Shared = part {
            out.put(self.vacated);
        }
        self.states.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        if let Part::Shared = part {
            from.fill(self.vacated)?;
        }
        self.states.restore(part, from)
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        let (soft, was) = (&mut new.features.soft, &old.features.soft);
        soft.vacated.iter_mut().zip(&*was.vacated).for_each(|(new, old)| *new = *old);
        old.core.living().for_each(|place| _ = soft.take_over_bodies(was, place));
    }
}

impl SoftStage<'_> {
    /// A body keeps its shape and its motion if the old pack has one with the same name and cells.
    fn take_over_bodies(&mut self, old: &SoftStage, place: Place) -> Option<()> {
        fn named<'p>(pack: &'p Pack) -> impl Iterator<Item = (&'p str, (Lattice<'p>, Range<usize>))> {
            pack.simulations().filter(|it| !follows_pose(it)).map(|it| it.name()).zip(bodies_of(pack))
        }
        let (pack, old_pack) = (self.pack(place.crowd)?, old.pack(place.crowd)?);
        for (name, (lattice, rows)) in named(pack) {
            let Some((_, (was, old_rows))) = named(old_pack).find(|it| it.0 == name) else { continue };
            let (rows, old_rows) =
                (self.states.row_mut(place).get_mut(rows)?, old.states.row(place).get(old_rows)?);
            if pack.hash() == old_pack.hash() {
                rows.copy_from_slice(old_rows);
            } else {
                State::of(&lattice, rows)?.take_over(&lattice, &was, old_rows);
            }
        }
        Some(())
    }
}

impl PoseStage for SoftStage<'_> {
    const STAGE: Stage = Stage::SoftBodies;

    /// A wreck keeps its shape at every level of detail.
    fn runs(crowd: &CrowdDef, _: &Lod) -> bool {
        crowd.soft_rows() > 0
    }

    fn scratch_rows(_: &CrowdDef) -> usize {
        0
    }

    fn advance(job: &mut ChunkJob, seconds: f64) {
        posing::age_colliders(job, seconds);
    }

    #[inline(always)]
    fn run<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass) {
        posing::show(job, pass);
    }

    fn skip(_: &mut ChunkJob, _: &Members) {}
}
