//! `sources`: the files that the skeleton and the takes come from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use rayon::prelude::*;

use super::names::is_pattern;
use super::settings::import_options;
use super::{Kind, RigOptions, Table, Value};
use crate::import::{self, ImportOptions, Imported};
use crate::save::folder_of;
use crate::{Error, Result, builtin};

const BUILTIN: [&str; 5] =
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

/// The files that `name` stands for, by name. Adds the folders whose contents decide that to `searched`.
pub(super) fn find(name: &Value, folder: &Path, searched: &mut Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let written: String = name.str()?.replace('\\', "/");
    if is_builtin(Path::new(&written)) {
        return Ok(vec![name.choice(&BUILTIN.map(|it| (it, it)))?.into()]);
    }
    let path: PathBuf = folder.join(&written);
    if path.is_file() || !import::obj::frames_in(&path).is_empty() {
        return Ok(vec![path]);
    }
    let mut files: Vec<PathBuf> = Vec::new();
    if is_pattern(&written) {
        name.pattern(&written)?;
        let pattern: PathBuf = Path::new(&Pattern::escape(&folder.to_string_lossy())).join(&written);
        files.extend(expand(&pattern).filter(|path| path.is_file()));
        let wild = Path::new(&written).ancestors().take_while(|part| is_pattern(&part.to_string_lossy()));
        for part in pattern.ancestors().take(wild.count()) {
            searched.extend(expand(folder_of(part)).filter(|path| path.is_dir()));
        }
    }
    // The order of a folder's entries differs between systems.
    files.sort();
    if files.is_empty() { Err(missing(name, &path)) } else { Ok(files) }
}

fn expand(pattern: &Path) -> impl Iterator<Item = PathBuf> {
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    glob::glob_with(&pattern.to_string_lossy(), options).into_iter().flatten().flatten()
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
