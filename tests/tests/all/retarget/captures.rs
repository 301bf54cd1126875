//! Sources as capture libraries have them: any zero pose, a top joint that stays behind, no fingers and a tilted head.

use glam::{DQuat, DVec3};
use sinew_tests::fixture::random_rotation;
use sinew_tests::greater;
use sinew_tools::profile::Random;
use sinew_tools::retarget::{Found, JointOffset, RetargetOptions};
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::{Character, Track, Transform};

use super::measure::{MIXAMO, Subject, sole_error};
use super::{adult, carried, insert_above, joint, matrix, options, plan, times, world};

const GAITS: std::ops::Range<usize> = 0..2;

fn body(name: &str) -> Character {
    rig::parse(&format!("sources = 'builtin:{name}'"), &RigOptions::default()).unwrap().character
}

/// A walk and a run with no skin, no fingers and no standing frame.
fn capture() -> Character {
    let mut it: Character = adult();
    it.clips = it.clips[1..3].to_vec();
    let motions = Vec::from_iter(it.clips.iter_mut().map(|clip| std::mem::take(&mut clip.motion)));
    (it.meshes, it.masks) = (Vec::new(), Vec::new());
    it.skeleton.joints.iter_mut().for_each(|joint| joint.inverse_bind = None);
    let names = Vec::from_iter(it.skeleton.joints.iter().map(|joint| joint.name.clone()));
    sinew_tools::edit::strip_joints(&mut it, |at| !names[at].contains("Hand") || names[at].ends_with("Hand"))
        .unwrap();
    it.clips.iter_mut().zip(motions).for_each(|(clip, motion)| clip.motion = motion);
    it
}

/// The same motion, with each joint's axes turned by `axes`, and no rotation at rest, as in a BVH file.
fn rezeroed(mut it: Character, axes: impl FnMut(&str) -> DQuat) -> Character {
    let axes: Vec<DQuat> = it.skeleton.joints.iter().map(|joint| &*joint.name).map(axes).collect();
    for (index, joint) in it.skeleton.joints.iter_mut().enumerate() {
        let undo: DQuat = joint.parent.map_or(DQuat::IDENTITY, |parent| axes[parent].conjugate());
        joint.rest.translation = undo * joint.rest.translation;
        for tracks in it.clips.iter_mut().map(|clip| &mut clip.joints[index]) {
            let rotation = tracks.rotation.get_or_insert(Track::constant(DQuat::IDENTITY));
            rotation.map_linear(|key| undo * key * axes[index]);
            tracks.translation.iter_mut().for_each(|track| track.map_linear(|key| undo * key));
        }
    }
    it
}

fn by_default(source: &Character, target: &Character) -> Character {
    carried(source, target, &RetargetOptions::default())
}

/// The furthest that a joint of one is from the other's, for each metre of travel and one more.
fn apart(a: &Character, b: &Character) -> f64 {
    let moments = GAITS.flat_map(|clip| times(a.clips[clip].duration, 10).map(move |time| (clip, time)));
    let pairs = moments.flat_map(|(clip, time)| world(a, clip, time).into_iter().zip(world(b, clip, time)));
    pairs
        .map(|(a, b)| a.translation.distance(b.translation) / (1.0 + a.translation.z.abs()))
        .fold(0.0, greater)
}

#[test]
fn the_zero_pose_makes_no_difference() {
    let (target, quarter) = (body("giant"), std::f64::consts::FRAC_PI_2);
    let expected: Character = by_default(&capture(), &target);
    let along_x = rezeroed(capture(), |name| match name {
        _ if name.contains("Leg") || name.contains("Foot") || name.contains("Toe") || name == "Hips" => {
            DQuat::IDENTITY
        }
        _ if name.starts_with("Left") => DQuat::IDENTITY,
        _ if name.starts_with("Right") => DQuat::from_rotation_z(2.0 * quarter),
        _ => DQuat::from_rotation_z(quarter),
    });
    let error: f64 = apart(&expected, &by_default(&along_x, &target));
    assert!(error < 0.01, "{error}");
    for seed in 0..4 {
        let random = &mut Random(seed);
        let mut turn = |axis: DVec3| DQuat::from_axis_angle(axis, quarter * random.between(0.0, 4.0).floor());
        let square = rezeroed(capture(), |_| turn(DVec3::X) * turn(DVec3::Y) * turn(DVec3::Z));
        let error: f64 = apart(&expected, &by_default(&square, &target));
        assert!(error < 0.01, "seed {seed}: {error}");
    }
}

#[test]
fn joint_axes_that_follow_no_rule_still_give_the_limbs_and_an_upright_trunk() {
    let target: Character = body("giant");
    let expected: Character = by_default(&capture(), &target);
    for seed in 0..4 {
        let random = &mut Random(seed);
        let actual: Character = by_default(&rezeroed(capture(), |_| random_rotation(random, 3.0)), &target);
        for [from, to] in [["Hips", "Neck"], ["LeftArm", "LeftHand"], ["RightUpLeg", "RightFoot"]] {
            let [a, b] = [&expected, &actual]
                .map(|it| matrix(it, 0, to, 0.3).translation - matrix(it, 0, from, 0.3).translation);
            assert!(a.angle_between(b) < 0.15, "seed {seed}, {from}: {}", a.angle_between(b));
        }
    }
}

#[test]
fn a_root_goes_with_the_hips_when_the_sources_top_joint_stays_behind() {
    let (mut source, mut target) = (capture(), body("giant"));
    for it in [&mut source, &mut target] {
        insert_above(&mut it.skeleton, "Hips", "root", 0.0);
        it.clips.iter_mut().for_each(|clip| clip.joints.insert(0, Default::default()));
    }
    target.meshes[0].skin.iter_mut().flat_map(|it| &mut it.joint).for_each(|joint| *joint += 1);
    target.meshes[0].skin[0].joint = Some(0);
    let walk = &mut source.clips[0];
    let (hips, speed) = (walk.joints[1].translation.as_mut().unwrap(), walk.motion.velocity.take().unwrap());
    hips.values.iter_mut().zip(hips.times.iter()).for_each(|(key, &time)| *key += speed * time);
    let result: Character = by_default(&source, &target);
    let [root, hips] = ["root", "Hips"].map(|name| matrix(&result, 0, name, 1.0).translation.z);
    assert!(hips > 1.0 && (hips - root).abs() < 0.05, "{root} {hips}");
}

#[test]
fn soles_stay_on_the_floor_and_knees_bend_little_more() {
    let source: Character = capture();
    let mut booted: Character = body("child");
    let feet = booted.meshes[0].positions.iter_mut().filter(|it| it.y < 0.06);
    feet.for_each(|it| it.z *= 2.5);
    for (name, target) in [("child", body("child")), ("giant", body("giant")), ("booted", booted)] {
        let (free, locked) =
            (carried(&source, &target, &options(|it| it.lock_feet = false)), by_default(&source, &target));
        let [source, free, locked] =
            [&source, &free, &locked].map(|character| Subject { character, names: &MIXAMO });
        for clip in GAITS {
            let [sink, float] = sole_error(source, locked, clip);
            assert!(sink < 0.005 && float < 0.005, "{name}, clip {clip}: {sink} {float}");
            assert!(locked.knee_bend(clip) < free.knee_bend(clip) + 5.0, "{name}, clip {clip}");
            assert!(name != "booted" || sole_error(source, free, clip)[0] > 0.02);
        }
    }
}

#[test]
fn arms_stay_out_of_a_stout_body_by_default() {
    let (source, mut stout) = (capture(), body("stout"));
    let belly =
        stout.meshes[0].positions.iter_mut().filter(|it| it.x.abs() < 0.3 && (0.85..1.2).contains(&it.y));
    belly.for_each(|it| it.x *= 1.5);
    let elbow = |avoid_body: Option<bool>| {
        matrix(&carried(&source, &stout, &options(|it| it.avoid_body = avoid_body)), 0, "LeftForeArm", 0.3)
            .translation
            .x
    };
    assert!(
        elbow(None) == elbow(Some(true)) && elbow(None) > elbow(Some(false)) + 0.02,
        "{:?}",
        [None, Some(true), Some(false)].map(elbow)
    );
}

#[test]
fn a_head_that_always_looks_up_is_levelled_and_one_that_looks_down_is_not() {
    let gaze = |tilt: f64| {
        let mut source: Character = capture();
        let head: usize = joint(&source.skeleton, "Head");
        for clip in &mut source.clips {
            let track = clip.joints[head].rotation.get_or_insert(Track::constant(DQuat::IDENTITY));
            track.map_linear(|key| key * DQuat::from_rotation_x(-tilt));
        }
        matrix(&by_default(&source, &body("giant")), 0, "Head", 0.3).z_axis.normalize().y.asin()
    };
    assert!(
        gaze(0.5).abs() < 0.08 && (gaze(-0.4) - gaze(0.0) + 0.4).abs() < 0.01,
        "{:?}",
        [0.5, 0.0, -0.4].map(gaze)
    );
}

#[test]
fn fingers_that_the_source_lacks_are_relaxed() {
    let (source, target) = (capture(), body("giant"));
    let index: usize = joint(&target.skeleton, "LeftHandIndex2");
    assert_eq!(plan(&source.skeleton, &target.skeleton).found(index), Some(Found::Posed));
    let result: Character = by_default(&source, &target);
    for (side, out) in [("Left", DVec3::X), ("Right", DVec3::NEG_X)] {
        let in_hand = |name: &str| {
            let [hand, finger] = ["", name].map(|it| matrix(&result, 0, &format!("{side}Hand{it}"), 0.3));
            hand.inverse().transform_point3(finger.translation)
        };
        let last_bone: DVec3 = in_hand("Index4") - in_hand("Index3");
        assert!(last_bone.y < 0.0 && (0.6..1.2).contains(&last_bone.angle_between(out)), "{last_bone}");
    }
}

#[test]
fn fingers_match_however_they_are_numbered() {
    let original: Character = adult();
    for numbers in [["0", "1", "2", "3", "4"], ["1", "2", "3", "4", "5"], ["01", "02", "03", "04", "05"]] {
        let mut numbered = original.skeleton.clone();
        for joint in &mut numbered.joints {
            for (word, number) in ["Thumb", "Index", "Middle", "Ring", "Pinky"].iter().zip(numbers) {
                joint.name = joint.name.replace(word, &format!("Finger{number}_"));
            }
        }
        let target = body("giant").skeleton;
        for name in ["LeftHandThumb2", "LeftHandIndex1", "RightHandPinky3"] {
            let expected: usize = joint(&original.skeleton, name);
            assert_eq!(
                plan(&numbered, &target).source_of(joint(&target, name)),
                Some(expected),
                "{numbers:?} {name}"
            );
        }
    }
}

#[test]
fn an_offset_turns_and_shifts_a_joint_and_what_hangs_from_it() {
    let (source, target) = (capture(), body("giant"));
    let (head, turn, shift) = (joint(&target.skeleton, "Head"), DQuat::from_rotation_y(0.5), DVec3::Y * 0.05);
    let changed = carried(
        &source,
        &target,
        &options(|it| it.plan.offsets = vec![JointOffset { joint: head, turn, shift }]),
    );
    let [before, after] =
        [&by_default(&source, &target), &changed].map(|it| it.clips[0].sample(&it.skeleton, 0.3).joints);
    assert!(after[head].rotation.angle_between(before[head].rotation * turn) < 1e-6);
    assert!(after[head].translation.distance(before[head].translation + shift) < 1e-9);
    let is_same = |(a, b): (&Transform, &Transform)| a.to_affine().abs_diff_eq(b.to_affine(), 1e-6);
    assert_eq!(before.iter().zip(&after).filter(|&pair| !is_same(pair)).count(), 1);

    let text = "sources = 'builtin:giant'\n[retarget.man]\nsources = 'builtin:humanoid'\ntakes = 'walk'\n";
    let head_of = |more: &str| {
        let it: Character = rig::parse(&format!("{text}{more}"), &RigOptions::default()).unwrap().character;
        it.clips[0].sample(&it.skeleton, 0.3).joints[head]
    };
    let (plain, typed) = (head_of(""), head_of("offsets.Head = { turn = [0, 30, 0], shift = [0, 0.05, 0] }"));
    assert!(
        typed.rotation.angle_between(plain.rotation * DQuat::from_rotation_y(30_f64.to_radians())) < 1e-6
    );
    assert!(typed.translation.distance(plain.translation + shift) < 1e-9);
    assert!(head_of("offsets.Head = [0, 30, 0]").rotation.angle_between(typed.rotation) < 1e-6);
}
