//! Secondary motion. The integrators, the colliders and the fixed-rate clock know nothing of their users.
//!
//! No lane may affect another. So wherever work is skipped because no lane needs it, doing it must
//! leave the lanes that don't need it with the same bits.

#![allow(dead_code, unused_imports)]

mod clock;
pub(crate) mod flock;
pub(crate) mod grid;
mod implicit;
mod integrate;
pub(crate) mod particles;
pub(crate) mod particles_pool;
mod runge_kutta;
mod solid;

pub(crate) use clock::{StepClock, Steps};
pub(crate) use integrate::{Bodies, Forces, integrate, vectors_needed};
pub(crate) use solid::{Solid, Touch, mean_scale};
