//! Each kind of constraint, with limits, friction, springs and motors.

use std::f64::consts::TAU;

use super::closed_forms::period;
use super::*;

/// A level bar of 10 kg and 1 m, joined to the world at its end. Its weight there is a torque of 49 N m.
fn bar(settings: &str) -> String {
    format!(
        "bodies.bar = {{ shape = 'box', size = [1, 0.1, 0.1], position = [0.5, 3, 0], mass = 10 }}
        constraints.end = {{ body = 'bar', anchor = [0, 3, 0], {settings} }}"
    )
}

/// In degrees above level.
fn pitch(it: &Trial) -> f64 {
    (it.place("bar").y - 3.0).atan2(it.place("bar").x).to_degrees()
}

const PIN: &str = "type = 'pin', axis = [0, 0, 1]";
const SLIDE: &str = "type = 'prismatic', axis = [0, 1, 0]";

#[test]
fn a_pin_and_a_ball_stop_at_their_limits() {
    for settings in [
        format!("{PIN}, range = [-40, 200]"),
        "type = 'ball', swing = 40".into(),
        "type = 'ball', swing = [[-40, 40], [-5, 5]]".into(),
    ] {
        on_every_back_end(&bar(&settings), |it| {
            assert_near(most(it.watch(2.0, |it| -pitch(it))), 40.0, 0.5);
            assert_near(pitch(it), -40.0, 0.2);
        });
    }
}

#[test]
fn a_ball_twists_no_further_than_its_range() {
    let text = format!(
        "physics.gravity = [0, 0, 0]\n{}",
        bar("type = 'ball', range = [-10, 70]").replace("mass", "spin = [200, 0, 0], mass")
    );
    on_every_back_end(&text, |it| {
        it.run(1.0);
        assert_near(turn_of(&it.body("bar")).to_scaled_axis().x.to_degrees(), 70.0, 0.3);
    });
}

#[test]
fn a_fixed_constraint_holds_a_weight_out() {
    on_every_back_end(&bar("type = 'fixed'"), |it| {
        assert!(most(it.watch(2.0, |it| it.place("bar").distance(DVec3::new(0.5, 3.0, 0.0)))) < 0.001);
    });
}

#[test]
fn a_slide_moves_along_its_axis_alone_to_its_limit() {
    on_every_back_end(&bar("type = 'prismatic', axis = [1, -1, 0], range = [-1, 2]"), |it| {
        it.run(0.5);
        let along: DVec3 = DVec3::new(1.0, -1.0, 0.0).normalize();
        let travel = |it: &Trial, distance: f64| {
            it.place("bar").distance(DVec3::new(0.5, 3.0, 0.0) + along * distance)
        };
        assert_near(travel(it, 0.5 * 9.81 * along.x * 0.25), 0.0, 0.01);
        it.run(1.5);
        assert_near(travel(it, 2.0), 0.0, 0.002);
        assert_near(turn_of(&it.body("bar")).angle_between(DQuat::IDENTITY), 0.0, 0.002);
    });
}

#[test]
fn friction_holds_what_it_can_and_slows_the_rest() {
    for settings in [
        format!("{PIN}, friction = 50"),
        "type = 'ball', friction = 50".into(),
        format!("{SLIDE}, friction = 100"),
    ] {
        on_every_back_end(&bar(&settings), |it| {
            it.run(2.0);
            assert_near(it.place("bar").y, 3.0, 0.001);
        });
    }
    on_every_back_end(&bar(&format!("{SLIDE}, friction = 78.1")), |it| {
        it.run(1.0);
        assert_near(it.body("bar").velocity[1].into(), -2.0, 0.01);
    });
}

#[test]
fn a_spring_has_its_frequency_and_sags_as_it_should() {
    for settings in [PIN, SLIDE, "type = 'ball'"] {
        let text = bar(&format!("{settings}, stiffness = 2, damping = 0"))
            .replace("mass", "velocity = [0, 0.3, 0], mass");
        on_every_back_end(&format!("physics.gravity = [0, 0, 0]\n{text}"), |it| {
            assert_near(period(&it.watch(2.2, |it| it.place("bar").y - 3.0), FRAME), 0.5, 0.005);
        });
    }
    on_every_back_end(&bar(&format!("{SLIDE}, stiffness = 2, damping = 1")), |it| {
        assert_near(most(it.watch(2.0, |it| 3.0 - it.place("bar").y)), 9.81 / (2.0 * TAU).powi(2), 0.001);
    });
}

#[test]
fn a_motor_keeps_its_speed_as_far_as_its_force_lets_it() {
    on_every_back_end(&bar(&format!("{PIN}, motor = {{ speed = 200, force = 500 }}")), |it| {
        it.run(0.1);
        for spin in it.watch(4.0, |it| it.body("bar").spin[2]) {
            assert_near(f64::from(spin).to_degrees(), 200.0, 0.5);
        }
        it.world.set_motor(it.id, 0, -1.0, 500.0).unwrap();
        it.run(0.2);
        assert_near(it.body("bar").spin[2].into(), -1.0, 0.01);
    });
    on_every_back_end(&bar(&format!("{SLIDE}, motor = {{ speed = 50, force = 118.1 }}")), |it| {
        it.run(1.0);
        assert_near(it.body("bar").velocity[1].into(), 2.0, 0.01);
    });
}

#[test]
fn a_heavy_ball_on_a_light_chain_stays_on_it() {
    let link = |number: u32| {
        let (x, to) = (
            0.1 * f64::from(number),
            if number > 0 { format!("to = 'l{}',", number - 1) } else { String::new() },
        );
        let shape: String = match number {
            6 => "shape = 'sphere', radius = 0.06, position = [0.68, 3, 0], mass = 3".into(),
            _ => format!(
                "shape = 'capsule', radius = 0.012, ends = [[{}, 3, 0], [{}, 3, 0]], mass = 0.1",
                x + 0.015,
                x + 0.085
            ),
        };
        format!(
            "bodies.l{number} = {{ {shape} }}\nconstraints.c{number} = {{ type = 'ball', body = 'l{number}', {to} anchor = [{x}, 3, 0] }}\n"
        )
    };
    on_every_back_end(&String::from_iter((0..7).map(link)), |it| {
        let swings: Vec<DVec3> = it.watch(6.0, |it| it.place("l6") - 3.0 * DVec3::Y);
        let lengths = Vec::from_iter(swings.iter().map(|it| it.length()));
        assert!(most(lengths.iter().copied()) < 0.68 * 1.05, "{lengths:.3?}");
        let (top, late) = (most(swings.iter().map(|it| it.y)), most(swings[240..].iter().map(|it| it.x)));
        assert!(top < 0.001 && late > 0.4, "{top} {late}");
    });
}

const LANTERN: &str = "[bodies.lantern]
shape = 'box'
size = [0.1, 0.16, 0.1]
at = 'RightHand'
position = [0, -0.25, 0]
[constraints.handle]
type = 'ball'
body = 'lantern'
to = 'RightHand'
friction = 0.1
";

#[test]
fn a_lantern_hangs_from_a_hand_swings_as_it_runs_and_falls_with_the_ragdoll() {
    on_every_back_end(&format!("{HUMAN}[ragdoll]\n{LANTERN}"), |it| {
        let hanging = |it: &mut Trial| {
            assert_near(it.joint("lantern").distance(it.joint("RightHand")), 0.0, 1e-4);
            it.place("lantern") - it.joint("RightHand")
        };
        it.play(RUN);
        it.world.reset_dynamics(it.id).unwrap();
        let swings: Vec<DVec3> = it.watch(3.0, hanging);
        // A thigh that nothing can push may hold it back for a moment.
        let snagged: usize = swings.iter().filter(|it| (it.length() - 0.25).abs() > 0.03).count();
        assert!(snagged < 12 && most(swings.iter().map(|it| it.length())) < 0.4, "{swings:.2?}");
        assert!(most(swings.iter().map(|it| it.z)) > 0.05 && most(swings.iter().map(|it| -it.z)) > 0.05);
        it.play(0);
        it.run(6.0);
        assert!(hanging(it).y < -0.2, "{}", hanging(it));
        it.set(RagdollMode::Limp);
        it.watch(5.0, hanging);
        assert!((0.02..0.5).contains(&it.place("lantern").y), "{}", it.place("lantern"));
    });
}

#[test]
fn a_lantern_starts_under_a_hand_that_the_clip_has_turned_down() {
    on_every_back_end(&format!("{HUMAN}{LANTERN}"), |it| {
        it.play(0);
        it.world.reset_dynamics(it.id).unwrap();
        let offsets: Vec<DVec3> = it.watch(3.0, |it| it.place("lantern") - it.joint("RightHand"));
        assert!(offsets[0].distance(DVec3::NEG_Y * 0.25) < 0.001, "{}", offsets[0]);
        assert!(offsets.iter().all(|it| it.y < -0.23), "{offsets:.2?}");
    });
}
