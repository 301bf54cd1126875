//! Who runs a graph.

use super::graph::Sorted;

/// The body of every job in a graph. It is given the job's payload and the worker's index.
///
/// No two jobs of a run have the same worker index at the same time, so it can choose scratch memory.
pub type JobFn<'a> = dyn Fn(u64, usize) + Sync + 'a;

/// Something that can run a graph: [`CallingThread`], `Pool`, or any [`JobSystem`](super::JobSystem).
///
/// To supply your own threads, implement `JobSystem`; this trait is sealed.
pub trait Executor {
    /// How many jobs it can run at once. Every worker index is below this.
    fn workers(&self) -> usize;

    /// Runs every job. Other crates can't name `Run`, which is what seals the trait.
    #[doc(hidden)]
    fn execute(&mut self, run: Run<'_>);
}

/// One run of a graph.
pub struct Run<'a> {
    pub(super) graph: Sorted<'a>,
    pub(super) job: &'a JobFn<'a>,
    pub(super) workers: usize,
}

impl Run<'_> {
    pub(super) fn call(&self, job: u32, worker: usize) {
        (self.job)(self.graph.jobs[job as usize].payload, worker);
    }

    pub(super) fn in_order(&self) {
        self.graph.order.iter().for_each(|&job| self.call(job, 0));
    }
}

/// Runs every job on the thread that asks, always in the same order, without synchronization.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallingThread;

impl Executor for CallingThread {
    fn workers(&self) -> usize {
        1
    }

    fn execute(&mut self, run: Run<'_>) {
        run.in_order();
    }
}
