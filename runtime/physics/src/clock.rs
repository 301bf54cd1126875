//! Turns frames of any length into steps of one length.

use bytemuck::{Pod, Zeroable};

/// The most seconds that one frame simulates, unless that is under two steps. The rest of a hitch is skipped.
const MOST_SECONDS: f32 = 0.125;
/// In steps. Without it, rounding would turn two steps a frame into one and then three.
const SLACK: f32 = 1.0 / 1024.0;

/// How far a simulation lags the frames, in steps. All zeros is a new one.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct StepClock(f32);

/// What one frame has to simulate.
#[derive(Clone, Copy, Default)]
pub struct Steps {
    pub count: u32,
    /// The last part of the frame, which they cover: all of it, unless it was a hitch.
    pub seconds: f32,
    /// The share of those seconds after which the first step ends, and the share of each further one.
    pub first: f32,
    pub each: f32,
    /// The seconds from the end of the last step to the end of the frame.
    pub left: f32,
}

impl StepClock {
    /// `rate` is in steps a second. Time that runs backward counts as much as time that runs forward.
    #[inline]
    pub fn advance(&mut self, seconds: f32, rate: f32) -> Steps {
        let seconds = seconds.abs().min(MOST_SECONDS.max(2.0 / rate));
        // A snapshot may hold anything.
        let (lag, passed) = (if self.0.abs() < 1.0 { self.0 } else { 0.0 }, seconds * rate);
        let count = if passed > 0.0 { (lag + passed + SLACK) as u32 } else { 0 };
        self.0 = lag + passed - count as f32;
        let each = if count > 0 { 1.0 / passed.max(SLACK) } else { 0.0 };
        Steps { count, seconds, first: (1.0 - lag) * each, each, left: self.0.max(0.0) / rate }
    }
}
