//! `sinew export`.

use std::path::PathBuf;

use super::open;
use crate::export::to_glb;
use crate::{Error, Result, save};

/// Write a pack's skeleton, meshes and clips as a GLB, for viewers and editors
#[derive(clap::Args)]
#[command(after_help = "\
The keys are those that the runtime decodes. An additive clip is added to the rest pose.

Example:
  sinew export hero.sinew -o hero-baked.glb")]
pub(super) struct Args {
    /// The pack
    pack: PathBuf,
    /// The GLB file to write
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
}

pub(super) fn run(args: Args) -> Result<()> {
    if !crate::source::file::ends_in(&args.output, "glb") {
        save::check_not_a_source(&args.output)?;
    }
    let mapped = open::pack(&args.pack)?;
    // Damaged keys would otherwise come out as plausible motion.
    let glb = mapped.pack().verify().map_err(Error::new).and_then(|()| to_glb(mapped.pack()));
    save(&args.output, &glb.map_err(|error| error.in_file(&args.pack))?, &[&args.pack])
}
