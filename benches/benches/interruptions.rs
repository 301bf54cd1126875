//! How each kind of fade looks, on the same seeded interruptions. Nothing is timed.

use glam::{Affine3A, Vec3A};
use sinew_benches::{bake_scene, corpus_data};
use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{CrowdDef, Matrix3x4, OutputKind, Pack, World, WorldDef};
use sinew_tools::profile::Random;
use sinew_tools::{Error, Result};

const FRAMES: usize = 36_000;
const RATE: f32 = 60.0;
const CLIPS: i32 = 4;
const BUILT_IN: &str = "sources = 'builtin:humanoid'
    clips = { idle.loop = true, walk.loop = true, run.loop = true, wave.loop = true }
    graph.select = ['idle', 'walk', 'run', 'wave']";
const QUATERNIUS: &str = "sources = 'gltf/AnimationLibrary_Godot_Standard.gltf'
    clips = { Idle_Loop.loop = true, Walk_Loop.loop = true, Jog_Fwd_Loop.loop = true, Dance_Loop.loop = true }
    graph.select = ['Idle_Loop', 'Walk_Loop', 'Jog_Fwd_Loop', 'Dance_Loop']";

/// One frame's joints, and whether a transition starts in it.
type Frame = (Vec<Vec3A>, bool);

/// Another clip every 3 to 30 frames, so that most fades are interrupted.
fn play(clips: &str, fade: &str, duration: f32) -> Result<Vec<Frame>> {
    let keys = format!("graph.by = 'clip'\ngraph.parameters.clip = 'int'\ngraph.fade = '{fade}'");
    let bytes = bake_scene(&format!("{clips}\n{keys}\ngraph.duration = {duration}"))?;
    let pack = Pack::open(&bytes).expect("a pack");
    let mut crowds = [CrowdDef::with_graph(&pack, 1)];
    crowds[0].output.kind = OutputKind::Model;
    let def = WorldDef::new(&crowds);
    let mut memory = Memory::new(World::memory_size(&def)?).map_err(Error::new)?;
    let mut world = World::new(&def, &mut memory)?;
    let mut output = vec![Matrix3x4::IDENTITY; world.output_size().div_ceil(size_of::<Matrix3x4>())];
    let (id, mut random, mut clip, mut next) = (world.spawn(0)?, Random(1), 0, 10);
    let frame = |frame: usize| {
        let starts: bool = frame == next;
        if starts {
            clip = (clip + random.between(1.0, CLIPS.into()) as i32) % CLIPS;
            next += random.between(3.0, 31.0) as usize;
            world.set_parameter(id, 0, clip)?;
        }
        world.update(f64::from(RATE).recip(), bytemuck::cast_slice_mut(&mut output), &mut CallingThread)?;
        let joints = output[..pack.skeleton().joint_count()].iter();
        Ok((joints.map(|&matrix| Affine3A::from(matrix).translation).collect(), starts))
    };
    (0..FRAMES).map(frame).collect()
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The largest change of a joint's velocity in the last of three frames, in metres a second.
fn jolt([earlier, before, now]: &[Frame; 3]) -> f32 {
    let misses =
        (0..now.0.len()).map(|joint| (now.0[joint] + earlier.0[joint] - 2.0 * before.0[joint]).length());
    RATE * misses.fold(0.0, f32::max)
}

fn main() -> Result<()> {
    let clips: &str = if corpus_data().is_some() { QUATERNIUS } else { BUILT_IN };
    let cut: Vec<Frame> = play(clips, "smooth", 0.0)?;
    println!("fade         jolt at a start  worst jolt  distance from the new clip");
    for fade in ["smooth", "inertialize", "dead"] {
        let frames: Vec<Frame> = play(clips, fade, 0.25)?;
        let at_start: f32 = mean(frames.array_windows().filter(|run: &&[Frame; 3]| run[2].1).map(jolt));
        let worst: f32 = frames.array_windows().map(jolt).fold(0.0, f32::max);
        let pairs = frames.iter().zip(&cut).flat_map(|(faded, cut)| faded.0.iter().zip(&cut.0));
        let lag: f32 = 100.0 * mean(pairs.map(|(faded, cut)| faded.distance(*cut)));
        println!("{fade:12} {at_start:11.2} m/s {worst:7.2} m/s {lag:24.1} cm");
    }
    Ok(())
}
