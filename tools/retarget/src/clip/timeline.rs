//! The times at which a clip is carried over, and smoothing along them.

use glam::{DQuat, DVec3};
use sinew_source::fit::{Fitted, Knot};
use sinew_source::frames::LOWEST_CAPTURE_RATE;
use sinew_source::{Clip, Skeleton, Track};

use crate::figure::ramp;

const FILL_RATE: f64 = 30.0;
/// Keys this close, in seconds, differ only by how a file rounded them.
const SAME_TIME: f64 = 2e-5;

pub(crate) struct Timeline {
    /// From 0 to the clip's duration. A repeated time is a jump.
    pub times: Vec<f64>,
    /// For a clip that ends as it starts, how far its root has turned by then. Whatever is done to
    /// such a clip must come round too.
    pub cycle: Option<DQuat>,
}

fn changes<T: Fitted>(track: &&Track<T>) -> bool {
    let first: T = track.values[0];
    let is_curved: bool = matches!(track.interpolation, sinew_source::Interpolation::Cubic(_));
    is_curved || track.values.iter().any(|&key| key.distance(first) > 1e-6 * first.size().max(1.0))
}

pub(crate) fn moves_joints(clip: &Clip) -> bool {
    clip.joints
        .iter()
        .any(|it| it.translation.iter().any(|it| changes(&it)) || it.rotation.iter().any(|it| changes(&it)))
}

/// Both ends of the clip, and the keys of the tracks that change among `joints` and those above them.
pub(super) fn knots(skeleton: &Skeleton, clip: &Clip, joints: impl Iterator<Item = usize>) -> Vec<Knot> {
    let mut matters: Vec<bool> = vec![false; skeleton.joints.len()];
    joints.flat_map(|joint| skeleton.chain(joint)).for_each(|joint| matters[joint] = true);
    let mut knots: Vec<Knot> = Vec::new();
    for (tracks, _) in clip.joints.iter().zip(matters).filter(|&(_, matters)| matters) {
        knots.extend(tracks.translation.iter().chain(&tracks.scale).filter(changes).flat_map(Knot::all_of));
        knots.extend(tracks.rotation.iter().filter(changes).flat_map(Knot::all_of));
    }
    knots.retain(|knot| 0.0 < knot.time && knot.time <= clip.duration);
    knots.extend([0.0, clip.duration].map(|time| Knot { time, jumps: false }));
    knots.sort_by(|a, b| a.time.total_cmp(&b.time));
    knots.dedup_by(|later, kept| {
        let is_same: bool = later.time - kept.time < SAME_TIME;
        if is_same && kept.time > 0.0 {
            *kept = Knot { time: later.time, jumps: kept.jumps || later.jumps };
        }
        is_same
    });
    knots
}

/// A few keys that lie very close give a rate at which a sparse track would fill the memory.
const FASTEST: f64 = 1000.0;

impl Timeline {
    pub(super) fn new(skeleton: &Skeleton, clip: &Clip, joints: &[usize]) -> Self {
        let rate: f64 = clip
            .frame_rate()
            .filter(|&rate| (LOWEST_CAPTURE_RATE..=FASTEST).contains(&rate))
            .unwrap_or(FILL_RATE);
        let mut times: Vec<f64> = Vec::new();
        for knot in knots(skeleton, clip, joints.iter().copied()) {
            let last: f64 = times.last().copied().unwrap_or(0.0);
            let gap: f64 = knot.time - last;
            let pieces: usize =
                if gap * LOWEST_CAPTURE_RATE > 1.0 { (gap * rate - 0.1).ceil() as usize } else { 1 };
            times.extend((1..pieces).map(|piece| last + gap * piece as f64 / pieces as f64));
            times.extend(std::iter::repeat_n(knot.time, 1 + usize::from(knot.jumps)));
        }
        let [first, last] = [0.0, clip.duration].map(|time| clip.sample(skeleton, time).joints);
        let comes_round = |&joint: &usize| first[joint].rotation.distance(last[joint].rotation) < 0.01;
        let is_cycle: bool = clip.duration > 0.0 && joints.iter().all(comes_round);
        Self { times, cycle: is_cycle.then(|| DQuat::from_rotation_y(clip.motion.root_at(clip.duration).w)) }
    }

    /// With every interval cut into `pieces`.
    pub(super) fn split(self, pieces: usize) -> Self {
        let cut = |span: &[f64]| {
            let (from, to) = (span[0], span[1]);
            (0..if from < to { pieces } else { 1 })
                .map(move |it| from + (to - from) * it as f64 / pieces as f64)
        };
        Self {
            times: self.times.windows(2).flat_map(cut).chain(self.times.last().copied()).collect(),
            ..self
        }
    }

    /// When the source has the pose of `frame`, which is just before a jump for its first frame.
    pub fn source_time(&self, frame: usize) -> f64 {
        let time: f64 = self.times[frame];
        if self.times.get(frame + 1) == Some(&time) { time - SAME_TIME } else { time }
    }

    /// Runs `solve` on times and values. A cycle is laid out three times, with `turned` carrying the
    /// values of one cycle to the next, and the middle of the result is kept.
    pub fn solve<T: Copy, U: Copy>(
        &self,
        values: &[T],
        turned: impl Fn(T, DQuat) -> T,
        solve: impl Fn(&[f64], &[T]) -> Vec<U>,
    ) -> Vec<U> {
        let Some(turn) = self.cycle else { return solve(&self.times, values) };
        let (count, duration) = (self.times.len(), self.times[self.times.len() - 1]);
        let times = [-duration, 0.0, duration]
            .into_iter()
            .flat_map(|by| self.times.iter().map(move |time| time + by));
        let turns = [turn.conjugate(), DQuat::IDENTITY, turn];
        let values = turns.iter().flat_map(|&turn| values.iter().map(move |&value| (value, turn)));
        let values: Vec<T> = values.map(|(value, turn)| turned(value, turn)).collect();
        solve(&Vec::from_iter(times), &values)[count..2 * count].to_vec()
    }

    /// The mean over `span` seconds either way, weighted toward the middle.
    pub fn blur(&self, values: &[DVec3], span: f64) -> Vec<DVec3> {
        self.solve(
            values,
            |value, _| value,
            |times, values| {
                let mean = |frame: usize| {
                    let terms = near(times, frame, span)
                        .map(|(other, weight)| (values[other] * weight).extend(weight));
                    let sum: glam::DVec4 = terms.sum();
                    sum.truncate() / sum.w
                };
                (0..times.len()).map(mean).collect()
            },
        )
    }

    /// A curve that is nowhere below `values`, and takes `span` seconds to rise to a peak or fall from it.
    pub fn envelope(&self, values: &[f64], span: f64) -> Vec<f64> {
        self.solve(
            values,
            |value, _| value,
            |times, values| {
                let highest = |frame: usize| {
                    near(times, frame, span).map(|(it, weight)| values[it] * weight).fold(0.0, f64::max)
                };
                (0..times.len()).map(highest).collect()
            },
        )
    }
}

/// The frames within `span` seconds of one, each with a weight that eases from 1 to 0 over that time.
fn near(times: &[f64], frame: usize, span: f64) -> impl Iterator<Item = (usize, f64)> {
    let now: f64 = times[frame];
    let frames =
        times.partition_point(|&time| time < now - span)..times.partition_point(|&time| time <= now + span);
    frames.map(move |other| (other, ramp((times[other] - now).abs(), span, 0.0)))
}
