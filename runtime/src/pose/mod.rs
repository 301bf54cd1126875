//! Pose maths. In a local pose the lanes are joints; in a batch they are characters.
//!
//! The functions of these modules take plain rows and a `Part`, trust their caller's checks, and do
//! less work where a slice is too short. [`Kernels`] is their checked, public face.

mod additive;
pub(crate) mod batch;
pub(crate) mod blend;
pub(crate) mod channels;
pub(crate) mod clips;
pub(crate) mod command;
pub(crate) mod dead_blend;
pub(crate) mod destination;
pub(crate) mod finish;
mod hierarchy;
pub(crate) mod indirect;
pub(crate) mod inertialize;
pub(crate) mod inertialize_kernel;
pub(crate) mod input;
mod kernels;
pub(crate) mod key_cache;
pub(crate) mod library;
mod local;
pub(crate) mod machine;
pub(crate) mod mask;
mod matrix;
mod mirror;
pub(crate) mod momentum;
pub(crate) mod packed;
mod packed_fields;
mod palette;
pub(crate) mod plan;
mod playback;
pub(crate) mod relayout;
mod rows;
mod sample;
pub(crate) mod single;
mod stretch;

pub use inertialize_kernel::{Inertialization, MovingPose};
pub use kernels::{BlendInput, Kernels};
pub use local::{LocalPose, Transform};
pub use mask::MaskBuffer;
pub use matrix::Matrix3x4;
pub use palette::{Axis, MatrixFormat, MatrixLayout};
pub use playback::Playback;
