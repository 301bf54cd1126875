//! Stores root motion in as few bytes as its tolerance allows.

use glam::DVec4;
use sinew_formats::PackWriter;
use sinew_formats::records::{FrameTime, MotionRecord, RootValue};
use sinew_source::{Clip, Track};

/// The share of the tolerance that dropping keys may take. The rest is left to rounding.
const REDUCTION_SHARE: f64 = 0.5;
/// Keys are dropped within runs of this many, which keeps the time linear.
const RUN: usize = 1024;

pub(super) struct RootKeys {
    /// Which of x, y, z and yaw are stored.
    channels: [bool; 4],
    track: Track<DVec4>,
    is_even: bool,
    /// How far the stored root takes a point of the character from where the source's does.
    pub error: f64,
}

/// Measures how far a difference of root keys moves a point at most `reach` from the root.
#[derive(Clone, Copy)]
pub(super) struct Reach(pub f64);

impl Reach {
    fn distance(self, difference: DVec4) -> f64 {
        difference.truncate().length() + difference.w.abs() * self.0
    }

    /// Both are straight between their keys, so they are furthest apart at one of them.
    fn worst(self, a: &Track<DVec4>, b: &Track<DVec4>) -> f64 {
        let times = a.times.iter().chain(&*b.times).flat_map(|&time| [time.next_down(), time]);
        times.map(|time| self.distance(a.sample(time) - b.sample(time))).fold(0.0, f64::max)
    }
}

impl RootKeys {
    /// `None` where the clip's velocity says it all.
    pub fn new(clip: &Clip, reach: Reach, tolerance: f64) -> Option<Self> {
        let source: Track<DVec4> = whole_track(clip)?;
        let allowed: f64 = REDUCTION_SHARE * tolerance;
        let straight = [DVec4::ZERO, (clip.travel_velocity() * clip.duration).extend(0.0)];
        if reach.worst(&source, &Track::linear([0.0, clip.duration], straight.to_vec())) <= allowed
            && reach.distance(source.sample(clip.duration) - straight[1]) <= 1e-3 * allowed
        {
            return None;
        }
        // Even a faint channel adds up over many cycles, so only noise is left out.
        let matters =
            |axis: DVec4| source.values.iter().any(|&key| reach.distance(key * axis) > 1e-3 * allowed);
        let channels: [bool; 4] = DVec4::AXES.map(matters);
        let stored = |mut track: Track<DVec4>, is_even: bool| {
            track.map_linear(|key| DVec4::select(channels.into(), key.as_vec4().as_dvec4(), DVec4::ZERO));
            Self { channels, error: reach.worst(&source, &track), track, is_even }
        };
        let sparse: Self = stored(reduced(&source, reach, allowed), false);
        let even: Self = stored(evenly(&source, source.times.len()), true);
        Some(if even.error <= tolerance && even.bytes() <= sparse.bytes() { even } else { sparse })
    }

    pub fn bytes(&self) -> usize {
        let values: usize = self.channels.iter().filter(|&&stored| stored).count() * size_of::<RootValue>();
        self.track.times.len() * (values + if self.is_even { 0 } else { size_of::<FrameTime>() })
    }

    /// Gives a record that has only its root filled in.
    pub fn write(&self, writer: &mut PackWriter) -> MotionRecord {
        let stored = || (0..4).filter(|&channel| self.channels[channel]);
        let values = self.track.values.iter().flat_map(|key| stored().map(|it| RootValue(key[it] as f32)));
        let times: &[f64] = if self.is_even { &[] } else { &self.track.times };
        MotionRecord {
            root_channels: stored().map(|channel| 1 << channel).sum(),
            root_keys: self.track.times.len() as u32,
            root_values: writer.push(&values.collect::<Vec<RootValue>>()),
            root_times: writer.push::<FrameTime>(bytemuck::cast_slice(times)),
            ..MotionRecord::default()
        }
    }
}

/// The extracted track and the velocity together, from 0 to the clip's duration.
fn whole_track(clip: &Clip) -> Option<Track<DVec4>> {
    let mut track: Track<DVec4> = clip.motion.root.as_ref().filter(|_| clip.duration > 0.0)?.clone();
    track = sinew_source::edit::cut_track(&track, 0.0, clip.duration);
    let velocity: DVec4 = clip.motion.velocity.unwrap_or_default().extend(0.0);
    track.values.iter_mut().zip(&*track.times).for_each(|(key, &time)| *key += velocity * time);
    Some(track)
}

fn evenly(source: &Track<DVec4>, count: usize) -> Track<DVec4> {
    let duration: f64 = source.times[source.times.len() - 1];
    let times: Vec<f64> = (0..count).map(|key| key as f64 / (count - 1) as f64 * duration).collect();
    let values = times.iter().map(|&time| source.sample(time)).collect();
    Track::linear(times, values)
}

/// Douglas and Peucker's reduction: a chord is split at its worst key until it is close enough.
fn reduced(source: &Track<DVec4>, reach: Reach, allowed: f64) -> Track<DVec4> {
    let Track { times, values, .. } = source;
    let last: usize = times.len() - 1;
    let mut chords: Vec<[usize; 2]> = (0..last).step_by(RUN).map(|at| [at, last.min(at + RUN)]).collect();
    let mut kept: Vec<usize> = vec![0];
    while let Some([from, to]) = chords.pop() {
        let error = |key: usize| {
            let fraction: f64 = (times[key] - times[from]) / (times[to] - times[from]).max(f64::MIN_POSITIVE);
            (reach.distance(values[key] - values[from].lerp(values[to], fraction)), key)
        };
        match (from + 1..to).map(error).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((error, key)) if error > allowed => chords.extend([[from, key], [key, to]]),
            _ => kept.push(to),
        }
    }
    kept.sort_unstable();
    let (times, values): (Vec<f64>, Vec<DVec4>) = kept.iter().map(|&key| (times[key], values[key])).unzip();
    Track::linear(times, values)
}
