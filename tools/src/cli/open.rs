//! Opening a pack and choosing a clip in it.

use std::path::Path;

use sinew_formats::{Clip, MapError, MappedPack, Pack};

use super::subject::matching;
use crate::{Error, Result};

pub(super) fn pack(path: &Path) -> Result<MappedPack> {
    MappedPack::open(path).map_err(|error| match error {
        MapError::Io(_, cause) => Error::new(format!("can't read it: {cause}")).in_file(path),
        MapError::Pack(_, cause) => Error::new(cause).in_file(path),
        other => Error::new(other),
    })
}

/// The index of the clip with this name.
pub(super) fn clip(pack: &Pack, name: &str) -> Result<usize> {
    pack.find_clip(name).ok_or_else(|| {
        Error::new(format!("there is no clip named {name:?}"))
            .with_help("`sinew inspect` lists the clips")
            .with_suggestion(name, pack.clips().map(|clip| clip.name()))
    })
}

#[derive(clap::Args)]
pub(super) struct ClipChoice {
    /// The clip, by name
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// The clip, by its place in the pack, from 0
    #[arg(long, value_name = "N", conflicts_with = "clip")]
    clip_index: Option<usize>,
}

impl ClipChoice {
    /// All that match the name as a pattern. None if no clip was asked for.
    pub(super) fn find_all<'a>(&self, pack: &'a Pack) -> Result<Vec<Clip<'a>>> {
        let Some(name) = &self.clip else { return Ok(self.find(pack)?.into_iter().collect()) };
        let found: Vec<usize> = matching(name, "clip", pack.clips().map(|clip| clip.name()))?;
        Ok(found.into_iter().filter_map(|index| pack.clip(index)).collect())
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.clip.as_deref()
    }

    /// `None` if no clip was asked for.
    pub(super) fn find<'a>(&self, pack: &'a Pack) -> Result<Option<Clip<'a>>> {
        let named: Option<usize> = self.clip.as_deref().map(|name| clip(pack, name)).transpose()?;
        let Some(index) = named.or(self.clip_index) else { return Ok(None) };
        let count: usize = pack.clips().len();
        let missing =
            || Error::new(format!("there is no clip {index}: the pack has {count}, counted from 0"));
        pack.clip(index).map(Some).ok_or_else(missing)
    }
}
