//! What every world has, whatever its features: crowds, handles, transforms, attachments, the job graph, and the
//! containers that features keep their state in. Nothing here knows a feature by name.

mod attachments;
mod column;
mod crowd;
mod faults;
mod handles;
mod observer;
mod output;
mod pooled_rows;
mod quota;
mod saving;
mod schedule;
mod timer;
mod user_jobs;

pub(crate) use attachments::Attachments;
pub(crate) use column::{Cells, Column, SharedColumn};
pub(crate) use crowd::{Chunk, Crowd, LodPlan, MAX_CHUNK, chunk_count};
pub(crate) use faults::{CLAIM_FAILED, RANGES_OVERLAP, run_jobs};
pub use handles::CharacterId;
pub(crate) use handles::{Cursor, MAX_CAPACITY, MAX_CROWDS, Place, Slot};
pub use observer::{FrameStats, Observer, Stage};
pub(crate) use observer::{Watch, zone};
pub(crate) use output::{Members, automatic_stride, staged_size};
pub(crate) use pooled_rows::{PooledCells, PooledRows, SharedPooledRows};
pub(crate) use quota::Quota;
pub(crate) use saving::{BlockKind, DAMAGED, Field, Part, Reader, Saved, Writer};
pub(crate) use schedule::{Schedule, Task};
use sinew_jobs::{Account, Arena, Partition};
use sinew_lanes::Backend;
pub use timer::{Clock, StageTimer, StageTimes, WorkerTimer};
pub(crate) use user_jobs::UserJobs;
pub use user_jobs::{EdgeEnd, JobContext, UserJob, UserJobId};

use super::def::{CrowdDef, Lod, WorldDef};
use crate::pose::Matrix3x4;
use crate::space::Conversion;

pub(crate) struct Core<'a> {
    pub(crate) backend: Backend,
    pub(crate) space: Conversion,
    pub(crate) crowds: &'a mut [Crowd<'a>],
    pub(crate) chunks: &'a mut [Chunk],
    pub(crate) slots: Column<'a, Slot>,
    pub(crate) transforms: Column<'a, Matrix3x4>,
    pub(crate) attachments: Attachments<'a>,
    pub(crate) user_jobs: UserJobs<'a>,
    pub(crate) schedule: Schedule<'a>,
    /// Divides the matrices of the caller's buffer among the chunks.
    pub(crate) output: Partition<'a>,
    pub(crate) observer: Option<&'a dyn Observer>,
    pub(crate) stats: FrameStats,
}

impl<'a> Core<'a> {
    /// `stages` gives the mask of the pose stages that run at a level of detail. `followers` is the most jobs
    /// that follow a character's pose.
    pub(crate) fn carve(
        arena: &mut Arena<'a>,
        def: &WorldDef<'_, 'a>,
        stages: fn(&CrowdDef, &Lod) -> u32,
        followers: usize,
    ) -> Self {
        Self {
            backend: def.backend,
            space: def.conversion(),
            crowds: arena.charge(Account::Plans, |arena| Crowd::carve_all(arena, def, stages)),
            chunks: arena.charge(Account::Schedule, |arena| Chunk::carve_all(arena, def)),
            slots: Column::carve(arena, def, |_| 1, Slot::EMPTY),
            transforms: Column::carve(arena, def, |_| 1, Matrix3x4::IDENTITY),
            attachments: arena.charge(Account::Schedule, |arena| Attachments::carve(arena, def)),
            user_jobs: arena.charge(Account::Schedule, |arena| UserJobs::carve(arena, def)),
            schedule: arena.charge(Account::Schedule, |arena| Schedule::carve(arena, def, followers)),
            output: Partition::carve(arena, chunk_count(def)),
            observer: None,
            stats: FrameStats::default(),
        }
    }

    /// Panics unless the chunks' counts and the attachments agree with the slots. Debug builds call it in every frame.
    pub(crate) fn validate(&self) {
        for chunk in &*self.chunks {
            let slots = &self.slots.of_crowd(chunk.crowd)[chunk.slots()];
            assert_eq!(chunk.alive, slots.iter().filter(|slot| slot.is_alive()).count());
        }
        for attachment in self.attachments.in_use() {
            let (child, parent) = (self.slot(attachment.child), self.slot(attachment.parent));
            assert!(child.is_alive() && parent.is_alive());
            assert_eq!(child.attachment_depth, parent.attachment_depth + 1);
            assert!(self.parent_of(attachment.child) == Some(attachment.parent));
        }
    }
}
