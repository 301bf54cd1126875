//! The built-in thread pool.
//!
//! A frame lives on the caller's stack. Threads enter it through a gate, run jobs until none is
//! ready, and leave. Whoever makes a job ready stays until it has been taken, so once the caller
//! has run out of jobs and nobody is inside, the graph is done and the gate closes. The caller
//! therefore never waits for a thread that is slow to wake.

use alloc::{boxed::Box, sync::Arc, vec::Vec};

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
    /// The `Frame`, while the gate is open.
    frame: AtomicPtr<()>,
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
            frame: AtomicPtr::new(core::ptr::null_mut()),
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
        let frame = Frame {
            schedule: Schedule::new(run),
            shared,
            caller: threads::current(),
            threads: &self.threads,
        };
        // Nothing from here until the gate closes can unwind: `drain` catches the jobs' panics.
        shared.frame.store((&raw const frame).cast_mut().cast(), Ordering::Relaxed);
        shared.gate.store(OPEN, Ordering::Release);
        frame.wake(CALLER, roots.saturating_sub(1));
        loop {
            frame.work(CALLER);
            if shared.gate.compare_exchange(OPEN, CLOSED, Ordering::Acquire, Ordering::Relaxed).is_ok() {
                break;
            }
            shared.bells[CALLER].wait();
        }
        if frame.schedule.has_panicked() {
            while shared.queue.pop().is_some() {}
        }
        frame.schedule.finish();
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
                // frame in place until it closes, which it can't while this thread is inside.
                // `Frame` is `Sync`, and the reference ends with this block.
                let frame = unsafe { &*self.frame.load(Ordering::Relaxed).cast::<Frame<'_>>() };
                frame.work(worker);
                frame.caller.clone()
            };
            if self.gate.fetch_sub(1, Ordering::Release) == OPEN + 1 {
                self.bells[CALLER].ring(&caller);
            }
        }
    }
}

struct Frame<'a> {
    schedule: Schedule<'a>,
    shared: &'a Shared,
    caller: Sleeper,
    threads: &'a [Thread],
}

impl Frame<'_> {
    fn work(&self, index: usize) {
        // A thread that was rung in an earlier frame may be above this frame's cap.
        if index < self.schedule.run.workers {
            self.schedule.drain(index, &Worker { frame: self, index });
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
    frame: &'a Frame<'a>,
    index: usize,
}

impl Dispatch for Worker<'_> {
    fn push(&self, job: u32) {
        if let Err(job) = self.frame.shared.queue.push(job) {
            self.frame.schedule.push(job);
        }
    }

    fn pop(&self) -> Option<u32> {
        self.frame.shared.queue.pop().or_else(|| self.frame.schedule.pop())
    }

    fn finished(&self, pushed: usize) -> bool {
        self.frame.wake(self.index, pushed);
        true
    }
}
