//! The events that the last advance passed.

use super::event_log::{Kind, StoredEvent};
use crate::error::{Error, Result};
use crate::pose::clips::Clips;
use crate::world::core::Place;
use crate::world::{CharacterId, World};

/// What a [`FiredEvent`] tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are numbered as in the calls that take them")]
pub enum EventKind {
    /// A clip has passed an event.
    Moment,
    /// A clip has entered a range.
    Begin,
    /// A range is over. One comes for every `Begin`, even if the clip is cut short or the character is despawned.
    End { is_interrupted: bool },
    /// A machine with `events = true` has entered a state.
    Enter { node: usize, state: usize },
    /// It has left one.
    Leave { node: usize, state: usize },
    /// A clip that was [played](World::play) has reached its end.
    Finished { slot: usize, ticket: u32 },
    /// It has been stopped or replaced, or its pack has been dropped.
    Interrupted { slot: usize, ticket: u32 },
}

/// An event that a character has passed. Clips in step share one, and the heaviest of them gives its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FiredEvent {
    /// Who passed it. The end of a range may come after that character has been despawned.
    pub character: CharacterId,
    /// Only those of clips have the fields below.
    pub kind: EventKind,
    /// See [`World::event_name`] and [`World::event_id`]. It is `u32::MAX` for a state or a slot.
    pub name: u32,
    /// The index or the handle of the clip that holds it. It is `usize::MAX` if there is none, or its pack has been dropped.
    pub clip: usize,
    /// Where in that clip it lies, in seconds.
    pub time: f32,
    /// The weight of all the clips that share it, from 0 to 1. Masks don't lessen it. An end has none.
    pub weight: f32,
    /// Whether a mirror node has swapped that clip's left and right.
    pub mirrored: bool,
    /// The numbers that the rig file gives it. [`World::event_text`] has its text.
    pub values: [f32; 4],
    /// What carries its payload: see [`Motion::payload`](crate::Motion::payload).
    #[doc(hidden)]
    pub item: u16,
}

impl FiredEvent {
    pub(super) fn new(character: CharacterId, event: &StoredEvent, item: u16, clips: &Clips) -> Self {
        let (index, number) = (usize::from(event.clip), event.name);
        let kind = match event.kind() {
            Kind::Moment => EventKind::Moment,
            Kind::Begin => EventKind::Begin,
            Kind::End => EventKind::End { is_interrupted: false },
            Kind::EndEarly => EventKind::End { is_interrupted: true },
            Kind::Enter => EventKind::Enter { node: index, state: number as usize },
            Kind::Leave => EventKind::Leave { node: index, state: number as usize },
            Kind::Finished => EventKind::Finished { slot: index, ticket: number },
            Kind::Interrupted => EventKind::Interrupted { slot: index, ticket: number },
        };
        let is_of_clip = event.kind() < Kind::Enter;
        let clip = clips.clip(index).filter(|_| is_of_clip);
        Self {
            character,
            kind,
            name: if is_of_clip { event.name } else { u32::MAX },
            clip: if is_of_clip { clips.handle(event.clip) } else { usize::MAX },
            time: event.time,
            weight: event.weight,
            mirrored: event.is_mirrored(),
            values: clip.map_or([0.0; 4], |clip| clip.motion().payload(item.into()).values),
            item,
        }
    }
}

impl World<'_> {
    /// The events of the last advance, by character. Each clip's come in the order in which they were passed. The ends of
    /// ranges that a despawn or a pack swap has cut short come first.
    /// A crowd whose [`max_events`](crate::CrowdDef::max_events) is 0 reports none.
    pub fn events(&self) -> impl Iterator<Item = FiredEvent> {
        self.farewells().chain(self.eventful().flat_map(|(place, _)| self.events_at(place)))
    }

    /// Those of one character.
    /// # Errors
    /// If `id` is stale, or its crowd was made with `max_events` at 0.
    pub fn events_of(&self, id: CharacterId) -> Result<impl Iterator<Item = FiredEvent>> {
        let place = self.core.place(id)?;
        self.check_events(place.crowd..place.crowd + 1)?;
        Ok(self.farewells().filter(move |event| event.character == id).chain(self.events_at(place)))
    }

    /// The id that a crowd's events with this name have, whichever pack their clip is in. For a name of the crowd's own
    /// pack, it is that of [`Pack::find_event`](crate::Pack::find_event).
    /// # Errors
    /// If there is no such crowd.
    pub fn event_id(&self, crowd: usize, name: &str) -> Result<u32> {
        Ok(self.clips_of(crowd)?.event_id_of(name))
    }

    /// The name that such an id stands for, if the crowd's pack or an added one has it.
    pub fn event_name(&self, crowd: usize, id: u32) -> Option<&str> {
        self.clips_of(crowd).ok()?.event_text(id)
    }

    /// The text that the rig file gives an event. It is empty if there is none, or its pack has been dropped.
    pub fn event_text(&self, event: &FiredEvent) -> &str {
        self.clip(event.character.crowd(), event.clip)
            .map_or("", |clip| clip.motion().payload(event.item.into()).text)
    }

    /// Fails unless one of these crowds looks for events.
    #[doc(hidden)]
    pub fn check_events(&self, crowds: core::ops::Range<usize>) -> Result {
        let animation = &self.features.animation;
        let mut crowds = crowds.take_while(|&crowd| crowd < animation.crowds.len());
        if crowds
            .any(|crowd| animation.crowds[crowd].has_automatic_events || animation.events.row_size(crowd) > 0)
        {
            return Ok(());
        }
        Err(Error::Invalid("the crowd was made with max_events at 0, so it looks for no events"))
    }

    /// How many events of the last advance were lost, because a character passed more than its crowd's `max_events`.
    pub fn events_dropped(&self) -> u64 {
        let dropped = |(place, count): (Place, usize)| {
            count.saturating_sub(self.features.animation.events.row(place).len())
        };
        self.eventful().map(|found| dropped(found) as u64).sum()
    }

    fn eventful(&self) -> impl Iterator<Item = (Place, usize)> {
        (0..self.core.crowds.len()).flat_map(|crowd| {
            let counts = self.features.animation.event_counts.of_crowd(crowd).iter().enumerate();
            counts
                .filter(|(_, count)| count.0 > 0)
                .map(move |(slot, count)| (Place { crowd, slot }, count.0 as usize))
        })
    }

    fn events_at(&self, place: Place) -> impl Iterator<Item = FiredEvent> {
        let (animation, character, clips) =
            (&self.features.animation, self.core.id(place), self.features.clips.of(place.crowd));
        let count = animation.event_counts.row(place).first().map_or(0, |count| count.0 as usize);
        let items = animation.event_items.row(place).iter().copied().chain(core::iter::repeat(u16::MAX));
        let events = animation.events.row(place).iter().zip(items).take(count);
        events.map(move |(event, item)| FiredEvent::new(character, event, item, &clips))
    }
}
