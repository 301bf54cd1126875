//! Turns authoring files into Sinew packs. The `sinew` command is a thin front end to this library.
//!
//! Importers produce a [`source::Character`], which can be edited, and the baker turns that into
//! the bytes of a pack.
//!
//! ```
//! use sinew_tools::bake::{BakeOptions, bake};
//!
//! let mut hero = sinew_tools::builtin::character(); // or `import::load`, or `rig::load`
//! hero.clips.retain(|clip| clip.name == "walk");
//! let mut options = BakeOptions::default();
//! options.tolerance = 0.0005;
//! let baked = bake(&hero, &options)?;
//! assert!(baked.clips[0].max_error <= options.tolerance);
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("hero.sinew");
//! sinew_tools::save(&path, &baked.bytes, &["hero.glb"])?; // never over a source
//! # Ok::<(), sinew_tools::Error>(())
//! ```

pub mod builtin;
// For the tests and the viewer. Users have `sinew check`.
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod cli;
// For the tests. Users have `sinew inspect`.
#[doc(hidden)]
pub mod coverage;
mod keyed;
pub mod outline;
// For the benchmarks. Users have `sinew profile`.
#[doc(hidden)]
pub mod profile;
pub mod recording;
pub mod rig;
mod save;
mod scene;
pub mod why;

/// Runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/running-graphs.md")]
struct RunningGraphs;

pub use keyed::keyed;
pub use save::save;
use sinew_bake::evaluate;
pub use sinew_bake::{self as bake, export};
pub use sinew_import as import;
pub use sinew_render as render;
/// ```
/// use sinew_tools::retarget::{RetargetOptions, retarget};
/// use sinew_tools::source::Character;
///
/// let library = sinew_tools::builtin::character();
/// let mut hero = Character::new(library.skeleton.clone());
/// let shin = hero.skeleton.find_joint("LeftFoot").unwrap();
/// hero.skeleton.joints[shin].rest.translation *= 1.1;
/// retarget(&library, &mut hero, &RetargetOptions::default())?;
/// assert_eq!(hero.clips[1].name, "walk");
/// # Ok::<(), sinew_tools::Error>(())
/// ```
pub use sinew_retarget as retarget;
pub use sinew_rigging as rigging;
pub use sinew_source::{self as source, Error, Result, Warning, edit};
