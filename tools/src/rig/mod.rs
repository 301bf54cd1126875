//! From the files that describe a character to what the baker needs.

use std::path::PathBuf;

use crate::bake::BakeOptions;
use crate::import::{self, BvhPositions, ImportOptions};
use crate::source::Character;
use crate::{Error, Result, Warning};

/// Settings from outside the rig file. Those that are set take the place of its own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RigOptions {
    /// Where the sources lie, if not beside the rig file.
    pub source_dir: Option<PathBuf>,
    /// See [`ImportOptions::scale`].
    pub scale: Option<f64>,
    /// See [`ImportOptions::source_space`].
    pub source_space: bool,
    /// See [`ImportOptions::trim_lead_in`].
    pub trim_lead_in: bool,
    /// See [`ImportOptions::bvh_positions`].
    pub bvh_positions: Option<BvhPositions>,
    /// See [`ImportOptions::allow_outside_files`]. A rig file can't grant this to itself.
    pub allow_outside_files: bool,
}

/// A character that is ready to be baked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rig {
    /// With every edit made.
    pub character: Character,
    /// How it is to be baked.
    pub options: BakeOptions,
    /// What was odd, guessed or left out.
    pub warnings: Vec<Warning>,
    /// Every file that the result depends on, and every folder that a pattern searched.
    pub files_read: Vec<PathBuf>,
}

/// Reads source files as they are.
///
/// # Errors
/// If one can't be read.
pub fn from_sources(paths: &[PathBuf], options: &RigOptions) -> Result<Rig> {
    let options = ImportOptions {
        scale: options.scale.unwrap_or(1.0),
        source_space: options.source_space,
        trim_lead_in: options.trim_lead_in,
        bvh_positions: options.bvh_positions.unwrap_or_default(),
        allow_outside_files: options.allow_outside_files,
    };
    let [path] = paths else { return Err(Error::new("give one source file")) };
    let import::Imported { character, warnings, files_read } = import::load(path, &options)?;
    Ok(Rig { character, options: BakeOptions::default(), warnings, files_read })
}
