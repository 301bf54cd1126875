//! The points of a frame at which the host changes the pose: by overrides of joints, and by a stage of its own.

mod batch;
mod overrides;

pub use batch::{HostStage, PoseBatch};
use bytemuck::Zeroable;
use overrides::StoredOverride;
pub use overrides::{JointOverride, JointSpace};
use sinew_jobs::Arena;
use sinew_lanes::Lanes;

use crate::error::{Error, Result, check_index};
use crate::pose::batch::Batch;
use crate::world::core::{
    BlockKind, Cells, Chunk, Column, Members, Part, Place, Reader, SharedColumn, Stage, Writer,
};
use crate::world::def::{CrowdDef, Lod, WorldDef, require};
use crate::world::feature::{Feature, Jump, Pass, PoseStage, Run};
use crate::world::{Change, CharacterId, ChunkJob, FeatureIndex, Features, World};

/// Where in a frame the host changes the pose. All that comes later sees the change, attachments and meshes included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PosePoint {
    /// On the animated pose, before feet are placed and IK is solved.
    BeforeIk,
    /// After IK and rigid bodies, and before drivers, springs and cloth.
    AfterIk,
    /// On the finished pose.
    AfterDynamics,
}

/// What the host does at the [`PosePoint`] with this number.
pub(crate) struct HostEdits<'a, const POINT: u8> {
    edits: Edits<'a>,
}

pub(crate) type BeforeIk<'a> = HostEdits<'a, 0>;
pub(crate) type AfterIk<'a> = HostEdits<'a, 1>;
pub(crate) type AfterDynamics<'a> = HostEdits<'a, 2>;

struct Edits<'a> {
    overrides: Column<'a, StoredOverride>,
    /// Per crowd: whether it may have a stage, and the one that it has.
    stages: &'a mut [(bool, Option<&'a dyn HostStage>)],
}

/// A chunk's part of it.
pub(crate) struct EditCells<'j> {
    overrides: Cells<'j, StoredOverride>,
    stage: Option<&'j dyn HostStage>,
}

impl<'a> Features<'a> {
    #[inline]
    pub(crate) fn has_host_stage(&self, crowd: usize) -> bool {
        [&self.before_ik.edits, &self.after_ik.edits, &self.after_dynamics.edits]
            .iter()
            .any(|it| it.stages[crowd].1.is_some())
    }

    fn edits(&self, point: PosePoint) -> &Edits<'a> {
        [&self.before_ik.edits, &self.after_ik.edits, &self.after_dynamics.edits][point as usize]
    }

    fn edits_mut(&mut self, point: PosePoint) -> &mut Edits<'a> {
        match point {
            PosePoint::BeforeIk => &mut self.before_ik.edits,
            PosePoint::AfterIk => &mut self.after_ik.edits,
            PosePoint::AfterDynamics => &mut self.after_dynamics.edits,
        }
    }
}

impl<'a, const POINT: u8> Feature<'a> for HostEdits<'a, POINT> {
    const BLOCK: BlockKind = BlockKind { tag: [b'O', b'V', b'R', b'0' + POINT], version: 1 };
    type Shared<'f> = (SharedColumn<'f, StoredOverride>, &'f [(bool, Option<&'f dyn HostStage>)]);
    type Cells<'j> = EditCells<'j>;

    fn check(crowd: &CrowdDef) -> Result {
        require(crowd.max_overrides <= 1024, "max_overrides can be at most 1,024")
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        Self { edits: Edits::carve(arena, def) }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.edits.overrides.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok((self.edits.overrides.share(), self.edits.stages))
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        Ok(EditCells { overrides: shared.0.claim(chunk)?, stage: shared.1[chunk.crowd].1 })
    }

    fn reset(&mut self, place: Place) {
        self.edits.overrides.clear(place);
    }

    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        self.edits.overrides.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        self.edits.overrides.restore(part, from)
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        new.take_over_overrides(
            old,
            [PosePoint::BeforeIk, PosePoint::AfterIk, PosePoint::AfterDynamics][usize::from(POINT)],
        );
    }
}

impl<'a> Edits<'a> {
    fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        Self {
            overrides: Column::carve(
                arena,
                def,
                |crowd| crowd.max_overrides as usize,
                StoredOverride::zeroed(),
            ),
            stages: arena.slice(def.crowds.len(), |crowd| (def.crowds[crowd].host_stages, None)),
        }
    }
}

impl<const POINT: u8> PoseStage for HostEdits<'_, POINT> {
    const STAGE: Stage = Stage::ModelPose;

    fn runs(crowd: &CrowdDef, _: &Lod) -> bool {
        crowd.max_overrides > 0 || crowd.host_stages
    }

    fn scratch_rows(_: &CrowdDef) -> usize {
        0
    }

    fn advance(_: &mut ChunkJob, _: f64) {}

    #[inline(always)]
    fn run<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass) {
        job.edit::<L>(POINT, pass.members, pass.batch);
    }

    fn skip(_: &mut ChunkJob, _: &Members) {}
}

impl ChunkJob<'_> {
    fn edit_cells(&self) -> [&EditCells<'_>; 3] {
        [&self.before_ik, &self.after_ik, &self.after_dynamics]
    }

    /// Applies the overrides of the [`PosePoint`] with this number, and then runs its stage.
    #[inline(always)]
    pub(crate) fn edit<L: Lanes>(&self, point: u8, members: &Members, batch: &mut Batch) {
        let cells = self.edit_cells()[usize::from(point)];
        if !cells.overrides.all().is_empty() {
            overrides::apply::<L>(self, &cells.overrides, members, batch);
        }
        cells.stage.inspect(|stage| stage.run(&mut PoseBatch::new(self, members, batch)));
    }

    /// Whether the host may change the fixed part of the character's pose.
    pub(crate) fn is_edited_widely(&self, index: usize) -> bool {
        let moves_fixed_part = |it: &StoredOverride| it.moves_fixed_part(self.crowd.pack.skeleton());
        self.edit_cells()
            .iter()
            .any(|cells| cells.stage.is_some() || cells.overrides.row(index).iter().any(moves_fixed_part))
    }
}

impl<'a> World<'a> {
    /// Replaces a character's overrides at `point`. They apply in this order in every pose, until they are set again.
    /// # Errors
    /// If `id` is stale, there are more than its crowd's [`max_overrides`](CrowdDef::max_overrides), or one has no such
    /// joint, a weight outside 0 to 1, a number that isn't finite or a rotation that isn't of unit length.
    pub fn set_overrides(
        &mut self,
        id: CharacterId,
        point: PosePoint,
        overrides: &[JointOverride],
    ) -> Result {
        let (place, inward) = (
            self.changing(
                id,
                Change::of(
                    [FeatureIndex::before_ik, FeatureIndex::after_ik, FeatureIndex::after_dynamics]
                        [point as usize],
                ),
            )?,
            self.core.space.inward,
        );
        let (skeleton, room) = (
            self.core.crowds[place.crowd].pack.skeleton(),
            self.features.edits_mut(point).overrides.row_mut(place),
        );
        require(overrides.is_empty() || !room.is_empty(), "the crowd was made with max_overrides at 0")?;
        if overrides.len() > room.len() {
            return Err(Error::Full { what: "overrides at one point", capacity: room.len() });
        }
        overrides.iter().try_for_each(|it| it.check(skeleton))?;
        room.fill(StoredOverride::zeroed());
        room.iter_mut().zip(overrides).for_each(|(place, it)| *place = StoredOverride::new(it, &inward));
        Ok(())
    }

    /// Has every later frame run `stage` on the crowd's poses at `point`, after the overrides there. `None` removes it.
    /// # Errors
    /// If there is no such crowd, or it was made without [`host_stages`](CrowdDef::host_stages).
    pub fn set_host_stage(
        &mut self,
        crowd: usize,
        point: PosePoint,
        stage: Option<&'a dyn HostStage>,
    ) -> Result {
        check_index("crowd", crowd, self.core.crowds.len())?;
        let (is_allowed, place) = &mut self.features.edits_mut(point).stages[crowd];
        require(*is_allowed, "the crowd was made without host_stages")?;
        *place = stage;
        Ok(())
    }

    fn take_over_overrides(&mut self, old: &World, point: PosePoint) {
        for place in old.core.living() {
            let (was, skeleton) =
                (old.core.crowds[place.crowd].pack.skeleton(), self.core.crowds[place.crowd].pack.skeleton());
            let kept = old
                .features
                .edits(point)
                .overrides
                .row(place)
                .iter()
                .filter_map(|it| it.renamed(was, skeleton));
            self.features
                .edits_mut(point)
                .overrides
                .row_mut(place)
                .iter_mut()
                .zip(kept)
                .for_each(|(to, from)| *to = from);
        }
    }
}
