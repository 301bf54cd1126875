//! `sinew export`.

use std::path::{Path, PathBuf};

use super::input::InputArgs;
use super::overwrite::Overwrite;
use super::subject::is_source;
use super::{destination, open, output, progress};
use crate::export::to_glb;
use crate::rig::RigOptions;
use crate::source::file::ends_in;
use crate::{Error, Result, save};

/// Write a character's skeleton, meshes and clips as a GLB, for viewers and editors
#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.help("A pack, a rig file (.toml), or source files")))]
#[command(after_help = "\
The keys are those that the runtime decodes, and a clip travels by its root motion. An additive clip is
added to the rest pose. A pack holds no textures: export its rig file or its source to keep them.

Examples:
  sinew export hero.toml -o hero-baked.glb
  sinew export hero.sinew -o hero-baked.glb")]
pub(super) struct Args {
    /// The GLB file to write
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let inputs: &[PathBuf] = &args.input.paths;
    if !ends_in(&args.output, "glb") {
        save::check_not_a_source(&args.output)?;
    }
    args.overwrite.check(&args.output, inputs)?;
    let (glb, files_read) = match inputs {
        [pack] if !is_source(pack) => (of_pack(pack)?, inputs.to_vec()),
        _ => {
            let rig = progress::read(inputs, RigOptions { looks: true, ..args.input.options() }, false)?;
            output::warn(&rig.warnings);
            let baked = progress::bake(&rig.character, destination::options_for_glb(rig.options), false)
                .map_err(|it| it.in_file(&inputs[0]))?;
            output::warn(&baked.warnings);
            (
                destination::to_glb(&rig.character, &baked).map_err(|it| it.in_file(&inputs[0]))?,
                rig.files_read,
            )
        }
    };
    args.overwrite.save(&args.output, &glb, &files_read)
}

fn of_pack(path: &Path) -> Result<Vec<u8>> {
    let mapped = open::pack(path)?;
    // Damaged keys would otherwise come out as plausible motion.
    let glb = mapped.pack().verify().map_err(Error::new).and_then(|()| to_glb(mapped.pack()));
    glb.map_err(|error| error.in_file(path))
}
