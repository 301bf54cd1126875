//! Replacing a file in one step.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::source::file::{ends_in, folder_of};
use crate::{Error, Result};

/// Writes `bytes` to a new file beside `target`, flushes it to the disk and renames it over `target`.
///
/// So a failure or a kill leaves the old file whole, and a program that has the old file mapped
/// goes on seeing it. The old file's permissions are kept, and a symbolic link is followed.
/// Any file that isn't among `inputs` is replaced, whoever wrote it.
///
/// # Errors
/// If `target` is one of `inputs`, or can't be written.
pub fn save(target: impl AsRef<Path>, bytes: &[u8], inputs: &[impl AsRef<Path>]) -> Result<()> {
    let target: &Path = target.as_ref();
    check_target(target, inputs)?;
    let saved = match fs::metadata(target) {
        // Renaming over a pipe or a device would remove it.
        Ok(old) if !old.is_file() => fs::write(target, bytes),
        Ok(old) => target.canonicalize().and_then(|real| replace(&real, bytes, Some(old))),
        Err(_) => link_end(target).and_then(|end| replace(&end, bytes, None)),
    };
    saved.map_err(|cause| Error::new(format!("can't write it: {cause}")).in_file(target))
}

/// Finds what would stop [`save`], before any long work.
pub(crate) fn check_target(target: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let real = target.canonicalize().ok();
    let error = if real.is_some() && inputs.iter().any(|input| input.as_ref().canonicalize().ok() == real) {
        Error::new("it is an input, and writing there would destroy it").with_help("choose another name")
    } else if target.is_dir() {
        Error::new("it is a folder").with_help("name the file to write")
    } else if link_end(target).is_ok_and(|end| !folder_of(&end).is_dir()) {
        Error::new("its folder doesn't exist")
    } else {
        return Ok(());
    };
    Err(error.in_file(target))
}

/// Refuses to put something else in place of a source, as `sinew bake -o *.glb` would.
pub(crate) fn check_not_a_source(target: &Path) -> Result<()> {
    const SOURCES: &[&str] = &["gltf", "glb", "vrm", "vrma", "fbx", "bvh", "obj", "pc2", "mdd", "toml"];
    if SOURCES.iter().any(|ending| ends_in(target, ending)) {
        let error = Error::new("this is named like a source, and won't be written over");
        return Err(error.in_file(target).with_help("choose another ending; packs end in .sinew"));
    }
    Ok(())
}

/// Where `path` leads, even if no file is there yet.
fn link_end(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let steps = std::iter::successors(Some(path.to_owned()), |link| {
        Some(folder_of(link).join(link.read_link().ok()?))
    });
    steps
        .take(MOST_LINKS)
        .find(|step| !step.is_symlink())
        .ok_or_else(|| io::Error::other("its links go round in a circle"))
}

fn replace(target: &Path, bytes: &[u8], old: Option<Metadata>) -> io::Result<()> {
    let folder: &Path = folder_of(target);
    // Made as any new file is, under the umask: temporary files are otherwise private.
    let create = |path: &Path| fs::File::create_new(path);
    let mut temporary = tempfile::Builder::new().prefix(".sinew-").suffix(".tmp").make_in(folder, create)?;
    temporary.write_all(bytes)?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file().sync_all()?;
    let file: fs::File = temporary.persist(target)?;
    // The new file is in place, and not every system can do the rest. The rename has dated the
    // folder, which a depfile may list, so the file is dated again to be no older.
    file.set_modified(SystemTime::now()).ok();
    fs::File::open(folder).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}
