//! Turns authoring files into Sinew packs. The `sinew` command is a thin front end to this library.
//!
//! Importers produce a [`source::Character`], which can be edited, and the baker turns that into
//! the bytes of a pack.
//!
//! ```
//! use sinew_tools::bake::{BakeOptions, Optimize, bake};
//!
//! let mut hero = sinew_tools::builtin::character(); // or `import::load`, or `rig::load`
//! hero.clips.retain(|clip| clip.name == "walk");
//! let mut options = BakeOptions::default();
//! options.optimize = Optimize::Size;
//! let baked = bake(&hero, &options)?;
//! assert!(baked.clips[0].max_error <= options.tolerance);
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("hero.sinew");
//! sinew_tools::save(&path, &baked.bytes, &["hero.glb"])?; // never over a source
//! # Ok::<(), sinew_tools::Error>(())
//! ```

pub mod bake;
pub mod builtin;
#[doc(hidden)]
pub mod cli;
pub mod edit;
mod error;
mod evaluate;
pub mod export;
pub mod import;
// For the benchmarks. Users have `sinew profile`.
#[doc(hidden)]
pub mod profile;
mod random;
pub mod render;
pub mod retarget;
pub mod rig;
pub mod rigging;
mod save;
pub mod source;

/// Runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/running-graphs.md")]
struct RunningGraphs;

pub use error::{Error, Result, Warning};
pub use save::save;
