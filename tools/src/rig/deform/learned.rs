//! `[learned]`: the files that `sinew learn --model` writes.

use std::path::{Path, PathBuf};

use crate::rig::{Rig, Table};
use crate::rigging::LearnedDeformer;
use crate::source::file::read_plain_file;
use crate::source::text::Encoding;
use crate::{Error, Result};

pub(super) fn read(root: &Table, folder: &Path, rig: &mut Rig) -> Result<()> {
    for (name, file) in root.entries("learned")? {
        let path: PathBuf = folder.join(file.path()?.replace('\\', "/"));
        let bytes = read_plain_file(&path).map_err(|cause| {
            let error: Error = file.error(format!("can't read {path:?}: {cause}"));
            error.with_help("it is looked for beside the rig file, or under --source-dir")
        })?;
        let deformer = Encoding::default()
            .decode(&bytes)
            .and_then(|text| LearnedDeformer::from_json(&text))
            .map_err(|error| file.blame(error))?;
        deformer.add_to(&mut rig.character, name.str()?).map_err(|error| file.blame(error))?;
        rig.files_read.push(path);
    }
    Ok(())
}
