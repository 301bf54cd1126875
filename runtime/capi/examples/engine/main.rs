//! The C++ example's frame through the Rust API. `.ci/compare-engines` holds the two side by side.
//!
//!     engine PACK FRAMES THREADS

use std::error::Error;
use std::time::Instant;

use sinew_runtime::jobs::{Memory, Pool};
use sinew_runtime::{
    CharacterId, CrowdDef, FootPlacement, GroundHit, MappedPack, Matrix3x4, PackBuffer, RootMotionMode,
    World, WorldDef,
};

const COUNT: u32 = 10_000;

/// The height of the ridges, and the z of their normal.
fn ground(z: f32) -> (f32, f32) {
    let across = z - 8.0 * (z / 8.0 + 0.5) as i32 as f32;
    (across.abs() * (7.0 / 24.0), 0.28_f32.copysign(-across))
}

struct Game<'a> {
    world: World<'a>,
    pool: Pool,
    characters: Vec<(CharacterId, Matrix3x4)>,
    palettes: PackBuffer,
    /// The indices of `speed` and `greet`.
    parameters: [usize; 2],
    step_event: u32,
    footsteps: usize,
}

impl Game<'_> {
    fn spawn(&mut self, index: u32) -> Result<(), sinew_runtime::Error> {
        let (id, mut transform) = (self.world.spawn(0)?, Matrix3x4::IDENTITY);
        (transform.0[0][3], transform.0[2][3]) = ((index % 100) as f32, (index / 100) as f32);
        self.characters.push((id, transform));
        self.world.set_foot_placement(id, FootPlacement::FULL)
    }

    fn frame(&mut self, frame: u32) -> Result<(), sinew_runtime::Error> {
        let (world, [speed, greet]) = (&mut self.world, self.parameters);
        for (index, &(id, _)) in (0..).zip(&self.characters) {
            let tick: u32 = (frame + 7 * index) % 600;
            world.set_parameter(id, speed, if tick < 120 { 0.0 } else { tick as f32 / 150.0 })?;
            if tick == 30 {
                world.set_parameter(id, greet, true)?;
            }
        }
        world.advance(1.0 / 60.0, &mut self.pool)?;
        self.footsteps +=
            world.events().filter(|event| event.name == self.step_event && event.weight > 0.5).count();
        for (id, transform) in &mut self.characters {
            *transform = world.root_motion(*id)?.applied_to(*transform);
            transform.0[1][3] = ground(transform.0[2][3]).0;
            world.set_transform(*id, *transform)?;
        }
        let rays = world.query_ground(&mut self.pool)?;
        for (query, hit) in rays.queries.iter().zip(rays.hits) {
            let (height, normal_z) = ground(query.origin[2]);
            *hit = GroundHit { normal: [0.0, 0.96, normal_z], distance: query.origin[1] - height };
        }
        world.evaluate(&mut self.palettes, &mut self.pool)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, frames, threads] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: engine PACK FRAMES THREADS".into());
    };
    let mapped = MappedPack::open(path)?;
    let graph = mapped.pack().graph().ok_or("the pack has no graph")?;
    let mut crowds = [CrowdDef::with_graph(mapped.pack(), COUNT)];
    (crowds[0].max_grounded, crowds[0].max_events, crowds[0].root_motion) =
        (COUNT, 2, RootMotionMode::Report);
    let mut def = WorldDef::new(&crowds);
    def.max_workers = threads.parse()?;
    let mut memory = Memory::new(World::memory_size(&def)?)?;
    let world = World::new(&def, &mut memory)?;
    let find = |name| graph.find_parameter(name).ok_or("the pack isn't hero.toml's");
    let mut game = Game {
        palettes: PackBuffer::zeroed(world.output_size()),
        world,
        pool: Pool::new(threads.parse()?)?,
        characters: Vec::new(),
        parameters: [find("speed")?, find("greet")?],
        step_event: mapped.pack().find_event("step").ok_or("the pack has no steps")?,
        footsteps: 0,
    };
    (0..COUNT).try_for_each(|index| game.spawn(index))?;

    let mut times: Vec<f64> = Vec::new();
    for frame in 0..frames.parse::<u32>()?.max(1) {
        let start = Instant::now();
        game.frame(frame)?;
        times.push(start.elapsed().as_secs_f64() * 1000.0);
    }
    let words: &[u32] = bytemuck::cast_slice(&game.palettes);
    let checksum = words.iter().fold(0_u32, |sum, &word| sum.wrapping_mul(31).wrapping_add(word));
    times.sort_by(f64::total_cmp);
    println!("{} footsteps, checksum {checksum:08x}", game.footsteps);
    println!("{:.3} ms a frame (median)", times[times.len() / 2]);
    Ok(())
}
