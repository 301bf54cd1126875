//! `sources`: the files that the skeleton and the takes come from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::files::find;
use super::settings::import_options;
use super::{Kind, RigOptions, Table};
use crate::import::{self, ImportOptions, Imported};
use crate::rig::keys::{Holds, keys};
use crate::{Error, Result, builtin};

pub(super) const SOURCES: Holds = Holds::List(&Holds::Any(&[Holds::Text, Holds::Of(&KEYS)]));

keys! {
    /// An item of `sources` can be a table, as in `{ path = "capture/*.bvh", scale = 0.01 }`. A key that it
    /// leaves out has the value that is given beside `sources`.
    static KEYS as "A source with its own settings" in "import.md" with super::settings::READING_KEYS {
        /// A file, or a pattern.
        path: Text => REQUIRED,
        /// Multiplies every length, after the conversion to metres.
        scale: Number => "1",
        /// The frames a second of a folder of OBJ frames.
        obj_rate: Number => "30",
    }
}

pub(super) const BUILTIN: [&str; 8] = [
    "builtin:humanoid",
    "builtin:pedestrian",
    "builtin:actor",
    "builtin:fighter",
    "builtin:child",
    "builtin:giant",
    "builtin:stout",
    "builtin:truck",
];

/// A file, and how it is read.
pub(super) type Source = (PathBuf, ImportOptions);

pub(crate) fn is_builtin(path: &Path) -> bool {
    path.to_string_lossy().starts_with("builtin:")
}

/// Sources that no rig file names.
pub(super) fn as_they_are(paths: &[PathBuf], options: &RigOptions) -> Vec<Source> {
    let (folder, options) =
        (options.source_dir.clone().unwrap_or_default(), options.over(ImportOptions::default()));
    let source =
        |path: &PathBuf| (if is_builtin(path) { path.clone() } else { folder.join(path) }, options.clone());
    paths.iter().map(source).collect()
}

pub(super) fn read(root: &Table, folder: &Path, options: &RigOptions) -> Result<Imported> {
    // Bodies and fluids get joints of their own, so they need no source.
    let own: usize =
        root.entries("bodies")?.len() + root.entries("soft_bodies")?.len() + root.entries("fluids")?.len();
    if root.get("sources").is_none() && own > 0 {
        return Ok(Imported { character: Default::default(), warnings: Vec::new(), files_read: Vec::new() });
    }
    let (sources, searched) = list(root, folder, options)?;
    let mut imported: Imported = load(&sources, options)?;
    imported.files_read.extend(searched);
    Ok(imported)
}

/// The files that `sources` stands for, and the folders whose contents decide that.
pub(super) fn list(root: &Table, folder: &Path, options: &RigOptions) -> Result<(Vec<Source>, Vec<PathBuf>)> {
    let shared: ImportOptions = options.over(import_options(root, &ImportOptions::default())?);
    let list =
        root.require("sources").map_err(|error| error.with_help("start with: sources = [\"hero.glb\"]"))?;
    if list.list().is_empty() {
        return Err(list.expected("at least one file"));
    }
    let (mut sources, mut searched) = (Vec::new(), Vec::new());
    for item in list.list() {
        let (name, options) = if let Kind::Table(_) = item.kind() {
            let table: Table = item.table(&KEYS.names())?;
            (table.require("path")?, import_options(&table, &shared)?)
        } else {
            (item, shared.clone())
        };
        sources.extend(find(name, folder, &mut searched)?.into_iter().map(|path| (path, options.clone())));
    }
    let mut seen: HashSet<PathBuf> = HashSet::new();
    sources.retain(|(path, _)| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    searched.sort();
    searched.dedup();
    Ok((sources, searched))
}

pub(super) fn load_one((path, options): &Source) -> Result<Imported> {
    if !is_builtin(path) {
        import::load(path, options)
    } else if !BUILTIN.map(Path::new).contains(&path.as_path()) {
        Err(Error::new("there is no such built-in source")
            .in_file(path)
            .with_help(format!("there are {}", BUILTIN.join(", "))))
    } else if options.scale != 1.0 {
        Err(Error::new("a built-in source can't be scaled").in_file(path))
    } else {
        let mut character = match path.to_string_lossy().trim_start_matches("builtin:") {
            "pedestrian" => builtin::pedestrian(),
            "truck" => builtin::truck(),
            "actor" => builtin::actor(),
            "fighter" => builtin::fighter(),
            name => builtin::body(name).unwrap_or_else(builtin::character),
        };
        character.meshes.retain(|_| options.meshes);
        Ok(Imported { character, warnings: Vec::new(), files_read: Vec::new() })
    }
}

/// Does `load` for each of `sources`, on all cores.
pub(super) fn load_each(
    sources: &[Source],
    options: &RigOptions,
    load: impl Fn(&Source) -> Result<Imported> + Sync,
) -> Result<Vec<Imported>> {
    let done = AtomicUsize::new(0);
    let tell =
        |count: usize| options.on_read.0.iter().for_each(|tell| tell(count as f64 / sources.len() as f64));
    tell(0);
    let counted = |source: &Source| load(source).inspect(|_| tell(done.fetch_add(1, Ordering::Relaxed) + 1));
    // In order, so that the error is the same on any number of threads.
    let files: Vec<Result<Imported>> = sources.par_iter().with_max_len(1).map(counted).collect();
    files.into_iter().collect()
}

pub(super) fn load(sources: &[Source], options: &RigOptions) -> Result<Imported> {
    let paths: Vec<&Path> = sources.iter().map(|(path, _)| path.as_path()).collect();
    import::join_all(load_each(sources, options, load_one)?, &paths)
}
