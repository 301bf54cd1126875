//! Pose inputs, overrides, the host's stages, and tracked poses.

use glam::{Affine3A, DAffine3, DQuat, DVec3, Quat, Vec3};
use proptest::prelude::*;
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    HostPose, IkTarget, JointOverride, JointSpace, Matrix3x4, PoseBatch, PosePoint, Transform,
};
use sinew_tests::fixture::{matrix_error, random_rotation, random_vector};
use sinew_tests::graphs::*;
use sinew_tests::{reference, seeded};
use sinew_tools::profile::Random;

use super::*;

const RIG: &str = "clips = { idle.loop = true, walk.loop = true }
    sockets.grip = { joint = 'RightHand', offset = [0.1, 0, 0], rotation = [0, 90, 0] }
    ik.arm = { method = 'two_bone', chain = ['LeftArm', 'LeftForeArm', 'LeftHand'] }
    [graph]
    select = [{ input = 'tracker', base = 'walk' }, 'idle']
    by = 'done'
    fade = 'dead'
    parameters.done = 'bool'";

fn joint(actor: &Actor, name: &str) -> usize {
    actor.pack().skeleton().find_joint(name).unwrap()
}

fn locals(actor: &mut Actor) -> Vec<Transform> {
    let mut joints = vec![Transform::IDENTITY; actor.pack().skeleton().joint_count()];
    actor.world.set_tracked(actor.id, true).unwrap();
    actor.step(0.0);
    actor.world.local_pose(actor.id, &mut joints).unwrap();
    joints
}

fn affine(it: &Transform) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(it.scale.into(), it.rotation.as_dquat(), it.translation.into())
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_given_pose_shows_in_every_channel_from_any_space(seed: u64) {
        with_open(leaked(humanoid(RIG)), |_| {}, |actor| {
            let (random, mut joints) = (&mut Random(seed), locals(actor));
            let mut model: Vec<DAffine3> = Vec::new();
            for (it, joint) in joints.iter_mut().zip(actor.pack().skeleton().joints()) {
                it.translation += random_vector(random, 0.05).as_vec3();
                (it.rotation, it.scale) = (random_rotation(random, 3.0).as_quat().normalize(), Vec3::splat(random.between(0.9, 1.1) as f32));
                model.push(joint.parent.map_or(DAffine3::IDENTITY, |parent| model[parent]) * affine(it));
            }
            let place = DAffine3::from_rotation_translation(DQuat::from_rotation_y(1.0), DVec3::X * 3.0);
            actor.world.set_transform(actor.id, place.as_affine3a()).unwrap();
            let matrices = |outer: DAffine3| Vec::from_iter(model.iter().map(|it| Matrix3x4::from((outer * *it).as_affine3a())));
            for pose in [HostPose::Local(&joints), HostPose::Model(&matrices(DAffine3::IDENTITY)), HostPose::World(&matrices(place))] {
                actor.world.set_pose(actor.id, 0, pose, None).unwrap();
                assert!(matrix_error(&actor.step(FRAME).pose(), &model) < 1e-4);
            }
        });
    }

    #[test]
    fn an_override_gives_the_joint_its_transform_in_its_space(seed: u64, adds: bool, space in 0..3_usize) {
        with_open(leaked(humanoid(RIG)), |_| {}, |actor| {
            let (random, hand) = (&mut Random(seed), joint(actor, "RightHand"));
            let place = DAffine3::from_rotation_translation(random_rotation(random, 2.0), random_vector(random, 2.0));
            actor.world.set_transform(actor.id, place.as_affine3a()).unwrap();
            let before: Vec<DAffine3> = actor.step(0.3).pose();
            let (turn, shift) = (random_rotation(random, 2.0), random_vector(random, 1.0));
            let given = Transform { translation: shift.as_vec3(), rotation: turn.as_quat(), scale: Vec3::ONE };
            let mut change = JointOverride::new(hand, given).in_space([JointSpace::Local, JointSpace::Model, JointSpace::World][space]);
            change.adds = adds;
            actor.world.set_overrides(actor.id, PosePoint::AfterIk, &[change]).unwrap();

            let outer: DAffine3 = [before[joint(actor, "RightForeArm")].inverse(), DAffine3::IDENTITY, place][space];
            let (_, own, at) = (outer * before[hand]).to_scale_rotation_translation();
            let turned: DQuat = if space == 0 { own * turn } else { turn * own };
            let expected = if adds { DAffine3::from_rotation_translation(turned, at + shift) } else { affine(&given) };
            assert!(matrix_error(&[outer * actor.step(0.0).pose()[hand]], &[expected]) < 1e-4);
        });
    }
}

#[test]
fn weights_choose_the_joints_and_a_transition_keeps_the_inputs_velocity() {
    with_open(
        leaked(humanoid(RIG)),
        |_| {},
        |actor| {
            let (head, mut joints) = (joint(actor, "Head"), locals(actor));
            let (rest, weights) = (
                joints[head].translation.x,
                Vec::from_iter((0..joints.len()).map(|it| f32::from(it == head) * 0.5)),
            );
            let walker = actor.world.spawn(0).unwrap();
            // No clip moves the head along its neck, so this is in the fixed part.
            for _ in 0..10 {
                joints[head].translation.x += 0.02;
                actor.world.set_pose(actor.id, 0, HostPose::Local(&joints), Some(&weights)).unwrap();
                actor.step(FRAME);
            }
            let offset = |actor: &Actor| {
                f64::from(actor.world.local_joint(actor.id, head).unwrap().translation.x - rest)
            };
            assert_near(offset(actor), 0.1, 1e-5);
            let foot: DVec3 = actor.joint("LeftFoot");
            assert!(
                Actor { world: actor.world, id: walker, output: actor.output }
                    .joint("LeftFoot")
                    .distance(foot)
                    < 1e-5
            );

            assert_near(offset(actor.set("done", true).step(2e-3)), 0.1 + 0.6 * 2e-3, 1e-4);
            let saved: Vec<u8> = snapshot(actor);
            let expected: f64 = offset(actor.frames(5));
            actor.world.restore(&saved).unwrap();
            assert!(offset(actor.frames(5)) == expected && expected > 0.03);
            assert_near(offset(actor.frames(20)), 0.0, 1e-6);
        },
    );
}

#[test]
fn ik_and_attachments_see_what_the_host_does_before_them() {
    fn shrug(batch: &mut PoseBatch) {
        for character in 0..batch.characters().len() {
            let hips: Transform = batch.local(character, 0).unwrap();
            batch
                .set_local(character, 0, Transform { translation: hips.translation + Vec3::Y * 0.1, ..hips })
                .unwrap();
        }
    }
    with_open(
        leaked(humanoid(RIG)),
        |crowd| crowd.host_stages = true,
        |actor| {
            let (head, hat) = (joint(actor, "Head"), actor.world.spawn(0).unwrap());
            let (target, before) = (DVec3::new(0.3, 1.3, 0.3), actor.step(0.0).joint("Head"));
            actor.world.attach(hat, actor.id, head, Affine3A::IDENTITY).unwrap();
            actor.world.set_ik_target(actor.id, 0, IkTarget::world(target.as_vec3())).unwrap();
            actor.world.set_host_stage(0, PosePoint::BeforeIk, Some(&shrug)).unwrap();
            let lift =
                JointOverride::translation(head, Vec3::Y).added().in_space(JointSpace::Model).weighted(0.2);
            actor.world.set_overrides(actor.id, PosePoint::BeforeIk, &[lift]).unwrap();
            assert!(actor.step(0.0).joint("LeftHand").distance(target) < 1e-3);
            assert!(
                DVec3::from(actor.world.transform(hat).unwrap().translation())
                    .distance(before + DVec3::Y * 0.3)
                    < 1e-5
            );
            let bent = JointOverride::rotation(head, Quat::from_xyzw(1.0, 1.0, 0.0, 0.0));
            assert!(actor.world.set_overrides(actor.id, PosePoint::AfterIk, &[bent]).is_err());
        },
    );
}

#[test]
fn a_socket_is_the_same_on_screen_off_screen_and_on_a_server() {
    let mut seen: Vec<Matrix3x4> = Vec::new();
    for view in ["drawn", "off screen", "server"] {
        with_open(
            leaked(humanoid(RIG)),
            |crowd| crowd.max_interpolated = 1,
            |actor| {
                let mut detail = actor.world.detail(actor.id).unwrap();
                (detail.on_screen, detail.interval, detail.interpolate) = (view == "drawn", 7, true);
                actor.world.set_detail(actor.id, detail).unwrap();
                actor.world.set_transform(actor.id, Affine3A::from_translation(Vec3::X)).unwrap();
                actor.world.set_tracked(actor.id, true).unwrap();
                assert!(actor.world.socket(actor.id, 0, JointSpace::World).is_err());
                for _ in 0..10 {
                    actor.world.advance(FRAME, &mut CallingThread).unwrap();
                    match view {
                        "server" => actor.world.evaluate_tracked(&mut CallingThread).unwrap(),
                        _ => actor.world.evaluate(actor.output, &mut CallingThread).unwrap(),
                    }
                }
                let socket: Matrix3x4 = actor.world.socket(actor.id, 0, JointSpace::World).unwrap();
                seen.push(socket);
                let offset = DAffine3::from_rotation_translation(
                    DQuat::from_rotation_y(90_f64.to_radians()),
                    DVec3::X * 0.1,
                );
                let expected: DAffine3 =
                    actor.step(0.0).transform() * actor.pose()[joint(actor, "RightHand")] * offset;
                assert!(matrix_error(&[reference::matrix(&socket)], &[expected]) < 1e-5);
            },
        );
    }
    assert!(seen.chunks(seen.len() / 3).all(|view| view == &seen[..view.len()]));
}

#[test]
fn what_carries_a_tracked_character_is_posed_in_full_too() {
    let pack = leaked(humanoid(RIG));
    let hand: usize = pack.skeleton().find_joint("RightHand").unwrap();
    let mut crowds = [full_crowd(pack, 2), full_crowd(pack, 1)];
    (crowds[0].max_interpolated, crowds[1].max_tracked) = (2, 1);
    let mut def = WorldDef::new(&crowds);
    def.max_attachments = 2;
    let paths = ["full rate", "seldom", "interpolated", "off screen", "server"].map(|view| {
        let mut path: Vec<Matrix3x4> = Vec::new();
        with_world(&def, |world, output| {
            let [horse, rider, sword] = [0, 0, 1].map(|crowd| world.spawn(crowd).unwrap());
            for (child, parent) in [(rider, horse), (sword, rider)] {
                world.attach(child, parent, hand, Affine3A::IDENTITY).unwrap();
                let mut detail = world.detail(parent).unwrap();
                detail.interval = if view == "full rate" { 1 } else { 7 };
                (detail.on_screen, detail.interpolate) = (view != "off screen", view == "interpolated");
                world.set_detail(parent, detail).unwrap();
            }
            world.set_tracked(sword, true).unwrap();
            for _ in 0..20 {
                world.advance(FRAME, &mut CallingThread).unwrap();
                match view {
                    "server" => world.evaluate_tracked(&mut CallingThread).unwrap(),
                    _ => world.evaluate(output, &mut CallingThread).unwrap(),
                }
                path.push(world.socket(sword, 0, JointSpace::World).unwrap());
            }
            if view == "seldom" {
                // The horse goes back to its own rate once it carries nothing that is tracked.
                let times_posed = |world: &mut sinew_runtime::World, output: &mut [u8]| {
                    let mut is_posed = |_: &u32| {
                        world.update(FRAME, output, &mut CallingThread).unwrap();
                        world.written().any(|id| id == horse)
                    };
                    (0..14).filter(&mut is_posed).count()
                };
                world.set_tracked(sword, false).unwrap();
                assert!(times_posed(world, output) <= 3);
                world.set_tracked(sword, true).unwrap();
                assert_eq!(times_posed(world, output), 14);
                world.despawn(rider).unwrap();
                assert!(times_posed(world, output) <= 3);
            }
        });
        path
    });
    assert!(paths[0].windows(2).all(|pair| pair[0] != pair[1]));
    for (view, path) in paths.iter().enumerate() {
        assert_eq!(path, &paths[0], "view {view}");
    }
}
