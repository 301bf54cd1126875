//! Frames with every feature and every kind of edge, on more threads than there are cores, against the same on one thread.
//!
//! It needs only the runtime, so that `.ci/full races` can build it quickly under ThreadSanitizer.

mod everything;

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use everything::Hash;
use sinew_runtime::jobs::{CallingThread, Executor, JobSystem, Memory, Pool};
use sinew_runtime::{CharacterId, CrowdDef, EdgeEnd, JobContext, World};

/// The hashes of all frames, and the sum of what the user's jobs saw of them.
fn run(executor: &mut dyn Executor) -> (Vec<Hash>, u64) {
    let crowds: Vec<CrowdDef> = everything::crowds(&everything::HERO, 64);
    let def = everything::world_def(&crowds, executor.workers());

    let (ids, seen) = (OnceLock::<Vec<CharacterId>>::new(), AtomicU64::new(0));
    // Plain reads of what other threads wrote, which only the edges put in order.
    let [first, second] = [0, 2].map(|crowd| {
        let (ids, seen) = (&ids, &seen);
        move |context: &JobContext| {
            let ids = ids.get().unwrap().iter().filter(|id| id.crowd() == crowd);
            let bytes = ids.filter_map(|&id| context.output(id)).flatten().step_by(61);
            seen.fetch_add(bytes.map(|&byte| u64::from(byte)).sum(), Relaxed);
        }
    });
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    let mut world = World::new(&def, &mut memory).unwrap();
    everything::set_up(&mut world).unwrap();
    everything::populate(&mut world).unwrap();
    ids.set(world.characters().collect()).unwrap();
    let [first, second] = [world.add_job(&first).unwrap(), world.add_job(&second).unwrap()].map(EdgeEnd::Job);
    for (before, after) in [(EdgeEnd::Crowd(0), first), (EdgeEnd::Crowd(2), second), (first, second)] {
        world.add_edge(before, after).unwrap();
    }
    (everything::hashes(&mut world, 45..105, executor).into(), seen.load(Relaxed))
}

/// Starts new threads for every wave.
struct Host(usize);

impl JobSystem for Host {
    fn concurrency(&self) -> usize {
        self.0
    }

    fn run_tasks(&mut self, count: usize, task: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| (0..count).for_each(|_| drop(scope.spawn(task))));
    }
}

#[test]
fn more_threads_than_cores_give_what_one_gives() {
    let threads: usize =
        (4 * std::thread::available_parallelism().unwrap().get()).clamp(16, Pool::MAX_WORKERS);
    let alone = run(&mut CallingThread);
    assert!(alone.1 > 0);
    assert_eq!(run(&mut Pool::new(threads).unwrap()), alone);
    assert_eq!(run(&mut Host(threads)), alone);
}
