//! Aiming one joint or a chain.

use glam::{DVec3, Vec3, dvec3};
use proptest::prelude::*;
use sinew_runtime::IkStatus;
use sinew_tests::fixture::random_vector;
use sinew_tests::seeded;
use sinew_tools::profile::Random;
use sinew_tools::source::ik::{IkMethod, Limit, LimitKind, Solver};

use super::{Rigged, Solved, at, chain, direction, largest_step, random_chain, whole_chain};

/// Three joints on the Y axis that face +Z.
fn spine(limits: Vec<Limit>, change: impl FnOnce(&mut Solver)) -> Rigged {
    let mut character = chain(&[DVec3::Y * 0.2; 2]);
    character.ik.limits = limits;
    let mut solver: Solver = whole_chain(&character, IkMethod::Aim);
    change(&mut solver);
    Rigged::new(character, solver)
}

/// Far away, level with the head, `degrees` to the left.
fn bearing(degrees: f64) -> DVec3 {
    dvec3(degrees.to_radians().sin() * 100.0, 0.4, degrees.to_radians().cos() * 100.0)
}

#[track_caller]
fn assert_headings(solved: &Solved, expected: [f64; 3]) {
    let found: [f64; 3] =
        [1, 2, 3].map(|joint| solved.model[joint].z_axis).map(|z| z.x.atan2(z.z).to_degrees());
    assert!(DVec3::from(found).distance(expected.into()) < 0.5, "{found:?}");
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn the_ray_from_the_eye_meets_the_target(seed: u64, bones in 0usize..4) {
        let random = &mut Random(seed);
        let mut character = random_chain(random, bones);
        character.skeleton.joints[1].rest.scale *= DVec3::ONE + random_vector(random, 0.2);
        let mut solver: Solver = whole_chain(&character, IkMethod::Aim);
        let (forward, eye) = (direction(random), random_vector(random, 0.1));
        (solver.forward, solver.effectors[0].offset) = (forward, eye);
        let rigged = Rigged::new(character, solver);
        let rest: Solved = rigged.rest();
        let targets: Vec<DVec3> = (0..12).map(|_| rest.place(1) + direction(random) * random.between(4.0, 50.0)).collect();
        for (target, solved) in rigged.solve_everywhere(&targets) {
            let moved = solved.model[bones + 1] * rest.model[bones + 1].inverse();
            let toward: DVec3 = (target - moved.transform_point3(rest.end() + eye)).normalize();
            prop_assert!(moved.transform_vector3(forward).normalize().distance(toward) < 2e-5);
            prop_assert!(solved.result().arrived());
        }
    }

    #[test]
    fn a_small_move_of_the_target_is_a_small_move_of_the_pose(seed: u64, max_angle in 0.3..2.0) {
        let random = &mut Random(seed);
        let limit = |joint: usize| Limit::new(joint, LimitKind::Ball { cone: 0.9, toward: None }, DVec3::Y, [-0.9, 0.9]);
        let rigged: Rigged = spine(if seed.is_multiple_of(2) { vec![limit(2), limit(3)] } else { vec![] }, |solver| solver.max_angle = max_angle);
        // A whole circle, through the point straight behind.
        let side: DVec3 = direction(random).with_z(0.0).normalize();
        let circle = (0..6300).map(|step| f64::from(step) * 0.001).map(|angle| side * angle.sin() + DVec3::Z * angle.cos());
        let step: f64 = largest_step(&rigged, circle.map(|toward| at(DVec3::Y * 0.4 + toward * 5.0)));
        prop_assert!(step < 0.02, "0.001 radians moved the pose by {step}");
    }
}

#[test]
fn the_turn_is_spread_by_the_shares() {
    assert_headings(&spine(vec![], |_| ()).solve(at(bearing(60.0))), [20.0, 40.0, 60.0]);
    assert_headings(
        &spine(vec![], |solver| solver.shares = vec![1.0, 2.0, 3.0]).solve(at(bearing(60.0))),
        [10.0, 30.0, 60.0],
    );
}

#[test]
fn the_whole_turn_stops_at_its_limit_and_says_what_is_left() {
    let solved: Solved =
        spine(vec![], |solver| solver.max_angle = 45f64.to_radians()).solve(at(bearing(105.0)));
    assert_headings(&solved, [15.0, 30.0, 45.0]);
    assert_eq!(solved.result().status, IkStatus::STOPPED);
    assert!((solved.result().distance - 1.0).abs() < 1e-3, "60 degrees are a chord of 1");
}

#[test]
fn other_joints_make_up_for_one_at_its_limit() {
    let stiff = Limit::new(3, LimitKind::Hinge, DVec3::Y, [0.0, 5f64.to_radians()]);
    let solved: Solved = spine(vec![stiff], |_| ()).solve(at(bearing(60.0)));
    assert_headings(&solved, [35.0, 55.0, 60.0]);
    assert!(solved.result().arrived());
}

#[test]
fn a_turret_of_two_hinges_aims_anywhere() {
    let hinges = [(1, DVec3::Y), (2, DVec3::X)]
        .map(|(joint, axis)| Limit::new(joint, LimitKind::Hinge, axis, [-3.1, 3.1]));
    let (rigged, random) =
        (spine(hinges.into(), |solver| solver.shares = vec![1.0, 1.0, 0.0]), &mut Random(1));
    for _ in 0..50 {
        let solved: Solved =
            rigged.solve(at(bearing(random.between(-170.0, 170.0)).with_y(random.between(-100.0, 100.0))));
        assert!(solved.result().arrived() && solved.model[3].x_axis.y.abs() < 1e-5, "{:?}", solved.result());
    }
}

#[test]
fn the_up_axis_leans_to_the_pole() {
    let solved: Solved = spine(vec![], |_| ()).solve(at(bearing(0.0)).with_pole(Vec3::new(50.0, 0.4, 3.0)));
    assert!(solved.model[3].y_axis.distance(DVec3::X) < 1e-4 && solved.result().arrived());
}
