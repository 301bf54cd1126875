//! Ranges, payloads, states' events, footsteps and curves from the rig file.

use proptest::prelude::*;
use sinew_runtime::{Ending, EventKind};
use sinew_tests::graphs::*;
use sinew_tests::seeded;
use sinew_tools::profile::Random;

use super::*;

const RIG: &str = "[clips]
    idle = { loop = true, curves.guard = 1 }
    walk = { loop = true, velocity = 'feet', markers = 'feet', events = ['feet', { name = 'stride', times = [0.1, 0.4] }] }
    run = { loop = true, velocity = 'feet', markers = 'feet', events = ['feet', { name = 'stride', times = [0.1, 0.3] }] }
    [clips.wave]
    curves.guard = [[0, 0], [1, 0.5]]
    events = [
        { name = 'hit', times = [0.3, 0.6], value = [25, 2], text = 'slash' },
        { name = 'sound', time = 0.2, text = 'swish' },
        { name = 'sound', time = 0.2, text = 'grunt' },
    ]
    [graph]
    base = 'movement'
    layers = [{ slot = 'action', mask = 'upper_body' }]
    parameters = { speed = 'float', again = 'trigger' }
    [graph.nodes.movement]
    events = true
    states = { standing = 'idle', moving = { space = ['walk', 'run'], by = 'speed' } }
    transitions = [
        { from = 'standing', to = 'moving', when = 'speed > 0' },
        { from = 'moving', to = 'standing', when = 'speed == 0' },
        { from = 'standing', to = 'standing', when = 'again' },
    ]";

fn kinds(actor: &Actor) -> Vec<EventKind> {
    actor.world.events().map(|event| event.kind).collect()
}

#[test]
fn a_range_carries_its_payload_and_ends_however_its_clip_does() {
    let [end, cut_short] = [false, true].map(|is_interrupted| EventKind::End { is_interrupted });
    with_open(
        leaked(humanoid(RIG)),
        |_| {},
        |actor| {
            play(actor.step(0.0), "wave", at_once);
            let events = Vec::from_iter(actor.step(0.4).world.events());
            let told =
                Vec::from_iter(events.iter().map(|it| (it.kind, actor.world.event_text(it), it.values[0])));
            assert_eq!(
                told,
                [
                    (EventKind::Moment, "swish", 0.0),
                    (EventKind::Moment, "grunt", 0.0),
                    (EventKind::Begin, "slash", 25.0)
                ]
            );
            assert_eq!(kinds(actor.step(0.3)), [end]);

            let ticket: u32 = play(actor, "wave", |it| it.start = 0.4);
            assert_eq!(
                kinds(actor.step(FRAME)),
                [EventKind::Interrupted { slot: 0, ticket: ticket - 1 }, EventKind::Begin]
            );
            play(actor, "wave", |it| it.start = 0.4);
            assert_eq!(kinds(actor.step(FRAME))[1..], [cut_short, EventKind::Begin]);
            actor.world.despawn(actor.id).unwrap();
            let last = Vec::from_iter(
                actor.step(FRAME).world.events().map(|it| (it.character, it.kind, it.values[0])),
            );
            assert_eq!(last, [(actor.id, cut_short, 25.0)]);
            assert_eq!(kinds(actor.step(FRAME)), []);
        },
    );
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn beginnings_and_ends_alternate_whatever_the_game_does(seed: u64, max_events in 1_u32..30) {
        with_open(leaked(humanoid(RIG)), |crowd| crowd.max_events = max_events + 40, |actor| {
            let (mut random, mut open, mut begun) = (Random(seed), std::collections::BTreeMap::new(), 0);
            for frame in 0..=400 {
                match (random.between(0.0, 30.0) as u32, random.between(0.0, 1.0)) {
                    _ if frame == 400 => actor.world.despawn(actor.id).unwrap(),
                    (0, draw) => _ = actor.set("speed", (4.0 * draw as f32 - 1.0).max(0.0)),
                    (1, draw) => _ = play(actor, "wave", |it| (it.start, it.ending) = (0.5 * draw, Ending::Loop)),
                    (2, draw) => _ = play(actor, "wave", |it| (it.start, it.rate) = (draw, -1.0)),
                    (3, _) => actor.world.stop(actor.id, 0, 0.1).unwrap(),
                    (4, draw) => _ = actor.world.seek(actor.id, 0, draw),
                    _ => {}
                }
                for event in actor.step(random.between(0.0, 0.1)).world.events() {
                    let count: &mut i32 = open.entry(event.name).or_default();
                    *count += i32::from(event.kind == EventKind::Begin) - i32::from(matches!(event.kind, EventKind::End { .. }));
                    begun += usize::from(event.kind == EventKind::Begin);
                    assert!((0..=2).contains(count), "{event:?}");
                }
            }
            assert!(begun > 3 && open.values().all(|&count| count == 0), "{open:?}");
        });
    }
}

#[test]
fn blended_gaits_share_their_footsteps_and_their_ranges() {
    with_open(
        leaked(humanoid(RIG)),
        |_| {},
        |actor| {
            actor.set("speed", 2.0).frames(30);
            let events =
                Vec::from_iter((0..600).flat_map(|_| Vec::from_iter(actor.step(FRAME).world.events())));
            let count = |name: &str| {
                events.iter().filter(|it| actor.world.event_name(0, it.name) == Some(name)).count()
            };
            let steps: usize = count("LeftFoot");
            assert!(
                (10..15).contains(&steps)
                    && count("RightFoot").abs_diff(steps) <= 1
                    && count("stride").abs_diff(2 * steps) <= 2
            );
        },
    );
}

#[test]
fn states_report_and_the_last_transition_is_known() {
    with_open(
        leaked(humanoid(RIG)),
        |_| {},
        |actor| {
            let node: usize = actor.graph().find_node("movement").unwrap();
            let (enter, leave) =
                (|state| EventKind::Enter { node, state }, |state| EventKind::Leave { node, state });
            assert_eq!(
                (kinds(actor.step(FRAME)), actor.world.last_transition(actor.id, node)),
                (vec![enter(0)], Ok(None))
            );
            assert_eq!(kinds(actor.set("again", true).step(0.5)), [leave(0), enter(0)]);
            assert_eq!(kinds(actor.set("speed", 1.0).step(1e-3))[..2], [leave(0), enter(1)]);
            actor.step(0.5);
            let taken = actor.world.last_transition(actor.id, node).unwrap().unwrap();
            assert_eq!((taken.from, taken.to, taken.condition), (Some(0), 1, "speed > 0"));
            assert_near(taken.seconds_ago, 0.501, 1e-6);
        },
    );
}

#[test]
fn curves_come_from_the_rig_file() {
    let text: String = RIG.replace(", mask = 'upper_body'", "");
    with_open(
        leaked(humanoid(&text)),
        |_| {},
        |actor| {
            let guard: usize = actor.pack().skeleton().find_curve("guard").unwrap();
            actor.step(0.1);
            assert_eq!(actor.world.curves(actor.id).unwrap()[guard], 1.0);
            play(actor, "wave", at_once);
            actor.step(0.5);
            assert_near(actor.world.curves(actor.id).unwrap()[guard].into(), 0.25, 2e-3);
        },
    );
}
