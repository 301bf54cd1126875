//! Rig files, the edits that they make, and the motion data that they put in a pack.

mod clips;
mod feet;
mod mirror;
mod mistakes;
mod motion_data;
mod root_motion;
mod seams;
mod skeleton;
mod takes;

use std::path::Path;

use glam::{DAffine3, DQuat, DVec3};
use sinew_tools::rig::{self, Rig, RigOptions};
use sinew_tools::source::{Character, Clip, Joint, Skeleton, Track, Transform};

/// The rig of the built-in humanoid with `text` from its second line on.
fn try_humanoid(text: &str) -> sinew_tools::Result<Rig> {
    rig::parse(&format!("sources = [\"builtin:humanoid\"]\n{text}"), &RigOptions::default())
}

fn humanoid(text: &str) -> Character {
    let rig: Rig = try_humanoid(text).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(rig.warnings, []);
    rig.character
}

fn from_corpus(corpus: &Path, text: &str) -> Character {
    let mut options = RigOptions::default();
    options.source_dir = Some(corpus.join("data"));
    rig::parse(text, &options).unwrap_or_else(|error| panic!("{error}")).character
}

/// Every joint's matrix at `time`, carried by the root motion.
fn world(skeleton: &Skeleton, clip: &Clip, time: f64) -> Vec<DAffine3> {
    let model: Vec<DAffine3> = skeleton.local_to_model(&clip.sample(skeleton, time).joints);
    model.into_iter().map(|matrix| clip.root_transform(time) * matrix).collect()
}

/// Hips and a head under a node that converts from centimetres and Z up, as exporters write it.
/// The hips are at `path(time)` in model space, keyed at 30 Hz for `frames` intervals.
fn mover(frames: u32, path: impl Fn(f64) -> (DVec3, DQuat)) -> Character {
    let rotation = DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2);
    let top = Transform { rotation, scale: DVec3::splat(0.01), ..Transform::IDENTITY };
    let up = |height: f64| Transform { translation: DVec3::Z * height, ..Transform::IDENTITY };
    let joints = [("top", None, top), ("hips", Some(0), up(100.0)), ("head", Some(1), up(70.0))];
    let mut character = Character::new(Skeleton::new(joints.map(|(a, b, c)| Joint::new(a, b, c)).to_vec()));

    let times: Vec<f64> = (0..=frames).map(|frame| f64::from(frame) / 30.0).collect();
    let translations = times.iter().map(|&time| rotation.inverse() * path(time).0 * 100.0).collect();
    let rotations = times.iter().map(|&time| rotation.inverse() * path(time).1 * rotation).collect();
    let mut clip = Clip::new("move", &character.skeleton, f64::from(frames) / 30.0);
    clip.joints[1].translation = Some(Track::linear(times.clone(), translations));
    clip.joints[1].rotation = Some(Track::linear(times, rotations));
    character.clips.push(clip);
    character
}
