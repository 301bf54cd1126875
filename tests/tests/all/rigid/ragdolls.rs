//! Limp, powered, partial, hit and getting up.

use sinew_runtime::Struck;
use sinew_tools::profile::{Falls, Gauge};
use sinew_tools::source::Transform;

use super::*;

/// The angle between each joint's local rotation in two poses.
pub(super) fn turns(it: &Trial, first: &[DAffine3], second: &[DAffine3]) -> Vec<f64> {
    let local = |pose: &[DAffine3], index: usize, parent: Option<usize>| {
        Transform::from_affine(parent.map_or(pose[index], |parent| pose[parent].inverse() * pose[index]))
            .rotation
    };
    let joints = it.pack().skeleton().joints().enumerate();
    joints
        .map(|(index, joint)| {
            local(first, index, joint.parent).angle_between(local(second, index, joint.parent))
        })
        .collect()
}

/// Of the ragdoll's own joints from the twin's, over two seconds, in degrees.
pub(super) fn error_from(it: &mut Trial, twin: CharacterId) -> f64 {
    let joints: Vec<usize> = it.pack().bodies().filter_map(|body| body.joint).collect();
    let frames: Vec<Vec<f64>> = it.watch(2.0, |it| turns(it, &it.pose_of(it.id), &it.pose_of(twin)));
    let squares: Vec<f64> =
        frames.iter().flat_map(|frame| joints.iter().map(|&joint| frame[joint].powi(2))).collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt().to_degrees()
}

fn bone_lengths(it: &Trial) -> Vec<f64> {
    let pose: Vec<DAffine3> = it.pose_of(it.id);
    let joints = it.pack().skeleton().joints().zip(&pose);
    joints
        .filter_map(|(joint, own)| Some(own.translation.distance(pose[joint.parent?].translation)))
        .collect()
}

#[test]
fn a_fall_keeps_the_joints_the_limits_and_the_floor_and_ends_in_sleep() {
    trial(&RAGDOLL, |it| {
        let ids = Vec::from_iter([it.id].into_iter().chain((1..32).map(|_| it.spawn_at(Vec3::ZERO))));
        let (mut falls, mut gauges) =
            (Falls::new(it.pack(), &ids, 1), Vec::from_iter(ids.iter().map(|_| Gauge::default())));
        let lengths: Vec<f64> = bone_lengths(it);
        for _ in 0..Falls::FRAMES {
            falls.direct(it.world).unwrap();
            it.frame(FRAME);
            gauges.iter_mut().zip(&ids).for_each(|(gauge, &id)| _ = gauge.look(it.world, id));
            assert!(most(lengths.iter().zip(bone_lengths(it)).map(|(a, b)| (a - b).abs())) < 1e-5);
        }
        assert!((0.0005..0.02).contains(&most(gauges.iter().map(|it| it.peak.gap))));
        assert!(most(gauges.iter().map(|it| it.peak.excess.to_degrees())) < 3.0);
        assert!(most(gauges.iter().map(|it| it.now.depth)) < 0.005);
        let asleep = Vec::from_iter(ids.iter().filter(|&&id| it.world.ragdoll(id).unwrap().is_asleep));
        assert!(asleep.len() >= 31, "{} sleep", asleep.len());
        let before: Vec<DAffine3> = it.pose_of(*asleep[0]);
        it.run(0.5);
        assert!(it.pose_of(*asleep[0]) == before && most(before.iter().map(|it| it.translation.y)) < 0.9);
    });
}

#[test]
fn a_runner_goes_limp_with_no_pop_and_keeps_its_momentum() {
    trial(&RAGDOLL, |it| {
        let twin: CharacterId = it.with_twin(RUN);
        it.run(1.0);
        it.set(RagdollMode::Limp);
        let strays: Vec<f64> = it.watch(4.0 * FRAME, |it| it.strays_from(twin));
        assert!(strays[1] < 1e-4 && strays[2] < 0.04 && strays[3] < 0.12, "{strays:?}");
        let start: DVec3 = it.joint("Hips");
        it.run(5.0);
        assert!(
            (1.0..4.0).contains(&(it.joint("Hips") - start).z) && it.joint("Head").y < 0.4,
            "{}",
            it.joint("Hips") - start
        );
        // The clip and its root motion go on, and no finger or toe follows them.
        let before: Vec<DAffine3> = it.pose_of(it.id);
        it.run(0.3);
        assert!(furthest(&before, &it.pose_of(it.id)) < 1e-4);
    });
}

#[test]
fn a_character_that_the_game_stops_moving_as_it_falls_keeps_its_speed() {
    trial(&RAGDOLL, |it| {
        for frame in 0..10 {
            it.world.set_transform(it.id, Affine3A::from_translation(Vec3::X * 0.1 * frame as f32)).unwrap();
            it.frame(FRAME);
        }
        it.set(RagdollMode::Limp);
        it.run(3.0 * FRAME);
        assert_near(it.world.ragdoll(it.id).unwrap().velocity[0].into(), 6.0, 0.3);
    });
}

#[test]
fn a_powered_ragdoll_follows_its_clip() {
    for clip in [WALK, RUN] {
        trial(&RAGDOLL, |it| {
            let twin: CharacterId = it.with_twin(clip);
            it.set(RagdollMode::Powered);
            let error: f64 = error_from(it, twin);
            assert!(
                error > 1e-3 && error < 3.0 && it.strays_from(twin) < 0.05,
                "{error} degrees, {} m",
                it.strays_from(twin)
            );
        });
    }
}

#[test]
fn without_a_hold_it_falls_and_goes_on_moving_its_limbs() {
    trial(&RAGDOLL, |it| {
        let twin: CharacterId = it.with_twin(WALK);
        it.set(RagdollMode::Powered);
        it.world.set_ragdoll_hold(it.id, 0.0).unwrap();
        it.run(4.0);
        assert!(it.joint("Head").y < 0.5);
        let knee: usize = it.pack().skeleton().find_joint("LeftLeg").unwrap();
        let misses: Vec<f64> =
            it.watch(2.0, |it| turns(it, &it.pose_of(it.id), &it.pose_of(twin))[knee].to_degrees());
        assert!(misses.iter().sum::<f64>() / 120.0 < 12.0, "{misses:?}");
    });
}

#[test]
fn a_dead_arm_dangles_from_a_body_that_runs_on() {
    trial(&RAGDOLL, |it| {
        let twin: CharacterId = it.with_twin(RUN);
        it.set(RagdollMode::Powered);
        it.world.set_ragdoll_strength(it.id, it.index("LeftArm"), 0.0).unwrap();
        it.run(1.0);
        let miss = |it: &Trial, name: &str| it.joint(name).distance(it.joint_of(twin, name).translation);
        let seen: Vec<[f64; 3]> = it.watch(2.0, |it| {
            [miss(it, "LeftHand"), miss(it, "RightHand"), (it.joint("LeftArm") - it.joint("LeftHand")).y]
        });
        assert!(
            most(seen.iter().map(|it| it[0])) > 0.2 && most(seen.iter().map(|it| it[1])) < 0.05,
            "{seen:?}"
        );
        assert!(seen.iter().map(|it| it[2]).sum::<f64>() / 120.0 > 0.4);
        it.world.set_ragdoll_strength(it.id, 0, 1.0).unwrap();
        it.run(1.0);
        assert!(it.strays_from(twin) < 0.05);
    });
}

#[test]
fn a_hit_bends_the_body_away_and_it_recovers_and_frees_its_place() {
    trial(&RAGDOLL, |it| {
        let twin: CharacterId = it.with_twin(WALK);
        it.run(0.5);
        it.world.push(it.id, None, Some(it.joint("Spine2").as_vec3().into()), [80.0, 0.0, 0.0]).unwrap();
        let aside: Vec<f64> =
            it.watch(1.4, |it| (it.joint("Neck") - it.joint_of(twin, "Neck").translation).x);
        assert!((0.04..0.3).contains(&most(aside.iter().copied())) && aside[50].abs() < 0.01, "{aside:?}");
        assert!(it.pose_of(it.id) == it.pose_of(twin) && it.world.body(it.id, 0) == Ok(None));
    });
}

#[test]
fn it_tells_how_it_lies_and_gets_up_from_there_with_no_pop() {
    // Two clips that lie on the ground: on the face, and on the back.
    let mut rig = rig::parse(&format!("{HUMAN}[ragdoll]"), &Default::default()).unwrap();
    for (clip, sign) in rig.character.clips.iter_mut().zip([1.0, -1.0]) {
        clip.motion = Default::default();
        clip.joints[0].rotation =
            Some(sinew_tools::source::Track::constant(DQuat::from_rotation_x(1.57 * sign)));
        clip.joints[0].translation = Some(sinew_tools::source::Track::constant(DVec3::new(0.3, 0.12, -0.5)));
    }
    let bytes: PackBuffer = bake(&rig.character, &rig.options).unwrap().bytes;
    for (shove, is_face_up) in [(150.0, false), (-150.0, true)] {
        trial(&bytes, |it| {
            let facing = Quat::from_rotation_y(2.0);
            it.world
                .set_obstacles([Obstacle::from(ObstacleShape::Plane {
                    point: [0.0, 4.0, 0.0],
                    normal: [0.0, 1.0, 0.0],
                })])
                .unwrap();
            it.world
                .teleport(it.id, Affine3A::from_rotation_translation(facing, Vec3::new(7.0, 4.3, 0.0)))
                .unwrap();
            it.set(RagdollMode::Limp);
            it.world.push(it.id, Some(it.index("Spine2")), None, (facing * Vec3::Z * shove).into()).unwrap();
            it.run(5.0);
            assert_eq!(it.world.ragdoll(it.id).unwrap().is_face_up, is_face_up);

            let (lay, mut before) = ([it.joint("Hips"), it.joint("Head")], it.pose_of(it.id));
            it.play(usize::from(is_face_up));
            it.world.get_up(it.id, usize::from(is_face_up), 0.5).unwrap();
            let steps: Vec<f64> =
                it.watch(0.6, |it| furthest(&std::mem::replace(&mut before, it.pose_of(it.id)), &before));
            assert!(
                steps[0] < 0.005 && most(steps.windows(2).map(|it| (it[1] - it[0]).abs())) < 0.015,
                "{steps:?}"
            );
            assert!(lay[0].distance(it.joint("Hips")) < 0.2 && lay[1].distance(it.joint("Head")) < 0.3);
            assert_near(it.world.transform(it.id).unwrap().translation().y.into(), 4.0, 0.002);
            assert_eq!(it.world.ragdoll(it.id).unwrap(), Default::default());
        });
    }
}

#[test]
fn ragdolls_pile_up_report_it_and_settle_again_when_the_lowest_goes() {
    // Twenty are more than one job steps together.
    for count in [4, 20] {
        trial(&RAGDOLL, |it| {
            let lying = |level: u32| {
                Affine3A::from_translation(Vec3::Y * (0.2 + 0.35 * level as f32))
                    * Affine3A::from_rotation_y(1.3 * level as f32)
                    * Affine3A::from_translation(Vec3::NEG_Z)
                    * Affine3A::from_rotation_x(1.57)
            };
            let ids = Vec::from_iter([it.id].into_iter().chain((1..count).map(|_| it.spawn_at(Vec3::ZERO))));
            for (level, &id) in (0..).zip(&ids) {
                it.world.teleport(id, lying(level)).unwrap();
                it.world.set_ragdoll(id, RagdollMode::Limp).unwrap();
            }
            let struck = it.watch(12.0, |it| {
                it.world
                    .impacts(ids[1])
                    .unwrap()
                    .any(|it| matches!(it.other, Struck::Body(id, _) if id == ids[0]))
            });
            let height = |it: &Trial, id| f64::from(it.world.ragdoll(id).unwrap().position[1]);
            assert!(
                struck.contains(&true)
                    && height(it, ids[1]) > 0.22
                    && most(ids.iter().map(|&id| height(it, id))) > 0.4
            );
            assert!(ids.iter().all(|&id| it.world.ragdoll(id).unwrap().is_asleep), "{count}");
            let before: f64 = height(it, ids[1]);
            it.world.despawn(ids[0]).unwrap();
            it.run(2.0);
            assert!(height(it, ids[1]) < before - 0.05);
        });
    }
}

#[test]
fn a_heap_of_ragdolls_and_jammed_machines_that_many_jobs_share_does_not_blow_up() {
    let bytes = PackBuffer::from(&include_bytes!("../../../frozen/0.2/fallen.sinew")[..]);
    let pack = Pack::open(&bytes).unwrap();
    for gap in [0.5, 0.7] {
        trial_in(&WorldDef::new(&[crowd(&pack, 64)]), |it| {
            it.world.set_obstacles([plane(Vec3::Y)]).unwrap();
            let ids = Vec::from_iter([it.id].into_iter().chain((1..64).map(|_| it.world.spawn(0).unwrap())));
            for (index, &id) in (0_u8..).zip(&ids) {
                let place = Vec3::new((index % 8).into(), 0.0, (index / 8).into()) * gap;
                let turn = Affine3A::from_rotation_y(2.4 * f32::from(index));
                it.world.teleport(id, Affine3A::from_translation(place) * turn).unwrap();
            }
            it.frame(0.0);
            ids.iter().for_each(|&id| it.world.set_ragdoll(id, RagdollMode::Limp).unwrap());
            let top: f64 = most(it.watch(2.0, |it| {
                let world = &*it.world;
                let bodies =
                    ids.iter().flat_map(|&id| (0..).map_while(move |body| world.body(id, body).ok()));
                most(bodies.flatten().map(|body| wide(body.velocity).length()))
            }));
            assert!(top < 35.0, "{top} m/s at {gap} m apart");
        });
    }
}

#[test]
fn a_ragdoll_at_fifty_metres_a_second_stays_whole_and_above_the_ground() {
    trial(&RAGDOLL, |it| {
        it.world
            .teleport(it.id, Affine3A::from_translation(Vec3::Y * 128.0) * Affine3A::from_rotation_z(2.0))
            .unwrap();
        it.set(RagdollMode::Limp);
        let mut gauge = Gauge::default();
        let speeds: Vec<f64> = it.watch(11.0, |it| {
            (gauge.look(it.world, it.id), wide(it.world.ragdoll(it.id).unwrap().velocity).length()).1
        });
        assert!(
            most(speeds) > 49.0
                && gauge.peak.depth < 0.25
                && gauge.now.depth < 0.005
                && gauge.now.gap < 0.002,
            "{:?}",
            gauge.peak
        );
        assert!(it.joint("Hips").length() < 15.0, "{}", it.joint("Hips"));
    });
}

#[test]
fn a_cape_follows_the_fall() {
    let cape = "[cloth.cape.sheet]\ncorners = [[0.17, 1.47, -0.15], [-0.17, 1.47, -0.15], [0.3, 0.8, -0.3], [-0.3, 0.8, -0.3]]\nsize = [4, 5]\nskin = 'Body'";
    trial(&baked(&format!("{HUMAN}[ragdoll]\n{cape}")), |it| {
        it.set(RagdollMode::Limp);
        it.world.push(it.id, Some(it.index("Spine2")), None, [0.0, 0.0, 200.0]).unwrap();
        it.run(4.0);
        let points = it.world.simulated_points(it.id, 0).unwrap();
        assert!(
            it.joint("Neck").y < 0.4
                && wide(points[0]).distance(it.joint("Neck")) < 0.3
                && most(points.iter().map(|it| it[1].into())) < 0.6
        );
    });
}
