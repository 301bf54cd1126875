//! The closed form for limbs.

use glam::{DQuat, DVec3, Vec3, dvec3};
use proptest::prelude::*;
use sinew_runtime::{IkStatus, IkTarget};
use sinew_tests::fixture::{random_rotation, random_vector};
use sinew_tests::seeded;
use sinew_tools::profile::Random;
use sinew_tools::source::ik::{IkMethod, Solver};

use super::{Rigged, Solved, at, chain, direction, largest_step, random_chain, whole_chain};

/// A straight leg, 0.5 and 0.3 long, that hangs from the origin.
fn leg(change: impl FnOnce(&mut Solver)) -> Rigged {
    let character = chain(&[dvec3(0.0, -0.5, 0.0), dvec3(0.0, -0.3, 0.0)]);
    let mut solver: Solver = whole_chain(&character, IkMethod::TwoBone);
    change(&mut solver);
    Rigged::new(character, solver)
}

/// With up to two twist joints in each bone. Also returns the middle joint.
fn random_limb(random: &mut Random, change: impl FnOnce(&mut Solver)) -> (Rigged, usize) {
    let [upper, lower] = [(); 2].map(|()| random.between(1.0, 3.99) as usize);
    let mut solver = Solver::new("limb", IkMethod::TwoBone, &[1, 1 + upper, 1 + upper + lower]);
    solver.limb.soften = 0.0;
    change(&mut solver);
    (Rigged::new(random_chain(random, upper + lower), solver), 1 + upper)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn reaches_what_it_can_and_comes_nearest_to_the_rest(seed: u64) {
        let random = &mut Random(seed);
        let (rigged, middle) = random_limb(random, |_| ());
        let rest: Solved = rigged.rest();
        // Lengths are measured in the parent's space, where the bones are rigid.
        let from_root = |point: DVec3| rest.model[0].inverse().transform_vector3(point - rest.place(1));
        let (upper, lower) = (from_root(rest.place(middle)).length(), from_root(rest.end()).distance(from_root(rest.place(middle))));
        let mut targets: Vec<DVec3> = (0..12).map(|_| rigged.reachable(random)).collect();
        targets.extend((0..12).map(|step| rest.place(1) + direction(random) * 0.02 * f64::from(step * step)));
        for (target, solved) in rigged.solve_everywhere(&targets) {
            solved.assert_honest(&rest, target);
            let distance: f64 = from_root(target).length();
            let least: f64 = (distance - distance.clamp((upper - lower).abs(), upper + lower)).abs();
            let left: f64 = from_root(solved.end()).distance(from_root(target));
            prop_assert!((left - least).abs() < 2e-5, "{left} is left, and {least} must be");
            if least > 0.002 {
                prop_assert_eq!(solved.result().status, if distance > upper + lower { IkStatus::TOO_FAR } else { IkStatus::TOO_NEAR });
            }
        }
    }

    #[test]
    fn the_middle_joint_turns_to_the_pole(seed: u64) {
        let random = &mut Random(seed);
        let (rigged, middle) = random_limb(random, |_| ());
        let (target, pole) = (rigged.reachable(random), random_vector(random, 3.0));
        let solved: Solved = rigged.solve(at(target).with_pole(pole.as_vec3()));
        let from_root = |point: DVec3| solved.model[0].inverse().transform_vector3(point - solved.place(1)).normalize();
        let [knee, pole] = [solved.place(middle), pole].map(|point| from_root(point).reject_from(from_root(target)));
        prop_assert!(solved.end().distance(target) < 2e-5);
        prop_assume!(pole.length() > 0.26 && knee.length() > 0.02);
        prop_assert!(knee.normalize().distance(pole.normalize()) < 1e-3);
    }

    #[test]
    fn a_small_move_of_the_target_is_a_small_move_of_the_pose(seed: u64, with_pole: bool) {
        let random = &mut Random(seed);
        let (rigged, _) = random_limb(random, |solver| solver.limb.soften = 0.05);
        let rest: Solved = rigged.rest();
        // Out through full reach, clear of the root and of the direction opposite to the animated one.
        let along: DVec3 = rest.end() - rest.place(1);
        let (outward, pole) = (along.normalize() + 0.5 * direction(random), rest.place(1) + along.any_orthonormal_vector());
        let target = |distance: f64| IkTarget { pole_weight: f32::from(with_pole), ..at(rest.end() + outward * distance).with_pole(pole.as_vec3()) };
        let step: f64 = largest_step(&rigged, (0..3000).map(|step| target(f64::from(step) * 0.001)));
        prop_assert!(step < 0.15, "1 mm moved the pose by {step}");
    }

    #[test]
    fn the_end_takes_its_rotation_or_keeps_the_animated_one(seed: u64) {
        let random = &mut Random(seed);
        let mut character = random_chain(random, 2);
        character.skeleton.joints[0].rest.scale = random_vector(random, 1.0).signum() * 1.5;
        let mut solver: Solver = whole_chain(&character, IkMethod::TwoBone);
        solver.keep_end_rotation = true;
        let rigged = Rigged::new(character, solver);
        let axes = |pose: &Solved| [pose.model[3].x_axis.normalize(), pose.model[3].y_axis.normalize()];
        let (target, turn, animated) = (rigged.reachable(random), random_rotation(random, 3.1), axes(&rigged.rest()));
        for (asked, expected) in [
            (at(target), animated),
            (at(target).with_rotation(turn.as_quat()), [turn * DVec3::X, turn * DVec3::Y]),
            (IkTarget::offset(Vec3::Y * 0.1).with_rotation(turn.as_quat()), animated.map(|axis| turn * axis)),
        ] {
            let found: [DVec3; 2] = axes(&rigged.solve(asked));
            prop_assert!(found[0].distance(expected[0]) + found[1].distance(expected[1]) < 1e-4, "{found:?} for {expected:?}");
        }
    }
}

#[test]
fn a_sweep_through_full_extension_makes_no_knee_jump() {
    let sweep = |rigged: &Rigged| {
        largest_step(rigged, (0..2000).map(|step| at(dvec3(0.01, -0.7 - f64::from(step) * 1e-4, 0.0))))
    };
    let (soft, hard) = (sweep(&leg(|_| ())), sweep(&leg(|solver| solver.limb.soften = 0.0)));
    assert!(soft < 0.002 && hard < 0.05, "0.1 mm moves the pose by {soft}, and without softening by {hard}");
    assert!(leg(|_| ()).solve(at(dvec3(0.0, -2.0, 0.0))).end().distance(dvec3(0.0, -0.8, 0.0)) < 1e-6);
}

#[test]
fn a_straight_or_overstretched_knee_bends_the_declared_way() {
    for (bend, overstretch) in [(DVec3::Z, 0.0), (DVec3::NEG_X, 0.0), (DVec3::Z, 0.1)] {
        let mut character = chain(&[dvec3(0.0, -0.5, 0.0), dvec3(0.0, -0.3, 0.0)]);
        character.skeleton.joints[2].rest.rotation = DQuat::from_rotation_x(-overstretch);
        let mut solver: Solver = whole_chain(&character, IkMethod::TwoBone);
        solver.limb.bend = Some(bend);
        let knee: DVec3 = Rigged::new(character, solver).solve(at(dvec3(0.0, -0.6, 0.0))).place(2);
        assert!(knee.dot(bend) > 0.2, "{knee} for {bend}");
    }
}

#[test]
fn near_the_pole_the_animated_bend_takes_over() {
    let (rigged, pole) = (leg(|_| ()), Vec3::new(0.0, -2.0, 0.0));
    let on_the_pole = at(dvec3(0.0, -0.6, 0.0));
    assert!(rigged.solve(on_the_pole.with_pole(pole)).change_from(&rigged.solve(on_the_pole)) < 1e-6);
    let across = (-400..400).map(|step| at(dvec3(f64::from(step) * 0.001, -0.6, 0.0)).with_pole(pole));
    assert!(largest_step(&rigged, across) < 0.05);
}

#[test]
fn stretch_makes_up_the_distance_within_its_limit() {
    let rigged: Rigged = leg(|solver| solver.limb.stretch = 0.25);
    for (distance, reached) in [(0.5, 0.5), (0.795, 0.795), (0.9, 0.9), (3.0, 1.0)] {
        let solved: Solved = rigged.solve(at(DVec3::X * distance));
        assert!(solved.end().distance(DVec3::X * reached) < 1e-5, "{} for {distance}", solved.end());
        assert_eq!(
            solved.result().status,
            if distance > reached { IkStatus::TOO_FAR } else { IkStatus::ARRIVED }
        );
    }
    assert_eq!(rigged.solve(at(DVec3::X * 0.5)).joints[2].translation, dvec3(0.0, -0.5, 0.0));
}

#[test]
fn offsets_start_from_the_animated_end_and_weights_go_part_of_the_way() {
    let (rigged, lift) = (leg(|_| ()), Vec3::Y * 0.1);
    let rest: Solved = rigged.rest();
    assert!(rigged.solve(IkTarget::offset(lift)).end().distance(rest.end() + lift.as_dvec3()) < 1e-6);
    assert!(rigged.solve(IkTarget::offset(Vec3::ZERO)).change_from(&rest) < 0.005);
    let weights = (0..=1000).map(|step| IkTarget::offset(lift).with_weight(step as f32 / 1000.0));
    assert!(largest_step(&rigged, weights) < 0.002);
    assert_eq!(rigged.solve(IkTarget::offset(lift).with_weight(0.5)).result().status, IkStatus::STOPPED);
}
