//! `sources`: the files that the skeleton and the takes come from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::files::find;
use super::settings::import_options;
use super::{Kind, RigOptions, Table};
use crate::import::{self, ImportOptions, Imported};
use crate::{Error, Result, builtin};

pub(super) const BUILTIN: [&str; 5] =
    ["builtin:humanoid", "builtin:pedestrian", "builtin:child", "builtin:giant", "builtin:stout"];

/// A file, and how it is read.
pub(super) type Source = (PathBuf, ImportOptions);

pub(super) fn is_builtin(path: &Path) -> bool {
    path.to_string_lossy().starts_with("builtin:")
}

pub(super) fn as_they_are(paths: &[PathBuf], options: &RigOptions) -> Result<Imported> {
    let (folder, options) =
        (options.source_dir.clone().unwrap_or_default(), options.over(ImportOptions::default()));
    let source =
        |path: &PathBuf| (if is_builtin(path) { path.clone() } else { folder.join(path) }, options.clone());
    load(&Vec::from_iter(paths.iter().map(source)))
}

pub(super) fn read(root: &Table, folder: &Path, options: &RigOptions) -> Result<Imported> {
    let (sources, searched) = list(root, folder, options)?;
    let mut imported: Imported = load(&sources)?;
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
            let table: Table = item.table(&["path", "scale", "trim_lead_in", "bvh_positions", "obj_rate"])?;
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
            name => builtin::body(name).unwrap_or_else(builtin::character),
        };
        character.meshes.retain(|_| options.meshes);
        Ok(Imported { character, warnings: Vec::new(), files_read: Vec::new() })
    }
}

fn load(sources: &[Source]) -> Result<Imported> {
    // In order, so that the error is the same on any number of threads.
    let files: Vec<Result<Imported>> = sources.par_iter().map(load_one).collect();
    let paths: Vec<&Path> = sources.iter().map(|(path, _)| path.as_path()).collect();
    import::join_all(files.into_iter().collect::<Result<_>>()?, &paths)
}

