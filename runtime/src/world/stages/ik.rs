//! Each character's IK targets and results, and the stage that solves a batch.

use sinew_formats::records::LANES;
use sinew_formats::{Ik, IkMethod};
use sinew_jobs::Arena;
use sinew_lanes::{Invariant, Lanes, outlined, prefetch};

use crate::error::{Error, Result, check_index, check_size};
use crate::ik::{IkResult, IkTarget, LaneOffsets, Poses, Request, Scratch, solve};
use crate::space::Conversion;
use crate::world::core::{
    BlockKind, Cells, Chunk, Column, Members, Part, Place, Reader, SharedColumn, Stage, Writer, zone,
};
use crate::world::def::{CrowdDef, Lod, WorldDef};
use crate::world::feature::{Feature, Jump, Pass, PoseStage, Run};
use crate::world::{Change, CharacterId, ChunkJob, FeatureIndex, World};

pub(crate) struct IkStage<'a> {
    targets: Column<'a, IkTarget>,
    /// The same in the engine's space, if that isn't the pack's.
    given: Column<'a, IkTarget>,
    results: Column<'a, IkResult>,
    space: Conversion,
}

/// A chunk's part of it.
pub(crate) struct IkCells<'j> {
    targets: Cells<'j, IkTarget>,
    results: Cells<'j, IkResult>,
}

impl<'a> Feature<'a> for IkStage<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"IKIN", version: 1 };
    type Shared<'f> = (SharedColumn<'f, IkTarget>, SharedColumn<'f, IkResult>);
    type Cells<'j> = IkCells<'j>;

    fn check(_: &CrowdDef) -> Result {
        Ok(())
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let space = def.conversion();
        let effectors = |crowd: &CrowdDef| crowd.pack.ik().effectors().len();
        Self {
            targets: Column::carve(arena, def, effectors, IkTarget::OFF),
            given: Column::carve(
                arena,
                def,
                |it| usize::from(space.is_needed()) * effectors(it),
                IkTarget::OFF,
            ),
            space,
            results: Column::carve(arena, def, effectors, IkResult::default()),
        }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.targets.row_size(crowd) + self.given.row_size(crowd) + self.results.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok((self.targets.share(), self.results.share()))
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        Ok(IkCells { targets: shared.0.claim(chunk)?, results: shared.1.claim(chunk)? })
    }

    fn reset(&mut self, place: Place) {
        self.targets.clear(place);
        self.given.clear(place);
        self.results.clear(place);
    }

    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        self.targets.save(part, out);
        self.results.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        self.targets.restore(part, from)?;
        if let Part::Character(place) = part {
            self.convert_back(place);
        }
        self.results.restore(part, from)
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        for place in old.core.living() {
            let (ik, old_ik) =
                (new.core.crowds[place.crowd].pack.ik(), old.core.crowds[place.crowd].pack.ik());
            for (target, effector) in new.features.ik.targets.row_mut(place).iter_mut().zip(ik.effectors()) {
                let kept = old_ik
                    .find_effector(effector.name)
                    .map(|index| old.features.ik.targets.row(place)[index]);
                *target = kept.unwrap_or(IkTarget::OFF);
            }
            new.features.ik.convert_back(place);
        }
    }
}

impl IkStage<'_> {
    /// Sets a character's targets from number `first` on.
    #[inline]
    fn set(&mut self, place: Place, first: usize, targets: &[IkTarget]) {
        let own = &mut self.targets.row_mut(place)[first..first + targets.len()];
        own.copy_from_slice(targets);
        if self.space.is_needed() {
            own.iter_mut().for_each(|target| *target = target.through(&self.space.inward));
            self.given.row_mut(place)[first..first + targets.len()].copy_from_slice(targets);
        }
    }

    fn convert_back(&mut self, place: Place) {
        for (given, target) in self.given.row_mut(place).iter_mut().zip(self.targets.row(place)) {
            *given = target.through(&self.space.outward);
        }
    }
}

impl PoseStage for IkStage<'_> {
    const STAGE: Stage = Stage::Ik;

    fn runs(crowd: &CrowdDef, _: &Lod) -> bool {
        !crowd.pack.ik().is_empty()
    }

    fn scratch_rows(crowd: &CrowdDef) -> usize {
        crate::ik::rows_needed(crowd.pack)
    }

    fn advance(_: &mut ChunkJob, _: f64) {}

    /// Clamps, warps gaits and places feet, and then runs each solver in turn.
    #[inline(always)]
    fn run<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass) {
        zone!("ik");
        let (ik, members) = (job.crowd.pack.ik(), pass.members);
        job.ik.prefetch_after(members, ik.effector_records().len());
        outlined!({
            let mut scratch = Scratch(pass.scratch);
            let mut poses = Poses::<L>::new(pass.batch, &mut scratch)?;
            let transforms = ChunkJob::transforms_of(job.transforms.all(), members);
            poses.clamp(ik.limit_records());
            job.feet.warp((job.crowd, &job.animation), members, &mut poses, scratch.borrow());
            job.feet.place(ik, members, transforms, &mut poses, scratch.borrow());

            let lane_offsets =
                LaneOffsets::first(members.indices, members.count, ik.effector_records().len());
            let mut request =
                Request::new(lane_offsets, job.ik.targets.all(), job.ik.results.all_mut(), transforms);
            for solver in ik.solver_records() {
                let first = solver.effectors.start as usize;
                pass.stats.ik_solves +=
                    u64::from(solve(ik, solver, first, &mut poses, &mut request, &mut scratch));
            }
            Some(())
        })
        .because("the scratch has the rows that IK asked for");
        if job.crowd.space.is_needed() {
            job.ik.convert_results(ik, members, &job.crowd.space);
        }
    }

    fn skip(_: &mut ChunkJob, _: &Members) {}
}

impl IkCells<'_> {
    /// An aim's distance is an angle, which has no unit.
    #[inline(never)]
    fn convert_results(&mut self, ik: &Ik, members: &Members, space: &Conversion) {
        for (_, solver) in ik.solvers().zip(ik.solver_records()).filter(|(it, _)| it.method != IkMethod::Aim)
        {
            for index in members.iter() {
                let results =
                    self.results.row_mut(index).get_mut(solver.effectors.range()).unwrap_or_default();
                results.iter_mut().for_each(|result| result.distance = space.outward.length(result.distance));
            }
        }
    }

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

impl World<'_> {
    /// Sets the target of one of a character's effectors, as [`Ik::find_effector`](crate::Ik::find_effector)
    /// numbers them. It holds until it is set again. An unusable target is reported by its result.
    /// # Errors
    /// If `id` is stale, or there is no such effector.
    pub fn set_ik_target(&mut self, id: CharacterId, effector: usize, target: IkTarget) -> Result {
        let place = self.changing(id, Change::of(FeatureIndex::ik))?;
        check_index("effector", effector, self.features.ik.targets.row(place).len())?;
        self.features.ik.set(place, effector, &[target]);
        Ok(())
    }

    /// Sets all targets of many characters: one per effector of its pack, character after character.
    /// # Errors
    /// If an id is stale, or there are too few or too many targets. Then none is set.
    pub fn set_ik_targets(&mut self, ids: &[CharacterId], mut targets: &[IkTarget]) -> Result {
        let mut needed = 0;
        for &id in ids {
            needed += size_of_val(self.features.ik.targets.row(self.core.place(id)?));
        }
        check_size("target", needed, size_of_val(targets))?;
        if needed < size_of_val(targets) {
            return Err(Error::Invalid("there are more targets than the characters have effectors"));
        }
        for id in ids {
            self.recorder.note(id.place(), Change::of(FeatureIndex::ik));
            let count = self.features.ik.targets.row(id.place()).len();
            self.features.ik.set(
                id.place(),
                0,
                targets.split_off(..count).because("the targets were counted"),
            );
        }
        Ok(())
    }

    /// A character's targets, one per effector of its pack.
    /// # Errors
    /// If `id` is stale.
    pub fn ik_targets(&self, id: CharacterId) -> Result<&[IkTarget]> {
        let IkStage { targets, given, space, .. } = &self.features.ik;
        Ok(if space.is_needed() { given } else { targets }.row(self.core.place(id)?))
    }

    /// What came of each of a character's targets in the latest frame that posed it.
    /// # Errors
    /// If `id` is stale.
    pub fn ik_results(&self, id: CharacterId) -> Result<&[IkResult]> {
        Ok(self.features.ik.results.row(self.core.place(id)?))
    }
}
