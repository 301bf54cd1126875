//! The ranges that a segment begins and ends.
//!
//! A character remembers each range that it has begun, so the end fires whatever becomes of the clip. Clips on one
//! clock share their ranges of one name, as they share events.

use bytemuck::{Pod, Zeroable};
use sinew_formats::EventRange;
use sinew_formats::records::NO_INDEX;

use super::Cue;
use super::cue::Fading;
use crate::pose::Playback;
use crate::pose::clips::Clips;

/// The most that a character can have open at once.
pub(crate) const MOST_OPEN: usize = 16;

/// It is all zeros unless it is open.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OpenRange {
    /// As the crowd knows it.
    pub(crate) name: u32,
    pub(crate) start: f32,
    pub(crate) end: f32,
    pub(crate) clip: u16,
    /// Among the clip's events and then its ranges.
    pub(crate) item: u16,
    node: u16,
    clock: u16,
    pub(crate) is_open: u8,
    pub(crate) is_mirrored: u8,
    pub(crate) priority: u8,
    reserved: u8,
}

#[derive(Clone, Copy)]
pub(crate) enum Edge {
    Begin { weight: f32 },
    End { is_interrupted: bool },
}

/// How one clip's travel meets one of its ranges.
#[derive(Clone, Copy)]
struct Meeting {
    range: OpenRange,
    weight: f32,
    /// Whether it crosses into the range, or starts afresh within it.
    enters: bool,
    starts_inside: bool,
    ends_inside: bool,
}

impl Meeting {
    fn new(clips: &Clips, cue: &Cue, range: &EventRange, item: usize) -> Self {
        let (travel, period) = (&cue.playing.travel, cue.player.period);
        let is_forward = travel.laps > 0 || (travel.laps == 0 && travel.to >= travel.from);
        let is_inside = |time: f64| (range.start..range.end).contains(&travel.clip_time(time, period));
        let crosses = |edge: f64| {
            let is_past = |time: f64| i32::from(time >= edge);
            travel.laps + is_past(travel.to) - is_past(travel.from) != 0
        };
        let edges =
            if is_forward { [range.start, period - range.end] } else { [range.end, period - range.start] };
        let enters =
            edges.into_iter().take(1 + usize::from(travel.playback == Playback::PingPong)).any(crosses);
        let open = OpenRange {
            name: clips.event_id(cue.playing.clip, range.name),
            start: range.start as f32,
            end: range.end as f32,
            clip: cue.playing.clip,
            item: item as u16,
            node: cue.node,
            clock: cue.player.clock,
            is_open: 1,
            is_mirrored: cue.playing.mirrored.into(),
            priority: range.priority,
            reserved: 0,
        };
        let (starts_inside, ends_inside) = (is_inside(travel.from), is_inside(travel.to));
        let enters = enters || (travel.fresh && starts_inside);
        Self { range: open, weight: cue.playing.weight, enters, starts_inside, ends_inside }
    }
}

impl OpenRange {
    fn is(&self, other: &Self) -> bool {
        (self.node, self.clip, self.item) == (other.node, other.clip, other.item)
    }

    fn is_shared_with(&self, other: &Self) -> bool {
        self.clock != NO_INDEX
            && (self.clock, self.name) == (other.clock, other.name)
            && self.node != other.node
    }
}

/// Gives `tell` the edges that `cues` pass. Returns how many ranges didn't begin, for lack of room in `open`.
#[inline(never)]
pub(crate) fn pass(
    clips: &Clips,
    cues: &[Cue],
    open: &mut [OpenRange],
    tell: &mut dyn FnMut(&OpenRange, Edge),
) -> u64 {
    let heard = cues.iter().filter(|cue| cue.is_heard() && cue.path.fading < Fading::Cancelled);
    let meetings = heard
        .filter_map(|cue| Some((cue, clips.clip(cue.playing.clip.into())?.motion())))
        .flat_map(|(cue, motion)| {
            (motion.events().len()..)
                .zip(motion.ranges())
                .map(move |(item, range)| Meeting::new(clips, cue, range, item))
        });
    let mut before = [OpenRange::zeroed(); MOST_OPEN];
    before.iter_mut().zip(&*open).for_each(|(kept, range)| *kept = *range);

    for range in open.iter_mut().filter(|range| range.is_open != 0) {
        let own = meetings.clone().find(|meeting| meeting.range.is(range));
        if own.is_some_and(|own| own.starts_inside && own.ends_inside && !own.enters) {
            continue;
        }
        let is_heir = |other: &Meeting| other.range.is_shared_with(range) && other.ends_inside;
        if let Some(heir) = meetings.clone().find(is_heir).filter(|_| own.is_none_or(|own| !own.enters)) {
            *range = heir.range;
            continue;
        }
        let has_run_out = own.is_some_and(|own| {
            own.starts_inside && !(own.enters && own.ends_inside && is_fresh(cues, range))
        });
        tell(range, Edge::End { is_interrupted: !has_run_out });
        *range = OpenRange::zeroed();
    }

    let mut unseen = 0;
    for Meeting { range, weight, enters, starts_inside, ends_inside } in meetings {
        let is_among = |others: &[OpenRange]| {
            others.iter().any(|it| it.is_open != 0 && (it.is(&range) || it.is_shared_with(&range)))
        };
        if is_among(open) || !(enters || (starts_inside && !is_among(&before))) {
            continue;
        }
        let Some(place) = open.iter_mut().find(|place| place.is_open == 0) else {
            unseen += u64::from(enters);
            continue;
        };
        tell(&range, Edge::Begin { weight });
        if ends_inside { *place = range } else { tell(&range, Edge::End { is_interrupted: false }) }
    }
    unseen
}

/// Whether the clip of `range` has started again.
fn is_fresh(cues: &[Cue], range: &OpenRange) -> bool {
    cues.iter().any(|cue| {
        cue.is_heard() && (cue.node, cue.playing.clip) == (range.node, range.clip) && cue.playing.travel.fresh
    })
}
