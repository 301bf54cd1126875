//! The times at which a clip gets its frames.

use std::collections::HashSet;

use sinew_source::frames::{FrameGrid, LOWEST_CAPTURE_RATE};
use sinew_source::{Clip, Interpolation, Key, Track, reading_time};

use super::channel::{Channel, Kind};

#[derive(Clone, Debug)]
pub(super) struct Timeline {
    /// Never decreasing, from 0 to the clip's duration. A repeated time is a jump.
    pub times: Vec<f64>,
    /// Frames a second, if they are evenly spaced.
    pub rate: Option<f64>,
}

impl Timeline {
    /// At least two frames, the last of them at `duration`.
    fn even(count: usize, duration: f64) -> Self {
        let rate: f64 = (count - 1) as f64 / duration;
        Self {
            times: (0..count).map(|frame| (frame as f64 / rate).min(duration)).collect(),
            rate: Some(rate),
        }
    }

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
    /// A frame for each key of any track, and two for a jump. A capture has one for each of its frames.
    pub exact: Timeline,
    /// Evenly spaced frames that nearly coincide with those, if there are any.
    pub even: Option<Timeline>,
    /// Whether there is a key on every frame, so that what happens between keys is not the author's work.
    pub dense: bool,
    /// The most keys that one track has.
    pub most: usize,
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
        // Sums of times round differently, and such twins would double the frames.
        times.dedup_by(|later, kept| *later - *kept < 1e-12 * duration && *later < duration);
        let jumps = distinct(self.jumps.into_iter().filter(inside).collect());
        let grid: Option<FrameGrid> = FrameGrid::of(&times).filter(|_| jumps.is_empty());
        let capture: Option<&FrameGrid> = grid.as_ref().filter(|grid| {
            let is_sampled = |keys: usize| 2 * keys > grid.times.len() && keys > 4;
            grid.rate >= LOWEST_CAPTURE_RATE && self.fewest_cubic_keys.is_none_or(is_sampled)
        });
        // Sparse keys get even frames only if that takes hardly more of them.
        let is_tight = |grid: &&FrameGrid| grid.times.len() as f64 <= 1.1 * times.len() as f64 + 1.0;
        let even: Option<Timeline> = match capture.or(grid.as_ref().filter(is_tight)) {
            Some(grid) => Some(Timeline::even(grid.times.len(), duration)),
            None => (times.len() == 1).then(|| Timeline { times: vec![0.0], rate: Some(0.0) }),
        };
        if let Some(grid) = capture {
            times = grid.times.to_vec();
        }
        times.extend(jumps);
        times.sort_by(f64::total_cmp);

        let dense: bool = capture.is_some();
        let most: usize = self.lists.iter().map(|keys| keys.len()).max().unwrap_or(0);
        SourceKeys { exact: Timeline { times, rate: None }, even, dense, most }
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
