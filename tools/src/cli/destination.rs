//! What the commands that make a character share: the pack or GLB that they write, and how they work.

use std::path::{Path, PathBuf};

use sinew_runtime::Pack;

use super::overwrite::Overwrite;
use super::{output, progress};
use crate::bake::{BakeOptions, Baked, Optimize};
use crate::export::to_glb_with_looks;
use crate::source::Character;
use crate::source::file::ends_in;
use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Destination {
    /// The file to write: a pack (.sinew) or a GLB (.glb)
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print only warnings and errors
    #[arg(short, long, conflicts_with = "json")]
    pub quiet: bool,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub overwrite: Overwrite,
}

impl Destination {
    /// Checks that the file can be written, and then does `work` on the threads that were asked for.
    pub(super) fn run(&self, inputs: &[PathBuf], work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        check(&self.output, inputs, self.overwrite)?;
        on_threads(self.threads, work)
    }

    /// Bakes `character`, and saves it by [`write`].
    pub(super) fn write(
        &self,
        character: &Character,
        options: BakeOptions,
        files_read: &[impl AsRef<Path>],
    ) -> Result<Baked> {
        let baked = progress::bake(character, options_for(&self.output, options), self.quiet)
            .map_err(|it| it.in_file(&self.output))?;
        write(&self.output, character, &baked, files_read, self.overwrite)?;
        Ok(baked)
    }

    /// Prints `json` or `text`, or nothing, as was asked.
    pub(super) fn report(&self, json: &serde_json::Value, text: &str) -> Result<()> {
        match (self.json, self.quiet) {
            (true, _) => output::print_json(json),
            (_, true) => Ok(()),
            _ => output::print(text),
        }
    }
}

/// A GLB holds floats, and so gains nothing by the rounding of the packed encoding.
pub(super) fn options_for_glb(options: BakeOptions) -> BakeOptions {
    BakeOptions { optimize: Optimize::Speed, ..options }
}

/// Those for the pack or the GLB that [`write`] will save at `path`.
pub(super) fn options_for(path: &Path, options: BakeOptions) -> BakeOptions {
    if ends_in(path, "glb") { options_for_glb(options) } else { options }
}

/// Finds what would stop [`write`], before any long work.
pub(super) fn check(path: &Path, inputs: &[PathBuf], overwrite: Overwrite) -> Result<()> {
    overwrite.check(path, inputs)?;
    if !ends_in(path, "sinew") && !ends_in(path, "glb") {
        let error = Error::new("its ending doesn't say what to write").in_file(path);
        return Err(error.with_help("end it in .sinew for a pack, or in .glb"));
    }
    Ok(())
}

/// Prints the baker's warnings and saves the pack, or a GLB of it, unless that would destroy one of
/// `files_read`. Returns the bytes written.
pub(super) fn write(
    path: &Path,
    character: &Character,
    baked: &Baked,
    files_read: &[impl AsRef<Path>],
    overwrite: Overwrite,
) -> Result<usize> {
    output::warn(&baked.warnings);
    let glb = ends_in(path, "glb")
        .then(|| to_glb(character, baked))
        .transpose()
        .map_err(|error| error.in_file(path))?;
    let bytes: &[u8] = glb.as_deref().unwrap_or(&baked.bytes);
    overwrite.save(path, bytes, files_read).map(|()| bytes.len())
}

/// What `character` was baked to, with the materials and textures that it came with.
pub(super) fn to_glb(character: &Character, baked: &Baked) -> Result<Vec<u8>> {
    to_glb_with_looks(&Pack::open(&baked.bytes).map_err(Error::new)?, &character.meshes)
}

/// Does `work` with that many of rayon's threads, or else one for each core.
pub(super) fn on_threads(threads: Option<u16>, work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build();
    pool.map_err(|cause| Error::new(format!("can't start threads: {cause}")))?.install(work)
}
