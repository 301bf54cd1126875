//! Root motion and events, from graphs and from direct layers.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DVec3, DVec4};
use proptest::prelude::*;
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Layer, Playback};
use sinew_tests::fixture::{baked, matrix_error};
use sinew_tests::graphs::*;
use sinew_tests::seeded;
use sinew_tools::source::{Character, Track};

/// `a` and `once` walk a quarter circle, with events at both ends and between.
fn walker() -> Character {
    let mut character: Character = gauges();
    let times: Vec<f64> = (0..=30).map(|frame| f64::from(frame) / 30.0).collect();
    let key = |time: &f64| {
        DVec4::new(1.0 - (time * FRAC_PI_2).cos(), 0.0, (time * FRAC_PI_2).sin(), time * FRAC_PI_2)
    };
    for clip in [0, 4] {
        character.clips[clip].motion.root = Some(Track::linear(&times[..], times.iter().map(key).collect()));
        character.clips[clip].motion.events = moments(&[("start", 0.0), ("middle", 0.25), ("end", 1.0)]);
    }
    character
}

/// Plays `a` in a graph, and then as a direct layer.
fn with_both(playback: Playback, speed: f32, mut test: impl FnMut(&mut Actor)) {
    let name: &str = match playback {
        Playback::Clamp => "clamp",
        Playback::Loop => "loop",
        _ => "ping_pong",
    };
    let graph = format!("play = 'a'\nplayback = '{name}'\nspeed = '1 * {speed}'");
    with_actor(&bake_graph(&walker(), &graph), &mut test);
    with_actor(&baked(&walker()), |actor| {
        actor
            .world
            .set_layers(actor.id, &[Layer::blend(0, 1.0).at_speed(speed).with_playback(playback)])
            .unwrap();
        test(actor);
    });
}

fn events_over<'a>(actor: &mut Actor<'_, 'a>, steps: &[f64]) -> Vec<&'a str> {
    steps.iter().flat_map(|&step| actor.step(step).events()).collect()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn root_motion_and_events_add_up_the_same_at_any_time_step(
        steps in prop::collection::vec(prop_oneof![0.0..0.1, 0.0..3.0, Just(0.0), Just(0.25)], 1..12),
        playback in prop::sample::select(&[Playback::Loop, Playback::PingPong, Playback::Clamp][..]),
        speed in prop::sample::select(&[1.0_f32, -1.0][..]),
    ) {
        let mut whole: Option<(Vec<String>, DAffine3)> = None;
        for steps in [&[steps.iter().sum()][..], &steps] {
            with_both(playback, speed, |actor| {
                let events: Vec<String> = events_over(actor, steps).into_iter().map(String::from).collect();
                let (expected, transform) = whole.get_or_insert_with(|| (events.clone(), actor.transform()));
                // A first step of no time can't know which way the clip is about to go.
                if steps[0] > 0.0 || speed > 0.0 {
                    assert_eq!(&events, expected);
                }
                assert_near(matrix_error(&[actor.transform()], &[*transform]), 0.0, 1e-5);
            });
        }
    }
}

#[test]
fn a_quarter_turn_played_once_turns_a_quarter() {
    with_both(Playback::Clamp, 1.0, |actor| {
        assert_near(actor.frames(100).yaw(), 90.0, 1e-3);
        assert_near(actor.transform().translation.distance(DVec3::new(1.0, 0.0, 1.0)), 0.0, 1e-3);
    });
    with_both(Playback::Loop, 1.0, |actor| {
        assert_near(actor.step(4.0).transform().translation.length(), 0.0, 1e-3)
    });
    with_both(Playback::PingPong, 1.0, |actor| assert_near(actor.step(2.0).yaw(), 0.0, 1e-3));
}

#[test]
fn a_mirror_turns_the_other_way() {
    with_actor(&bake_graph(&walker(), "play = 'once'\nmirror = true"), |actor| {
        assert_near(actor.step(2.0).yaw(), -90.0, 1e-3);
        assert_near(actor.transform().translation.x, -1.0, 1e-3);
        assert!(actor.world.events().all(|event| event.mirrored));
    });
}

#[test]
fn fading_between_walks_whose_roots_face_apart_does_not_drift() {
    // `b` turns a quarter on the spot, and then walks straight ahead: along +X of where it began.
    let mut character: Character = gauges();
    character.clips[0].motion.velocity = Some(DVec3::Z);
    let keys = vec![DVec4::ZERO, DVec4::W * FRAC_PI_2, DVec4::new(0.7, 0.0, 0.0, FRAC_PI_2)];
    character.clips[1].motion.root = Some(Track::linear(&[0.0, 0.1, 0.8][..], keys));
    let graph =
        "select = ['a', { play = 'b', start = 0.25 }]\nby = 'n'\nduration = 0.4\nparameters.n = 'int'";
    with_actor(&bake_graph(&character, graph), |actor| {
        let end: DVec3 = actor.frames(6).set("n", 1).frames(30).transform().translation;
        assert_near(end.distance(0.6 * DVec3::Z), 0.0, 2e-3);
    });
}

#[test]
fn events_at_the_ends_fire_once_a_cycle_in_either_direction() {
    let cases: [(Playback, f32, &[&str]); 4] = [
        (Playback::Loop, 1.0, &["start", "middle", "end", "start", "middle", "end", "start"]),
        (Playback::Loop, -1.0, &["end", "middle", "start", "end", "middle", "start", "end"]),
        (Playback::PingPong, 1.0, &["start", "middle", "end", "middle", "start"]),
        (Playback::Clamp, 1.0, &["start", "middle", "end"]),
    ];
    for (playback, speed, expected) in cases {
        with_both(playback, speed, |actor| assert_eq!(events_over(actor, &[0.125; 17]), expected));
    }
    with_actor(&bake_graph(&walker(), "play = 'once'\nspeed = -1"), |actor| {
        assert_eq!(events_over(actor, &[0.125; 17]), ["end", "middle", "start"]);
    });
}

#[test]
fn pausing_on_an_event_fires_it_once_and_seeking_fires_nothing() {
    with_both(Playback::Loop, 1.0, |actor| {
        assert_eq!(events_over(actor, &[0.0, 0.0, 0.25, 0.0, 0.0, 0.25]), ["start", "middle"]);
    });
    with_actor(&bake_graph(&walker(), "play = 'a'"), |actor| {
        let before: DAffine3 = actor.step(0.1).transform();
        actor.world.set_phase(actor.id, 0, 0.9).unwrap();
        assert!(actor.step(0.0).events().is_empty());
        assert_near(actor.time("a"), 0.9, 1e-3);
        assert_eq!(actor.transform(), before);
    });
}

#[test]
fn a_state_that_is_entered_after_a_seek_fires_its_first_event_only_from_its_start() {
    let graph = "states = { first = 'b', second = 'once' }
        transitions = [{ from = 'first', to = 'second', when = 'go', duration = 0 }]
        parameters.go = 'trigger'";
    for (phase, expected) in [(0.0, vec!["start"]), (0.1, vec![])] {
        with_actor(&bake_graph(&walker(), graph), |actor| {
            let node: usize = actor.frames(3).graph().find_node("second").unwrap();
            actor.world.set_phase(actor.id, node, phase).unwrap();
            assert_eq!(actor.set("go", true).step(0.01).events(), expected);
        });
    }
}

#[test]
fn events_carry_their_weight_and_a_full_buffer_says_so() {
    with_actor(&bake_graph(&walker(), "blend = ['a', 'b']\nby = 0.75\nsync = false"), |actor| {
        actor.world.advance(0.5, &mut CallingThread).unwrap();
        let events =
            Vec::from_iter(actor.world.events_of(actor.id).unwrap().map(|it| (it.clip, it.time, it.weight)));
        assert_eq!((events, actor.world.events_dropped()), (vec![(0, 0.0, 0.25), (0, 0.25, 0.25)], 0));
        assert_eq!((actor.step(1000.0).events().len(), actor.world.events_dropped()), (64, 3000 - 64));
    });
}

#[test]
fn only_layers_that_cover_the_root_move_it() {
    let mut character: Character = gauges();
    (character.clips[0].motion.velocity, character.clips[1].motion.velocity) =
        (Some(DVec3::Z), Some(DVec3::X));
    for (keys, x) in [("", 0.25), (", mask = 'half'", 0.0), (", mask = 'half', root_motion = true", 0.25)] {
        with_actor(
            &bake_graph(
                &character,
                &format!("base = 'a'\nlayers = [{{ play = 'b', weight = 0.25 {keys} }}]"),
            ),
            |actor| {
                assert_near(
                    actor.step(1.0).transform().translation.distance(DVec3::new(x, 0.0, 1.0 - x)),
                    0.0,
                    1e-5,
                );
            },
        );
    }
}
