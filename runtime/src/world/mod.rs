//! Whole crowds, run through the kernels by the job graph. This is the only module that joins the others.
//!
//! A world holds crowds, and a crowd holds characters that share a pack, in numbered slots. The slots are cut into
//! chunks, which are what jobs claim. `core` has what every world needs. All else is a feature: see `feature.rs`,
//! and the list below. The files beside this one join the two.

mod animate;
mod characters;
mod controls;
mod core;
mod def;
mod detail;
mod evaluate;
mod fan_out;
mod feature;
mod frame;
mod memory;
mod recording;
mod snapshot;
mod swap;
mod worker;

mod stages {
    pub(super) mod drivers;
    pub(super) mod dynamics;
    pub(super) mod feet;
    pub(super) mod host;
    pub(super) mod ik;
    pub(super) mod rigid;
    pub(super) mod soft;
}

mod outputs {
    pub(super) mod fluids;
    pub(super) mod meshes;
    pub(super) mod particles;
    pub(super) mod tracked;
}

use ::core::fmt;
use ::core::mem::MaybeUninit;
use sinew_jobs::{Account, Arena, Claim, Ledger};
use sinew_lanes::Backend;

pub use self::animate::*;
use self::core::Core;
pub use self::core::{
    CharacterId, Clock, EdgeEnd, FrameStats, JobContext, Observer, Stage, StageTimer, StageTimes, UserJob,
    UserJobId, WorkerTimer,
};
pub use self::def::{CrowdDef, Lod, OutputDef, OutputKind, OutputSpace, WorldDef, Writes};
pub use self::detail::{Budget, Detail};
use self::fan_out::features;
use self::listed::{ChunkJob, FeatureIndex, Features, SharedFeatures};
pub use self::memory::{PackMemory, WorldMemory};
pub use self::outputs::fluids::{FluidParticle, FluidSample, FluidStatus, SurfaceVertex};
pub use self::outputs::meshes::{DeformDef, DeformOutput};
pub use self::outputs::particles::{Attractor, Particle, ParticleCollider};
use self::recording::{Change, Recorder};
pub use self::recording::{Recording, Replay, ReplayWorld};
pub use self::stages::feet::GroundQueries;
pub use self::stages::host::{HostStage, JointOverride, JointSpace, PoseBatch, PosePoint};
pub use self::stages::rigid::{
    BodyPose, Impact, Obstacle, ObstacleShape, RagdollMode, RagdollStatus, Struck,
};
pub use self::stages::soft::SoftBodyStatus;
use self::worker::Worker;
use crate::error::Result;

// Every feature. The stages and the outputs run in this order.
features! {
    state {
        controls: controls::Controls,
        layers: animate::Layers,
        animation: animate::Animation,
        clips: animate::ClipTable,
        flock: animate::Flock,
        warp_targets: animate::WarpTargets,
        details: detail::Details,
        feet: stages::feet::FootPlacer,
    }
    stages {
        before_ik: stages::host::BeforeIk,
        ik: stages::ik::IkStage,
        rigid: stages::rigid::RigidStage,
        after_ik: stages::host::AfterIk,
        drivers: stages::drivers::DriverStage,
        soft: stages::soft::SoftStage,
        dynamics: stages::dynamics::DynamicsStage,
        after_dynamics: stages::host::AfterDynamics,
    }
    outputs {
        meshes: outputs::meshes::Meshes,
        particles: outputs::particles::Particles,
        fluids: outputs::fluids::Fluids,
        tracked: outputs::tracked::Tracked,
    }
}

/// Characters, and the jobs that animate them, in one block of memory that the caller owns.
///
/// Nothing here allocates, takes a lock or starts a thread. Results are the same to the bit
/// whatever runs the jobs, and whichever characters share a batch.
pub struct World<'a> {
    core: Core<'a>,
    features: Features<'a>,
    settings: snapshot::Settings<'a>,
    recorder: Recorder<'a>,
    workers: &'a mut [Claim<Worker<'a>>],
    ledger: Ledger,
}

impl<'a> World<'a> {
    /// The bytes that [`new`](Self::new) needs for `def`, at any alignment.
    /// # Errors
    /// If a capacity is over its limit, or a setting doesn't suit its pack or the other settings.
    pub fn memory_size(def: &WorldDef) -> Result<usize> {
        def.check()?;
        Ok(Arena::measure(|arena| World::carve(arena, def)))
    }

    /// A world with no characters yet, in `memory`.
    /// # Errors
    /// As [`memory_size`](Self::memory_size), or if `memory` is smaller than that.
    pub fn new(def: &WorldDef<'_, 'a>, memory: &'a mut [MaybeUninit<u8>]) -> Result<Self> {
        def.check()?;
        Ok(Arena::build(memory, |arena| Self::carve(arena, def))?)
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        Self {
            core: Core::carve(arena, def, Features::stages_at, outputs::meshes::job_count(def)),
            features: Features::carve(arena, def),
            settings: snapshot::Settings::carve(arena, def),
            recorder: Recorder::carve(arena, def),
            workers: arena.charge(Account::Scratch, |arena| {
                arena.nested(def.max_workers as usize, |arena, _| Claim::new(Worker::carve(arena, def)))
            }),
            // Last, when all else has been carved.
            ledger: arena.ledger(),
        }
    }

    /// The instruction set in use.
    pub fn backend(&self) -> Backend {
        self.core.backend
    }
}

impl fmt::Debug for World<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("backend", &self.core.backend)
            .field("crowds", &self.core.crowds.len())
            .field("characters", &self.character_count())
            .finish_non_exhaustive()
    }
}
