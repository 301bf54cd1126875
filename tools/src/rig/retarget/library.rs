//! The files whose takes are retargeted. Each keeps its own skeleton, unless one is given for all.

use std::path::{Path, PathBuf};

use crate::import::{self, ImportOptions, Imported, name_clips};
use crate::rig::sources::{self, Source};
use crate::rig::{self, RigOptions, Table, Value};
use crate::source::names::select;
use crate::{Error, Result};

pub(super) struct Library {
    pub files: Vec<File>,
}

pub(super) struct File {
    pub path: PathBuf,
    pub imported: Imported,
    /// For each of its takes, whether it is retargeted. The others may still give a pose.
    pub wanted: Vec<bool>,
}

impl Library {
    /// With a `skeleton`, the files' takes first join the rig in that file, which has their bind pose.
    pub fn load(sources: &[Source], skeleton: Option<&Path>, options: &RigOptions) -> Result<Self> {
        let first = skeleton.map(|path| (path.into(), sources[0].1.clone()));
        let sources: Vec<Source> = first.into_iter().chain(sources.iter().cloned()).collect();
        let mut loaded: Vec<Imported> =
            sources::load_each(&sources, options, |source| load_one(source, options))?;
        let paths: Vec<&Path> = sources.iter().map(|(path, _)| path.as_path()).collect();
        if skeleton.is_some() {
            loaded[0].character.clips.clear();
            loaded = vec![import::join_all(loaded, &paths)?];
        } else {
            name_clips(&mut loaded, &paths);
        }
        let file = |(imported, path): (Imported, &Path)| File {
            path: path.into(),
            wanted: vec![true; imported.character.clips.len()],
            imported,
        };
        Ok(Self { files: loaded.into_iter().zip(paths).map(file).collect() })
    }

    /// Keeps the takes that match `asked`, or else the table's `takes`.
    pub fn select(&mut self, table: &Table, asked: &[String]) -> Result<()> {
        let names: Vec<&str> =
            self.files.iter().flat_map(|it| &it.imported.character.clips).map(|it| &*it.name).collect();
        if names.is_empty() && table.get("morphs").is_none() {
            return Err(Error::new("it has no animation to retarget").in_file(&self.files[0].path));
        }
        let found: Vec<Vec<usize>> = match table.get("takes") {
            _ if !asked.is_empty() => {
                asked.iter().map(|wanted| select(wanted, "clip", &names)).collect::<Result<_>>()?
            }
            Some(list) => list
                .list()
                .iter()
                .map(|it| it.matches_in("take", names.iter().copied()))
                .collect::<Result<_>>()?,
            None => return Ok(()),
        };
        let flags = self.files.iter_mut().flat_map(|file| &mut file.wanted);
        flags
            .enumerate()
            .for_each(|(take, is_wanted)| *is_wanted = found.iter().any(|it| it.contains(&take)));
        Ok(())
    }
}

fn load_one((path, reading): &Source, options: &RigOptions) -> Result<Imported> {
    if !rig::is_rig_file(path) {
        // A source's unit doesn't matter.
        return sources::load_one(&(
            path.clone(),
            ImportOptions { checks_size: false, scale: 1.0, looks: false, ..reading.clone() },
        ));
    }
    // Which also keeps two rig files from naming each other.
    if let Some((key, _)) = Value::load(path)?.entries()?.iter().find(|(key, _)| key.str() == Ok("retarget"))
    {
        return Err(key
            .error("a rig file that is retargeted from can't retarget anything itself")
            .with_help("name its sources instead"));
    }
    let rig::Rig { character, warnings, files_read, .. } = rig::load_as(path, options, rig::Purpose::Source)?;
    Ok(Imported { character, warnings, files_read })
}
