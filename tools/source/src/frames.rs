//! Telling a capture, which has a key on every frame, from an animator's sparse keys.

use std::sync::Arc;

/// From this many frames a second, what happens between two keys is not the author's work.
pub const LOWEST_CAPTURE_RATE: f64 = 19.5;
/// Keys at a lower rate say nothing about frames. This admits film that is animated on twos.
pub const LOWEST_FRAME_RATE: f64 = 11.9;
/// How far a key may be from its frame, in frames. Files round their times.
const SLACK: f64 = 0.1;
/// At least one frame in this many has a key.
pub const MOST_FRAMES_PER_KEY: usize = 16;
/// So many keys on neighbouring frames are no accident.
const FEWEST_NEIGHBOURS: usize = 8;

/// Evenly spaced frames that all of some keys lie on. Exporters drop the keys that change nothing, so
/// many frames may have none.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameGrid {
    /// Frames a second.
    pub rate: f64,
    /// Of every frame from the first key to the last. A frame that has a key has that key's own time.
    pub times: Arc<[f64]>,
}

impl FrameGrid {
    /// The grid of `keys`, which never decrease, if they have one.
    pub fn of(keys: &[f64]) -> Option<Self> {
        // Times that were stored as `f32` jitter, and two tracks may have rounded one frame differently.
        let jitter: f64 = 4.0 * keys.last()?.abs().max(keys[0].abs()) * f64::from(f32::EPSILON);
        let mut keys: Vec<f64> = keys.to_vec();
        keys.dedup_by(|later, kept| *later - *kept <= jitter);
        let mut gaps: Vec<f64> = keys.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_by(f64::total_cmp);
        let median: usize = gaps.len().checked_sub(1)? / 2;
        let short: usize = (FEWEST_NEIGHBOURS - 1).max(gaps.len() / MOST_FRAMES_PER_KEY).min(median);
        [median, short].into_iter().find_map(|guess| {
            let alike: Vec<f64> =
                gaps.iter().copied().filter(|gap| (gap / gaps[guess] - 1.0).abs() < 0.3).collect();
            Self::with_frame(&keys, alike.iter().sum::<f64>() / alike.len() as f64)
        })
    }

    /// `frame` is roughly the seconds between two frames.
    fn with_frame(keys: &[f64], frame: f64) -> Option<Self> {
        let frames_in = |pair: &[f64]| ((pair[1] - pair[0]) / frame).round();
        let intervals: f64 = keys.windows(2).map(frames_in).sum();
        let rate: f64 = intervals / (keys[keys.len() - 1] - keys[0]);
        if !(rate.is_finite() && intervals <= (MOST_FRAMES_PER_KEY * keys.len()) as f64) {
            return None;
        }
        let mut times: Vec<f64> = vec![keys[0]];
        for pair in keys.windows(2) {
            let (count, gap) = (frames_in(pair), pair[1] - pair[0]);
            times.extend((1..count as usize).map(|filled| pair[0] + gap * filled as f64 / count));
            times.extend((count > 0.0).then_some(pair[1]));
            if ((pair[1] - keys[0]) * rate - (times.len() - 1) as f64).abs() > SLACK {
                return None;
            }
        }
        Some(Self { rate, times: times.into() })
    }

    /// The grid of `keys`, if they are a capture.
    pub fn of_capture(keys: &[f64]) -> Option<Self> {
        Self::of(keys).filter(|grid| grid.rate >= LOWEST_CAPTURE_RATE)
    }

    /// The frames of a take whose moving tracks have these `keys`, if most of all those lie on one grid. A
    /// capture that was thinned to every other frame gets the others back.
    pub fn of_take(mut keys: Vec<Vec<f64>>) -> Option<Self> {
        keys.sort_by_key(Vec::len);
        let total: usize = keys.iter().map(Vec::len).sum();
        // The densest track may be one that a filter gave more keys, between the frames.
        [keys.last()?, &keys[keys.len() / 2], &keys[keys.len() / 4]].into_iter().find_map(|own| {
            let mut grid = Self::of(own).filter(|grid| grid.rate >= LOWEST_FRAME_RATE)?;
            if grid.rate < LOWEST_CAPTURE_RATE {
                let halves = grid.times.windows(2).flat_map(|pair| [pair[0], pair[0].midpoint(pair[1])]);
                let times: Arc<[f64]> = halves.chain(grid.times.last().copied()).collect();
                grid = (own.len() > FEWEST_NEIGHBOURS).then_some(Self { rate: 2.0 * grid.rate, times })?;
            }
            let held: usize = keys.iter().flatten().filter(|&&key| grid.holds(key)).count();
            (3 * held >= 2 * total).then_some(grid)
        })
    }

    /// Whether a frame falls on `time`, which may lie outside the grid's own span.
    pub fn holds(&self, time: f64) -> bool {
        let frames: f64 = (time - self.times[0]) * self.rate;
        (frames - frames.round()).abs() <= SLACK
    }

    /// `start`, the frames after it, and `end`.
    pub fn frames(&self, start: f64, end: f64) -> Vec<f64> {
        let (first, last) = (self.times[0], self.times.len() as i64 - 1);
        let time = |frame: i64| {
            let nearest: i64 = frame.clamp(0, last);
            self.times[nearest as usize] + (frame - nearest) as f64 / self.rate
        };
        let after = ((start - first) * self.rate + SLACK).floor() as i64 + 1;
        let before = ((end - first) * self.rate - SLACK).ceil() as i64;
        [start].into_iter().chain((after..before).map(time)).chain([end]).collect()
    }
}
