//! Animation graphs, from the rig file to the pose.

mod branches;
mod check;
mod clocks;
mod debugger;
mod errors;
mod events;
mod inertialization;
mod machines;
mod motion;
mod rollback;
mod scenes;
mod spaces;
mod timing;
mod trees;

/// Poses are baked to a tenth of a millimetre.
const CLOSE: f64 = 5e-4;
