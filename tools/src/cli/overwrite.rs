//! Commands replace only files that Sinew wrote, unless they are forced.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::Value;

use crate::{Error, Result, save};

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Overwrite {
    /// Replace an output file even if Sinew didn't write it
    #[arg(long)]
    force: bool,
}

impl Overwrite {
    pub(super) fn new(force: bool) -> Self {
        Self { force }
    }

    /// Finds what would stop [`save`](Self::save), before any long work.
    pub(super) fn check(self, target: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
        save::check_target(target, inputs)?;
        // An empty file has nothing to lose, and a pipe or a device isn't replaced.
        let has_content: bool = target.metadata().is_ok_and(|old| old.is_file() && old.len() > 0);
        if has_content && !self.force && !is_ours(target) {
            let error = Error::new("it exists, and Sinew didn't write it").in_file(target);
            return Err(error.with_help("choose another name, or pass --force to replace it"));
        }
        Ok(())
    }

    pub(super) fn save(self, target: &Path, bytes: &[u8], inputs: &[impl AsRef<Path>]) -> Result<()> {
        self.check(target, inputs)?;
        save(target, bytes, inputs)
    }
}

/// Each kind of file that a command writes says so near its start.
fn is_ours(path: &Path) -> bool {
    let mut start: Vec<u8> = Vec::new();
    File::open(path).and_then(|file| file.take(8192).read_to_end(&mut start)).ok();
    let holds = |mark: &[u8]| start.windows(mark.len()).any(|bytes| bytes == mark);
    match &start[..] {
        [b'g', b'l', b'T', b'F', ..] => {
            let asset = start.get(20..).and_then(|json| json.strip_prefix(b"{\"asset\":"));
            let asset = asset.and_then(|json| {
                serde_json::Deserializer::from_slice(json).into_iter::<Value>().next()?.ok()
            });
            asset.is_some_and(|asset| {
                asset["generator"].as_str().is_some_and(|name| name.starts_with("Sinew "))
            })
        }
        [0x89, b'P', b'N', b'G', ..] => holds(b"tEXtSoftware\0Sinew"),
        [b'G', b'I', b'F', ..] => holds(b"\x21\xFE\x05Sinew"),
        [b'{', ..] => {
            start.starts_with(b"{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n")
                || start.starts_with(b"{\"version\":1,\"meshes\":[")
                || holds(b"\"title\": \"Sinew rig file\"")
        }
        _ => start.starts_with(b"SINEWPAK") || start.starts_with(&sinew_runtime::Recording::MAGIC),
    }
}
