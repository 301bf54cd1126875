//! Physics on eight lanes: integrators, colliders, a fixed-rate clock, the springs and limits that make spring
//! bones and cloth, rigid bodies, and finite elements. It knows nothing of poses or worlds.
//!
//! No lane may affect another. So wherever work is skipped because no lane needs it, doing it must
//! leave the lanes that don't need it with the same bits.
//!
//! This crate is a part of `sinew-runtime`, and may change in any release.

#![no_std]
#![allow(missing_docs, reason = "the runtime's crates share these items; users call `sinew-runtime`")]

mod clock;
mod implicit;
mod integrate;
pub mod matrix;
pub mod rigid;
mod runge_kutta;
pub mod soft;
mod solid;
pub mod springs;

pub use clock::{StepClock, Steps};
pub use integrate::{Bodies, Forces, arrays, integrate, vectors_needed};
pub use solid::{Solid, Touch, mean_scale};
