//! The seam between a world and its features. `docs/adding-a-feature.md` walks through it.
//!
//! No method here has a default, so a feature that forgets its reset, its snapshot or its swap doesn't compile.

use sinew_formats::Row;
use sinew_jobs::Arena;
use sinew_lanes::Lanes;

use super::core::{
    BlockKind, Chunk, FrameStats, LodPlan, Members, Part, Place, Reader, Saved, Stage, Writer,
};
use super::def::{CrowdDef, Lod, WorldDef};
use super::{ChunkJob, World};
use crate::error::Result;
use crate::pose::Matrix3x4;
use crate::pose::batch::Batch;

/// Something that characters can have, with the state that it keeps for them in the world's block.
pub(crate) trait Feature<'a>: Sized {
    /// Its block in snapshots.
    const BLOCK: BlockKind;
    /// Its state during a frame, which all jobs share.
    type Shared<'f>: Sync;
    /// One job's hold on one chunk of that.
    type Cells<'j>;

    /// Refuses settings or a pack that it can't work with, before any memory is carved.
    fn check(crowd: &CrowdDef) -> Result;

    /// Takes its memory. A crowd that doesn't use it gets columns of stride 0. This also runs to measure a world, when
    /// every slice is empty, so it must store what it gets and never index it.
    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self;

    /// The bytes that each character of `crowd` keeps.
    fn state_size(&self, crowd: usize) -> usize;

    /// Lends its state to the jobs of one run.
    fn share<'f>(&'f mut self, run: &mut Run<'f>) -> Result<Self::Shared<'f>>;

    /// Takes a chunk's part for one job.
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>>;

    /// Gives a slot the state of a new character, and frees what it held. It is called on both spawn and despawn.
    fn reset(&mut self, place: Place);

    /// The character has jumped to another place, which its motion mustn't feel.
    fn teleport(&mut self, place: Place, jump: &Jump);

    /// Writes all that decides its future results.
    fn save(&self, part: Part, out: &mut Writer);

    /// Reads what `save` wrote, in this release or an earlier one.
    fn restore(&mut self, part: Part, from: &mut Reader) -> Result;

    /// Carries its state over a swap of packs, matching names, since indices may have changed. `new` has the
    /// characters of `old`, in the same places and just reset.
    fn take_over(new: &mut World<'a>, old: &World);
}

/// A feature that changes the pose. It runs after the local pose is made, on eight characters at a time.
pub(crate) trait PoseStage {
    /// What profilers count its time as.
    const STAGE: Stage;

    /// Whether it runs for `crowd` at this level of detail. It is asked once, when the world is made. A crowd for
    /// which it doesn't run at full detail pays nothing for it.
    fn runs(crowd: &CrowdDef, lod: &Lod) -> bool;

    /// How many rows of [`Pass::scratch`] it needs.
    fn scratch_rows(crowd: &CrowdDef) -> usize;

    /// Time passes for a chunk, whether or not its characters will be posed.
    fn advance(job: &mut ChunkJob, seconds: f64);

    /// Changes a batch. Mark it `#[inline(always)]`, or it won't get the back end's instructions.
    fn run<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass);

    /// These characters are posed at a level of detail at which it doesn't run.
    fn skip(job: &mut ChunkJob, members: &Members);
}

/// A feature that reads the finished pose.
pub(crate) trait PoseOutput {
    /// How many rows of [`Pass::scratch`] it needs.
    fn scratch_rows(crowd: &CrowdDef) -> usize;

    /// Whether it reads the pose of any of these characters.
    fn is_wanted(job: &ChunkJob, members: &Members) -> bool;

    /// Reads a batch. Mark it `#[inline(always)]`, or it won't get the back end's instructions.
    fn read<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass);
}

/// The transform of a character, or of what carries it, before and after a teleport.
pub(crate) struct Jump {
    pub(crate) from: Matrix3x4,
    pub(crate) to: Matrix3x4,
}

/// What one run of the job graph is asked to do.
pub(crate) struct Run<'f> {
    /// What the clocks move by, if they move.
    pub(crate) seconds: Option<f64>,
    /// Whether any characters are posed.
    pub(crate) poses: bool,
    /// Whether they are written too.
    pub(crate) evaluates: bool,
    /// The caller's buffer after the matrices.
    pub(crate) rest_of_output: &'f mut [u8],
}

/// Up to eight characters of a chunk, on their way through the stages and the outputs.
pub(crate) struct Pass<'p, 'b> {
    /// The character in each lane.
    pub(crate) members: &'p Members,
    pub(crate) lod: &'p LodPlan<'p>,
    /// Their local poses.
    pub(crate) batch: &'p mut Batch<'b>,
    pub(crate) scratch: &'p mut [Row],
    pub(crate) stats: &'p mut FrameStats,
}

impl<'a, F: Feature<'a>> Saved for F {
    fn kind(&self) -> BlockKind {
        F::BLOCK
    }

    fn reset(&mut self, place: Place) {
        Feature::reset(self, place);
    }

    fn save(&self, part: Part, out: &mut Writer) {
        Feature::save(self, part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        Feature::restore(self, part, from)
    }
}
