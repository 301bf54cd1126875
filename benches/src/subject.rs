//! The character that is measured, and the scenes that it is measured in.

use std::cell::OnceCell;
use std::path::PathBuf;

use sinew_runtime::{OutputKind, Pack, PackBuffer};
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::import::{ImportOptions, load};
use sinew_tools::profile::ProfileOptions;
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::Character;

/// The folder of real files, if `SINEW_CORPUS` is set.
pub fn corpus_data() -> Option<PathBuf> {
    std::env::var_os("SINEW_CORPUS").map(|corpus| PathBuf::from(corpus).join("data"))
}

/// Reads a scene's text. Without the corpus, the built-in humanoid and its clips stand in for Crowd67.
pub fn read_scene(text: &str) -> sinew_tools::Result<rig::Rig> {
    let mut options = RigOptions::default();
    options.source_dir = corpus_data();
    let mut stand_in: String = text.replace("gltf/Crowd67.glb", "builtin:humanoid");
    for (clip, take) in [("jog", "idle"), ("crossarms", "wave"), ("crackhead", "idle")] {
        stand_in = stand_in.replace(&format!("{clip} = {{"), &format!("{clip} = {{ take = '{take}',"));
    }
    rig::parse(if options.source_dir.is_some() { text } else { &stand_in }, &options)
}

/// Bakes what [`read_scene`] gives.
pub fn bake_scene(text: &str) -> sinew_tools::Result<PackBuffer> {
    let rig = read_scene(text)?;
    Ok(bake(&rig.character, &rig.options)?.bytes)
}

/// What each character of a crowd does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneKind {
    /// One clip, to model matrices.
    Play,
    /// Three clips at one phase, to the skinning palette.
    Locomotion,
    /// The same under a masked and an additive layer, with IK on both legs and the head: `scenes/full.toml`.
    Full,
}

impl SceneKind {
    /// Each with its name.
    pub const ALL: [(Self, &str); 3] =
        [(Self::Play, "play"), (Self::Locomotion, "locomotion"), (Self::Full, "full")];
    /// Those that the [`Baseline`](crate::Baseline) can run.
    pub const WITH_BASELINE: [(Self, &str); 2] = [Self::ALL[0], Self::ALL[1]];

    /// The scene on one thread, given its [`clips`](Subject::clips).
    pub fn options(self, clips: &[usize], characters: u32) -> ProfileOptions {
        let mut options = ProfileOptions::default();
        (options.characters, options.clips) = (characters, clips.to_vec());
        options.output.kind = if self == Self::Play { OutputKind::Model } else { OutputKind::Palette };
        options
    }
}

/// Crowd67 where the corpus is at hand, and otherwise the built-in humanoid. Both have 67 joints.
pub struct Subject {
    /// Before baking.
    pub source: Character,
    /// The indices of three gaits, the walk first.
    pub gaits: [usize; 3],
    bytes: PackBuffer,
    full: OnceCell<PackBuffer>,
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
        Self {
            bytes: bake(&source, &BakeOptions::default()).expect("a bake").bytes,
            source,
            gaits,
            full: OnceCell::new(),
        }
    }

    /// The baked character.
    pub fn pack(&self) -> Pack<'_> {
        Pack::open(&self.bytes).expect("a pack")
    }

    /// The pack that a scene runs on.
    pub fn pack_of(&self, kind: SceneKind) -> Pack<'_> {
        if kind != SceneKind::Full {
            return self.pack();
        }
        let bake = || bake_scene(include_str!("../scenes/full.toml")).expect("a bake");
        Pack::open(self.full.get_or_init(bake)).expect("a pack")
    }

    /// The clips of a scene; none if it runs a graph.
    pub fn clips(&self, kind: SceneKind) -> &[usize] {
        match kind {
            SceneKind::Play => &self.gaits[..1],
            SceneKind::Locomotion => &self.gaits,
            SceneKind::Full => &[],
        }
    }

    /// A scene on one thread.
    pub fn options(&self, kind: SceneKind, characters: u32) -> ProfileOptions {
        kind.options(self.clips(kind), characters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scene_does_the_work_that_it_is_known_by() {
        let subject = Subject::load();
        let work = SceneKind::ALL.map(|(kind, _)| {
            let mut options = subject.options(kind, 16);
            options.frames = 2;
            let profile = sinew_tools::profile::run(&subject.pack_of(kind), &options).unwrap();
            (profile.clips_per_character, profile.ik_solves_per_character)
        });
        assert_eq!(work, [(1.0, 0.0), (3.0, 0.0), (5.0, 3.0)]);
    }
}
