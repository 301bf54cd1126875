//! Snapshots and checksums keep the camera and the wall clock apart from gameplay.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{Budget, CharacterId, Clock, CrowdDef, Detail, Layer, Pack, World, WorldDef};
use sinew_tests::fixture::with_world;
use sinew_tests::graphs::*;

const GRAPH: &str = "select = ['a', 'b']\nby = 'n'\nfade = 'inertialize'\nparameters.n = 'bool'";

/// Runs on by this many microseconds each time that it is read.
struct Racing(u64, AtomicU64);

impl Clock for Racing {
    fn seconds(&self) -> f64 {
        self.1.fetch_add(self.0, Relaxed) as f64 * 1e-6
    }
}

fn snapshot(world: &World) -> Vec<u8> {
    let mut bytes: Vec<u8> = vec![0; world.snapshot_size()];
    let size: usize = world.snapshot(&mut bytes).unwrap();
    bytes[..size].to_vec()
}

fn detail(on_screen: bool, interval: u8) -> Detail {
    let mut detail = Detail::default();
    (detail.on_screen, detail.interval) = (on_screen, interval);
    detail
}

/// Twelve characters change their minds for a second. Gives the snapshot, the checksum and how many poses there were.
fn run(tick: u64, camera: fn(usize) -> Detail) -> (Vec<u8>, u64, u64) {
    let (bytes, clock) = (bake_graph(&gauges(), GRAPH), Racing(tick, AtomicU64::new(0)));
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = [full_crowd(&pack, 12)];
    crowds[0].detail = true;
    let def = WorldDef::new(&crowds);
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    let mut world = World::new(&def, &mut memory).unwrap();
    let (ids, mut output) = ([(); 12].map(|()| world.spawn(0).unwrap()), vec![0; world.output_size()]);
    world.set_budget(Budget::Milliseconds(1.0, &clock), 8).unwrap();
    let mut poses: u64 = 0;
    for frame in 0..60 {
        for (index, &id) in ids.iter().enumerate() {
            world.set_detail(id, camera(index)).unwrap();
            world.set_parameter(id, 0, (frame + index) % 14 < 7).unwrap();
        }
        world.update(FRAME, &mut output, &mut CallingThread).unwrap();
        poses += world.stats().characters_posed;
    }
    (snapshot(&world), world.checksum(), poses)
}

#[test]
fn a_slow_machine_gives_the_same_bytes_and_another_camera_the_same_checksum() {
    let intervals = |index: usize| detail(true, 1 + index as u8 % 3);
    let (quick, slow, elsewhere) = (run(1, intervals), run(2000, intervals), run(1, |it| detail(it < 4, 5)));
    assert!(slow.2 < quick.2 / 2 && elsewhere.2 < quick.2 / 2);
    assert!(quick.0 == slow.0);
    assert_eq!([slow.1, elsewhere.1], [quick.1; 2]);
}

#[test]
fn the_checksum_sees_each_thing_that_gameplay_sets() {
    with_gauges(GRAPH, |actor| {
        let changes: [fn(&mut Actor); 5] = [
            |actor| _ = actor.set("n", true),
            |actor| _ = actor.step(1e-6),
            |actor| actor.world.set_time_scale(actor.id, 2.0).unwrap(),
            |actor| actor.world.set_phase(actor.id, 0, 0.5).unwrap(),
            |actor| actor.world.set_transform(actor.id, glam::Affine3A::from_rotation_y(1e-3)).unwrap(),
        ];
        for change in changes {
            let before: u64 = actor.world.checksum();
            change(actor);
            assert_ne!(actor.world.checksum(), before);
        }
    });
}

#[test]
fn a_restore_keeps_the_detail_that_the_host_has_given() {
    let bytes = bake_graph(&gauges(), GRAPH);
    let pack = Pack::open(&bytes).unwrap();
    let mut crowd = full_crowd(&pack, 1);
    crowd.detail = true;
    let def = WorldDef::new(std::slice::from_ref(&crowd));
    let saved: Vec<u8> = with_world(&def, |world, output| {
        let id: CharacterId = world.spawn(0).unwrap();
        world.set_detail(id, detail(false, 3)).unwrap();
        let saved: Vec<u8> = snapshot(world);
        world.set_detail(id, detail(true, 2)).unwrap();
        world.restore(&saved).unwrap();
        world.update(FRAME, output, &mut CallingThread).unwrap();
        assert_eq!((world.detail(id), world.written().count()), (Ok(detail(true, 2)), 1));
        saved
    });
    with_world(&def, |world, _| {
        world.restore(&saved).unwrap();
        assert_eq!(world.detail(world.characters().next().unwrap()), Ok(detail(false, 3)));
    });
}

#[test]
fn errors_name_the_setting_that_differs_and_the_real_cause() {
    let bytes = bake_graph(&gauges(), GRAPH);
    let pack = Pack::open(&bytes).unwrap();
    let saved: Vec<u8> = with_world(&WorldDef::new(&[full_crowd(&pack, 4)]), |world, _| {
        let id: CharacterId = world.spawn(0).unwrap();
        let refusals = [
            (world.set_layers(id, &[Layer::blend(0, 1.0)]), "runs a graph"),
            (world.set_layer_weight(id, 0, 1.0), "runs a graph"),
            (world.set_parameter(id, 0, 0.5), "\"n\" is a bool"),
            (world.foot(id, 0).map(drop), "needs [feet]"),
            (world.reset_dynamics(id), "no spring bones"),
        ];
        refusals
            .into_iter()
            .for_each(|(result, words)| assert!(result.unwrap_err().to_string().contains(words)));
        snapshot(world)
    });
    type Change = fn(&mut CrowdDef);
    let changes: [(Change, &str); 3] = [
        (|crowd| crowd.capacity = 5, "capacity at 4, but for crowd 0 it is 5"),
        (|crowd| crowd.max_events = 8, "max_events at 64, but for crowd 0 it is 8"),
        (|crowd| crowd.curves = false, "curves at 1, but for crowd 0 it is 0"),
    ];
    for (change, words) in changes {
        let mut crowd = full_crowd(&pack, 4);
        change(&mut crowd);
        let refusal: String =
            with_world(&WorldDef::new(&[crowd]), |world, _| world.restore(&saved).unwrap_err().to_string());
        assert!(refusal.ends_with(words), "{refusal}");
    }
}
