//! What flocking costs for each character, in the demo's flock at 10,000 and at 100,000. The frames
//! of the two alternate, so that a busy machine slows both alike.

use std::time::Instant;

use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{CrowdDef, Pack, RootMotionMode, Stage, StageTimer, World, WorldDef};
use sinew_tools::profile::{FRAME_SECONDS, set_out_flock};
use sinew_tools::{bake, builtin, rig};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZES: [u32; 2] = [10_000, 100_000];
const ROUNDS: usize = 40;

/// Runs a frame with a step and one without, and gives the flock's nanoseconds per character in each.
fn two_frames(world: &mut World, timer: &StageTimer<Instant>) -> Result<[f64; 2]> {
    let mut frame = || -> Result<f64> {
        world.advance(FRAME_SECONDS, &mut CallingThread)?;
        let seconds: f64 = timer.take(0).ok_or("no worker")?.seconds(Stage::Flock);
        Ok(seconds * 1e9 / world.character_count() as f64)
    };
    Ok([frame()?, frame()?])
}

fn main() -> Result<()> {
    let rig = rig::parse(builtin::FLOCK_RIG, &Default::default())?;
    let bytes = bake::bake(&rig.character, &rig.options)?.bytes;
    let (pack, timer) = (Pack::open(&bytes)?, StageTimer::new(Instant::now(), 1));
    let crowds = SIZES.map(|size| {
        let mut crowd = CrowdDef::with_graph(&pack, size);
        (crowd.flock, crowd.root_motion, crowd.max_transitions) = (true, RootMotionMode::Apply, 0);
        [crowd]
    });
    let defs = crowds.each_ref().map(|crowds| WorldDef::new(crowds));
    let memory = |def: &WorldDef| Ok(Memory::new(World::memory_size(def)?)?);
    let mut memories: Vec<Memory> = defs.iter().map(memory).collect::<Result<_>>()?;
    let mut worlds: Vec<World> = Vec::new();
    for ((def, memory), size) in defs.iter().zip(&mut memories).zip(SIZES) {
        let mut world = World::new(def, memory)?;
        let characters = (0..size).map(|_| Ok(world.spawn(0)?)).collect::<Result<Vec<_>>>()?;
        set_out_flock(&mut world, &characters, &mut CallingThread)?;
        world.set_observer(Some(&timer));
        worlds.push(world);
    }

    let mut best = [[f64::INFINITY; 2]; 2];
    for _ in 0..ROUNDS {
        for (world, best) in worlds.iter_mut().zip(&mut best) {
            // The first pair brings this world back into the caches, as far as it fits.
            two_frames(world, &timer)?;
            best.iter_mut().zip(two_frames(world, &timer)?).for_each(|(best, time)| *best = best.min(time));
        }
    }
    for (size, [step, between]) in SIZES.into_iter().zip(best) {
        println!(
            "{size} characters: {step:.1} ns each in a frame with a step, {between:.1} ns in one without"
        );
    }
    let [small, large] = best.map(|[step, between]| (step + between) / 2.0);
    println!("at 60 Hz: {small:.1} and {large:.1} ns a frame, {:.2} times as long", large / small);
    Ok(())
}
