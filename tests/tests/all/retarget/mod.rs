//! Clips on other skeletons.

mod bodies;
mod captures;
mod copies;
mod corpus;
mod lying;
mod mapping;
mod measure;
mod morphs;
mod options;
mod rig_file;

use std::path::Path;

use glam::{DAffine3, DQuat, DVec3};
use sinew_tools::builtin;
use sinew_tools::import::{ImportOptions, load};
use sinew_tools::retarget::{Plan, PlanOptions, RetargetOptions, retarget};
use sinew_tools::source::{Character, Clip, Joint, Skeleton, Track, Transform};

/// The built-in humanoid, whose gaits travel.
fn adult() -> Character {
    let mut character: Character = builtin::character();
    character.clips[1].motion.velocity = Some(DVec3::Z * builtin::WALK_SPEED);
    character.clips[2].motion.velocity = Some(DVec3::Z * builtin::RUN_SPEED);
    character
}

fn from_corpus(corpus: &Path, file: &str) -> Character {
    load(corpus.join("data").join(file), &ImportOptions::default()).unwrap().character
}

fn joint(skeleton: &Skeleton, name: &str) -> usize {
    skeleton.find_joint(name).unwrap_or_else(|| panic!("there is no {name}"))
}

/// The humanoid's skeleton with each bone multiplied by what `factor` gives for its name, still
/// standing on the floor.
fn reshaped(factor: impl Fn(&str) -> f64) -> Skeleton {
    let mut skeleton: Skeleton = builtin::character().skeleton;
    let height = |skeleton: &Skeleton| skeleton.rest_model()[joint(skeleton, "LeftToeBase")].translation.y;
    let before: f64 = height(&skeleton) * factor("LeftToeBase");
    for joint in &mut skeleton.joints {
        joint.rest.translation *= factor(&joint.name);
    }
    skeleton.joints[0].rest.translation.y += before - height(&skeleton);
    skeleton
}

/// Turns each joint whose name ends so at rest, by `turn` on the left and its mirror image on the right.
fn bend(skeleton: &mut Skeleton, part: &str, turn: DQuat) {
    let image = DQuat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w);
    for (side, turn) in [("Left", turn), ("Right", image)] {
        let joint: usize = joint(skeleton, &format!("{side}{part}"));
        skeleton.joints[joint].rest.rotation = turn;
    }
}

/// Puts a joint at `share` of the way from the parent of `below` to it, which must be its first child.
fn insert_above(skeleton: &mut Skeleton, below: &str, name: &str, share: f64) {
    let place: usize = joint(skeleton, below);
    let (parent, bone) = (skeleton.joints[place].parent, skeleton.joints[place].rest.translation);
    for parent in skeleton.joints.iter_mut().flat_map(|joint| &mut joint.parent) {
        *parent += usize::from(*parent >= place);
    }
    skeleton.joints[place].parent = Some(place);
    skeleton.joints[place].rest.translation = bone * (1.0 - share);
    skeleton.joints.insert(
        place,
        Joint::new(name, parent, Transform { translation: bone * share, ..Transform::IDENTITY }),
    );
}

/// The skeleton alone, less the joints that `is_gone`.
fn without(skeleton: &Skeleton, is_gone: impl Fn(&str) -> bool) -> Skeleton {
    let mut character = Character::new(skeleton.clone());
    sinew_tools::edit::strip_joints(&mut character, |it| !is_gone(&skeleton.joints[it].name)).unwrap();
    character.skeleton
}

/// `character` with one clip, in which the named joints go from rest to these local rotations in a second.
fn posing(mut character: Character, turns: &[(&str, DQuat)]) -> Character {
    let mut clip = Clip::new("pose", &character.skeleton, 1.0);
    for &(name, turn) in turns {
        let index: usize = joint(&character.skeleton, name);
        let rest: DQuat = character.skeleton.joints[index].rest.rotation;
        clip.joints[index].rotation = Some(Track::linear([0.0, 0.5, 1.0], vec![rest, turn, turn]));
    }
    character.clips = vec![clip];
    character
}

fn options(change: impl FnOnce(&mut RetargetOptions)) -> RetargetOptions {
    let mut options = RetargetOptions::default();
    change(&mut options);
    options
}

/// `target` with the clips of `source` alone.
fn carried(source: &Character, target: &Character, options: &RetargetOptions) -> Character {
    let mut target: Character = target.clone();
    target.clips.clear();
    retarget(source, &mut target, options).unwrap_or_else(|error| panic!("{error}"));
    target
}

fn onto(source: &Character, skeleton: &Skeleton) -> Character {
    carried(source, &Character::new(skeleton.clone()), &RetargetOptions::default())
}

fn plan(source: &Skeleton, target: &Skeleton) -> Plan {
    Plan::new(source, target, &PlanOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// Every joint's matrix at `time`, carried by the root motion.
fn world(character: &Character, clip: usize, time: f64) -> Vec<DAffine3> {
    let (skeleton, clip) = (&character.skeleton, &character.clips[clip]);
    let model: Vec<DAffine3> = skeleton.local_to_model(&clip.sample(skeleton, time).joints);
    model.into_iter().map(|matrix| clip.root_transform(time) * matrix).collect()
}

fn matrix(character: &Character, clip: usize, name: &str, time: f64) -> DAffine3 {
    let (skeleton, clip) = (&character.skeleton, &character.clips[clip]);
    clip.root_transform(time) * clip.model_matrix(skeleton, joint(skeleton, name), time)
}

/// `count` steps from 0 to `end`, with both.
fn times(end: f64, count: usize) -> impl Iterator<Item = f64> {
    (0..=count).map(move |step| end * step as f64 / count as f64)
}
