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
    reserved: u32,
}

impl Event {
    #[doc(hidden)]
    pub fn new(time: f64, name: u32) -> Self {
        Self { time, name, reserved: 0 }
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
        self.record.events.of(self.sections().events)
    }

    /// The sync markers, by time.
    #[inline]
    pub fn markers(&self) -> &'a [Event] {
        self.record.markers.of(self.sections().events)
    }

    pub(super) fn check_events(&self, events: Span) -> Result<(), PackError> {
        let mut earliest = 0.0;
        for (index, event) in events.range().zip(events.of(self.sections().events)) {
            let in_order = (earliest..=self.clip.duration()).contains(&event.time);
            require::<Event>(in_order, index, "it is out of order or outside its clip")?;
            let named = (event.name as usize) < self.sections().event_names.len();
            require::<Event>(named, index, "its name isn't in the pack")?;
            earliest = event.time;
        }
        Ok(())
    }
}
