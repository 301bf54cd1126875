//! Named moments of a clip: events for the game, and markers that keep blended clips in step.

use bytemuck::{Pod, Zeroable};

use super::Motion;
use crate::error::{PackError, require};
use crate::section::{Record, Span, Tag};

/// An event or a sync marker.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Event {
    /// In seconds, from 0 to the clip's duration.
    pub time: f64,
    /// The same for one name throughout a pack. See [`Pack::event_name`](crate::Pack::event_name).
    pub name: u32,
    /// One more than the name that a mirror gives it, or 0 if it keeps its own.
    mirrored_name: u16,
    priority: u8,
    /// 1 if it fires even when its state has been cancelled, or 0.
    when_cancelled: u8,
}

impl Event {
    #[doc(hidden)]
    pub fn new(time: f64, name: u32) -> Self {
        Self { time, name, ..Self::zeroed() }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_rules(self, priority: u8, when_cancelled: bool, mirrored_name: Option<u32>) -> Self {
        let mirrored_name = mirrored_name.filter(|&name| name != self.name);
        let mirrored_name = mirrored_name.and_then(|name| u16::try_from(name + 1).ok()).unwrap_or(0);
        Self { priority, when_cancelled: when_cancelled.into(), mirrored_name, ..self }
    }

    /// When a character has too little room for its events, the lowest priority is lost first.
    #[inline]
    pub fn priority(&self) -> u8 {
        self.priority
    }

    /// Whether it fires even while its state fades out after the game has cut it short.
    #[inline]
    pub fn fires_when_cancelled(&self) -> bool {
        self.when_cancelled != 0
    }

    /// The name of the event that it stands for under a mirror node, as a left footstep does for a right one.
    #[inline]
    pub fn mirrored_name(&self) -> u32 {
        self.mirrored_name.checked_sub(1).map_or(self.name, u32::from)
    }
}

impl Record for Event {
    const TAG: Tag = Tag(*b"EVNT");
}

/// Where in the names the name with one id lies.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct EventName(pub Span);

impl Record for EventName {
    const TAG: Tag = Tag(*b"EVNM");
}

impl<'a> Motion<'a> {
    /// The events, by time.
    #[inline]
    pub fn events(&self) -> &'a [Event] {
        self.record.events.of(self.tables().events)
    }

    /// The sync markers, by time.
    #[inline]
    pub fn markers(&self) -> &'a [Event] {
        self.record.markers.of(self.tables().events)
    }

    pub(super) fn check_events(&self, events: Span) -> Result<(), PackError> {
        let mut earliest = 0.0;
        for (index, event) in events.range().zip(events.of(self.tables().events)) {
            let in_order = (earliest..=self.clip.duration()).contains(&event.time);
            require::<Event>(in_order, index, "it is out of order or outside its clip")?;
            let named = (event.name as usize) < self.tables().event_names.len();
            require::<Event>(named, index, "its name isn't in the pack")?;
            earliest = event.time;
        }
        Ok(())
    }
}
