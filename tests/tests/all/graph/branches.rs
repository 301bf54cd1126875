//! Each layer and machine has its own inertialization, which starts in the advance and carries the root too.

use glam::{DAffine3, DVec3, DVec4};
use proptest::prelude::*;
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Pack, PackBuffer, WorldDef};
use sinew_tests::fixture::{baked, matrices, with_world};
use sinew_tests::graphs::*;
use sinew_tests::{greater, seeded};
use sinew_tools::profile::Random;
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::{Character, Track};

use super::CLOSE;

/// Legs that start and stop slowly, under an arm that waves quickly.
fn two_layers(legs: &str, arm: &str) -> PackBuffer {
    let text = format!(
        "sources = 'builtin:humanoid'
         clips = {{ idle.loop = true, wave.loop = true, run = {{ loop = true, velocity = 'feet' }} }}
         masks.arm.subtrees = ['RightArm']
         [graph]
         base = {{ select = ['idle', 'run'], by = 'moving', fade = '{legs}', duration = 0.5 }}
         layers = [{{ mask = 'arm', {arm} }}]
         parameters = {{ moving = 'bool', waving = 'bool' }}"
    );
    baked(&rig::parse(&text, &RigOptions::default()).unwrap().character)
}

const ARMS: [&str; 4] = [
    "select = [{}, 'wave'], by = 'waving', fade = 'inertialize', duration = 0.05",
    "select = [{}, 'wave'], by = 'waving', fade = 'dead', duration = 0.05",
    "select = ['idle', 'wave'], by = 'waving', fade = 'inertialize', duration = 0.05",
    "play = 'wave', weight = 'waving', inertialize = 0.05",
];

/// The foot in the world, and the hand from its upper arm, in each frame from the one in which the legs stop.
fn stop_and_wave(bytes: &[u8], stops: bool, waves_after: Option<usize>) -> Vec<[DVec3; 2]> {
    let mut trace: Vec<[DVec3; 2]> = Vec::new();
    with_actor(bytes, |actor| {
        actor.set("moving", true).frames(40).set("moving", !stops);
        let [arm, hand] =
            ["RightArm", "RightHand"].map(|name| actor.pack().skeleton().find_joint(name).unwrap());
        for frame in 0..35 {
            let pose: Vec<DAffine3> =
                actor.set("waving", waves_after.is_some_and(|it| frame >= it)).step(FRAME).pose();
            let foot: DVec3 = actor.transform().transform_point3(actor.joint("LeftFoot"));
            trace.push([foot, pose[arm].inverse().transform_point3(pose[hand].translation)]);
        }
    });
    trace
}

#[test]
fn a_layers_transition_changes_nothing_outside_its_mask_and_hides_the_bases() {
    for (legs, arm) in
        ["inertialize", "dead", "smooth"].into_iter().flat_map(|legs| ARMS.map(|arm| (legs, arm)))
    {
        let bytes: PackBuffer = two_layers(legs, arm);
        let without: Vec<[DVec3; 2]> = stop_and_wave(&bytes, true, None);
        for delay in [0, 1, 6] {
            let [with, running] = [true, false].map(|stops| stop_and_wave(&bytes, stops, Some(delay)));
            for (frame, [foot, hand]) in with.iter().enumerate() {
                assert_near(foot.distance(without[frame][0]), 0.0, 1e-5);
                if frame % 35 > delay + 3 {
                    assert_near(hand.distance(running[frame][1]), 0.0, 1e-5);
                }
            }
        }
    }
}

#[test]
fn two_machines_in_one_blend_keep_their_own_durations() {
    let graph = "blend = [{ play = 'slow', weight = 1 }, { play = 'quick', weight = 1 }]
        parameters = { first = 'bool', second = 'bool' }
        nodes.slow = { select = ['a', 'b'], by = 'first', fade = 'inertialize', duration = 1 }
        nodes.quick = { select = ['c', 'd'], by = 'second', fade = 'inertialize', duration = 0.1 }";
    with_gauges(graph, |actor| {
        actor.step(0.0).set("first", true).step(0.25).set("second", true).step(0.25);
        // Halfway through, the quintic has half of its offset left.
        [("a", 0.25), ("c", 0.0)]
            .into_iter()
            .for_each(|(clip, weight)| assert_near(actor.weight(clip), weight, CLOSE));
    });
}

#[test]
fn dead_blending_coasts_on_and_fades_out() {
    with_gauges(
        "select = ['c', 'a']\nby = 'n'\nfade = 'dead'\nduration = 0.6\nparameters.n = 'int'",
        |actor| {
            actor.frames(30).set("n", 1);
            for frame in 1..=38 {
                let x: f64 = (f64::from(frame) * FRAME / 0.6).min(1.0);
                let (left, coasted) = (1.0 - x * x * (3.0 - 2.0 * x), 0.2 * (1.0 - (-3.0 * x).exp()));
                assert_near(
                    actor.step(FRAME).joint("c").distance(left * DVec3::new(0.5 + coasted, 1.0, 0.0)),
                    0.0,
                    CLOSE,
                );
                assert_near(actor.world.curves(actor.id).unwrap()[2].into(), left, 1e-4);
            }
        },
    );
}

#[test]
fn dead_blending_keeps_its_way_round_when_the_poses_pass_half_a_turn_apart() {
    let mut character: Character = gauges();
    for (clip, angles) in [(0, [0.5, 2.5]), (1, [-1.3, -2.3])] {
        let keys = angles.map(glam::DQuat::from_rotation_z).to_vec();
        character.clips[clip].joints[0].rotation = Some(Track::linear([0.0, 0.8], keys));
    }
    let text = "select = ['a', 'b']\nby = 'n'\nfade = 'dead'\nduration = 0.6\nparameters.n = 'int'";
    with_actor(&bake_graph(&character, text), |actor| {
        actor.frames(20).set("n", 1);
        let axes = Vec::from_iter((0..40).map(|_| actor.step(FRAME).pose()[0].x_axis));
        let widest: f64 = axes.array_windows().map(|[a, b]| a.angle_between(*b)).fold(0.0, greater);
        assert!(widest < 0.3, "{widest}");
    });
}

/// The largest change of the hips' velocity from one frame to the next, over a start or a stop at each of many phases.
fn hips_jumps(fade: &str, stops: bool) -> Vec<f64> {
    let (bytes, mut jumps) = (two_layers(fade, ARMS[0]), Vec::new());
    for frames in (40..84).step_by(2) {
        with_actor(&bytes, |actor| {
            actor.set("moving", stops).frames(frames);
            let place = |frame: usize| {
                actor.set("moving", stops == (frame < 2)).step(FRAME);
                actor.transform().transform_point3(actor.joint("Hips"))
            };
            let places: Vec<DVec3> = (0..36).map(place).collect();
            jumps.push(
                places.array_windows().map(|[a, b, c]| (a + c - 2.0 * b).length() / FRAME).fold(0.0, greater),
            );
        });
    }
    jumps
}

#[test]
fn the_hips_jump_little_more_than_in_a_cross_fade() {
    for (fade, stops) in [("inertialize", true), ("inertialize", false), ("dead", true), ("dead", false)] {
        for (jump, smooth) in hips_jumps(fade, stops).into_iter().zip(hips_jumps("smooth", stops)) {
            assert!(jump <= 1.5 * smooth, "{fade}, stops {stops}: {jump} m/s against {smooth}");
        }
    }
}

#[test]
fn interruptions_keep_the_roots_speed_and_turn_rate_with_or_without_a_pool() {
    let mut character: Character = gauges();
    character.clips[1].motion.velocity = Some(DVec3::Z * 3.0);
    character.clips[2].motion.root = Some(Track::linear(&[0.0, 2.0][..], vec![DVec4::ZERO, DVec4::W * 6.0]));
    for fade in ["smooth", "frozen", "inertialize", "dead"] {
        let graph = format!(
            "select = ['a', 'b', 'c']\nby = 'n'\nfade = '{fade}'\nduration = 0.5\nparameters.n = 'int'"
        );
        let bytes = bake_graph(&character, &graph);
        let pack = Pack::open(&bytes).unwrap();
        let mut crowds = [full_crowd(&pack, 1); 2];
        crowds[1].max_transitions = 0;
        with_world(&WorldDef::new(&crowds), |world, _| {
            let (ids, mut before) = ([0, 1].map(|crowd| world.spawn(crowd).unwrap()), [0.0; 2]);
            for frame in 0..200 {
                world.set_parameters(&ids, 0, &[[0, 1, 2, 0, 1, 0, 2, 1][frame / 13 % 8]]).unwrap();
                world.advance(FRAME, &mut CallingThread).unwrap();
                let step = world.root_motion(ids[0]).unwrap();
                let now = [step.translation[2], step.yaw].map(|it| f64::from(it) / FRAME);
                now.iter().zip(before).for_each(|(now, before)| assert_near(*now, before, 0.25));
                assert_eq!(world.character_checksum(ids[0]), world.character_checksum(ids[1]));
                before = now;
            }
        });
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn the_pose_is_the_same_whichever_frames_were_posed(seed: u64, arm in 0..ARMS.len(), places in 1..=3_u32) {
        let bytes: PackBuffer = two_layers("inertialize", ARMS[arm]);
        let pack = Pack::open(&bytes).unwrap();
        let mut crowd = full_crowd(&pack, 3);
        crowd.max_transitions = places;
        let run = |poses: &dyn Fn(u32) -> bool| with_world(&WorldDef::new(&[crowd]), |world, output| {
            let (ids, random, mut seen) = ([(); 3].map(|()| world.spawn(0).unwrap()), &mut Random(seed), Vec::new());
            for frame in 0..150 {
                let id = ids[random.between(0.0, 3.0) as usize];
                match random.between(0.0, 8.0) as usize {
                    parameter @ (0 | 1) => world.set_parameter(id, parameter, random.between(0.0, 1.0) < 0.5).unwrap(),
                    2 => world.inertialize(id, 0.1, None).unwrap(),
                    3 => world.set_phase(id, 0, random.between(0.0, 1.0)).unwrap(),
                    _ => {}
                }
                if poses(frame) {
                    world.evaluate(output, &mut CallingThread).unwrap();
                }
                world.advance(FRAME, &mut CallingThread).unwrap();
                if poses(frame) {
                    world.evaluate(output, &mut CallingThread).unwrap();
                }
                if frame % 7 == 6 {
                    let mut snapshot: Vec<u8> = vec![0; world.snapshot_size()];
                    world.snapshot(&mut snapshot).unwrap();
                    seen.push((ids.map(|id| matrices(world, output, id)), snapshot));
                }
            }
            seen
        });
        prop_assert!(run(&|_| true) == run(&|frame| frame % 7 == 6));
    }
}

#[test]
fn a_higher_priority_takes_a_place_in_a_full_pool() {
    let bytes =
        bake_graph(&gauges(), "select = ['c', 'a']\nby = 'n'\nfade = 'inertialize'\nparameters.n = 'int'");
    let pack = Pack::open(&bytes).unwrap();
    let mut crowd = full_crowd(&pack, 5);
    crowd.max_transitions = 2;
    with_world(&WorldDef::new(&[crowd]), |world, output| {
        let ids = [(); 5].map(|()| world.spawn(0).unwrap());
        world.set_priority(ids[4], 1).unwrap();
        world.update(FRAME, output, &mut CallingThread).unwrap();
        for (starting, smoothed, cut) in
            [(&ids[1..3], [1, 2], 0), (&ids[..1], [1, 2], 1), (&ids[3..], [1, 4], 2)]
        {
            world.set_parameters(starting, 0, &[1]).unwrap();
            world.update(FRAME, output, &mut CallingThread).unwrap();
            assert!((0..5).filter(|&index| world.is_inertializing(ids[index]).unwrap()).eq(smoothed));
            assert_eq!(world.stats().transitions_cut, cut);
        }
    });
}
