//! What the scheduler costs, and how it scales, on jobs that only burn time.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use sinew_runtime::jobs::{Executor, JobGraph, JobId, Memory, Pool};

/// Long enough for the pool's threads to fall asleep, as they do between a game's frames.
const BETWEEN_FRAMES: Duration = Duration::from_micros(500);

fn burn(microseconds: u64, _worker: usize) {
    if black_box(microseconds) > 0 {
        let start = Instant::now();
        while start.elapsed() < Duration::from_micros(microseconds) {}
    }
}

fn time_frame(graph: &mut JobGraph<'_>, executor: &mut dyn Executor) -> Duration {
    let asleep = Instant::now() + BETWEEN_FRAMES;
    while Instant::now() < asleep {}
    let start = Instant::now();
    graph.run(executor, &burn).unwrap();
    start.elapsed()
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for (jobs, microseconds) in [(40, 20), (40, 80), (400, 20), (400, 80), (400, 0)] {
        let mut memory = Memory::new(JobGraph::memory_size(jobs, jobs)).unwrap();
        let mut graph = JobGraph::new(&mut memory, jobs, jobs).unwrap();
        for index in 0..jobs {
            let job: JobId = graph.add_job(microseconds).unwrap();
            // Three jobs in four wait for the fourth.
            if index % 4 != 0 {
                graph.add_edge(JobId(index - index % 4), job).unwrap();
            }
        }
        for workers in [1, 2] {
            let mut pool = Pool::new(workers).unwrap();
            criterion.bench_function(
                &format!("jobs/{jobs} of {microseconds} us/{workers} workers"),
                |bencher| {
                    // The fastest frame of each sample, since other programs take a core now and then.
                    bencher.iter_custom(|frames| {
                        (0..frames).map(|_| time_frame(&mut graph, &mut pool)).min().unwrap_or_default()
                            * frames as u32
                    });
                },
            );
        }
    }
    criterion.final_summary();
}
