//! The update of an animation graph: scalar and cheap. It emits commands and never touches a pose.
//!
//! A walk visits the active branches once, taking transitions and leaving a [`Cue`] per command.
//! Only then are the weights of every sync group known, so the clocks move afterwards. Most updates
//! are one walk: `update.rs` says when there are more.

pub(crate) mod branch;
mod clocks;
mod cue;
pub(crate) mod decision;
mod easing;
pub(crate) mod events;
mod expression;
mod fade;
pub(crate) mod history;
mod layers;
pub(crate) mod matched_events;
pub(crate) mod matching;
pub(crate) mod migrate;
mod moment;
pub(crate) mod notices;
pub(crate) mod parameters;
pub(crate) mod play;
mod ports;
mod progress;
pub(crate) mod ranges;
mod shape;
pub(crate) mod slot;
mod spaces;
pub(crate) mod state;
pub(crate) mod steering;
mod switch;
pub(crate) mod travel;
mod update;
mod walk;
pub(crate) mod warp;
mod window;

pub(crate) use branch::Request;
pub(crate) use cue::Cue;
pub(crate) use fade::Move;
pub(crate) use shape::Shape;
pub(crate) use travel::{Playing, Travel};
pub(crate) use update::{Scratch, Segment, Update, replay};
