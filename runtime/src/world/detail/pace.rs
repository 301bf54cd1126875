//! When one character is next owed a pose.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::NONE;

use super::interpolation::Progress;
use crate::world::core::{Place, Slot};

/// The credit for one pose. Every interval up to 16 divides it, and so is exact.
pub(super) const ONE_POSE: u32 = 720_720 << 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pace {
    pub(super) credit: u32,
    pub(super) importance: f32,
    /// What `interval` earns in a frame.
    pub(super) full_rate: u32,
    pub(super) interval: u8,
    pub(super) lod_index: u8,
    pub(super) flags: u8,
    /// A bit for each `Watcher`. With any, it is posed in full in every frame, whatever the other fields say.
    pub(super) watchers: u8,
    pub(super) reserved: [u8; 2],
    pub(super) progress: Progress,
}

pub(super) const OFF_SCREEN: u8 = 1;
pub(super) const INTERPOLATED: u8 = 2;
/// It needs a new pose.
pub(super) const OWED: u8 = 4;
/// It is written in this frame.
pub(super) const CHOSEN: u8 = 8;
/// It was put off in this frame, which had run out of time.
pub(super) const PUT_OFF: u8 = 16;
/// It can't be put off: it already was, or its output holds nothing usable.
pub(super) const URGENT: u8 = 32;
/// Its pose was forced after it had been chosen, so that pose doesn't settle what it is owed.
pub(super) const AGAIN: u8 = 64;
/// It carries a character that is on screen. The flag isn't cleared when its last child leaves.
pub(super) const CARRIES: u8 = 128;

impl Pace {
    /// With the same settings, as it is before its first pose.
    pub(super) fn unscheduled(self, place: Place) -> Self {
        // Multiples of the golden ratio fall evenly into any number of frames, over any run of slots.
        let phase = (place.slot as u32).wrapping_mul(0x9e37_79b9);
        let credit = ((u64::from(phase) * u64::from(ONE_POSE)) >> 32) as u32;
        Self { credit, flags: self.flags & OFF_SCREEN | OWED | URGENT, progress: Progress::default(), ..self }
    }

    #[inline(always)]
    pub(super) fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// Whether it is off screen, and so is all that it carries.
    #[inline(always)]
    pub(super) fn is_hidden(&self, slot: &Slot) -> bool {
        self.has(OFF_SCREEN) && self.watchers == 0 && !(self.has(CARRIES) && slot.first_child != NONE)
    }

    /// The level of detail at which it is posed.
    #[inline(always)]
    pub(super) fn lod(&self) -> u8 {
        if self.watchers == 0 { self.lod_index } else { 0 }
    }

    #[inline(always)]
    pub(super) fn begin_frame(&mut self) {
        let kept = if self.has(CHOSEN) { OFF_SCREEN | INTERPOLATED | CARRIES } else { !(PUT_OFF | AGAIN) };
        let again = if self.has(AGAIN) || self.watchers != 0 { OWED | URGENT } else { 0 };
        self.flags = self.flags & kept | again | if self.has(PUT_OFF) { URGENT } else { 0 };
        self.progress.pass_frame();
    }

    #[inline(always)]
    pub(super) fn earn(&mut self, rate: u32) {
        self.credit = self.credit.wrapping_add(rate);
        // Without a branch, which nothing could predict.
        let owed = self.credit >= ONE_POSE;
        self.credit -= u32::from(owed) * ONE_POSE;
        self.flags |= u8::from(owed) * OWED;
    }
}
