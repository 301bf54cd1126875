//! Soft bodies in a world: threads, snapshots, swaps, teleports, time and sleep.

use std::sync::LazyLock;

use sinew_runtime::jobs::Pool;
use sinew_tests::fixture::with_world;

use super::*;

/// Two cubes that land on one another and on a rigid ball, and a belly.
fn heap(keys: &str) -> String {
    let cubes = [
        cube("a", [2.0, 0.6, 0.0], &format!("yield_stress = 1e4\n{keys}")),
        cube("b", [2.1, 1.3, 0.1], "spin = [90, 0, 0]"),
    ];
    format!(
        "{BELLY}{}[bodies.ball]\nshape = 'sphere'\nradius = 0.1\nposition = [2.1, 0.1, 0]",
        cubes.concat()
    )
}

static HEAP: LazyLock<PackBuffer> = LazyLock::new(|| baked(&heap("")));

#[test]
fn the_bits_are_the_same_on_any_threads_and_a_frame_allocates_nothing() {
    let pack = Pack::open(&HEAP).unwrap();
    let run = |threads: u32| {
        let crowds = [crowd(&pack, 6)];
        let mut def = WorldDef::new(&crowds);
        def.max_workers = threads;
        let mut pool = Pool::new(threads as usize).unwrap();
        trial_in(&def, |it| {
            let ids = [0.45, 3.0, 6.0, 9.0, 9.45].map(|z| it.spawn_at(Vec3::Z * z));
            let counted = allocation_counter::measure(|| {
                (0..50).for_each(|_| it.world.update(FRAME, it.output, &mut pool).unwrap())
            });
            assert!(counted.count_total == 0 && it.soft("a").damage > 0.0);
            ids.map(|id| it.points_of(id))
        })
    };
    assert!(run(1) == run(2) && run(1) == run(5));
}

#[test]
fn a_snapshot_and_a_swap_go_on_to_the_bit_and_another_material_keeps_the_dent() {
    let (pack, stiffer) = (Pack::open(&HEAP).unwrap(), baked(&heap("youngs_modulus = 2e6")));
    let crowds = [crowd(&pack, 1)];
    trial_in(&WorldDef::new(&crowds), |it| {
        it.play(0);
        it.run(0.45);
        let mut snapshot: Vec<u8> = vec![0; it.world.snapshot_size()];
        let written: usize = it.world.snapshot(&mut snapshot).unwrap();
        let go_on = |it: &mut Trial| {
            (it.points_of(it.id), it.run(0.3), it.points_of(it.id), it.soft("a"), it.body("ball"))
        };
        let swapped = |it: &Trial, def: &WorldDef| {
            with_world(def, |world, output| {
                world.take_over(it.world).unwrap();
                let mut new = Trial { world, output, id: it.id };
                assert!(new.soft("a") == it.soft("a") && new.soft("a").damage > 0.0);
                go_on(&mut new)
            })
        };
        let same = swapped(it, &WorldDef::new(&crowds));
        let other = swapped(it, &WorldDef::new(&[crowd(&Pack::open(&stiffer).unwrap(), 1)]));
        let expected = go_on(it);
        it.world.restore(&snapshot[..written]).unwrap();
        assert!(same == expected && go_on(it) == expected && other != expected);
    });
}

#[test]
fn its_joint_follows_it_and_its_mesh_is_the_same_far_away_turned_mirrored_or_larger() {
    let bytes: PackBuffer =
        baked(&cube("it", [0.0, 1.0, 0.0], "velocity = [1, 0, 0]\nspin = [0, 0, 90]\ngravity = [0, 0, 0]"));
    let turn = Quat::from_rotation_y(1.0);
    for (scale, place) in
        [(Vec3::ONE, Vec3::X * 4000.0), (Vec3::new(-1.0, 1.0, 1.0), Vec3::ZERO), (Vec3::splat(3.0), Vec3::Z)]
    {
        deformed_trial(&bytes, |it| {
            let (rest, transform) =
                (it.vertices(), Affine3A::from_scale_rotation_translation(scale, turn, place));
            it.world.teleport(it.id, transform).unwrap();
            it.run(1.0);
            let moved = Affine3A::from_rotation_translation(
                Quat::from_rotation_z(90_f32.to_radians()),
                Vec3::new(1.0, 1.0, 0.0),
            );
            let (joint, slack) = ((transform * moved).as_daffine3(), 0.003 * f64::from(scale.y));
            assert!(it.joint_of(it.id, "it").abs_diff_eq(joint, slack), "{}", it.joint_of(it.id, "it"));
            for ([place, normal], [at_rest, its_normal]) in it.vertices().into_iter().zip(rest) {
                assert!(place.distance(joint.transform_point3(at_rest - DVec3::Y)) < slack);
                assert!(normal.distance(joint.transform_vector3(its_normal).normalize()) < 0.01);
            }
            assert_near(it.soft("it").volume.into(), 0.064 * f64::from(scale.y.powi(3)), 0.002);
        });
    }
}

#[test]
fn pins_follow_their_character_and_a_jump_isnt_felt() {
    trial(&baked(&CANTILEVER.replace("1600", "200\ndamping = 0.7")), |it| {
        let sag = |it: &Trial| {
            0.9 - f64::from(it.soft("beam").bounds.min.y - it.world.transform(it.id).unwrap().0[1][3])
        };
        it.run(2.0);
        assert!(it.soft("beam").is_asleep);
        it.world.set_transform(it.id, Affine3A::from_translation(Vec3::splat(30.0))).unwrap();
        assert_near(most(it.watch(0.5, |it| (sag(it) - 0.0251).abs())), 0.0, 3e-4);
        // A lift that speeds up at g doubles its weight.
        for frame in 1..=60 {
            let height: f32 = 30.0 + 0.5 * 9.81 * (frame as f32 / 60.0).powi(2);
            it.world
                .set_transform(it.id, Affine3A::from_translation(Vec3::splat(30.0).with_y(height)))
                .unwrap();
            it.frame(FRAME);
        }
        assert_near(sag(it), 0.0502, 0.003);
    });
}

#[test]
fn it_sleeps_off_screen_too_and_wakes_when_what_it_lies_on_goes() {
    trial(&baked(&cube("it", [0.0, 0.2, 0.0], "damping = 1")), |it| {
        let upper: CharacterId = it.spawn_at(Vec3::Y * 0.4);
        let status = |it: &Trial| it.world.soft_body(upper, 0).unwrap().unwrap();
        (0..300).for_each(|_| it.world.advance(FRAME, &mut CallingThread).unwrap());
        it.run(0.1);
        assert!(status(it).is_asleep && it.world.stats().bodies_stepped == 0);
        it.world.despawn(it.id).unwrap();
        it.run(4.0);
        assert!(status(it).is_asleep && status(it).bounds.min.y < 1e-3);
        it.world.move_obstacle(0, &block([0.0, -2.0, 0.0], [9.0, 1.0, 9.0])).unwrap();
        it.run(4.0);
        assert_near(status(it).bounds.min.y.into(), -1.0, 1e-3);
    });
}

#[test]
fn it_keeps_its_characters_time_and_a_reset_mends_it() {
    trial(&baked(&cube("it", [0.0, 3.0, 0.0], "yield_stress = 1e4")), |it| {
        for (scale, fallen) in [(0.0, 0.0), (0.5, 0.3066), (0.0, 0.3066)] {
            it.world.set_time_scale(it.id, scale).unwrap();
            it.run(0.5);
            assert_near(3.0 - f64::from(it.soft("it").position[1]), fallen, 0.003);
        }
        it.world.set_time_scale(it.id, 1.0).unwrap();
        (0..10).for_each(|_| it.frame(5.0));
        assert!(it.soft("it").damage > 0.1 && it.soft("it").bounds.min.y > -1e-3);
        it.world.reset_dynamics(it.id).unwrap();
        it.frame(0.0);
        assert!(it.soft("it").damage == 0.0 && it.soft("it").position == [0.0, 3.0, 0.0]);
    });
}

#[test]
fn one_that_is_torn_apart_gets_its_shape_back_where_it_was() {
    trial(&baked(&cube("it", [0.0, 0.2, 0.0], "velocity = [2, 0, 0]\nfriction = 0.2")), |it| {
        it.run(2.0);
        let before: SoftBodyStatus = it.soft("it");
        it.world.push_soft_body(it.id, 0, Some([9.0; 3]), [0.0, 9e8, 0.0]).unwrap();
        it.world.update(FRAME, it.output, &mut CallingThread).unwrap();
        assert_eq!(it.world.stats().dynamics_resets, 1);
        it.run(1.0);
        assert!(
            before.position[0] > 0.9 && wide(it.soft("it").position).distance(wide(before.position)) < 0.005
        );
    });
}

#[test]
fn a_crowd_with_dynamics_off_keeps_nothing_for_it_and_bad_calls_are_refused() {
    let (bytes, plain) =
        (baked("sources = 'builtin:truck'\n[soft_bodies.it]"), baked("sources = 'builtin:truck'"));
    let [with, without] = [bytes, plain].map(|bytes| {
        let pack = Pack::open(&bytes).unwrap();
        let mut crowds = [crowd(&pack, 100)];
        crowds[0].dynamics = false;
        with_world(&WorldDef::new(&crowds), |world, _| {
            let id: CharacterId = world.spawn(0).unwrap();
            assert!(world.soft_body(id, 0).is_err());
            (world.memory().pools, world.memory().state)
        })
    });
    assert_eq!(with, without);
    trial(&HEAP, |it| {
        assert!(it.world.soft_body(it.id, 0).unwrap_err().to_string().contains("isn't a soft body"));
        assert!(it.world.soft_body(it.id, 3).is_err() && it.world.soft_body(it.id, 1) == Ok(None));
        assert!(it.world.push_soft_body(it.id, 1, None, [f32::NAN; 3]).is_err());
    });
}

#[test]
fn a_profile_stands_the_bodies_apart() {
    let (bytes, mut options) = (baked(CRASH), sinew_tools::profile::ProfileOptions::default());
    options.characters = 5;
    let boxes = sinew_tools::profile::with_scene(&Pack::open(&bytes).unwrap(), &options, |scene| {
        scene.world.advance(0.1, &mut sinew_runtime::jobs::CallingThread)?;
        Ok(Vec::from_iter(
            scene.characters.iter().map(|&id| scene.world.soft_body(id, 0).unwrap().unwrap().bounds),
        ))
    })
    .unwrap();
    for (index, own) in boxes.iter().enumerate() {
        for other in &boxes[..index] {
            let gap = |axis: usize| (own.min[axis] - other.max[axis]).max(other.min[axis] - own.max[axis]);
            assert!(gap(0).max(gap(2)) > 1.0, "{own:?} and {other:?}");
        }
    }
}
