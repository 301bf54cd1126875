//! The character that is measured, and the scenes that it is measured in.

use std::path::PathBuf;

use sinew_runtime::{OutputKind, Pack, PackBuffer};
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::import::{ImportOptions, load};
use sinew_tools::profile::ProfileOptions;
use sinew_tools::source::Character;

/// The folder of real files, if `SINEW_CORPUS` is set.
pub fn corpus_data() -> Option<PathBuf> {
    std::env::var_os("SINEW_CORPUS").map(|corpus| PathBuf::from(corpus).join("data"))
}

/// What each character of a crowd does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneKind {
    /// One clip, to model matrices.
    Play,
    /// Three clips at one phase, to the skinning palette.
    Locomotion,
}

impl SceneKind {
    /// Each with its name.
    pub const ALL: [(Self, &str); 2] = [(Self::Play, "play"), (Self::Locomotion, "locomotion")];
}

/// Crowd67 where the corpus is at hand, and otherwise the built-in humanoid. Both have 67 joints.
pub struct Subject {
    /// Before baking.
    pub source: Character,
    /// The indices of three gaits, the walk first.
    pub gaits: [usize; 3],
    bytes: PackBuffer,
}

impl Subject {
    /// Bakes it with the default options.
    pub fn load() -> Self {
        let (source, names) = match corpus_data() {
            Some(data) => {
                let imported = load(data.join("gltf/Crowd67.glb"), &ImportOptions::default());
                (
                    imported.unwrap_or_else(|error| panic!("SINEW_CORPUS: {error}")).character,
                    ["walk", "jog", "run"],
                )
            }
            None => {
                eprintln!("SINEW_CORPUS is not set: measuring the built-in character in place of Crowd67");
                (sinew_tools::builtin::character(), ["walk", "idle", "run"])
            }
        };
        let gaits = names.map(|name| source.clips.iter().position(|clip| clip.name == name).expect("a gait"));
        Self { bytes: bake(&source, &BakeOptions::default()).expect("a bake").bytes, source, gaits }
    }

    /// The baked character.
    pub fn pack(&self) -> Pack<'_> {
        Pack::open(&self.bytes).expect("a pack")
    }

    /// The clips of a scene.
    pub fn clips(&self, kind: SceneKind) -> &[usize] {
        if kind == SceneKind::Play { &self.gaits[..1] } else { &self.gaits }
    }

    /// A scene on one thread.
    pub fn options(&self, kind: SceneKind, characters: u32) -> ProfileOptions {
        let mut options = ProfileOptions::default();
        (options.characters, options.clips) = (characters, self.clips(kind).to_vec());
        options.output.kind = if kind == SceneKind::Play { OutputKind::Model } else { OutputKind::Palette };
        options
    }
}
