//! Links `sinew-capi` into a library for C. It is a crate apart because such a library must bring
//! its own panic handler and allocator where there is no `std`.

#![no_std]
#![allow(unsafe_code)]

extern crate sinew_capi;

#[cfg(not(any(feature = "std", feature = "libc")))]
mod freestanding;
#[cfg(all(feature = "libc", not(feature = "std")))]
mod on_libc;
