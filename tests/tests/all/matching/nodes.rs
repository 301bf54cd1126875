//! A matching node among the others, and its tags.

use glam::dvec2;
use sinew_runtime::Play;
use sinew_tests::graphs::{assert_near, with_actor};

use super::{TAKES, USUAL, baked, place, playing, status, steer, step_ahead, velocity};

#[test]
fn tags_hold_it_to_some_clips_or_keep_it_from_them() {
    let tags = "tags.gentle = { clips = ['strolls', { clip = 'walks', times = [1, 5] }], require = 'flag' }\n\
        tags.mixed = { clips = 'mixed', forbid = 'velocity_z > 2' }";
    with_actor(&baked(&format!("{TAKES}\n{tags}")), |actor| {
        steer(actor, 0.0, 2.8);
        assert!((0..300).all(|_| playing(actor.frames(1)).0 != "mixed"));
        assert_eq!(playing(actor).0, "runs");
        actor.set("flag", true);
        for _ in 0..300 {
            let (name, clip) = playing(actor.frames(1));
            assert!(
                name == "strolls" || name == "walks" && (1.0..5.05).contains(&clip.time),
                "{name} {clip:?}"
            );
        }
    });
}

#[test]
fn tags_that_nothing_satisfies_are_ignored() {
    with_actor(
        &baked(&format!("{TAKES}\ntags.odd = {{ clips = 'runs', require = true, forbid = true }}")),
        |actor| {
            steer(actor, 1.3, 0.0);
            assert_near(velocity(actor.frames(150)).x, 1.3, 0.1);
            assert_ne!(playing(actor).0, "strolls");
        },
    );
}

#[test]
fn what_is_left_out_is_never_played() {
    with_actor(
        &baked(&format!("{TAKES}\nleave_out = ['jogs', {{ clip = 'runs', frames = [60, 300] }}]")),
        |actor| {
            for frame in 0..1500 {
                steer(
                    actor,
                    if frame / 200 % 2 == 0 { 2.0 } else { 0.0 },
                    if frame / 300 % 2 == 0 { 2.0 } else { 0.0 },
                );
                let (name, clip) = playing(actor.frames(1));
                assert!(
                    name != "jogs" && !(name == "runs" && clip.time > 2.0 && clip.time < 10.0),
                    "{name} {clip:?}"
                );
            }
        },
    );
}

#[test]
fn as_a_state_it_starts_at_the_speed_that_the_root_has() {
    let graph: String = format!(
        "states = {{ scripted = {{ clip = 'runs', start = 0.1 }}, free = 'movement' }}\nfade = 'inertialize'\nduration = 0.2\n\
         transitions = [{{ from = 'scripted', to = 'free', when = 'flag' }}]\n[graph.nodes.movement]\n{TAKES}"
    );
    with_actor(&baked(&graph), |actor| {
        let node: usize = actor.graph().find_node("movement").unwrap();
        steer(actor, 0.0, 2.8);
        assert_eq!(status(actor.frames(60), node), None);
        actor.set("flag", true);
        for _ in 0..60 {
            let step: f32 = step_ahead(actor.frames(1));
            assert_near(f64::from(step) * 60.0, 2.8, 0.3);
        }
        assert!(actor.world.match_status(actor.id, node).unwrap().is_some());
    });
}

#[test]
fn under_a_mirror_it_still_goes_where_it_is_asked() {
    // The takes turn only to the left.
    with_actor(&baked(&format!("{TAKES}\nmirrored = false\nmirror = true\nfollow = 'data'")), |actor| {
        steer(actor, -1.3, 0.0);
        assert!(velocity(actor.frames(120)).distance(dvec2(-1.3, 0.0)) < 0.3);
        assert!(playing(actor).1.mirrored);
    });
}

#[test]
fn mirror_images_supply_the_turns_that_the_takes_lack() {
    let ends = [1.0, -1.0].map(|side| {
        let mut end = None;
        with_actor(&baked(&format!("{TAKES}\nfollow = 'data'")), |actor| {
            steer(actor, 1.3 * side, 0.0);
            end = Some(place(actor.frames(180)));
        });
        end.unwrap()
    });
    assert!(ends[0].distance(ends[1] * dvec2(-1.0, 1.0)) < 0.3 && ends[0].x > 3.0, "{ends:?}");
}

#[test]
fn a_slot_takes_the_root_from_the_controller_and_gives_it_back() {
    with_actor(&USUAL, |actor| {
        steer(actor, 0.0, 1.3);
        let wave: usize = actor.frames(120).pack().find_clip("wave").unwrap();
        let mut play = Play::new(wave);
        play.ending = sinew_runtime::Ending::Hold;
        actor.world.play(actor.id, 0, &play).unwrap();
        assert!(velocity(actor.frames(30)).length() < 1e-6);
        actor.world.stop(actor.id, 0, 0.2).unwrap();
        let speeds = Vec::from_iter((0..120).map(|_| 60.0 * step_ahead(actor.frames(1))));
        assert!(speeds.iter().all(|&speed| speed < 1.7) && speeds[119] > 1.1, "{speeds:?}");
    });
}

#[test]
fn the_examples_in_the_manual_bake() {
    for page in [include_str!("../../../../docs/matching.md"), include_str!("../../../../docs/warping.md")] {
        let examples =
            Vec::from_iter(page.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()));
        assert_eq!(examples.len(), 2);
        for example in examples {
            let rig = sinew_tools::rig::parse(example, &Default::default()).unwrap();
            sinew_tests::fixture::baked(&rig.character);
        }
    }
}
