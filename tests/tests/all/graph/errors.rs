//! Mistakes in a graph, and damage to a baked one.

use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Pack, PackBuffer, WorldDef};
use sinew_tests::fixture::with_world;
use sinew_tests::graphs::*;
use sinew_tools::profile::Random;

use super::rollback::{BUSY, stir};

#[test]
fn each_mistake_is_an_error_with_its_line() {
    const MACHINE: &str =
        "parameters = { speed = 'float', go = 'bool' }\nstates = { one = 'a', two = 'b' }\n";
    let when = |condition: &str| {
        format!("{MACHINE}transitions = {{ from = 'one', to = 'two', when = '{condition}' }}")
    };
    let cases: Vec<(String, u32, &str)> = vec![
        ("play = 'onse'".into(), 3, "did you mean \"once\""),
        ("plai = 'a'".into(), 3, "did you mean \"play\""),
        ("play = 'a'\nclip = 'b'".into(), 4, "both"),
        ("speed = 2".into(), 2, "doesn't say what it plays"),
        (
            "play = 'x'\nnodes.x = 'y'\nnodes.y = { blend = ['a', 'x'], by = 0 }".into(),
            5,
            "cycle: x -> y -> x",
        ),
        ("play = 'a'\nnodes.unused = 'nowhere'".into(), 4, "no clip or node"),
        ("blend = ['a', 'b']".into(), 3, "no weight"),
        ("blend = [{ play = 'a', weight = -1 }]".into(), 3, "negative"),
        ("blend = ['a',\n'extra']\nby = 0".into(), 4, "can't be mixed"),
        ("play = 'extra'".into(), 2, "only additive"),
        ("base = 'a'\nlayers = [{ play = 'b', mask = 'halve' }]".into(), 4, "did you mean \"half\""),
        ("base = 'a'\nlayers = [{ play = 'b', mode = 'add' }]".into(), 4, "aren't additive"),
        (
            "by = [0, 0]\nspace = [{ play = 'a', at = [0, 1] },\n{ play = 'b', at = [-0.0, 1] }]".into(),
            5,
            "\"a\" and \"b\"",
        ),
        ("by = 0\nspace = [{ play = 'a', at = [0, 1] }]".into(), 4, "one number for each"),
        ("select = ['a']\nby = 0.5".into(), 4, "expected an int"),
        ("play = 'a'\nspeed = 'progress'".into(), 4, "only a transition"),
        ("play = 'a'\nparameters.time = 'float'".into(), 4, "meaning of its own"),
        ("play = 'a'\nparameters.go = { type = 'bool', smoothing = 1 }".into(), 4, "unknown key"),
        (format!("{MACHINE}entry = 'twoo'"), 5, "did you mean \"two\""),
        (format!("{MACHINE}curve = [0, 2, 1, 1]"), 5, "from 0 to 1"),
        (when("sped > 1"), 5, "did you mean \"speed\""),
        (when("speed"), 5, "expected true or false"),
        (when("go + 1 > 0"), 5, "expected a number"),
        (when("0 < speed < 1"), 5, "expected a number"),
        (when("speed = 1"), 5, "did you mean `==`"),
        (when("speed ≥ 1"), 5, "did you mean `>=`"),
        (when("(go"), 5, "expected `)`"),
        (when(""), 5, "found the end"),
        (when("speed > 1.2.3"), 5, "isn't a number"),
        (when(&"(".repeat(10_000)), 5, "nest only"),
        (when(&format!("0{} > 0", " + 1".repeat(200))), 5, "too long"),
    ];
    for (graph, line, words) in cases {
        let message: String =
            try_bake(&gauges(), &graph).err().unwrap_or_else(|| panic!("{graph} baked")).to_string();
        assert!(
            message.starts_with(&format!("line {line}: ")) && message.contains(words),
            "{graph}\ngave {message}"
        );
    }
}

#[test]
fn graphs_past_the_limits_are_refused() {
    let chain = |levels: usize, inputs: &str| {
        let node = |level: usize| {
            format!(
                "nodes.n{level} = {{ by = 0, select = [{}] }}\n",
                inputs.replace('@', &format!("'n{}'", level + 1))
            )
        };
        format!("play = 'n0'\nnodes.n{levels} = 'a'\n{}", String::from_iter((0..levels).map(node)))
    };
    with_gauges(&chain(30, "@"), |actor| assert_near(actor.step(0.5).time("a"), 0.5, 1e-3));
    let wide: String = format!("blend = [{}]", "{ play = 'a', weight = 1 },".repeat(256));
    for (graph, words) in [
        (chain(40, "@"), "nest only 32 deep"),
        (chain(25, "@, @"), "more than 65534"),
        (wide, "limit is 255"),
    ] {
        let message: String = try_bake(&gauges(), &graph).err().unwrap().to_string();
        assert!(message.starts_with("line ") && message.contains(words), "{message}");
    }
}

#[test]
fn what_can_never_play_is_a_warning() {
    let graph = "states.one = 'a'\nstates.two = 'b'\nstates.lost = 'c'\ntransitions = { from = '*', to = 'two' }\nnodes.spare = 'd'";
    let warnings =
        Vec::from_iter(try_bake(&gauges(), graph).unwrap().warnings.iter().map(ToString::to_string));
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].starts_with("line 5: no transition reaches the state \"lost\""));
    assert!(warnings[1].starts_with("line 7: nothing plays the node \"spare\""));
}

#[test]
fn markers_that_disagree_are_a_warning() {
    let mut character = gauges();
    character.clips[0].motion.markers = moments(&[("x", 0.1), ("y", 0.2), ("z", 0.3)]);
    character.clips[1].motion.markers = moments(&[("x", 0.1), ("z", 0.2), ("y", 0.3)]);
    let warnings = try_bake(&character, "blend = ['a', 'b']\nby = 0.5").unwrap().warnings;
    assert!(warnings[0].cause.contains("only \"x\" keeps them in step"), "{warnings:?}");
}

#[test]
fn a_damaged_graph_is_refused_or_runs_safely() {
    let (bytes, random) = (bake_graph(&super::rollback::lively(), BUSY), &mut Random(4));
    let sections =
        Pack::open(&bytes).unwrap().sections().iter().filter(|entry| b"GM".contains(&entry.tag.0[0]));
    let places: Vec<usize> =
        sections.flat_map(|entry| entry.offset as usize..(entry.offset + entry.size) as usize).collect();
    let (mut damaged, mut accepted) = (PackBuffer::zeroed(bytes.len()), 0);
    for &place in &places {
        damaged.copy_from_slice(&bytes);
        damaged[place] = [0xff, 0x7f, damaged[place].wrapping_add(1), damaged[place].wrapping_sub(1)]
            [random.between(0.0, 4.0) as usize];
        let Ok(pack) = Pack::open(&damaged) else { continue };
        let crowds = [full_crowd(&pack, 1)];
        with_world(&WorldDef::new(&crowds), |world, output| {
            let id = world.spawn(0).unwrap();
            for frame in 0..8 {
                stir(world, &[id], random, 0.6);
                world.update([0.05, 0.0, 3.7, -0.1][frame % 4], output, &mut CallingThread).unwrap();
            }
        });
        accepted += 1;
    }
    assert!(accepted > 100 && accepted < places.len(), "{accepted} of {}", places.len());
}
