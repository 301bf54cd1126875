//! Extracting root motion, and adding it up again from a pack.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DQuat, DVec3, dvec3};
use proptest::prelude::*;
use sinew_formats::{Pack, RootTransform};
use sinew_tests::fixture::{baked, matrix_error};
use sinew_tools::edit::{RootMotionOptions, extract_root_motion};
use sinew_tools::source::{Character, Clip, Interpolation, Track};

use super::{mover, world};

fn extracted(mut character: Character, choose: impl FnOnce(&mut RootMotionOptions)) -> Character {
    let (mut options, source) = (RootMotionOptions::default(), character.clips[0].clone());
    choose(&mut options);
    let (skeleton, clip) = (&character.skeleton, &mut character.clips[0]);
    extract_root_motion(skeleton, clip, &options).unwrap();
    // Carried by its root, the clip is the source but for where it starts.
    let start = world(skeleton, &source, 0.0)[1] * world(skeleton, clip, 0.0)[1].inverse();
    for time in (0..=(30.0 * clip.duration) as u32).map(|frame| f64::from(frame) / 30.0) {
        let moved: Vec<_> = world(skeleton, clip, time).iter().map(|&matrix| start * matrix).collect();
        assert!(matrix_error(&moved[1..], &world(skeleton, &source, time)[1..]) < 1e-6, "at {time}");
    }
    character
}

/// A quarter circle of radius 2 in a second, from somewhere off the origin, with bobbing and a lean.
fn quarter_turn() -> Character {
    mover(30, |time| {
        let facing = DQuat::from_rotation_y(0.7 + FRAC_PI_2 * time);
        let place: DVec3 = dvec3(5.0, 1.0 + 0.05 * (TAU * time).sin(), -3.0) - facing * DVec3::X * 2.0;
        (place, facing * DQuat::from_rotation_x(0.3))
    })
}

fn hips(character: &Character, time: f64) -> DVec3 {
    character.clips[0].model_matrix(&character.skeleton, 1, time).translation
}

fn assert_near(found: RootTransform, translation: DVec3, yaw: f64, within: f64) {
    let error: f64 = DVec3::from(found.translation).distance(translation) + (found.yaw - yaw).abs();
    assert!(error < within, "{found:?} isn't {translation} and {yaw}");
}

#[test]
fn a_quarter_turn_played_once_turns_a_quarter_and_four_make_a_circle() {
    let character: Character = extracted(quarter_turn(), |_| {});
    assert!(hips(&character, 0.25).abs_diff_eq(dvec3(0.0, 1.05, 0.0), 1e-3));
    let bytes = baked(&character);
    let pack = Pack::open(&bytes).unwrap();
    let motion = pack.clip(0).unwrap().motion();
    assert_near(motion.root_transform(-1.0), DVec3::ZERO, 0.0, 1e-12);
    assert_near(motion.root_transform(9.0), dvec3(2.0, 0.0, 2.0), FRAC_PI_2, 1e-6);
    assert_near(motion.root_delta(0.3, 4.3), DVec3::ZERO, TAU, 1e-5);
    assert_near(motion.root_delta(1.0, 0.0), dvec3(2.0, 0.0, -2.0), -FRAC_PI_2, 1e-6);
}

#[test]
fn steps_add_up_to_the_same_at_any_length_and_in_either_direction() {
    let bytes = baked(&extracted(quarter_turn(), |_| {}));
    let pack = Pack::open(&bytes).unwrap();
    let motion = pack.clip(0).unwrap().motion();
    let step = prop_oneof![-0.05..0.05, -7.0..7.0, Just(1.0), Just(0.0)];
    proptest!(sinew_tests::seeded(200), |(start in prop_oneof![-3.0..3.0, Just(0.0)], steps in prop::collection::vec(step, 1..60))| {
        let (mut time, mut total): (f64, RootTransform) = (start, RootTransform::IDENTITY);
        for step in steps {
            (time, total) = (time + step, total.then(motion.root_delta(time, time + step)));
        }
        assert_near(motion.root_delta(start, time), total.translation.into(), total.yaw, 1e-9);
    });
}

#[test]
fn only_the_chosen_channels_are_taken() {
    let climb =
        || mover(30, |time| (dvec3(0.5 + time, 0.8 + 2.0 * time, 3.0 * time), DQuat::from_rotation_y(time)));
    for (axes, recenter, velocity, end) in [
        ([false, false, true], true, dvec3(0.0, 0.0, 3.0), dvec3(1.5, 2.8, 0.0)),
        ([true; 3], true, dvec3(1.0, 2.0, 3.0), dvec3(0.0, 0.8, 0.0)),
        ([true; 3], false, dvec3(1.0, 2.0, 3.0), dvec3(0.5, 0.8, 0.0)),
    ] {
        let character = extracted(climb(), |it| (it.axes, it.yaw, it.recenter) = (axes, false, recenter));
        assert!(character.clips[0].travel_velocity().abs_diff_eq(velocity, 1e-9));
        assert!(hips(&character, 1.0).abs_diff_eq(end, 1e-9));
    }
}

#[test]
fn spins_are_unwrapped_and_a_somersault_keeps_its_heading() {
    let yaw = |character: Character| {
        character.clips[0].motion.root.clone().unwrap().values.into_iter().map(|key| key.w)
    };
    let spin = extracted(mover(30, |time| (DVec3::Y, DQuat::from_rotation_y(2.0 * TAU * time))), |_| {});
    assert!((yaw(spin).next_back().unwrap() - 2.0 * TAU).abs() < 1e-9);
    let roll = |time: f64| DQuat::from_rotation_x(TAU * time) * DQuat::from_rotation_z(0.05);
    assert!(
        yaw(extracted(mover(30, |time| (DVec3::Z * time, roll(time))), |_| {})).all(|yaw| yaw.abs() < 0.1)
    );
}

#[test]
fn a_straight_loop_goes_straight_however_its_hips_twist() {
    let mut walk =
        mover(30, |time| (dvec3(0.0, 1.0, time), DQuat::from_rotation_y(0.2 * (TAU * time).cos())));
    walk.clips[0].looping = true;
    let bytes = baked(&extracted(walk, |_| {}));
    let pack = Pack::open(&bytes).unwrap();
    assert_near(pack.clip(0).unwrap().motion().root_delta(0.0, 36_000.4), DVec3::Z * 36_000.4, 0.0, 1e-6);
}

#[test]
fn sparse_and_stepped_keys_are_followed() {
    for (interpolation, halfway) in
        [(Interpolation::Step, 0.0), (Interpolation::Cubic(vec![[DVec3::ZERO; 2]; 2]), 0.15625)]
    {
        let mut character: Character = mover(30, |_| (DVec3::Y, DQuat::IDENTITY));
        let keys =
            Track { times: [0.0, 0.8].into(), values: vec![DVec3::ZERO, DVec3::X * 100.0], interpolation };
        character.clips[0].joints[1].translation = Some(keys);
        let bytes = baked(&extracted(character, |_| {}));
        let pack = Pack::open(&bytes).unwrap();
        assert_near(pack.clip(0).unwrap().motion().root_transform(0.2), DVec3::X * halfway, 0.0, 1e-4);
        assert_near(pack.clip(0).unwrap().motion().root_transform(0.8), DVec3::X, 0.0, 1e-4);
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn captured_root_motion_is_stored_within_the_tolerance_in_few_bytes() {
    let corpus = sinew_tests::corpus();
    let text =
        "sources = 'bvh/01_01.bvh'\nscale = 0.056444\n[clips.01_01]\nframes = [1, 900]\nroot_motion = true";
    let character: Character = super::from_corpus(&corpus, text);
    let (bytes, source): (_, &Clip) = (baked(&character), &character.clips[0]);
    let pack = Pack::open(&bytes).unwrap();
    for time in (0..3000).map(|step| f64::from(step) / 3000.0 * source.duration) {
        let key = source.motion.root.as_ref().unwrap().sample(time);
        assert_near(pack.clip(0).unwrap().motion().root_transform(time), key.truncate(), key.w, 1e-4);
    }
    assert!(pack.sections().iter().any(|entry| entry.tag.0 == *b"ROOT" && entry.size <= 12 * 900));
}
