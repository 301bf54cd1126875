//! What a command looks at: a pack, or a rig file or sources that are baked for the purpose.

use std::path::{Path, PathBuf};

use sinew_formats::{MappedPack, Pack};

use super::{open, output, progress};
use crate::bake::Baked;
use crate::rig::{self, Rig, RigOptions};
use crate::source::names::NamePattern;
use crate::{Error, Result, save};

pub(super) enum Subject {
    Pack(Box<MappedPack>, PathBuf),
    Baked(Box<Rig>, Baked),
}

pub(super) fn is_source(path: &Path) -> bool {
    path.is_dir() || rig::is_builtin(path) || save::check_not_a_source(path).is_err()
}

impl Subject {
    /// `trim` may take out of a rig what needn't be baked.
    pub(super) fn open(paths: &[PathBuf], options: RigOptions, trim: impl FnOnce(&mut Rig)) -> Result<Self> {
        if let [pack] = paths
            && !is_source(pack)
        {
            return Ok(Self::Pack(Box::new(open::pack(pack)?), pack.clone()));
        }
        let mut rig: Rig = progress::read(paths, options, false)?;
        trim(&mut rig);
        Self::bake(rig, &paths[0])
    }

    /// `path` is where it was read from.
    pub(super) fn bake(rig: Rig, path: &Path) -> Result<Self> {
        output::warn(&rig.warnings);
        let baked: Baked =
            progress::bake(&rig.character, rig.options.clone(), false).map_err(|it| it.in_file(path))?;
        output::warn(&baked.warnings);
        Ok(Self::Baked(Box::new(rig), baked))
    }

    pub(super) fn pack(&self) -> Result<Pack<'_>> {
        match self {
            Self::Pack(mapped, _) => Ok(*mapped.pack()),
            Self::Baked(_, baked) => Pack::open(&baked.bytes).map_err(Error::new),
        }
    }

    pub(super) fn rig(&self) -> Option<&Rig> {
        if let Self::Baked(rig, _) = self { Some(rig) } else { None }
    }

    pub(super) fn files_read(&self) -> &[PathBuf] {
        match self {
            Self::Pack(_, path) => std::slice::from_ref(path),
            Self::Baked(rig, _) => &rig.files_read,
        }
    }
}

/// The place of the one of `names` that is `wanted`, or else of all that match it as a rig file's pattern.
pub(super) fn matching<'a>(
    wanted: &str,
    what: &str,
    names: impl Iterator<Item = &'a str>,
) -> Result<Vec<usize>> {
    let names: Vec<&str> = names.collect();
    if let Some(exact) = names.iter().position(|&name| name == wanted) {
        return Ok(vec![exact]);
    }
    let pattern: Option<NamePattern> = NamePattern::new(wanted).ok();
    let found = Vec::from_iter(
        (0..names.len()).filter(|&it| pattern.as_ref().is_some_and(|pattern| pattern.matches(names[it]))),
    );
    if found.is_empty() {
        let error = Error::new(format!("there is no {what} named {wanted:?}"))
            .with_help("`sinew inspect` lists them");
        return Err(error.with_suggestion(wanted, names));
    }
    Ok(found)
}

/// Spares the baking of clips that aren't wanted, unless a graph needs them.
pub(super) fn keep_clips(rig: &mut Rig, wanted: Option<&str>) {
    let clips = &mut rig.character.clips;
    let found =
        wanted.and_then(|wanted| matching(wanted, "clip", clips.iter().map(|clip| clip.name.as_str())).ok());
    if let Some(found) = found.filter(|_| rig.character.graph.is_none() && rig.character.particles.is_empty())
    {
        *clips = found.into_iter().map(|index| std::mem::take(&mut clips[index])).collect();
    }
}
