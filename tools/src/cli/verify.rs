//! `sinew verify`.

use std::path::PathBuf;

use serde_json::json;

use super::{open, output};
use crate::{Error, Result};

/// Check a pack's structure, its content against its hash, and its vertices through its clips
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sinew verify hero.sinew")]
pub(super) struct Args {
    /// The pack
    pack: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mapped = open::pack(&args.pack)?;
    let pack = mapped.pack();
    pack.verify().map_err(|cause| Error::new(cause).in_file(&args.pack))?;
    crate::bake::check_vertices(pack).map_err(|error| error.in_file(&args.pack))?;
    let (bytes, hash) = (pack.bytes().len(), format!("{:016x}", pack.hash()));
    if args.json {
        return output::print_json(&json!({ "bytes": bytes, "hash": hash }));
    }
    output::print(output::printable(&format!("{}: intact, {bytes} bytes, hash {hash}", args.pack.display())))
}
