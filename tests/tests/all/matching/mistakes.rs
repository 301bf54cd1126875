//! What is refused, and how.

use sinew_runtime::{CrowdDef, RootMotionMode, TrajectoryPoint, World, WorldDef};
use sinew_tests::actor::try_bake_actor;
use sinew_tests::graphs::with_actor;

use super::{USUAL, usual};

#[test]
fn a_mistake_in_the_rig_file_names_its_cause_and_its_line() {
    let cases = [
        ("match = 'wlaks'", "there is no clip named \"wlaks\""),
        ("match = 'wave'", "no clip of this node has root motion"),
        ("match = 'walks'\nleave_out = 'walks'", "no clip of this node has 0.3 s"),
        ("match = 'walks'\nleave_out = { clip = 'walks', times = [3, 1] }", "it ends before it starts"),
        ("match = 'walks'\nvelocity = 'x'", "expected two expressions"),
        ("match = 'walks'\nvelocity = ['x', 0]", "\"x\""),
        ("match = 'walks'\nfollow = 'date'", "did you mean \"data\""),
        ("match = 'walks'\nspeed = -1", "can't play in reverse"),
        ("match = 'walks'\ntags.a.clips = 'walks'", "nothing uses this tag"),
        ("match = 'walks'\nfeatures = { position = 'Hips' }", "need a trajectory"),
        ("match = 'walks'\nfeatures = { position = 'Hips', times = 1 }", "only the last has `times`"),
        (
            "match = 'walks'\nfeatures = [{ position = '*' }, { velocity = '*' }, { trajectory = 'facing' }]",
            "the limit is 64",
        ),
        (
            "match = 'walks'\nfeatures = [{ trajectory = 'facing' }, { trajectory = 'facing' }]",
            "listed twice",
        ),
        ("blend = ['walks', 'runs']\nby = 0.5\ndistance = 1", "`distance` needs one clip"),
        ("clip = 'wave'\nplayback = 'clamp'\ndistance = 1", "doesn't travel"),
    ];
    for (graph, expected) in cases {
        let message: String = try_bake_actor(&format!("[graph]\n{graph}")).expect_err(graph).to_string();
        assert!(message.contains(expected) && message.contains(" | "), "{graph}: {message}");
    }
}

#[test]
fn clips_and_tags_that_can_never_play_are_warned_of() {
    let rig = "[clips]\nwalks = {}\nblip = { take = 'runs', frames = [0, 5] }\n[graph]\nmatch = '*'\ntags.a = { clips = 'blip', require = true }";
    let warnings: String = try_bake_actor(rig).unwrap().warnings.iter().map(ToString::to_string).collect();
    assert!(
        warnings.contains("\"blip\" is shorter than 0.3 s") && warnings.contains("so it is ignored"),
        "{warnings}"
    );
}

#[test]
fn a_world_refuses_what_cant_work() {
    let pack = usual();
    let mut crowd = CrowdDef::with_graph(&pack, 1);
    crowd.root_motion = RootMotionMode::Off;
    assert!(World::memory_size(&WorldDef::new(&[crowd])).unwrap_err().to_string().contains("root motion"));
    with_actor(&USUAL, |actor| {
        let at = |seconds: f32| TrajectoryPoint { seconds, ..TrajectoryPoint::default() };
        for (points, expected) in [
            (&[at(0.0)][..], "from 2 to 8"),
            (&[at(1.0), at(1.0)], "ascend"),
            (&[at(0.0), at(f32::NAN)], "finite"),
        ] {
            assert!(actor.world.set_trajectory(actor.id, points).unwrap_err().to_string().contains(expected));
        }
        assert!(actor.world.match_status(actor.id, 0).unwrap_err().to_string().contains("doesn't match"));
    });
}
