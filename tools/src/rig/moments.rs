//! Places in a clip, as `frame = 12` or `time = 0.4`.

use super::{Table, Value};
use crate::rig::keys::keys;
use crate::source::{Clip, FrameNumbers};
use crate::{Error, Result};

keys! {
    /// A moment of a clip.
    pub(crate) static MOMENT_KEYS {
        /// The moment, as a frame number of the source file. Give this or `time`.
        frame: Number,
        /// The moment, in seconds from the start.
        time: Number,
    }

    /// A part of a clip.
    pub(crate) static SPAN_KEYS {
        /// The first and the last frame, numbered as in the source file.
        frames: Pair,
        /// The start and the end in seconds, in place of `frames`.
        times: Pair,
    }

    /// One moment of a take, as in `{ take = "T-Pose", frame = 0 }`. With no `frame` or `time`, it is the
    /// take's start.
    pub(crate) static POSE_KEYS as "A pose from a take" in "rig-file.md" with MOMENT_KEYS {
        /// The take's name.
        take: Text,
    }
}

/// A time this far past either end, in seconds, is a rounded way of writing that end.
const ROUNDING: f64 = 0.001;

/// Reads frames as the source file numbers them, and times as seconds from the start of a clip.
pub(super) struct Clock<'a> {
    take: &'a Clip,
    /// The take's frames in a second, if that is given or it has a key on every frame.
    rate: Option<f64>,
    numbers: Option<FrameNumbers>,
    source_start: f64,
    duration: f64,
    /// The seconds that a loop lost at its start. Times still count from before them.
    lead_in: f64,
}

impl<'a> Clock<'a> {
    pub fn of(take: &'a Clip, given_rate: Option<f64>) -> Self {
        let Clip { source_start, duration, .. } = *take;
        let rate: Option<f64> = given_rate.or_else(|| take.frame_rate());
        let counted = rate.map(|rate| FrameNumbers::from_start(source_start, rate));
        let numbers = take.numbering.filter(|_| given_rate.is_none()).or(counted);
        Self { take, rate, numbers, source_start, duration, lead_in: 0.0 }
    }

    /// A copy of the take that keeps these frame numbers through every edit.
    pub fn numbered_take(&self) -> Clip {
        Clip { numbering: self.numbers, ..self.take.clone() }
    }

    /// For a clip that was made from [`Self::numbered_take`].
    pub fn for_clip(self, clip: &Clip) -> Self {
        Self { numbers: clip.numbering, source_start: clip.source_start, duration: clip.duration, ..self }
    }

    pub fn after_lead_in(self, lead_in: f64) -> Self {
        Self { lead_in, ..self }
    }

    pub fn known_rate(&self) -> Option<f64> {
        self.rate
    }

    pub fn rate(&self, user: &Value) -> Result<f64> {
        self.rate.ok_or_else(|| self.unknown_rate(user))
    }

    fn unknown_rate(&self, user: &Value) -> Error {
        let cause = format!("the keys of {:?} don't tell its frame rate", self.take.name);
        user.error(cause).with_help("give it for the clip, as in frame_rate = 30")
    }

    pub fn frame(&self, value: &Value) -> Result<f64> {
        let frame: f64 = value.number()?;
        let Some(numbers) = self.numbers else {
            return if frame == 0.0 && self.source_start == 0.0 {
                Ok(0.0)
            } else {
                Err(self.unknown_rate(value))
            };
        };
        self.within(numbers.time_of(frame)).ok_or_else(|| {
            let [a, b] = [0.0, self.duration].map(|time| (100.0 * numbers.frame_at(time)).round() / 100.0);
            value.expected(format!("a frame from {} to {}", a.min(b), a.max(b)))
        })
    }

    pub fn time(&self, value: &Value) -> Result<f64> {
        self.within(value.number()? - self.lead_in).ok_or_else(|| {
            value.expected(format!("a time from 0 to {:.3} seconds", self.duration + self.lead_in))
        })
    }

    fn within(&self, time: f64) -> Option<f64> {
        let at_end: bool = (time - self.duration).abs() < 1e-6 * self.duration;
        let inside = (-ROUNDING - self.lead_in..=self.duration + ROUNDING).contains(&time);
        inside.then(|| if at_end { self.duration } else { time.clamp(0.0, self.duration) })
    }

    /// The times of `[first, last]`, as the clip plays them: in one that was reversed, the last frame comes first.
    pub fn frames(&self, value: &Value) -> Result<[f64; 2]> {
        let [first, last] = self.ends(value, Self::frame)?;
        Ok(if self.numbers.is_some_and(|it| it.rate < 0.0) { [last, first] } else { [first, last] })
    }

    pub fn times(&self, value: &Value) -> Result<[f64; 2]> {
        self.ends(value, Self::time)
    }

    fn ends(&self, value: &Value, read: fn(&Self, &Value) -> Result<f64>) -> Result<[f64; 2]> {
        let [first, last] = value.list() else { return Err(value.expected("[first, last]")) };
        Ok([read(self, first)?, read(self, last)?])
    }
}

/// The time that a table gives by its `frame` or its `time`.
pub(super) fn time(table: &Table, clock: &Clock) -> Result<f64> {
    match (table.get("frame"), table.get("time")) {
        (Some(frame), None) => clock.frame(frame),
        (None, Some(time)) => clock.time(time),
        _ => Err(table.error("give either a frame or a time")),
    }
}

/// The same, or 0 if it has neither.
pub(super) fn time_or_start(table: &Table, clock: &Clock) -> Result<f64> {
    table.get("frame").or(table.get("time")).map_or(Ok(0.0), |_| time(table, clock))
}
