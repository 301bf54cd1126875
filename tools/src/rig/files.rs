//! The files that a name or a pattern in a rig file stands for.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use super::{Value, sources};
use crate::source::file::folder_of;
use crate::source::names::{NamePattern, is_pattern};
use crate::{Error, Result, import};

/// The files that `name` stands for, by name. Adds the folders whose contents decide that to `searched`.
pub(super) fn find(name: &Value, folder: &Path, searched: &mut Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let written: String = name.path()?.replace('\\', "/");
    if sources::is_builtin(Path::new(&written)) {
        return Ok(vec![name.choice(&sources::BUILTIN.map(|it| (it, it)))?.into()]);
    }
    let is_source = |path: &Path| path.is_file() || !import::obj::frames_in(path).is_empty();
    let path: PathBuf = folder.join(&written);
    if is_source(&path) {
        return Ok(vec![path]);
    }
    // Brackets are common in the names of files, so the name is first tried as no pattern.
    let mut found: Vec<PathBuf> = Search { name, searched, wild: false }.run(folder, &written)?;
    found.retain(|path| is_source(path));
    if let [first, second, ..] = &found[..] {
        let cause = format!("this could be {first:?} or {second:?}, which differ only in letter case");
        return Err(name.error(cause));
    }
    if found.is_empty() && is_pattern(&written) {
        found = Search { name, searched, wild: true }.run(folder, &written)?;
        // A link that leads nowhere stays, so that reading it says what is wrong.
        found.retain(|path| !path.is_dir());
    }
    if found.is_empty() { Err(missing(name, &path)) } else { Ok(found) }
}

/// Follows a path one part at a time, in any letter case, as Windows and macOS do.
struct Search<'a> {
    name: &'a Value,
    searched: &'a mut Vec<PathBuf>,
    /// Whether wildcards count.
    wild: bool,
}

impl Search<'_> {
    /// Sorted, since the order of a folder's entries differs between systems.
    fn run(&mut self, folder: &Path, written: &str) -> Result<Vec<PathBuf>> {
        let mut reached = BTreeSet::from([folder.to_owned()]);
        for part in Path::new(written).components() {
            let mut next: BTreeSet<PathBuf> = BTreeSet::new();
            for folder in reached.iter().filter(|path| or_here(path).is_dir()) {
                next.extend(self.step(folder, part)?);
            }
            reached = next;
        }
        Ok(reached.into_iter().collect())
    }

    fn step(&mut self, folder: &Path, part: Component) -> Result<Vec<PathBuf>> {
        let (exact, text) = (folder.join(part), part.as_os_str().to_string_lossy());
        if self.wild && text == "**" {
            return self.folders_below(folder);
        }
        let is_wild: bool = self.wild && is_pattern(&text);
        if !matches!(part, Component::Normal(_)) || !is_wild && exact.symlink_metadata().is_ok() {
            return Ok(vec![exact]);
        }
        let pattern: Option<NamePattern> = is_wild.then(|| self.name.pattern(&text)).transpose()?;
        let fits = |entry: &str| {
            entry.to_lowercase() == text.to_lowercase()
                || pattern.as_ref().is_some_and(|it| it.matches_file(entry))
        };
        let mut entries: Vec<OsString> = self.list(folder)?;
        entries.retain(|entry| fits(&entry.to_string_lossy()));
        if self.wild || !entries.is_empty() {
            self.searched.push(or_here(folder).into());
        }
        Ok(entries.iter().map(|entry| folder.join(entry)).collect())
    }

    /// `top` and the folders under it, each once. A link to a folder above `top` isn't followed.
    fn folders_below(&mut self, top: &Path) -> Result<Vec<PathBuf>> {
        let real_top: PathBuf = or_here(top).canonicalize().map_err(|cause| self.unreadable(top, &cause))?;
        let mut seen: HashSet<PathBuf> = real_top.ancestors().map(PathBuf::from).collect();
        let (mut found, mut visited): (Vec<PathBuf>, usize) = (vec![top.into()], 0);
        while let Some(folder) = found.get(visited).cloned() {
            let names =
                self.list(&folder)?.into_iter().filter(|name| !name.to_string_lossy().starts_with('.'));
            let is_new =
                |path: &PathBuf| path.is_dir() && path.canonicalize().is_ok_and(|it| seen.insert(it));
            found.extend(names.map(|name| folder.join(name)).filter(is_new));
            self.searched.push(or_here(&folder).into());
            visited += 1;
        }
        Ok(found)
    }

    fn list(&self, folder: &Path) -> Result<Vec<OsString>> {
        let read = || std::fs::read_dir(or_here(folder))?.map(|entry| Ok(entry?.file_name())).collect();
        let mut names: Vec<OsString> = match read() {
            Err::<_, std::io::Error>(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|cause| self.unreadable(folder, &cause))?,
        };
        names.sort();
        Ok(names)
    }

    fn unreadable(&self, folder: &Path, cause: &std::io::Error) -> Error {
        self.name.error(format!("can't search {:?}: {cause}", or_here(folder)))
    }
}

fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn missing(name: &Value, path: &Path) -> Error {
    if path.is_dir() {
        return name
            .error(format!("{path:?} is a folder"))
            .with_help("name the files in it, as in \"clips/*.fbx\"");
    }
    let entries = std::fs::read_dir(folder_of(path)).into_iter().flatten().flatten();
    let mut beside: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    beside.sort();
    name.error(format!("no file matches {path:?}"))
        .with_help("sources are looked for beside the rig file, or under --source-dir")
        .with_suggestion(
            &path.file_name().unwrap_or_default().to_string_lossy(),
            beside.iter().map(String::as_str),
        )
}
