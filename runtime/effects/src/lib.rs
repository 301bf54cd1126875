//! Particles, flocks and fluids on eight lanes, and the grid that finds neighbours. It knows nothing of poses or worlds.
//!
//! This crate is a part of `sinew-runtime`, and may change in any release.

#![no_std]
#![allow(missing_docs, reason = "the runtime's crates share these items; users call `sinew-runtime`")]

pub mod flock;
pub mod fluid;
pub mod grid;
pub mod particles;
pub mod population;
pub mod swarm;
