//! A clip's frames as glTF keys.

use glam::{DVec3, Quat};
use serde_json::{Value, json};
use sinew_runtime::{Clip, ClipKind, LocalPose, Pack};
use sinew_source::frames::LOWEST_CAPTURE_RATE;
use sinew_source::{Result, reading_time};

use super::channel::Channel;
use super::document::Document;
use super::too_large;
use crate::evaluate::driven_pose;

/// The floats that fit a GLB.
const MAX_FLOATS: usize = 1 << 30;

pub(super) fn write(pack: &Pack, clip: Clip, channels: &[Channel], document: &mut Document) -> Result<()> {
    if clip.frame_count() > MAX_FLOATS / 16 {
        return Err(too_large());
    }
    let mut times: Vec<f64> = clip.frame_times().collect();
    // A still clip has one frame, however long it lasts.
    if times.len() == 1 && clip.duration() > 0.0 {
        times.push(clip.duration());
    }
    if clip.motion().has_root_motion() {
        times = with_root_keys(&times);
    }
    let (skeleton, times) = (pack.skeleton(), with_bends(pack, clip, channels, &times)?);
    let all_keys: Vec<Keys> = decode(pack, clip, channels, &times)?;
    let key_times: Vec<f32> = rising(&times);
    let (mut every_frame, mut ends_only) = (None, None);
    let (mut samplers, mut targets) = (Vec::<Value>::new(), Vec::<Value>::new());
    let rest = LocalPose::new(skeleton);
    for (channel, keys) in channels.iter().zip(all_keys) {
        // The first channel is always written, so that a clip which moves nothing keeps its length.
        if !samplers.is_empty() && keys.values.is_empty() && keys.first == channel.read(skeleton, &rest)? {
            continue;
        }
        let steps: bool = keys.only_jumps(&times);
        let (input, values) = if keys.values.is_empty() {
            let ends: &[f32] = &[key_times[0], key_times[times.len() - 1]][..times.len().min(2)];
            (
                *ends_only.get_or_insert_with(|| document.bounded_floats(ends, 1)),
                keys.first.repeat(ends.len()),
            )
        } else {
            (*every_frame.get_or_insert_with(|| document.bounded_floats(&key_times, 1)), keys.values)
        };
        targets.push(json!({"sampler": samplers.len(), "target": channel.target()}));
        let output: usize = document.floats(&values, channel.width());
        samplers.push(
            json!({"input": input, "output": output, "interpolation": if steps { "STEP" } else { "LINEAR" }}),
        );
    }
    let mut extras = json!({"looping": clip.is_looping()});
    if clip.kind() != ClipKind::Pose {
        extras["additive"] = if clip.kind() == ClipKind::MeshAdditive { "mesh" } else { "local" }.into();
    }
    document.push(
        "animations",
        json!({"name": clip.name(), "samplers": samplers, "channels": targets, "extras": extras}),
    );
    Ok(())
}

/// One channel's value at each frame.
#[derive(Default)]
struct Keys {
    first: Vec<f32>,
    /// Empty for as long as every frame has the first value.
    values: Vec<f32>,
}

impl Keys {
    /// Returns how many floats that took.
    fn push(&mut self, frame: usize, value: Vec<f32>) -> usize {
        let before: usize = self.values.len();
        if frame == 0 {
            self.first = value;
        } else if before > 0 || value != self.first {
            if before == 0 {
                self.values = self.first.repeat(frame);
            }
            self.values.extend(value);
        }
        self.values.len() - before
    }

    /// Whether it changes, but only where a time is repeated.
    fn only_jumps(&self, times: &[f64]) -> bool {
        let key = |frame: usize| &self.values[frame * self.first.len()..][..self.first.len()];
        let holds = |frame: usize| {
            key(frame - 1).iter().zip(key(frame)).all(|(a, b)| (a - b).abs() <= 2e-7 * a.abs())
        };
        !self.values.is_empty()
            && (1..times.len()).all(|frame| times[frame - 1] == times[frame] || holds(frame))
    }
}

/// The root has keys of its own, so a clip with sparse frames gets more between them.
fn with_root_keys(times: &[f64]) -> Vec<f64> {
    const RATE: f64 = 60.0;
    let filled = times.windows(2).flat_map(|pair| {
        let gap: f64 = pair[1] - pair[0];
        let pieces: usize = if gap * LOWEST_CAPTURE_RATE > 1.0 { (gap * RATE).ceil() as usize } else { 1 };
        (0..pieces).map(move |piece| pair[0] + gap * piece as f64 / pieces as f64)
    });
    filled.chain(times.last().copied()).collect()
}

/// The pose at `time`, with the root motion in its topmost joints.
fn travelling_pose(pack: &Pack, clip: Clip, time: f64) -> Result<LocalPose> {
    let (skeleton, mut pose) = (pack.skeleton(), driven_pose(pack, Some(clip), time, &[])?);
    if clip.motion().has_root_motion() {
        let root = clip.motion().root_transform(time);
        let (turn, shift) = (Quat::from_rotation_y(root.yaw as f32), DVec3::from(root.translation).as_vec3());
        for (joint, _) in skeleton.joints().enumerate().filter(|(_, joint)| joint.parent.is_none()) {
            let mut local = pose.joint(skeleton, joint)?;
            (local.translation, local.rotation) = (turn * local.translation + shift, turn * local.rotation);
            pose.set_joint(skeleton, joint, local)?;
        }
    }
    Ok(pose)
}

/// Adds the times at which a curve passes an in-between or a frame of a cache, where its targets' weights bend.
fn with_bends(pack: &Pack, clip: Clip, channels: &[Channel], times: &[f64]) -> Result<Vec<f64>> {
    let weights = channels
        .iter()
        .flat_map(|it| if let Channel::Weights { weights, .. } = it { &weights[..] } else { &[] });
    let bent: Vec<_> = weights.filter(|weight| weight.zeros[0] != weight.zeros[1]).collect();
    let mut all: Vec<f64> = times.to_vec();
    for pair in times.windows(2).filter(|pair| !bent.is_empty() && pair[0] < pair[1]) {
        let (from, to) = (
            driven_pose(pack, Some(clip), pair[0], &[])?,
            driven_pose(pack, Some(clip), pair[1].next_down(), &[])?,
        );
        let (from, to) = (from.curves(pack.skeleton())?, to.curves(pack.skeleton())?);
        let along = |curve: usize, peak: f32| f64::from((peak - from[curve]) / (to[curve] - from[curve]));
        let inside = bent
            .iter()
            .map(|it| along(it.curve as usize, it.peak))
            .filter(|along| (1e-4..0.9999).contains(along));
        all.extend(inside.map(|along| pair[0] + along * (pair[1] - pair[0])));
    }
    all.sort_by(f64::total_cmp);
    Ok(all)
}

fn decode(pack: &Pack, clip: Clip, channels: &[Channel], times: &[f64]) -> Result<Vec<Keys>> {
    let mut all_keys: Vec<Keys> = channels.iter().map(|_| Keys::default()).collect();
    let mut floats: usize = 0;
    for frame in 0..times.len() {
        let pose: LocalPose = travelling_pose(pack, clip, reading_time(times, frame))?;
        for (channel, keys) in channels.iter().zip(&mut all_keys) {
            floats += keys.push(frame, channel.read(pack.skeleton(), &pose)?);
            if floats > MAX_FLOATS {
                return Err(too_large());
            }
        }
    }
    Ok(all_keys)
}

/// glTF's times must rise strictly from 0 or later, so a jump takes the smallest step that an `f32` can.
/// Times round down, so that a jump has happened at its own time.
fn rising(times: &[f64]) -> Vec<f32> {
    let round_down =
        |&time: &f64| if f64::from(time as f32) > time { (time as f32).next_down() } else { time as f32 };
    let mut keys: Vec<f32> = times.iter().map(round_down).collect();
    for key in (1..keys.len()).rev() {
        keys[key - 1] = keys[key - 1].min(keys[key].next_down()).max(0.0);
    }
    for key in 1..keys.len() {
        keys[key] = keys[key].max(keys[key - 1].next_up());
    }
    keys
}
