//! Secondary motion. The integrators, the colliders and the fixed-rate clock know nothing of their users.
//!
//! No lane may affect another. So wherever work is skipped because no lane needs it, doing it must
//! leave the lanes that don't need it with the same bits.

mod bones;
mod cast;
mod clock;
pub(crate) mod flock;
mod follow;
pub(crate) mod grid;
mod guides;
mod implicit;
mod integrate;
mod kernels;
mod limits;
mod links;
pub(crate) mod particles;
pub(crate) mod particles_pool;
mod runge_kutta;
mod scene;
mod simulate;
mod solid;
mod state;

pub(crate) use clock::StepClock;
pub(crate) use integrate::{Bodies, Forces, integrate, vectors_needed};
pub use kernels::{DynamicsCharacter, DynamicsKernels};
pub(crate) use simulate::{scratch_rows, simulate};
pub(crate) use solid::Solid;
pub use state::Dynamics;
pub(crate) use state::{Control, States, shown, state_rows};
