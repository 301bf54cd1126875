//! Each fluid method at two sizes and on two threads, and smoke beside plain loops of the same method.

#[path = "../../tests/src/reference/smoke/air/mod.rs"]
mod air;

use std::time::Instant;

use sinew_runtime::jobs::{CallingThread, Executor, Memory, Pool};
use sinew_runtime::{CrowdDef, Pack, PackBuffer, SurfaceVertex, World, WorldDef};
use sinew_tools::profile::FRAME_SECONDS;
use sinew_tools::{bake, rig};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Real = f32;

/// Every run takes so many frames in turn, so that all meet the machine in the same state.
const TURN: usize = 10;
const TURNS: usize = 12;

/// In milliseconds: the median turn's frame on one thread, on two, and of the rival, and then making the surface.
struct Times([f64; 4]);

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

/// Runs the fluid of a rig file in two worlds, and prints what it takes.
fn race(name: &str, text: &str, mut rival: impl FnMut()) -> Result<Times> {
    let rig = rig::parse(text, &Default::default())?;
    let bytes = bake::bake(&rig.character, &rig.options)?.bytes;
    let pack = Pack::open(&bytes)?;
    let crowds = [CrowdDef::new(&pack, 1)];
    let mut def = WorldDef::new(&crowds);
    def.max_workers = 2;
    let size: usize = World::memory_size(&def)?;
    let (mut first, mut second, mut pool) = (Memory::new(size)?, Memory::new(size)?, Pool::new(2)?);
    let mut worlds = [World::new(&def, &mut first)?, World::new(&def, &mut second)?];
    let (id, mut output) = (worlds[0].spawn(0)?, PackBuffer::zeroed(worlds[0].output_size()));
    worlds[1].spawn(0)?;
    let (mut vertices, mut triangles) = (vec![SurfaceVertex::default(); 1 << 20], vec![[0; 3]; 1 << 21]);
    let mut times: [Vec<f64>; 4] = Default::default();
    for _ in 0..TURNS {
        let executors: [&mut dyn Executor; 2] = [&mut CallingThread, &mut pool];
        for ((world, executor), times) in worlds.iter_mut().zip(executors).zip(&mut times) {
            times.push(
                timed(
                    || Ok((0..TURN).try_for_each(|_| world.update(FRAME_SECONDS, &mut output, executor))?),
                )? / TURN as f64,
            );
        }
        let start = Instant::now();
        (0..TURN).for_each(|_| rival());
        times[2].push(start.elapsed().as_secs_f64() * 1e3 / TURN as f64);
        times[3]
            .push(timed(|| Ok(worlds[0].fluid_surface(id, 0, &mut vertices, &mut triangles).map(drop)?))?);
    }
    let (status, times @ [one, two, _, surface]) =
        (worlds[0].fluid(id, 0)?.ok_or("it hasn't started")?, times.map(median));
    let (cells, megabytes) = (status.cells.iter().product::<u32>(), size as f64 / 1e6);
    println!(
        "{name}: {} particles, {cells} cells, {megabytes:.1} MB; {one:.2} ms a frame, {two:.2} on two threads; surface {surface:.2} ms",
        status.particles
    );
    Ok(Times(times))
}

/// A ball of smoke rises, in a tank that is 64 cells wide and high.
fn smoke(depth: f64) -> String {
    format!(
        "[fluids.smoke]\nmethod = 'smoke'\ncell_size = 0.05\ntank = {{ min = [0, 0, 0], max = [3.2, 3.2, {depth}] }}\n\
         fill = {{ shape = 'sphere', radius = 0.5, position = [1.6, 0.7, 1.6] }}"
    )
}

fn dam(method: &str, depth: f64) -> String {
    format!(
        "[fluids.water]\nmethod = '{method}'\ncell_size = 0.05\ntank = {{ min = [0, 0, 0], max = [3, 1.5, {depth}] }}\n\
         fill = {{ min = [0, 0, 0], max = [0.5, 1, {depth}] }}"
    )
}

fn main() -> Result<()> {
    let mut plain = air::Air::new(64);
    for cell in (0..64_usize.pow(3)).map(|it| [it % 64, it / 64 % 64, it / 4096]) {
        let place = glam::Vec3::from(cell.map(|it| it as f32 + 0.5)) - glam::vec3(32.0, 14.0, 32.0);
        let index: usize = plain.index(cell.map(|it| it + 1));
        plain.smoke[index] = f32::from(place.length() <= 10.0);
    }
    let step = || plain.step(FRAME_SECONDS as f32, 0.15 * 9.81 / 0.05, 0.5, 1.0);
    let Times([one, two, scalar, _]) = race("smoke", &smoke(3.2), step)?;
    println!(
        "  {:.1} times as fast as the plain loops, and {:.2} times again on two threads",
        scalar / one,
        one / two
    );
    let Times([large, ..]) = race("smoke, ten times as deep", &smoke(32.0), || ())?;
    println!("  {:.1} times the time", large / one);
    for method in ["pbf", "apic", "mpm"] {
        let Times([small, ..]) = race(method, &dam(method, 0.5), || ())?;
        let Times([large, ..]) = race(&format!("{method}, ten times as deep"), &dam(method, 5.0), || ())?;
        println!("  {:.1} times the time", large / small);
    }
    Ok(())
}
