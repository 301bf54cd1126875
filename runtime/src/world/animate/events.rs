//! The events that the last advance passed.

use bytemuck::{Pod, Zeroable};
use sinew_formats::{Clip, Event};

use super::AnimationCells;
use crate::error::{Error, Result};
use crate::graph::Cue;
use crate::graph::events::{self, Groups, Passed};
use crate::graph::state::StateView;
use crate::pose::Playback;
use crate::world::core::Place;
use crate::world::{CharacterId, ChunkJob, CrowdDef, World};

pub(super) const MAX_EVENTS: u32 = 4096;

/// An event that a character has passed. Clips in step share one, and the heaviest of them gives its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FiredEvent {
    /// Who passed it.
    pub character: CharacterId,
    /// See [`Pack::event_name`](crate::Pack::event_name) and [`Pack::find_event`](crate::Pack::find_event).
    pub name: u32,
    /// The index of the clip that holds it.
    pub clip: usize,
    /// Where in that clip it lies, in seconds.
    pub time: f32,
    /// The weight of all the clips that share it, from 0 to 1. Masks don't lessen it.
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
    flags: u8,
    priority: u8,
}

/// How many events a character passed, whether or not they had room.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct EventCount(u32);

impl World<'_> {
    /// The events of the last advance, by character. Each clip's come in the order in which they were passed.
    /// A crowd whose [`max_events`](crate::CrowdDef::max_events) is 0 reports none.
    pub fn events(&self) -> impl Iterator<Item = FiredEvent> {
        self.eventful().flat_map(|(place, _)| self.events_at(place))
    }

    /// Those of one character.
    /// # Errors
    /// If `id` is stale, or its crowd was made with `max_events` at 0.
    pub fn events_of(&self, id: CharacterId) -> Result<impl Iterator<Item = FiredEvent>> {
        let place = self.core.place(id)?;
        self.check_events(place.crowd..place.crowd + 1).map(|()| self.events_at(place))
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
        let character = self.core.id(place);
        let count =
            self.features.animation.event_counts.row(place).first().map_or(0, |count| count.0 as usize);
        self.features.animation.events.row(place).iter().take(count).map(move |event| FiredEvent {
            character,
            name: event.name,
            clip: event.clip.into(),
            time: event.time,
            weight: event.weight,
            mirrored: event.flags & StoredEvent::MIRRORED != 0,
        })
    }
}

impl CrowdDef<'_, '_> {
    /// What its `max_events` comes to.
    pub(crate) fn events_needed(&self) -> usize {
        if self.max_events != Self::AUTOMATIC {
            return self.max_events as usize;
        }
        let most = self.source().clips().map(most_in_a_second).max().unwrap_or(0);
        let clips = self.graph_tables().map_or(self.max_layers as usize, |graph| {
            let eventful = |clip: Clip| !clip.motion().events().is_empty();
            let players =
                graph.players.iter().filter(|it| self.source().clip(it.clip.into()).is_some_and(eventful));
            players.count().min(graph.record.commands.into())
        });
        (clips * most).min(MAX_EVENTS as usize)
    }
}

/// The most events that a second of the clip holds, if it loops.
fn most_in_a_second(clip: Clip) -> usize {
    let events = clip.motion().events();
    let within = |(first, event): (usize, &Event)| {
        let before = |end: f64| events.partition_point(|later| later.time <= end);
        before(event.time + 1.0) - first + before(event.time + 1.0 - clip.duration())
    };
    let laps = if clip.duration() > 0.0 { (1.0 / clip.duration()).min(8.0) as usize } else { 0 };
    events.iter().enumerate().map(within).max().unwrap_or(0).max((laps + 1) * events.len() * laps.min(1))
}

impl StoredEvent {
    const MIRRORED: u8 = 1;
    const PLAYS_ONCE: u8 = 2;

    fn new(Passed { event, playing, weight }: &Passed) -> Self {
        let plays_once = playing.travel.playback == Playback::Clamp;
        Self {
            name: event.name,
            time: event.time as f32,
            weight: weight.min(1.0),
            clip: playing.clip,
            flags: (Self::MIRRORED * u8::from(playing.mirrored)) | (Self::PLAYS_ONCE * u8::from(plays_once)),
            priority: event.priority(),
        }
    }

    /// Among equal priorities, a strike counts for more than a footstep, which will come again.
    fn rank(&self) -> (u8, u8) {
        (self.priority, self.flags & Self::PLAYS_ONCE)
    }
}

impl AnimationCells<'_> {
    #[inline]
    pub(super) fn clear_events(&mut self, index: usize) {
        self.event_counts.all_mut().get_mut(index).into_iter().for_each(|count| count.0 = 0);
    }
}

impl ChunkJob<'_> {
    /// Adds the events of one segment.
    #[inline]
    pub(super) fn report_events(&mut self, index: usize, cues: &[Cue]) {
        let cells = &mut self.animation;
        let (room, mut count) = (cells.events.row_mut(index), cells.event_counts.all_mut().get_mut(index));
        if room.is_empty() && !self.particles.has_triggers() {
            return;
        }
        let groups = cells.options.graph.and_then(|graph| {
            let clocks = StateView::new(graph, cells.states.row(index))?.clocks;
            Some(Groups { graph, clocks, echoes: cells.echoes.row_mut(index) })
        });
        let unseen = events::fire(self.crowd.source, cues, groups, &mut |passed| {
            self.particles.notice(index, &passed);
            if let Some(EventCount(count)) = &mut count {
                store(room, *count as usize, StoredEvent::new(&passed));
                *count = count.saturating_add(1);
            }
        });
        if let Some(EventCount(count)) = count.filter(|_| unseen > 0) {
            *count = count.saturating_add(unseen.try_into().unwrap_or(u32::MAX));
        }
    }
}

/// Puts `event` after the `count` before it. If there is no room, the latest of the lowest rank is lost.
fn store(room: &mut [StoredEvent], count: usize, event: StoredEvent) {
    if let Some(place) = room.get_mut(count) {
        *place = event;
    } else if let Some((lowest, _)) = (room.iter().enumerate().rev())
        .min_by_key(|(_, kept)| kept.rank())
        .filter(|(_, kept)| kept.rank() < event.rank())
    {
        room[lowest] = event;
        room[lowest..].rotate_left(1);
    }
}
