//! Cutting clips, and closing cycles.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3, dvec3};
use proptest::prelude::*;
use sinew_tests::fixture::{matrix_error, random_rotation, random_vector};
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::edit::{self, RootMotionOptions, Seam};
use sinew_tools::profile::Random;
use sinew_tools::source::{Character, Clip, Curve, Interpolation, Track};

use super::{humanoid, mover, try_humanoid, world};

/// With sparse keys of the `kind`th interpolation, which neither start nor end with the clip.
fn sparse(seed: u64, kind: usize) -> Character {
    let (mut character, mut random) = (mover(30, |_| (DVec3::Y, DQuat::IDENTITY)), Random(seed));
    let times = [0.1, 0.3, 0.3, 0.55, 0.9];
    let mut translation = Track::linear(times, times.map(|_| random_vector(&mut random, 3.0)).to_vec());
    let mut rotation = Track::linear(times, times.map(|_| random_rotation(&mut random, 1.0)).to_vec());
    if kind == 1 {
        (translation.interpolation, rotation.interpolation) = (Interpolation::Step, Interpolation::Step);
    } else if kind == 2 {
        rotation.values.iter_mut().for_each(|key| *key *= key.w.signum());
        translation.interpolation =
            Interpolation::Cubic(times.map(|_| [0; 2].map(|_| random_vector(&mut random, 9.0))).to_vec());
        rotation.interpolation =
            Interpolation::Cubic(times.map(|_| [0; 2].map(|_| random_rotation(&mut random, 3.0))).to_vec());
    }
    let tracks = &mut character.clips[0].joints[1];
    (tracks.translation, tracks.rotation) = (Some(translation), Some(rotation));
    character
}

proptest! {
    #![proptest_config(sinew_tests::seeded(200))]

    #[test]
    fn a_cut_plays_as_it_did_in_the_whole(seed: u64, kind in 0..3_usize, start in prop_oneof![0.0..1.0, Just(0.3)], share in 0.0..1.0) {
        let Character { skeleton, clips, .. } = sparse(seed, kind);
        let part: Clip = edit::cut(&clips[0], start, start + share * (1.0 - start));
        prop_assert_eq!(part.source_start, start);
        for time in (0..=20).map(|step| f64::from(step) / 20.0 * part.duration) {
            prop_assert!(matrix_error(&world(&skeleton, &part, time), &world(&skeleton, &clips[0], start + time)) < 1e-6);
        }
    }

    #[test]
    fn a_closed_cycle_ends_as_it_starts(seed: u64, kind in 0..3_usize, seam in prop_oneof![Just(Seam::Spread), Just(Seam::Append(0.1))]) {
        let Character { skeleton, clips, .. } = sparse(seed, kind);
        let mut clip: Clip = clips[0].clone();
        // With a root track, whatever travel is left in the poses isn't meant to go on.
        clip.motion.root = Some(Track::constant(glam::DVec4::ZERO));
        edit::close_seam(&skeleton, &mut clip, seam);
        for time in [0.0, clip.duration] {
            prop_assert!(matrix_error(&world(&skeleton, &clip, time), &world(&skeleton, &clips[0], 0.0)) < 1e-9);
        }
    }
}

#[test]
fn travel_goes_on_across_an_added_closing_key() {
    let stride = |time: f64| {
        let sway: f64 = (TAU * time).sin();
        (dvec3(0.03 * sway, 1.0 + 0.02 * sway, 2.0 * time), DQuat::from_rotation_z(0.2 * sway))
    };
    let whole: Character = mover(30, stride);
    for extracts in [false, true] {
        let Character { skeleton, mut clips, .. } = mover(29, stride);
        if extracts {
            edit::extract_root_motion(&skeleton, &mut clips[0], &RootMotionOptions::default()).unwrap();
        }
        let seam: Option<Seam> = Seam::of(&skeleton, &clips[0], 1.0 / 30.0);
        assert_eq!(seam, Some(Seam::Append(1.0 / 30.0)));
        edit::close_seam(&skeleton, &mut clips[0], seam.unwrap());
        for time in [0.5, 0.98, 1.0] {
            let [closed, expected] = [&clips[0], &whole.clips[0]].map(|clip| world(&skeleton, clip, time));
            assert!(matrix_error(&closed[1..], &expected[1..]) < 3e-4, "{extracts} at {time}");
        }
        assert_eq!(Seam::of(&skeleton, &clips[0], 1.0 / 30.0), None);
    }
}

#[test]
fn a_rig_file_tells_a_missing_key_from_a_mismatch() {
    let whole: Character = humanoid("[clips.walk]");
    for (last, frames) in [(31, 32.0), (32, 32.0), (28, 28.0)] {
        let rig = try_humanoid(&format!("[clips.walk]\nframes = [0, {last}]\nclose_seam = true")).unwrap();
        let wide = rig.warnings.iter().filter(|it| it.to_string().contains("closing that bends the motion"));
        assert_eq!([wide.count(), rig.warnings.len()], [usize::from(last == 28); 2]);
        let Character { skeleton, clips, .. } = rig.character;
        assert!((clips[0].duration - frames / 30.0).abs() < 1e-9, "{last}");
        let end = world(&skeleton, &clips[0], clips[0].duration);
        assert!(matrix_error(&end, &world(&skeleton, &whole.clips[0], 0.0)) < 1e-9);
    }
    let open = try_humanoid("[clips.walk]\nframes = [0, 31]\nloop = true").unwrap();
    assert!(open.warnings[0].to_string().contains("line 4: this loop doesn't end on its first pose"));
}

#[test]
fn a_cut_through_a_cubic_turn_bakes() {
    let mut character: Character = mover(30, |_| (DVec3::Y, DQuat::IDENTITY));
    let mut turn = Track::linear([0.0, 1.0], vec![DQuat::IDENTITY, DQuat::from_rotation_y(2.0)]);
    turn.interpolation = Interpolation::Cubic(vec![[DQuat::IDENTITY * 0.0; 2]; 2]);
    character.clips[0].joints[1].rotation = Some(turn);
    character.clips[0] = edit::cut(&character.clips[0], 0.5, 1.0);
    assert_eq!(bake(&character, &BakeOptions::default()).unwrap().warnings, []);
}

#[test]
fn switches_and_counters_keep_their_values_across_a_seam() {
    let mut character: Character = mover(30, |_| (DVec3::Y, DQuat::IDENTITY));
    character.skeleton.curves = vec![Curve::new("frame", 0.0), Curve::new("shown", 0.0)];
    let Character { skeleton, mut clips, .. } = character;
    clips[0].curves = vec![Some(Track::linear([0.0, 1.0], vec![0.0, 30.0])), None];
    assert_eq!(Seam::of(&skeleton, &clips[0], 1.0 / 30.0), None);

    let switch = Track::linear([0.0, 0.5], vec![0.0, 1.0]);
    clips[0].curves[1] = Some(Track { interpolation: Interpolation::Step, ..switch });
    for seam in [Seam::Spread, Seam::Append(1.0 / 30.0)] {
        let mut clip: Clip = clips[0].clone();
        edit::close_seam(&skeleton, &mut clip, seam);
        assert_eq!(clip.sample(&skeleton, 0.75).curves, [22.5, 1.0]);
        assert_eq!(clip.sample(&skeleton, clip.duration).curves, [30.0, 0.0]);
    }
}
