//! One clip that the host plays in a slot: where it is, where it is going, and how much weight it has.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Clip;
use sinew_formats::records::NO_INDEX;

use crate::pose::command::Op;

/// In seconds. A section that leads elsewhere stops this much early, so that the next one's first events don't fire.
const BEFORE_NEXT: f64 = 1e-9;

/// It is all zeros unless it is playing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Play {
    /// In the clip.
    pub(crate) time: f64,
    /// Where it next jumps or ends.
    pub(crate) stop: f64,
    /// Seconds of the clip per second.
    pub(crate) rate: f32,
    /// The weight that its fade began with, and the seconds of that fade.
    pub(crate) fade_from: f32,
    pub(crate) fade_elapsed: f32,
    pub(crate) fade_duration: f32,
    /// The seconds that its fade at the end takes, and the same in seconds of the clip.
    pub(crate) fade_out: f32,
    pub(crate) closing: f32,
    pub(crate) clip: u16,
    /// A section, and the one that the host wants after it. Either may be none.
    pub(crate) link: [u16; 2],
    pub(crate) flags: u16,
    pub(crate) mask: u8,
    /// What puts it over the pose below: an overlay or an addition.
    pub(crate) op: Op,
    pub(crate) reserved: [u8; 6],
}

impl Play {
    pub(crate) const PLAYING: u16 = 1;
    /// It has just started or jumped, so the events at its time count as passed.
    pub(crate) const FRESH: u16 = 1 << 1;
    pub(crate) const HOLDS: u16 = 1 << 2;
    pub(crate) const LOOPS: u16 = 1 << 3;
    pub(crate) const INERTIALIZES: u16 = 1 << 4;
    /// Whether it supplies root motion, if that isn't left to the layer.
    pub(crate) const MOVES_ROOT: u16 = 1 << 5;
    pub(crate) const LEAVES_ROOT: u16 = 1 << 6;
    /// Its fade leads to 0.
    pub(crate) const LEAVING: u16 = 1 << 7;
    /// The host has cut it short.
    pub(crate) const CANCELLED: u16 = 1 << 8;
    /// It ends at `stop`.
    pub(crate) const ENDS: u16 = 1 << 9;
    /// It jumps at `stop`.
    const JUMPS: u16 = 1 << 10;

    #[inline(always)]
    pub(crate) fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    /// The section that its time lies in.
    pub(crate) fn section(&self, clip: Clip) -> Option<usize> {
        clip.motion().section_records().partition_point(|section| section.start <= self.time).checked_sub(1)
    }

    /// Works out `stop`. Returns the time that it jumps to from there, if it does.
    pub(crate) fn look_ahead(&mut self, clip: Clip) -> Option<f64> {
        let (mut stop, mut jump) = (clip.duration(), self.has(Self::LOOPS).then_some(0.0));
        let sections = clip.motion().section_records();
        if self.rate < 0.0 {
            (stop, jump) = (0.0, jump.map(|_| clip.duration()));
        } else if !sections.is_empty() {
            for (index, section) in sections.iter().enumerate().skip(self.section(clip).unwrap_or(0)) {
                let is_linked = self.link[0] != NO_INDEX && index == usize::from(self.link[0]);
                let next = if is_linked { self.link[1].into() } else { section.next as usize };
                let following = sections.get(index + 1);
                if next != index + 1 || following.is_none() {
                    stop = following.map_or(stop, |section| section.start - BEFORE_NEXT);
                    jump = sections.get(next).map(|section| section.start).or(jump);
                    break;
                }
            }
        }
        let kind = match jump {
            Some(_) => Self::JUMPS,
            None if self.has(Self::HOLDS) => 0,
            None => Self::ENDS,
        };
        (self.stop, self.flags) = (stop, self.flags & !(Self::ENDS | Self::JUMPS) | kind);
        jump
    }

    #[inline]
    pub(crate) fn is_at_stop(&self) -> bool {
        self.rate != 0.0 && (self.stop - self.time) * f64::from(self.rate) <= 0.0
    }

    /// The seconds until it jumps or ends.
    #[inline]
    pub(super) fn seconds_left(&self) -> f64 {
        let will = self.has(Self::ENDS | Self::JUMPS) && self.rate != 0.0;
        if will { ((self.stop - self.time) / f64::from(self.rate)).max(0.0) } else { f64::INFINITY }
    }

    /// Its time after `seconds`, which are negative if the world runs backward.
    #[inline]
    pub(super) fn time_after(&self, seconds: f64, duration: f64) -> f64 {
        let time = (self.time + f64::from(self.rate) * seconds).min(duration).max(0.0);
        if self.rate < 0.0 { time } else { time.min(self.stop.max(self.time)) }
    }

    /// Its weight after `seconds`.
    #[inline]
    pub(crate) fn weight(&self, seconds: f64) -> f32 {
        let eased = smoothstep(self.fade_elapsed + seconds.abs() as f32, self.fade_duration);
        let goal = if self.has(Self::LEAVING) { 0.0 } else { 1.0 };
        (self.fade_from + (goal - self.fade_from) * eased) * self.closing_weight(seconds)
    }

    /// The fade at its end follows the clip's time, so a seek or a change of rate can't put it out of step.
    #[inline]
    pub(crate) fn closing_weight(&self, seconds: f64) -> f32 {
        let left = (self.stop - self.time - f64::from(self.rate) * seconds) as f32 * self.rate.signum();
        if self.has(Self::ENDS) { smoothstep(left, self.closing) } else { 1.0 }
    }

    /// Fades it from its present weight to nothing.
    pub(super) fn leave(&mut self, seconds: f32) {
        let cancelled = if self.closing_weight(0.0) < 1.0 { 0 } else { Self::CANCELLED };
        self.fade_from = Self { closing: 0.0, ..*self }.weight(0.0);
        (self.fade_elapsed, self.fade_duration) = (0.0, seconds);
        self.flags |= Self::LEAVING | cancelled;
    }
}

/// It is 1 if `length` is 0.
#[inline]
fn smoothstep(at: f32, length: f32) -> f32 {
    let x = if at < length && length > 0.0 { (at / length).max(0.0) } else { 1.0 };
    x * x * (3.0 - 2.0 * x)
}
