//! `sinew init`.

use std::path::{Path, PathBuf};

use super::input::InputArgs;
use super::output;
use super::overwrite::Overwrite;
use crate::source::file::folder_of;
use crate::{Error, Result, rig, save};

const SCHEMA_FILE: &str = "rig.schema.json";

/// Write a commented rig file for some sources, ready to bake
#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.value_name("SOURCE").help("glTF, GLB, VRM, FBX or BVH files, or folders of them")))]
#[command(
    after_help = "Takes that were made for another skeleton are retargeted. With a folder, the rig file also gets a graph:\nan idle, gaits and a jump are cut from the takes.\n\nExamples:\n  sinew init hero.glb captures\n  sinew init hero.glb captures --matching\n  sinew bake hero.toml -o hero.sinew"
)]
pub(super) struct Args {
    /// The rig file to write [default: named after the first source, in the working folder]
    #[arg(short, long, value_name = "RIG.toml")]
    output: Option<PathBuf>,
    /// Write a graph that matches motion, on all the takes
    #[arg(long)]
    matching: bool,
    /// Also write rig.schema.json beside the rig file, so that editors complete its keys
    #[arg(long)]
    schema: bool,
    /// Replace the rig file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let sources: &[PathBuf] = &args.input.paths;
    let first: PathBuf =
        if sources[0].is_dir() { sources[0].canonicalize().unwrap_or_default() } else { sources[0].clone() };
    let stem = first.file_stem().unwrap_or_default().to_string_lossy();
    let path: PathBuf =
        args.output.unwrap_or_else(|| format!("{}.toml", stem.trim_start_matches("builtin:")).into());
    let refuse = |file: &Path, cause: &str| Error::new(cause).in_file(file);
    if let Some(source) = sources.iter().find(|source| rig::is_rig_file(source)) {
        return Err(refuse(source, "it is a rig file already").with_help("`sinew bake` takes it"));
    }
    if !rig::is_rig_file(&path) {
        return Err(refuse(&path, "the name of a rig file must end in .toml"));
    }
    if path.exists() && !args.force {
        return Err(refuse(&path, "it exists already").with_help("--force replaces it"));
    }
    save::check_target(&path, sources)?;

    let draft = rig::Draft::new(sources, &args.input.options())?;
    let (rig, written) = (&draft.rig, draft.write(&args.input.options(), folder_of(&path), args.matching)?);
    output::warn(&rig.warnings);
    output::warn(&written.warnings);
    let mut text: String = written.text;
    if args.schema {
        let schema: String = rig::reference::schema();
        Overwrite::new(args.force).save(
            &path.with_file_name(SCHEMA_FILE),
            schema.as_bytes(),
            &rig.files_read,
        )?;
        text.insert_str(0, &format!("#:schema ./{SCHEMA_FILE}\n"));
    }
    save(&path, text.as_bytes(), &rig.files_read)?;
    let clips: String = output::counted(written.clips, "clip");
    let graph: String = written.graph.map_or(String::new(), |graph| format!(" and {graph}"));
    output::print(output::printable(&format!("wrote {}, with {clips}{graph}", path.display())))
}
