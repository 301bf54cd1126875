//! The rest pose that converters put before a capture.

use glam::DVec3;

use super::cut::cut_track;
use super::movers::{apart, turning_joints};
use crate::names::Word;
use crate::{Clip, ClipKind, Interpolation, Key, Skeleton, Track, Transform};

/// Some converters ease out of the pose over a few frames, which take up to this many seconds.
const LONGEST: f64 = 0.07;
/// A take with fewer frames is no capture.
const FEWEST_FRAMES: usize = 20;
/// The least jump out of the pose, in radians, over all joints.
const JUMP: f64 = 0.8;
/// A step that is this many times as large as those that follow is no motion.
const SUDDEN: f64 = 2.5;
/// The most that an elbow of a rest pose is bent, in radians.
const STRAIGHT: f64 = 0.45;

/// If `clip` is a capture that starts with a rest pose, holds its first real pose through those frames instead, and
/// makes them its [`lead_in`](Clip::lead_in). No time or frame number changes. Returns whether it did.
pub fn hold_rest_frame(skeleton: &Skeleton, clip: &mut Clip) -> bool {
    let Some(start) = start_of_motion(skeleton, clip) else { return false };
    for tracks in &mut clip.joints {
        hold(&mut tracks.translation, start);
        hold(&mut tracks.rotation, start);
        hold(&mut tracks.scale, start);
    }
    clip.lead_in = start;
    true
}

fn hold<T: Key>(track: &mut Option<Track<T>>, until: f64) {
    let Some(track) = track.as_mut().filter(|track| track.times.len() > 1 && track.times[0] < until) else {
        return;
    };
    let held: T = track.sample(until);
    let early: usize = track.times.partition_point(|&time| time < until - 1e-6);
    let has_key: bool = track.times.get(early).is_some_and(|&time| time < until + 1e-6);
    if has_key && !matches!(track.interpolation, Interpolation::Cubic(_)) {
        return track.values[..early].fill(held);
    }
    // Before its first key a track holds that key.
    *track = cut_track(track, until, track.times[track.times.len() - 1].max(until));
    track.times = track.times.iter().map(|time| time + until).collect();
}

fn start_of_motion(skeleton: &Skeleton, clip: &Clip) -> Option<f64> {
    if clip.kind != ClipKind::Pose || clip.lead_in > 0.0 || clip.motion.root.is_some() {
        return None;
    }
    let (rate, joints) = (clip.frame_rate()?, turning_joints(clip));
    let frames = (clip.duration * rate).round() as usize;
    if frames < FEWEST_FRAMES {
        return None;
    }
    let pose = |frame: usize| clip.sample(skeleton, frame as f64 / rate).joints;
    let distance = |a: &[Transform], b: &[Transform]| {
        joints.iter().map(|&it| apart(a[it].rotation, b[it].rotation).powi(2)).sum::<f64>().sqrt()
    };
    let most: usize = ((LONGEST * rate) as usize).clamp(1, 16);
    let poses: Vec<Vec<Transform>> = (0..=(most + 60).min(frames)).map(pose).collect();
    let steps: Vec<f64> = poses.windows(2).map(|pair| distance(&pair[0], &pair[1])).collect();
    let mut later: Vec<f64> = steps[most..].to_vec();
    later.sort_by(f64::total_cmp);
    let largest: f64 = steps[..most].iter().fold(0.0, |most, it| it.max(most));
    let usual: f64 = (SUDDEN * later[later.len() * 3 / 4]).max(0.08 * largest);
    let first: usize = 1 + steps[..most].iter().rposition(|&step| step > usual)?;
    let jump: f64 = distance(&poses[0], &poses[first]);
    // An animator's snap starts from a pose that the clip comes back to.
    let recurs =
        || (1..=64).any(|it| distance(&poses[0], &pose(first + (frames - first) * it / 64)) < 0.3 * jump);
    (jump > JUMP && is_at_rest(skeleton, &poses[0], &joints) && !recurs()).then(|| first as f64 / rate)
}

/// Whether most of the `joints` have their rest rotation, or the arms are held out straight in a T or an A.
fn is_at_rest(skeleton: &Skeleton, pose: &[Transform], joints: &[usize]) -> bool {
    let resting =
        joints.iter().filter(|&&it| apart(pose[it].rotation, skeleton.joints[it].rest.rotation) < 0.03);
    let (parts, model) = (skeleton.body_parts(), skeleton.local_to_model(pose));
    let arm = |side: usize| {
        let find = |words: &[Word]| {
            parts
                .iter()
                .position(|it| it.side == Some(side) && it.word.is_some_and(|word| words.contains(&word)))
        };
        let (elbow, wrist) = (find(&[Word::Forearm])?, find(&[Word::Wrist, Word::Hand])?);
        let [shoulder, elbow, wrist] =
            [find(&[Word::UpperArm, Word::Arm]).or(skeleton.joints[elbow].parent)?, elbow, wrist]
                .map(|it| model[it].translation);
        ((elbow - shoulder).angle_between(wrist - elbow) < STRAIGHT).then_some((wrist, wrist - elbow))
    };
    let is_spread = |((left, left_forearm), (right, right_forearm)): ((DVec3, DVec3), (DVec3, DVec3))| {
        let across: DVec3 = (left - right).normalize_or_zero();
        let [out, other] =
            [left_forearm.dot(across), -right_forearm.dot(across)].map(|it| it / left_forearm.length());
        out > 0.45 && (out - other).abs() < 0.05 && across.y.abs() < 0.03
    };
    2 * resting.count() >= joints.len() || arm(0).zip(arm(1)).is_some_and(is_spread)
}
