//! What the user asked to see, and how an [`Asset`] is made from it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sinew_tools::bake::{self, ProgressCallback};
use sinew_tools::rig::{self, Rig, RigOptions, RigText};
use sinew_tools::{Error, Result, recording};

use super::{Asset, MeshLook, OwnedPack};

/// No path stands for the built-in character.
#[derive(Clone, Default)]
pub struct Source {
    pub paths: Vec<PathBuf>,
    pub options: RigOptions,
    /// The pack or the rig file whose clips it plays, retargeted live.
    pub plays: Option<PathBuf>,
    /// Packs of clips.
    pub added: Vec<PathBuf>,
    /// The pack that recordings were made with, if it isn't this one.
    pub made_with: Option<PathBuf>,
}

impl Source {
    pub fn name(&self) -> String {
        match self.paths.as_slice() {
            [] => "built-in character".into(),
            [only] => Self::name_of(only),
            [first, others @ ..] => format!("{} and {} more", Self::name_of(first), others.len()),
        }
    }

    pub fn name_of(path: &Path) -> String {
        path.file_name().unwrap_or(path.as_os_str()).display().to_string()
    }

    /// Calls `reading` with the files that the result depends on, as soon as they are known.
    pub fn load(
        &self,
        reading: impl FnOnce(&[PathBuf]),
        progress: Option<ProgressCallback>,
    ) -> Result<Asset> {
        let mut asset: Asset = self.load_body(reading, progress)?;
        if let Some(path) = &self.plays {
            let played = Self { paths: vec![path.clone()], options: self.options.clone(), ..Self::default() };
            asset.live_source = Some(played.load_body(|_| (), None)?.pack);
        }
        asset.added = self
            .added
            .iter()
            .map(|path| read_pack(path).map_err(|it| it.in_file(path)))
            .collect::<Result<_>>()?;
        Ok(asset)
    }

    fn load_body(
        &self,
        reading: impl FnOnce(&[PathBuf]),
        progress: Option<ProgressCallback>,
    ) -> Result<Asset> {
        // It is read first, so that it is never newer than the bake and no edit of it can undo a later one.
        let rig_file: Option<&PathBuf> = self.paths.first().filter(|path| rig::is_rig_file(path));
        let text: Option<RigText> = rig_file.and_then(|path| RigText::read(path).ok());
        let mut rig: Rig = match self.paths.iter().find(|path| is_pack(path)) {
            Some(path) if self.paths.len() == 1 => {
                reading(&self.paths);
                return open_pack(path).map_err(|error| error.in_file(path));
            }
            Some(path) => return Err(Error::new("a pack must be the only input").in_file(path)),
            None if self.paths.is_empty() => rig::parse(include_str!("../builtin.toml"), &self.options)?,
            None => rig::from_inputs(&self.paths, &self.options)?,
        };
        reading(&rig.files_read);
        rig.options.progress = progress;
        let mut asset =
            Asset::bake(rig).map_err(|error| self.paths.iter().take(1).fold(error, Error::in_file))?;
        if let Some(path) = rig_file {
            (asset.obstacles, asset.terrain) = rig::load_scenery(path)?;
        }
        Ok(Asset { text, ..asset })
    }

    /// The asset that `recording` was made with, and whether `shown`, which was loaded from here, is an edit of that one.
    pub fn recorded_asset(&self, recording: &[u8], shown: &Arc<Asset>) -> Result<(Arc<Asset>, bool)> {
        let check = |asset: &Asset| recording::replays_of(recording, asset.pack(), asset.played()).map(drop);
        let Err(mismatch) = check(shown) else { return Ok((Arc::clone(shown), false)) };
        let mut other: Self = self.clone();
        let asset: Asset = match &self.made_with {
            Some(path) => {
                other.paths = vec![path.clone()];
                other.load(|_| (), None)?
            }
            // Vertex colours can split vertices, which the game's bake left whole.
            None if shown.looks.iter().any(MeshLook::has_vertex_data) => {
                other.options.looks = false;
                let textures =
                    |it: &MeshLook| MeshLook { finishes: it.finishes.clone(), ..MeshLook::default() };
                Asset { looks: shown.looks.iter().map(textures).collect(), ..other.load(|_| (), None)? }
            }
            None => return Err(mismatch),
        };
        check(&asset)?;
        Ok((Arc::new(asset), self.made_with.is_some()))
    }
}

fn is_pack(path: &Path) -> bool {
    let starts_as_one = || {
        let mut magic = [0; 8];
        let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic));
        read.is_ok() && magic == *b"SINEWPAK"
    };
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("sinew"))
        || (path.is_file() && starts_as_one())
}

/// Copied, not mapped: the file may be written again while it plays.
fn read_pack(path: &Path) -> Result<OwnedPack> {
    let bytes = sinew_tools::source::file::read_plain_file(path)
        .map_err(|cause| Error::new(format!("can't read it: {cause}")))?;
    OwnedPack::open(bytes.as_slice().into())
}

fn open_pack(path: &Path) -> Result<Asset> {
    let asset = Asset::new(read_pack(path)?)?;
    Ok(Asset { looks: MeshLook::all(asset.pack(), &bake::looks_of(asset.pack())?), ..asset })
}
