//! The events of matching nodes.
//!
//! A jump lands at about the same moment of a step, but seldom at exactly the same one. If it crosses a footfall backward, the
//! footfall would fire twice, and if it crosses one forward, not at all. So a matcher remembers what it has just fired, and
//! makes up for an event that lay just ahead of the frame that it left, and just behind the frame on which it landed.

use sinew_formats::records::GraphTables;
use sinew_formats::records::matching::MatcherRecord;
use sinew_formats::{Clip, Event};

use super::Cue;
use super::events::{MOST_EVENTS, Passed};
use super::state::State;
use super::steering::Steering;
use crate::matching::{Matcher, RecentEvent};
use crate::pose::Playback;
use crate::pose::clips::Clips;

/// In seconds of a clip. Two events of one name that are further apart than this are never the same footfall.
const MOST_APART: f64 = 0.4;

impl Cue {
    #[inline]
    pub(super) fn is_played_by(&self, matcher: &MatcherRecord) -> bool {
        self.is_clip() && self.node == matcher.node.wrapping_add(1)
    }
}

/// Gives `fire` the events of the matchers among `cues`. Returns how many more there were than it could look at.
///
/// It changes the character's `words`, so it must run even if nobody listens: the checksum mustn't depend on that.
#[inline(never)]
pub(crate) fn fire(
    (graph, clips): (&GraphTables, &Clips),
    words: &mut [u64],
    cues: &[Cue],
    fire: &mut dyn FnMut(Passed),
) -> Option<u64> {
    let matchers = Steering::new(graph, State::new(graph, words)?.steering)?.matchers;
    let mut unseen = 0;
    for (matcher, record) in matchers.iter_mut().zip(graph.matching.matchers) {
        let Some(cue) = cues.iter().find(|cue| cue.is_played_by(record)) else { continue };
        let Some(clip) = clips.clip(cue.playing.clip.into()) else { continue };
        let (travel, period) = (cue.playing.travel, cue.player.period);
        let travelled = travel.to - travel.from + f64::from(travel.laps) * period;
        let is_loop = travel.playback == Playback::Loop;
        let start = Frame { clip, time: travel.from, is_loop, is_mirrored: cue.playing.mirrored };

        let mut recent = matcher.recent_events().map(RecentEvent::unpacked);
        // `at` is in seconds of the clip from the start of the segment, as is each recent event's end.
        let mut pass = |event: &Event, at: f64| {
            let name = start.name_of(event);
            if !cue.is_heard() || cue.mutes(event, None) {
                return;
            }
            if travelled > 0.0 && recent.iter().any(|&(other, end)| other == name && at < end) {
                return;
            }
            fire(Passed { event, playing: &cue.playing, weight: cue.playing.weight });
            let first_to_end = usize::from(recent[1].1 < recent[0].1);
            recent[first_to_end] = (name, at + start.reach(event));
        };
        if let Some((left, row_seconds)) =
            (travelled > 0.0).then(|| frame_left((graph, clips), (matcher, record), cue)).flatten()
        {
            for (event, offset) in start.around(MOST_APART) {
                let is_same = |(other, ahead): (&Event, f64)| {
                    left.name_of(other) == start.name_of(event)
                        && (-row_seconds..left.reach(other)).contains(&ahead)
                };
                if offset <= 0.0 && -offset < start.reach(event) && left.around(MOST_APART).any(is_same) {
                    pass(event, 0.0);
                }
            }
        }
        let count = travel.events(clip, MOST_EVENTS, |event, later_laps| {
            let in_last_lap = travel.to - event.time + if event.time > travel.to { period } else { 0.0 };
            pass(event, travelled - in_last_lap - f64::from(later_laps) * period);
        });
        unseen += count.saturating_sub(MOST_EVENTS as u64);
        let seconds_left = |end: f64| if travelled < 0.0 { 0.0 } else { (end - travelled).min(MOST_APART) };
        matcher.set_recent_events(recent.map(|(name, end)| RecentEvent::new(name, seconds_left(end))));
    }
    Some(unseen)
}

/// If `cue` starts where a jump has just landed: the frame that the jump left, and the seconds within which that is known.
fn frame_left<'c>(
    (graph, clips): (&GraphTables, &'c Clips),
    (matcher, record): (&Matcher, &MatcherRecord),
    cue: &Cue,
) -> Option<(Frame<'c>, f64)> {
    let search = Some(&matcher.last).filter(|last| last.age == 0.0 && last.winner != last.playing)?;
    let database = graph.matching.database(record)?;
    database.locate(search.winner / 2).filter(|&(_, landed)| landed == cue.playing.travel.from)?;
    let (run, time) = database.locate(search.playing / 2)?;
    let run = database.runs.get(run)?;
    let has_changed_sides = (search.playing ^ search.winner) & 1 == 1;
    let frame = Frame {
        clip: clips.clip(run.clip as usize)?,
        time,
        is_loop: run.loops != 0,
        is_mirrored: cue.playing.mirrored != has_changed_sides,
    };
    Some((frame, 0.5 / f64::from(database.record.rate)))
}

/// A moment of a clip, as a matcher plays it.
#[derive(Clone, Copy)]
struct Frame<'c> {
    clip: Clip<'c>,
    time: f64,
    is_loop: bool,
    is_mirrored: bool,
}

impl<'c> Frame<'c> {
    fn name_of(self, event: &Event) -> u32 {
        if self.is_mirrored { event.mirrored_name() } else { event.name }
    }

    /// The events within `seconds`, also across a loop's seam, each with how far it lies ahead.
    fn around(self, seconds: f64) -> impl Iterator<Item = (&'c Event, f64)> {
        let (events, duration) = (self.clip.motion().events(), self.clip.duration());
        let times = [self.time, self.time + duration, self.time - duration];
        times.into_iter().take(if self.is_loop { 3 } else { 1 }).flat_map(move |time| {
            let first = events.partition_point(|event| event.time < time - seconds);
            let offsets = events.iter().skip(first).map(move |event| (event, event.time - time));
            offsets.take_while(move |&(_, offset)| offset <= seconds)
        })
    }

    /// How far from `event` another of its name still counts as the same one: at most halfway to its clip's next or last.
    fn reach(self, event: &Event) -> f64 {
        let others = Self { time: event.time, ..self }.around(2.0 * MOST_APART).filter(|&(other, offset)| {
            other.name == event.name && !(core::ptr::eq(other, event) && offset == 0.0)
        });
        others.map(|(_, offset)| 0.5 * offset.abs()).fold(MOST_APART, f64::min)
    }
}
