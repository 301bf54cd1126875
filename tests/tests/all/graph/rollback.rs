//! Snapshots, pack swaps, and the same bits on any number of threads.

use glam::DVec3;
use sinew_runtime::jobs::{CallingThread, Executor, Pool};
use sinew_runtime::{CharacterId, Error, Layer, Matrix3x4, Pack, ParameterKind, Value, World, WorldDef};
use sinew_tests::fixture::{baked, with_world};
use sinew_tests::graphs::*;
use sinew_tools::profile::Random;
use sinew_tools::source::Character;

use super::CLOSE;

/// A graph with every kind of node and transition.
pub const BUSY: &str = r#"
    base = "body"
    layers = [
        { select = [{}, "short", "d"], by = "n", mask = "half", curve = [0.2, 0, 0.4, 1] },
        { play = "extra", weight = "flip", inertialize = 0.2, durations = "half" },
    ]
    mirror = "flip && n == 1"
    inertialize = 0.3
    [graph.parameters]
    x = { type = "float", range = [-1, 2], smoothing = 0.2 }
    n = { type = "int", range = [0, 2] }
    flip = "bool"
    go = { type = "trigger", hold = 0.1 }
    [graph.nodes.body]
    transitions = [
        { from = "*", to = "act", when = "go", fade = "inertialize", interruptible = false },
        { from = "act", to = "move", when = "remaining < 0.3", fade = "frozen" },
        { from = "move", to = "mix", when = "x > 1" },
        { from = "mix", to = "move", when = "x < 0.5 || time > 2" },
    ]
    states.move = { space = [{ play = "a", at = [0, 0] }, { play = "b", at = [1, 0] }, { play = "c", at = [0, 1] }], by = ["x", "n / 3"] }
    states.act = { blend = ["once", "short"], by = "x", speed = "1 + x" }
    states.mix = { blend = [{ play = "a", weight = "x" }, { play = "d", weight = 1, playback = "ping_pong" }] }"#;

/// The gauges, with markers, events and root motion.
pub fn lively() -> Character {
    let mut character: Character = gauges();
    for (index, clip) in character.clips.iter_mut().enumerate().take(6) {
        clip.motion.markers = moments(&[("left", 0.1), ("right", 0.3)]);
        clip.motion.events = moments(&[("tick", 0.05 * index as f64)]);
        clip.motion.velocity = Some(DVec3::new(0.3, 0.0, index as f64));
    }
    character
}

/// Changes each parameter of each character with this probability.
pub fn stir(world: &mut World, ids: &[CharacterId], random: &mut Random, chance: f64) {
    for &id in ids {
        for (index, parameter) in
            world.pack(0).unwrap().graph().into_iter().flat_map(|graph| graph.parameters()).enumerate()
        {
            let number: f64 =
                random.between(parameter.range[0].into(), parameter.range[1].into()).clamp(-1e6, 1e6);
            let value = match parameter.kind {
                ParameterKind::Float => Value::Float(number as f32),
                ParameterKind::Int => Value::Int(number.round() as i32),
                _ => Value::Bool(number > 0.5),
            };
            if random.between(0.0, 1.0) < chance {
                world.set_parameter(id, index, value).unwrap();
            }
        }
    }
}

/// All that some frames give, with characters coming and going.
fn play(world: &mut World, output: &mut [u8], executor: &mut dyn Executor, seed: u64) -> Vec<u8> {
    let (random, mut log) = (&mut Random(seed), Vec::new());
    for frame in 0..40 {
        let ids: Vec<CharacterId> = world.characters().collect();
        stir(world, &ids, random, 0.05);
        if frame % 8 == 3 {
            world.despawn(ids[frame % ids.len()]).unwrap();
            log.extend(bytemuck::bytes_of(&world.spawn(0).unwrap()));
        }
        world.update(random.between(0.0, 0.04), output, executor).unwrap();
        log.extend(&*output);
        log.extend(format!("{:?} {:?}", Vec::from_iter(world.events()), world.stats()).bytes());
        log.extend(bytemuck::cast_slice(world.root_motions(0).unwrap()));
        world.characters().for_each(|id| log.extend(bytemuck::cast_slice(world.curves(id).unwrap())));
    }
    log
}

fn with_crowd<R>(bytes: &[u8], workers: u32, test: impl FnOnce(&mut World, &mut [u8]) -> R) -> R {
    let pack = Pack::open(bytes).unwrap();
    let mut crowds = [full_crowd(&pack, 50)];
    crowds[0].max_transitions = 12;
    let mut def = WorldDef::new(&crowds);
    (def.max_workers, def.max_attachments) = (workers, 2);
    with_world(&def, |world, output| {
        let ids = [(); 50].map(|()| world.spawn(0).unwrap());
        world.attach(ids[45], ids[40], 1, Matrix3x4::IDENTITY).unwrap();
        test(world, output)
    })
}

fn snapshot(world: &World) -> Vec<u8> {
    let mut bytes = vec![0; world.snapshot_size()];
    let len: usize = world.snapshot(&mut bytes).unwrap();
    bytes[..len].to_vec()
}

#[test]
fn threads_change_no_bit_even_with_a_full_pool() {
    let bytes = bake_graph(&lively(), BUSY);
    let [one, three] = [1, 3].map(|threads| {
        with_crowd(&bytes, threads, |world, output| {
            play(world, output, &mut Pool::new(threads as usize).unwrap(), 1)
        })
    });
    assert!(one == three);
    assert!(String::from_utf8_lossy(&one).contains("transitions_cut: 1"), "the pool never filled");
}

#[test]
fn replaying_from_a_snapshot_gives_the_same_bits_here_and_in_another_world() {
    let bytes = bake_graph(&lively(), BUSY);
    with_crowd(&bytes, 1, |world, output| {
        play(world, output, &mut CallingThread, 1);
        assert!(world.characters().any(|id| world.is_inertializing(id).unwrap()));
        let saved: Vec<u8> = snapshot(world);
        let (first, end) = (play(world, output, &mut CallingThread, 2), snapshot(world));
        let replay = |world: &mut World, output: &mut [u8]| {
            world.restore(&saved).unwrap();
            assert!(
                snapshot(world) == saved
                    && play(world, output, &mut CallingThread, 2) == first
                    && snapshot(world) == end
            );
        };
        replay(world, output);
        with_crowd(&bytes, 4, replay);
    });
}

#[test]
fn one_character_can_be_rolled_back_in_mid_transition() {
    with_actor(&bake_graph(&lively(), BUSY), |actor| {
        actor.frames(10).set("go", true).frames(3);
        let mut saved = vec![0; actor.world.character_snapshot_size(0).unwrap()];
        actor.world.snapshot_character(actor.id, &mut saved).unwrap();
        let future = |actor: &mut Actor| {
            [1, 2, 60].map(|frames| (actor.set("n", 1).frames(frames).pose(), actor.transform()))
        };
        let first = future(actor);
        actor.world.restore_character(actor.id, &saved).unwrap();
        assert_eq!(future(actor), first);
    });
}

#[test]
fn a_snapshot_that_is_foreign_short_or_damaged_is_refused_and_changes_nothing() {
    let foreign: Vec<u8> =
        with_crowd(&bake_graph(&lively(), &BUSY.replace("0.3", "0.4")), 1, |world, _| snapshot(world));
    with_crowd(&bake_graph(&lively(), BUSY), 1, |world, output| {
        let own: Vec<u8> = snapshot(world);
        play(world, output, &mut CallingThread, 1);
        let before: Vec<u8> = snapshot(world);
        assert_eq!(world.restore(&foreign), Err(Error::Invalid("the snapshot is from another pack")));
        let id: CharacterId = world.characters().next().unwrap();
        world.restore_character(id, &own).unwrap_err();
        for at in (0..48).chain([own.len() / 2, own.len() - 1]) {
            let mut damaged: Vec<u8> = own.clone();
            damaged[at] ^= 4;
            assert!(world.restore(&damaged).is_err() && world.restore(&own[..at]).is_err(), "byte {at}");
        }
        assert!(matches!(world.snapshot(&mut [0; 100]), Err(Error::ShortBuffer { .. })));
        assert!(snapshot(world) == before);
    });
}

#[test]
fn a_swapped_pack_keeps_what_has_the_same_name() {
    let old = "states = { idle = 'c', gone = 'd', work = { blend = ['a', 'b'], by = 't' } }\nduration = 0\n\
        transitions = { from = '*', to = 'work', when = 'go' }\nparameters = { go = 'trigger', t = 'float' }";
    let new = "base = { name = 'root', states = { rest = 'once', work = { blend = ['a', 'b'], by = 't' } } }\nname = 'all'\n\
        layers = [{ play = 'extra', weight = 'more' }]\n\
        parameters = { more = { type = 'float', default = 0.5 }, t = { type = 'float', smoothing = 1 } }";
    let mut character: Character = gauges();
    character.clips.reverse();
    let new = bake_graph(&character, new);
    with_gauges(old, |before| {
        let time: f64 = before.set("t", 0.25).frames(5).set("go", true).step(0.4).time("a");
        with_actor(&new, |after| {
            after.world.take_over(before.world).unwrap();
            assert_eq!((after.id, after.step(0.0).state("root")), (before.id, "work"));
            [(after.time("a"), time), (after.weight("b"), 0.25), (after.weight("extra"), 0.5)]
                .into_iter()
                .for_each(|(a, b)| assert_near(a, b, CLOSE));
        });
    });
    character.clips.remove(4);
    with_actor(&baked(&gauges()), |before| {
        before
            .world
            .set_layers(before.id, &[Layer::blend(2, 1.0), Layer::blend(1, 1.0).at_time(0.3)])
            .unwrap();
        with_actor(&baked(&character), |after| {
            after.world.take_over(before.world).unwrap();
            assert_eq!(
                Vec::from_iter(after.world.layers(after.id).unwrap()),
                [Layer::blend(4, 1.0).at_time(0.3)]
            );
        });
    });
}

#[test]
fn frames_and_snapshots_allocate_nothing() {
    with_crowd(&bake_graph(&lively(), BUSY), 1, |world, output| {
        let (ids, mut saved) = (Vec::from_iter(world.characters()), vec![0; world.snapshot_size()]);
        let counted = allocation_counter::measure(|| {
            for frame in 0..30 {
                stir(world, &ids, &mut Random(frame), 0.1);
                world.update(FRAME, output, &mut CallingThread).unwrap();
                world.snapshot(&mut saved).and_then(|_| world.restore(&saved)).unwrap();
            }
        });
        assert_eq!(counted.count_total, 0);
    });
}
