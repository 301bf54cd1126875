//! Many files as one character.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sinew_source::join::{Joined, join, list};
use sinew_source::names::make_unique;
use sinew_source::{Character, Error, Mesh, Result, Warning};

use crate::{ImportOptions, Imported, load};

/// Reads several files, on all cores, and [`join`]s their clips in the order of `paths`.
///
/// The skeleton and meshes are those of the first file with a skin, or else of the first file. A file's only
/// clip is named after the file if its own name is an exporter's default or occurs in another file.
///
/// # Errors
/// Those of [`load`] and [`join`], for the first file that has one.
pub fn load_all(paths: &[impl AsRef<Path>], options: &ImportOptions) -> Result<Imported> {
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    let results: Vec<Result<Imported>> = paths.par_iter().map(|path| load(path, options)).collect();
    join_all(results.into_iter().collect::<Result<_>>()?, &paths)
}

/// The one of `files` that gives the skeleton: the first with a skin, or else the first.
pub fn skeleton_file(files: &[Imported]) -> usize {
    let is_skinned =
        |file: &Imported| file.character.skeleton.joints.iter().any(|joint| joint.inverse_bind.is_some());
    files.iter().position(is_skinned).unwrap_or(0)
}

/// The second half of [`load_all`], for `files` that were read from `paths`.
pub fn join_all(mut files: Vec<Imported>, paths: &[&Path]) -> Result<Imported> {
    if files.len() <= 1 {
        return files.pop().ok_or_else(|| Error::new("there are no source files"));
    }
    name_clips(&mut files, paths);
    let base: usize = skeleton_file(&files);
    let mut character = Character::new(files[base].character.skeleton.clone());
    let own: &mut Character = &mut files[base].character;
    (character.meshes, character.drivers, character.dynamics) =
        (take(&mut own.meshes), take(&mut own.drivers), take(&mut own.dynamics));
    let (mut warnings, mut files_read) = (Vec::<Warning>::new(), Vec::<PathBuf>::new());
    for (file, path) in files.into_iter().zip(paths) {
        let joined = join(&mut character, &file.character).map_err(|error| error.in_file(path))?;
        check_fit(&joined, &file.character, &character).map_err(|error| error.in_file(path))?;
        warnings.extend(file.warnings);
        warnings.extend(joined.warnings().into_iter().map(|warning| warning.in_file(path)));
        let is_new = |mesh: &&Mesh| character.meshes.iter().all(|kept| kept.name != mesh.name);
        let lost: Vec<&str> = file.character.meshes.iter().filter(is_new).map(|mesh| &*mesh.name).collect();
        if !lost.is_empty() {
            let cause = format!("only the skeleton's file gives meshes; left out: {}", list(&lost, 8));
            warnings.push(Warning::new(cause).in_file(path));
        }
        files_read.extend(file.files_read);
    }
    let mut seen: HashSet<PathBuf> = HashSet::new();
    files_read.retain(|path| seen.insert(path.clone()));
    Ok(Imported { character, warnings, files_read })
}

/// Refuses clips that would tear the character apart: those of another skeleton, or in another unit.
fn check_fit(joined: &Joined, file: &Character, character: &Character) -> Result<()> {
    let (theirs, ours) = (file.skeleton.joints.len(), character.skeleton.joints.len());
    let shared: usize = theirs - joined.extra_joints.len();
    let moves_joints = file
        .clips
        .iter()
        .flat_map(|clip| &clip.joints)
        .any(|it| it.rotation.is_some() || it.translation.is_some());
    let retarget =
        "list it under [retarget.captures] in a rig file, as `sinew init` does, or use `sinew retarget`";
    if moves_joints && shared > 0 && 2 * shared < theirs.min(ours) {
        let cause = format!(
            "it was made for another skeleton: only {shared} of its {theirs} joints are in the character's"
        );
        Err(Error::new(cause).with_help(retarget))
    } else if moves_joints && !(1.0 / 3.0..=3.0).contains(&joined.size_ratio) {
        let cause = format!("its bones are {:.3} times as long as the character's", joined.size_ratio);
        Err(Error::new(cause)
            .with_help(format!("give it a `scale` of its own in a rig file's `sources`, or {retarget}")))
    } else {
        Ok(())
    }
}

/// Names a file's only clip after the file, if its own name is an exporter's default or is used twice.
pub fn name_clips(files: &mut [Imported], paths: &[&Path]) {
    const DEFAULTS: [&str; 5] = ["Take 001", "mixamo.com", "Unreal Take", "Animation", "Scene"];
    let mut uses: HashMap<String, usize> = HashMap::new();
    for clip in files.iter().flat_map(|file| &file.character.clips) {
        *uses.entry(clip.name.clone()).or_default() += 1;
    }
    for (file, path) in files.iter_mut().zip(paths) {
        if let [clip] = &mut file.character.clips[..]
            && (uses[&clip.name] > 1 || clip.name.split('|').any(|part| DEFAULTS.contains(&part)))
        {
            clip.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
    }
    make_unique(files.iter_mut().flat_map(|file| &mut file.character.clips).map(|clip| &mut clip.name));
}
