//! A crowd that is nothing like the other scenes: four skeletons, all their clips, and constant change.

use sinew_runtime::jobs::{Executor, Memory};
use sinew_runtime::{CharacterId, CrowdDef, Layer, Pack, PackBuffer, World, WorldDef};
use sinew_tools::bake::{BakeOptions, Optimize, bake};
use sinew_tools::import::{ImportOptions, load};
use sinew_tools::profile::{FRAME_SECONDS, Random};
use sinew_tools::{Error, Result, builtin};

use crate::corpus_data;

const FILES: [&str; 4] = ["Knight.glb", "AnimationLibrary_Godot_Standard.gltf", "Horse.glb", "Fox.glb"];
const TRANSITION_SECONDS: f64 = 0.3;
/// Of the crowd, at any moment.
const SHARE_IN_TRANSITION: f64 = 0.1;
/// Of the crowd, in each frame.
const SHARE_REPLACED: f64 = 0.002;

/// One world with a crowd for each pack. Every character plays one clip.
pub struct Mixed<'a> {
    /// The crowds have equal numbers.
    pub world: World<'a>,
    characters: Vec<CharacterId>,
    output: PackBuffer,
    random: Random,
    /// Transitions that are due, with the fraction that earlier frames left.
    due: f64,
}

impl Mixed<'_> {
    /// Knight, the Quaternius humanoid, Horse and Fox; without the corpus, the built-in character for each.
    pub fn bake(optimize: Optimize) -> Result<Vec<PackBuffer>> {
        let options = BakeOptions { optimize, ..BakeOptions::default() };
        let Some(data) = corpus_data() else {
            eprintln!("SINEW_CORPUS is not set: measuring four crowds of the built-in character");
            return FILES.iter().map(|_| Ok(bake(&builtin::character(), &options)?.bytes)).collect();
        };
        let baked = |file| {
            let character = load(data.join("gltf").join(file), &ImportOptions::default())?.character;
            Ok(bake(&character, &options)?.bytes)
        };
        FILES.iter().map(baked).collect()
    }

    /// Shares `characters` among `packs`, and lends them to `work`.
    pub fn with<R>(
        packs: &[PackBuffer],
        characters: u32,
        workers: u32,
        work: impl FnOnce(&mut Mixed) -> Result<R>,
    ) -> Result<R> {
        let packs: Vec<Pack> =
            packs.iter().map(|bytes| Pack::open(bytes).map_err(Error::new)).collect::<Result<_>>()?;
        let each: u32 = characters / packs.len() as u32;
        let mut crowds: Vec<CrowdDef> = packs.iter().map(|pack| CrowdDef::new(pack, each)).collect();
        crowds.iter_mut().for_each(|crowd| (crowd.max_layers, crowd.max_transitions) = (1, each / 4));
        let mut def = WorldDef::new(&crowds);
        def.max_workers = workers;
        let mut memory = Memory::new(World::memory_size(&def)?).map_err(Error::new)?;
        let world = World::new(&def, &mut memory)?;
        let output = PackBuffer::zeroed(world.output_size());
        let mut mixed = Mixed { world, characters: Vec::new(), output, random: Random(5), due: 0.0 };
        for index in 0..each as usize * packs.len() {
            let id: CharacterId = mixed.spawn(index % packs.len())?;
            mixed.characters.push(id);
        }
        work(&mut mixed)
    }

    /// Replaces some characters, sends others to new clips, and updates the world.
    pub fn frame(&mut self, executor: &mut dyn Executor) -> Result<()> {
        let count: f64 = self.characters.len() as f64;
        self.due += count * SHARE_IN_TRANSITION * FRAME_SECONDS / TRANSITION_SECONDS;
        while self.due >= 1.0 {
            let index: usize = self.pick(self.characters.len());
            let id: CharacterId = self.characters[index];
            if !self.world.is_inertializing(id)? {
                self.world.inertialize(id, TRANSITION_SECONDS as f32, None)?;
                self.play_any_clip(id)?;
                self.due -= 1.0;
            }
        }
        for _ in 0..(count * SHARE_REPLACED).ceil() as usize {
            let index: usize = self.pick(self.characters.len());
            self.world.despawn(self.characters[index])?;
            self.characters[index] = self.spawn(self.characters[index].crowd())?;
        }
        Ok(self.world.update(FRAME_SECONDS, &mut self.output, executor)?)
    }

    /// How many characters are in a transition.
    pub fn in_transition(&self) -> usize {
        self.characters.iter().filter(|&&id| self.world.is_inertializing(id) == Ok(true)).count()
    }

    /// How many clips the last frame sampled, and how many the packs have.
    pub fn clips_in_use(&self) -> Result<[usize; 2]> {
        let mut all: Vec<u64> = Vec::new();
        for (crowd, pack) in (0..).map_while(|crowd| self.world.pack(crowd).ok()).enumerate() {
            let mut counts: Vec<u64> = vec![0; pack.clips().len()];
            self.world.count_samples(crowd, &mut counts)?;
            all.extend(counts);
        }
        Ok([all.iter().filter(|&&count| count > 0).count(), all.len()])
    }

    fn pick(&mut self, count: usize) -> usize {
        self.random.between(0.0, count as f64) as usize
    }

    fn spawn(&mut self, crowd: usize) -> Result<CharacterId> {
        let id: CharacterId = self.world.spawn(crowd)?;
        self.play_any_clip(id)?;
        Ok(id)
    }

    fn play_any_clip(&mut self, id: CharacterId) -> Result<()> {
        let pack: &Pack = self.world.pack(id.crowd())?;
        let clip: usize = self.pick(pack.clips().len());
        let time: f64 = self.random.between(0.0, pack.clip(clip).map_or(0.0, |clip| clip.duration()));
        Ok(self.world.set_layers(id, &[Layer::blend(clip, 1.0).at_time(time)])?)
    }
}

#[cfg(test)]
mod tests {
    use sinew_runtime::jobs::CallingThread;

    use super::*;

    #[test]
    fn the_scene_is_what_it_is_said_to_be() -> Result<()> {
        let packs = [bake(&builtin::character(), &BakeOptions::default())?.bytes];
        Mixed::with(&packs, 1000, 1, |mixed| {
            for frame in 0..40 {
                let before: Vec<CharacterId> = mixed.characters.clone();
                mixed.frame(&mut CallingThread)?;
                assert!(before.iter().any(|&id| !mixed.world.contains(id)));
                let stats = mixed.world.stats();
                assert_eq!((stats.characters_posed, stats.transitions_cut), (1000, 0));
                assert!(
                    frame < 20 || (88..=105).contains(&mixed.in_transition()),
                    "{}",
                    mixed.in_transition()
                );
                assert_eq!(mixed.clips_in_use()?, [4, 4]);
            }
            Ok(())
        })
    }
}
