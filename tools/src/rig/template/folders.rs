//! The source files in a folder.

use std::path::{Path, PathBuf};

use crate::source::file::ends_in;
use crate::{Error, Result, import};

const KINDS: [&str; 5] = ["glb", "gltf", "vrm", "fbx", "bvh"];
/// How many levels of folders are looked into.
const DEEPEST: usize = 4;

/// Whether `path` is a folder of sources, and not of the OBJ frames of one.
pub(super) fn is_folder(path: &Path) -> bool {
    path.is_dir() && import::obj::frames_in(path).is_empty()
}

/// By name, with those of each folder before those of its subfolders. Hidden files are passed over.
pub(super) fn sources_in(top: &Path) -> Result<Vec<PathBuf>> {
    let (mut found, mut folders): (Vec<PathBuf>, Vec<PathBuf>) = (Vec::new(), vec![top.into()]);
    for _ in 0..DEEPEST {
        let mut entries: Vec<PathBuf> = Vec::new();
        for folder in &folders {
            let read = || {
                std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()
            };
            entries.extend(
                read().map_err(|cause| Error::new(format!("can't read it: {cause}")).in_file(folder))?,
            );
        }
        entries.retain(|path| path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.')));
        entries.sort();
        found.extend(
            entries
                .iter()
                .filter(|path| path.is_file() && KINDS.iter().any(|kind| ends_in(path, kind)))
                .cloned(),
        );
        folders = entries.into_iter().filter(|path| path.is_dir() && !path.is_symlink()).collect();
    }
    if found.is_empty() {
        Err(Error::new("it holds no glTF, GLB, VRM, FBX or BVH file").in_file(top))
    } else {
        Ok(found)
    }
}
