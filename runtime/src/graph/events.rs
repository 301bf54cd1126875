//! The events that a segment passes.
//!
//! Clips in step each have their own copy of a footstep, at nearly the same place on their shared clock.
//! The heaviest clip's copy fires, with the weight of them all. Since another clip may become the heaviest
//! between two copies, an [`Echo`] remembers the event until the clock has moved away from it.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Event;
use sinew_formats::records::{ClockRecord, GraphTables, NO_INDEX};

use super::cue::Fading;
use super::state::Clock;
use super::{Cue, Playing};
use crate::pose::Playback;
use crate::pose::clips::Clips;

/// How many a character has. An event that finds none free is still merged, but not remembered.
pub(crate) const ECHOES: usize = 4;
/// The most events of one clip that are looked at in one segment.
pub(super) const MOST_EVENTS: usize = 4096;
/// In steps. An event that has just been passed may seem this far ahead.
const ROUNDING: f64 = 1e-6;

/// An event that a sync group has just fired, or is about to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Echo {
    clock: u16,
    /// The clip's node that fired it, or none while it waits for a heavier clip.
    node: u16,
    name: u32,
    /// The steps that the clock has run since.
    age: f32,
    /// How far from there another event is still the same one. It is 0 for a free echo.
    reach: f32,
}

/// One event that fires.
pub(crate) struct Passed<'p> {
    pub(crate) event: &'p Event,
    pub(crate) playing: &'p Playing,
    /// Of all the clips that share it.
    pub(crate) weight: f32,
}

/// What merging needs of a character that runs a graph.
pub(crate) struct Groups<'g> {
    pub(crate) graph: &'g GraphTables<'g>,
    pub(crate) clocks: &'g [Clock],
    pub(crate) echoes: &'g mut [Echo],
}

/// Gives `fire` the events of `cues`, but for those of matching nodes. Returns how many more there were than it could look at.
#[inline]
pub(crate) fn fire(pack: &Clips, cues: &[Cue], groups: Option<Groups>, fire: &mut dyn FnMut(Passed)) -> u64 {
    let matchers = groups.as_ref().map_or(&[][..], |groups| groups.graph.matching.matchers);
    let mut merger = groups.map(|groups| Merger { pack, cues, groups });
    merger.iter_mut().for_each(Merger::age_echoes);
    let mut unseen = 0;
    for cue in cues.iter().filter(|cue| cue.is_heard() && !matchers.iter().any(|it| cue.is_played_by(it))) {
        let Some(clip) = pack.clip(cue.playing.clip.into()) else { continue };
        let count = cue.playing.travel.events(clip, MOST_EVENTS, |event, laps| match &mut merger {
            Some(merger) => merger.pass(cue, event, laps, fire),
            None => fire(Passed { event, playing: &cue.playing, weight: cue.playing.weight }),
        });
        unseen += count.saturating_sub(MOST_EVENTS as u64);
    }
    merger.iter_mut().for_each(|merger| merger.settle(fire));
    unseen
}

impl Cue {
    /// A state that is entered with no weight yet still fires the events that it starts with.
    #[inline(always)]
    pub(super) fn is_heard(&self) -> bool {
        self.is_clip() && (self.playing.weight > 0.0 || self.playing.travel.fresh)
    }

    /// A cancelled state is silent. Only a cycle goes on, while it is the heavier or shares the new state's `clock`.
    pub(super) fn mutes(&self, event: &Event, clock: Option<&ClockRecord>) -> bool {
        let loops = self.playing.travel.playback != Playback::Clamp;
        !event.fires_when_cancelled()
            && match self.path.fading {
                Fading::No | Fading::Out => false,
                Fading::Cancelled => !loops,
                Fading::CancelledAndLighter => !loops || clock.is_none_or(|clock| clock.shared == 0),
            }
    }

    fn name_of(&self, event: &Event) -> u32 {
        if self.playing.mirrored { event.mirrored_name() } else { event.name }
    }
}

struct Merger<'m> {
    pack: &'m Clips<'m>,
    cues: &'m [Cue],
    groups: Groups<'m>,
}

/// The copies of one event.
struct Copies<'m> {
    heaviest: &'m Cue,
    event: &'m Event,
    /// Of the heaviest clip's. It is negative if that is still to come.
    age: f64,
    weight: f32,
}

impl<'m> Merger<'m> {
    /// Frees those of a clock that has stopped playing or started again.
    fn age_echoes(&mut self) {
        for echo in self.groups.echoes.iter_mut().filter(|echo| echo.reach > 0.0) {
            let runs = |cue: &&Cue| cue.is_clip() && cue.player.clock == echo.clock && !cue.path.frozen;
            match self.cues.iter().find(runs).filter(|cue| !cue.playing.travel.fresh) {
                Some(cue) => echo.age += cue.steps_travelled(self.groups.graph.sync_points) as f32,
                None => *echo = Echo::zeroed(),
            }
        }
    }

    /// The clip has passed `event`, and has gone round that many `laps` since.
    #[inline(never)]
    fn pass(&mut self, cue: &'m Cue, event: &'m Event, laps: u32, fire: &mut dyn FnMut(Passed)) {
        let (clock, name) = (cue.player.clock, cue.name_of(event));
        if self.is_muted(cue, event) {
            return;
        }
        if clock == NO_INDEX
            || self.groups.graph.players.iter().filter(|player| player.clock == clock).nth(1).is_none()
        {
            return fire(Passed { event, playing: &cue.playing, weight: cue.playing.weight });
        }
        let age = self
            .ages(cue, event, (f64::from(laps) + 0.5) * cycle(cue) - ROUNDING)
            .fold(f64::INFINITY, f64::min);
        let others = self.like(cue, name).filter(|other| !core::ptr::eq(*other, event));
        let gaps = others.flat_map(|other| self.ages(cue, other, age)).map(|other| (other - age).abs());
        let reach = 0.5 * gaps.fold(cycle(cue), f64::min);
        let own = Copies { heaviest: cue, event, age, weight: cue.playing.weight };
        let copies = self.copies(clock, name, age, reach).unwrap_or(own);

        let same = self.groups.echoes.iter().position(|echo| {
            (echo.clock, echo.name) == (clock, name)
                && (f64::from(echo.age) - age).abs() < reach.min(echo.reach.into())
        });
        let fired_by = same.map_or(NO_INDEX, |index| self.groups.echoes[index].node);
        let fires = core::ptr::eq(copies.heaviest, cue) && [NO_INDEX, cue.node].contains(&fired_by);
        if fires {
            fire(Passed { event, playing: &cue.playing, weight: copies.weight });
        }
        let place = same.or_else(|| self.groups.echoes.iter().position(|echo| echo.reach == 0.0));
        // A heavier copy that this segment has passed long ago has fired without leaving an echo.
        let is_recent = age.max(copies.age) < reach;
        if let Some(place) =
            place.filter(|_| fires && (is_recent || same.is_some()) || is_recent && same.is_none())
        {
            let node = if fires { cue.node } else { NO_INDEX };
            self.groups.echoes[place] = Echo { clock, node, name, age: age as f32, reach: reach as f32 };
        }
    }

    /// Fires the events that have no heavier copy left to wait for, and frees the echoes that are far behind.
    fn settle(&mut self, fire: &mut dyn FnMut(Passed)) {
        for index in 0..self.groups.echoes.len() {
            let Echo { clock, node, name, age, reach } = self.groups.echoes[index];
            if reach > 0.0
                && node == NO_INDEX
                && let Some(copies) = self.copies(clock, name, age.into(), reach.into())
                && copies.age >= 0.0
            {
                fire(Passed {
                    event: copies.event,
                    playing: &copies.heaviest.playing,
                    weight: copies.weight,
                });
                self.groups.echoes[index].node = copies.heaviest.node;
            }
            // The latest copy can lie a little after the one that fired.
            if age >= 1.5 * reach {
                self.groups.echoes[index] = Echo::zeroed();
            }
        }
    }

    fn is_muted(&self, cue: &Cue, event: &Event) -> bool {
        cue.mutes(event, self.groups.graph.clocks.get(usize::from(cue.player.clock)))
    }

    /// The events with this name whose age is within `reach` of `age`: one of each clip.
    fn copies(&self, clock: u16, name: u32, age: f64, reach: f64) -> Option<Copies<'m>> {
        let mut found: Option<Copies> = None;
        for cue in self.cues.iter().filter(|cue| cue.is_heard() && cue.player.clock == clock) {
            let aged = self
                .like(cue, name)
                .flat_map(|event| self.ages(cue, event, age).map(move |age| (event, age)));
            let nearest = aged.min_by(|a, b| (a.1 - age).abs().total_cmp(&(b.1 - age).abs()));
            let Some((event, age)) = nearest.filter(|it| (it.1 - age).abs() < reach) else { continue };
            let weight = cue.playing.weight + found.as_ref().map_or(0.0, |found| found.weight);
            let heavier = found.filter(|found| found.heaviest.playing.weight >= cue.playing.weight);
            found =
                Some(Copies { weight, ..heavier.unwrap_or(Copies { heaviest: cue, event, age, weight }) });
        }
        found
    }

    fn like(&self, cue: &Cue, name: u32) -> impl Iterator<Item = &'m Event> {
        let events = self.pack.clip(cue.playing.clip.into()).map_or(&[][..], |clip| clip.motion().events());
        events.iter().filter(move |event| cue.name_of(event) == name && !self.is_muted(cue, event))
    }

    /// The steps that the clock has run since it passed `event`, which a ping-pong clip does twice. Of a
    /// cycle's repeats, the one whose age is nearest to `near` counts.
    fn ages(&self, cue: &Cue, event: &Event, near: f64) -> impl Iterator<Item = f64> + use<> {
        let (points, travel) = (self.groups.graph.sync_points, &cue.playing.travel);
        let direction = self.groups.clocks.get(usize::from(cue.player.clock)).map_or(1.0, Clock::direction);
        let ages = [event.time, cue.player.period - event.time].map(|time| {
            let age = direction * (cue.steps_at(points, travel.to) - cue.steps_at(points, time));
            age - cycle(cue) * libm::round((age - near) / cycle(cue))
        });
        ages.into_iter().take(1 + usize::from(travel.playback == Playback::PingPong))
    }
}

/// The steps after which a clip's events come again. For one that plays once, it is far more than a clock has.
fn cycle(cue: &Cue) -> f64 {
    if cue.playing.travel.playback == Playback::Clamp { 1e6 } else { cue.step_count().into() }
}
