//! Making a cycle end as it starts.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, DVec4};

use super::cut::{cut, share_times};
use super::movers::{apart, main_mover, movers, parent_matrix, size_from};
use crate::{Clip, Interpolation, Key, Pose, Skeleton, Track, Transform};

/// How a cycle is closed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seam {
    /// It stops a frame short of its first pose, which is added this many seconds after its end.
    Append(f64),
    /// It ends near its first pose, and the difference is spread over its length.
    Spread,
}

impl Seam {
    /// What `clip` needs, given the seconds between its frames, or `None` if it is closed already.
    pub fn of(skeleton: &Skeleton, clip: &Clip, interval: f64) -> Option<Self> {
        /// A joint that jumps by less, in radians, goes unnoticed.
        const UNNOTICED: f64 = 0.02;
        let [first, second, before_last, last] =
            [0.0, interval, clip.duration - interval, clip.duration].map(|time| clip.sample(skeleton, time));
        let onward = Onward::of(skeleton, clip);
        let distance = |a: &Pose, b: &Pose| onward.distance(a, b);
        let (gap, step) =
            (distance(&last, &first), 0.5 * (distance(&first, &second) + distance(&before_last, &last)));
        let is_next_step: bool =
            (0.5 * step..2.0 * step).contains(&gap) && distance(&before_last, &first) > 1.2 * gap;
        if is_next_step && gap > 0.05 * UNNOTICED {
            Some(Self::Append(interval))
        } else {
            (gap > UNNOTICED).then_some(Self::Spread)
        }
    }
}

/// The channels that go on instead of coming round.
struct Onward {
    /// Joints whose translations carry the character.
    carriers: Vec<usize>,
    /// Curves that are one straight ramp and no morph weight, such as a flipbook's frame.
    counters: Vec<usize>,
}

impl Onward {
    fn of(skeleton: &Skeleton, clip: &Clip) -> Self {
        let is_ramp =
            |track: &Track<f64>| track.times.len() == 2 && track.interpolation == Interpolation::Linear;
        let counts = |&curve: &usize| {
            skeleton.curves[curve].morph.is_none() && clip.curves[curve].as_ref().is_some_and(is_ramp)
        };
        Self {
            carriers: movers(skeleton, clip, None),
            counters: (0..clip.curves.len()).filter(counts).collect(),
        }
    }

    /// Over all other channels, with lengths as shares of their bones.
    fn distance(&self, a: &Pose, b: &Pose) -> f64 {
        let of_joint = |(index, (a, b)): (usize, (&Transform, &Transform))| {
            let length: f64 = a.translation.length().max(b.translation.length()).max(1e-3);
            let shift: f64 = if self.carriers.contains(&index) {
                0.0
            } else {
                a.translation.distance(b.translation) / length
            };
            [apart(a.rotation, b.rotation), shift, a.scale.distance(b.scale)]
        };
        let joints = a.joints.iter().zip(&b.joints).enumerate().flat_map(of_joint);
        let curves = (0..a.curves.len()).filter(|curve| !self.counters.contains(curve));
        let curves = curves.map(|curve| a.curves[curve] - b.curves[curve]);
        joints.chain(curves).map(|difference| difference * difference).sum::<f64>().sqrt()
    }
}

/// Makes the last pose of `clip` its first. Travel goes on instead of coming back, whether it is in
/// the root track or still in the poses, and a curve that only counts is left as it is. Add events and
/// contacts afterwards.
pub fn close_seam(skeleton: &Skeleton, clip: &mut Clip, seam: Seam) {
    if clip.duration <= 0.0 {
        return;
    }
    let Onward { carriers, counters } = Onward::of(skeleton, clip);
    let mut travel: Vec<DVec3> = vec![DVec3::ZERO; clip.joints.len()];
    if clip.motion.root.is_none() && travels(skeleton, clip) {
        carriers.into_iter().for_each(|joint| travel[joint] = travel_of(skeleton, clip, joint, seam));
    }
    // Cutting gives every track a key at each end.
    *clip = Clip { motion: std::mem::take(&mut clip.motion), ..cut(clip, 0.0, clip.duration) };
    let mut closer = Closer { seam, duration: clip.duration, times: Arc::new([]) };
    for (tracks, travel) in clip.joints.iter_mut().zip(travel) {
        closer.close(&mut tracks.translation, |first| first + travel);
        closer.close(&mut tracks.rotation, |first| first);
        closer.close(&mut tracks.scale, |first| first);
    }
    for (_, track) in clip.curves.iter_mut().enumerate().filter(|(curve, _)| !counters.contains(curve)) {
        closer.close(track, |first| first);
    }
    if let Seam::Append(interval) = seam {
        clip.motion.root.iter_mut().for_each(|track| extend_root(track, clip.duration, interval));
        clip.duration += interval;
    }
}

/// Whether `clip` ends much nearer to its first pose than it is halfway.
pub fn comes_round(skeleton: &Skeleton, clip: &Clip) -> bool {
    let [first, middle, last] = [0.0, 0.5, 1.0].map(|share| clip.sample(skeleton, share * clip.duration));
    let onward = Onward::of(skeleton, clip);
    onward.distance(&first, &last) < 0.5 * onward.distance(&first, &middle)
}

/// How far a joint ends from where it starts, in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gap {
    /// Its index.
    pub joint: usize,
    /// Without the travel that [`close_seam`] carries on.
    pub distance: f64,
    /// In radians.
    pub angle: f64,
    /// Both together, as a share of the body's size.
    pub share: f64,
}

impl Gap {
    /// Whether closing it bends the motion that it is spread over.
    pub fn is_wide(&self) -> bool {
        self.share > 0.12
    }
}

/// The widest gap that closing `clip` would have to spread.
pub fn widest_gap(skeleton: &Skeleton, clip: &Clip) -> Option<Gap> {
    /// How far from a joint its skin is taken to lie, as a share of the body's size.
    const SKIN: f64 = 0.08;
    let mover: usize = main_mover(skeleton, clip).unwrap_or(0);
    let [first, last] =
        [0.0, clip.duration].map(|time| skeleton.local_to_model(&clip.sample(skeleton, time).joints));
    let goes_on: bool = clip.motion.root.is_none() && travels(skeleton, clip);
    let moved: DVec3 = last.get(mover)?.translation - first[mover].translation;
    let (travel, size) = (if goes_on { moved } else { DVec3::ZERO }, size_from(skeleton, mover).max(1e-6));
    let gap = |joint: usize| {
        let [first, last] = [first[joint], last[joint]].map(Transform::from_affine);
        let (distance, angle) =
            ((last.translation - travel).distance(first.translation), apart(first.rotation, last.rotation));
        Gap { joint, distance, angle, share: distance / size + SKIN * angle }
    };
    skeleton.subtree(mover).map(gap).max_by(|a, b| a.share.total_cmp(&b.share))
}

/// Whether the poses of `clip` leave the spot, rather than sway about it.
pub fn travels(skeleton: &Skeleton, clip: &Clip) -> bool {
    const STEPS: usize = 32;
    let Some(joint) = main_mover(skeleton, clip) else { return false };
    let at = |step: usize| {
        clip.model_matrix(skeleton, joint, step as f64 / STEPS as f64 * clip.duration).translation
    };
    let path: Vec<DVec3> = (0..=STEPS).map(at).collect();
    let length: f64 = path.windows(2).map(|step| step[0].distance(step[1])).sum();
    (path[STEPS] - path[0]).with_y(0.0).length() > (0.5 * length).max(0.05 * size_from(skeleton, joint))
}

/// How far `joint` gets in a whole cycle, in its parent's space.
fn travel_of(skeleton: &Skeleton, clip: &Clip, joint: usize, seam: Seam) -> DVec3 {
    let step = |from: f64, to: f64| {
        clip.model_matrix(skeleton, joint, to).translation
            - clip.model_matrix(skeleton, joint, from).translation
    };
    let mut travel: DVec3 = step(0.0, clip.duration);
    if let Seam::Append(interval) = seam {
        travel += 0.5 * (step(0.0, interval) + step(clip.duration - interval, clip.duration));
    }
    // A little rise or fall is the body's bobbing, and more is a slope.
    if travel.y.abs() < 0.15 * travel.length() {
        travel.y = 0.0;
    }
    let parent: DAffine3 = parent_matrix(skeleton, clip, joint, 0.0);
    Some(parent.inverse().transform_vector3(travel)).filter(|travel| travel.is_finite()).unwrap_or_default()
}

/// Adds the mean of the root's first and last steps, each as the root sees it.
fn extend_root(track: &mut Track<DVec4>, duration: f64, interval: f64) {
    let turned = |step: DVec4, yaw: f64| (DQuat::from_rotation_y(yaw) * step.truncate()).extend(step.w);
    let [second, before_last, last] =
        [interval, duration - interval, duration].map(|time| track.sample(time));
    let step: DVec4 = 0.5 * (second + turned(last - before_last, -before_last.w));
    track.times = track.times.iter().copied().chain([duration + interval]).collect();
    track.values.push(last + turned(step, last.w));
}

trait Cyclic: Key + PartialEq {
    /// Changed by `share` of what takes `from` to `to`.
    fn shifted(self, from: Self, to: Self, share: f64) -> Self {
        self + (to + from * -1.0) * share
    }

    /// -1 if this is the far one of two spellings of a value, as seen from `other`.
    fn side(self, _other: Self) -> f64 {
        1.0
    }
}

impl Cyclic for f64 {}

impl Cyclic for DVec3 {}

impl Cyclic for DQuat {
    fn shifted(self, from: Self, to: Self, share: f64) -> Self {
        let turn: Self = (to * from.conjugate()).normalize();
        Self::from_scaled_axis((turn * turn.side(Self::IDENTITY)).to_scaled_axis() * share) * self
    }

    fn side(self, other: Self) -> f64 {
        1.0_f64.copysign(self.dot(other))
    }
}

struct Closer {
    seam: Seam,
    duration: f64,
    times: Arc<[f64]>,
}

impl Closer {
    /// `target` gives the value to end on, from the first.
    fn close<T: Cyclic>(&mut self, track: &mut Option<Track<T>>, target: impl Fn(T) -> T) {
        let Some(track) = track.as_mut().filter(|track| track.times.len() > 1) else { return };
        let end: usize = track.values.len() - 1;
        let (last, target) = (track.values[end], target(track.values[0]));
        match self.seam {
            Seam::Append(interval) => append(track, self.duration + interval, target, target.side(last)),
            // Steps are switches, which have no values between their own.
            Seam::Spread if track.interpolation == Interpolation::Step => track.values[end] = target,
            Seam::Spread if last != target => {
                spread(track, |key, time| key.shifted(last, target, time / self.duration))
            }
            Seam::Spread => {}
        }
        share_times(track, &mut self.times);
    }
}

fn append<T: Key>(track: &mut Track<T>, time: f64, value: T, side: f64) {
    track.times = track.times.iter().copied().chain([time]).collect();
    track.values.push(value * side);
    if let Interpolation::Cubic(tangents) = &mut track.interpolation {
        let last: usize = tangents.len() - 1;
        tangents[last][1] = tangents[last][0];
        tangents.push([tangents[0][1] * side; 2]);
    }
}

fn spread<T: Key>(track: &mut Track<T>, shifted: impl Fn(T, f64) -> T) {
    const INSTANT: f64 = 1e-6;
    for (key, (value, &time)) in track.values.iter_mut().zip(&*track.times).enumerate() {
        let moved: T = shifted(*value, time);
        if let Interpolation::Cubic(tangents) = &mut track.interpolation {
            let slope = |tangent: T| {
                (shifted(*value + tangent * INSTANT, time + INSTANT) + moved * -1.0) * INSTANT.recip()
            };
            tangents[key] = tangents[key].map(slope);
        }
        *value = moved;
    }
}
