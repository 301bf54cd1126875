//! What a debugger can read of a graph.

use sinew_runtime::{Pack, PlayingClip};
use sinew_tests::graphs::*;
use sinew_tools::{bake, builtin};

fn playing(actor: &Actor) -> Vec<PlayingClip> {
    actor.world.playing(actor.id).unwrap().collect()
}

#[test]
fn the_weights_of_the_playing_clips_are_those_in_the_pose() {
    let graph = "
        blend = [{ play = 'covered', weight = 'x' }, { play = 'd', weight = '1 - x' }]
        parameters = { x = 'float', y = 'float' }
        [graph.nodes.covered]
        base = { blend = ['a', 'b'], by = 'y' }
        layers = [{ play = 'c', weight = 'y' }]";
    with_gauges(graph, |actor| {
        for (x, y) in [(1.0, 0.0), (0.7, 0.25), (0.2, 0.9), (0.5, 1.0), (0.0, 0.5)] {
            actor.set("x", x as f32).set("y", y as f32).step(FRAME);
            let expected =
                [("a", x * (1.0 - y) * (1.0 - y)), ("b", x * y * (1.0 - y)), ("c", x * y), ("d", 1.0 - x)];
            for (name, weight) in expected {
                let found =
                    playing(actor).into_iter().find(|it| Some(it.clip) == actor.pack().find_clip(name));
                assert_eq!(found.is_some(), weight > 0.0, "{name} at {x}, {y}");
                assert_near(found.map_or(0.0, |it| it.weight.into()), weight, 1e-6);
                assert_near(actor.weight(name), weight, super::CLOSE);
            }
        }
    });
}

#[test]
fn a_playing_clip_has_its_time_its_mask_and_its_mirror() {
    let text = "
        sources = ['builtin:humanoid']
        [mirror]
        [graph]
        base = 'walk'
        layers = [{ play = 'wave', mirror = true, mask = 'upper_body', weight = 0.5 }]";
    let rig = sinew_tools::rig::parse(text, &Default::default()).unwrap();
    with_actor(&bake::bake(&rig.character, &rig.options).unwrap().bytes, |actor| {
        let found: Vec<PlayingClip> = playing(actor.step(0.25));
        let parts: Vec<_> = found.iter().map(|it| (it.weight, it.mask, it.mirrored)).collect();
        assert_eq!(parts, [(1.0, None, false), (0.5, Some(0), true)]);
        assert_near(found[1].time, 0.25, 1e-6);
    });
}

#[test]
fn a_blend_space_gives_its_axes_samples_and_triangles() {
    let graph = "
        space = [{ play = 'a', at = [0, 0] }, { play = 'b', at = [2, 0] }, { play = 'line', at = [0, 1] }]
        by = ['y', 'x + 1']
        parameters = { x = 'float', y = 'float' }
        nodes.line = { space = [{ play = 'c', at = 1 }, { play = 'd', at = 3 }], by = 'x' }";
    with_gauges(graph, |actor| {
        let (graph, pack) = (actor.graph(), actor.pack());
        let [plane, line] =
            [0, graph.find_node("line").unwrap()].map(|node| graph.blend_space(node).unwrap());
        assert_eq!(Vec::from_iter(plane.axes()), [graph.find_parameter("y"), None]);
        assert_eq!(Vec::from_iter(plane.triangles()), [[0, 1, 2]]);
        let samples = Vec::from_iter(plane.samples().map(|it| (it.position, it.clip)));
        assert_eq!(
            samples,
            [([0.0, 0.0], pack.find_clip("a")), ([0.0, 1.0], None), ([2.0, 0.0], pack.find_clip("b"))]
        );
        assert_eq!(
            (Vec::from_iter(line.axes()), line.triangles().len()),
            (vec![graph.find_parameter("x")], 0)
        );
        assert!(
            graph.blend_space(plane.samples().next().unwrap().node).is_none()
                && graph.blend_space(99).is_none()
        );
    });
}

#[test]
fn a_mask_gives_the_weight_of_each_joint() {
    let character = builtin::character();
    let bytes = bake::bake(&character, &Default::default()).unwrap().bytes;
    let pack = Pack::open(&bytes).unwrap();
    let weight = |joint: usize| pack.mask(0).unwrap().joint_weight(pack.skeleton(), joint);
    for (joint, &expected) in character.masks[0].joints.iter().enumerate() {
        assert_eq!(weight(joint), Some(expected as f32));
    }
    assert_eq!(weight(character.skeleton.joints.len()), None);
}
