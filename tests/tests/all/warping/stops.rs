//! Distance matching.

use sinew_tests::actor::bake_actor;
use sinew_tests::graphs::{assert_near, with_actor};

fn graph(fade: &str, settings: &str) -> String {
    format!(
        "[graph]\nparameters = {{ to_mark = {{ type = 'float', default = 9 }}, from = 'float' }}\nfade = '{fade}'\nduration = 0.3\n\
         states = {{ going = {{ clip = 'walks', start = 0.1 }}, stopping = {{ clip = 'stop', distance = 'to_mark'{settings} }} }}\n\
         transitions = [{{ from = 'going', to = 'stopping', when = 'to_mark < from' }}]"
    )
}

#[test]
fn a_stop_ends_on_its_mark_from_near_and_from_beyond_its_own_length() {
    for (fade, settings) in [("smooth", ""), ("inertialize", ", mirror = true"), ("dead", ", speed = 1.5")] {
        let bytes = bake_actor(&graph(fade, settings));
        for (from, seconds) in [(0.1, 1.0 / 60.0), (0.45, 1.0 / 30.0), (1.2, 1.0 / 144.0), (3.0, 1.0 / 60.0)]
        {
            with_actor(&bytes, |actor| {
                let mark: f64 = f64::from(from) + 0.5;
                actor.set("from", from);
                for _ in 0..(5.0 / seconds) as usize {
                    let left: f64 = mark - actor.transform().translation.z;
                    assert!(left > -2e-3, "it has passed its mark by {left}");
                    actor.set("to_mark", left as f32).step(seconds);
                }
                assert!(
                    actor.transform().translation.distance(glam::DVec3::Z * mark) < 1e-3,
                    "{fade}, from {from}"
                );
            });
        }
    }
}

#[test]
fn it_starts_where_its_clip_has_that_far_to_go_and_needs_the_distance_only_once() {
    with_actor(&bake_actor(&graph("inertialize", "")), |actor| {
        let motion = actor.pack().clip(actor.pack().find_clip("stop").unwrap()).unwrap().motion();
        let (start, before) = (motion.time_at_distance_left(1.0), actor.frames(5).transform().translation.z);
        assert_near(motion.root_delta(start, 3.6 - 1e-9).translation[2], 1.0, 1e-3);
        actor.set("from", 2.0).set("to_mark", 1.0).frames(1);
        assert_near(actor.world.playing(actor.id).unwrap().next().unwrap().time, start + 1.0 / 60.0, 2e-3);
        assert_near(actor.frames(200).transform().translation.z - before, 1.0, 1e-3);
    });
}
