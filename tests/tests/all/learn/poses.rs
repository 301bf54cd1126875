//! Random poses.

use glam::DQuat;
use sinew_tests::{greater, lesser};
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::{Clip, Transform};

use super::*;

const LIMITS: &str = r#"
    sources = ["builtin:humanoid"]
    [limits]
    LeftLeg = { type = "hinge", axis = [1, 0, 0], range = [10, 140] }
    LeftArm = { type = "ball", cone = 40, toward = [1, -1, 0], range = [-20, 30] }
    Neck = { type = "prismatic", axis = [0, 1, 0], range = [-0.01, 0.05] }"#;

fn clip_of(character: &Character, change: impl FnOnce(&mut PoseOptions)) -> sinew_tools::Result<Clip> {
    let mut options = PoseOptions::default();
    change(&mut options);
    random_poses(character, &options)
}

#[track_caller]
fn assert_fills(values: impl Iterator<Item = f64> + Clone, [low, high]: [f64; 2]) {
    let (least, most) = (values.clone().fold(f64::MAX, lesser), values.fold(f64::MIN, greater));
    let slack = -1e-6..0.1 * (high - low);
    assert!(slack.contains(&(least - low)) && slack.contains(&(high - most)), "{least} to {most}");
}

#[test]
fn every_frame_lies_within_the_limits_and_together_they_fill_them() {
    let mut character: Character = rig::parse(LIMITS, &RigOptions::default()).unwrap().character;
    let [knee, arm, neck] =
        ["LeftLeg", "LeftArm", "Neck"].map(|it| character.skeleton.find_joint(it).unwrap());
    // Limits are in model space, whatever a joint's own axes.
    let own = DQuat::from_scaled_axis(DVec3::new(0.4, -1.1, 0.7));
    [knee, arm].iter().for_each(|&joint| character.skeleton.joints[joint].rest.rotation = own);
    let clip: Clip = clip_of(&character, |it| (it.count, it.steps, it.angle) = (300, 3, Some(0.0))).unwrap();
    let turns = |joint: usize| {
        clip.joints[joint].rotation.as_ref().unwrap().values.iter().map(|&it| it * own.inverse())
    };
    assert_eq!(turns(knee).count(), 898);
    assert!(turns(knee).all(|turn| turn.y.abs() + turn.z.abs() < 1e-9));
    assert_fills(turns(knee).map(|turn| turn.to_scaled_axis().x.to_degrees()), [10.0, 140.0]);
    let middle: DVec3 = DVec3::new(1.0, -1.0, 0.0).normalize();
    assert_fills(turns(arm).map(|turn| (turn * DVec3::X).angle_between(middle).to_degrees()), [0.0, 40.0]);
    let untilted = turns(arm).map(|turn| DQuat::from_rotation_arc(middle, DVec3::X) * turn);
    assert_fills(untilted.map(|turn| (2.0 * (turn.x / turn.w).atan()).to_degrees()), [-20.0, 30.0]);
    let slides = clip.joints[neck].translation.as_ref().unwrap().values.iter();
    assert_fills(slides.map(|at| at.y - character.skeleton.joints[neck].rest.translation.y), [-0.01, 0.05]);
    assert_eq!(clip.joints.iter().filter(|tracks| **tracks != Default::default()).count(), 3);
}

#[test]
fn a_joint_without_a_limit_does_what_it_does_in_the_clips() {
    let mut character: Character = builtin::character();
    let knee: usize = character.skeleton.find_joint("LeftLeg").unwrap();
    let bends = |clip: &Clip| -> Vec<f64> {
        clip.joints[knee]
            .rotation
            .iter()
            .flat_map(|it| &it.values)
            .map(|it| it.angle_between(DQuat::IDENTITY))
            .collect()
    };
    let clip: Clip = clip_of(&character, |_| ()).unwrap();
    assert_fills(bends(&clip).into_iter(), [0.0, character.clips.iter().flat_map(bends).fold(0.0, greater)]);
    let is_at_rest = |(joint, now): (usize, &Transform)| *now == character.skeleton.joints[joint].rest;
    assert!(clip.sample(&character.skeleton, 0.0).joints.iter().enumerate().all(is_at_rest));
    assert!(clip.joints[0] == Default::default());
    assert!(
        clip == clip_of(&character, |_| ()).unwrap()
            && clip != clip_of(&character, |it| it.seed = 1).unwrap()
    );

    character.clips.clear();
    assert_fills(bends(&clip_of(&character, |_| ()).unwrap()).into_iter(), [0.0, 30f64.to_radians()]);
}

#[test]
fn bad_options_are_refused() {
    type Change = fn(&mut PoseOptions);
    let cases: [(Change, &str); 4] = [
        (|it| it.count = 1, "2 or more poses"),
        (|it| it.steps = usize::MAX, "at most"),
        (|it| it.angle = Some(4.0), "0 to 180"),
        (|it| it.angle = Some(0.0), "no joint may move"),
    ];
    for (change, words) in cases {
        assert!(clip_of(&builtin::character(), change).unwrap_err().to_string().contains(words));
    }
}
