//! The update of an animation graph: scalar and cheap. It emits commands and never touches a pose.
//!
//! An update walks the active branches once, taking transitions and leaving a [`Cue`] per command.
//! Only then are the weights of every sync group known, so the clocks move afterwards.

mod clocks;
mod cue;
mod easing;
mod expression;
pub(crate) mod history;
mod layers;
pub(crate) mod migrate;
pub(crate) mod parameters;
mod progress;
mod spaces;
pub(crate) mod state;
pub(crate) mod switch;
pub(crate) mod travel;
mod walk;

pub(crate) use cue::Cue;
pub(crate) use progress::Watched;
use sinew_formats::records::{GraphTables, NO_MASK};
use state::State;
pub(crate) use travel::{Playing, Travel};
use walk::Walk;

/// Room for one update at a time.
pub(crate) struct Scratch<'a> {
    /// As many as the graph has commands.
    pub(crate) cues: &'a mut [Cue],
    /// As many as it has switches.
    pub(crate) watched: &'a mut [Watched],
}

/// A wish for inertialization. Of several in one update, the shortest wins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Request {
    /// In seconds; 0 for none.
    pub(crate) duration: f32,
    /// A mask that scales each joint's duration.
    pub(crate) durations: u8,
}

impl Request {
    pub(crate) const NONE: Self = Self { duration: 0.0, durations: NO_MASK };

    #[inline]
    pub(crate) fn is_some(self) -> bool {
        self.duration > 0.0
    }

    #[inline]
    pub(crate) fn join(&mut self, other: Self) {
        if other.is_some() && (!self.is_some() || other.duration < self.duration) {
            *self = other;
        }
    }
}

/// Moves one character on by `seconds`.
#[inline]
pub(crate) fn update<'s>(
    graph: &GraphTables,
    state: State,
    seconds: f64,
    scratch: &'s mut Scratch,
) -> (&'s [Cue], Request) {
    let first = state.header.tick == 0;
    state.header.tick = state.header.tick.checked_add(1).unwrap_or(1);
    parameters::smooth(graph, state.values, seconds.abs() as f32, first);
    let mut walk = Walk::new(graph, state, Some(seconds), scratch);
    walk.run();
    walk.note_progress();
    parameters::expire_triggers(graph, walk.state.values, seconds.abs() as f32);
    let (len, request) = (walk.len, walk.request);
    (scratch.cues.get(..len).unwrap_or_default(), request)
}

/// The cues of the last update again. It takes no transition and moves no clock.
pub(crate) fn replay<'s>(graph: &GraphTables, state: State, scratch: &'s mut Scratch) -> &'s [Cue] {
    let mut walk = Walk::new(graph, state, None, scratch);
    walk.run();
    let len = walk.len;
    scratch.cues.get(..len).unwrap_or_default()
}
