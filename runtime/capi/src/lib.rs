//! The C API. `include/sinew.h` is generated from this crate by `.ci/header`, so the doc comments
//! here are written for C programmers. The rules that every function shares are in `cbindgen.toml`.
//!
//! # Adding a feature
//!
//! Give it one file, list it below, run `.ci/header`, and add a file to `tests/`. `layers.rs` is a
//! short example. Prefer one call over arrays to many accessors.
//!
//! - The body of a function is a closure given to `call`, `SinewPack::with`, `SinewWorld::read` or
//!   `SinewWorld::write`. They check the handle, refuse re-entry, stop panics and report failures.
//! - Touch the caller's memory only through `boundary`: `items`, `items_mut`, `Out`, `text`, and
//!   `choice` for enums, which arrive as `MaybeUninit` because C can pass any number.
//! - Loop over arrays with `each`, `get_each` or `set_each`, which skip and report a bad item.
//! - cbindgen reads only this crate, so mirror a plain struct of the runtime and check it with `same_layout!`.
//! - An input that may grow is `Tagged`; an output that may grow is written by `Out::sized`. Only
//!   ever append to these structs and to enums. A new field's default keeps the old behaviour.
//! - Capacities go at the end of the structs in `def.rs`, and names into `SinewNameKind`.

#![no_std]
// Every exported function is unsafe for one reason, stated once at the top of the header: its
// pointers are null or valid. It passes that promise on to `boundary`, which does the accesses.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]
#![allow(clippy::result_large_err, reason = "a failure holds its message, since a call may not allocate")]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod boundary;

// In the order of the header.
pub mod version;

pub mod error;

pub mod host;

pub mod maths;

pub mod space;

pub mod pack;

pub mod contents;

pub mod clips;

pub mod meshes;

pub mod simulations;

pub mod bodies;

pub mod def;

pub mod hooks;

pub mod world;

pub mod create;

pub mod characters;

pub mod controls;

pub mod layers;

pub mod parameters;

pub mod states;

pub mod blend_spaces;

pub mod slots;

pub mod outputs;

pub mod clip_packs;

pub mod ik;

pub mod pool;

pub mod executor;

pub mod frame;

pub mod host_poses;

pub mod host_stages;

pub mod tracked;

pub mod feet;

pub mod matching;

pub mod warps;

pub mod flock;

pub mod particles;

pub mod dynamics;

pub mod obstacles;

pub mod rigid;

pub mod ragdolls;

pub mod soft_bodies;

pub mod fluids;

pub mod detail;

pub mod snapshot;

pub mod recording;

pub mod profiler;

pub mod user_jobs;

pub mod pose;

pub mod kernels;

pub mod inertialization;

pub mod ik_kernels;

pub mod deform;

pub mod dynamics_kernels;
