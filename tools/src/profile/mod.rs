//! Times a real [`World`](sinew_runtime::World) on a crowd made from one pack.

mod cast;
mod director;
mod scene;
mod stages;
mod targets;

use std::time::Instant;

pub use cast::Random;
pub use scene::{FRAME_SECONDS, Scene, with_scene};
use sinew_runtime::{Backend, OutputDef, Pack};

use crate::Result;

/// Enough to touch every page of the output and to settle the caches.
const WARM_UP_FRAMES: usize = 3;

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
    /// and their IK targets move within the pack's ranges.
    pub clips: Vec<usize>,
    /// What is written.
    pub output: OutputDef<'static>,
    /// The instruction set.
    pub backend: Backend,
}

impl Default for ProfileOptions {
    fn default() -> Self {
        Self {
            characters: 10_000,
            threads: 1,
            frames: 100,
            clips: Vec::new(),
            output: OutputDef::default(),
            backend: Backend::detect(),
        }
    }
}

/// What was measured. Times are in nanoseconds per character.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// The instruction set that ran.
    pub backend: &'static str,
    /// The wall time of whole frames, fastest first.
    pub frames: Vec<f64>,
    /// The time that all workers together spent in each stage, as the median of further frames.
    /// Those are slowed a little by reading the clock.
    pub stages: Vec<(&'static str, f64)>,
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
}

fn percentile(sorted: &[f64], fraction: f64) -> f64 {
    let rank: usize = (fraction * sorted.len() as f64).ceil() as usize;
    sorted.get(rank.clamp(1, sorted.len().max(1)) - 1).copied().unwrap_or(0.0)
}

/// Makes the crowd and times it.
pub fn run(pack: &Pack, options: &ProfileOptions) -> Result<Profile> {
    with_scene(pack, options, |scene| measure(scene, options.frames))
}

/// Times `frames` more frames of a scene.
pub fn measure(scene: &mut Scene, frames: usize) -> Result<Profile> {
    (0..WARM_UP_FRAMES).try_for_each(|_| scene.frame())?;
    let characters: f64 = scene.characters.len().max(1) as f64;
    let (mut times, mut clips, mut solves) = (Vec::new(), 0, 0);
    for _ in 0..frames {
        scene.direct()?;
        let start = Instant::now();
        scene.update()?;
        times.push(start.elapsed().as_nanos() as f64 / characters);
        clips += scene.world.stats().clips_sampled;
        solves += scene.world.stats().ik_solves;
    }
    times.sort_by(f64::total_cmp);
    let mean = |total: u64| total as f64 / characters / frames.max(1) as f64;
    Ok(Profile {
        backend: scene.world.backend().name(),
        frames: times,
        clips_per_character: mean(clips),
        ik_solves_per_character: mean(solves),
        state_bytes_per_character: scene.world.state_size(0),
        checksum: xxhash_rust::xxh3::xxh3_64(scene.output()),
        stages: stages::measure(scene, frames.clamp(1, 15))?,
    })
}
