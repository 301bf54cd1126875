//! Jobs, the edges between them, and the order that follows from those.

use core::mem::MaybeUninit;

use super::executor::Run;
use super::schedule::Progress;
use super::{Arena, Executor, JobError, JobFn, MemoryError};

/// Ends a list of jobs or edges. Capacities are `u32`, so no index reaches it.
pub(super) const NONE: u32 = u32::MAX;

/// A job's number in its graph. Jobs are numbered from 0, in the order they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub u32);

#[derive(Clone, Copy)]
pub(super) struct Job {
    pub(super) payload: u64,
    pub(super) dependencies: u32,
    /// The head of the list of edges that leave this job.
    last_edge: u32,
}

#[derive(Clone, Copy)]
struct Edge {
    after: u32,
    previous: u32,
}

/// Jobs and their dependencies, in a block of memory that the caller owns.
///
/// Nothing here allocates. A graph can be run any number of times, and cleared and rebuilt between runs.
pub struct JobGraph<'a> {
    jobs: &'a mut [Job],
    edges: &'a mut [Edge],
    job_count: usize,
    edge_count: usize,
    /// Every job, after all that it waits for.
    order: &'a mut [u32],
    /// The jobs that wait for nothing.
    roots: &'a mut [u32],
    root_count: usize,
    sorted: bool,
    progress: &'a mut [Progress],
}

impl<'a> JobGraph<'a> {
    /// The bytes that [`Self::new`] needs for these capacities, at any alignment.
    pub fn memory_size(max_jobs: u32, max_edges: u32) -> usize {
        Arena::measure(|arena| JobGraph::carve(arena, max_jobs, max_edges))
    }

    /// An empty graph in `memory`.
    pub fn new(
        memory: &'a mut [MaybeUninit<u8>],
        max_jobs: u32,
        max_edges: u32,
    ) -> Result<Self, MemoryError> {
        Arena::build(memory, |arena| Self::carve(arena, max_jobs, max_edges))
    }

    #[doc(hidden)]
    pub fn carve(arena: &mut Arena<'a>, max_jobs: u32, max_edges: u32) -> Self {
        let (jobs, edges) = (max_jobs as usize, max_edges as usize);
        Self {
            jobs: arena.slice(jobs, |_| Job { payload: 0, dependencies: 0, last_edge: NONE }),
            edges: arena.slice(edges, |_| Edge { after: NONE, previous: NONE }),
            job_count: 0,
            edge_count: 0,
            order: arena.slice(jobs, |_| NONE),
            roots: arena.slice(jobs, |_| NONE),
            root_count: 0,
            sorted: false,
            progress: arena.slice(jobs, |_| Progress::new()),
        }
    }

    /// The number of jobs.
    pub fn job_count(&self) -> usize {
        self.job_count
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.edge_count
    }

    /// Removes every job and edge.
    pub fn clear(&mut self) {
        (self.job_count, self.edge_count, self.sorted) = (0, 0, false);
    }

    /// Adds a job. `payload` is what tells it from the others when it is run.
    pub fn add_job(&mut self, payload: u64) -> Result<JobId, JobError> {
        let (index, capacity) = (self.job_count, self.jobs.len());
        let job = self.jobs.get_mut(index).ok_or(JobError::TooManyJobs { capacity })?;
        *job = Job { payload, dependencies: 0, last_edge: NONE };
        (self.job_count, self.sorted) = (index + 1, false);
        Ok(JobId(index as u32))
    }

    /// Makes `after` wait for `before`, and see all that it wrote. A repeated edge is harmless.
    pub fn add_edge(&mut self, before: JobId, after: JobId) -> Result<(), JobError> {
        if let Some(job) = [before, after].into_iter().find(|job| job.0 as usize >= self.job_count) {
            return Err(JobError::UnknownJob { job });
        }
        let (index, capacity) = (self.edge_count, self.edges.len());
        let edge = self.edges.get_mut(index).ok_or(JobError::TooManyEdges { capacity })?;
        let previous = core::mem::replace(&mut self.jobs[before.0 as usize].last_edge, index as u32);
        *edge = Edge { after: after.0, previous };
        self.jobs[after.0 as usize].dependencies += 1;
        (self.edge_count, self.sorted) = (index + 1, false);
        Ok(())
    }

    /// Looks for a cycle now, rather than in the next run. It is free until the graph changes again.
    pub fn check(&mut self) -> Result<(), JobError> {
        if !self.sorted && self.sort() < self.job_count {
            let job = self.job_on_a_cycle();
            return Err(JobError::Cycle { job: JobId(job), payload: self.jobs[job as usize].payload });
        }
        self.sorted = true;
        Ok(())
    }

    /// Calls `job` once for each job, and returns when all are done. With a cycle, none is run.
    ///
    /// # Panics
    /// If a job panics, no more are started, and the panic goes on from here once those under way
    /// have ended. The graph and the executor can be used again.
    pub fn run(&mut self, executor: &mut dyn Executor, job: &JobFn<'_>) -> Result<(), JobError> {
        self.run_capped(executor, usize::MAX, job)
    }

    /// As [`Self::run`], on at most `max_workers` workers (and at least one), numbered from 0.
    pub fn run_capped(
        &mut self,
        executor: &mut dyn Executor,
        max_workers: usize,
        job: &JobFn<'_>,
    ) -> Result<(), JobError> {
        self.check()?;
        let workers = executor.workers().min(max_workers).min(self.job_count);
        let run = Run { graph: self.sorted_view(), job, workers };
        if workers > 1 {
            executor.execute(run)
        } else {
            run.in_order()
        }
        Ok(())
    }

    fn sorted_view(&self) -> Sorted<'_> {
        Sorted {
            jobs: &self.jobs[..self.job_count],
            edges: self.edges,
            order: &self.order[..self.job_count],
            roots: &self.roots[..self.root_count],
            progress: &self.progress[..self.job_count],
        }
    }

    /// Kahn's algorithm, depth first, so that a job follows the one whose output it reads while
    /// that is in cache. Returns how many jobs it could place.
    fn sort(&mut self) -> usize {
        let jobs = &self.jobs[..self.job_count];
        Progress::reset(self.progress, jobs);
        let mut placed = 0;
        self.root_count = 0;
        for root in (0..jobs.len() as u32).filter(|&job| jobs[job as usize].dependencies == 0) {
            self.roots[self.root_count] = root;
            self.root_count += 1;
            // The stack grows down from the end of `order`: a job is never in both at once.
            let mut top = jobs.len() - 1;
            self.order[top] = root;
            while top < jobs.len() {
                let job = self.order[top];
                self.order[placed] = job;
                (placed, top) = (placed + 1, top + 1);
                for after in successors(jobs, self.edges, job) {
                    if self.progress[after as usize].satisfy_alone() {
                        top -= 1;
                        self.order[top] = after;
                    }
                }
            }
        }
        placed
    }

    /// Each job that `sort` left out waits for another such job, so going back from one to the
    /// next for long enough ends on a cycle, and not merely downstream of one.
    fn job_on_a_cycle(&mut self) -> u32 {
        let waits_for = &mut *self.order;
        let mut stuck = 0;
        for job in (0..self.job_count as u32).filter(|&job| self.progress[job as usize].is_waiting()) {
            stuck = job;
            successors(self.jobs, self.edges, job).for_each(|after| waits_for[after as usize] = job);
        }
        (0..self.job_count).fold(stuck, |job, _| waits_for[job as usize])
    }
}

impl core::fmt::Debug for JobGraph<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("JobGraph").field("jobs", &self.job_count).field("edges", &self.edge_count).finish()
    }
}

/// A graph without cycles, as executors see it.
#[derive(Clone, Copy)]
pub(super) struct Sorted<'a> {
    pub(super) jobs: &'a [Job],
    edges: &'a [Edge],
    pub(super) order: &'a [u32],
    pub(super) roots: &'a [u32],
    pub(super) progress: &'a [Progress],
}

impl Sorted<'_> {
    pub(super) fn successors(&self, job: u32) -> impl Iterator<Item = u32> {
        successors(self.jobs, self.edges, job)
    }
}

/// The jobs that wait for `job`, the latest edge first.
fn successors(jobs: &[Job], edges: &[Edge], job: u32) -> impl Iterator<Item = u32> {
    let last = edges.get(jobs[job as usize].last_edge as usize);
    core::iter::successors(last, |edge| edges.get(edge.previous as usize)).map(|edge| edge.after)
}
