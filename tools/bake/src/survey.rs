//! A first pass over a clip: the range of every channel.

use glam::DVec4;
use rayon::prelude::*;
use sinew_source::{Pose, reading_time};

use super::channel::{Channel, PerChannel};
use super::motion::Motion;
use super::timeline::{SourceKeys, Timeline};

/// A box around a channel's values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub low: DVec4,
    pub high: DVec4,
}

impl Bounds {
    pub fn at(value: DVec4) -> Self {
        Self { low: value, high: value }
    }

    pub fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn middle(self) -> DVec4 {
        (self.low + self.high) * 0.5
    }

    /// How far each component gets from that of `value`.
    pub fn furthest_from(self, value: DVec4) -> DVec4 {
        (self.low - value).abs().max((self.high - value).abs())
    }
}

pub(super) struct Survey {
    /// Of the poses.
    pub whole: PerChannel<Bounds>,
    /// Of what the pack holds, which differs for an additive clip.
    pub stored: PerChannel<Bounds>,
}

impl Survey {
    pub fn new(motion: &Motion) -> Self {
        let first: Pose = motion.pose(0.0);
        let whole = by_track(motion, &first, |_, value| value);
        let stored = match (&motion.reference, &motion.mesh_reference) {
            (None, _) => whole.clone(),
            (_, None) => by_track(motion, &first, |channel, value| motion.local_difference(channel, value)),
            // A mesh-space difference depends on many tracks, and bends between keys as cubics do.
            _ => {
                let keys: Timeline = SourceKeys::of(motion.clip, |_| true).exact;
                let times = (0..keys.times.len()).into_par_iter().flat_map_iter(|frame| {
                    let between = INSIDE.iter().filter_map(|&fraction| keys.between(frame, fraction));
                    between.chain([keys.source_time(frame)]).collect::<Vec<f64>>()
                });
                bounds(times, |time| motion.to_stored(motion.pose(time)))
            }
        };
        Self { whole, stored }
    }
}

/// Where a curved stretch is looked at, between its keys.
const INSIDE: [f64; 3] = [0.25, 0.5, 0.75];

/// Reads each track at its own keys only, so that tracks keyed at different times cost no more than others.
fn by_track(
    motion: &Motion,
    first: &Pose,
    convert: impl Fn(Channel, DVec4) -> DVec4 + Sync,
) -> PerChannel<Bounds> {
    let channels: Vec<Channel> =
        PerChannel::from_fn(first, |_| ()).iter().map(|(channel, ())| channel).collect();
    let of_channel = |&channel: &Channel| {
        let start: DVec4 = convert(channel, channel.read(first));
        let (keys, is_curved) = motion.keys(channel);
        let inside: &[f64] = if is_curved { &INSIDE } else { &[] };
        let between =
            keys.windows(2).flat_map(|pair| inside.iter().map(|at| pair[0] + (pair[1] - pair[0]) * at));
        let times = (0..keys.len()).map(|key| reading_time(keys, key)).chain(between);
        let values =
            times.map(|time| convert(channel, motion.value(channel, time.clamp(0.0, motion.clip.duration))));
        values
            .fold(Bounds::at(start), |bounds, value| bounds.with(Bounds::at(channel.kind.near(value, start))))
    };
    let mut found = channels.par_iter().map(of_channel).collect::<Vec<Bounds>>().into_iter();
    let next = |_| {
        found.next().map_or(Bounds::at(DVec4::ZERO), |it| Bounds { low: it.low + 0.0, high: it.high + 0.0 })
    };
    PerChannel::from_fn(first, next)
}

/// Rotations are taken in the hemisphere in which they start.
fn bounds(times: impl ParallelIterator<Item = f64>, pose: impl Fn(f64) -> Pose + Sync) -> PerChannel<Bounds> {
    let first = pose(0.0);
    let start = || PerChannel::from_fn(&first, |channel| Bounds::at(channel.read(&first)));
    let widen = |mut all: PerChannel<Bounds>, time: f64| {
        let pose = pose(time);
        all.update(|channel, bounds| {
            *bounds = bounds.with(Bounds::at(channel.kind.near(channel.read(&pose), channel.read(&first))));
        });
        all
    };
    let mut all = times.fold(start, widen).reduce(start, |mut all, other| {
        all.update(|channel, bounds| *bounds = bounds.with(other[channel]));
        all
    });
    // Which of two zeros a minimum keeps would depend on how the work was split.
    all.update(|_, bounds| *bounds = Bounds { low: bounds.low + 0.0, high: bounds.high + 0.0 });
    all
}
