//! Pose maths in plain `f64`, one joint at a time, written for reading and sharing no code with the runtime.

pub mod dynamics;
pub mod flock;
pub mod mesh;
pub mod particles;
mod pose;
pub mod rigid;
pub mod smoke;
pub mod soft;

pub use pose::{Pose, matrix};
