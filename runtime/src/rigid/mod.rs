//! Between poses and rigid bodies: a pose gives the bodies their targets, and the bodies then turn its joints.
//!
//! A step runs before the frame's poses are made. It carries the last pose's targets on at their velocities, and the
//! next pose makes up the difference. So nothing is posed twice, and a body that is held shows no lag.

mod control;
mod held_pose;
mod posing;
mod targets;

pub use control::RagdollMode;
pub(crate) use control::{Control, Slot};
pub(crate) use posing::{pose, scratch_rows};
pub(crate) use targets::place_of;
