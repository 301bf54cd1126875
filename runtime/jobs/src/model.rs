//! Checks the scheduler under every interleaving and memory ordering that `loom` can tell apart.
//!
//! Jobs write plain cells and read their dependencies', so a missing happens-before is a failure.

use alloc::boxed::Box;
use alloc::vec::Vec;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use loom::cell::UnsafeCell;
use loom::sync::atomic::{AtomicBool, Ordering};
use loom::sync::{Arc, Condvar, Mutex};
use loom::thread;

use super::bell::Bell;
use super::{Claim, Executor, JobGraph, JobId, JobSystem, Memory, Pool};

type Edges = &'static [(u32, u32)];

const JOIN: Edges = &[(0, 2), (1, 2)];
const DIAMOND: Edges = &[(0, 1), (0, 2), (1, 3), (2, 3)];
/// Releases more jobs at once than the modelled queue holds.
const FAN: Edges = &[(0, 1), (0, 2), (0, 3), (0, 4)];
const PAIR_THEN_FAN: Edges = &[(0, 2), (1, 2), (2, 3), (2, 4)];

/// Explores every run in which threads are preempted at most `preemptions` times.
fn model(preemptions: usize, test: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.check(test);
}

struct Counters(Vec<UnsafeCell<u32>>);

// SAFETY: loom checks every access, and fails the test rather than let two race.
unsafe impl Sync for Counters {}

impl Counters {
    fn new(count: usize) -> Self {
        Self((0..count).map(|_| UnsafeCell::new(0)).collect())
    }

    fn get(&self, index: usize) -> u32 {
        // SAFETY: as above.
        self.0[index].with(|count| unsafe { *count })
    }

    fn bump(&self, index: usize) {
        // SAFETY: as above.
        self.0[index].with_mut(|count| unsafe { *count += 1 });
    }
}

fn with_graph(edges: Edges, test: impl FnOnce(&mut JobGraph<'_>)) {
    let mut memory = Memory::new(JobGraph::memory_size(8, 8)).unwrap();
    let mut graph = JobGraph::new(&mut memory, 8, 8).unwrap();
    for job in 0..=edges.iter().map(|edge| edge.1).max().unwrap() {
        graph.add_job(job.into()).unwrap();
    }
    edges.iter().for_each(|&(before, after)| graph.add_edge(JobId(before), JobId(after)).unwrap());
    test(&mut graph);
}

/// Runs one frame for each cap on the workers.
fn check_frames(executor: &mut dyn Executor, edges: Edges, caps: &[usize]) {
    with_graph(edges, |graph| {
        let (runs, scratch) = (Counters::new(graph.job_count()), Counters::new(executor.workers()));
        for (frame, &cap) in (1..).zip(caps) {
            let job = |job: u64, worker: usize| {
                assert!(worker < cap);
                scratch.bump(worker);
                for &(before, _) in edges.iter().filter(|edge| u64::from(edge.1) == job) {
                    assert_eq!(runs.get(before as usize), frame);
                }
                runs.bump(job as usize);
            };
            graph.run_capped(executor, cap, &job).unwrap();
            assert!((0..graph.job_count()).all(|job| runs.get(job) == frame));
        }
    });
}

#[test]
fn the_pool_orders_jobs_and_runs_each_once() {
    for edges in [JOIN, DIAMOND, FAN] {
        model(4, move || check_frames(&mut Pool::new(2).unwrap(), edges, &[2]));
    }
}

#[test]
fn a_late_thread_can_join_the_next_frame() {
    model(3, || check_frames(&mut Pool::new(2).unwrap(), JOIN, &[2, 2]));
}

#[test]
fn three_workers_share_a_frame_and_respect_a_cap() {
    model(2, || check_frames(&mut Pool::new(3).unwrap(), FAN, &[3]));
    model(2, || check_frames(&mut Pool::new(3).unwrap(), JOIN, &[3, 2]));
}

#[test]
fn frames_can_come_from_different_threads() {
    model(2, || {
        let mut pool = Pool::new(3).unwrap();
        check_frames(&mut pool, JOIN, &[2]);
        let second = thread::spawn(move || {
            check_frames(&mut pool, JOIN, &[3]);
            pool
        });
        drop(second.join().unwrap());
    });
}

/// Jobs 1 and 2 each wait for the other to start, so a worker that is left asleep is a deadlock.
fn check_side_by_side(executor: &mut dyn Executor, edges: Edges) {
    let (started, changed) = (Mutex::new(0), Condvar::new());
    let job = |job: u64, _| {
        if let 1 | 2 = job {
            let mut started = started.lock().unwrap();
            *started += 1;
            changed.notify_all();
            while *started < 2 {
                started = changed.wait(started).unwrap();
            }
        }
    };
    with_graph(edges, |graph| graph.run(executor, &job).unwrap());
}

#[test]
fn jobs_that_are_ready_together_run_together() {
    for edges in [DIAMOND, &[(1, 3), (2, 3)]] {
        model(3, move || check_side_by_side(&mut Pool::new(2).unwrap(), edges));
    }
    model(3, || check_side_by_side(&mut Host { extra: 0 }, DIAMOND));
}

#[test]
fn a_panic_reaches_the_caller_and_leaves_the_pool_usable() {
    // Job 4 runs first, while the others are still queued.
    for failing in [2, 4] {
        model(2, move || {
            let mut pool = Pool::new(2).unwrap();
            with_graph(FAN, |graph| {
                let job = |job: u64, _| {
                    if job == failing {
                        resume_unwind(Box::new(job));
                    }
                };
                let panic = catch_unwind(AssertUnwindSafe(|| graph.run(&mut pool, &job))).unwrap_err();
                assert_eq!(panic.downcast_ref(), Some(&failing));
            });
            check_frames(&mut pool, JOIN, &[2]);
        });
    }
}

#[test]
fn a_bell_loses_no_ring_even_after_one_that_was_meant_for_an_earlier_owner() {
    for is_first_ring_late in [false, true] {
        model(4, move || {
            let shared = Arc::new((Bell::new(), AtomicBool::new(false)));
            let (theirs, (bell, is_done)) = (Arc::clone(&shared), &*shared);
            let owner = thread::spawn(move || {
                while !theirs.1.load(Ordering::Relaxed) {
                    theirs.0.wait();
                }
            });
            let earlier = thread::spawn(|| ());
            bell.ring(if is_first_ring_late { earlier.thread() } else { owner.thread() });
            // Only the ring orders this.
            is_done.store(true, Ordering::Relaxed);
            bell.ring(owner.thread());
            owner.join().unwrap();
        });
    }
}

#[test]
fn a_wait_that_never_sleeps_still_sees_what_the_ringer_wrote() {
    model(4, || {
        let shared = Arc::new((Bell::new(), AtomicBool::new(false), Counters::new(1)));
        let (theirs, (bell, has_rung, written)) = (Arc::clone(&shared), &*shared);
        let owner = thread::spawn(move || {
            if theirs.1.load(Ordering::Relaxed) {
                theirs.0.wait();
                assert_eq!(theirs.2.get(0), 1);
            }
        });
        written.bump(0);
        // Loom takes waking a thread for synchronization even if that thread never sleeps, so another is woken.
        bell.ring(thread::spawn(|| ()).thread());
        has_rung.store(true, Ordering::Relaxed);
        owner.join().unwrap();
    });
}

/// Gives each task but the last a thread, and makes `extra` calls too many.
struct Host {
    extra: usize,
}

impl JobSystem for Host {
    fn concurrency(&self) -> usize {
        2
    }

    fn run_tasks(&mut self, count: usize, task: &(dyn Fn() + Sync)) {
        // SAFETY: the threads are joined before this returns. Loom has no scoped threads.
        let task: &'static (dyn Fn() + Sync) = unsafe { core::mem::transmute(task) };
        let threads: Vec<_> = (1..count + self.extra).map(|_| thread::spawn(task)).collect();
        task();
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    }
}

#[test]
fn a_host_orders_jobs_and_runs_each_once() {
    for edges in [JOIN, DIAMOND, FAN, PAIR_THEN_FAN] {
        model(3, move || check_frames(&mut Host { extra: 0 }, edges, &[2]));
    }
    model(2, || check_frames(&mut Host { extra: 1 }, JOIN, &[2]));
}

#[test]
fn claims_never_overlap() {
    model(4, || {
        let claim = Arc::new(Claim::new(Counters::new(1)));
        let write =
            |claim: &Claim<Counters>| claim.try_claim().map(|counters| counters.bump(0)).iter().count();
        let others = [(); 2].map(|()| Arc::clone(&claim)).map(|claim| thread::spawn(move || write(&claim)));
        let writes = write(&claim) + others.map(|other| other.join().unwrap()).iter().sum::<usize>();
        assert_eq!(claim.try_claim().unwrap().get(0) as usize, writes);
    });
}
