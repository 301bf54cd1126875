//! Transitions happen at their exact moments, whatever the frame rate, and every clock obeys the speeds above it.

use glam::{DVec3, DVec4};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Layer, RootMotionMode, WorldDef};
use sinew_tests::fixture::{baked, with_world};
use sinew_tests::graphs::*;
use sinew_tools::source::{Character, Track};

use super::CLOSE;

const RATES: [u32; 8] = [20, 24, 25, 30, 50, 60, 144, 240];

/// The gauges travel along Z at 1 to 6 m/s, and have events at their first and last frames.
fn travellers() -> Character {
    let mut character: Character = gauges();
    for (speed, clip) in (1..).zip(&mut character.clips[..6]) {
        clip.motion.velocity = Some(DVec3::Z * f64::from(speed));
        clip.motion.events = moments(&[("first", 0.0), ("last", clip.duration)]);
    }
    character
}

/// What `seconds` of the graph come to at each rate: its events, its state's time and its travel.
fn at_every_rate(graph: &str, seconds: u32, start: impl Fn(&mut Actor)) -> Vec<(Vec<String>, f64, f64)> {
    let bytes = bake_graph(&travellers(), graph);
    let mut runs = Vec::new();
    for rate in RATES {
        with_actor(&bytes, |actor| {
            let mut events: Vec<String> = actor.step(0.0).events().into_iter().map(String::from).collect();
            start(actor);
            for _ in 0..rate * seconds {
                events.extend(actor.step(1.0 / f64::from(rate)).events().into_iter().map(String::from));
            }
            // A moment at the very end of a step is the next step's.
            events.extend(actor.step(1e-4).events().into_iter().map(String::from));
            let time: f64 = actor.current("root").map_or(0.0, |current| current.time.into());
            runs.push((events, time, actor.transform().translation.z));
        });
    }
    runs
}

fn assert_rates_agree(graph: &str, seconds: u32, start: impl Fn(&mut Actor), time: f64, travel: f64) {
    let runs = at_every_rate(graph, seconds, start);
    for (events, own_time, own_travel) in &runs {
        assert_eq!(events, &runs[0].0, "{graph}");
        assert_near(*own_time, time, 2e-4);
        assert_near(*own_travel, travel, 2e-3);
    }
}

#[test]
fn one_shots_in_a_chain_lose_no_time_and_no_event() {
    let graph = "states = { one = 'short', two = 'short' }\nduration = 0
        transitions = [{ from = 'one', to = 'two', when = 'finished' }, { from = 'two', to = 'one', exit_time = 1 }]";
    assert_rates_agree(graph, 3, |_| (), 0.0, 18.0);
    assert_eq!(at_every_rate(graph, 3, |_| ())[0].0, [&["first", "last"].repeat(6)[..], &["first"]].concat());
}

#[test]
fn each_kind_of_condition_opens_at_its_own_moment() {
    // `b` is a cycle of 0.8 s at 2 m/s, and `c` goes at 3 m/s.
    let cases: [(&str, f64); 8] = [
        ("when = 'time >= 0.33'", 0.33),
        ("exit_time = 1", 0.8),
        ("when = 'progress > 1.3'", 1.04),
        ("when = 'phase >= 1'", 0.8),
        ("when = 'remaining <= 0'", 0.8),
        ("when = 'remaining < 0.013'", 0.787),
        ("when = 'phase > 0.41 && phase < 0.411'", 0.328),
        ("when = 'time > 0.1 && phase < 0.01'", 0.8),
    ];
    for (keys, moment) in cases {
        let graph = format!(
            "states = {{ one = 'b', two = 'c' }}\ntransitions = [{{ from = 'one', to = 'two', duration = 0, {keys} }}]"
        );
        assert_rates_agree(&graph, 2, |_| (), 2.0 - moment, 2.0 * moment + 3.0 * (2.0 - moment));
    }
}

#[test]
fn every_kind_of_fade_travels_as_far_at_any_rate() {
    for fade in ["fade = 'smooth'", "curve = 'linear'", "fade = 'inertialize'", "fade = 'dead'"] {
        let graph = format!(
            "states = {{ one = 'a', two = 'c' }}\nduration = 0.23\n{fade}
             transitions = [{{ from = 'one', to = 'two', when = 'time >= 0.31' }}]"
        );
        // The speed goes from 1 to 3 m/s, as if at once in the middle of the fade.
        assert_rates_agree(&graph, 1, |_| (), 0.69, 0.425 + 3.0 * 0.575);
    }
}

#[test]
fn a_smoothed_parameter_opens_a_transition_and_moves_the_root_the_same_at_any_rate() {
    let parameter = "parameters.x = { type = 'float', smoothing = 0.3 }";
    let start = |actor: &mut Actor| _ = actor.set("x", 1.0);
    let machine = format!(
        "states = {{ one = 'a', two = 'c' }}\n{parameter}
         transitions = [{{ from = 'one', to = 'two', when = 'x > 0.9', duration = 0 }}]"
    );
    assert_rates_agree(&machine, 1, start, 0.7, 0.3 + 3.0 * 0.7);
    // A critically damped spring lags by 2 / frequency, and covers nine tenths at 3.8897 / frequency.
    let blend = format!("select = [{{ blend = ['a', 'c'], by = 'x', sync = false }}]\nby = 0\n{parameter}");
    assert_rates_agree(&blend, 2, start, 2.0, 6.0 - 2.0 * 2.0 * 0.3 / 3.8897);
}

#[test]
fn transitions_that_never_rest_take_bounded_work() {
    let graph = "states = { one = 'a', two = 'b' }\nfade = 'inertialize'
        transitions = [{ from = 'one', to = 'two', when = 'time > 0' }, { from = 'two', to = 'one', when = 'time > 0' }]";
    with_gauges(graph, |actor| {
        assert!((1..=33).contains(&actor.frames(3).world.stats().transitions_started));
        assert!(actor.step(1e300).pose().iter().all(|matrix| matrix.is_finite()));
    });
}

#[test]
fn a_timer_is_right_to_a_frame_after_ten_hours() {
    let graph = "states = { one = 'a', two = 'b' }\ntransitions = [{ from = 'one', to = 'two', when = 'time >= 36000' }]";
    let bytes = bake_graph(&gauges(), graph);
    with_actor(&bytes, |actor| {
        actor.step(35_900.0);
        for _ in 0..100 * 144 - 1 {
            actor.world.advance(1.0 / 144.0, &mut CallingThread).unwrap();
        }
        assert_eq!(actor.state("root"), "one");
        assert_eq!(actor.step(2.0 / 144.0).state("root"), "two");
        assert_near(actor.current("root").unwrap().time.into(), 1.0 / 144.0, 1e-5);
    });
}

#[test]
fn applied_root_motion_drifts_less_than_a_millimetre_in_a_kilometre() {
    for turn_rate in [0.0, 1.0 / 256.0] {
        let mut character: Character = gauges();
        character.clips[0].motion.velocity = Some(DVec3::Z * 1.25);
        character.clips[0].motion.root =
            Some(Track::linear(&[0.0, 1.0][..], vec![DVec4::ZERO, DVec4::W * turn_rate]));
        let bytes = baked(&character);
        let pack = sinew_runtime::Pack::open(&bytes).unwrap();
        let mut crowd = sinew_runtime::CrowdDef::new(&pack, 1);
        crowd.root_motion = RootMotionMode::Apply;
        with_world(&WorldDef::new(&[crowd]), |world, _| {
            let id = world.spawn(0).unwrap();
            world.set_layers(id, &[Layer::blend(0, 1.0)]).unwrap();
            for frame in 0..800 * 60 {
                world.advance(FRAME, &mut CallingThread).unwrap();
                // A host that sets the height leaves the rest exact.
                let mut transform = world.transform(id).unwrap();
                transform.0[1][3] = (frame % 2) as f32;
                world.set_transform(id, transform).unwrap();
            }
            let expected = pack.clip(0).unwrap().motion().root_delta(0.0, 800.0).translation;
            let place: DVec3 = sinew_tests::reference::matrix(&world.transform(id).unwrap()).translation;
            assert_near(place.with_y(0.0).distance(expected.into()), 0.0, 1e-3);
        });
    }
}

const TIMED: &str = "states = { one = 'a', two = 'c', three = 'b' }\nduration = 0.4
    transitions = [{ from = 'one', to = 'two', when = 'time >= 0.2' }, { from = 'two', to = 'three', when = 'time >= 1' }]
    parameters.rate = { type = 'float', default = 1 }";

#[test]
fn a_speed_and_a_time_scale_govern_fades_timers_and_inertialization() {
    for fade in ["smooth", "inertialize", "dead"] {
        let graph = format!("{TIMED}\nfade = '{fade}'");
        let trace = |graph: &str, seconds: f64, start: &dyn Fn(&mut Actor)| {
            let mut trace: Vec<DVec3> = Vec::new();
            with_actor(&bake_graph(&travellers(), graph), |actor| {
                start(actor);
                for _ in 0..30 {
                    trace.extend([
                        actor.step(seconds).joint("a"),
                        actor.joint("b"),
                        actor.transform().translation,
                    ]);
                }
            });
            trace
        };
        let expected: Vec<DVec3> = trace(&graph, 0.05, &|_| ());
        for actual in [
            trace(&format!("speed = 'rate'\n{graph}"), 0.1, &|actor| _ = actor.set("rate", 0.5)),
            trace(&format!("speed = 2\n{graph}"), 0.025, &|_| ()),
            trace(&graph, 0.2, &|actor| actor.world.set_time_scale(actor.id, 0.25).unwrap()),
        ] {
            actual.iter().zip(&expected).for_each(|(a, b)| assert_near(a.distance(*b), 0.0, 4.0 * CLOSE));
        }

        let freezes: [fn(&mut Actor); 2] =
            [|actor| _ = actor.set("rate", 0.0), |actor| actor.world.set_time_scale(actor.id, 0.0).unwrap()];
        for freeze in freezes {
            with_actor(&bake_graph(&travellers(), &format!("speed = 'rate'\n{graph}")), |actor| {
                let before = (actor.frames(15).pose(), actor.transform(), actor.current("root"));
                freeze(actor);
                let after = (actor.frames(90).pose(), actor.transform(), actor.current("root"));
                assert_eq!(after, before);
            });
        }
    }
}

#[test]
fn a_time_scale_slows_direct_layers_and_refuses_nonsense() {
    with_actor(&baked(&gauges()), |actor| {
        actor.world.set_layers(actor.id, &[Layer::blend(2, 1.0)]).unwrap();
        actor.world.set_time_scale(actor.id, 0.5).unwrap();
        for bad in [-1.0, f32::NAN, 1e4] {
            actor.world.set_time_scale(actor.id, bad).unwrap_err();
        }
        assert_near(actor.step(1.0).time("c"), 0.5, CLOSE);
    });
}
