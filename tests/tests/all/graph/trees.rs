//! Blend trees, layers, mirrors and parameters.

use glam::DAffine3;
use proptest::prelude::*;
use sinew_runtime::{ControlField, Error, Layer, Pack, Value, WorldDef};
use sinew_tests::fixture::{baked, matrix_error, random_character, with_world};
use sinew_tests::graphs::*;
use sinew_tests::seeded;
use sinew_tools::builtin;
use sinew_tools::edit::Mirror;

use super::CLOSE;

#[test]
fn nested_blends_multiply_and_inputs_without_weight_are_not_sampled() {
    let graph = r#"
        blend = [{ blend = ["a", "b"], by = "t", weight = "w" }, { play = "c", weight = "1 - w" }]
        parameters = { t = "float", w = "float" }"#;
    with_gauges(graph, |actor| {
        for (t, w, clips) in [(0.25, 0.6, 3), (0.0, 0.6, 2), (1.0, 1.0, 1), (0.5, 0.0, 1)] {
            actor.set("t", t).set("w", w).step(FRAME);
            let expected = [w * (1.0 - t), w * t, 1.0 - w].map(f64::from);
            ["a", "b", "c"]
                .iter()
                .zip(expected)
                .for_each(|(clip, weight)| assert_near(actor.weight(clip), weight, CLOSE));
            assert_eq!(actor.world.stats().clips_sampled, clips);
        }
    });
}

#[test]
fn weights_that_are_all_zero_negative_or_nan_give_the_rest_pose() {
    with_gauges(
        "blend = [{ play = 'a', weight = 'w' }, { play = 'b', weight = '0 / w' }]\nparameters.w = 'float'",
        |actor| {
            for weight in [0.0, -1.0] {
                assert_eq!(actor.set("w", weight).step(FRAME).pose(), [DAffine3::IDENTITY; 7]);
            }
        },
    );
}

#[test]
fn layers_inside_a_blend_keep_their_share() {
    let graph = r#"
        blend = [{ play = "dressed", weight = 1 }, { play = "c", weight = 2 }, { play = "dressed", weight = 1 }]
        nodes.dressed = { base = "a", layers = [{ play = "b", mask = "half" }, { play = "extra", weight = 0.4 }] }"#;
    with_gauges(graph, |actor| {
        actor.step(FRAME);
        for (index, (clip, weight)) in
            [(0, ("a", 0.25)), (1, ("b", 0.25)), (2, ("c", 0.5)), (6, ("extra", 0.2))]
        {
            assert_near(actor.weight(clip), weight, CLOSE);
            assert_near(actor.world.curves(actor.id).unwrap()[index].into(), weight, 2e-3);
        }
    });
}

#[test]
fn what_an_opaque_layer_covers_is_not_sampled_but_plays_on() {
    with_gauges("base = 'a'\nlayers = [{ play = 'b', weight = 'on' }]\nparameters.on = 'bool'", |actor| {
        actor.set("on", true).step(0.3);
        assert_eq!((actor.weight("a"), actor.world.stats().clips_sampled), (0.0, 1));
        assert_near(actor.set("on", false).step(0.1).time("a"), 0.4, CLOSE);
        assert_near(actor.set("on", true).step(0.1).time("b"), 0.1, CLOSE);
    });
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_graph_gives_the_pose_of_the_same_layers_set_directly(seed: u64, weight in 0.05_f32..0.95) {
        let character = random_character(seed, 21);
        let graph = r#"
            playback = "loop"
            parameters.w = "float"
            base = { blend = ["clip0", "clip1"], by = "w", sync = false }
            layers = [{ play = "clip2", mask = "soft" }, { play = "clip3", weight = "w" }, { play = "clip4", mask = "hard" }]"#;
        let mut results = Vec::new();
        with_actor(&bake_graph(&character, graph), |actor| {
            results.push((actor.set("w", weight).frames(17).pose(), actor.world.curves(actor.id).unwrap().to_vec()));
        });
        with_actor(&baked(&character), |actor| {
            let layers = [
                Layer::blend(0, 1.0 - weight),
                Layer::blend(1, weight),
                Layer::overlay(2, 1.0).masked(0),
                Layer::add(3, weight),
                Layer::add(4, 1.0).masked(1),
            ];
            actor.world.set_layers(actor.id, &layers).unwrap();
            let (pose, curves) = results.remove(0);
            assert_near(matrix_error(&pose, &actor.frames(17).pose()), 0.0, 1e-5);
            let direct = actor.world.curves(actor.id).unwrap();
            curves.iter().zip(direct).for_each(|(a, b)| assert_near((a - b).into(), 0.0, 1e-5));
        });
    }
}

#[test]
fn a_mirror_node_gives_the_mirrored_clip() {
    let mut character = builtin::character();
    character.clips.drain(..3);
    let skeleton = character.skeleton.clone();
    let image = Mirror::of(&skeleton).pose(&character.clips[0].sample(&skeleton, 0.5));
    let expected: Vec<DAffine3> = skeleton.local_to_model(&image.joints);
    with_actor(
        &bake_graph(&character, "play = 'wave'\nmirror = 'flip'\nparameters.flip = 'bool'"),
        |actor| {
            assert!(matrix_error(&actor.step(0.25).pose(), &expected) > 0.2);
            assert_near(matrix_error(&actor.set("flip", true).step(0.25).pose(), &expected), 0.0, 2e-3);
        },
    );
}

#[test]
fn expressions_follow_the_usual_precedence() {
    let cases = [
        ("1 + 2 * x - -1", 8.0),
        ("(1 + 2) * x / 2", 4.5),
        ("10 - x - 2", 5.0),
        ("clamp(x * 4, 0, 10) + min(x, 1) - max(abs(-x), 2)", 8.0),
        ("length(x, 4e0)", 5.0),
        ("x > 2 && !(x == 4) || x < 0 && x > 5", 1.0),
        ("not x < 2 and x != 2.5 and (x <= 3) == true", 1.0),
    ];
    for (expression, value) in cases {
        let samples = "[{ play = 'a', at = 0 }, { play = 'b', at = 10 }]";
        with_gauges(&format!("space = {samples}\nby = '{expression}'\nparameters.x = 'int'"), |actor| {
            assert_near(10.0 * actor.set("x", 3).step(FRAME).weight("b"), value, 10.0 * CLOSE);
        });
    }
}

#[test]
fn smoothing_covers_nine_tenths_in_its_time_at_any_step_and_then_arrives() {
    let graph = "blend = ['a', 'b']\nby = 't'\nparameters.t = { type = 'float', smoothing = 0.5 }";
    for steps in [1, 15, 120] {
        with_gauges(graph, |actor| {
            assert_near(actor.set("t", 1.0).step(FRAME).weight("b"), 1.0, CLOSE);
            actor.set("t", 0.0);
            (0..steps).for_each(|_| _ = actor.step(0.5 / f64::from(steps)));
            assert_near(actor.weight("b"), 0.1, CLOSE);
            assert_eq!(actor.frames(120).world.stats().clips_sampled, 1);
        });
    }
}

#[test]
fn parameters_are_set_in_bulk_or_not_at_all() {
    let bytes = bake_graph(
        &gauges(),
        "play = 'a'\nparameters = { f = 'float', i = 'int', b = 'bool', t = 'trigger' }",
    );
    let pack = Pack::open(&bytes).unwrap();
    with_world(&WorldDef::new(&[full_crowd(&pack, 3)]), |world, _| {
        let ids = [(); 3].map(|()| world.spawn(0).unwrap());
        world.set_parameters(&ids, 0, &[1.0, 2.0, 3.0]).unwrap();
        assert_eq!(
            world.set_parameters(&ids, 0, &[7.0, 8.0, f32::NAN]).unwrap_err().to_string(),
            "the parameter \"f\" can't be NaN or infinite"
        );
        assert_eq!(ids.map(|id| world.parameter(id, 0).unwrap()), [1.0, 2.0, 3.0].map(Value::Float));
        let refused =
            [(0, Value::Bool(true)), (1, 0.5.into()), (1, i32::MIN.into()), (2, 1.into()), (4, 0.5.into())];
        refused
            .into_iter()
            .for_each(|(parameter, value)| _ = world.set_parameter(ids[0], parameter, value).unwrap_err());
        world.set_parameters(&ids, 0, &[1.0, 2.0]).unwrap_err();

        let control = |n: u8| {
            [&[n % 2, n / 2][..], &f32::from(n).to_ne_bytes(), &(-i32::from(n)).to_ne_bytes()].concat()
        };
        let controls: Vec<u8> = (0..3).flat_map(control).collect();
        let fields =
            [(2, 0), (3, 1), (0, 2), (1, 6)].map(|(parameter, offset)| ControlField { parameter, offset });
        assert!(matches!(
            world.set_controls(&ids, &fields, &controls[..29], 10),
            Err(Error::ShortBuffer { .. })
        ));
        assert_eq!(world.parameter(ids[0], 0), Ok(Value::Float(1.0)));
        world.set_controls(&ids, &fields, &controls, 10).unwrap();
        let last = [0, 1, 2, 3].map(|parameter| world.parameter(ids[2], parameter).unwrap());
        assert_eq!(last, [2.0.into(), (-2).into(), false.into(), true.into()]);
    });
}
