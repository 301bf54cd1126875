//! The tolerance holds, whatever the skeleton, the keys, the encoding and the back end.

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use sinew_runtime::{Backend, Pack};
use sinew_tests::reference::Pose;
use sinew_tests::seeded;
use sinew_tools::bake::{Optimize, bake};
use sinew_tools::source::{Character, Curve, Delta, Joint, Mesh, Morph, Shape, Transform};

use super::judge::{assert_follows, key_times, sample, worst_share};
use super::random::{Keying, character};
use super::{ENCODINGS, baked, chain, frames, keyed, options, sway};

fn hold(character: &Character, times: impl Fn(usize) -> Vec<f64>) -> Result<(), TestCaseError> {
    for options in ENCODINGS.map(options) {
        let baked = bake(character, &options).unwrap();
        prop_assert_eq!(&baked.warnings, &[]);
        for (index, report) in baked.clips.iter().enumerate() {
            let share = worst_share(character, &baked.bytes, &options, index, &times(index));
            prop_assert!(share <= 1.0, "{share} tolerances with {options:?}: {report:?}");
            prop_assert!(report.max_error <= report.tolerance);
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn dense_clips_hold_at_every_key(character in character(Keying::Dense)) {
        hold(&character, |clip| key_times(&character.clips[clip]))?;
    }

    #[test]
    fn sparse_clips_hold_at_any_time(
        character in character(Keying::Sparse),
        fractions in prop::collection::vec(0.0..1.0, 100),
    ) {
        hold(&character, |clip| {
            let clip = &character.clips[clip];
            let around_keys = key_times(clip).into_iter().flat_map(|time| [time, (time - 1e-9).max(0.0)]);
            around_keys.chain(fractions.iter().map(|fraction| fraction * clip.duration)).collect()
        })?;
    }
}

#[test]
fn the_reported_error_is_the_measured_one() {
    let character = sinew_tools::builtin::character();
    let options = options(Optimize::Size);
    let baked = bake(&character, &options).unwrap();
    for (index, (clip, report)) in character.clips.iter().zip(&baked.clips).enumerate() {
        let share = worst_share(&character, &baked.bytes, &options, index, &key_times(clip));
        assert!((share - report.max_error / report.tolerance).abs() < 0.02, "{share} against {report:?}");
    }
}

#[test]
fn a_joint_can_spin_for_many_turns() {
    let (mut character, times) = (chain(3, 4.0), frames(121, 30.0));
    let axis = DVec3::new(1.0, 2.0, 0.5).normalize();
    character.clips[0].joints[0].rotation =
        keyed(&times, |time| DQuat::from_axis_angle(axis, 9.0 * time) * sway(time));
    for optimize in ENCODINGS {
        assert_follows(&character, &baked(&character, optimize).bytes, &frames(481, 120.0));
    }
}

#[test]
fn a_half_turn_between_keys_goes_the_way_of_the_source() {
    let mut character = chain(2, 2.0);
    let turn = |time: f64| DQuat::from_rotation_z(time * (std::f64::consts::PI - 1e-6));
    character.clips[0].joints[0].rotation = keyed(&[0.0, 1.0, 2.0], turn);
    for optimize in ENCODINGS {
        assert_follows(&character, &baked(&character, optimize).bytes, &frames(201, 100.0));
    }
}

#[test]
fn dense_keys_that_are_nearly_half_a_turn_apart_take_the_short_way() {
    let times: Vec<f64> = frames(200, 60.0);
    let nearly = |degrees: f64| DQuat::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), degrees.to_radians());
    // A wheel, and a joint that a capture's glitches flip now and then.
    let flips = |frame: f64| (frame.clamp(50.0, 53.0) - 50.0) + (frame.clamp(120.0, 125.0) - 120.0);
    let motions: [&dyn Fn(f64) -> DQuat; 2] =
        [&|frame| nearly(179.7 * frame), &|frame| nearly(179.7 * flips(frame)) * sway(frame / 600.0)];
    for motion in motions {
        let mut character = chain(2, times[199]);
        character.clips[0].joints[0].rotation = keyed(&times, |time| motion((time * 60.0).round()));
        let [rows, packed] = ENCODINGS.map(|optimize| baked(&character, optimize).clips.remove(0));
        // The long way round ends up 40 cm from the source.
        assert!(
            packed.max_error_between_keys < 0.005 && packed.bytes < rows.bytes / 2,
            "{packed:?} against {rows:?}"
        );
    }
}

#[test]
fn vertices_far_from_their_joint_and_large_morph_targets_stay_near_the_source() {
    let (mut character, times) = (chain(2, 2.0), frames(61, 30.0));
    let mut sword = Mesh::new("sword", vec![DVec3::X * 2.0, DVec3::Y * 2.0, DVec3::Z], vec![[0, 1, 2]]);
    sword.skin[0].joint = Some(1);
    let delta = Delta { vertex: 0, position: DVec3::Z * 3.0, normal: DVec3::ZERO, tangent: DVec3::ZERO };
    sword.morphs.push(Morph { curve: 0, shapes: vec![Shape { weight: 1.0, deltas: vec![delta] }] });
    character.meshes.push(sword);
    character.skeleton.curves.push(Curve::new("grow", 0.0));
    character.clips[0].curves.push(keyed(&times, |time| (4.0 * time).sin().abs()));
    character.clips[0].joints[1].rotation = keyed(&times, sway);
    let bytes = baked(&character, Optimize::default()).bytes;
    let pack = Pack::open(&bytes).unwrap();
    for time in times {
        let got: Pose = sample(&pack, 0, time, Backend::detect());
        let wanted = Pose::from(character.clips[0].sample(&character.skeleton, time));
        for &vertex in &character.meshes[0].positions {
            let [got, wanted] =
                [&got, &wanted].map(|pose| pose.model(pack.skeleton())[1].transform_point3(vertex));
            assert!(got.distance(wanted) < 2.5e-4, "{got} for {wanted} at {time}");
        }
        assert!(3.0 * (got.curves[0] - wanted.curves[0]).abs() < 2.5e-4, "the morph target at {time}");
    }
}

#[test]
fn a_scale_can_pass_through_zero() {
    let (mut character, times) = (chain(4, 2.0), frames(61, 30.0));
    character.clips[0].joints[1].scale =
        keyed(&times, |time| DVec3::new(1.0 - time, 1.0 - time, (1.0 - time).abs()));
    character.clips[0].joints.iter_mut().for_each(|tracks| tracks.rotation = keyed(&times, sway));
    for optimize in ENCODINGS {
        assert_follows(&character, &baked(&character, optimize).bytes, &times);
    }
}

#[test]
fn the_shell_is_in_the_units_of_the_model_under_a_scaled_root() {
    let (mut character, times) = (chain(2, 1.0), frames(31, 30.0));
    character.skeleton.joints[0].rest.scale = DVec3::splat(0.01);
    character.clips[0].joints[1].rotation = keyed(&times, sway);
    assert_follows(&character, &baked(&character, Optimize::Size).bytes, &times);
}

#[test]
fn four_thousand_joints_hold() {
    let (mut character, times) = (chain(64, 0.3), frames(10, 30.0));
    let rest = Transform { translation: DVec3::X * 0.02, ..Transform::IDENTITY };
    for index in 64..4096 {
        let parent = if index % 16 == 0 { 63 } else { index - 1 };
        character.skeleton.joints.push(Joint::new(format!("j{index}"), Some(parent), rest));
    }
    character.clips[0].joints.resize(4096, Default::default());
    for (index, tracks) in character.clips[0].joints.iter_mut().enumerate() {
        tracks.rotation = keyed(&times, |time| sway(time + index as f64));
    }
    for optimize in ENCODINGS {
        assert_follows(&character, &baked(&character, optimize).bytes, &times);
    }
}

#[test]
fn a_tolerance_that_floats_cannot_meet_names_the_joint_and_the_error() {
    let (mut character, times) = (chain(2, 1.0), frames(31, 30.0));
    character.skeleton.joints[1].parent = None;
    character.clips[0].joints[1].translation = keyed(&times, |time| DVec3::X * (1e5 + time));
    for optimize in ENCODINGS {
        let baked = bake(&character, &options(optimize)).unwrap();
        let (report, [warning]) = (&baked.clips[0], &baked.warnings[..]) else {
            panic!("{:?}", baked.warnings)
        };
        // Half the distance between floats of that size is 3.9 mm.
        assert!((0.001..0.006).contains(&report.max_error), "{report:?}");
        assert_eq!(report.worst_joint.as_deref(), Some("j1"));
        let text = warning.to_string();
        assert!(
            text.contains("joint \"j1\"") && text.contains(&format!("{:.3e}", report.max_error)),
            "{text}"
        );
    }
}
