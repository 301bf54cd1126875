//! `sinew schema`.

use std::path::{Path, PathBuf};

use super::output;
use super::overwrite::Overwrite;
use crate::{Result, rig};

/// Print the JSON Schema of rig files, with which editors complete their keys
#[derive(clap::Args)]
#[command(after_help = "\
An editor finds the schema by this first line in a rig file: #:schema ./rig.schema.json

Example:
  sinew schema -o rig.schema.json")]
pub(super) struct Args {
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub(super) fn run(args: Args) -> Result<()> {
    let schema: String = rig::reference::schema();
    match args.output {
        Some(path) => args.overwrite.save(&path, schema.as_bytes(), &[] as &[&Path]),
        None => output::print(schema.trim_end()),
    }
}
