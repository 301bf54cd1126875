//! The numbers that a clip's frames have in its source file, and so in its rig file.

use bytemuck::{Pod, Zeroable};

use super::Clip;
use crate::section::sections;

/// How a source file numbers the frames of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct FrameNumbers {
    /// The frame at the clip's time 0.
    pub first: f64,
    /// The frames in a second of the clip. It is negative in a clip that was reversed.
    pub rate: f64,
}

impl FrameNumbers {
    /// For a clip that starts `seconds` into a source that has `rate` frames a second.
    pub fn from_start(seconds: f64, rate: f64) -> Self {
        Self { first: seconds * rate, rate }
    }

    /// The frame at a time of the clip, with its fraction.
    pub fn frame_at(&self, time: f64) -> f64 {
        self.first + self.rate * time
    }

    /// The time of a frame in the clip.
    pub fn time_of(&self, frame: f64) -> f64 {
        (frame - self.first) / self.rate
    }
}

/// The frame numbers of a clip whose own frames aren't its source's. A rate of 0 says that they are unknown.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct FrameNumbersRecord {
    /// Its index. These rise.
    pub clip: u64,
    /// In place of those that its record implies.
    pub numbers: FrameNumbers,
}

sections!(required: false; FrameNumbersRecord b"CNUM");

impl Clip<'_> {
    /// The frame numbers that its rig file uses, or `None` if its source had no frame rate.
    pub fn frame_numbers(&self) -> Option<FrameNumbers> {
        let listed = self.all.numbers.binary_search_by_key(&(self.index() as u64), |it| it.clip).ok();
        let own = FrameNumbers::from_start(self.record.source_start, self.record.frame_rate);
        let numbers = listed.and_then(|place| self.all.numbers.get(place)).map_or(own, |it| it.numbers);
        (numbers.rate.is_normal() && numbers.first.is_finite()).then_some(numbers)
    }
}
