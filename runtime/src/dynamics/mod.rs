//! Secondary motion: brings a batch of poses to the solvers of `sinew-physics`, and their results back.
//!
//! No lane may affect another: see that crate.

mod bones;
mod cast;
mod follow;
mod guides;
mod kernels;
mod simulate;
mod state;

pub(crate) use cast::Breezes;
pub use kernels::{DynamicsCharacter, DynamicsKernels};
pub(crate) use simulate::{scratch_rows, simulate};
pub use state::Dynamics;
pub(crate) use state::{Control, States, follows_pose, shown, soft_body_rooms, state_rows};
