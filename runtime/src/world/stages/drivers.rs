//! The stage that runs a pack's correctives, twist joints, expressions and flipbooks, and keeps the curves that result.

use sinew_jobs::Arena;
use sinew_lanes::Lanes;

use crate::deform::drivers::{Poses, drive};
use crate::error::Result;
use crate::world::core::{
    BlockKind, Cells, Chunk, Column, Members, Part, Place, Reader, SharedColumn, Stage, Writer,
};
use crate::world::def::{CrowdDef, Lod, WorldDef};
use crate::world::feature::{Feature, Jump, Pass, PoseStage, Run};
use crate::world::{CharacterId, ChunkJob, World};

pub(crate) struct DriverStage<'a> {
    /// From each character's last pose.
    curves: Column<'a, f32>,
}

/// A retargeted body has curves of its own, even without drivers.
fn curve_count(crowd: &CrowdDef) -> usize {
    let keeps_curves = crowd.curves && (crowd.pack.has_drivers() || crowd.source.is_some());
    if keeps_curves { crowd.pack.skeleton().curves().len() } else { 0 }
}

impl<'a> Feature<'a> for DriverStage<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"DRIV", version: 1 };
    type Shared<'f> = SharedColumn<'f, f32>;
    type Cells<'j> = Cells<'j, f32>;

    fn check(_: &CrowdDef) -> Result {
        Ok(())
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        Self { curves: Column::carve(arena, def, curve_count, 0.0) }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.curves.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok(self.curves.share())
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        shared.claim(chunk)
    }

    fn reset(&mut self, place: Place) {
        self.curves.clear(place);
    }

    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        self.curves.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        self.curves.restore(part, from)
    }

    /// The next pose gives the curves again.
    fn take_over(_: &mut World<'a>, _: &World) {}
}

impl PoseStage for DriverStage<'_> {
    const STAGE: Stage = Stage::ModelPose;

    fn runs(crowd: &CrowdDef, _: &Lod) -> bool {
        crowd.pack.has_drivers() || curve_count(crowd) > 0
    }

    fn scratch_rows(_: &CrowdDef) -> usize {
        0
    }

    fn advance(_: &mut ChunkJob, _: f64) {}

    #[inline(always)]
    fn run<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass) {
        if job.crowd.pack.has_drivers() {
            drive::<L>(job.crowd.pack, Poses::Eight(pass.batch.rows_mut()));
        }
        if !job.drivers.all().is_empty() {
            for (lane, index) in pass.members.iter().enumerate() {
                pass.batch.copy_curves(lane, job.drivers.row_mut(index));
            }
        }
    }

    fn skip(_: &mut ChunkJob, _: &Members) {}
}

impl World<'_> {
    /// As [`curves`](Self::curves), but from when the character was last posed if its pack has
    /// correctives, expressions or flipbooks, so with their results. If it is retargeted, these are its body's.
    /// # Errors
    /// If `id` is stale, or its crowd has curves off.
    pub fn driven_curves(&self, id: CharacterId) -> Result<&[f32]> {
        let driven = self.features.drivers.curves.row(self.core.place(id)?);
        if driven.is_empty() && self.core.crowds[id.crowd()].retarget.is_none() {
            self.curves(id)
        } else {
            Ok(driven)
        }
    }
}
