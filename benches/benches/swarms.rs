//! Forces between particles at two sizes, beside a plain `glam` loop over every pair.

use std::hint::black_box;
use std::time::Instant;

use glam::Vec3A;
use sinew_runtime::jobs::{CallingThread, Executor, Memory, Pool};
use sinew_runtime::{CrowdDef, Pack, PackBuffer, Particle, World, WorldDef};
use sinew_tools::profile::FRAME_SECONDS;
use sinew_tools::{bake, rig};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SOFTENING: f32 = 0.05;
/// The loop over every pair is timed for so many particles.
const SAMPLES: usize = 100;

/// The nanoseconds a particle in the fastest step on one thread and on two, and in the plain loop.
fn race(forces: &str, count: u32) -> Result<[f64; 3]> {
    // After a second the cloud has about 1,000 particles to a cubic metre, whatever their number.
    let speed: f64 = (f64::from(count) / 4200.0).cbrt();
    let text: String = format!(
        "sources = 'builtin:humanoid'\nmeshes = false\n[particles.cloud]\nlifetime = 100\n\
         gravity = [0, 0, 0]\nspread = 180\nspeed = [{}, {speed}]\n{forces}",
        speed / 3.0
    );
    let rig = rig::parse(&text, &Default::default())?;
    let bytes = bake::bake(&rig.character, &rig.options)?.bytes;
    let pack = Pack::open(&bytes)?;
    let mut crowds = [CrowdDef::new(&pack, 1)];
    crowds[0].max_particles = count;
    let mut def = WorldDef::new(&crowds);
    def.max_workers = 2;
    let mut memory = Memory::new(World::memory_size(&def)?)?;
    let (mut world, mut pool) = (World::new(&def, &mut memory)?, Pool::new(2)?);
    let (id, mut output) = (world.spawn(0)?, PackBuffer::zeroed(world.output_size()));
    world.emit_particles(id, 0, 0, count)?;

    let (mut particles, mut best) = (vec![Particle::default(); count as usize], [f64::INFINITY; 3]);
    (0..50).try_for_each(|_| world.update(FRAME_SECONDS, &mut output, &mut pool))?;
    for _ in 0..10 {
        let executors: [&mut dyn Executor; 2] = [&mut CallingThread, &mut pool];
        for (best, executor) in best.iter_mut().zip(executors) {
            let start = Instant::now();
            world.update(FRAME_SECONDS, &mut output, executor)?;
            *best = best.min(start.elapsed().as_secs_f64() * 1e9 / f64::from(count));
        }
        world.particles(0, 0, &mut particles)?;
        let places: Vec<Vec3A> = particles.iter().map(|it| it.position.into()).collect();
        let start = Instant::now();
        for &place in &places[..SAMPLES] {
            black_box(places.iter().map(|&other| gravity(other - place)).sum::<Vec3A>());
        }
        best[2] = best[2].min(start.elapsed().as_secs_f64() * 1e9 / SAMPLES as f64);
    }
    Ok(best)
}

fn gravity(offset: Vec3A) -> Vec3A {
    let softened: f32 = offset.length_squared() + SOFTENING * SOFTENING;
    offset / (softened * softened.sqrt())
}

fn main() -> Result<()> {
    let gravity: String = format!("mutual_gravity = {{ strength = 1e-7, radius = {SOFTENING} }}");
    let near =
        "attraction = { strength = 1e-4, radius = 0.2 }\nrepulsion = { strength = 4e-4, radius = 0.1 }";
    for (name, forces) in [("attraction and repulsion", near), ("mutual gravity", &gravity)] {
        for count in [10_000, 100_000] {
            let [one, two, plain] = race(forces, count)?;
            println!(
                "{name}, {count} particles: {one:.0} ns each, {two:.0} on two threads; every pair's gravity {plain:.0}"
            );
        }
    }
    Ok(())
}
