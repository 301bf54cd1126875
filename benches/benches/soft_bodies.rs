//! Soft bodies: the time and the memory of the cantilever as it grows, and of crashes on one thread and on two.
//!
//! Runs of all scenes alternate, and each frame's fastest counts, so that a busy machine slows them alike.

use std::time::Instant;

use glam::{Affine3A, Vec3};
use sinew_benches::bake_scene;
use sinew_runtime::jobs::{Memory, Pool};
use sinew_runtime::{CrowdDef, Obstacle, ObstacleShape, Pack, PackBuffer, World, WorldDef};
use sinew_tools::Result;

const CANTILEVER: &str = include_str!("../scenes/cantilever.toml");
const CRASH: &str = include_str!("../scenes/crash.toml");
const FRAMES: usize = 60;
const ROUNDS: usize = 5;

struct Case {
    name: &'static str,
    text: String,
    copies: u32,
    threads: u32,
}

/// The seconds of each frame, and the world's bytes.
fn run(case: &Case, pack: &Pack) -> Result<(Vec<f64>, usize)> {
    let crowds = [CrowdDef::new(pack, case.copies)];
    let mut def = WorldDef::new(&crowds);
    def.max_workers = case.threads;
    let bytes: usize = World::memory_size(&def)?;
    let (mut memory, mut pool) =
        (Memory::new(bytes).expect("memory"), Pool::new(case.threads as usize).expect("threads"));
    let mut world = World::new(&def, &mut memory)?;
    let planes = [([0.0; 3], [0.0, 1.0, 0.0]), ([4.0, 0.0, 0.0], [-1.0, 0.0, 0.0])];
    world.set_obstacles(
        planes.map(|(point, normal)| Obstacle::from(ObstacleShape::Plane { point, normal })),
    )?;
    for copy in 0..case.copies {
        let id = world.spawn(0)?;
        world.set_transform(id, Affine3A::from_translation(Vec3::Z * 10.0 * copy as f32))?;
    }
    let mut output = PackBuffer::zeroed(world.output_size());
    let frame = |_| {
        let start = Instant::now();
        world.update(1.0 / 60.0, &mut output, &mut pool)?;
        Ok(start.elapsed().as_secs_f64())
    };
    Ok(((0..FRAMES).map(frame).collect::<Result<_>>()?, bytes))
}

fn main() -> Result<()> {
    let more: String = CANTILEVER.replace("1600", "16000");
    let wider: String = more.replace("0.2, 0.2]", "0.2, 2]").replace("[0, 2, 1]", "[0, 2, 9]");
    let case = |name: &'static str, text: &str, copies: u32, threads: u32| Case {
        name,
        text: text.into(),
        copies,
        threads,
    };
    let cases: [Case; 7] = [
        case("the cantilever", CANTILEVER, 1, 1),
        case("ten times as wide", &wider, 1, 1),
        case("ten times as fine", &more, 1, 1),
        case("at a Poisson's ratio of 0.49", &CANTILEVER.replace("= 0.3", "= 0.49"), 1, 1),
        case("the crash", CRASH, 1, 1),
        case("ten crashes", CRASH, 10, 1),
        case("ten crashes on two threads", CRASH, 10, 2),
    ];
    let packs: Vec<PackBuffer> = cases.iter().map(|case| bake_scene(&case.text)).collect::<Result<_>>()?;
    let mut fastest: Vec<Vec<f64>> = vec![vec![f64::MAX; FRAMES]; cases.len()];
    for round in 1..=ROUNDS {
        for ((case, bytes), fastest) in cases.iter().zip(&packs).zip(&mut fastest) {
            let pack = Pack::open(bytes).expect("a pack");
            let (times, memory) = run(case, &pack)?;
            fastest.iter_mut().zip(times).for_each(|(best, time)| *best = best.min(time));
            let (body, mean) =
                (pack.simulation(0).expect("a body"), fastest.iter().sum::<f64>() / FRAMES as f64);
            let count: usize = body.tetrahedra().len() * case.copies as usize;
            if round == ROUNDS {
                println!(
                    "{}: {count} tetrahedra at {} steps a second. {:.0} µs a frame, {:.0} ns for each. {} KB, and a pack of {} KB",
                    case.name,
                    body.rate(),
                    mean * 1e6,
                    mean * 1e9 / count as f64,
                    memory / 1000,
                    bytes.len() / 1000
                );
            }
        }
    }
    Ok(())
}
