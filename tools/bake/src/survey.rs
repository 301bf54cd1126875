//! A first pass over a clip: the range of every channel.

use glam::DVec4;
use rayon::prelude::*;

use super::channel::{Kind, PerChannel};
use super::motion::Motion;
use super::timeline::SourceKeys;
use sinew_source::Pose;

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
        let keys = SourceKeys::of(motion.clip, |_| true);
        // Mesh-space differences bend between keys as cubics do.
        let bends = keys.curved || motion.mesh_reference.is_some();
        let inside: &[f64] = if bends { &[0.25, 0.5, 0.75] } else { &[] };
        let times = (0..keys.exact.times.len()).into_par_iter().flat_map_iter(|frame| {
            let between = inside.iter().filter_map(|&fraction| keys.exact.between(frame, fraction));
            between.chain([keys.exact.source_time(frame)]).collect::<Vec<f64>>()
        });
        let whole = bounds(times.clone(), |time| motion.pose(time));
        let stored = match motion.reference {
            Some(_) => bounds(times, |time| motion.to_stored(motion.pose(time))),
            None => whole.clone(),
        };
        Self { whole, stored }
    }
}

/// Rotations are taken in the hemisphere in which they start.
fn bounds(times: impl ParallelIterator<Item = f64>, pose: impl Fn(f64) -> Pose + Sync) -> PerChannel<Bounds> {
    let first = pose(0.0);
    let start = || PerChannel::from_fn(&first, |channel| Bounds::at(channel.read(&first)));
    let widen = |mut all: PerChannel<Bounds>, time: f64| {
        let pose = pose(time);
        all.update(|channel, bounds| {
            let value = channel.read(&pose);
            let flipped = channel.kind == Kind::Rotation && value.dot(channel.read(&first)) < 0.0;
            *bounds = bounds.with(Bounds::at(if flipped { -value } else { value }));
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
