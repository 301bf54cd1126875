//! What it costs to let the host in: each way of playing one clip, against a state that plays it.
//! Frames of the sides alternate, so that a busy machine slows all alike.

use std::time::Instant;

use sinew_benches::{bake_scene, read_scene};
use sinew_runtime::glam::Quat;
use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{
    CharacterId, CrowdDef, Ending, HostPose, JointOverride, Pack, PackBuffer, Play, PoseBatch, PosePoint,
    RootMotionMode, Transform, World, WorldDef,
};
use sinew_tools::Result;
use sinew_tools::bake::bake_clips;
use sinew_tools::profile::Random;

const CHARACTERS: u32 = 10_000;
const ROUNDS: usize = 120;
const STATE: &str = "states = { walking = 'walk', running = 'run' }";
const STROLL: &str = "stroll = { take = 'walk', loop = true }";
const SLOT: &str = "slot = 'action'\nbase = 'run'";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    State,
    Slot,
    /// From a pack that was baked with `--base`.
    AddedClip,
    /// From a pack that lays its poses out in another way.
    ForeignClip,
    Input,
    Override,
    HostStage,
    Tracked,
}

fn scene(clips: &str, graph: &str) -> String {
    format!("sources = ['gltf/Crowd67.glb']\n[clips]\n{clips}\n{graph}")
}

fn leaked(bytes: PackBuffer) -> &'static Pack<'static> {
    Box::leak(Box::new(Pack::open(Box::leak(Box::new(bytes))).expect("a pack")))
}

fn pack(clips: &str, graph: &str) -> Result<&'static Pack<'static>> {
    Ok(leaked(bake_scene(&scene(clips, graph))?))
}

fn read_a_joint(batch: &mut PoseBatch) {
    (0..batch.characters().len()).for_each(|character| _ = std::hint::black_box(batch.local(character, 3)));
}

fn world(side: Side) -> Result<World<'static>> {
    let graph: &str = match side {
        Side::Slot | Side::AddedClip | Side::ForeignClip => SLOT,
        Side::Input => "input = 'tracker'",
        _ => STATE,
    };
    let clips: &str = "walk = { loop = true }\nrun = { loop = true }";
    let mut crowds = [CrowdDef::with_graph(pack(clips, &format!("[graph]\n{graph}"))?, CHARACTERS)];
    let crowd: &mut CrowdDef = &mut crowds[0];
    crowd.root_motion = RootMotionMode::Apply;
    (crowd.max_added_clips, crowd.max_overrides) =
        (matches!(side, Side::AddedClip | Side::ForeignClip).into(), (side == Side::Override).into());
    (crowd.host_stages, crowd.max_tracked) =
        (side == Side::HostStage, u32::from(side == Side::Tracked) * CHARACTERS);
    let def = WorldDef::new(&crowds);
    let memory: &mut Memory = Box::leak(Box::new(Memory::new(World::memory_size(&def)?).expect("memory")));
    let mut world = World::new(&def, memory)?;
    match side {
        Side::AddedClip => {
            let rig = read_scene(&scene(STROLL, ""))?;
            world.add_clips(leaked(bake_clips(&rig.character, world.pack(0)?, &rig.options)?.bytes))?;
        }
        Side::ForeignClip => world.add_clips(pack(STROLL, "")?)?,
        Side::HostStage => world.set_host_stage(0, PosePoint::AfterIk, Some(&read_a_joint))?,
        _ => {}
    }
    let mut random = Random(1);
    for _ in 0..CHARACTERS {
        let id: CharacterId = world.spawn(0)?;
        direct(&mut world, id, side, random.between(0.0, 1.0))?;
    }
    Ok(world)
}

fn direct(world: &mut World, id: CharacterId, side: Side, phase: f64) -> Result<()> {
    world.set_phase(id, 0, phase)?;
    match side {
        Side::Slot | Side::AddedClip | Side::ForeignClip => {
            let mut play = Play::new(world.find_clip(0, "stroll").unwrap_or(0));
            (play.ending, play.start) = (Ending::Loop, phase * world.clip(0, play.clip)?.duration());
            world.play(id, 0, &play)?;
        }
        Side::Input => {
            let pose: Vec<Transform> = vec![Transform::IDENTITY; world.pack(0)?.skeleton().joint_count()];
            world.set_pose(id, 0, HostPose::Local(&pose), None)?;
        }
        Side::Override => {
            let nod = JointOverride::rotation(3, Quat::from_rotation_x(0.2)).added();
            world.set_overrides(id, PosePoint::AfterIk, &[nod])?;
        }
        Side::Tracked => world.set_tracked(id, true)?,
        Side::State | Side::HostStage => {}
    }
    Ok(())
}

fn main() -> Result<()> {
    use Side::*;
    let sides = [State, Slot, AddedClip, ForeignClip, Input, Override, HostStage, Tracked];
    let mut worlds: Vec<World> = sides.into_iter().map(world).collect::<Result<_>>()?;
    let mut output = PackBuffer::zeroed(worlds[0].output_size());
    let mut best: Vec<f64> = vec![f64::INFINITY; sides.len()];
    for round in 0..ROUNDS {
        for (world, best) in worlds.iter_mut().zip(&mut best) {
            let start = Instant::now();
            world.update(1.0 / 60.0, &mut output, &mut CallingThread)?;
            // The slots are still fading in before that.
            if round > 20 {
                *best = best.min(start.elapsed().as_nanos() as f64 / f64::from(CHARACTERS));
            }
        }
    }
    for (side, time) in sides.iter().zip(&best) {
        println!("{side:?}: {time:.0} ns a character, {:.2} times a state", time / best[0]);
    }
    Ok(())
}
