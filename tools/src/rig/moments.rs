//! Places in a clip, as `frame = 12` or `time = 0.4`.

use std::cell::OnceCell;

use super::{Table, Value};
use crate::Result;
use crate::source::Clip;

/// A time this far past either end, in seconds, is a rounded way of writing that end.
const ROUNDING: f64 = 0.001;

/// Reads frames as the source file numbers them, and times as seconds from the start of a clip.
pub(super) struct Clock<'a> {
    /// What the frame rate is found from, if it isn't given.
    take: &'a Clip,
    rate: OnceCell<Option<f64>>,
    source_start: f64,
    duration: f64,
    /// The seconds that a loop lost at its start. Times still count from before them.
    lead_in: f64,
}

impl<'a> Clock<'a> {
    pub fn of(take: &'a Clip, rate: Option<f64>) -> Self {
        let rate = rate.map_or_else(OnceCell::new, |rate| Some(rate).into());
        Self { take, rate, source_start: take.source_start, duration: take.duration, lead_in: 0.0 }
    }

    /// For a clip that was made from the same take.
    pub fn for_clip(self, clip: &Clip) -> Self {
        Self { source_start: clip.source_start, duration: clip.duration, ..self }
    }

    pub fn after_lead_in(self, lead_in: f64) -> Self {
        Self { lead_in, ..self }
    }

    /// Frames a second, if that is given or the take has a key on every frame.
    pub fn known_rate(&self) -> Option<f64> {
        *self.rate.get_or_init(|| self.take.frame_rate())
    }

    pub fn rate(&self, user: &Value) -> Result<f64> {
        self.known_rate().ok_or_else(|| {
            let cause = format!("the keys of {:?} don't tell its frame rate", self.take.name);
            user.error(cause).with_help("give it for the clip, as in frame_rate = 30")
        })
    }

    pub fn frame(&self, value: &Value) -> Result<f64> {
        let frame: f64 = value.number()?;
        if frame == 0.0 && self.source_start == 0.0 {
            return Ok(0.0);
        }
        let rate: f64 = self.rate(value)?;
        self.within(frame / rate - self.source_start).ok_or_else(|| {
            let [first, last] =
                [0.0, self.duration].map(|time| (100.0 * rate * (self.source_start + time)).round() / 100.0);
            value.expected(format!("a frame from {first} to {last}"))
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

    /// Both ends of `[first, last]`, each as `read` takes it.
    pub fn range(&self, value: &Value, read: fn(&Self, &Value) -> Result<f64>) -> Result<[f64; 2]> {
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
