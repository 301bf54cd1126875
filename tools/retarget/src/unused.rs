//! Joints of a source that its clips leave behind or never move, and that the target is better off without.

use glam::{DQuat, DVec3};
use sinew_source::{Character, Key, Track};

use super::body::{LEFT, Part, SIDES};
use super::figure::Figure;
use super::{map, reference};

/// A finger that never moves and is bent by less, in radians, was not posed on purpose.
const FLAT: f64 = 0.3;

pub(super) fn unused_joints(source: &Character, pose: &Figure) -> Vec<usize> {
    let (body, _) = map::identify(pose);
    if !body.is_humanoid(pose) {
        return Vec::new();
    }
    let is_still = |joint: usize| {
        let mut tracks = source.clips.iter().map(|clip| &clip.joints[joint]);
        tracks.all(|it| holds(&it.translation) && holds(&it.rotation))
    };
    let (skeleton, pelvis) = (&source.skeleton, body.joint(Part::Pelvis, LEFT));
    let strays = |root: usize| {
        source
            .clips
            .iter()
            .flat_map(|clip| (0..=8).map(move |step| (clip, clip.duration * f64::from(step) / 8.0)))
            .any(|(clip, time)| {
                let [root, hips] = [root, pelvis].map(|it| clip.model_matrix(skeleton, it, time).translation);
                ((hips - root) * DVec3::new(1.0, 0.0, 1.0)).length() > 0.5 * body.leg_length(pose)
            })
    };
    let left_behind = |&root: &usize| skeleton.chain(root).all(is_still) && strays(root);
    let mut unused: Vec<usize> = skeleton.chain(pelvis).skip(1).filter(left_behind).collect();
    // A capture's skeleton may have fingers that nothing recorded.
    for side in SIDES.into_iter().filter(|_| reference::is_capture(skeleton)) {
        let fingers =
            body.joints.iter().filter(|(role, _)| matches!(role, (Part::Finger(..), of) if *of == side));
        let fingers: Vec<usize> = fingers.map(|(_, &joint)| joint).collect();
        let is_flat = |joint: usize| {
            let mut keys =
                source.clips.iter().flat_map(|clip| &clip.joints[joint].rotation).flat_map(|it| &it.values);
            let first: Option<DQuat> = keys.next().copied();
            first.is_none_or(|first| {
                first.angle_between(DQuat::IDENTITY) < FLAT && keys.all(|key| key.angle_between(first) < 0.01)
            })
        };
        if fingers.iter().all(|&joint| is_flat(joint)) {
            unused.extend(fingers);
        }
    }
    unused
}

fn holds<T: Key + PartialEq>(track: &Option<Track<T>>) -> bool {
    track.iter().all(|track| track.values.iter().all(|value| *value == track.values[0]))
}
