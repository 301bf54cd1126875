//! The events that the last advance passed.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Pack;

use super::AnimationCells;
use crate::error::Result;
use crate::graph::Cue;
use crate::world::core::Place;
use crate::world::{CharacterId, World};

/// One event of one clip that a character has passed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FiredEvent {
    /// Who passed it.
    pub character: CharacterId,
    /// See [`Pack::event_name`] and [`Pack::find_event`].
    pub name: u32,
    /// The index of the clip that holds it.
    pub clip: usize,
    /// Where in that clip it lies, in seconds.
    pub time: f32,
    /// That clip's weight in the pose, from 0 to 1. Masks don't lessen it.
    pub weight: f32,
    /// Whether a mirror node has swapped that clip's left and right.
    pub mirrored: bool,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredEvent {
    name: u32,
    time: f32,
    weight: f32,
    clip: u16,
    mirrored: u16,
}

/// How many events a character passed, whether or not they had room.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct EventCount(u32);

impl World<'_> {
    /// The events of the last advance: by character, then by clip, then in the order in which they
    /// were passed. Only crowds with [`max_events`](crate::CrowdDef::max_events) report any.
    pub fn events(&self) -> impl Iterator<Item = FiredEvent> {
        self.eventful().flat_map(|(place, _)| self.events_at(place))
    }

    /// Those of one character.
    /// # Errors
    /// If `id` is stale.
    pub fn events_of(&self, id: CharacterId) -> Result<impl Iterator<Item = FiredEvent>> {
        Ok(self.events_at(self.core.place(id)?))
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
        let character = self.core.id(place);
        let count =
            self.features.animation.event_counts.row(place).first().map_or(0, |count| count.0 as usize);
        self.features.animation.events.row(place).iter().take(count).map(move |event| FiredEvent {
            character,
            name: event.name,
            clip: event.clip.into(),
            time: event.time,
            weight: event.weight,
            mirrored: event.mirrored != 0,
        })
    }
}

impl AnimationCells<'_> {
    #[inline]
    pub(super) fn report_events(&mut self, index: usize, pack: &Pack, cues: &[Cue]) {
        let [count] = self.event_counts.row_mut(index) else { return };
        let (mut room, mut passed) = (self.events.row_mut(index), 0);
        for playing in cues.iter().filter(|cue| cue.is_clip()).map(|cue| &cue.playing) {
            // A state that is entered with no weight yet still fires the events that it starts with.
            let heard = playing.weight > 0.0 || playing.travel.fresh;
            let Some(clip) = pack.clip(playing.clip.into()).filter(|_| heard) else { continue };
            passed += playing.travel.events(clip, room.len(), |event| {
                if let Some(place) = room.split_off_first_mut() {
                    let (weight, clip, mirrored) = (playing.weight, playing.clip, playing.mirrored.into());
                    *place =
                        StoredEvent { name: event.name, time: event.time as f32, weight, clip, mirrored };
                }
            });
        }
        count.0 = passed.try_into().unwrap_or(u32::MAX);
    }
}
