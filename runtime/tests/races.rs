//! Frames with every kind of edge, on more threads than there are cores, against the same on one thread.
//!
//! It needs only the runtime, so that `.ci/full races` can build it quickly under ThreadSanitizer.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use sinew_runtime::jobs::{CallingThread, Executor, JobSystem, Memory, Pool};
use sinew_runtime::{
    CharacterId, CrowdDef, EdgeEnd, FootPlacement, JobContext, Matrix3x4, Pack, PackBuffer, World, WorldDef,
};

const CROWD: usize = 64;

/// The last output, and the sum of what the user's jobs saw of all frames.
fn run(executor: &mut dyn Executor) -> (Vec<u8>, u64) {
    let bytes = PackBuffer::from(&include_bytes!("pinned/speed.sinew")[..]);
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = [CrowdDef::with_graph(&pack, CROWD as u32); 2];
    (crowds[0].max_grounded, crowds[1].max_events) = (CROWD as u32, 2);
    let mut def = WorldDef::new(&crowds);
    (def.max_workers, def.max_attachments) = (executor.workers() as u32, CROWD as u32);
    (def.max_user_jobs, def.max_user_edges) = (2, 3);

    let (ids, seen) = (OnceLock::<Vec<CharacterId>>::new(), AtomicU64::new(0));
    // Plain reads of what other threads wrote, which only the edges put in order.
    let [first, second] = [0, 1].map(|crowd| {
        let (ids, seen) = (&ids, &seen);
        move |context: &JobContext| {
            let outputs =
                ids.get().unwrap()[crowd * CROWD..][..CROWD].iter().map(|&id| context.output(id).unwrap());
            seen.fetch_add(outputs.flatten().step_by(61).map(|&byte| u64::from(byte)).sum(), Relaxed);
        }
    });
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    let mut world = World::new(&def, &mut memory).unwrap();
    let ids = ids.get_or_init(|| (0..2 * CROWD).map(|index| world.spawn(index / CROWD).unwrap()).collect());
    for rider in CROWD..2 * CROWD {
        // Chains that cross from chunk to chunk.
        world.attach(ids[rider], ids[rider - 13], rider % 9, Matrix3x4::IDENTITY).unwrap();
        world.set_foot_placement(ids[rider - CROWD], FootPlacement::FULL).unwrap();
    }
    let [first, second] = [world.add_job(&first).unwrap(), world.add_job(&second).unwrap()].map(EdgeEnd::Job);
    for (before, after) in [(EdgeEnd::Crowd(0), first), (EdgeEnd::Crowd(1), second), (first, second)] {
        world.add_edge(before, after).unwrap();
    }

    let mut output: Vec<u8> = vec![0; world.output_size()];
    for frame in 0..60 {
        for (index, &id) in ids.iter().enumerate() {
            world.set_parameter(id, 0, ((frame / 7 + index) % 3) as f32).unwrap();
        }
        world.advance(0.05, executor).unwrap();
        world.query_ground(executor).unwrap();
        world.evaluate(&mut output, executor).unwrap();
    }
    (output, seen.load(Relaxed))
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
    assert!(
        alone.1 > 0 && run(&mut Pool::new(threads).unwrap()) == alone && run(&mut Host(threads)) == alone
    );
}
