//! A plain f64 reference for Sinew's maths, and what the tests share.

pub mod abuse;
pub mod actor;
pub mod fixture;
pub mod frozen;
pub mod graphs;
mod harness;
pub mod reference;
pub mod takes;

pub use harness::{corpus, greater, lesser, seeded};

/// The examples in the manual are run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/world.md")]
#[doc = include_str!("../../docs/crowds.md")]
#[doc = include_str!("../../docs/ik.md")]
#[doc = include_str!("../../docs/jobs.md")]
#[doc = include_str!("../../docs/profiling.md")]
#[doc = include_str!("../../docs/deformation.md")]
#[doc = include_str!("../../docs/rigging.md")]
#[doc = include_str!("../../docs/retargeting.md")]
#[doc = include_str!("../../docs/decompose.md")]
#[doc = include_str!("../../docs/slots.md")]
#[doc = include_str!("../../docs/host-poses.md")]
#[doc = include_str!("../../docs/clip-packs.md")]
#[doc = include_str!("../../docs/matching.md")]
#[doc = include_str!("../../docs/warping.md")]
#[doc = include_str!("../../docs/ragdolls.md")]
#[doc = include_str!("../../docs/rigid-bodies.md")]
#[doc = include_str!("../../docs/soft-bodies.md")]
#[doc = include_str!("../../docs/fluids.md")]
#[doc = include_str!("../../docs/debugging.md")]
struct Manual;

/// So are those of each release's manual, which must keep working.
#[cfg(doctest)]
#[doc = include_str!("../frozen/0.1/examples.md")]
#[doc = include_str!("../frozen/0.2/examples.md")]
struct ReleasedManuals;
