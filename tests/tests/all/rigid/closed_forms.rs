//! Motions whose right answers are known.

use std::f64::consts::TAU;

use super::*;

const GRAVITY: f64 = 9.81;

/// The momentum, and the angular momentum about the centre of mass.
fn momenta(it: &Trial) -> [DVec3; 2] {
    let bodies = Vec::from_iter(it.pack().bodies().map(|body| (body, it.body(body.name))));
    let weighted = |of: fn(&BodyPose) -> [f32; 3]| {
        bodies.iter().map(|(body, pose)| wide(of(pose)) * f64::from(body.mass)).sum::<DVec3>()
    };
    let centre: DVec3 =
        weighted(|it| it.position) / bodies.iter().map(|it| f64::from(it.0.mass)).sum::<f64>();
    let angular = bodies.iter().map(|(body, pose)| {
        let own: DVec3 = turn_of(pose) * (wide(body.inertia) * (turn_of(pose).inverse() * wide(pose.spin)));
        own + (wide(pose.position) - centre).cross(wide(pose.velocity)) * f64::from(body.mass)
    });
    [weighted(|it| it.velocity), angular.sum()]
}

fn assert_momenta_hold(it: &mut Trial) {
    let before: [DVec3; 2] = momenta(it);
    for after in it.watch(2.0, |it| momenta(it)) {
        for (before, after) in before.iter().zip(after) {
            assert!(
                before.length() > 0.1 && before.distance(after) < 0.01 * before.length(),
                "{before} became {after}"
            );
        }
    }
}

#[test]
fn in_free_flight_a_tumbling_box_keeps_its_momenta() {
    let text = "physics.gravity = [0, 0, 0]
        bodies.box = { shape = 'box', size = [0.1, 0.4, 0.9], position = [0, 5, 0], velocity = [1, 2, 3], spin = [30, 600, 50] }";
    on_every_back_end(text, assert_momenta_hold);
}

#[test]
fn in_free_flight_a_flailing_ragdoll_keeps_its_momenta() {
    on_every_back_end(&format!("{HUMAN}ragdoll = {{ gravity = [0, 0, 0], rolling_drag = 0 }}"), |it| {
        it.world.set_obstacles(&[]).unwrap();
        it.set(RagdollMode::Limp);
        it.world.push(it.id, None, Some([0.1, 1.4, 0.1]), [10.0, 0.0, -80.0]).unwrap();
        it.world.push(it.id, Some(it.index("LeftLeg")), None, [10.0, 0.0, 20.0]).unwrap();
        it.run(2.0 * FRAME);
        assert_momenta_hold(it);
    });
}

/// The mean seconds between the times at which `values`, one for each frame, rise through 0.
pub(super) fn period(values: &[f64], frame: f64) -> f64 {
    let rises = values.windows(2).zip(0..).filter(|(pair, _)| pair[0] < 0.0 && pair[1] >= 0.0);
    let times: Vec<f64> =
        rises.map(|(pair, index)| (f64::from(index) + pair[0] / (pair[0] - pair[1])) * frame).collect();
    assert!(times.len() >= 3, "it rises {} times", times.len());
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64
}

#[test]
fn a_rod_on_a_pin_has_its_period_at_any_frame_rate() {
    let text = "bodies.rod = { shape = 'box', size = [0.01, 1, 0.01], position = [0.0436, 1.5019, 0], rotation = [0, 0, 5] }
        constraints.pin = { type = 'pin', body = 'rod', anchor = [0, 2, 0], axis = [0, 0, 1] }";
    for rate in [24, 60, 144, 500] {
        on_every_back_end(text, |it| {
            let frame: f64 = 1.0 / f64::from(rate);
            let swings: Vec<f64> = (0..7 * rate).map(|_| (it.frame(frame), it.place("rod").x).1).collect();
            assert_near(period(&swings, frame), TAU * (2.0 / (3.0 * GRAVITY)).sqrt(), 0.005);
            assert_near(most(swings[5 * rate as usize..].iter().copied()), 0.0436, 0.002);
        });
    }
}

#[test]
fn a_slide_stops_where_friction_says_in_any_direction() {
    for velocity in [[3.0, 0.0, 0.0], [1.8, 0.0, -2.4]] {
        let text = format!(
            "bodies.box = {{ shape = 'box', size = [0.5, 0.2, 0.3], position = [0, 0.1, 0], velocity = {velocity:?}, friction = 0.5 }}"
        );
        on_every_back_end(&text, |it| {
            it.run(2.0);
            let expected: DVec3 = DVec3::from(velocity) / 3.0 * 9.0 / GRAVITY + 0.1 * DVec3::Y;
            assert_near(it.place("box").distance(expected), 0.0, 0.01);
            assert!(it.body("box").is_asleep);
        });
    }
}

#[test]
fn nothing_creeps_down_a_slope_that_friction_holds_and_on_a_steeper_one_it_slides() {
    for degrees in [10.0, 26.0, 27.5, 35.0_f64] {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let start = DVec3::new(-sine, cosine, 0.0) * 0.1;
        let text = format!(
            "physics.sleep = false
            bodies.box = {{ shape = 'box', size = [0.5, 0.2, 0.3], position = {start}, rotation = [0, 0, {degrees}], friction = 0.5 }}"
        );
        on_every_back_end(&text, |it| {
            it.world.set_obstacles([plane(start.as_vec3())]).unwrap();
            it.run(3.0);
            let expected: f64 = (0.5 * GRAVITY * (sine - 0.5 * cosine) * 9.0).max(0.0);
            assert_near(it.place("box").distance(start), expected, 0.001 + 0.02 * expected);
        });
    }
}

#[test]
fn a_drop_rises_again_by_the_square_of_the_restitution() {
    for shape in ["shape = 'sphere', radius = 0.1", "shape = 'box', size = [0.3, 0.2, 0.3]"] {
        for (height, restitution) in [(1.0, 0.8), (2.3, 0.5), (0.7, 1.0), (1.0, 0.0)] {
            let text = format!(
                "bodies.it = {{ {shape}, position = [0, {}, 0], restitution = {restitution} }}",
                height + 0.1
            );
            on_every_back_end(&text, |it| {
                it.run((2.0 * height / GRAVITY).sqrt() + FRAME);
                let peak: f64 = most(it.watch(0.7, |it| it.place("it").y - 0.1));
                assert_near(peak, restitution * restitution * height, 0.002 + 0.02 * peak);
            });
        }
    }
}

#[test]
fn equal_balls_swap_their_velocities() {
    let ball = |name: &str, x: f64, speed: f64| {
        format!(
            "bodies.{name} = {{ shape = 'sphere', radius = 0.1, position = [{x}, 1, 0], velocity = [{speed}, 0, 0], restitution = 1 }}\n"
        )
    };
    on_every_back_end(
        &format!("physics.gravity = [0, 0, 0]\n{}{}", ball("a", 0.0, 2.0), ball("b", 1.0, -1.0)),
        |it| {
            it.run(1.0);
            assert_near(it.body("a").velocity[0].into(), -1.0, 0.001);
            assert_near(it.body("b").velocity[0].into(), 2.0, 0.001);
        },
    );
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() {
    on_every_back_end(
        "bodies.ball = { shape = 'sphere', radius = 0.2, position = [0, 0.2, 0], velocity = [3.5, 0, 0], rolling_drag = 0 }",
        |it| {
            it.run(1.0);
            assert_near(it.body("ball").velocity[0].into(), 2.5, 0.01);
            assert_near(it.body("ball").spin[2].into(), -12.5, 0.05);
        },
    );
}

#[test]
fn a_stack_of_boxes_stands_and_sleeps() {
    let storey = |level: u32| {
        let (x, y) = (0.02 * f64::from(level % 2), 0.15 + 0.3 * f64::from(level));
        format!(
            "bodies.b{level} = {{ shape = 'box', size = [0.4, 0.3, 0.4], position = [{x}, {y}, 0], rotation = [0, {}, 0] }}\n",
            level / 3 * 45
        )
    };
    on_every_back_end(&String::from_iter((0..8).map(storey)), |it| {
        it.run(4.0);
        assert_near(it.place("b7").distance(DVec3::new(0.02, 2.25, 0.0)), 0.0, 0.005);
        assert!(it.body("b7").is_asleep);
    });
}
