//! The times at which a clip gets its frames.

use std::collections::HashSet;

use super::channel::{Channel, Kind};
use sinew_source::{Clip, Interpolation, Key, Track, reading_time};

/// From this many frames a second, evenly spaced keys are frames and not an animator's sparse keys.
const LOWEST_FRAME_RATE: f64 = 19.9;

#[derive(Clone, Debug)]
pub(super) struct Timeline {
    /// Never decreasing, from 0 to the clip's duration. A repeated time is a jump.
    pub times: Vec<f64>,
    /// Frames a second, if they are evenly spaced.
    pub rate: Option<f64>,
}

impl Timeline {
    /// The time at which the source has the value of `frame`, which is just before a jump for its first frame.
    pub fn source_time(&self, frame: usize) -> f64 {
        reading_time(&self.times, frame)
    }

    /// The time `fraction` of the way from `frame` to the next, if any lies between them.
    pub fn between(&self, frame: usize, fraction: f64) -> Option<f64> {
        let (from, to) = (self.times[frame], *self.times.get(frame + 1)?);
        Some(from + (to - from) * fraction).filter(|&time| from < time && time < to)
    }

    /// With the interval after each frame cut into `pieces[frame]`.
    pub fn split(&self, pieces: &[usize]) -> Self {
        let mut times = Vec::with_capacity(pieces.iter().sum());
        for (frame, &count) in pieces.iter().enumerate() {
            times.push(self.times[frame]);
            times.extend((1..count).filter_map(|piece| self.between(frame, piece as f64 / count as f64)));
        }
        Self { times, rate: None }
    }
}

/// Where a clip's tracks have their keys.
pub(super) struct SourceKeys {
    /// A frame for each key of any track, and two for a jump.
    pub exact: Timeline,
    /// Evenly spaced frames that nearly coincide with those, if there are any.
    pub even: Option<Timeline>,
    /// Whether there is a key on every frame, so that what happens between keys is not the author's work.
    pub dense: bool,
    /// Whether a track can leave the range of its keys.
    pub curved: bool,
}

impl SourceKeys {
    /// Of the tracks that change, among the channels that `matter`.
    pub fn of(clip: &Clip, matter: impl Fn(Channel) -> bool) -> Self {
        let mut found = Found::default();
        for (index, tracks) in clip.joints.iter().enumerate() {
            let matters = |kind: Kind| matter(Channel { kind, index });
            found.add(tracks.rotation.as_ref().filter(|_| matters(Kind::Rotation)));
            found.add(tracks.translation.as_ref().filter(|_| matters(Kind::Translation)));
            found.add(tracks.scale.as_ref().filter(|_| matters(Kind::Scale)));
        }
        for (index, track) in clip.curves.iter().enumerate() {
            found.add(track.as_ref().filter(|_| matter(Channel { kind: Kind::Curve, index })));
        }
        found.within(clip.duration)
    }
}

#[derive(Default)]
struct Found<'a> {
    /// The distinct lists of key times, and the addresses of those seen, since most tracks share one.
    lists: Vec<&'a [f64]>,
    seen: HashSet<*const f64>,
    jumps: Vec<f64>,
    fewest_cubic_keys: Option<usize>,
}

impl<'a> Found<'a> {
    fn add<T: Key + PartialEq>(&mut self, track: Option<&'a Track<T>>) {
        let Some(Track { times, values, interpolation }) = track.filter(|track| changes(track)) else {
            return;
        };
        if self.seen.insert(times.as_ptr()) && self.lists.last() != Some(&&times[..]) {
            self.lists.push(times);
        }
        let steps = matches!(interpolation, Interpolation::Step);
        let jumps = |&key: &usize| (steps || times[key - 1] == times[key]) && values[key - 1] != values[key];
        self.jumps.extend((1..times.len()).filter(jumps).map(|key| times[key]));
        if matches!(interpolation, Interpolation::Cubic(_)) {
            self.fewest_cubic_keys = Some(times.len().min(self.fewest_cubic_keys.unwrap_or(usize::MAX)));
        }
    }

    fn within(self, duration: f64) -> SourceKeys {
        let inside = |time: &f64| 0.0 < *time && *time <= duration;
        let mut times = vec![0.0];
        if !self.lists.is_empty() {
            times.extend(self.lists.concat().into_iter().chain([duration]).filter(inside));
        }
        let mut times = distinct(times);
        let jumps = distinct(self.jumps.into_iter().filter(inside).collect());
        let even = if jumps.is_empty() { even_frames(&times) } else { None };
        times.extend(jumps);
        times.sort_by(f64::total_cmp);

        let dense = even.as_ref().is_some_and(|even| {
            even.rate.is_some_and(|rate| rate >= LOWEST_FRAME_RATE)
                && self.fewest_cubic_keys.is_none_or(|keys| keys + 1 >= even.times.len() && keys > 4)
        });
        let curved = self.fewest_cubic_keys.is_some();
        SourceKeys { exact: Timeline { times, rate: None }, even, dense, curved }
    }
}

fn changes<T: Key + PartialEq>(track: &Track<T>) -> bool {
    let bends = match &track.interpolation {
        Interpolation::Cubic(tangents) => tangents.iter().flatten().any(|&slope| slope != slope * 0.0),
        _ => false,
    };
    bends || track.values.iter().any(|&value| value != track.values[0])
}

fn distinct(mut times: Vec<f64>) -> Vec<f64> {
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

/// Even frames that are hardly more than `keys`, and that every key is close to.
fn even_frames(keys: &[f64]) -> Option<Timeline> {
    let duration = *keys.last()?;
    if keys.len() == 1 {
        return Some(Timeline { times: vec![0.0], rate: Some(0.0) });
    }
    // Times that were stored as `f32` jitter, and two tracks may have rounded one frame differently.
    let jitter = 4.0 * duration * f64::from(f32::EPSILON);
    let gaps = keys.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > jitter);
    let mut gaps: Vec<f64> = gaps.collect();
    gaps.sort_by(f64::total_cmp);
    let usual = *gaps.get(gaps.len().checked_sub(1)? / 2)?;
    let intervals: f64 = gaps.iter().map(|gap| (gap / usual).round()).sum();
    let rate = intervals / duration;
    let fits = intervals <= 1.1 * gaps.len() as f64 + 1.0
        && rate.is_finite()
        && keys.iter().all(|key| (key * rate - (key * rate).round()).abs() < 0.05);
    let times = (0..=intervals as usize).map(|frame| (frame as f64 / rate).min(duration));
    fits.then(|| Timeline { times: times.collect(), rate: Some(rate) })
}
