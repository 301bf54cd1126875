//! Forces between particles.

use glam::DVec3;
use sinew_runtime::Backend;
use sinew_runtime::jobs::{Executor, Pool};
use sinew_tests::reference::particles::mutual_acceleration;

use super::*;

const GRAVITY: &str = "mutual_gravity = { strength = 0.001, radius = 0.05 }\n";
const ATTRACTION: &str = "attraction = { strength = 0.02, radius = 0.6 }\n";
const REPULSION: &str = "repulsion = { strength = 0.5, radius = 0.1 }\n";
const BURST: &str = "speed = [0.2, 3]\nspread = 180\n";

fn weightless(keys: &str) -> Character {
    character(&format!("[particles.motes]\nlifetime = 100\ngravity = [0, 0, 0]\n{keys}"))
}

/// Lends `test` a world in which `count` particles have just started.
fn with_burst<R>(character: &Character, count: u32, test: impl FnOnce(&mut World, &mut [u8]) -> R) -> R {
    with_one(&baked(character), |world, output, id| {
        world.emit_particles(id, 0, 0, count).unwrap();
        frames(world, output, 1);
        test(world, output)
    })
}

/// Lends `test` two particles that start on the X axis, `apart`, and fly along Y and against it.
fn with_pair(keys: &str, apart: f64, test: impl FnOnce(&mut World, &mut [u8])) {
    let emitters = format!("emitters = [{{}}, {{ offset = [{apart}, 0, 0], direction = [0, -1, 0] }}]");
    with_one(&baked(&weightless(&format!("{emitters}\nspread = 0\n{keys}"))), |world, output, id| {
        (0..2).for_each(|emitter| world.emit_particles(id, 0, emitter, 1).unwrap());
        frames(world, output, 1);
        test(world, output);
    });
}

fn places(world: &World) -> Vec<DVec3> {
    living(world, 0).iter().map(|it| Vec3::from(it.position).as_dvec3()).collect()
}

fn velocities(world: &World) -> Vec<DVec3> {
    living(world, 0).iter().map(|it| Vec3::from(it.velocity).as_dvec3()).collect()
}

/// The root mean square of the error in one step's accelerations, as a share of theirs.
fn error_against_every_pair(forces: &str, count: u32, backend: Backend) -> f64 {
    let character: Character = weightless(&format!("{BURST}{forces}"));
    let bytes: PackBuffer = baked(&character);
    let pack = Pack::open(&bytes).unwrap();
    let crowds = [emitting(&pack, 1, count)];
    let mut def = WorldDef::new(&crowds);
    def.backend = backend;
    with_world(&def, |world, output| {
        let id: CharacterId = world.spawn(0).unwrap();
        world.emit_particles(id, 0, 0, count).unwrap();
        frames(world, output, if count > 8 { 20 } else { 3 });
        let before: Vec<DVec3> = velocities(world);
        frames(world, output, 1);
        // A frame that ends on a step shows the places before it.
        let (places, mut error, mut size) = (places(world), 0.0, 0.0);
        for ((&at, before), after) in places.iter().zip(before).zip(velocities(world)) {
            let expected: DVec3 = mutual_acceleration(&character.particles[0], &places, at);
            error += expected.distance_squared((after - before) * 60.0);
            size += expected.length_squared();
        }
        (error / size).sqrt()
    })
}

#[test]
fn the_forces_match_the_sum_over_every_pair() {
    let all: String = [GRAVITY, ATTRACTION, REPULSION].concat();
    for backend in Backend::available() {
        for forces in [GRAVITY, ATTRACTION, REPULSION, &all] {
            for (count, most) in [(7, 1e-3), (1003, 0.02)] {
                let error: f64 = error_against_every_pair(forces, count, backend);
                assert!(error < most, "{backend:?}, {count} with {forces}: {error}");
            }
        }
    }
}

#[test]
fn two_particles_keep_to_keplers_orbit() {
    // Each circles their middle at 1 m/s, which takes an acceleration of 2 at 1 m apart, and π seconds.
    with_pair("speed = 1\nmutual_gravity = { strength = 2, radius = 0.001 }", 1.0, |world, output| {
        let mut turned: f64 = 0.0;
        for _ in 0..1886 {
            let from: Vec<DVec3> = places(world);
            frames(world, output, 1);
            let to: Vec<DVec3> = places(world);
            turned += (from[1] - from[0]).angle_between(to[1] - to[0]);
            assert!((to[0].distance(to[1]) - 1.0).abs() < 0.02, "{to:?}");
        }
        assert!((turned / std::f64::consts::TAU - 10.0).abs() < 0.02, "{turned}");
    });
}

#[test]
fn two_particles_settle_where_attraction_and_repulsion_cancel() {
    let keys = "speed = 0\ndrag = 8\nattraction = { strength = 1, radius = 1 }\n\
        repulsion = { strength = 4, radius = 0.5 }";
    for start in [0.0, 0.1, 0.9] {
        with_pair(keys, start, |world, output| {
            frames(world, output, 600);
            // 1 - d² = 4 (1 - 4 d²)
            let apart: f64 = places(world)[0].distance(places(world)[1]);
            assert!((apart - 0.2_f64.sqrt()).abs() < 1e-3, "from {start}: {apart}");
        });
    }
}

#[test]
fn a_heap_at_rest_bursts_evenly_and_no_faster_than_a_step_can_follow() {
    with_burst(
        &weightless("speed = 0\nrepulsion = { strength = 1000, radius = 0.1 }"),
        3000,
        |world, output| {
            frames(world, output, 1);
            let velocities: Vec<DVec3> = velocities(world);
            assert!(velocities.iter().all(|it| (it.length() - 6.0).abs() < 1e-3));
            assert!(velocities.iter().sum::<DVec3>().length() / 3000.0 < 0.1);
        },
    );
}

#[test]
fn the_frame_rate_changes_nothing() {
    let character: Character = weightless(&format!("{BURST}{GRAVITY}{REPULSION}"));
    let [fine, coarse] = [1, 6].map(|steps: u32| {
        with_burst(&character, 200, |world, output| {
            for _ in 0..30 / steps {
                world.update(f64::from(steps) * FRAME, output, &mut CallingThread).unwrap();
            }
            velocities(world)
        })
    });
    assert_eq!(fine, coarse);
}

#[test]
fn a_particle_that_has_ended_within_a_frame_pulls_no_more() {
    let forces = "speed = 0\nmutual_gravity = { strength = 1, radius = 0.001 }";
    let text = format!("[particles.motes]\nlifetime = 0.19\ngravity = [0, 0, 0]\n{forces}");
    let bytes = baked(&character(&format!("{text}\nemitters = [{{}}, {{ offset = [2, 0, 0] }}]")));
    with_one(&bytes, |world, output, id| {
        world.emit_particles(id, 0, 0, 1).unwrap();
        frames(world, output, 10);
        world.emit_particles(id, 0, 1, 1).unwrap();
        frames(world, output, 1);
        // The first has two steps left of these six.
        world.update(6.0 * FRAME, output, &mut CallingThread).unwrap();
        assert!(velocities(world)[0].abs_diff_eq(DVec3::NEG_X * 2.0 / 4.0 / 60.0, 1e-5));
    });
}

#[test]
fn threads_and_snapshots_change_no_bit_and_other_systems_feel_nothing() {
    let systems = |forces: &str| {
        baked(&character(&format!("[particles.swarm]\nlifetime = [0.2, 2]\n{BURST}{forces}{DUST}")))
    };
    let (with, without) = (systems(&[GRAVITY, ATTRACTION, REPULSION].concat()), systems(""));
    let run = |bytes: &[u8], executor: &mut dyn Executor, rewinds: bool| {
        let pack = Pack::open(bytes).unwrap();
        let crowds = [emitting(&pack, 10, 3000)];
        let mut def = WorldDef::new(&crowds);
        def.max_workers = 3;
        with_world(&def, |world, output| {
            walkers(world, 10).into_iter().for_each(|id| world.emit_particles(id, 0, 0, 250).unwrap());
            frames(world, output, 3);
            if rewinds {
                let mut snapshot: Vec<u8> = vec![0; world.snapshot_size()];
                world.snapshot(&mut snapshot).unwrap();
                frames(world, output, 9);
                world.restore(&snapshot).unwrap();
            }
            let play = || (0..12).for_each(|_| world.update(0.025, output, executor).unwrap());
            assert_eq!(allocation_counter::measure(play).count_total, 0);
            [living(world, 0), living(world, 1)]
        })
    };
    let (alone, free) = (run(&with, &mut CallingThread, false), run(&without, &mut CallingThread, false));
    assert!(alone == run(&with, &mut Pool::new(3).unwrap(), true));
    assert!(alone[0].len() > 2000 && alone[0] != free[0]);
    assert!(alone[1].len() > 10 && alone[1] == free[1]);
}

#[test]
fn the_forces_take_35_bytes_a_particle() {
    let [with, without] = [GRAVITY, ""].map(|forces| {
        let bytes: PackBuffer = baked(&weightless(forces));
        let pack = Pack::open(&bytes).unwrap();
        with_world(&WorldDef::new(&[emitting(&pack, 1, 8000)]), |world, _| world.memory().pools)
    });
    assert_eq!((with - without) / 8000, 35);
}
