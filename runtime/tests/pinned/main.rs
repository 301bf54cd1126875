//! Scripted runs give the same bits on every CPU and scheduler: a long one of graphs, IK and foot placement in
//! both encodings, and one of the world with every feature.
//!
//! It is a test of the runtime alone, on stored packs, because baking may differ in the last bits
//! between platforms. After a change that is meant to alter results, run `.ci/repin`.

#[path = "../everything/mod.rs"]
mod everything;

use everything::{Hash, noise};
use sinew_runtime::glam::Vec3;
use sinew_runtime::jobs::{CallingThread, Executor, JobSystem, Memory, Pool};
use sinew_runtime::{
    Backend, CharacterId, CrowdDef, Error, FootPlacement, GroundHit, IkTarget, Pack, PackBuffer,
    RootMotionMode, World, WorldDef,
};

const PACKS: [&[u8]; 2] = [include_bytes!("speed.sinew"), include_bytes!("size.sinew")];
/// Lines for CPUs that fuse a multiplication with an addition, and for SSE2, which can't.
const HASHES: &str = include_str!("hashes.txt");
/// The world with every feature after [`HALFWAY`] frames on AVX2, as release 0.1 saved it.
const SNAPSHOT: &[u8] = include_bytes!("../everything/halfway.world");
const HALFWAY: u32 = 185;
const FRAMES: u32 = 1000;
const CROWD: u32 = 21;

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
    let (mut output, mut hash) = (PackBuffer::zeroed(world.output_size()), Hash::EMPTY);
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
    let packs = bytes.each_ref().map(|bytes| Pack::open(bytes).unwrap());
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

/// A full batch and a part of one in each crowd.
fn with_everything<R>(
    backend: Backend,
    workers: usize,
    crowds: usize,
    test: impl FnOnce(&mut World) -> R,
) -> R {
    let all: Vec<CrowdDef> = everything::crowds(&everything::HERO, 11);
    let mut def = everything::world_def(&all[..crowds.min(all.len())], workers);
    def.backend = backend;
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    let mut world = World::new(&def, &mut memory).unwrap();
    everything::set_up(&mut world).unwrap();
    test(&mut world)
}

/// Fails unless each of these names has this hash in `hashes.txt`.
fn assert_hashes(backend: Backend, hashes: impl IntoIterator<Item = (String, u64)>) {
    let rounding = if backend.name() == "sse2" { "unfused" } else { "fused" };
    let lines = hashes.into_iter().map(|(name, hash)| format!("{rounding} {name}{hash:016x}"));
    if std::env::var_os("SINEW_REPIN").is_some() {
        return lines.for_each(|line| println!("\n{line}"));
    }
    let wrong = Vec::from_iter(lines.filter(|line| HASHES.lines().all(|pinned| pinned != line)));
    assert!(wrong.is_empty(), "{backend:?} gave {wrong:#?}; if that is meant, run .ci/repin");
}

fn by_topic(run: &str, hashes: &[Hash]) -> Vec<(String, u64)> {
    everything::TOPICS.iter().zip(hashes).map(|(topic, hash)| (format!("{run} {topic} "), hash.0)).collect()
}

fn assert_pinned(backend: Backend, executor: &mut dyn Executor) {
    let mut hashes: Vec<(String, u64)> = vec![(String::new(), run(backend, executor))];
    with_everything(backend, executor.workers(), usize::MAX, |world| {
        everything::populate(world).unwrap();
        hashes.extend(by_topic("everything", &everything::hashes(world, 0..2 * HALFWAY, executor)));
    });
    assert_hashes(backend, hashes);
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

fn resumed(backend: Backend, snapshot: &[u8]) -> [Hash; everything::TOPICS.len()] {
    with_everything(backend, 1, everything::CROWDS_IN_RELEASE_0_1, |world| {
        world.restore(snapshot).unwrap();
        everything::hashes(world, HALFWAY..2 * HALFWAY, &mut CallingThread)
    })
}

#[test]
fn every_back_end_goes_on_from_a_snapshot_of_release_0_1_to_the_pinned_hash() {
    for backend in Backend::available() {
        assert_hashes(backend, by_topic("resumed", &resumed(backend, SNAPSHOT)));
    }
}

#[test]
fn a_restored_world_goes_on_as_the_one_that_was_saved() {
    let backend = Backend::detect();
    with_everything(backend, 1, everything::CROWDS_IN_RELEASE_0_1, |world| {
        everything::populate(world).unwrap();
        everything::hashes(world, 0..HALFWAY, &mut CallingThread);
        let mut snapshot: Vec<u8> = vec![0; world.snapshot_size()];
        let size: usize = world.snapshot(&mut snapshot).unwrap();
        let expected = everything::hashes(world, HALFWAY..2 * HALFWAY, &mut CallingThread);
        assert_eq!(by_topic("", &resumed(backend, &snapshot[..size])), by_topic("", &expected));
    });
}

#[test]
fn the_world_with_everything_uses_every_feature_of_the_list() {
    with_everything(Backend::detect(), 1, usize::MAX, |world| {
        let sizes = Vec::from_iter((0..).map_while(|crowd| world.feature_sizes(crowd).ok()).flatten());
        for (feature, _) in &sizes {
            let is_used: bool = sizes.iter().any(|(name, bytes)| name == feature && *bytes > 0);
            assert!(is_used, "no crowd of runtime/tests/everything uses `{feature}`");
        }
    });
}
