//! Slots, and overlays in mesh space.

use glam::{DQuat, DVec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Ending, Outcome, RootMotion};
use sinew_tests::fixture::matrix_error;
use sinew_tests::graphs::*;
use sinew_tools::source::{NextSection, Section};

use super::*;

const OVER_A: &str = "base = 'a'\nlayers = [{ slot = 'action' }]";

fn smoothstep(x: f64) -> f64 {
    x * x * (3.0 - 2.0 * x)
}

fn outcome(actor: &Actor, ticket: u32) -> Outcome {
    actor.world.outcome(actor.id, 0, ticket).unwrap()
}

#[test]
fn a_clip_fades_in_and_out_and_finishes_at_any_frame_rate() {
    for (text, rate) in
        [(OVER_A, 20), (OVER_A, 240), ("slot = 'action'\nbase = 'a'", 60), ("slot = 'action'", 60)]
    {
        with_gauges(text, |actor| {
            let ticket: u32 = play(actor, "once", |it| {
                (it.fade_in, it.fade_out, it.start, it.rate) = (0.4, 0.5, 0.22, 0.5)
            });
            for frame in 1..=2 * rate {
                let time: f64 = f64::from(frame) / f64::from(rate);
                let weight: f64 =
                    smoothstep((time / 0.4).min(1.0)) * smoothstep(((1.56 - time) / 0.5).clamp(0.0, 1.0));
                assert_near(actor.step(1.0 / f64::from(rate)).weight("once"), weight, CLOSE);
                assert_near(actor.joint("once").x, weight * (0.22 + 0.5 * time), CLOSE);
                assert_eq!(
                    outcome(actor, ticket),
                    if time < 1.56 { Outcome::Playing } else { Outcome::Finished }
                );
            }
        });
    }
}

#[test]
fn a_second_clip_interrupts_the_first_without_showing_the_base_and_a_third_is_smooth() {
    with_gauges(OVER_A, |actor| {
        let first: u32 = play(actor, "c", at_once);
        let second: u32 = play(actor.frames(6), "once", |it| it.fade_in = 0.4);
        assert_eq!(
            [first, second, 9].map(|it| outcome(actor, it)),
            [Outcome::Interrupted, Outcome::Playing, Outcome::Unknown]
        );
        assert_near(actor.step(0.1).weight("once"), smoothstep(0.25), CLOSE);
        assert_near(actor.weight("a"), 0.0, CLOSE);
        play(actor, "b", |it| it.ending = Ending::Loop);
        assert_near(actor.step(1e-3).weight("once"), smoothstep(0.25), 0.01);
        assert_near(actor.step(1.0).weight("b"), 1.0, CLOSE);
        actor.world.stop(actor.id, 0, 0.2).unwrap();
        assert_near(actor.step(0.1).weight("b"), 0.5, CLOSE);
    });
}

#[test]
fn masks_multiply_and_additive_clips_add() {
    with_gauges("base = 'a'\nlayers = [{ slot = 'action', mask = 'half' }]", |actor| {
        play(actor, "c", |it| (it.fade_in, it.mask) = (0.0, Some(0)));
        assert_near(actor.step(0.1).weight("c"), 0.25, CLOSE);
        assert_near(actor.world.curves(actor.id).unwrap()[2].into(), 0.25, CLOSE);
        play(actor, "extra", at_once);
        assert_near(actor.step(0.1).weight("extra"), 0.5, CLOSE);
        assert_near(actor.weight("a"), 1.0, CLOSE);
    });
    with_gauges("slot = 'action'", |actor| {
        assert!(actor.world.play(actor.id, 0, &Play::new(6)).unwrap_err().to_string().contains("is a layer"));
    });
}

#[test]
fn sections_loop_until_they_are_left_and_a_cinematic_scrubs() {
    let mut character: Character = gauges();
    let sections = [
        ("in", 0.0, NextSection::Following),
        ("hold", 0.5, NextSection::Named("hold".into())),
        ("out", 1.0, NextSection::End),
    ];
    character.clips[2].motion.sections =
        sections.map(|(name, start, next)| Section { name: name.into(), start, next }).into();
    character.clips[2].motion.events = moments(&[("loop", 0.5), ("left", 1.0)]);
    with_actor(&bake_graph(&character, OVER_A), |actor| {
        let ticket: u32 = play(actor, "c", at_once);
        assert_eq!(actor.step(1.7).events(), ["loop"; 3]);
        assert_near(actor.time("c"), 0.7, CLOSE);
        actor.world.set_next_section(actor.id, 0, 1, Some(2)).unwrap();
        assert_eq!(actor.step(0.5).events(), ["left"]);
        actor.world.jump(actor.id, 0, 0).unwrap();
        assert_near(actor.step(1e-3).time("c"), 1.2, 0.01);
        assert_near(actor.step(0.3).time("c"), 0.301, CLOSE);
        assert_eq!(outcome(actor.step(2.0), ticket), Outcome::Finished);

        play(actor, "c", |it| (it.fade_in, it.rate, it.ending) = (0.0, 0.0, Ending::Hold));
        for time in [1.9, 0.1, 2.0] {
            actor.world.seek(actor.id, 0, time).unwrap();
            actor.world.evaluate(actor.output, &mut CallingThread).unwrap();
            assert_near(actor.time("c"), time, CLOSE);
            assert!(actor.step(FRAME).events().is_empty());
        }
    });
}

#[test]
fn a_slot_that_is_not_shown_still_finishes_and_one_in_a_state_ends_it() {
    let text = "states = { busy = { slot = 'action' }, free = 'a' }
        transitions = [{ from = 'busy', to = 'free', when = 'finished', duration = 0 }]";
    with_gauges(text, |actor| {
        play(actor, "short", at_once);
        assert_eq!([actor.step(0.45).state("root"), actor.step(0.1).state("root")], ["busy", "free"]);
        let ticket: u32 = play(actor, "short", at_once);
        assert_eq!(outcome(actor.step(0.6), ticket), Outcome::Finished);
    });
}

#[test]
fn the_root_goes_where_it_was_predicted_to() {
    let pack = leaked(humanoid(
        "clips = { idle.loop = true, walk = { loop = true, velocity = 'feet' }, run = { loop = true, velocity = 'feet' } }
         [graph]
         base = { select = ['idle', 'walk'], by = 'speed > 0.5', fade = 'inertialize', duration = 0.4 }
         layers = [{ slot = 'action' }]
         parameters.speed = { type = 'float', smoothing = 0.5 }",
    ));
    with_open(
        pack,
        |_| {},
        |actor| {
            play(actor.frames(3).set("speed", 1.0), "run", |it| it.inertialize = true);
            let (mut path, before) = ([RootMotion::default(); 3], snapshot(actor));
            actor.world.predict_root(actor.id, &[0.1, 0.5, 2.0], &mut path).unwrap();
            assert!(snapshot(actor) == before && path[2].translation[2] > 3.0);
            for (step, frames) in path.iter().zip([6, 24, 90]) {
                assert_near(step.translation[2].into(), actor.frames(frames).transform().translation.z, 2e-3);
            }
        },
    );
}

#[test]
fn an_overlay_in_mesh_space_faces_its_own_way_whatever_the_hips_do() {
    let rig = |layer: &str| {
        format!(
            "masks.top.subtrees = ['Spine1']\n[graph]\nbase = 'run'\nlayers = [{{ play = 'idle', {layer} }}]"
        )
    };
    let turn = |actor: &mut Actor, joint: &str| {
        DQuat::from_mat3(&actor.pose()[actor.pack().skeleton().find_joint(joint).unwrap()].matrix3)
    };
    let [mut alone, mut local, mut mesh] = [(DQuat::IDENTITY, DVec3::ZERO); 3];
    for (layer, seen) in
        [("", &mut alone), ("mask = 'top'", &mut local), ("mask = 'top', mode = 'mesh_overlay'", &mut mesh)]
    {
        with_actor(&humanoid(&rig(layer)), |actor| {
            *seen = (turn(actor.step(0.2), "RightHand"), actor.joint("LeftFoot"))
        });
    }
    assert!(mesh.0.angle_between(alone.0) < 2e-3 && local.0.angle_between(alone.0) > 0.05);
    assert!(mesh.1.distance(local.1) < CLOSE);
}

#[test]
fn a_slot_survives_a_rollback_and_a_swap() {
    let [old, new] = [OVER_A, "base = 'b'\nlayers = [{ slot = 'other' }, { slot = 'action' }]"]
        .map(|it| leaked(bake_graph(&gauges(), it)));
    with_open(
        old,
        |_| {},
        |actor| {
            let ticket: u32 = play(actor, "c", |_| {});
            let saved: Vec<u8> = snapshot(actor.frames(5));
            let expected = actor.frames(25).pose();
            actor.world.restore(&saved).unwrap();
            assert_eq!(matrix_error(&actor.frames(25).pose(), &expected), 0.0);
            with_open(
                new,
                |_| {},
                |swapped| {
                    swapped.world.take_over(actor.world).unwrap();
                    assert_near(swapped.step(0.1).time("c"), 0.6, CLOSE);
                    assert_eq!(swapped.world.outcome(actor.id, 1, ticket), Ok(Outcome::Playing));
                },
            );
        },
    );
}
