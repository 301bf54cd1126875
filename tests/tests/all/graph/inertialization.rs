//! Inertialization, as a kernel against Bollo's formulas in f64, and in a world.

use glam::{DQuat, DVec3, Quat, Vec3};
use proptest::prelude::*;
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    Backend, Inertialization, Kernels, Layer, LocalPose, MovingPose, Pack, Transform, WorldDef,
};
use sinew_tests::fixture::{baked, matrices, random_rotation, random_vector, with_world};
use sinew_tests::graphs::*;
use sinew_tests::seeded;
use sinew_tools::profile::Random;

use super::CLOSE;

/// The quintic as it was published.
fn quintic(x0: f64, v0: f64, duration: f64, t: f64) -> f64 {
    let v0: f64 = v0.min(0.0);
    let t1: f64 = if v0 < 0.0 { duration.min(-5.0 * x0 / v0) } else { duration };
    let a0: f64 = ((-8.0 * v0 * t1 - 20.0 * x0) / (t1 * t1)).max(0.0);
    let (s, v, a) = ((t / t1).min(1.0), v0 * t1, a0 * t1 * t1);
    let terms = [
        -(a + 6.0 * v + 12.0 * x0),
        3.0 * a + 16.0 * v + 30.0 * x0,
        -(3.0 * a + 12.0 * v + 20.0 * x0),
        a,
        2.0 * v,
        2.0 * x0,
    ];
    terms.iter().fold(0.0, |sum, term| sum * s + term / 2.0)
}

#[test]
fn the_reference_gives_the_published_values() {
    for (v0, t, x) in
        [(0.0, 0.5, 0.5), (-2.0, 0.5, 0.1875), (-4.0, 0.5, 0.0625), (-10.0, 0.25, 0.03125), (3.0, 0.5, 0.5)]
    {
        assert_near(quintic(1.0, v0, 1.0, t), x, 1e-12);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_channel_follows_the_quintic_of_its_offset(
        seed: u64,
        x0 in 0.05..3.1_f64,
        slope in prop_oneof![Just(0.0), Just(-2.0), Just(-4.0), Just(-10.0), -12.0..3.0],
        target_speed in -3.0..3.0_f64,
        duration in prop_oneof![Just(1.0), Just(1e-4), 0.05..2.0],
        masked: bool,
    ) {
        let (bytes, random) = (baked(&gauges()), &mut Random(seed));
        let pack = Pack::open(&bytes).unwrap();
        let (skeleton, axis, base) = (pack.skeleton(), random_vector(random, 1.0).normalize(), random_rotation(random, 3.0));
        let mut pose_at = |x: f64| {
            let (mut pose, along) = (LocalPose::new(skeleton), (axis * x).as_vec3());
            let rotation: Quat = (base * DQuat::from_axis_angle(axis, x) * random.between(-1.0, 1.0).signum()).as_quat();
            pose.set_joint(skeleton, 3, Transform { translation: along, rotation, scale: Vec3::ONE + along }).unwrap();
            pose.set_curve(skeleton, 2, -x as f32).unwrap();
            pose
        };
        let (v0, step) = (slope * x0 / duration, duration / 1000.0);
        let (target_step, own_duration) = (target_speed / 1000.0, if masked { duration / 2.0 } else { duration });
        let [source, before, target, after] = [x0, x0 - v0 * step - target_step, 0.0, target_step].map(&mut pose_at);
        for backend in Backend::available() {
            let (kernels, mut offsets) = (Kernels::with_backend(skeleton, backend), Inertialization::new(skeleton));
            let moving = [MovingPose::new(&source, &before, -step as f32), MovingPose::new(&target, &after, step as f32)];
            let mask = pack.mask(0).filter(|_| masked);
            kernels.start_inertialization(&moving[0], &moving[1], duration as f32, mask, &mut offsets).unwrap();
            for time in (0..=10).map(|eighths| f64::from(eighths) * duration / 8.0) {
                let (mut pose, x) = (target.clone(), quintic(x0, v0, own_duration, time));
                kernels.inertialize(&offsets, time as f32, &mut pose).unwrap();
                let (joint, curve) = (pose.joint(skeleton, 3).unwrap(), f64::from(pose.curve(skeleton, 2).unwrap()));
                let turn: DQuat = (base * DQuat::from_axis_angle(axis, x)).inverse() * joint.rotation.as_dquat();
                let vectors: [DVec3; 2] = [joint.translation, joint.scale - Vec3::ONE].map(|vector| vector.as_dvec3() - axis * x);
                for error in [2.0 * turn.xyz().length(), vectors[0].length(), vectors[1].length(), curve + x] {
                    assert_near(error, 0.0, 3e-4);
                }
                assert_near(joint.rotation.length().into(), 1.0, 1e-6);
                prop_assert!(curve <= 0.0, "it crossed zero");
                prop_assert_eq!(pose.joint(skeleton, 0).unwrap(), Transform::IDENTITY);
            }
        }
    }
}

#[test]
fn the_kernel_refuses_bad_times_and_takes_no_offset() {
    let bytes = baked(&gauges());
    let pack = Pack::open(&bytes).unwrap();
    let (kernels, rest) = (Kernels::new(pack.skeleton()), LocalPose::new(pack.skeleton()));
    let (still, mut offsets, mut pose) =
        (MovingPose::still(&rest), Inertialization::new(pack.skeleton()), rest.clone());
    for duration in [0.0, 0.3] {
        kernels.start_inertialization(&still, &still, duration, None, &mut offsets).unwrap();
        kernels.inertialize(&offsets, 0.0, &mut pose).unwrap();
        assert_eq!(pose, rest);
    }
    kernels.start_inertialization(&still, &still, f32::NAN, None, &mut offsets).unwrap_err();
    kernels.inertialize(&offsets, -1.0, &mut pose).unwrap_err();
}

const SELECT: &str =
    "select = ['c', 'a', 'b']\nby = 'n'\nfade = 'inertialize'\nduration = 0.5\nparameters.n = 'int'";

#[test]
fn a_transition_samples_only_its_target_and_takes_off_the_targets_velocity() {
    with_gauges(SELECT, |actor| {
        actor.frames(30).set("n", 1);
        for frame in 1..=32 {
            let time: f64 = f64::from(frame) * FRAME;
            actor.step(FRAME);
            assert_eq!(actor.world.stats().clips_sampled, if frame == 1 { 5 } else { 1 });
            // The old joint was moving away from rest. The new one's offset is along y, across its motion.
            let left: f64 = quintic(1.0, 0.0, 0.5, time);
            assert_near(actor.joint("c").distance(left * DVec3::new(0.5, 1.0, 0.0)), 0.0, CLOSE);
            assert_near(actor.joint("a").distance(DVec3::new(time, 1.0 - left, 0.0)), 0.0, CLOSE);
            assert_near(actor.world.curves(actor.id).unwrap()[2].into(), left, 1e-4);
        }
        assert!(!actor.world.is_inertializing(actor.id).unwrap());
    });
}

#[test]
fn an_interruption_keeps_the_position_and_the_velocity_on_screen() {
    let fading = SELECT.replace("'inertialize'", "'smooth'");
    for graph in [SELECT, &fading] {
        with_gauges(graph, |actor| {
            actor.frames(30).set("n", 1).frames(18);
            // Only the velocity along the offset is kept.
            let [before, shown] = [(); 2].map(|()| actor.step(0.001).joint("c").length());
            let after: f64 = actor.set("n", 2).step(0.001).joint("c").length();
            assert!(before - shown > 0.002);
            assert_near(shown - after, before - shown, 0.05 * (before - shown));
        });
    }
}

#[test]
fn a_first_frame_and_a_pause_have_no_velocity() {
    with_gauges(SELECT, |actor| assert_near(actor.set("n", 1).step(FRAME).weight("a"), 1.0, CLOSE));
    with_gauges(SELECT, |actor| {
        let shown = actor.frames(30).set("n", 1).frames(15).step(0.0).joint("c");
        assert_near(actor.set("n", 2).step(0.0).joint("c").distance(shown), 0.0, 1e-6);
        assert_near(actor.step(0.25).weight("c"), 0.25, CLOSE);
    });
}

#[test]
fn a_layer_a_mirror_and_the_caller_can_ask_for_it() {
    let layered = "base = 'c'\nlayers = [{ play = 'a', weight = 'on', inertialize = 1, durations = 'half' }]\nparameters.on = 'bool'";
    with_gauges(layered, |actor| {
        assert_near(actor.frames(2).set("on", true).step(0.25).weight("c"), 0.5, CLOSE)
    });
    with_gauges("play = 'c'\nmirror = 'on'\ninertialize = 0.5\nparameters.on = 'bool'", |actor| {
        let shown = actor.step(1.0).joint("c");
        assert_near(actor.set("on", true).step(0.0).joint("c").distance(shown), 0.0, 1e-6);
        assert_near(actor.step(0.5).joint("c").x, -1.5, CLOSE);
    });
    with_gauges("blend = ['c', 'a']\nby = 't'\nparameters.t = 'float'", |actor| {
        actor.frames(2).set("t", 1.0);
        actor.world.inertialize(actor.id, 0.5, None).unwrap();
        assert_near(actor.step(0.25).weight("c"), 0.5, CLOSE);
    });
    with_actor(&baked(&gauges()), |actor| {
        actor.world.set_layers(actor.id, &[Layer::blend(2, 1.0)]).unwrap();
        actor.frames(2);
        actor.world.set_layers(actor.id, &[Layer::blend(0, 1.0)]).unwrap();
        actor.world.inertialize(actor.id, 0.5, None).unwrap();
        assert_near(actor.step(0.25).weight("c"), 0.5, CLOSE);
        assert_near(actor.world.curves(actor.id).unwrap()[2].into(), 0.5, 1e-4);
    });
}

#[test]
fn poses_may_be_skipped_while_a_transition_waits() {
    with_gauges(SELECT, |actor| {
        actor.frames(30).set("n", 1);
        (0..14).for_each(|_| actor.world.advance(FRAME, &mut CallingThread).unwrap());
        assert_near(
            actor.world.curves(actor.id).unwrap()[2].into(),
            quintic(1.0, 0.0, 0.5, 14.0 * FRAME),
            1e-4,
        );
        assert_near(actor.step(FRAME).weight("c"), 0.5, CLOSE);
    });
}

#[test]
fn a_full_pool_serves_the_first_handles_and_counts_the_cuts() {
    let bytes = bake_graph(&gauges(), SELECT);
    let pack = Pack::open(&bytes).unwrap();
    let mut crowd = full_crowd(&pack, 20);
    crowd.max_transitions = 3;
    with_world(&WorldDef::new(&[crowd]), |world, output| {
        let ids = [(); 20].map(|()| world.spawn(0).unwrap());
        for (round, chosen) in [&ids[10..], &ids[..10]].into_iter().enumerate() {
            world.update(1.0, output, &mut CallingThread).unwrap();
            world.set_parameters(chosen, 0, &[1]).unwrap();
            world.update(FRAME, output, &mut CallingThread).unwrap();
            assert_eq!(
                (world.stats().transitions_started, world.stats().transitions_cut),
                (3, 7),
                "round {round}"
            );
            let smoothed = chosen.iter().map(|&id| matrices(world, output, id)[2].translation.y > 0.9);
            assert!(smoothed.eq((0..10).map(|index| index < 3)));
        }
    });
}
