//! What the commands that make a character share: the pack or GLB that they write, and how they work.

use std::path::{Path, PathBuf};

use sinew_runtime::Pack;

use super::{output, progress};
use crate::bake::{BakeOptions, Baked};
use crate::export::to_glb;
use crate::source::Character;
use crate::{Error, Result, save};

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
}

impl Destination {
    /// Checks that the file can be written, and then does `work` on the threads that were asked for.
    pub(super) fn run(&self, inputs: &[PathBuf], work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        save::check_target(&self.output, inputs)?;
        if !self.ends_in("sinew") && !self.ends_in("glb") {
            let error = Error::new("its ending doesn't say what to write").in_file(&self.output);
            return Err(error.with_help("end it in .sinew for a pack, or in .glb"));
        }
        on_threads(self.threads, work)
    }

    /// Bakes `character`, prints the baker's warnings and saves the result, unless that would destroy
    /// one of `files_read`. A GLB holds what the returned pack does.
    pub(super) fn write(
        &self,
        character: &Character,
        options: BakeOptions,
        files_read: &[impl AsRef<Path>],
    ) -> Result<Baked> {
        let named = |error: Error| error.in_file(&self.output);
        let baked: Baked = progress::bake(character, options, self.quiet).map_err(named)?;
        output::warn(&baked.warnings);
        if self.ends_in("glb") {
            let glb = Pack::open(&baked.bytes).map_err(Error::new).and_then(|pack| to_glb(&pack));
            save(&self.output, &glb.map_err(named)?, files_read)?;
        } else {
            save(&self.output, &baked.bytes, files_read)?;
        }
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

    fn ends_in(&self, ending: &str) -> bool {
        self.output.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
    }
}

/// Does `work` with that many of rayon's threads, or else one for each core.
pub(super) fn on_threads(threads: Option<u16>, work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build();
    pool.map_err(|cause| Error::new(format!("can't start threads: {cause}")))?.install(work)
}
