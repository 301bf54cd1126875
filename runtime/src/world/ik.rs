//! Each character's IK targets and results, and the stage that solves a batch.

use bytemuck::{cast_slice, cast_slice_mut};
use sinew_formats::records::LANES;
use sinew_formats::{Pack, Row};
use sinew_jobs::Arena;
use sinew_lanes::{Lanes, MatrixRows, outlined, prefetch};

use super::characters::Place;
use super::column::{Cells, Column, SharedColumn};
use super::crowd::Chunk;
use super::def::{CrowdDef, WorldDef};
use super::frame::ChunkJob;
use super::ground::{Ground, GroundCells, SharedGround};
use super::observer::{FrameStats, Stage, zone};
use super::output::Members;
use super::{CharacterId, World};
use crate::error::{Error, Result, check_index, check_size};
use crate::ik::{IkResult, IkTarget, Poses, Request, Scratch, Seats, feet, solve};
use crate::pose::Matrix3x4;
use crate::pose::batch::Batch;

pub(super) struct IkState<'a> {
    pub(super) targets: Column<'a, IkTarget>,
    pub(super) results: Column<'a, IkResult>,
    pub(super) ground: Ground<'a>,
}

/// [`IkState`] during a frame.
pub(super) struct SharedIk<'f> {
    targets: SharedColumn<'f, IkTarget>,
    results: SharedColumn<'f, IkResult>,
    pub(super) ground: SharedGround<'f>,
}

/// A chunk's part of it.
pub(super) struct IkCells<'j> {
    targets: Cells<'j, IkTarget>,
    results: Cells<'j, IkResult>,
    pub(super) ground: GroundCells<'j>,
}

impl<'a> IkState<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        let effectors = |crowd: &CrowdDef| crowd.pack.ik().effectors().len();
        Self {
            targets: Column::carve(arena, def, effectors, IkTarget::OFF),
            results: Column::carve(arena, def, effectors, IkResult::default()),
            ground: Ground::carve(arena, def),
        }
    }

    /// For a character that has just been spawned.
    pub(super) fn reset(&mut self, place: Place) {
        self.kept_mut(place).into_iter().for_each(|row| row.fill(0));
    }

    /// All that a character keeps here.
    pub(super) fn kept(&self, place: Place) -> [&[u8]; 3] {
        [
            cast_slice(self.targets.row(place)),
            cast_slice(self.results.row(place)),
            cast_slice(self.ground.feet.row(place)),
        ]
    }

    /// For replacing it, which gives up the character's slot among the open ground queries.
    pub(super) fn kept_mut(&mut self, place: Place) -> [&mut [u8]; 3] {
        self.ground.ranks.row_mut(place).fill(None);
        let (targets, results) = (self.targets.row_mut(place), self.results.row_mut(place));
        [cast_slice_mut(targets), cast_slice_mut(results), cast_slice_mut(self.ground.feet.row_mut(place))]
    }

    /// Keeps the targets of effectors whose names match, and the amount of foot placement.
    pub(super) fn take_over(&mut self, place: Place, pack: &Pack, old: &IkState, old_pack: &Pack) {
        for (target, effector) in self.targets.row_mut(place).iter_mut().zip(pack.ik().effectors()) {
            *target = old_pack
                .ik()
                .find_effector(effector.name)
                .map_or(IkTarget::OFF, |index| old.targets.row(place)[index]);
        }
        if let (Some(control), Some(old)) =
            (feet::control_mut(self.ground.feet.row_mut(place)), feet::control(old.ground.feet.row(place)))
        {
            control.placement = old.placement;
        }
    }

    pub(super) fn row_size(&self, crowd: usize) -> usize {
        self.kept(Place { crowd, slot: 0 }).iter().map(|row| row.len()).sum::<usize>()
            + self.ground.ranks.row_size(crowd)
    }

    /// For a run that `advances` the clocks or not, and `evaluates` poses or not.
    pub(super) fn share(
        &mut self,
        chunks: &[Chunk],
        advances: bool,
        evaluates: bool,
    ) -> Result<SharedIk<'_>> {
        Ok(SharedIk {
            targets: self.targets.share(chunks)?,
            results: self.results.share(chunks)?,
            ground: self.ground.share(chunks, advances, evaluates)?,
        })
    }
}

impl SharedIk<'_> {
    pub(super) fn claim(&self, index: usize, chunk: &Chunk) -> IkCells<'_> {
        IkCells {
            targets: self.targets.claim(index, chunk),
            results: self.results.claim(index, chunk),
            ground: self.ground.claim(index, chunk),
        }
    }
}

impl IkCells<'_> {
    /// Asks for the next batch's targets and results, which a large crowd has pushed out of the caches.
    #[inline(always)]
    fn prefetch_after(&self, members: &Members, effectors: usize) {
        let next = (usize::from(members.indices[members.count.wrapping_sub(1) % LANES]) + 1) * effectors;
        if let (Some(targets), Some(results)) = (
            self.targets.all().get(next..next + LANES * effectors),
            self.results.all().get(next..next + LANES * effectors),
        ) {
            targets.iter().for_each(prefetch);
            results.iter().step_by(LANES).for_each(prefetch);
        }
    }
}

impl ChunkJob<'_> {
    /// Clamps, then places feet, then runs each solver in turn.
    #[inline(always)]
    pub(super) fn solve_ik<L: Lanes>(
        &mut self,
        members: &Members,
        batch: &mut Batch,
        scratch: &mut [Row],
        stats: &mut FrameStats,
    ) {
        let ik = self.crowd.pack.ik();
        if ik.is_empty() {
            return;
        }
        self.watch.switch(Stage::Ik);
        zone!("ik");
        self.ik.prefetch_after(members, ik.effector_records().len());
        outlined!({
            let mut scratch = Scratch(scratch);
            let mut poses = Poses::<L>::new(batch, &mut scratch)?;
            let transforms = transforms_of(self.transforms.all(), members);
            poses.clamp(ik.limit_records());
            self.ik.ground.place(ik, members, transforms, &mut poses, scratch.borrow());

            let seats = Seats::first(members.indices, members.count, ik.effector_records().len());
            let mut request =
                Request::new(seats, self.ik.targets.all(), self.ik.results.all_mut(), transforms);
            for solver in ik.solver_records() {
                let first = solver.effectors.start as usize;
                stats.ik_solves +=
                    u64::from(solve(ik, solver, first, &mut poses, &mut request, &mut scratch));
            }
            Some(())
        },);
        self.watch.switch(Stage::ModelPose);
    }
}

#[inline(always)]
pub(super) fn transforms_of<'t>(transforms: &'t [Matrix3x4], members: &Members) -> [&'t MatrixRows; LANES] {
    members.indices.map(|index| &transforms.get(usize::from(index)).unwrap_or(&Matrix3x4::IDENTITY).0)
}

impl World<'_> {
    /// Sets the target of one of a character's effectors, as [`Ik::find_effector`](crate::Ik::find_effector)
    /// numbers them. It holds until it is set again. An unusable target is reported by its result.
    pub fn set_ik_target(&mut self, id: CharacterId, effector: usize, target: IkTarget) -> Result {
        let targets = self.ik.targets.row_mut(self.place(id)?);
        check_index("effector", effector, targets.len())?;
        targets[effector] = target;
        Ok(())
    }

    /// Sets all targets of many characters: one per effector of its pack, character after character.
    pub fn set_ik_targets(&mut self, ids: &[CharacterId], mut targets: &[IkTarget]) -> Result {
        let mut needed = 0;
        for &id in ids {
            needed += size_of_val(self.ik.targets.row(self.place(id)?));
        }
        check_size("target", needed, size_of_val(targets))?;
        if needed < size_of_val(targets) {
            return Err(Error::Invalid("there are more targets than the characters have effectors"));
        }
        for id in ids {
            let own = self.ik.targets.row_mut(id.place());
            own.copy_from_slice(targets.split_off(..own.len()).unwrap_or_default());
        }
        Ok(())
    }

    /// A character's targets, one per effector of its pack.
    pub fn ik_targets(&self, id: CharacterId) -> Result<&[IkTarget]> {
        Ok(self.ik.targets.row(self.place(id)?))
    }

    /// What came of each of a character's targets in the latest frame that posed it.
    pub fn ik_results(&self, id: CharacterId) -> Result<&[IkResult]> {
        Ok(self.ik.results.row(self.place(id)?))
    }
}
