//! Runs a graph on the host's own job system, in waves of tasks that never wait.

use super::Executor;
use super::executor::Run;
use super::schedule::{Dispatch, Schedule};
use super::sync::atomic::Ordering::Relaxed;
use super::sync::atomic::{AtomicBool, AtomicUsize};

/// An engine's own threads or fibres. Implementing this makes a type an [`Executor`].
///
/// A task runs jobs for as long as any is ready, and then returns. It never blocks, spins, allocates
/// or uses thread-local storage. Where a graph narrows and widens again, more tasks are asked for.
pub trait JobSystem {
    /// How many tasks can usefully run at once.
    fn concurrency(&self) -> usize;

    /// Calls `task` `count` times, on any threads and in any order, and returns when all the calls have.
    ///
    /// More or fewer calls cost time, but the graph is still run correctly.
    fn run_tasks(&mut self, count: usize, task: &(dyn Fn() + Sync));
}

impl<S: JobSystem> Executor for S {
    fn workers(&self) -> usize {
        self.concurrency().max(1)
    }

    fn execute(&mut self, run: Run<'_>) {
        let ready = AtomicUsize::new(run.graph.roots.len());
        let schedule = Schedule::new(run);
        while !schedule.has_panicked() {
            let tasks = ready.load(Relaxed).min(schedule.run.workers);
            if tasks == 0 {
                break;
            }
            let wave = Wave::new(&schedule, &ready, tasks);
            if tasks > 1 {
                self.run_tasks(tasks, &|| wave.task());
            }
            // A lone task isn't worth a trip through the host, and one that ran none mustn't stall us.
            if wave.started.load(Relaxed) == 0 {
                wave.task();
            }
        }
        schedule.finish();
    }
}

struct Wave<'a> {
    schedule: &'a Schedule<'a>,
    /// Jobs that could start now. Exact between waves, and never too low.
    ready: &'a AtomicUsize,
    tasks: usize,
    started: AtomicUsize,
    returned: AtomicUsize,
    ending: AtomicBool,
}

impl<'a> Wave<'a> {
    fn new(schedule: &'a Schedule<'a>, ready: &'a AtomicUsize, tasks: usize) -> Self {
        let (started, returned) = (AtomicUsize::new(0), AtomicUsize::new(0));
        Self { schedule, ready, tasks, started, returned, ending: AtomicBool::new(false) }
    }

    fn task(&self) {
        // The index is drawn here, not given by the host, so no mistake of the host's can repeat one.
        let worker = self.started.fetch_add(1, Relaxed);
        if worker < self.tasks {
            self.schedule.drain(worker, self);
            self.returned.fetch_add(1, Relaxed);
        }
    }
}

impl Dispatch for Wave<'_> {
    fn push(&self, job: u32) {
        self.ready.fetch_add(1, Relaxed);
        self.schedule.push(job);
    }

    fn pop(&self) -> Option<u32> {
        let job = self.schedule.pop()?;
        self.ready.fetch_sub(1, Relaxed);
        Some(job)
    }

    /// A task that has returned can't be called back. So a wave ends early when a new one would
    /// have at least twice as many tasks at work.
    fn finished(&self, _pushed: usize) -> bool {
        let working = self.tasks - self.returned.load(Relaxed);
        let possible = (working + self.ready.load(Relaxed)).min(self.schedule.run.workers);
        if possible >= 2 * working {
            self.ending.store(true, Relaxed);
        }
        !self.ending.load(Relaxed)
    }
}
