//! Whole crowds, run through the kernels by the job graph. This is the only module that joins the others.
//!
//! A world holds crowds, and a crowd holds characters that share a pack, in numbered slots. State
//! lives in [`Column`]s, one per feature, and the slots are cut into chunks, which are what jobs claim.

mod advance;
mod animation;
mod attachments;
mod budget;
mod characters;
mod column;
mod crowd;
mod curves;
mod def;
mod deform;
mod detail;
mod dynamics;
mod evaluate;
mod events;
mod flock;
mod frame;
mod ground;
mod ik;
mod interpolation;
mod layers;
mod memory;
mod observer;
mod output;
mod parameters;
mod particles;
mod playing;
mod root_motion;
mod samples;
mod schedule;
mod snapshot;
mod states;
mod swap;
mod timer;
mod transitions;
mod user_jobs;
mod worker;

use core::fmt;
use core::mem::MaybeUninit;

use animation::Animation;
use attachments::Attachments;
use budget::Budgeter;
pub use budget::{Budget, Clock};
pub use characters::CharacterId;
use characters::Slot;
use column::Column;
use crowd::{Chunk, Crowd};
pub use def::{CrowdDef, OutputDef, OutputKind, OutputSpace, WorldDef, Writes};
use deform::Deformation;
pub use deform::{DeformDef, DeformOutput};
use detail::Details;
pub use detail::{Detail, Lod};
pub use events::FiredEvent;
use flock::Flock;
pub use flock::{Agent, Goal};
pub use ground::GroundQueries;
use ik::IkState;
use layers::LayerState;
pub use layers::{Layer, LayerMode};
pub use memory::{PackMemory, WorldMemory};
pub use observer::{FrameStats, Observer, Stage};
pub use parameters::{ControlField, Value};
use particles::Particles;
pub use particles::{Attractor, Particle, ParticleCollider};
pub use playing::PlayingClip;
pub use root_motion::{RootMotion, RootMotionMode};
use schedule::Schedule;
use sinew_formats::Row;
use sinew_jobs::{Account, Arena, Claim, Ledger, Partition};
use sinew_lanes::Backend;
pub use states::CurrentState;
pub use timer::{StageTimer, StageTimes, WorkerTimer};
use user_jobs::UserJobs;
pub use user_jobs::{EdgeEnd, JobContext, UserJob, UserJobId};
use worker::Worker;

use crate::error::Result;
use crate::pose::Matrix3x4;

/// Characters, and the jobs that animate them, in one block of memory that the caller owns.
///
/// Nothing here allocates, takes a lock or starts a thread. Results are the same to the bit
/// whatever runs the jobs, and whichever characters share a batch.
pub struct World<'a> {
    backend: Backend,
    crowds: &'a mut [Crowd<'a>],
    chunks: &'a mut [Chunk],
    slots: Column<'a, Slot>,
    transforms: Column<'a, Matrix3x4>,
    layers: Column<'a, LayerState>,
    animation: Animation<'a>,
    ik: IkState<'a>,
    flock: Flock<'a>,
    particles: Particles<'a>,
    dynamics: Column<'a, Row>,
    details: Details<'a>,
    budgeter: Budgeter<'a>,
    deformation: Deformation<'a>,
    attachments: Attachments<'a>,
    user_jobs: UserJobs<'a>,
    schedule: Schedule<'a>,
    workers: &'a mut [Claim<Worker<'a>>],
    output: Partition<'a>,
    observer: Option<&'a dyn Observer>,
    stats: FrameStats,
    ledger: Ledger,
}

impl<'a> World<'a> {
    /// The bytes that [`new`](Self::new) needs for `def`, at any alignment.
    pub fn memory_size(def: &WorldDef) -> Result<usize> {
        def.check()?;
        Ok(Arena::measure(|arena| World::carve(arena, def)))
    }

    /// A world with no characters yet, in `memory`.
    pub fn new(def: &WorldDef<'_, 'a>, memory: &'a mut [MaybeUninit<u8>]) -> Result<Self> {
        def.check()?;
        Ok(Arena::build(memory, |arena| Self::carve(arena, def))?)
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let chunk_count = crowd::chunk_count(def);
        Self {
            backend: def.backend,
            crowds: arena.charge(Account::Plans, |arena| Crowd::carve_all(arena, def)),
            chunks: arena.charge(Account::Schedule, |arena| Chunk::carve_all(arena, def)),
            slots: Column::carve(arena, def, |_| 1, Slot::EMPTY),
            transforms: Column::carve(arena, def, |_| 1, Matrix3x4::IDENTITY),
            layers: Column::carve(
                arena,
                def,
                |crowd| crowd.max_layers as usize,
                bytemuck::Zeroable::zeroed(),
            ),
            animation: Animation::carve(arena, def),
            ik: IkState::carve(arena, def),
            flock: Flock::carve(arena, def),
            particles: Particles::carve(arena, def),
            dynamics: Column::carve(arena, def, |crowd| crowd.dynamics_rows(), Row::default()),
            details: Details::carve(arena, def),
            budgeter: Budgeter::new(),
            deformation: arena.charge(Account::Pools, |arena| Deformation::carve(arena, def)),
            attachments: arena
                .charge(Account::Schedule, |arena| Attachments::carve(arena, def.max_attachments as usize)),
            user_jobs: arena.charge(Account::Schedule, |arena| UserJobs::carve(arena, def)),
            schedule: arena.charge(Account::Schedule, |arena| Schedule::carve(arena, def, chunk_count)),
            workers: arena.charge(Account::Scratch, |arena| {
                arena.nested(def.max_workers as usize, |arena, _| Claim::new(Worker::carve(arena, def)))
            }),
            output: Partition::carve(arena, chunk_count),
            observer: None,
            stats: FrameStats::default(),
            // Last, when all else has been carved.
            ledger: arena.ledger(),
        }
    }

    /// The instruction set in use.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The bytes that each character of `crowd` keeps from frame to frame, outside the pool of transitions.
    pub fn state_size(&self, crowd: usize) -> usize {
        self.slots.row_size(crowd)
            + self.transforms.row_size(crowd)
            + self.layers.row_size(crowd)
            + self.flock.members.row_size(crowd)
            + self.particles.bursts.row_size(crowd)
            + self.details.state_size(crowd)
            + self.animation.state_size(crowd)
            + self.ik.row_size(crowd)
            + self.dynamics.row_size(crowd)
            + self.deformation.state_size(crowd)
    }
}

impl fmt::Debug for World<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("backend", &self.backend)
            .field("crowds", &self.crowds.len())
            .field("characters", &self.character_count())
            .finish_non_exhaustive()
    }
}
