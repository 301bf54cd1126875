//! The caller's own jobs and edges, run among the world's.

use sinew_jobs::{Arena, Lent};

use super::{CharacterId, Crowd};
use crate::error::{Error, Result, check_index};
use crate::world::World;
use crate::world::def::WorldDef;

/// Work that runs once in every frame that writes output, on whichever worker is free.
pub trait UserJob: Sync {
    /// Does the work. It must not wait for another job.
    fn run(&self, context: &JobContext);
}

impl<F: Fn(&JobContext) + Sync> UserJob for F {
    fn run(&self, context: &JobContext) {
        self(context);
    }
}

/// Names a job that [`World::add_job`] added. They are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UserJobId(pub u32);

/// One end of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EdgeEnd {
    /// A job of the caller's.
    Job(UserJobId),
    /// The jobs that pose this character, and the neighbours that share them. The edge lapses when it is despawned.
    Character(CharacterId),
    /// The jobs that pose this crowd.
    Crowd(usize),
}

/// What a [`UserJob`] can see.
pub struct JobContext<'f> {
    pub(crate) worker: usize,
    pub(crate) crowds: &'f [Crowd<'f>],
    pub(crate) output: &'f Lent<'f>,
}

impl JobContext<'_> {
    /// Below the world's `max_workers`. No two jobs have the same at once, so it can choose scratch memory.
    pub fn worker(&self) -> usize {
        self.worker
    }

    /// The output of a character's slot, once it is finished. An edge from the character or its
    /// crowd makes sure of that.
    pub fn output(&self, id: CharacterId) -> Option<&[u8]> {
        let crowd = self.crowds.get(id.crowd()).filter(|crowd| id.slot() < crowd.capacity)?;
        let (chunk, index) = crowd.chunk_and_index(id.slot());
        self.output.sealed(chunk)?.get(crowd.output.within_chunk(index))
    }
}

pub(crate) struct UserJobs<'a> {
    jobs: &'a mut [Option<&'a dyn UserJob>],
    edges: &'a mut [Option<[EdgeEnd; 2]>],
    job_count: usize,
    edge_count: usize,
}

impl<'a> UserJobs<'a> {
    pub(crate) fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        Self {
            jobs: arena.slice(def.max_user_jobs as usize, |_| None),
            edges: arena.slice(def.max_user_edges as usize, |_| None),
            job_count: 0,
            edge_count: 0,
        }
    }

    pub(crate) fn job_count(&self) -> usize {
        self.job_count
    }

    pub(crate) fn job(&self, index: usize) -> Option<&'a dyn UserJob> {
        *self.jobs.get(index)?
    }

    pub(crate) fn has_edge_at(&self, id: CharacterId) -> bool {
        self.edges().flatten().any(|end| end == EdgeEnd::Character(id))
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = [EdgeEnd; 2]> {
        self.edges.iter().take(self.edge_count).flatten().copied()
    }
}

impl<'a> World<'a> {
    /// Adds a job to every later frame.
    /// # Errors
    /// If `max_user_jobs` is used up.
    pub fn add_job(&mut self, job: &'a dyn UserJob) -> Result<UserJobId> {
        let UserJobs { jobs, job_count, .. } = &mut self.core.user_jobs;
        let capacity = jobs.len();
        *jobs.get_mut(*job_count).ok_or(Error::Full { what: "user jobs", capacity })? = Some(job);
        *job_count += 1;
        self.core.schedule.invalidate();
        Ok(UserJobId(*job_count as u32 - 1))
    }

    /// Makes `after` wait for `before` in every later frame. A frame whose edges form a cycle is refused.
    /// # Errors
    /// If an end doesn't exist, or `max_user_edges` is used up.
    pub fn add_edge(&mut self, before: EdgeEnd, after: EdgeEnd) -> Result {
        for end in [before, after] {
            match end {
                EdgeEnd::Job(job) => check_index("user job", job.0 as usize, self.core.user_jobs.job_count),
                EdgeEnd::Character(id) => self.core.place(id).map(drop),
                EdgeEnd::Crowd(crowd) => check_index("crowd", crowd, self.core.crowds.len()),
            }?;
        }
        let UserJobs { edges, edge_count, .. } = &mut self.core.user_jobs;
        let capacity = edges.len();
        *edges.get_mut(*edge_count).ok_or(Error::Full { what: "user edges", capacity })? =
            Some([before, after]);
        *edge_count += 1;
        self.core.schedule.invalidate();
        Ok(())
    }

    /// Removes all of the caller's jobs and edges.
    pub fn clear_jobs(&mut self) {
        (self.core.user_jobs.job_count, self.core.user_jobs.edge_count) = (0, 0);
        self.core.schedule.invalidate();
    }
}
