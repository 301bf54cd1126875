//! The only place where an import touches the file system.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use sinew_source::file::read_plain_file;
use sinew_source::limits::Budget;
use sinew_source::{Error, Result};

/// A source file and the files beside it.
pub(super) struct Files {
    folder: PathBuf,
    allow_outside: bool,
    paths: Vec<PathBuf>,
    /// By real path, so that many names for one file cost one copy.
    contents: HashMap<PathBuf, Rc<Vec<u8>>>,
}

impl Files {
    /// Reads the source itself.
    pub(super) fn open(source: &Path, allow_outside: bool) -> Result<(Self, Vec<u8>)> {
        let folder: PathBuf = source.parent().unwrap_or(Path::new("")).to_owned();
        let files = Self { folder, allow_outside, paths: vec![source.to_owned()], contents: HashMap::new() };
        Ok((files, read_plain_file(source).map_err(|cause| Error::new(format!("can't read it: {cause}")))?))
    }

    /// Reads a file that the source names.
    pub(super) fn read_beside(&mut self, name: &str, budget: &mut Budget) -> Result<Rc<Vec<u8>>> {
        let unreadable = |cause: std::io::Error| Error::new(format!("can't read {name:?}: {cause}"));
        let outside = || {
            Error::new(format!("{name:?} lies outside the folder of the source"))
                .with_help("move it there, or pass --allow-outside-files if you trust the source")
        };
        // By its spelling first, so that the message doesn't tell what exists elsewhere.
        if !self.allow_outside && leaves_folder(Path::new(name)) {
            return Err(outside());
        }
        let path: PathBuf = self.folder.join(name);
        let real: PathBuf = path.canonicalize().map_err(unreadable)?;
        if !self.allow_outside && !real.starts_with(self.folder.join(".").canonicalize().map_err(unreadable)?)
        {
            return Err(outside());
        }
        if let Some(bytes) = self.contents.get(&real) {
            return Ok(Rc::clone(bytes));
        }
        let bytes = Rc::new(read_plain_file(&real).map_err(unreadable)?);
        budget.credit(bytes.len());
        self.paths.push(path);
        self.contents.insert(real, Rc::clone(&bytes));
        Ok(bytes)
    }

    pub(super) fn into_paths(self) -> Vec<PathBuf> {
        self.paths
    }
}

fn leaves_folder(path: &Path) -> bool {
    let depth = path.components().try_fold(0_usize, |depth, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    depth.is_none()
}
