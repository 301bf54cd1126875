//! Turns any function of time into a track: FBX's Euler curves, or a product of several tracks.
//!
//! A capture gets a key on each of its frames, and no others. Between sparse keys, Hermite
//! segments are split until they follow the function.

mod segment;
mod value;

use std::sync::Arc;

use segment::{Segment, allowance};
pub use value::Fitted;

use super::limits::{Budget, MAX_KEYS, check_count};
use crate::frames::{FrameGrid, LOWEST_CAPTURE_RATE, MOST_FRAMES_PER_KEY};
use crate::{Clip, Interpolation, JointTracks, Result, Track};

/// How far from a jump its two sides are read, in seconds.
const INSTANT: f64 = 1e-7;
/// What a split takes from the budget: far more than its bytes, since it costs time as well.
type SplitCost = [u8; 1024];

/// A time at which the function may bend.
#[derive(Clone, Copy)]
pub struct Knot {
    /// In seconds.
    pub time: f64,
    /// Whether it may jump there too.
    pub jumps: bool,
}

impl Knot {
    /// One for each key, or none for a constant track.
    pub fn all_of<T>(track: &Track<T>) -> impl Iterator<Item = Self> {
        let steps: bool = matches!(track.interpolation, Interpolation::Step);
        let count: usize = if track.times.len() > 1 { track.times.len() } else { 0 };
        (0..count).map(move |key| Self {
            time: track.times[key],
            jumps: key > 0 && (steps || track.times[key - 1] == track.times[key]),
        })
    }

    /// Those of all three tracks.
    pub fn all_of_joint(tracks: &JointTracks) -> impl Iterator<Item = Self> {
        let vectors = tracks.translation.iter().chain(&tracks.scale).flat_map(Self::all_of);
        vectors.chain(tracks.rotation.iter().flat_map(Self::all_of))
    }
}

/// Makes the tracks of one clip.
pub struct Fitter<'a> {
    /// Seconds per frame of the source.
    frame: f64,
    /// The clip's frames, if it is a capture.
    capture: Option<FrameGrid>,
    skips_strays: bool,
    budget: &'a mut Budget,
    /// Those of the last track, which the next one probably shares.
    times: Arc<[f64]>,
}

impl<'a> Fitter<'a> {
    /// For a source that states its seconds per `frame`.
    pub fn new(frame: f64, budget: &'a mut Budget) -> Self {
        Self { frame, capture: None, skips_strays: false, budget, times: Arc::new([]) }
    }

    /// For tracks that are worked out from those of `clip`.
    pub fn for_clip(clip: &Clip, budget: &'a mut Budget) -> Self {
        let capture: Option<FrameGrid> = FrameGrid::of_capture(clip.densest_keys());
        Self { capture, ..Self::new(LOWEST_CAPTURE_RATE.recip(), budget) }
    }

    /// Tells from the `keys` of each of its moving curves whether the take that follows is a capture. Editors'
    /// filters add keys between a capture's frames, and those are passed over.
    pub fn start_take(&mut self, keys: Vec<Vec<f64>>) {
        (self.capture, self.skips_strays) = (FrameGrid::of_take(keys), true);
    }

    /// Takes the room for gathering this many knots.
    pub fn charge(&mut self, knots: usize) -> Result<()> {
        self.budget.spend::<Knot>(knots)
    }

    /// A track that follows `function` from the first knot to the last. They may come in any order.
    pub fn fit<T: Fitted>(&mut self, mut knots: Vec<Knot>, function: impl Fn(f64) -> T) -> Result<Track<T>> {
        knots.sort_by(|a, b| a.time.total_cmp(&b.time));
        knots.dedup_by(|later, kept| {
            let same: bool = later.time - kept.time < 10.0 * INSTANT;
            kept.jumps |= same && later.jumps;
            same
        });
        if let Some(frames) = self.frames_to_sample(&knots, &function)? {
            self.budget.spend::<(T, f64)>(frames.len())?;
            return Ok(self.sample(frames, function));
        }
        self.budget.spend::<(T, f64)>(knots.len())?;
        let after = |knot: &Knot| function(if knot.jumps { knot.time + INSTANT } else { knot.time });
        let mut value: T = knots.first().map_or_else(|| function(0.0), after);
        let mut segments: Vec<Segment<T>> = Vec::with_capacity(knots.len());
        for pair in knots.windows(2) {
            let next: T = after(&pair[1]);
            let before: T = if pair[1].jumps { function(pair[1].time - INSTANT) } else { next };
            let end: T =
                if before.distance(next) > 100.0 * allowance([before, next]) { before } else { next };
            segments.push(Segment {
                times: [pair[0].time, pair[1].time],
                values: [value, end],
                tangents: None,
            });
            value = next;
        }
        let is_plain = |segment: &Segment<T>| self.within_a_frame(segment) || segment.is_straight(&function);
        if !segments.iter().all(is_plain) {
            for whole in std::mem::take(&mut segments) {
                self.refine(whole, &function, &mut segments)?;
            }
        }
        Ok(self.assemble(&segments, value))
    }

    /// The frames that `knots` span, if they are those of a capture, and unless a few straight lines do.
    fn frames_to_sample<T: Fitted>(
        &self,
        knots: &[Knot],
        function: &impl Fn(f64) -> T,
    ) -> Result<Option<Vec<f64>>> {
        let [first, inner @ .., last] = knots else { return Ok(None) };
        // A track may have been sampled in a clip that otherwise wasn't, or at another rate.
        let own = || FrameGrid::of_capture(&Vec::from_iter(knots.iter().map(|knot| knot.time)));
        let shared = self.capture.clone().filter(|grid| {
            let held: usize = inner.iter().filter(|knot| grid.holds(knot.time)).count();
            held == inner.len()
                || self.skips_strays && 3.0 * held as f64 > (last.time - first.time) * grid.rate
        });
        let Some(grid) = shared.or_else(own) else { return Ok(None) };
        let count = ((last.time - first.time) * grid.rate) as usize;
        let jumps = |knot: &Knot| {
            let sides: [T; 2] = [-INSTANT, INSTANT].map(|by| function(knot.time + by));
            sides[0].distance(sides[1]) > 100.0 * allowance(sides)
        };
        let is_straight = |pair: &[Knot]| {
            let times: [f64; 2] = [pair[0].time, pair[1].time];
            Segment { times, values: times.map(function), tangents: None }.is_straight(function)
        };
        let is_sparse: bool = MOST_FRAMES_PER_KEY * knots.len() < count;
        if knots.iter().filter(|knot| knot.jumps).any(jumps) || is_sparse && knots.windows(2).all(is_straight)
        {
            return Ok(None);
        }
        check_count(count, MAX_KEYS, "keys")?;
        Ok(Some(grid.frames(first.time, last.time)))
    }

    fn sample<T: Fitted>(&mut self, frames: Vec<f64>, function: impl Fn(f64) -> T) -> Track<T> {
        let mut values: Vec<T> = Vec::with_capacity(frames.len());
        for value in frames.iter().copied().map(function) {
            values.push(values.last().map_or(value, |&last| value.near(last)));
        }
        if values.iter().all(|&value| value == values[0]) {
            return Track::constant(values[0]);
        }
        if *self.times != *frames {
            self.times = frames.into();
        }
        Track::linear(Arc::clone(&self.times), values)
    }

    /// Keys on neighbouring frames were never meant to be looked between.
    fn within_a_frame<T: Fitted>(&self, segment: &Segment<T>) -> bool {
        segment.length() < 1.01 * self.frame
    }

    /// Appends `whole`, in as many pieces as it takes.
    fn refine<T: Fitted>(
        &mut self,
        whole: Segment<T>,
        function: &impl Fn(f64) -> T,
        out: &mut Vec<Segment<T>>,
    ) -> Result<()> {
        let shortest: f64 = if self.within_a_frame(&whole) { f64::INFINITY } else { self.frame / 7.0 };
        let mut pending: Vec<Segment<T>> = vec![whole];
        while let Some(mut segment) = pending.pop() {
            let error: f64 = segment.curve(function);
            if error > allowance(segment.values) && segment.length() > shortest {
                self.budget.spend::<SplitCost>(1)?;
                check_count(out.len() + 1, MAX_KEYS, "keys")?;
                let ([start, end], [from, to]) = (segment.times, segment.values);
                let whole_frames: f64 = (0.5 * segment.length() / self.frame + 1e-6).floor();
                let middle: f64 = start
                    + if whole_frames > 0.0 { whole_frames * self.frame } else { 0.5 * segment.length() };
                let value: T = function(middle);
                pending.push(Segment { times: [middle, end], values: [value, to], tangents: None });
                pending.push(Segment { times: [start, middle], values: [from, value], tangents: None });
            } else {
                out.push(segment);
            }
        }
        Ok(())
    }

    /// The simplest kind of track that holds `segments` and then `last`.
    fn assemble<T: Fitted>(&mut self, segments: &[Segment<T>], last: T) -> Track<T> {
        let curved: bool = segments.iter().any(|segment| segment.tangents.is_some());
        let held: bool = !curved && segments.iter().all(|segment| segment.values[0] == segment.values[1]);
        if held && segments.iter().all(|segment| segment.values[0] == last) {
            return Track::constant(last);
        }
        let mut keys = Keys { times: Vec::new(), values: Vec::new(), tangents: Vec::new() };
        for segment in segments {
            let [leaving, arriving] = segment.tangents.unwrap_or([last * 0.0; 2]);
            keys.push(segment.times[0], segment.values[0], leaving, 1);
            if !held {
                keys.push(segment.times[1], segment.values[1], arriving, 0);
            }
        }
        keys.push(segments[segments.len() - 1].times[1], last, last * 0.0, 1);
        if *self.times != *keys.times {
            self.times = keys.times.into();
        }
        let interpolation = match (curved, held) {
            (true, _) => Interpolation::Cubic(keys.tangents),
            (_, true) => Interpolation::Step,
            _ => Interpolation::Linear,
        };
        Track { times: Arc::clone(&self.times), values: keys.values, interpolation }
    }
}

/// A track in the making, with each rotation on the same side as the one before.
struct Keys<T> {
    times: Vec<f64>,
    values: Vec<T>,
    tangents: Vec<[T; 2]>,
}

impl<T: Fitted> Keys<T> {
    /// Sets the incoming (0) or outgoing (1) tangent of a key, which is added unless it is the last one.
    fn push(&mut self, time: f64, value: T, tangent: T, side: usize) {
        let aligned: T = self.values.last().map_or(value, |&last| value.near(last));
        if self.times.last() != Some(&time) || self.values.last() != Some(&aligned) {
            self.times.push(time);
            self.values.push(aligned);
            self.tangents.push([tangent * 0.0; 2]);
        }
        self.tangents[self.times.len() - 1][side] = if aligned == value { tangent } else { tangent * -1.0 };
    }
}
