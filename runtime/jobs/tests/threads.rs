//! Jobs that share plain memory across real threads, kept small enough for Miri, which `.ci/full miri` runs.

use sinew_jobs::{Arena, Claim, Executor, JobGraph, JobId, JobSystem, Memory, Partition, Pool};

struct Host;

impl JobSystem for Host {
    fn concurrency(&self) -> usize {
        3
    }

    fn run_tasks(&mut self, count: usize, task: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| (0..count).for_each(|_| drop(scope.spawn(task))));
    }
}

/// Four jobs each fill and seal a range of one buffer, and a fifth adds them up.
fn check_frames(executor: &mut dyn Executor) {
    let mut memory = Memory::new(2048).unwrap();
    let (mut graph, mut partition) =
        Arena::build(&mut memory, |arena| (JobGraph::carve(arena, 5, 4), Partition::carve(arena, 4)))
            .unwrap();
    (0..5).for_each(|job| _ = graph.add_job(job).unwrap());
    (0..4).for_each(|job| graph.add_edge(JobId(job), JobId(4)).unwrap());
    for frame in 1..4 {
        let (mut buffer, mut sum) = ([0_u64; 8], Claim::new(0));
        let lent = partition.lend(&mut buffer, [0..2, 2..4, 4..6, 6..8]).unwrap();
        let job = |job: u64, _| {
            if job == 4 {
                *sum.try_claim().unwrap() = (0..4).flat_map(|part| lent.sealed(part).unwrap()).sum();
            } else {
                lent.try_claim(job as usize).unwrap().fill(frame * job);
                lent.seal(job as usize);
            }
        };
        graph.run(executor, &job).unwrap();
        assert_eq!(*sum.get_mut(), 12 * frame);
    }
}

#[test]
fn a_job_reads_what_others_wrote_on_the_pool_and_on_a_hosts_threads() {
    check_frames(&mut Pool::new(3).unwrap());
    check_frames(&mut Host);
}
