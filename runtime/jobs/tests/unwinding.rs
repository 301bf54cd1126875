//! A job that panics on the calling thread. `.ci/run` also runs this with `libc` in place of `std`, where the
//! pool can't catch the panic.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread::yield_now;

use sinew_jobs::{JobGraph, Memory, Pool};

#[test]
fn the_panic_leaves_the_run_only_after_the_other_workers_have() {
    let mut memory = Memory::new(JobGraph::memory_size(2, 0)).unwrap();
    let mut graph = JobGraph::new(&mut memory, 2, 0).unwrap();
    (0..2).for_each(|job| _ = graph.add_job(job).unwrap());
    let mut pool = Pool::new(2).unwrap();

    let (started, has_returned, has_finished) =
        (AtomicU32::new(0), AtomicBool::new(false), AtomicBool::new(false));
    let job = |_, worker: usize| {
        started.fetch_add(1, SeqCst);
        while started.load(SeqCst) < 2 {
            yield_now();
        }
        if worker == 0 {
            resume_unwind(Box::new(()));
        }
        // Gives the caller every chance to return too early.
        let returned_early = (0..if cfg!(miri) { 50 } else { 100_000 }).any(|_| {
            yield_now();
            has_returned.load(SeqCst)
        });
        has_finished.store(!returned_early, SeqCst);
    };
    assert!(catch_unwind(AssertUnwindSafe(|| graph.run(&mut pool, &job))).is_err());
    has_returned.store(true, SeqCst);
    assert!(has_finished.load(SeqCst));

    let runs = AtomicU32::new(0);
    graph.run(&mut pool, &|_, _| _ = runs.fetch_add(1, SeqCst)).unwrap();
    assert_eq!(runs.into_inner(), 2);
}
