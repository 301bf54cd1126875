//! Joints of a source that its clips leave behind or never move, and that the target is better off without.

use glam::DVec3;
use sinew_source::{Character, Key, Track};

use super::body::{Body, LEFT, Part, SIDES};
use super::figure::Figure;
use super::map;

/// A hand is flat if its fingers reach this share of their length.
const FLAT: f64 = 0.96;

pub(super) fn unused_joints(source: &Character, pose: &Figure) -> Vec<usize> {
    let body: &Body = &map::identify(pose).0;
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
    let is_skinned: bool = skeleton.joints.iter().any(|joint| joint.inverse_bind.is_some());
    let Some(clip) = source.clips.first().filter(|_| !is_skinned) else { return unused };
    let figure = Figure::new(skeleton, clip.sample(skeleton, clip.duration).joints);
    for side in SIDES {
        let finger =
            |finger: usize| (0..3).filter_map(move |place| body.get(Part::Finger(finger, place), side));
        let is_idle = |joint: usize| {
            let tracks = source.clips.iter().flat_map(|clip| &clip.joints[joint].rotation);
            // The first key may be a rest pose.
            let mut keys = tracks.flat_map(|track| track.values.iter().skip(1));
            keys.all(|key| key.angle_between(figure.local()[joint].rotation) < 0.01)
        };
        let is_flat = |index: usize| {
            let joints: Vec<usize> = body.get(Part::Hand, side).into_iter().chain(finger(index)).collect();
            let length: f64 = joints.windows(2).map(|bone| figure.distance(bone[0], bone[1])).sum();
            joints.len() < 2 || figure.distance(joints[0], joints[joints.len() - 1]) > FLAT * length
        };
        if (0..5).flat_map(finger).all(is_idle) && (1..5).all(is_flat) {
            unused.extend((0..5).flat_map(finger));
        }
    }
    unused
}

fn holds<T: Key + PartialEq>(track: &Option<Track<T>>) -> bool {
    track.iter().all(|track| track.values.iter().all(|value| *value == track.values[0]))
}
