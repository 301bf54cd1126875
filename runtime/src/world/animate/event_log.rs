//! Storing the events of an advance, in the room that each character has.

use bytemuck::{Pod, Zeroable};
use sinew_formats::{Clip, Event};

use super::AnimationCells;
use crate::graph::events::{self, Groups, Passed};
use crate::graph::notices::{self, Notice};
use crate::graph::ranges::{self, Edge, MOST_OPEN, OpenRange};
use crate::graph::state::{State, StateView};
use crate::graph::{Cue, matched_events};
use crate::pose::Playback;
use crate::world::{ChunkJob, CrowdDef};

pub(super) const MAX_EVENTS: u32 = 4096;
/// What an added clip is taken to have: events in a second, and ranges that are open at once.
const OF_ADDED_CLIP: [usize; 2] = [8, 2];
/// What one slot or one machine is taken to report in an advance.
const NOTICES: usize = 4;

/// For a notice, `clip` is its node or its slot, and `name` its state or its ticket.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in crate::world) struct StoredEvent {
    pub(super) name: u32,
    pub(super) time: f32,
    pub(super) weight: f32,
    pub(super) clip: u16,
    flags: u8,
    priority: u8,
}

/// What a [`StoredEvent`] is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Moment,
    Begin,
    End,
    EndEarly,
    Enter,
    Leave,
    Finished,
    Interrupted,
}

/// How many events a character passed, whether or not they had room.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(in crate::world) struct EventCount(pub(super) u32);

impl CrowdDef<'_, '_> {
    /// What its `max_events` comes to.
    pub(crate) fn events_needed(&self) -> usize {
        let for_ranges = 2 * self.ranges_needed();
        if self.max_events != Self::AUTOMATIC {
            return for_ranges.max(self.max_events as usize);
        }
        let notices =
            self.graph_tables().map_or(0, |graph| NOTICES * (graph.slots.len() + graph.reporters.len()));
        (self.most_at_once(most_in_a_second, OF_ADDED_CLIP[0]) + for_ranges + notices)
            .min(MAX_EVENTS as usize)
    }

    /// How many ranges a character can have open.
    pub(super) fn ranges_needed(&self) -> usize {
        let has_any = self.max_events > 0 && (self.source().has_ranges() || self.max_added_clips > 0);
        let most = || self.most_at_once(|clip| clip.motion().ranges().len(), OF_ADDED_CLIP[1]);
        if has_any { most().min(MOST_OPEN) } else { 0 }
    }

    /// The most of something that all the clips which can play at once have.
    fn most_at_once(&self, count: fn(Clip) -> usize, of_added_clip: usize) -> usize {
        let of_added_clip = if self.max_added_clips > 0 { of_added_clip } else { 0 };
        let most = self.source().clips().map(count).fold(of_added_clip, usize::max);
        let clips = self.graph_tables().map_or(self.max_layers as usize, |graph| {
            let players =
                graph.players.iter().filter(|it| self.source().clip(it.clip.into()).map_or(0, count) > 0);
            (players.count() + 2 * graph.slots.len() + graph.matching.matchers.len())
                .min(graph.record.commands.into())
        });
        clips * most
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
    const KIND_SHIFT: u8 = 2;

    fn new(kind: Kind, name: u32, clip: u16, is_mirrored: bool) -> Self {
        let flags = (kind as u8) << Self::KIND_SHIFT | (Self::MIRRORED * u8::from(is_mirrored));
        Self { name, clip, flags, ..Self::zeroed() }
    }

    fn of_moment(Passed { event, playing, weight }: &Passed, name: u32) -> Self {
        let plain = Self::new(Kind::Moment, name, playing.clip, playing.mirrored);
        let flags = plain.flags | (Self::PLAYS_ONCE * u8::from(playing.travel.playback == Playback::Clamp));
        Self { time: event.time as f32, weight: weight.min(1.0), flags, priority: event.priority(), ..plain }
    }

    pub(super) fn of_edge(range: &OpenRange, edge: Edge) -> Self {
        let (kind, time, weight) = match edge {
            Edge::Begin { weight } => (Kind::Begin, range.start, weight.min(1.0)),
            Edge::End { is_interrupted } => {
                (if is_interrupted { Kind::EndEarly } else { Kind::End }, range.end, 0.0)
            }
        };
        Self {
            time,
            weight,
            priority: range.priority,
            ..Self::new(kind, range.name, range.clip, range.is_mirrored != 0)
        }
    }

    fn of_notice(notice: Notice) -> Self {
        match notice {
            Notice::Enter { node, state } => Self::new(Kind::Enter, state.into(), node, false),
            Notice::Leave { node, state } => Self::new(Kind::Leave, state.into(), node, false),
            Notice::End { slot, ticket, is_finished: true } => Self::new(Kind::Finished, ticket, slot, false),
            Notice::End { slot, ticket, .. } => Self::new(Kind::Interrupted, ticket, slot, false),
        }
    }

    pub(super) fn kind(&self) -> Kind {
        use Kind::*;
        [Moment, Begin, End, EndEarly, Enter, Leave, Finished, Interrupted]
            [usize::from(self.flags >> Self::KIND_SHIFT) % 8]
    }

    pub(super) fn is_mirrored(&self) -> bool {
        self.flags & Self::MIRRORED != 0
    }

    /// The end of a range outranks all else, and a notice any clip's event. Among equal priorities, a strike counts for
    /// more than a footstep, which will come again.
    fn rank(&self) -> (u8, u8, bool) {
        let kind = self.kind();
        let class = if matches!(kind, Kind::End | Kind::EndEarly) { 2 } else { (kind >= Kind::Enter).into() };
        (class, self.priority, kind == Kind::Begin || self.flags & Self::PLAYS_ONCE != 0)
    }
}

/// One character's events.
struct Log<'l> {
    room: &'l mut [StoredEvent],
    /// Beside each, what carries its payload. It is empty if the crowd has no payloads.
    items: &'l mut [u16],
    count: &'l mut u32,
}

impl Log<'_> {
    /// If there is no room, the latest of the lowest rank is lost.
    fn add(&mut self, event: StoredEvent, item: u16) {
        let mut place = *self.count as usize;
        self.count_unseen(1);
        if place >= self.room.len() {
            let lowest = self.room.iter().enumerate().rev().min_by_key(|(_, kept)| kept.rank());
            let Some((lowest, _)) = lowest.filter(|(_, kept)| kept.rank() < event.rank()) else { return };
            self.room[lowest..].rotate_left(1);
            self.items
                .get_mut(lowest..)
                .filter(|items| !items.is_empty())
                .into_iter()
                .for_each(|items| items.rotate_left(1));
            place = self.room.len() - 1;
        }
        self.room[place] = event;
        self.items.get_mut(place).into_iter().for_each(|place| *place = item);
    }

    fn count_unseen(&mut self, count: u64) {
        *self.count = self.count.saturating_add(count.try_into().unwrap_or(u32::MAX));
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
        let (cells, clips, mut uncounted) = (&mut self.animation, &self.clips, 0);
        let matching = cells.options.graph.filter(|graph| !graph.matching.matchers.is_empty());
        if !cells.options.fires_events {
            if let Some(graph) = matching {
                matched_events::fire((graph, clips), cells.states.row_mut(index), cues, &mut |_| {});
            }
            return;
        }
        let count = cells.event_counts.all_mut().get_mut(index).map_or(&mut uncounted, |count| &mut count.0);
        let mut log =
            Log { room: cells.events.row_mut(index), items: cells.event_items.row_mut(index), count };
        let graph = cells.options.graph;
        if let Some(graph) = graph.filter(|graph| !(graph.slots.is_empty() && graph.reporters.is_empty()))
            && let Some(state) = State::new(graph, cells.states.row_mut(index))
        {
            notices::take(graph, state, &mut |notice| log.add(StoredEvent::of_notice(notice), 0));
        }
        let mut report = |passed: Passed| {
            let (clip, name) = (passed.playing.clip, clips.event_id(passed.playing.clip, passed.event.name));
            let item = clips.clip(clip.into()).map_or(0, |clip| clip.motion().index_of(passed.event));
            self.particles.notice(index, name, &passed);
            log.add(StoredEvent::of_moment(&passed, name), item.try_into().unwrap_or(u16::MAX));
        };
        let mut unseen = matching
            .and_then(|graph| {
                matched_events::fire((graph, clips), cells.states.row_mut(index), cues, &mut report)
            })
            .unwrap_or(0);
        let groups = graph.and_then(|graph| {
            let clocks = StateView::new(graph, cells.states.row(index))?.clocks;
            Some(Groups { graph, clocks, echoes: cells.echoes.row_mut(index) })
        });
        unseen += events::fire(clips, cues, groups, &mut report);
        let open = cells.open_ranges.row_mut(index);
        if !open.is_empty() {
            unseen += ranges::pass(clips, cues, open, &mut |range, edge| {
                log.add(StoredEvent::of_edge(range, edge), range.item)
            });
        }
        log.count_unseen(unseen);
    }
}
