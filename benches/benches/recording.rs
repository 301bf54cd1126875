//! What recording adds to a character's cost. Frames with and without it alternate, so that a busy machine slows both alike.

use std::time::Instant;

use sinew_benches::bake_scene;
use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{
    CharacterId, CrowdDef, FootPlacement, GroundHit, IkTarget, Pack, PackBuffer, ParameterKind, Play,
    RagdollMode, RootMotionMode, World, WorldDef,
};
use sinew_tools::Result;

const ROUNDS: usize = 3000;
const SCENES: [(&str, &str); 4] = [
    ("locomotion", include_str!("../scenes/locomotion.toml")),
    ("game", include_str!("../scenes/game.toml")),
    ("cape", include_str!("../scenes/cape.toml")),
    ("ragdoll", include_str!("../scenes/ragdoll.toml")),
];

fn world(pack: &'static Pack, count: u32, records: bool) -> Result<(World<'static>, Vec<CharacterId>)> {
    let mut crowds = [if pack.graph().is_some() { CrowdDef::with_graph } else { CrowdDef::new }(pack, count)];
    let falls: bool = pack.has_ragdoll() && pack.ik().feet().len() == 0;
    (crowds[0].root_motion, crowds[0].max_grounded) = (RootMotionMode::Apply, count);
    crowds[0].max_ragdolls = if falls { count } else { 0 };
    let mut def = WorldDef::new(&crowds);
    def.max_recorded = if records { count } else { 0 };
    let memory: &mut Memory = Box::leak(Box::new(Memory::new(World::memory_size(&def)?).expect("memory")));
    let mut world = World::new(&def, memory)?;
    let ids: Vec<CharacterId> = (0..count).map(|_| world.spawn(0)).collect::<Result<_, _>>()?;
    for (index, &id) in ids.iter().enumerate() {
        world.set_recorded(id, records)?;
        world.set_transform(id, glam::Affine3A::from_translation(glam::Vec3::X * 3.0 * index as f32))?;
        (pack.ik().feet().len() > 0)
            .then(|| world.set_foot_placement(id, FootPlacement::FULL))
            .transpose()?;
        falls.then(|| world.set_ragdoll(id, RagdollMode::Powered)).transpose()?;
    }
    Ok((world, ids))
}

/// Sets every float and every IK target in every frame, and plays a clip in a slot once a second.
fn frame(world: &mut World, ids: &[CharacterId], round: usize, output: &mut [u8]) -> Result<()> {
    let (pack, share) = (world.pack(0)?, 0.5 + 0.5 * (round as f32 / 50.0).sin());
    let parameters = pack.graph().into_iter().flat_map(|graph| graph.parameters()).enumerate();
    for (index, it) in parameters.filter(|it| it.1.kind == ParameterKind::Float) {
        world.set_parameters(ids, index, &[it.range[0] + share * (it.range[1] - it.range[0])])?;
    }
    for (index, &id) in ids.iter().enumerate() {
        for effector in 0..pack.ik().effectors().len() {
            world.set_ik_target(id, effector, IkTarget::offset(glam::Vec3::Y * 0.1 * share))?;
        }
        if (round + index).is_multiple_of(60)
            && pack.graph().is_some_and(|graph| graph.slot_names().len() > 0)
        {
            world.play(id, 0, &Play::new(0))?;
        }
    }
    if pack.ik().feet().len() == 0 {
        return Ok(world.update(1.0 / 60.0, output, &mut CallingThread)?);
    }
    world.advance(1.0 / 60.0, &mut CallingThread)?;
    let rays = world.query_ground(&mut CallingThread)?;
    for (ray, hit) in rays.queries.iter().zip(rays.hits) {
        *hit = GroundHit { normal: [0.0, 1.0, 0.0], distance: ray.origin[1] };
    }
    Ok(world.evaluate(output, &mut CallingThread)?)
}

fn main() -> Result<()> {
    for (name, text) in SCENES {
        let bytes: &PackBuffer = Box::leak(Box::new(bake_scene(text)?));
        let pack: &Pack = Box::leak(Box::new(Pack::open(bytes).expect("a pack")));
        for count in [1, 64] {
            let mut sides = [world(pack, count, false)?, world(pack, count, true)?];
            let mut output = PackBuffer::zeroed(sides[0].0.output_size());
            let (mut rounds, mut sizes) = (Vec::<[f64; 2]>::new(), Vec::<usize>::new());
            for round in 0..ROUNDS {
                let mut times: [f64; 2] = [0.0; 2];
                for side in [round % 2, 1 - round % 2] {
                    let ((world, ids), start) = (&mut sides[side], Instant::now());
                    frame(world, ids, round, &mut output)?;
                    times[side] = start.elapsed().as_nanos() as f64 / f64::from(count);
                }
                rounds.push(times);
                sizes.extend([10, 70].contains(&round).then(|| sides[1].0.saved_recording_size()));
            }
            // Sums over a second, so that what is done only now and then counts.
            let sum = |second: &[[f64; 2]], side: usize| second.iter().map(|it| it[side]).sum::<f64>() / 60.0;
            let mut seconds =
                Vec::from_iter(rounds.chunks(60).map(|it| (sum(it, 1) / sum(it, 0) - 1.0, sum(it, 0))));
            seconds.sort_by(|a, b| a.0.total_cmp(&b.0));
            let ((share, own), rate) = (seconds[seconds.len() / 2], (sizes[1] - sizes[0]) / count as usize);
            println!(
                "{name}, {count} recorded: {own:.0} ns a character, and {:.1}% more; {rate} bytes a second",
                100.0 * share
            );
        }
    }
    Ok(())
}
