//! The job graph on real threads. The interleavings themselves are model-checked in `runtime/jobs`.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Barrier, Mutex};
use std::thread;

use proptest::prelude::*;
use sinew_runtime::jobs::{
    CallingThread, Executor, JobError, JobGraph, JobId, JobSystem, Memory, MemoryError, Pool,
};
use sinew_tests::seeded;

type Edge = (u32, u32);

/// A host that starts a thread for each call of a task, and may make the wrong number of calls.
struct Host {
    concurrency: usize,
    calls: fn(usize) -> usize,
}

impl JobSystem for Host {
    fn concurrency(&self) -> usize {
        self.concurrency
    }

    fn run_tasks(&mut self, count: usize, task: &(dyn Fn() + Sync)) {
        assert!(count <= self.concurrency);
        thread::scope(|scope| (0..(self.calls)(count)).for_each(|_| drop(scope.spawn(task))));
    }
}

fn host(concurrency: usize, calls: fn(usize) -> usize) -> Box<dyn Executor> {
    Box::new(Host { concurrency, calls })
}

fn pool(workers: usize) -> Box<dyn Executor> {
    Box::new(Pool::new(workers).unwrap())
}

fn executors() -> Vec<Box<dyn Executor>> {
    let hosts =
        [host(4, |count| count), host(4, |count| count * 2), host(4, |_| 1), host(4, |_| 0), host(0, |_| 0)];
    [Box::new(CallingThread), pool(1), pool(2), pool(8)].into_iter().chain(hosts).collect()
}

/// A graph of exactly this size, in which each job's payload is its number.
fn with_graph(jobs: u32, edges: &[Edge], test: impl FnOnce(&mut JobGraph<'_>)) {
    let mut memory = Memory::new(JobGraph::memory_size(jobs, edges.len() as u32)).unwrap();
    let mut graph = JobGraph::new(&mut memory, jobs, edges.len() as u32).unwrap();
    (0..jobs).for_each(|job| assert_eq!(graph.add_job(job.into()), Ok(JobId(job))));
    edges.iter().for_each(|&(before, after)| graph.add_edge(JobId(before), JobId(after)).unwrap());
    test(&mut graph);
}

/// Each job runs once a frame, after those it waits for, on a worker index that no other job has.
fn check_frames(
    graph: &mut JobGraph<'_>,
    edges: &[Edge],
    executor: &mut dyn Executor,
    cap: usize,
    frames: u32,
) {
    let mut waits_for: Vec<Vec<usize>> = vec![Vec::new(); graph.job_count()];
    edges.iter().for_each(|&(before, after)| waits_for[after as usize].push(before as usize));
    let runs: Vec<AtomicU32> = waits_for.iter().map(|_| AtomicU32::new(0)).collect();
    let busy: Vec<AtomicBool> = (0..executor.workers().min(cap.max(1))).map(|_| false.into()).collect();
    for frame in 1..=frames {
        let job = |job: u64, worker: usize| {
            assert!(!busy[worker].swap(true, Relaxed));
            assert!(waits_for[job as usize].iter().all(|&before| runs[before].load(Relaxed) == frame));
            // Long enough for other threads to wake and join in.
            (0..job % 7 * 20).for_each(|_| std::hint::spin_loop());
            runs[job as usize].fetch_add(1, Relaxed);
            busy[worker].store(false, Relaxed);
        };
        graph.run_capped(executor, cap, &job).unwrap();
        assert!(runs.iter().all(|runs| runs.load(Relaxed) == frame));
    }
}

/// Edges, some repeated, that follow a shuffled order of the jobs.
fn acyclic() -> impl Strategy<Value = (u32, Vec<Edge>)> {
    (2..120u32).prop_flat_map(|jobs| {
        let order = Just((0..jobs).collect::<Vec<u32>>()).prop_shuffle();
        let pairs = prop::collection::vec((0..jobs as usize, 0..jobs as usize), 0..3 * jobs as usize);
        (order, pairs).prop_map(move |(order, pairs)| {
            let distinct = pairs.into_iter().filter(|(a, b)| a != b);
            (jobs, distinct.map(|(a, b)| (order[a.min(b)], order[a.max(b)])).collect())
        })
    })
}

fn reaches(edges: &[Edge], from: u32, to: u32) -> bool {
    let (mut found, mut stack) = (std::collections::HashSet::new(), vec![from]);
    while let Some(job) = stack.pop() {
        stack.extend(edges.iter().filter(|edge| edge.0 == job && found.insert(edge.1)).map(|edge| edge.1));
    }
    found.contains(&to)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn random_graphs_run_in_order_on_every_executor((jobs, edges) in acyclic(), cap in 0..12usize) {
        with_graph(jobs, &edges, |graph| {
            executors().iter_mut().for_each(|executor| check_frames(graph, &edges, &mut **executor, cap, 3));
        });
    }

    #[test]
    fn a_cycle_is_named_by_a_job_on_it_and_nothing_runs((jobs, mut edges) in acyclic(), a: u32, b: u32) {
        edges.extend([(a % jobs, b % jobs), (b % jobs, a % jobs)]);
        with_graph(jobs, &edges, |graph| {
            let result = graph.run(&mut CallingThread, &|job, _| panic!("job {job} ran"));
            let Err(JobError::Cycle { job, payload }) = result else { panic!("{result:?}") };
            assert_eq!(payload, u64::from(job.0));
            assert!(reaches(&edges, job.0, job.0));
        });
    }
}

#[test]
fn empty_deep_and_wide_graphs_run() {
    let chain: Vec<Edge> = (1..5000).map(|job| (job - 1, job)).collect();
    let fan_out_and_in: Vec<Edge> = (1..4999).flat_map(|job| [(0, job), (job, 4999)]).collect();
    for (jobs, edges) in [(0, vec![]), (1, vec![]), (5000, chain), (5000, fan_out_and_in)] {
        with_graph(jobs, &edges, |graph| {
            executors().iter_mut().for_each(|executor| check_frames(graph, &edges, &mut **executor, 8, 2));
        });
    }
}

#[test]
fn a_pool_survives_many_short_frames_from_different_threads() {
    let edges = [(0, 2), (1, 2), (2, 3), (2, 4), (2, 5)];
    let mut pool = Pool::new(8).unwrap();
    with_graph(6, &edges, |graph| {
        for cap in (1..=8).cycle().take(40) {
            thread::scope(|scope| drop(scope.spawn(|| check_frames(graph, &edges, &mut pool, cap, 100))));
        }
    });
}

/// The jobs meet at a barrier, so this hangs unless four workers run them at once.
#[test]
fn workers_come_back_when_a_graph_widens() {
    let edges = [(0, 1), (1, 2), (2, 3), (2, 4), (2, 5), (2, 6)];
    let barrier = Barrier::new(4);
    let met = AtomicUsize::new(0);
    for mut executor in [pool(4), host(4, |count| count)] {
        let job = |job: u64, _| {
            if job >= 3 && barrier.wait().is_leader() {
                met.fetch_add(1, Relaxed);
            }
        };
        with_graph(7, &edges, |graph| (0..20).for_each(|_| graph.run(&mut *executor, &job).unwrap()));
    }
    assert_eq!(met.into_inner(), 40);
}

#[test]
fn the_calling_thread_follows_each_root_depth_first() {
    let order = Mutex::new(Vec::new());
    with_graph(6, &[(1, 4), (1, 3), (4, 0), (2, 5), (3, 5)], |graph| {
        graph.run(&mut CallingThread, &|job, _| order.lock().unwrap().push(job)).unwrap();
    });
    assert_eq!(order.into_inner().unwrap(), [1, 4, 0, 3, 2, 5]);
}

#[test]
fn a_panic_reaches_the_caller_after_the_other_jobs_have_stopped() {
    let edges: Vec<Edge> = (1..63).flat_map(|job| [(0, job), (job, 63)]).collect();
    for mut executor in executors() {
        with_graph(64, &edges, |graph| {
            let (running, last_ran) = (AtomicU32::new(0), AtomicBool::new(false));
            let job = |job: u64, _| {
                if job % 20 == 19 {
                    resume_unwind(Box::new("broken job"));
                }
                running.fetch_add(1, Relaxed);
                last_ran.fetch_or(job == 63, Relaxed);
                thread::yield_now();
                running.fetch_sub(1, Relaxed);
            };
            let panic = catch_unwind(AssertUnwindSafe(|| graph.run(&mut *executor, &job))).unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&"broken job"));
            assert_eq!((running.load(Relaxed), last_ran.load(Relaxed)), (0, false));
            check_frames(graph, &edges, &mut *executor, 8, 2);
        });
    }
}

#[test]
fn a_full_graph_refuses_more_and_can_be_rebuilt() {
    with_graph(2, &[(0, 1)], |graph| {
        assert_eq!(graph.add_job(2), Err(JobError::TooManyJobs { capacity: 2 }));
        assert_eq!(graph.add_edge(JobId(1), JobId(0)), Err(JobError::TooManyEdges { capacity: 1 }));
        check_frames(graph, &[(0, 1)], &mut CallingThread, 1, 1);

        graph.clear();
        let first = graph.add_job(0).unwrap();
        assert_eq!(graph.add_edge(first, JobId(1)), Err(JobError::UnknownJob { job: JobId(1) }));
        let second = graph.add_job(1).unwrap();
        graph.add_edge(second, first).unwrap();
        check_frames(graph, &[(1, 0)], &mut CallingThread, 1, 1);
    });
}

#[test]
fn a_short_block_and_an_absurd_pool_are_errors() {
    let needed = JobGraph::memory_size(100, 100);
    let error = JobGraph::new(&mut Memory::new(needed - 1).unwrap(), 100, 100).unwrap_err();
    assert_eq!(error, MemoryError::TooSmall { needed, given: needed - 1 });
    for workers in [0, usize::MAX] {
        assert!(Pool::new(workers).unwrap_err().to_string().starts_with("a pool has 1 to 1024 workers"));
    }
}

#[test]
fn rebuilding_and_running_allocate_nothing_from_the_first_frame() {
    let executors = [Box::new(CallingThread), pool(4)];
    with_graph(2000, &[(0, 1); 2000], |graph| {
        for mut executor in executors {
            let counted = allocation_counter::measure(|| {
                graph.clear();
                let root = graph.add_job(0).unwrap();
                for payload in 1..2000 {
                    let job = graph.add_job(payload).unwrap();
                    graph.add_edge(root, job).unwrap();
                }
                graph.run(&mut *executor, &|_, _| {}).unwrap();
            });
            assert_eq!(counted.count_total, 0);
        }
    });
}
