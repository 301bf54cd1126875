//! A lock-free graph of jobs, the threads that run it, and the memory that its jobs share. It knows nothing
//! about animation. What `sinew_runtime::jobs` doesn't re-export may change in any release.
//!
//! A [`JobGraph`] lives in one block of memory and is run by an [`Executor`]: the
//! [`CallingThread`], the built-in `Pool`, or the host's own [`JobSystem`].
//!
//! ```
//! use sinew_jobs::{CallingThread, JobGraph, Memory};
//! use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
//!
//! let mut memory = Memory::new(JobGraph::memory_size(2, 1))?;
//! let mut graph = JobGraph::new(&mut memory, 2, 1)?;
//! let rider = graph.add_job(2)?;
//! let horse = graph.add_job(1)?;
//! graph.add_edge(horse, rider)?;
//!
//! let digits = AtomicU64::new(0);
//! graph.run(&mut CallingThread, &|payload, _worker| {
//!     digits.store(digits.load(Relaxed) * 10 + payload, Relaxed);
//! })?;
//! assert_eq!(digits.into_inner(), 12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![allow(unsafe_code)]
#![allow(missing_docs, reason = "the runtime's crates share these items; users call `sinew_runtime::jobs`")]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod arena;
#[cfg(any(feature = "std", feature = "libc"))]
mod bell;
mod claim;
mod divided;
mod error;
mod executor;
mod graph;
mod host;
mod lease;
mod memory;
#[cfg(all(test, loom))]
mod model;
mod partition;
#[cfg(any(feature = "std", feature = "libc"))]
mod pool;
mod schedule;
mod sync;
#[cfg(any(feature = "std", feature = "libc"))]
#[cfg_attr(not(feature = "std"), path = "threads_libc.rs")]
mod threads;

pub use arena::{Account, Arena, Ledger};
pub use claim::{Claim, Exclusive};
pub use divided::Divided;
pub use error::{JobError, MemoryError, PoolError};
pub use executor::{CallingThread, Executor, JobFn};
pub use graph::{JobGraph, JobId};
pub use host::JobSystem;
pub use lease::{Lease, LeasePool, Slots};
pub use memory::Memory;
pub use partition::{Lent, Partition};
#[cfg(any(feature = "std", feature = "libc"))]
pub use pool::Pool;
