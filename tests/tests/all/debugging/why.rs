//! The reasons for transitions, and for triggers that did nothing.

use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{CharacterId, CrowdDef, Play, World, WorldDef};
use sinew_tests::fixture::with_world;
use sinew_tools::why;

use super::{FRAME, HERO, baked};

const BODY: usize = 1;
const SPEED: usize = 0;
const GREET: usize = 1;
const TIRED: usize = 2;
const SPARE: usize = 3;

fn with_hero(text: &str, test: impl FnOnce(&mut World, CharacterId)) {
    with_world(&WorldDef::new(&[CrowdDef::with_graph(baked(text), 1)]), |world, _| {
        let id: CharacterId = world.spawn(0).unwrap();
        assert_eq!(run(world, id, 1), [""; 0]);
        test(world, id);
    });
}

fn run(world: &mut World, id: CharacterId, frames: usize) -> Vec<String> {
    let frame = |_| {
        let before: u64 = world.checksum();
        let reasons = why::reasons(world, id, FRAME).unwrap();
        assert_eq!(world.checksum(), before);
        world.advance(FRAME, &mut CallingThread).unwrap();
        reasons.into_iter().map(|reason| reason.text)
    };
    (0..frames).flat_map(frame).collect()
}

#[test]
fn a_transition_has_the_values_of_its_own_moment() {
    with_hero(HERO, |world, id| {
        world.set_parameter(id, GREET, true).unwrap();
        assert_eq!(
            run(world, id, 300),
            [
                "body: standing to waving, when `greet && !tired`, with greet set, tired = false",
                "body: waving to standing, at exit_time 1, with progress = 1"
            ]
        );
        world.set_parameter(id, SPEED, 2.0).unwrap();
        assert_eq!(
            run(world, id, 60),
            ["body: standing to walking, when `speed > 0.5`, with speed just over 0.5"]
        );
        world.set_state(id, BODY, 2).unwrap();
        assert_eq!(run(world, id, 3), ["body: the game sent it to waving"]);
    });
}

#[test]
fn a_trigger_that_did_nothing_says_why() {
    with_hero(HERO, |world, id| {
        world.set_parameter(id, SPARE, true).unwrap();
        assert_eq!(run(world, id, 2), ["spare did nothing: no transition reads it"]);
        world.set_parameter(id, TIRED, true).unwrap();
        world.set_parameter(id, GREET, true).unwrap();
        let shut = "greet did nothing: body goes from standing to waving when `greet && !tired`, but it is false, with greet set, tired = true";
        assert_eq!(run(world, id, 2), [shut]);
        world.set_parameter(id, SPEED, 1.0).unwrap();
        run(world, id, 60);
        world.set_parameter(id, GREET, true).unwrap();
        assert_eq!(
            run(world, id, 2),
            ["greet did nothing: body was in walking, and reads it only in standing"]
        );
        assert_eq!(
            why::exits(world, id, BODY, 1).unwrap(),
            ["walking to standing, when `speed < 0.2`: it is false, with speed = 1"]
        );
    });
}

#[test]
fn a_held_trigger_is_blamed_once_and_only_if_it_is_never_taken() {
    let text: String = HERO.replace("greet = 'trigger'", "greet = { type = 'trigger', hold = 0.2 }");
    with_hero(&text.replace("when = 'greet && !tired'", "when = 'greet', exit_time = 0.25"), |world, id| {
        world.set_parameter(id, GREET, true).unwrap();
        let said: Vec<String> = run(world, id, 20);
        assert!(said.len() == 1 && said[0].contains("but it is too early, with progress = 0.0"), "{said:?}");
        let quarter: f64 = 0.25 * world.clip(0, 0).unwrap().duration();
        run(world, id, (quarter / FRAME) as usize - 25);
        world.set_parameter(id, GREET, true).unwrap();
        let said: Vec<String> = run(world, id, 20);
        assert!(said.len() == 1 && said[0].starts_with("body: standing to waving"), "{said:?}");
    });
}

#[test]
fn a_node_weighs_what_its_clips_do() {
    with_hero(HERO, |world, id| {
        // The layers, the machine, its three states, and the slot.
        assert_eq!(world.node_weights(id).unwrap(), [1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        world.play(id, 0, &Play::new(2)).unwrap();
        run(world, id, 4);
        let (slot, weights) = (world.slot(id, 0).unwrap().unwrap().weight, world.node_weights(id).unwrap());
        let expected: [f32; 6] = [1.0, 1.0 - slot, 1.0 - slot, 0.0, 0.0, slot];
        assert!(slot > 0.2 && weights.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{weights:?}");
    });
}
