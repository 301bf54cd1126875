//! Time and sync.

use sinew_runtime::jobs::CallingThread;
use sinew_tests::graphs::*;
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::edit::{Mirror, MirrorOptions};
use sinew_tools::source::{Character, Contact, Track};

use super::CLOSE;

#[test]
fn clips_hold_wrap_and_turn_round() {
    let cases = [
        ("play = 'once'", "once", 1.0),
        ("play = 'a'", "a", 0.3),
        ("play = 'a'\nspeed = -1", "a", 0.7),
        ("play = 'a'\nspeed = 'back'", "a", 0.7),
        ("play = 'a'\nplayback = 'ping_pong'", "a", 0.7),
        ("play = 'a'\nplayback = 'clamp'\nspeed = -0.5", "a", 0.35),
        ("play = 'b'\nstart = 0.5\nspeed = 2", "b", 0.6),
        ("play = 'a'\nspeed = 0", "a", 0.0),
        ("play = 'c'\nphase = '-back / 4'", "c", 0.5),
    ];
    for (graph, clip, time) in cases {
        with_gauges(&format!("{graph}\nparameters.back = {{ type = 'float', default = -1 }}"), |actor| {
            assert_near(actor.frames(78).time(clip), time, CLOSE);
        });
    }
}

#[test]
fn a_clip_of_one_key_is_a_pose() {
    let mut character: Character = gauges();
    character.clips[1].duration = 0.0;
    character.clips[1].joints[1].translation = Some(Track::linear(&[0.0][..], vec![glam::DVec3::Y]));
    character.clips[1].curves[1] = None;
    with_actor(&bake_graph(&character, "blend = ['a', 'b']\nby = 0.5"), |actor| {
        assert_near(actor.frames(18).weight("b"), 0.5, CLOSE);
        assert_near(actor.time("a"), 0.3, CLOSE);
    });
}

#[test]
fn ten_hours_of_looping_do_not_drift() {
    with_gauges("play = 'b'", |actor| {
        (0..10 * 3600 * 3).for_each(|_| actor.world.advance(1.0 / 3.0, &mut CallingThread).unwrap());
        assert_near(actor.step(0.1).time("b"), 0.1, 1e-4);
    });
}

#[test]
fn a_30_frame_and_a_24_frame_cycle_share_a_27_frame_period() {
    with_gauges("blend = ['a', 'b']\nby = 0.5", |actor| {
        for frame in 1..60 {
            let phase: f64 = ((f64::from(frame) - 0.5) / 27.0).fract();
            actor.step(if frame == 1 { 0.5 } else { 1.0 } / 30.0);
            assert_near(actor.time("a"), phase, CLOSE);
            assert_near(actor.time("b"), 0.8 * phase, CLOSE);
        }
    });
}

/// `a` has two uneven steps, and `c` has four and starts on the other foot.
fn marked() -> Character {
    let mut character: Character = gauges();
    character.clips[0].motion.markers = moments(&[("left", 0.1), ("right", 0.4)]);
    character.clips[2].motion.markers =
        moments(&[("right", 0.2), ("left", 0.7), ("right", 1.2), ("left", 1.8)]);
    character.clips[0].motion.events = character.clips[0].motion.markers.clone();
    character.clips[2].motion.events = character.clips[2].motion.markers.clone();
    // Events of one name would merge.
    character.clips[2].motion.events.iter_mut().for_each(|event| event.name.make_ascii_uppercase());
    character
}

#[test]
fn markers_meet_whichever_foot_comes_first_and_however_many_steps_there_are() {
    for speed in [1.0, -1.0] {
        let graph = "blend = ['a', 'c']\nby = 't'\nspeed = 's'\nparameters = { t = 'float', s = 'float' }";
        with_actor(&bake_graph(&marked(), graph), |actor| {
            let mut steps: usize = 0;
            for frame in 0..400 {
                let events: Vec<&str> =
                    actor.set("s", speed).set("t", 0.1 + frame as f32 / 500.0).step(FRAME).events();
                assert!(matches!(events[..], [] | ["left", "LEFT"] | ["right", "RIGHT"]), "{events:?}");
                steps += events.len() / 2;
            }
            assert!((13..=14).contains(&steps), "a step takes half a second on average");
        });
    }
}

#[test]
fn clips_in_step_lift_a_foot_together_unless_their_gaits_differ_in_kind() {
    for (lift_of_b, is_together) in [(0.56, true), (0.06, false)] {
        let mut character: Character = gauges();
        for (clip, lift) in [(0, 0.5), (1, lift_of_b)] {
            character.clips[clip].motion.markers = moments(&[("down", 0.0)]);
            character.clips[clip].motion.contacts = vec![Contact { joint: 2, start: 0.0, end: lift }];
        }
        with_actor(&bake_graph(&character, "blend = ['a', 'b']\nby = 0.5"), |actor| {
            let seconds: f64 = if is_together { 0.5 * (0.5 + lift_of_b) } else { 0.45 };
            assert_near(actor.step(seconds).time("a"), 0.5, 4.0 * CLOSE);
            assert_near(actor.time("b"), if is_together { lift_of_b } else { 0.4 }, 4.0 * CLOSE);
        });
    }
}

#[test]
fn mirrored_markers_follow_the_joints_that_they_are_named_after() {
    let times = |[first, second]: [&str; 2]| {
        let mut character: Character = gauges();
        character.clips[2].motion.markers = moments(&[(first, 0.2), (second, 0.7)]);
        character.clips[3].motion.markers = moments(&[(first, 0.1), (second, 0.2)]);
        let mut options = MirrorOptions::default();
        (options.pairs, options.axis) = (vec![[0, 1]], Some(0));
        let mut graph = source_graph("blend = ['c', { play = 'd', mirror = true }]\nby = 0.5").unwrap();
        graph.mirror = Some(Mirror::new(&character.skeleton, &options).unwrap());
        character.graph = Some(graph);
        let mut times: Vec<f64> = Vec::new();
        with_actor(&bake(&character, &BakeOptions::default()).unwrap().bytes, |actor| {
            times.extend((0..10).map(|_| actor.step(0.1).time("d")));
        });
        times
    };
    assert_eq!(times(["a", "b"]), times(["left", "right"]));
    assert_ne!(times(["a", "b"]), times(["up", "down"]));
}

#[test]
fn a_clip_with_all_the_weight_keeps_its_own_timing_among_markers() {
    with_actor(&bake_graph(&marked(), "blend = ['a', 'c']\nby = 0"), |actor| {
        let mut time: f64 = 0.0;
        for step in [0.07, 0.21, 0.5, 0.33, 7.45, -0.3, -11.52, 0.0] {
            time += step;
            assert_near(actor.step(step).time("a"), time.rem_euclid(1.0), CLOSE);
        }
    });
}

#[test]
fn a_sync_group_holds_through_transitions() {
    for fade in ["smooth", "inertialize"] {
        let graph = format!(
            "states = {{ slow = {{ play = 'a', sync = 'gait' }}, fast = {{ play = 'd', sync = 'gait' }} }}
             transitions = [{{ from = 'slow', to = 'fast', when = 'go', duration = 0.5, curve = 'linear', fade = '{fade}' }}]
             parameters.go = 'bool'"
        );
        with_gauges(&graph, |actor| {
            let mut phase: f64 = actor.frames(20).time("a");
            actor.set("go", true);
            for frame in 1..=40 {
                let weight: f64 =
                    if fade == "smooth" { ((f64::from(frame) - 0.5) / 30.0).min(1.0) } else { 1.0 };
                phase += FRAME / (1.0 - 0.5 * weight);
            }
            assert_near(actor.frames(40).time("d"), 0.5 * phase.fract(), CLOSE);
        });
    }
}

#[test]
fn a_seek_shows_in_the_next_pose_without_an_advance() {
    with_gauges("play = 'c'", |actor| {
        for phase in [0.75, 0.1] {
            actor.frames(3);
            actor.world.set_phase(actor.id, 0, phase).unwrap();
            actor.world.evaluate(actor.output, &mut CallingThread).unwrap();
            assert_near(actor.time("c"), 2.0 * phase, CLOSE);
            assert_near(actor.step(0.1).time("c"), 2.0 * phase + 0.1, CLOSE);
        }
    });
}

#[test]
fn a_seek_holds_in_a_state_that_the_next_advance_enters_and_only_then() {
    for fade in ["duration = 0", "duration = 0.05", "duration = 0.05, fade = 'inertialize'"] {
        let graph = format!(
            "states = {{ first = 'a', second = 'once' }}
            transitions = [{{ from = 'first', to = 'second', when = 'go', {fade} }}, {{ from = 'second', to = 'first', when = 'go' }}]
            parameters.go = 'trigger'"
        );
        with_gauges(&graph, |actor| {
            let node: usize = actor.frames(3).graph().find_node("second").unwrap();
            actor.world.set_phase(actor.id, node, 0.5).unwrap();
            assert_near(actor.set("go", true).step(0.1).step(0.1).time("once"), 0.7, CLOSE);

            assert_eq!(actor.set("go", true).frames(60).state("root"), "first");
            assert_near(actor.set("go", true).step(0.1).step(0.1).time("once"), 0.2, CLOSE);
        });
    }
}
