//! Times a real [`World`](sinew_runtime::World) on a crowd made from one pack.

mod apart;
mod budget;
mod cast;
mod costs;
mod director;
mod falls;
mod flock;
mod ground;
mod scene;
mod stages;
mod steering;
mod stick;
mod strain;
mod targets;
mod trace;
mod usage;

pub use budget::{Band, BudgetReport, FrameBudget};
pub use costs::{Cost, Costs, costs};
pub use falls::Falls;
pub use flock::set_out_flock;
pub use scene::{FRAME_SECONDS, Scene, with_scene};
use sinew_runtime::{Backend, OutputDef, Pack, PackBuffer, WorldDef, WorldMemory};
pub use stages::Stages;
pub use steering::Steering;
pub(crate) use stick::Stick;
pub use strain::{Gauge, Strain};
pub use trace::trace;

use crate::Result;
pub use crate::source::random::Random;

/// Enough to touch every page of the output and to settle the caches, that of decoded keys included.
const WARM_UP_FRAMES: usize = 5;
/// Enough for a budget to settle too, from a first frame that poses everyone.
const SETTLING_FRAMES: usize = 40;

/// The crowd to make, and how long to run it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfileOptions {
    /// How many characters.
    pub characters: u32,
    /// How many threads work on a frame, the calling one included.
    pub threads: u32,
    /// How many frames are timed.
    pub frames: usize,
    /// The clips that every character blends, at its own phase and weights. Additive ones are added.
    /// With none, they run the pack's graph with changing parameters, or else share out its clips,
    /// and their IK targets move within the pack's ranges. Feet, if it has them, are placed on ridged ground,
    /// or only locked if the graph matches motion.
    pub clips: Vec<usize>,
    /// Packs that share out the characters, each as a crowd. All but the scene's own play its clips
    /// and graph, retargeted live. With none, that pack alone is used.
    pub bodies: Vec<PackBuffer>,
    /// How many copies of the pack share out the characters, each as a crowd that has nothing in common with the others.
    /// With `bodies` it must be 1.
    pub skeletons: u32,
    /// As [`WorldDef::key_cache_size`].
    pub key_cache_size: u32,
    /// As [`CrowdDef::max_warp_targets`](sinew_runtime::CrowdDef::max_warp_targets). None is set.
    pub warp_targets: u32,
    /// How many of the characters fall as ragdolls, if the pack has one and no `clips` are given.
    pub ragdolls: u32,
    /// How many of those fall on each spot.
    pub pile: u32,
    /// What is written.
    pub output: OutputDef<'static>,
    /// The instruction set.
    pub backend: Backend,
    /// With one, the characters stand at seeded distances from a camera, and the nearer matter more.
    pub budget: Option<FrameBudget>,
    /// Under a budget, the most frames from one pose of a character to its next.
    pub max_interval: u8,
}

impl Default for ProfileOptions {
    fn default() -> Self {
        Self {
            characters: 10_000,
            threads: 1,
            frames: 100,
            clips: Vec::new(),
            bodies: Vec::new(),
            skeletons: 1,
            warp_targets: 0,
            ragdolls: u32::MAX,
            pile: 1,
            key_cache_size: WorldDef::AUTOMATIC,
            output: OutputDef::default(),
            backend: Backend::detect(),
            budget: None,
            max_interval: 30,
        }
    }
}

/// What was measured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// The instruction set that ran.
    pub backend: &'static str,
    /// How many were alive.
    pub characters: usize,
    /// The wall time of whole frames in nanoseconds per character, fastest first.
    pub frames: Vec<f64>,
    /// From further frames.
    pub stages: Stages,
    /// The world's bytes by kind.
    pub memory: WorldMemory,
    /// If there was a budget.
    pub budget: Option<BudgetReport>,
    /// The mean over the timed frames.
    pub clips_per_character: f64,
    /// The mean over the timed frames.
    pub ik_solves_per_character: f64,
    /// What a character keeps from frame to frame, its output aside.
    pub state_bytes_per_character: usize,
    /// A hash of the last timed frame's output.
    pub checksum: u64,
}

impl Profile {
    /// The time that `fraction` of the frames don't exceed: 0 for the fastest, 0.5 for the median.
    pub fn percentile(&self, fraction: f64) -> f64 {
        percentile(&self.frames, fraction)
    }

    /// The same, for the whole frame.
    pub fn milliseconds(&self, fraction: f64) -> f64 {
        self.percentile(fraction) * self.characters as f64 / 1e6
    }

    /// `seconds` of a frame, in nanoseconds per character.
    pub fn per_character(&self, seconds: f64) -> f64 {
        seconds * 1e9 / self.characters.max(1) as f64
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    percentile(&values, 0.5)
}

/// The least of `sorted` that `fraction` of them don't exceed, or 0 if there are none.
pub fn percentile(sorted: &[f64], fraction: f64) -> f64 {
    let rank: usize = (fraction * sorted.len() as f64).ceil() as usize;
    sorted.get(rank.clamp(1, sorted.len().max(1)) - 1).copied().unwrap_or(0.0)
}

/// Makes the crowd and times it.
pub fn run(pack: &Pack, options: &ProfileOptions) -> Result<Profile> {
    with_scene(pack, options, |scene| measure(scene, options.frames))
}

/// Times `frames` more frames of a scene.
pub fn measure(scene: &mut Scene, frames: usize) -> Result<Profile> {
    let warm_up: usize = if scene.rates.is_some() { SETTLING_FRAMES } else { WARM_UP_FRAMES };
    (0..warm_up).try_for_each(|_| scene.frame())?;
    scene.rates.iter_mut().for_each(budget::Rates::restart);
    let characters: f64 = scene.characters.len().max(1) as f64;
    let (mut times, mut clips, mut solves) = (Vec::new(), 0, 0);
    for _ in 0..frames {
        times.push(scene.timed_frame()? * 1e9 / characters);
        clips += scene.world.stats().clips_sampled;
        solves += scene.world.stats().ik_solves;
    }
    times.sort_by(f64::total_cmp);
    let mean = |total: u64| total as f64 / characters / frames.max(1) as f64;
    Ok(Profile {
        backend: scene.world.backend().name(),
        characters: scene.characters.len(),
        frames: times,
        memory: scene.world.memory(),
        budget: scene.rates.as_ref().map(budget::Rates::report),
        clips_per_character: mean(clips),
        ik_solves_per_character: mean(solves),
        state_bytes_per_character: scene.world.state_size(0),
        checksum: xxhash_rust::xxh3::xxh3_64(scene.output()),
        stages: Stages::measure(scene, frames.clamp(1, 15))?,
    })
}
