//! State machines, select nodes and cross-fades.

use sinew_tests::graphs::*;

use super::CLOSE;

fn two_states(keys: &str) -> String {
    format!(
        "states = {{ first = 'c', second = 'a' }}
         transitions = [{{ from = 'first', to = 'second', when = 'go' }}, {{ from = 'second', to = 'first', when = '!go' }}]
         parameters.go = 'bool'
         duration = 0.4
         {keys}"
    )
}

#[test]
fn a_cross_fade_follows_its_curve() {
    // The Bézier curve passes through (0.25, 0.578125) a quarter of the way along.
    let third: f64 = 1.0 / 3.0;
    let bezier = format!("[{third}, 1, {}, 1]", 2.0 * third);
    for (curve, weight) in
        [("'linear'", 0.25), ("'ease'", 0.15625), (&bezier, 0.578125), ("[1, 1, 0, 0]", 0.25)]
    {
        with_gauges(&two_states(&format!("curve = {curve}")), |actor| {
            actor.step(0.2).set("go", true).step(0.1);
            assert_near(actor.weight("a"), weight, CLOSE);
            assert_near(actor.weight("c"), 1.0 - weight, CLOSE);
            let current = actor.current("root").unwrap();
            assert_eq!((current.state, current.previous), (1, Some(0)));
            assert_near(current.weight.into(), weight, 1e-5);
            assert_eq!(actor.step(0.31).world.stats().clips_sampled, 1);
        });
    }
}

#[test]
fn a_frozen_fade_stops_the_old_clock_even_in_a_sync_group() {
    for (keys, old_time) in
        [("fade = 'smooth'", 0.4), ("fade = 'frozen'", 0.2), ("fade = 'frozen'\nsync = true", 0.2)]
    {
        with_gauges(&two_states(keys), |actor| {
            actor.step(0.2).set("go", true).step(0.1).step(0.1);
            assert_near(actor.time("c"), old_time, CLOSE);
            assert_near(actor.time("a"), if keys.contains("sync") { 0.3 } else { 0.2 }, CLOSE);
        });
    }
}

#[test]
fn going_back_in_mid_fade_continues_from_the_pose_on_screen() {
    with_gauges(&two_states("curve = 'linear'"), |actor| {
        let before = actor.step(0.2).set("go", true).step(0.1).pose();
        assert_eq!(actor.set("go", false).step(0.0).pose(), before);
        assert_near(actor.step(0.2).weight("a"), 0.125, CLOSE);
        assert_near(actor.time("c"), 0.5, CLOSE);
    });
}

#[test]
fn a_new_transition_on_every_frame_never_pops() {
    for fade in ["smooth", "frozen", "inertialize"] {
        let graph = format!(
            "select = ['a', 'b', 'once', 'c']\nby = 'n'\nfade = '{fade}'\nduration = 0.3\nparameters.n = 'int'"
        );
        for hold in [1, 2, 5, 11] {
            with_gauges(&graph, |actor| {
                let weights = |actor: &Actor| ["a", "b", "once", "c"].map(|clip| actor.weight(clip));
                let mut before = weights(actor.frames(2));
                for frame in 0..150 {
                    let now = weights(actor.set("n", [1, 2, 1, 3, 0, 2, 3][frame / hold % 7]).step(FRAME));
                    now.iter().zip(before).for_each(|(now, before)| assert_near(*now, before, 0.2));
                    before = now;
                }
                assert_near(actor.set("n", 1).frames(19).weight("b"), 1.0, CLOSE);
            });
        }
    }
}

#[test]
fn a_state_with_no_pose_fades_its_layer() {
    let graph = r#"
        base = "a"
        layers = [{ name = "arms", select = [{}, { blend = ["b", "d"], by = 0.5 }], by = "on", curve = "linear" }]
        parameters.on = "bool""#;
    with_gauges(graph, |actor| {
        assert_eq!(actor.step(FRAME).world.stats().clips_sampled, 1);
        actor.set("on", true).step(0.08);
        [("a", 0.6), ("b", 0.2), ("d", 0.2)]
            .into_iter()
            .for_each(|(clip, weight)| assert_near(actor.weight(clip), weight, CLOSE));
        assert_eq!(actor.state("arms"), "1");
    });
}

const FIGHTER: &str = r#"
    states = { idle = "a", attack = "once", hurt = "short", dead = "c" }
    transitions = [
        { from = "idle", to = "attack", when = "strike", interruptible = false },
        { from = "attack", to = "attack", when = "combo", exit_time = 0.5 },
        { from = ["attack", "hurt"], to = "idle", when = "finished" },
        { from = "*", to = "hurt", when = "hit" },
        { from = "*", to = "dead", when = "health <= 0", priority = 1 },
    ]
    [graph.parameters]
    strike = "trigger"
    hit = "trigger"
    combo = { type = "trigger", hold = 0.3 }
    health = { type = "int", default = 3 }"#;

#[test]
fn triggers_last_one_update_and_priorities_decide() {
    with_gauges(FIGHTER, |actor| {
        assert_eq!(actor.step(FRAME).set("strike", true).step(FRAME).state("root"), "attack");
        assert_eq!(
            actor.set("hit", true).frames(20).state("root"),
            "attack",
            "the fade can't be interrupted"
        );
        assert_eq!(actor.set("hit", true).step(FRAME).state("root"), "hurt");
        assert_eq!(actor.frames(31).state("root"), "idle");
        assert_eq!(actor.set("strike", true).step(FRAME).state("root"), "attack");
        assert_eq!(actor.set("hit", true).set("health", 0).step(FRAME).state("root"), "dead");
        assert_near(actor.frames(59).current("root").unwrap().time.into(), 1.0, 1e-4);
    });
}

#[test]
fn a_held_trigger_waits_for_the_exit_time_and_restarts_its_state() {
    with_gauges(FIGHTER, |actor| {
        actor.step(FRAME).set("strike", true).step(FRAME).set("combo", true).frames(40);
        assert_near(actor.time("once"), 41.0 * FRAME, CLOSE);
    });
    with_gauges(FIGHTER, |actor| {
        actor.step(FRAME).set("strike", true).step(0.41).set("combo", true).step(0.1).step(0.25);
        assert_near(actor.time("once"), 0.26, CLOSE);
    });
}

#[test]
fn a_nested_machine_starts_afresh_and_finishes_in_its_last_state() {
    let graph = r#"
        states = { idle = "a", combo = "chain" }
        duration = 0
        transitions = [{ from = "idle", to = "combo", when = "go" }, { from = "combo", to = "idle", when = "finished" }]
        parameters.go = "trigger"
        [graph.nodes.chain]
        states = { first = "short", second = "once" }
        duration = 0
        transitions = [{ from = "first", to = "second", when = "go || finished" }]"#;
    with_gauges(graph, |actor| {
        for _ in 0..2 {
            assert_eq!(actor.step(0.1).state("chain"), "(inactive)");
            assert_eq!(actor.set("go", true).step(0.45).state("chain"), "first");
            assert_eq!(actor.step(0.5).state("chain"), "second");
            assert_eq!(actor.step(0.5).state("root"), "combo");
        }
    });
}

#[test]
fn instant_transitions_are_followed_but_never_round_a_loop() {
    let graph = r#"
        states = { one = "a", two = "b", three = "c" }
        duration = 0
        transitions = [{ from = "one", to = "two" }, { from = "two", to = "three" }, { from = "three", to = "one" }]"#;
    with_gauges(graph, |actor| {
        assert_eq!([(); 4].map(|()| actor.step(FRAME).state("root")), ["three", "two", "one", "three"])
    });
}

#[test]
fn the_host_can_send_a_machine_to_a_state() {
    with_gauges("states = { one = 'a', two = 'b' }\ncurve = 'linear'", |actor| {
        actor.world.set_state(actor.id, 0, 1).unwrap();
        assert_near(actor.step(0.1).weight("b"), 1.0, CLOSE);
        actor.world.set_state(actor.id, 0, 0).unwrap();
        assert_near(actor.step(0.1).weight("b"), 0.5, CLOSE);
        assert!(
            actor.world.set_state(actor.id, 0, 2).is_err() && actor.world.set_state(actor.id, 1, 0).is_err()
        );
    });
}
