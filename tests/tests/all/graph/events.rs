//! Which events fire when clips blend, states are cancelled, and room runs out.

use proptest::prelude::*;
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{CrowdDef, Pack, WorldDef};
use sinew_tests::fixture::with_world;
use sinew_tests::graphs::*;
use sinew_tests::seeded;
use sinew_tools::profile::Random;
use sinew_tools::source::Character;

/// `a`, `b` and `d` are gaits whose footsteps lie a little apart, on both sides of the seam. `c` has none.
fn gaits(names: [&str; 2]) -> Character {
    let mut character: Character = gauges();
    for (clip, phases) in [(0, [0.0, 0.5]), (1, [0.97, 0.54]), (3, [0.05, 0.47])] {
        let duration: f64 = character.clips[clip].duration;
        character.clips[clip].motion.events =
            moments(&[0, 1].map(|foot| (names[foot], phases[foot] * duration)));
    }
    character.clips[4].motion.events = moments(&[("strike", 0.5), ("swish", 0.5)]);
    character.clips[4].motion.events[1].when_cancelled = true;
    character
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn each_footfall_fires_once_however_the_weights_jump(
        seed: u64,
        names in prop::sample::select(&[["left", "right"], ["step", "step"]][..]),
        step in prop::sample::select(&[FRAME, 0.004, 0.05, 0.9][..]),
    ) {
        let graph = "blend = [{ play = 'a', weight = 'x' }, { play = 'b', weight = 'y' }, { play = 'd', weight = 'z' }]
            start = 0.25\nparameters = { x = 'float', y = 'float', z = 'float' }";
        with_actor(&bake_graph(&gaits(names), graph), |actor| {
            let (random, mut fired, mut cycles, mut phase) = (&mut Random(seed), Vec::new(), 0.0, 0.25);
            for frame in 0.. {
                let weights = ["x", "y", "z"].map(|name| (name, random.between(0.01, 1.0) as f32));
                weights.into_iter().for_each(|(name, weight)| _ = actor.set(name, weight));
                fired.extend(actor.step(step).events());
                actor.world.events().for_each(|event| assert_near(event.weight.into(), 1.0, 1e-5));
                let [x, y, z] = weights.map(|(_, weight)| f64::from(weight));
                cycles += step * (x + y + z) / (x + 0.8 * y + 0.5 * z);
                phase = (0.25 + cycles) % 0.5;
                if frame > 200 && (0.1..0.4).contains(&phase) {
                    break;
                }
            }
            assert_eq!(fired.len(), (2.0 * (0.25 + cycles)) as usize, "at a phase of {phase}");
        });
    }
}

#[test]
fn the_heaviest_clip_times_the_event_and_clips_without_it_add_no_weight() {
    let graph =
        "blend = [{ play = 'a', weight = 0.2 }, { play = 'b', weight = 0.3 }, { play = 'c', weight = 0.5 }]
        start = 0.25";
    with_actor(&bake_graph(&gaits(["left", "right"]), graph), |actor| {
        // A cycle takes 1.44 s. `a` has its step at a phase of 0.5, and `b` at 0.54.
        assert!(actor.step(0.27 * 1.44).events().is_empty());
        let events = Vec::from_iter(actor.step(0.04 * 1.44).world.events().map(|it| (it.clip, it.weight)));
        assert_eq!(events, [(1, 0.5)]);
    });
}

#[test]
fn a_mirrored_clips_left_step_is_the_others_right() {
    let mut character: Character = gaits(["step_left", "step_right"]);
    character.clips[0].motion.markers = character.clips[0].motion.events.clone();
    let graph = "blend = ['a', { play = 'a', mirror = true }]\nby = 0.4\nstart = 0.25";
    with_actor(&bake_graph(&character, graph), |actor| {
        let fired: Vec<&str> = (0..120).flat_map(|_| actor.step(FRAME).events()).collect();
        assert_eq!(fired, ["step_right", "step_left"].repeat(2));
    });
}

#[test]
fn a_cancelled_attack_does_not_strike_but_one_that_runs_its_course_does() {
    for (when, expected) in [("dodge", &["swish"][..]), ("time >= 0.45", &["strike", "swish"])] {
        let graph = format!(
            "states = {{ attack = 'once', rest = 'c' }}\nparameters.dodge = 'trigger'
             transitions = [{{ from = 'attack', to = 'rest', when = '{when}', duration = 0.3 }}]"
        );
        with_actor(&bake_graph(&gaits(["left", "right"]), &graph), |actor| {
            actor.step(0.45).set("dodge", true);
            assert_eq!(Vec::from_iter((0..30).flat_map(|_| actor.step(FRAME).events())), expected);
        });
    }
}

#[test]
fn a_full_list_loses_footsteps_before_strikes_and_a_default_one_loses_nothing() {
    let graph = "base = 'd'\nlayers = [{ play = 'once', mask = 'half' }]";
    let fired = |character: &Character, max_events: Option<u32>| {
        let bytes = bake_graph(character, graph);
        let pack = Pack::open(&bytes).unwrap();
        let mut crowd = CrowdDef::with_graph(&pack, 1);
        crowd.max_events = max_events.unwrap_or(crowd.max_events);
        with_world(&WorldDef::new(&[crowd]), |world, _| {
            let id = world.spawn(0).unwrap();
            world.advance(1.0, &mut CallingThread).unwrap();
            let names = world.events_of(id)?.map(|event| pack.event_name(event.name).unwrap());
            Ok::<_, sinew_runtime::Error>((Vec::from_iter(names).join(" "), world.events_dropped()))
        })
    };
    let mut character: Character = gaits(["left", "right"]);
    assert_eq!(fired(&character, None), Ok(("left right left right strike swish".into(), 0)));
    assert_eq!(fired(&character, Some(3)), Ok(("left strike swish".into(), 3)));
    character.clips[3].motion.events[1].priority = 1;
    assert_eq!(fired(&character, Some(3)), Ok(("right right strike".into(), 3)));
    assert!(fired(&character, Some(0)).unwrap_err().to_string().contains("max_events at 0"));
}
