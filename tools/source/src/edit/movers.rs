//! The joints that carry a clip's movement as a whole.

use glam::{DAffine3, DQuat, DVec3};

use crate::names::Word;
use crate::{Clip, JointTracks, Skeleton, Track};

/// Exporters key joints that stand still, with noise about this large.
const NOISE: f64 = 1e-5;

/// The joints that move, or are `included`, and have no such joint above them.
pub(super) fn movers(skeleton: &Skeleton, clip: &Clip, included: Option<usize>) -> Vec<usize> {
    let (mut found, mut carried): (Vec<usize>, Vec<bool>) = (Vec::new(), Vec::new());
    for (index, joint) in skeleton.joints.iter().enumerate() {
        let is_carried: bool = joint.parent.is_some_and(|parent| carried[parent]);
        let is_mover: bool = !is_carried && (included == Some(index) || moves(&clip.joints[index]));
        found.extend(is_mover.then_some(index));
        carried.push(is_carried || is_mover);
    }
    found
}

/// The mover that carries the most joints.
pub(super) fn main_mover(skeleton: &Skeleton, clip: &Clip) -> Option<usize> {
    movers(skeleton, clip, None).into_iter().rev().max_by_key(|&joint| skeleton.subtree(joint).len())
}

/// The lowest joint that carries all of `feet`, if there are two or more. Feet that hang from a root on the floor, as
/// IK handles do, give the joint that is named as the pelvis instead.
pub fn hips(skeleton: &Skeleton, feet: &[usize]) -> Option<usize> {
    let named = || skeleton.body_parts().iter().position(|it| it.word == Some(Word::Pelvis));
    let carries_all = |&joint: &usize| feet.iter().all(|foot| skeleton.subtree(joint).contains(foot));
    let fork: Option<usize> = skeleton.chain(*feet.get(1)?).find(carries_all);
    let has_legs = |&fork: &usize| skeleton.chain(feet[0]).take_while(|&it| it != fork).count() >= 3;
    fork.filter(has_legs).or_else(named).or(fork)
}

/// The length of the bones from `hips` down to `foot`, or else their distance at rest.
pub(super) fn leg_length(skeleton: &Skeleton, hips: usize, foot: usize) -> f64 {
    let rest: Vec<DAffine3> = skeleton.rest_model();
    let leg: Vec<usize> = skeleton.chain(foot).take_while(|&it| it > hips).chain([hips]).collect();
    leg.windows(2).map(|bone| rest[bone[0]].translation.distance(rest[bone[1]].translation)).sum()
}

/// The joints that turn at some time in `clip`.
pub(super) fn turning_joints(clip: &Clip) -> Vec<usize> {
    let turns = |track: &Track<DQuat>| track.values.iter().any(|&key| apart(key, track.values[0]) > 1e-3);
    (0..clip.joints.len()).filter(|&joint| clip.joints[joint].rotation.as_ref().is_some_and(turns)).collect()
}

/// The model matrix of the space that `joint` moves in.
pub(super) fn parent_matrix(skeleton: &Skeleton, clip: &Clip, joint: usize, time: f64) -> DAffine3 {
    let parent: Option<usize> = skeleton.joints[joint].parent;
    parent.map_or(DAffine3::IDENTITY, |parent| clip.model_matrix(skeleton, parent, time))
}

fn moves(tracks: &JointTracks) -> bool {
    let shifts = |track: &Track<DVec3>| {
        let first: DVec3 = track.values[0];
        track.values.iter().any(|key| key.distance(first) > NOISE * first.length().max(1.0))
    };
    let turns = |track: &Track<DQuat>| track.values.iter().any(|&key| apart(key, track.values[0]) > NOISE);
    tracks.translation.as_ref().is_some_and(shifts) || tracks.rotation.as_ref().is_some_and(turns)
}

/// Nearly the angle between two rotations, and unlike an arc cosine exact for small ones.
pub(super) fn apart(a: DQuat, b: DQuat) -> f64 {
    2.0 * (a * b.conjugate()).xyz().length()
}

/// How far the rest pose reaches from `joint`: a length to judge others by.
pub(super) fn size_from(skeleton: &Skeleton, joint: usize) -> f64 {
    let rest: Vec<DAffine3> = skeleton.rest_model();
    rest.iter().map(|other| other.translation.distance(rest[joint].translation)).fold(1e-9, f64::max)
}
