//! The host's own jobs and edges, run among the world's.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::{EdgeEnd, Error, UserJobId};

use crate::boundary::{Out, Result, call, choice, fail, item};
use crate::characters::SinewCharacterId;
use crate::error::{SinewError, SinewStatus};
use crate::hooks::{SinewJob, SinewJobContext};
use crate::world::SinewWorld;

/// What one end of an edge is.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewEdgeEndKind {
    /// The job numbered `index`.
    Job = 0,
    /// The jobs that pose `character` and its neighbours. The edge lapses when it is despawned.
    Character = 1,
    /// The jobs that pose the crowd numbered `index`.
    Crowd = 2,
}

/// One end of an edge.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewEdgeEnd {
    /// Which of the other fields counts.
    pub kind: MaybeUninit<SinewEdgeEndKind>,
    /// Of a job or a crowd.
    pub index: u32,
    /// For `SINEW_EDGE_END_CHARACTER`.
    pub character: SinewCharacterId,
}

impl SinewEdgeEnd {
    unsafe fn convert(self) -> Result<EdgeEnd> {
        Ok(match choice(self.kind, "kind")? {
            SinewEdgeEndKind::Job => EdgeEnd::Job(UserJobId(self.index)),
            SinewEdgeEndKind::Character => EdgeEnd::Character(self.character.into()),
            SinewEdgeEndKind::Crowd => EdgeEnd::Crowd(self.index as usize),
        })
    }
}

/// Adds a job that runs once in every later frame that writes output, and gives its index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_add_job(
    world: *mut SinewWorld,
    job: SinewJob,
    user: *mut c_void,
    index: *mut u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        let (out, capacity) = (Out::new(index, "index")?, state.jobs.len());
        if job.is_none() {
            return fail!(ErrorNull, "`job` is NULL");
        }
        let slot = state.jobs.get(state.job_count).ok_or(Error::Full { what: "user jobs", capacity })?;
        slot.function.set((job, user));
        out.set(state.world.add_job(slot)?.0)?;
        state.job_count += 1;
        Ok(())
    })
}

/// Makes `after` wait for `before` in every later frame. A frame whose edges form a cycle is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_add_edge(
    world: *mut SinewWorld,
    before: SinewEdgeEnd,
    after: SinewEdgeEnd,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| Ok(world.add_edge(before.convert()?, after.convert()?)?))
}

/// Removes all the jobs and edges that you added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_clear_jobs(
    world: *mut SinewWorld,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        state.world.clear_jobs();
        state.job_count = 0;
        Ok(())
    })
}

/// Within a job, gives a character's finished matrices in the output buffer. An edge from the character
/// or its crowd to the job makes sure that they are finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_output(
    context: *const SinewJobContext,
    id: SinewCharacterId,
    matrices: *mut *const c_void,
    error: *mut SinewError,
) -> SinewStatus {
    call(error, || match item(context, "context")?.0.output(id.into()) {
        Some(bytes) => Out::new(matrices, "matrices")?.set(bytes.as_ptr().cast()),
        None => {
            fail!(ErrorInvalid, "that character isn't finished: the job needs an edge from it or its crowd")
        }
    })
}
