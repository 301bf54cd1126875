//! The runtime's promises: the same bits, snapshots, swaps, levels of detail, the pool and no allocation.

use sinew_runtime::jobs::{Executor, Pool};
use sinew_runtime::{Detail, Error, Lod};
use sinew_tools::profile::Falls;

use super::*;

/// Drops `count` in piles of three, and gives their ids after a second.
fn drop_piles(it: &mut Trial, count: usize, executor: &mut dyn Executor) -> Vec<CharacterId> {
    let ids = Vec::from_iter([it.id].into_iter().chain((1..count).map(|_| it.spawn_at(Vec3::ZERO))));
    let mut falls = Falls::new(it.pack(), &ids, 3);
    for _ in 0..60 {
        falls.direct(it.world).unwrap();
        it.world.update(FRAME, it.output, executor).unwrap();
    }
    ids
}

#[test]
fn a_pile_falls_to_the_same_bits_on_any_threads_and_beside_any_others() {
    let pack = Pack::open(&RAGDOLL).unwrap();
    let fall = |count: usize, threads: usize| {
        let crowds = [crowd(&pack, 64)];
        let mut def = WorldDef::new(&crowds);
        def.max_workers = threads as u32;
        trial_in(&def, |it| {
            Vec::from_iter(
                drop_piles(it, count, &mut Pool::new(threads).unwrap()).into_iter().map(|id| it.pose_of(id)),
            )
        })
    };
    let all: Vec<Vec<DAffine3>> = fall(63, 1);
    assert!(all == fall(63, 3) && all[..3] == fall(3, 1));
}

#[test]
fn a_snapshot_goes_on_to_the_same_bits_and_nothing_allocates() {
    trial(&RAGDOLL, |it| {
        let ids: Vec<CharacterId> = drop_piles(it, 9, &mut CallingThread);
        it.world.set_ragdoll(ids[4], RagdollMode::Powered).unwrap();
        let waiting: CharacterId = it.spawn_at(Vec3::X * 30.0);
        it.world.push(waiting, None, None, [50.0; 3]).unwrap();
        let mut saved: Vec<u8> = vec![0; it.world.snapshot_size()];
        it.world.snapshot(&mut saved).unwrap();
        it.run(1.0);
        let expected: Vec<u8> = it.output.to_vec();
        let counted = allocation_counter::measure(|| {
            it.world.restore(&saved).unwrap();
            (0..60).for_each(|_| it.frame(FRAME));
        });
        assert!(counted.count_total == 0 && it.output == expected);
    });
}

#[test]
fn a_characters_snapshot_falls_alike_in_another_slot() {
    trial(&RAGDOLL, |it| {
        it.play(RUN);
        it.set(RagdollMode::Limp);
        it.run(0.5);
        let mut saved: Vec<u8> = vec![0; it.world.character_snapshot_size(0).unwrap()];
        it.world.snapshot_character(it.id, &mut saved).unwrap();
        it.run(1.0);
        let (expected, other) = (it.pose_of(it.id), it.spawn_at(Vec3::ZERO));
        it.world.despawn(it.id).unwrap();
        it.world.restore_character(other, &saved).unwrap();
        it.run(1.0);
        assert!(it.pose_of(other) == expected);
    });
}

#[test]
fn a_swap_of_packs_leaves_a_ragdoll_where_it_lies_on_the_same_obstacles() {
    let thicker: PackBuffer = baked(&format!(
        "{HUMAN}[ragdoll.parts.LeftLeg]\nshape = 'box'\nsize = [0.1, 0.4, 0.1]\nposition = [0, -0.2, 0]"
    ));
    trial(&RAGDOLL, |old| {
        old.world
            .set_obstacles([Obstacle::from(ObstacleShape::Plane {
                point: [0.0, -1.0, 0.0],
                normal: [0.0, 1.0, 0.0],
            })])
            .unwrap();
        old.play(WALK);
        old.set(RagdollMode::Limp);
        old.run(6.0);
        for (bytes, tolerance) in [(&*RAGDOLL, 1e-4), (&thicker, 0.1)] {
            trial(bytes, |new| {
                new.world.take_over(old.world).unwrap();
                new.frame(0.0);
                assert!(furthest(&old.pose_of(old.id), &new.pose_of(new.id)) < 1e-3);
                new.run(1.0);
                assert!(
                    old.joint("Hips").distance(new.joint("Hips")) < tolerance && new.joint("Hips").y < -0.5
                );
            });
        }
    });
}

fn with_detail(test: impl FnOnce(&mut Trial)) {
    let (pack, mut lods) = (Pack::open(&RAGDOLL).unwrap(), [Lod::default()]);
    lods[0].skips_dynamics = true;
    let mut crowds = [crowd(&pack, 2)];
    (crowds[0].lods, crowds[0].max_ragdolls) = (&lods, 1);
    trial_in(&WorldDef::new(&crowds), test);
}

fn set_detail(it: &mut Trial, on_screen: bool, lod: u8, interval: u8) {
    let mut detail = Detail::default();
    (detail.on_screen, detail.lod, detail.interval) = (on_screen, lod, interval);
    it.world.set_detail(it.id, detail).unwrap();
}

#[test]
fn one_that_is_killed_off_screen_has_fallen_when_it_is_next_seen() {
    with_detail(|it| {
        set_detail(it, false, 0, 1);
        it.run(0.1);
        it.set(RagdollMode::Limp);
        let posed: u64 = it.watch(5.0, |it| it.world.stats().characters_posed).iter().sum();
        set_detail(it, true, 1, 4);
        it.frame(FRAME);
        assert!(posed == 2 && it.joint("Head").y < 0.6, "{posed}");
    });
}

#[test]
fn a_held_ragdoll_follows_its_clip_for_nothing_while_it_is_far_or_unseen() {
    for (on_screen, lod) in [(true, 1), (false, 0)] {
        with_detail(|it| {
            let twin: CharacterId = it.with_twin(RUN);
            it.set(RagdollMode::Powered);
            it.run(0.5);
            set_detail(it, on_screen, lod, 1);
            assert_eq!(it.watch(2.0, |it| it.world.stats().bodies_stepped)[15..].iter().sum::<u64>(), 0);
            set_detail(it, true, 0, 1);
            assert!(
                most(it.watch(1.0, |it| it.strays_from(twin))) < 0.08
                    && it.world.stats().bodies_stepped == 14
            );
            for (interval, allowed) in [(2, 0.12), (4, 0.01)] {
                set_detail(it, true, 0, interval);
                let strays = it.watch(2.0, |it| {
                    if it.world.written().any(|id| id == it.id) { it.strays_from(twin) } else { 0.0 }
                });
                assert!(most(strays[8..].iter().copied()) < allowed, "{strays:?}");
            }
        });
    }
}

#[test]
fn the_pool_refuses_one_too_many_and_a_fade_or_a_despawn_frees_a_place() {
    with_detail(|it| {
        let other: CharacterId = it.spawn_at(Vec3::X * 5.0);
        let full = Err(Error::Full { what: "ragdolls", capacity: 1 });
        it.set(RagdollMode::Limp);
        it.run(1.0);
        it.set(RagdollMode::Off);
        assert_eq!(it.world.set_ragdoll(other, RagdollMode::Limp), full);
        it.run(0.35);
        it.world.set_ragdoll(other, RagdollMode::Limp).unwrap();
        assert_eq!(it.world.push(it.id, None, None, [1.0; 3]), full);
        it.world.despawn(other).unwrap();
        it.set(RagdollMode::Powered);
    });
}

#[test]
fn a_time_scale_slows_a_fall_and_at_zero_freezes_it() {
    trial(&baked("bodies.ball = { shape = 'sphere', radius = 0.1, position = [0, 9, 0] }"), |it| {
        it.world.set_time_scale(it.id, 0.25).unwrap();
        it.run(2.0);
        it.world.set_time_scale(it.id, 0.0).unwrap();
        it.run(1.0);
        assert_near(it.place("ball").y, 9.0 - 0.5 * 9.81 * 0.25, 0.005);
        assert_near(it.body("ball").velocity[1].into(), -4.905, 0.005);
    });
}

#[test]
fn a_teleport_takes_a_ragdoll_along_and_a_jump_does_not_tear_a_held_one() {
    trial(&RAGDOLL, |it| {
        it.set(RagdollMode::Limp);
        it.run(5.0);
        let (before, jump) = (
            it.pose_of(it.id),
            Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), Vec3::X * 900.0),
        );
        it.world.teleport(it.id, jump).unwrap();
        let moved = Vec::from_iter(before.iter().map(|&it| jump.as_daffine3() * it));
        let strays: Vec<f64> = it.watch(2.0, |it| furthest(&moved, &it.pose_of(it.id)));
        // It wakes, since the ground may differ, and settles a little further.
        assert!(strays[0] < 0.001 && most(strays.iter().copied()) < 0.1, "{strays:.3?}");
        assert!(it.world.ragdoll(it.id).unwrap().is_asleep);
    });
    trial(&RAGDOLL, |it| {
        let twin: CharacterId = it.with_twin(WALK);
        it.set(RagdollMode::Powered);
        it.run(0.5);
        [it.id, twin]
            .iter()
            .for_each(|&id| it.world.set_transform(id, Affine3A::from_translation(Vec3::X * 30.0)).unwrap());
        assert!(most(it.watch(1.0, |it| it.strays_from(twin))) < 0.05);
    });
}

#[test]
fn a_scaled_character_has_a_ragdoll_of_its_size() {
    for scale in [0.3, 3.0] {
        trial(&RAGDOLL, |it| {
            it.world.teleport(it.id, Affine3A::from_scale(Vec3::splat(scale))).unwrap();
            it.set(RagdollMode::Limp);
            it.world
                .push(it.id, Some(it.index("Spine2")), None, [0.0, 0.0, -150.0 * scale.powf(3.5)])
                .unwrap();
            it.run(7.0);
            let heights =
                Vec::from_iter(["Hips", "Head", "LeftFoot"].map(|name| it.joint(name).y / f64::from(scale)));
            assert!(
                heights.iter().zip([0.2, 0.6, 0.2]).all(|(it, top)| (0.02..top).contains(it))
                    && it.world.ragdoll(it.id).unwrap().is_asleep,
                "{heights:?}"
            );
        });
    }
}

#[test]
fn an_engine_with_other_axes_and_units_gets_the_same_fall() {
    let bytes: PackBuffer =
        baked("bodies.it = { shape = 'box', size = [0.2, 0.3, 0.4], position = [0.2, 1, 0.3] }");
    let pack = Pack::open(&bytes).unwrap();
    let fall = |space: sinew_runtime::Space| {
        let (crowds, outward) = ([crowd(&pack, 1)], Affine3A::from(space.from_pack()));
        let mut def = WorldDef::new(&crowds);
        (def.space, def.max_heights) = (space, 4);
        trial_in(&def, |it| {
            let out = |point: Vec3| outward.transform_point3(point).to_array();
            // It rises along the pack's Z, which is the second level axis of one space and the first of the other.
            let (spacing, heights) = if space == Default::default() {
                ([4.0; 2], [0.0, 0.0, 0.5, 0.5])
            } else {
                ([400.0, -400.0], [0.0, 50.0, 0.0, 50.0])
            };
            let field = ObstacleShape::HeightField {
                origin: out(Vec3::new(-2.0, 0.0, -2.0)),
                spacing,
                columns: 2,
                heights: &heights,
            };
            it.world.set_obstacles([Obstacle::from(field)]).unwrap();
            it.world.push(it.id, None, Some(out(Vec3::new(0.2, 1.1, 0.4))), out(Vec3::X * 8.0)).unwrap();
            it.run(0.6);
            outward.inverse().transform_point3(it.body("it").position.into())
        })
    };
    let (own, other) = (fall(Default::default()), fall(sinew_runtime::Space::UNREAL));
    assert!(own.distance(other) < 0.01 && own.y > 0.35 && own.x > 0.3, "{own} {other}");
}
