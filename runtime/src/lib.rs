//! Skeletal animation for crowds.

#![no_std]
#![allow(dead_code, unused_imports)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod error;
pub mod jobs;
mod lanes;
mod pose;

pub use error::Error;
pub use glam;
pub use lanes::Backend;
pub use pose::{
    Axis, BlendInput, Kernels, LocalPose, MaskBuffer, Matrix3x4, MatrixFormat, MatrixLayout, Playback,
    Transform,
};
pub use sinew_formats::{Clip, ClipKind, Curve, Joint, Mask, Pack, PackBuffer, PackError, Row, Skeleton};
#[cfg(feature = "std")]
pub use sinew_formats::{MapError, MappedPack};
