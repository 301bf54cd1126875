//! The dependency counters and the ready jobs of one run, shared by all its workers. Nothing here waits.

use crossbeam_utils::CachePadded;

use super::executor::Run;
use super::graph::{Job, NONE};
use super::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering};

/// A job's state during a run.
pub(super) struct Progress {
    /// Dependencies that haven't finished.
    waiting_for: AtomicU32,
    /// The job under this one on the ready stack.
    below: AtomicU32,
}

impl Progress {
    pub(super) fn new() -> Self {
        Self { waiting_for: AtomicU32::new(0), below: AtomicU32::new(NONE) }
    }

    pub(super) fn reset(progress: &[Self], jobs: &[Job]) {
        for (progress, job) in progress.iter().zip(jobs) {
            progress.waiting_for.store(job.dependencies, Ordering::Relaxed);
        }
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.waiting_for.load(Ordering::Relaxed) > 0
    }

    /// Counts one dependency as finished, and says whether it was the last. The thread that gets
    /// `true` sees what all of them wrote.
    fn satisfy(&self) -> bool {
        self.waiting_for.fetch_sub(1, Ordering::AcqRel) == 1
    }

    /// As `satisfy`, without the cost of a locked instruction, while no other thread is about.
    pub(super) fn satisfy_alone(&self) -> bool {
        let left = self.waiting_for.load(Ordering::Relaxed) - 1;
        self.waiting_for.store(left, Ordering::Relaxed);
        left == 0
    }
}

/// What an executor adds to the schedule: where ready jobs go, and when a worker stops.
pub(super) trait Dispatch {
    /// Makes a job available to every worker.
    fn push(&self, job: u32);
    /// Takes a job that waits for nothing more.
    fn pop(&self) -> Option<u32>;
    /// Called after each job, with the number of jobs that it pushed. Says whether to go on.
    fn finished(&self, pushed: usize) -> bool;
}

pub(super) struct Schedule<'a> {
    pub(super) run: Run<'a>,
    /// Roots are most of a crowd's jobs, and are handed out by this counter without being queued.
    next_root: CachePadded<AtomicUsize>,
    /// A Treiber stack threaded through the jobs, so it can't fill. No job is pushed twice in a
    /// run, which rules out the ABA problem.
    top: CachePadded<AtomicU32>,
    panicked: AtomicBool,
    #[cfg(feature = "std")]
    panic: super::Claim<Option<alloc::boxed::Box<dyn core::any::Any + Send>>>,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(run: Run<'a>) -> Self {
        Progress::reset(run.graph.progress, run.graph.jobs);
        Self {
            run,
            next_root: CachePadded::new(AtomicUsize::new(0)),
            top: CachePadded::new(AtomicU32::new(NONE)),
            panicked: AtomicBool::new(false),
            #[cfg(feature = "std")]
            panic: super::Claim::new(None),
        }
    }

    pub(super) fn push(&self, job: u32) {
        let below = &self.run.graph.progress[job as usize].below;
        let _always_ok = self.top.fetch_update(Ordering::Release, Ordering::Relaxed, |top| {
            below.store(top, Ordering::Relaxed);
            Some(job)
        });
    }

    /// A pushed job, whose inputs may still be in cache, or else a root.
    pub(super) fn pop(&self) -> Option<u32> {
        let graph = &self.run.graph;
        let below = |top: u32| Some(graph.progress.get(top as usize)?.below.load(Ordering::Relaxed));
        let pushed = self.top.fetch_update(Ordering::Acquire, Ordering::Acquire, below).ok();
        pushed.or_else(|| graph.roots.get(self.next_root.fetch_add(1, Ordering::Relaxed)).copied())
    }

    pub(super) fn has_panicked(&self) -> bool {
        self.panicked.load(Ordering::Relaxed)
    }

    /// Runs jobs until none is ready, `dispatch` says to stop or a job has panicked.
    pub(super) fn drain(&self, worker: usize, dispatch: &impl Dispatch) {
        self.catching(|| {
            let mut kept = None;
            while !self.has_panicked() {
                let Some(job) = kept.or_else(|| dispatch.pop()) else { break };
                self.run.call(job, worker);
                let graph = &self.run.graph;
                let mut released =
                    graph.successors(job).filter(|&after| graph.progress[after as usize].satisfy());
                // One successor stays on this core, where its input is, and skips the queue.
                kept = released.next();
                let pushed = released.fold(0, |pushed, after| {
                    dispatch.push(after);
                    pushed + 1
                });
                if !dispatch.finished(pushed) {
                    kept.into_iter().for_each(|job| dispatch.push(job));
                    break;
                }
            }
        });
    }

    /// Keeps a job's panic out of the worker's own stack, which may be a fibre's, or C.
    #[cfg(feature = "std")]
    fn catching(&self, work: impl FnOnce()) {
        let Err(panic) = std::panic::catch_unwind(core::panic::AssertUnwindSafe(work)) else { return };
        if !self.panicked.swap(true, Ordering::Relaxed)
            && let Some(mut first) = self.panic.try_claim()
        {
            *first = Some(panic);
        } else {
            // Dropping it could panic again, and that would leave the frame waiting for this worker.
            core::mem::forget(panic);
        }
    }

    /// Without `std` a panic can't be caught, only noticed on its way up.
    #[cfg(not(feature = "std"))]
    fn catching(&self, work: impl FnOnce()) {
        struct Unwinding<'a>(&'a AtomicBool);
        impl Drop for Unwinding<'_> {
            fn drop(&mut self) {
                self.0.store(true, Ordering::Relaxed);
            }
        }
        let unwinding = Unwinding(&self.panicked);
        work();
        core::mem::forget(unwinding);
    }

    /// Passes a job's panic on to the caller. Every worker must have left.
    pub(super) fn finish(self) {
        #[cfg(feature = "std")]
        if let Some(panic) = self.panic.try_claim().and_then(|mut first| first.take()) {
            std::panic::resume_unwind(panic);
        }
        assert!(!self.has_panicked(), "a job panicked");
    }
}
