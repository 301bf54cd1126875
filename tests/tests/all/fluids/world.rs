//! Fluids in a world: threads, snapshots, swaps, teleports, pools and emitters on joints.

use std::sync::LazyLock;

use sinew_runtime::jobs::{CallingThread, Pool};
use sinew_runtime::{Error, World};
use sinew_tests::fixture::with_world;

use super::*;

/// Each method, large enough for several jobs, around a character and a ball.
fn all_four(keys: &str) -> String {
    let one = |method: &str| {
        format!(
            "[fluids.{method}]\nmethod = '{method}'\ntank = {{ min = [-0.6, 0, -0.3], max = [0.6, 1.2, 1.2] }}\ncell_size = 0.05\n\
             fill = {{ min = [-0.2, 0, 0], max = [0.1, 0.2, 1] }}\nemitters = [{{ joint = 'LeftHand' }}]\nown_colliders = true\n{keys}\n"
        )
    };
    format!(
        "{HUMAN}{}[bodies.ball]\nshape = 'sphere'\nradius = 0.1\nposition = [0, 0.3, 0.8]",
        ["pbf", "smoke", "apic", "mpm"].map(one).concat()
    )
}

static ALL_FOUR: LazyLock<PackBuffer> = LazyLock::new(|| baked(&all_four("")));

fn go_on(it: &mut Trial) -> Vec<Vec<f32>> {
    it.run(0.1);
    (0..4).map(|fluid| it.amounts(fluid)).collect()
}

#[test]
fn the_bits_are_the_same_on_any_threads_and_beside_any_other_and_a_frame_allocates_nothing() {
    let pack = Pack::open(&ALL_FOUR).unwrap();
    let run = |threads: u32, has_company: bool| {
        let crowds = [crowd(&pack, 2)];
        let mut def = WorldDef::new(&crowds);
        def.max_workers = threads;
        let mut pool = Pool::new(threads as usize).unwrap();
        trial_in(&def, |it| {
            it.play(WALK);
            if has_company {
                let other = it.spawn_at(Vec3::X * 50.0);
                it.world.set_time_scale(other, 1.7).unwrap();
            }
            let counted = allocation_counter::measure(|| {
                (0..12).for_each(|_| it.world.update(FRAME, it.output, &mut pool).unwrap())
            });
            assert_eq!(counted.count_total, 0);
            go_on(it)
        })
    };
    let expected = run(1, false);
    assert!(expected == run(2, false) && expected == run(5, true));
}

#[test]
fn a_snapshot_and_a_swap_go_on_to_the_bit_and_other_settings_keep_the_fluid() {
    let (pack, thicker) = (Pack::open(&ALL_FOUR).unwrap(), baked(&all_four("viscosity = 0.05")));
    let crowds = [crowd(&pack, 1)];
    trial_in(&WorldDef::new(&crowds), |it| {
        it.play(WALK);
        it.run(0.2);
        let mut snapshot: Vec<u8> = vec![0; it.world.snapshot_size()];
        let written: usize = it.world.snapshot(&mut snapshot).unwrap();
        let swapped = |it: &Trial, def: &WorldDef| {
            with_world(def, |world, output| {
                world.take_over(it.world).unwrap();
                assert!((0..4).all(|fluid| world.fluid(it.id, fluid) == it.world.fluid(it.id, fluid)));
                go_on(&mut Trial { world, output, id: it.id })
            })
        };
        let (same, other) = (
            swapped(it, &WorldDef::new(&crowds)),
            swapped(it, &WorldDef::new(&[crowd(&Pack::open(&thicker).unwrap(), 1)])),
        );
        let expected = go_on(it);
        it.world.restore(&snapshot[..written]).unwrap();
        assert!(same == expected && go_on(it) == expected && other != expected);
    });
}

#[test]
fn a_swap_to_other_cells_starts_the_fluid_again() {
    let finer: PackBuffer = baked(&tank("apic", [0.4; 3], [0.2; 3], "cell_size = 0.05"));
    alone(&tank("apic", [0.4; 3], [0.2; 3], "cell_size = 0.1"), |it| {
        it.run(0.2);
        with_world(&WorldDef::new(&[crowd(&Pack::open(&finer).unwrap(), 1)]), |world, _| {
            world.take_over(it.world).unwrap();
            world.advance(0.0, &mut CallingThread).unwrap();
            assert_eq!(world.fluid(it.id, 0).unwrap().unwrap().particles, 512);
        });
    });
}

#[test]
fn a_tank_stays_when_its_character_moves_and_goes_along_with_a_teleport() {
    let keys =
        "cell_size = 0.1\nemitters = [{ offset = [0.2, 0.35, 0.2], direction = [0, -1, 0], speed = 0.5 }]";
    let run = |change: &dyn Fn(&mut Trial)| {
        alone(&tank("apic", [0.4; 3], [0.2; 3], keys), |it| {
            change(it);
            it.run(0.3);
            wide(it.fluid().centre)
        })
    };
    let (still, away) = (run(&|_| ()), Affine3A::from_translation(Vec3::X * 8.0));
    assert_eq!(run(&|it| it.world.set_transform(it.id, away).unwrap()), still);
    assert!(run(&|it| it.world.teleport(it.id, away).unwrap()).distance(still + glam::DVec3::X * 8.0) < 1e-4);
    let paused = run(&|it| it.world.set_time_scale(it.id, 0.0).unwrap());
    assert!(paused.distance(glam::DVec3::splat(0.1)) < 1e-3);
}

#[test]
fn an_emitter_on_a_joint_leaves_a_trail_and_its_tank_follows() {
    for (method, keys) in
        [("smoke", "buoyancy = 0"), ("pbf", "gravity = [0, 0, 0]"), ("apic", "gravity = [0, 0, 0]")]
    {
        alone(
            &format!(
                "{HUMAN}[fluids.it]\nmethod = '{method}'\ncell_size = 0.1\nemitters = [{{ joint = 'Head', speed = 0.5 }}]\n{keys}"
            ),
            |it| {
                it.play(WALK);
                it.run(4.0);
                let (head, bounds) = (it.joint("Head").as_vec3(), it.fluid().bounds.unwrap());
                assert!(
                    head.z > 4.0 && head.distance(head.clamp(bounds.min, bounds.max)) < 0.1,
                    "{method}: {head}, {bounds:?}"
                );
                // A liquid keeps the speed of its nozzle, and smoke stays behind.
                assert!(method != "smoke" || bounds.min.z < head.z - 0.8);
                it.world.set_fluid_flow(it.id, 0, 0, 0.0).unwrap();
                it.run(4.0);
                assert!(it.fluid().volume < 1e-3, "{method}");
            },
        );
    }
}

#[test]
fn characters_wait_for_a_place_in_the_pool_and_that_is_reported() {
    let bytes: PackBuffer = baked(&tank("pbf", [0.4; 3], [0.2; 3], "cell_size = 0.1"));
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = [crowd(&pack, 3)];
    crowds[0].max_fluids = 1;
    trial_in(&WorldDef::new(&crowds), |it| {
        let others = [1.0, 2.0].map(|x| it.spawn_at(Vec3::X * x));
        it.frame(FRAME);
        assert!(it.world.stats().fluids_waiting == 2 && it.world.fluid(others[0], 0) == Ok(None));
        assert!(matches!(it.world.start_fluid(others[0], 0), Err(Error::Full { capacity: 1, .. })));
        it.world.stop_fluid(it.id, 0).unwrap();
        it.frame(FRAME);
        assert!(it.world.stats().fluids_waiting == 1 && it.world.fluid(others[0], 0).unwrap().is_some());
        it.world.despawn(others[0]).unwrap();
        it.frame(FRAME);
        assert!(it.world.stats().fluids_waiting == 0 && it.world.fluid(it.id, 0) == Ok(None));
    });
}

#[test]
fn a_crowd_that_has_no_room_for_its_fluids_takes_no_memory_for_them() {
    let size = |text: &str| {
        let bytes: PackBuffer = baked(text);
        let pack = Pack::open(&bytes).unwrap();
        let mut crowds = [CrowdDef::new(&pack, 100)];
        crowds[0].max_fluids = 0;
        World::memory_size(&WorldDef::new(&crowds)).unwrap()
    };
    assert_eq!(size(HUMAN), size(&format!("{HUMAN}{}", tank("smoke", [2.0; 3], [1.0; 3], ""))));
}

/// As from a forged snapshot.
#[test]
fn any_numbers_in_a_fluids_state_are_survived() {
    use sinew_effects::fluid::{Alone, Fluid, Mesher, State, Surroundings, Work};
    use sinew_jobs::{Arena, Memory};
    let bytes: PackBuffer =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/frozen/0.2/fluids.sinew")).unwrap()[..].into();
    let (pack, backend) = (Pack::open(&bytes).unwrap(), sinew_runtime::Backend::detect());
    let scenery = sinew_physics::rigid::Scenery { obstacles: &[], nodes: &[], heights: &[] };
    let around = Surroundings { scenery, colliders: &[], spouts: &[], character: Vec3::X };
    let (odd, mut seed) = ([f32::NAN, f32::INFINITY, f32::MIN, -1.0, 1e9, 3.0, f32::from_bits(77)], 1_u32);
    for fluid in pack.fluid_tables().fluids.iter().map(|it| Fluid::new(it, pack.fluid_tables())) {
        let mut memory = Memory::new(1 << 22).unwrap();
        let (mut work, mut mesher) = Arena::build(&mut memory, |arena| {
            (Work::carve(arena, &fluid), Mesher::carve(arena, [fluid].into_iter()))
        })
        .unwrap();
        for _ in 0..40 {
            let mut rows = vec![sinew_runtime::Row::default(); fluid.rows()];
            let character = sinew_physics::soft::Placement { axes: glam::Mat3::IDENTITY, origin: Vec3::ZERO };
            State::of(fluid, &mut rows).unwrap().start(backend, &character, &|_, seed| seed).unwrap();
            for number in rows.iter_mut().flat_map(|row| &mut row.0) {
                seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                *number = odd.get((seed >> 25) as usize).copied().unwrap_or(*number);
            }
            let mut state = State::of(fluid, &mut rows).unwrap();
            state.view().summary();
            assert!(mesher.mesh(&state.view(), &mut [Default::default(); 99], &mut []).is_some());
            assert!(
                work.advance((backend, &mut Alone), &mut state, &around, 0.05).is_some(),
                "{:?}",
                fluid.record.method()
            );
        }
    }
}
