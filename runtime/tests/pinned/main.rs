//! One long scripted run with graphs, IK and foot placement, in both encodings, gives one hash on every
//! CPU and scheduler.
//!
//! It is a test of the runtime alone, on frozen packs, because baking may differ in the last bits
//! between platforms. After a change that is meant to alter results, run `.ci/repin`.

use sinew_runtime::glam::Vec3;
use sinew_runtime::jobs::{Executor, JobSystem, Memory, Pool};
use sinew_runtime::{
    Backend, CharacterId, CrowdDef, Error, FootPlacement, GroundHit, IkTarget, Pack, PackBuffer,
    RootMotionMode, World, WorldDef,
};

const PACKS: [&[u8]; 2] = [include_bytes!("speed.sinew"), include_bytes!("size.sinew")];
/// A line for CPUs that fuse a multiplication with an addition, and one for SSE2, which can't.
const HASHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pinned/hashes.txt");
const FRAMES: u32 = 1000;
const CROWD: u32 = 21;

/// FNV-1a, a word at a time.
struct Hash(u64);

impl Hash {
    fn add(&mut self, words: &[u32]) {
        self.0 =
            words.iter().fold(self.0, |hash, &word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3));
    }
}

/// From 0 to 1, by two numbers.
fn noise(first: u32, second: u32) -> f32 {
    let mixed: u32 = (first.wrapping_mul(0x9e37_79b9) ^ second).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 8) as f32 / (1 << 24) as f32
}

/// Each character changes its mind every 50 frames.
fn direct(world: &mut World, id: CharacterId, seed: u32) -> Result<(), Error> {
    world.set_parameter(id, 0, (noise(seed, 0) * 6.0 - 2.0).max(0.0))?;
    world.set_parameter(id, 1, noise(seed, 1) < 0.4)?;
    for effector in 0..world.ik_targets(id)?.len() as u32 {
        let [x, y, z, weight] = [2, 3, 4, 5].map(|index| noise(seed, index + 4 * effector) - 0.5);
        world.set_ik_target(
            id,
            effector as usize,
            IkTarget::offset(Vec3::new(x, y, z)).with_weight(weight.max(0.0) * 3.0),
        )?;
    }
    world.set_foot_placement(id, FootPlacement::FULL)
}

fn play(world: &mut World, executor: &mut dyn Executor) -> Result<u64, Error> {
    let mut ids: Vec<CharacterId> =
        (0..2 * CROWD).map(|index| world.spawn(index as usize % 2)).collect::<Result<_, _>>()?;
    let (mut output, mut hash) = (PackBuffer::zeroed(world.output_size()), Hash(0xcbf2_9ce4_8422_2325));
    let (mut events, mut transitions, mut solves, mut rays_cast) = (0, 0, 0, 0);
    for frame in 0..FRAMES {
        if frame % 97 == 96 {
            let id = &mut ids[(frame % (2 * CROWD)) as usize];
            world.despawn(*id)?;
            *id = world.spawn(id.crowd())?;
        }
        for (index, &id) in (0..).zip(&ids).filter(|(index, _)| (frame + index) % 50 == 0) {
            direct(world, id, frame * 100 + index)?;
        }
        world.advance(f64::from(0.5 + noise(frame, 99)) / 60.0, executor)?;
        let rays = world.query_ground(executor)?;
        for (query, hit) in rays.queries.iter().zip(rays.hits) {
            let height: f32 = 0.15 * noise((query.origin[2] * 2.0) as u32, query.slot() as u32);
            *hit = GroundHit { normal: [0.28, 0.96, 0.0], distance: query.origin[1] - height };
            rays_cast += 1;
        }
        world.evaluate(&mut output, executor)?;

        for &id in &ids {
            let matrices: &[u8] = &output[world.output_range(id)?];
            assert!(bytemuck::cast_slice::<u8, f32>(matrices).iter().all(|number| number.is_finite()));
            hash.add(bytemuck::cast_slice(matrices));
            hash.add(bytemuck::cast_slice(world.ik_results(id)?));
        }
        for event in world.events() {
            hash.add(&[event.character.slot() as u32, event.name, event.weight.to_bits()]);
            events += 1;
        }
        transitions += world.stats().transitions_started;
        solves += world.stats().ik_solves;
    }
    assert!(
        events > 50 && transitions > 50 && solves > 10_000 && rays_cast > 10_000,
        "the run does too little"
    );
    Ok(hash.0)
}

fn run(backend: Backend, executor: &mut dyn Executor) -> u64 {
    let bytes = PACKS.map(PackBuffer::from);
    let packs = bytes
        .each_ref()
        .map(|bytes| Pack::open(bytes).expect("after a change of format, run .ci/repin --bake"));
    let crowds = packs.each_ref().map(|pack| {
        let mut crowd = CrowdDef::with_graph(pack, CROWD);
        (crowd.root_motion, crowd.max_events, crowd.max_grounded) = (RootMotionMode::Apply, 4, CROWD);
        crowd
    });
    let mut def = WorldDef::new(&crowds);
    (def.backend, def.max_workers) = (backend, executor.workers() as u32);
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    play(&mut World::new(&def, &mut memory).unwrap(), executor).unwrap()
}

fn assert_pinned(backend: Backend, executor: &mut dyn Executor) {
    let rounding = if backend.name() == "sse2" { "unfused" } else { "fused" };
    let line = format!("{rounding} {:016x}", run(backend, executor));
    if std::env::var_os("SINEW_REPIN").is_some() {
        return println!("\n{line}");
    }
    let hashes = std::fs::read_to_string(HASHES).unwrap();
    assert!(
        hashes.lines().any(|pinned| pinned == line),
        "{backend:?} gave `{line}`; if that is meant, run .ci/repin"
    );
}

#[test]
fn every_back_end_gives_the_pinned_hash() {
    Backend::available().for_each(|backend| assert_pinned(backend, &mut Pool::new(1).unwrap()));
}

#[test]
fn so_do_two_threads_and_eight() {
    for threads in [2, 8] {
        assert_pinned(Backend::detect(), &mut Pool::new(threads).unwrap());
    }
}

#[test]
fn so_does_a_hosts_scheduler() {
    struct Host;
    impl JobSystem for Host {
        fn concurrency(&self) -> usize {
            3
        }

        fn run_tasks(&mut self, count: usize, task: &(dyn Fn() + Sync)) {
            std::thread::scope(|scope| {
                (1..count).for_each(|_| drop(scope.spawn(task)));
                task();
            });
        }
    }
    assert_pinned(Backend::detect(), &mut Host);
}
