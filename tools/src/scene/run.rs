//! Runs a scene in a world.

use std::time::{Duration, Instant};

use sinew_runtime::jobs::{Memory, Pool};
use sinew_runtime::{
    CharacterId, CrowdDef, Layer, Obstacle, OutputKind, Pack, PackBuffer, RootMotionMode, World, WorldDef,
};

use super::Scene;
use crate::render::{Ground, has_loose_bodies};
use crate::{Error, Result};

/// The scene at its start, or after a frame.
pub(crate) struct Moment<'m, 'w> {
    pub frame: usize,
    pub time: f64,
    pub world: &'m mut World<'w>,
    pub characters: &'m [CharacterId],
    /// Model matrices in the world.
    pub output: &'m [u8],
}

impl Scene {
    pub fn frames(&self) -> usize {
        (self.seconds * self.rate).round().max(1.0) as usize
    }
}

/// Gives the time that the frames took.
pub(crate) fn run(
    scene: &Scene,
    pack: &Pack,
    ground: &Ground,
    threads: u32,
    mut see: impl FnMut(&mut Moment) -> Result<()>,
) -> Result<Duration> {
    let mut crowd = CrowdDef::new(pack, scene.characters.len() as u32);
    (crowd.max_ragdolls, crowd.curves) = (crowd.capacity, true);
    (crowd.root_motion, crowd.output.kind) = (RootMotionMode::Apply, OutputKind::Model);
    let (crowds, mut obstacles): (_, Vec<Obstacle>) = ([crowd], scene.obstacles.clone());
    obstacles.extend(scene.ground.iter().flat_map(|_| ground.obstacles()));
    let mut def = WorldDef::new(&crowds);
    (def.max_workers, def.max_obstacles, def.max_heights) =
        (threads, obstacles.len().max(1) as u32, ground.height_count());
    let mut memory = Memory::new(World::memory_size(&def)?).map_err(Error::new)?;
    let mut world = World::new(&def, &mut memory)?;
    let mut pool =
        Pool::new(threads as usize).map_err(|cause| Error::new(format!("can't start threads: {cause}")))?;
    if pack.bodies().len() > 0 || has_loose_bodies(pack) {
        world.set_obstacles(&obstacles)?;
    }
    let mut characters: Vec<CharacterId> = Vec::new();
    for (number, cast) in scene.characters.iter().enumerate() {
        let id: CharacterId = world.spawn(0)?;
        world.set_transform(id, cast.transform)?;
        world.set_layers(id, cast.clip.map(|clip| Layer::blend(clip, 1.0)).as_slice())?;
        cast.orders
            .give(&mut world, id)
            .map_err(|error| error.at(format!("character {number} of the scene")))?;
        characters.push(id);
    }
    let (mut output, mut spent) = (PackBuffer::zeroed(world.output_size()), Duration::ZERO);
    // Soft bodies and fluids start with an advance.
    world.advance(0.0, &mut pool)?;
    world.evaluate(&mut output, &mut pool)?;
    for frame in 0..=scene.frames() {
        if frame > 0 {
            let start = Instant::now();
            world.update(1.0 / scene.rate, &mut output, &mut pool)?;
            spent += start.elapsed();
        }
        see(&mut Moment {
            frame,
            time: frame as f64 / scene.rate,
            world: &mut world,
            characters: &characters,
            output: &output,
        })?;
    }
    Ok(spent)
}
