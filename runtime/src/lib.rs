//! Skeletal animation for crowds.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod jobs;
