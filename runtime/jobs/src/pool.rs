//! The built-in thread pool.
//!
//! A run lives on the caller's stack. Threads enter it through a gate, run jobs until none is
//! ready, and leave. Whoever makes a job ready stays until it has been taken, so once the caller
//! has run out of jobs and nobody is inside, the graph is done and the gate closes. The caller
//! therefore never waits for a thread that is slow to wake.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use crossbeam_utils::CachePadded;

use super::bell::Bell;
use super::executor::Run;
use super::schedule::{Dispatch, Schedule};
use super::sync::ArrayQueue;
use super::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering};
use super::threads::{self, Sleeper, Thread};
use super::{Executor, PoolError};

/// Ready jobs beyond this many overflow to the graph's own stack.
const QUEUE_CAPACITY: usize = 1024;
/// The worker index of the thread that runs the graph.
const CALLER: usize = 0;

/// The gate is `CLOSED`, or `OPEN` plus the number of the pool's threads inside.
const CLOSED: usize = 0;
const OPEN: usize = 1;

/// Threads that sleep between frames, and help the calling thread during one.
pub struct Pool {
    shared: Arc<Shared>,
    threads: Vec<Thread>,
}

struct Shared {
    gate: CachePadded<AtomicUsize>,
    /// The `PoolRun`, while the gate is open.
    run: AtomicPtr<()>,
    queue: ArrayQueue<u32>,
    /// One for each worker, the caller included.
    bells: Box<[CachePadded<Bell>]>,
    quit: AtomicBool,
}

impl Pool {
    /// The most workers that a pool can have.
    pub const MAX_WORKERS: usize = 1024;

    /// A pool of `workers`, of which the calling thread is one: it starts `workers - 1` threads.
    ///
    /// Fails if `workers` is 0 or above [`Self::MAX_WORKERS`], or if the system refuses a thread.
    pub fn new(workers: usize) -> Result<Self, PoolError> {
        if !(1..=Self::MAX_WORKERS).contains(&workers) {
            return Err(PoolError::Workers { given: workers, most: Self::MAX_WORKERS });
        }
        // A thread's handle is allocated when it is first asked for, which shouldn't be in a frame.
        let creator = threads::current();
        let shared = Arc::new(Shared {
            gate: CachePadded::new(AtomicUsize::new(CLOSED)),
            run: AtomicPtr::new(core::ptr::null_mut()),
            queue: ArrayQueue::new(QUEUE_CAPACITY),
            bells: (0..workers).map(|_| CachePadded::new(Bell::new())).collect(),
            quit: AtomicBool::new(false),
        });
        let mut pool = Self { shared, threads: Vec::with_capacity(workers - 1) };
        for worker in 1..workers {
            let (shared, creator) = (Arc::clone(&pool.shared), creator.clone());
            pool.threads.push(Thread::spawn(worker, move || {
                shared.bells[CALLER].ring(&creator);
                shared.serve(worker);
            })?);
            // So does a thread allocate as it starts.
            pool.shared.bells[CALLER].wait();
        }
        Ok(pool)
    }
}

impl Executor for Pool {
    fn workers(&self) -> usize {
        self.shared.bells.len()
    }

    fn execute(&mut self, run: Run<'_>) {
        let (shared, roots) = (&*self.shared, run.graph.roots.len());
        let run = PoolRun {
            schedule: Schedule::new(run),
            shared,
            caller: threads::current(),
            threads: &self.threads,
        };
        let gate = OpenGate::new(&run);
        run.wake(CALLER, roots.saturating_sub(1));
        run.work(CALLER);
        while !gate.try_close() {
            shared.bells[CALLER].wait();
            run.work(CALLER);
        }
        drop(gate);
        run.schedule.finish();
    }
}

/// Lets the pool's threads into a run, and doesn't let the run leave the caller's stack before they have left
/// it. Without `std` a job's panic can't be caught, and unwinds through this.
struct OpenGate<'a>(&'a PoolRun<'a>);

impl<'a> OpenGate<'a> {
    fn new(run: &'a PoolRun<'a>) -> Self {
        run.shared.run.store(core::ptr::from_ref(run).cast_mut().cast(), Ordering::Relaxed);
        run.shared.gate.store(OPEN, Ordering::Release);
        Self(run)
    }

    /// Closes it unless a thread is inside, and says whether it is closed.
    fn try_close(&self) -> bool {
        let gate = &self.0.shared.gate;
        matches!(
            gate.compare_exchange(OPEN, CLOSED, Ordering::Acquire, Ordering::Relaxed),
            Ok(_) | Err(CLOSED)
        )
    }
}

impl Drop for OpenGate<'_> {
    fn drop(&mut self) {
        let PoolRun { schedule, shared, .. } = self.0;
        if schedule.has_panicked() {
            while !self.try_close() {
                shared.bells[CALLER].wait();
            }
            while shared.queue.pop().is_some() {}
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.quit.store(true, Ordering::Relaxed);
        for (thread, bell) in self.threads.drain(..).zip(&self.shared.bells[1..]) {
            bell.ring(thread.sleeper());
            thread.join();
        }
    }
}

impl core::fmt::Debug for Pool {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Pool").field("workers", &self.workers()).finish()
    }
}

impl Shared {
    /// The life of one of the pool's threads.
    fn serve(&self, worker: usize) {
        loop {
            self.bells[worker].wait();
            if self.quit.load(Ordering::Relaxed) {
                return;
            }
            let enter = |gate| (gate != CLOSED).then_some(gate + 1);
            if self.gate.fetch_update(Ordering::Acquire, Ordering::Relaxed, enter).is_err() {
                continue;
            }
            let caller = {
                // SAFETY: the pointer was stored before the gate opened, and `execute` keeps the
                // run in place until it closes, which it can't while this thread is inside.
                // `PoolRun` is `Sync`, and the reference ends with this block.
                let run = unsafe { &*self.run.load(Ordering::Relaxed).cast::<PoolRun<'_>>() };
                run.work(worker);
                run.caller.clone()
            };
            if self.gate.fetch_sub(1, Ordering::Release) == OPEN + 1 {
                self.bells[CALLER].ring(&caller);
            }
        }
    }
}

struct PoolRun<'a> {
    schedule: Schedule<'a>,
    shared: &'a Shared,
    caller: Sleeper,
    threads: &'a [Thread],
}

impl PoolRun<'_> {
    fn work(&self, index: usize) {
        // A thread that was rung in an earlier frame may be above this frame's cap.
        if index < self.schedule.run.workers {
            self.schedule.drain(index, &Worker { run: self, index });
        }
    }

    /// Wakes up to `count` workers. Busy ones are rung too, as they may be about to wait.
    fn wake(&self, waker: usize, count: usize) {
        let threads = core::iter::once(&self.caller).chain(self.threads.iter().map(Thread::sleeper));
        let workers = self.shared.bells.iter().zip(threads).take(self.schedule.run.workers).enumerate();
        workers
            .filter(|&(index, (bell, thread))| index != waker && bell.ring(thread))
            .take(count)
            .for_each(drop);
    }
}

struct Worker<'a> {
    run: &'a PoolRun<'a>,
    index: usize,
}

impl Dispatch for Worker<'_> {
    fn push(&self, job: u32) {
        if let Err(job) = self.run.shared.queue.push(job) {
            self.run.schedule.push(job);
        }
    }

    fn pop(&self) -> Option<u32> {
        self.run.shared.queue.pop().or_else(|| self.run.schedule.pop())
    }

    fn finished(&self, pushed: usize) -> bool {
        self.run.wake(self.index, pushed);
        true
    }
}
