//! Moving a clip's travel out of its poses and into a track of its own.

use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3, DVec4};

use super::movers::{main_mover, movers, parent_matrix};
use super::smooth_root;
use crate::fit::{Fitter, Knot};
use crate::frames::{FrameGrid, LOWEST_CAPTURE_RATE};
use crate::limits::Budget;
use crate::{Clip, Error, Result, Skeleton, Track, Transform, reading_time, root_matrix};

/// Keys that aren't a capture's get more between them at this rate, since the root track is straight.
const FILL_RATE: f64 = 60.0;
/// A loop that turns by less was meant to go straight, and would otherwise walk in circles.
const STRAIGHT: f64 = 5.0_f64.to_radians();

/// What [`extract_root_motion`] takes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RootMotionOptions {
    /// The joint that the root follows. By default the topmost one that moves.
    pub joint: Option<usize>,
    /// Whether it follows along X, Y and Z. By default along X and Z.
    pub axes: [bool; 3],
    /// Whether it follows turns about Y, as it does by default.
    pub yaw: bool,
    /// Whether, on what is followed, the poses start where the rest pose stands and face as it does,
    /// as they do by default. Otherwise the first pose stays as it is. Its height always does.
    pub recenter: bool,
    /// Whether a root that follows a body's hips leaves their sway in the poses, as it does by default.
    pub smooth: bool,
}

impl Default for RootMotionOptions {
    fn default() -> Self {
        Self { joint: None, axes: [true, false, true], yaw: true, recenter: true, smooth: true }
    }
}

/// Fills in the clip's root track, and takes the same motion out of its poses.
///
/// If the clip is [`looping`](Clip::looping) the root turns at an even rate, and not at all where
/// that comes to under 5° a cycle. The rest of the turning stays in the poses.
///
/// # Errors
/// If it has a root track already, or the joint doesn't exist or hangs from one scaled to nothing.
pub fn extract_root_motion(skeleton: &Skeleton, clip: &mut Clip, options: &RootMotionOptions) -> Result<()> {
    if clip.motion.root.is_some() || options.joint >= Some(skeleton.joints.len()) {
        return Err(Error::new("root motion is extracted once, from a joint of the skeleton"));
    }
    let Some(joint) = options.joint.or_else(|| main_mover(skeleton, clip)) else { return Ok(()) };
    let (knots, times) = root_times(skeleton, clip, joint);
    let path: Vec<DVec4> = root_path(skeleton, clip, joint, &times, options);
    let (start, unturn) = (root_matrix(path[0]), DQuat::from_rotation_y(-path[0].w));
    let from_start = |&key: &DVec4| (unturn * (key - path[0]).truncate()).extend(key.w - path[0].w);
    let track: Track<DVec4> = Track::linear(times, path.iter().map(from_start).collect());

    for mover in movers(skeleton, clip, Some(joint)) {
        let local = |time: f64| {
            let parent: DAffine3 = parent_matrix(skeleton, clip, mover, time);
            let removed: DAffine3 = start * root_matrix(track.sample(time));
            let own: Transform = clip.joints[mover].sample(skeleton.joints[mover].rest, time);
            let unscaled = Transform { scale: DVec3::ONE, ..own }.to_affine();
            Transform::from_affine((removed * parent).inverse() * parent * unscaled)
        };
        let knots: Vec<Knot> = knots.iter().copied().chain(knots_of(clip, mover)).collect();
        let mut budget = Budget::new(knots.len());
        let mut fitter = Fitter::for_clip(clip, &mut budget);
        let translation = fitter.fit(knots.clone(), |time| local(time).translation)?;
        let rotation = options.yaw.then(|| fitter.fit(knots, |time| local(time).rotation)).transpose()?;
        if !translation.values.iter().all(|key| key.is_finite()) {
            let name: &str = &skeleton.joints[mover].name;
            return Err(Error::new(format!("{name:?} hangs from a joint that is scaled to nothing")));
        }
        let tracks = &mut clip.joints[mover];
        (tracks.translation, tracks.rotation) = (Some(translation), rotation.or(tracks.rotation.take()));
    }
    clip.motion.root = Some(track);
    Ok(())
}

fn knots_of(clip: &Clip, joint: usize) -> impl Iterator<Item = Knot> {
    Knot::all_of_joint(&clip.joints[joint]).filter(|knot| knot.time > 0.0 && knot.time <= clip.duration)
}

/// Where the root may bend, and the times of its keys, which has those of jumps twice.
fn root_times(skeleton: &Skeleton, clip: &Clip, joint: usize) -> (Vec<Knot>, Vec<f64>) {
    let smooth = |time: f64| Knot { time, jumps: false };
    let mut keys: Vec<Knot> = skeleton.chain(joint).flat_map(|joint| knots_of(clip, joint)).collect();
    keys.push(smooth(clip.duration));
    keys.sort_by(|a, b| a.time.total_cmp(&b.time).then(b.jumps.cmp(&a.jumps)));
    let rate: f64 =
        FrameGrid::of_capture(clip.densest_keys()).map_or(FILL_RATE, |grid| grid.rate.min(1000.0));
    let mut knots: Vec<Knot> = vec![smooth(0.0)];
    for key in keys {
        let last: f64 = knots[knots.len() - 1].time;
        let gap: f64 = key.time - last;
        let pieces: usize =
            if gap * LOWEST_CAPTURE_RATE > 1.0 { (gap * rate - 0.1).ceil() as usize } else { 1 };
        knots.extend((1..pieces).map(|piece| smooth(last + gap * piece as f64 / pieces as f64)));
        knots.extend((gap > 0.0).then_some(key));
    }
    let times = knots.iter().flat_map(|knot| std::iter::repeat_n(knot.time, 1 + usize::from(knot.jumps)));
    let times: Vec<f64> = times.collect();
    (knots, times)
}

/// What is taken out of the pose at each of `times`.
fn root_path(
    skeleton: &Skeleton,
    clip: &Clip,
    joint: usize,
    times: &[f64],
    options: &RootMotionOptions,
) -> Vec<DVec4> {
    let rest: DAffine3 = skeleton.rest_model()[joint];
    let model = |key: usize| clip.model_matrix(skeleton, joint, reading_time(times, key));
    let model: Vec<DAffine3> = (0..times.len()).map(model).collect();
    let rotation = |matrix: &DAffine3| Transform::from_affine(*matrix).rotation;
    let turns = model.iter().map(|matrix| rotation(matrix) * rotation(&rest).conjugate());
    let headings: Vec<f64> = match (options.yaw, clip.looping && clip.duration > 0.0) {
        (false, _) => vec![0.0; times.len()],
        (true, false) => headings(turns, times),
        (true, true) => steady(&headings(turns, times), times),
    };

    let mut path: Vec<DVec4> =
        model.iter().zip(headings).map(|(matrix, heading)| matrix.translation.extend(heading)).collect();
    let has_jumps: bool = times.windows(2).any(|pair| pair[0] == pair[1]);
    if options.smooth
        && !has_jumps
        && let Some(leash) = smooth_root::leash(skeleton, clip, joint)
    {
        smooth_root::smooth(&mut path, times, leash, clip.looping);
    }

    let followed = |point: DVec3| DVec3::select(options.axes.into(), point, DVec3::ZERO);
    let first: DVec3 = path[0].truncate();
    let (origin, facing) =
        if options.recenter { (rest.translation.with_y(first.y), 0.0) } else { (first, path[0].w) };
    let key = |place: DVec4| {
        let yaw: f64 = place.w - facing;
        (followed(place.truncate()) - DQuat::from_rotation_y(yaw) * followed(origin)).extend(yaw)
    };
    path.into_iter().map(key).collect()
}

/// The unwrapped twist of each turn about Y. A body that is nearly upside down, as in a roll, faces
/// no way in particular, so there the heading goes straight from what it was to what it will be.
pub(super) fn headings(turns: impl Iterator<Item = DQuat>, times: &[f64]) -> Vec<f64> {
    /// The squared cosine of half of a tilt of 120°.
    const UPSIDE_DOWN: f64 = 0.25;
    let (mut known, mut headings): (Vec<f64>, Vec<f64>) = (Vec::new(), Vec::new());
    let mut own: Vec<Option<f64>> = Vec::new();
    for (turn, &time) in turns.zip(times) {
        let (twist, last) = (2.0 * turn.y.atan2(turn.w), headings.last().copied().unwrap_or(0.0));
        let heading: f64 = twist - TAU * ((twist - last) / TAU).round();
        let upright: bool = turn.y * turn.y + turn.w * turn.w > UPSIDE_DOWN;
        own.push(upright.then_some(heading));
        if upright {
            known.push(time);
            headings.push(heading);
        }
    }
    if known.is_empty() {
        return vec![0.0; times.len()];
    }
    let track: Track<f64> = Track::linear(known, headings);
    own.into_iter().zip(times).map(|(heading, &time)| heading.unwrap_or_else(|| track.sample(time))).collect()
}

/// An even turn about the mean of `headings`. The hips of a walk twist with every step, and a root
/// that followed them would sway, and set off at the angle that they happened to start with.
fn steady(headings: &[f64], times: &[f64]) -> Vec<f64> {
    let last: usize = times.len() - 1;
    let area = |key: usize| 0.5 * (headings[key] + headings[key + 1]) * (times[key + 1] - times[key]);
    let mean: f64 = (0..last).map(area).sum::<f64>() / times[last];
    let turn: f64 = Some(headings[last] - headings[0]).filter(|turn| turn.abs() > STRAIGHT).unwrap_or(0.0);
    times.iter().map(|time| mean + turn * (time / times[last] - 0.5)).collect()
}
