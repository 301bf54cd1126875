//! Turns authoring files into Sinew packs. The `sinew` command is a thin front end to this library.
//!
//! Importers produce a [`source::Character`], which can be edited, and the baker turns that into
//! the bytes of a pack.

pub mod bake;
pub mod builtin;
#[doc(hidden)]
pub mod cli;
pub mod edit;
mod error;
pub mod export;
pub mod import;
pub mod profile;
pub mod render;
pub mod retarget;
pub mod rig;
pub mod rigging;
mod save;
pub mod source;

/// Runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/running-graphs.md")]
struct RunningGraphs;

pub use error::{Error, Result, Warning};
pub use save::save;
