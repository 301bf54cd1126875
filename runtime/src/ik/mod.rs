//! Inverse kinematics on a batch, whose lanes are characters.
//!
//! A solver copies its chain's local transforms, works in the space of the chain's parent, which
//! makes any scale, shear or mirror above the chain exact, and writes back the lanes that it moved.
//!
//! No lane may affect another. So wherever work is skipped because no lane needs it, doing it must
//! leave the lanes that don't need it with the same bits.

mod aim;
mod ccd;
mod chain;
mod fabrik;
pub(crate) mod feet;
mod goal;
mod iterate;
mod jacobian;
mod kernels;
mod lane_offsets;
mod limit;
mod poses;
mod reach;
mod scratch;
mod solve;
mod target;
mod two_bone;

pub(crate) use chain::facing;
pub use feet::{FootPlacement, FootStatus, GroundHit, GroundQuery};
pub use kernels::{IkCharacter, IkKernels};
pub(crate) use lane_offsets::LaneOffsets;
pub(crate) use poses::Poses;
pub(crate) use scratch::{Scratch, pose_rows, rows_needed};
pub(crate) use solve::{Request, solve};
pub use target::{IkResult, IkSpace, IkStatus, IkTarget};
