//! What IK adds to a frame, beside the baseline's `play`, and each iterative solver on a ten-joint chain.
//! Each time is the best of many rounds, so that a busy machine matters little.

use std::time::Instant;

use glam::{Affine3A, DQuat, DVec3, Vec3};
use sinew_benches::{Baseline, SceneKind, Subject};
use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{
    CharacterId, CrowdDef, FootPlacement, GroundHit, IkResult, IkTarget, Layer, Pack, PackBuffer, World,
    WorldDef,
};
use sinew_tools::Result;
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::edit::{ContactOptions, find_contacts};
use sinew_tools::profile::{FRAME_SECONDS, Random};
use sinew_tools::source::ik::{Feet, IkMethod, Leg, Solver};
use sinew_tools::source::{Character, Joint, Skeleton, Transform};

const CHARACTERS: u32 = 10_000;
const CHAINS: u32 = 1024;
const ROUNDS: usize = 60;

/// A crowd with its memory, which lives as long as the benchmark.
struct Crowd {
    world: World<'static>,
    ids: Vec<CharacterId>,
    output: PackBuffer,
    best: f64,
}

impl Crowd {
    fn new(character: &Character, count: u32, clip: Option<usize>) -> Result<Self> {
        let bytes: &PackBuffer = Box::leak(Box::new(bake(character, &BakeOptions::default())?.bytes));
        let mut crowds = [CrowdDef::new(Box::leak(Box::new(Pack::open(bytes).expect("a pack"))), count)];
        (crowds[0].max_layers, crowds[0].max_grounded) = (1, count);
        let def = WorldDef::new(&crowds);
        let memory: &mut Memory =
            Box::leak(Box::new(Memory::new(World::memory_size(&def)?).expect("memory")));
        let mut world = World::new(&def, memory)?;
        let ids: Vec<CharacterId> = (0..count).map(|_| world.spawn(0)).collect::<Result<_, _>>()?;
        for &id in &ids {
            world.set_layers(
                id,
                clip.map(|clip| Layer::blend(clip, 1.0).at_time(0.137 * id.slot() as f64)).as_slice(),
            )?;
        }
        Ok(Self { output: PackBuffer::zeroed(world.output_size()), world, ids, best: f64::INFINITY })
    }

    /// Times one frame. The host's part is as cheap as it can be: one slope for all.
    fn frame(&mut self) -> Result<()> {
        let start = Instant::now();
        if self.world.foot(self.ids[0], 0).is_ok() {
            self.world.advance(FRAME_SECONDS, &mut CallingThread)?;
            let ground = self.world.query_ground(&mut CallingThread)?;
            for (query, hit) in ground.queries.iter().zip(ground.hits) {
                *hit = GroundHit {
                    normal: [-0.2, 0.98, 0.0],
                    distance: query.origin[1] - 0.2 * query.origin[0],
                };
            }
            self.world.evaluate(&mut self.output, &mut CallingThread)?;
        } else {
            self.world.update(FRAME_SECONDS, &mut self.output, &mut CallingThread)?;
        }
        self.best = self.best.min(start.elapsed().as_nanos() as f64 / self.ids.len() as f64);
        Ok(())
    }
}

fn humanoids() -> Result<()> {
    let (subject, random) = (Subject::load(), &mut Random(1));
    let (mut plain, walk) = (subject.source.clone(), Some(subject.gaits[0]));
    plain.meshes.clear();
    let joint = |name: &str| plain.skeleton.find_joint(name).expect("a joint");
    let legs =
        ["Left", "Right"].map(|side| ["UpLeg", "Leg", "Foot"].map(|part| joint(&format!("{side}{part}"))));

    let mut solved: Character = plain.clone();
    solved
        .ik
        .solvers
        .extend([0, 1].map(|leg| Solver::new(format!("leg {leg}"), IkMethod::TwoBone, &legs[leg])));
    solved.ik.solvers.push(Solver::new("look", IkMethod::Aim, &[joint("Head")]));
    let mut grounded: Character = plain.clone();
    grounded.ik.feet = Some(Feet::new(legs.map(|leg| Leg::new(leg, Some(leg[2] + 1))).into()));
    let clip = &mut grounded.clips[subject.gaits[0]];
    clip.motion.contacts =
        find_contacts(&plain.skeleton, clip, &legs.map(|leg| leg[2]), &ContactOptions::default());

    let mut crowds: Vec<Crowd> = [&plain, &solved, &solved, &grounded]
        .map(|it| Crowd::new(it, CHARACTERS, walk))
        .into_iter()
        .collect::<Result<_>>()?;
    for id in crowds[0].ids.clone() {
        let [left, right, x] = [(); 3].map(|()| random.between(0.02, 0.12) as f32);
        let targets = [
            IkTarget::offset(Vec3::Y * left),
            IkTarget::offset(Vec3::Y * right),
            IkTarget::model(Vec3::new(20.0 * x, 1.5, 3.0)),
        ];
        crowds[2].world.set_ik_targets(&[id], &targets)?;
        crowds[3].world.set_foot_placement(id, FootPlacement::FULL)?;
        crowds[3].world.set_transform(id, Affine3A::from_translation(Vec3::Z * id.slot() as f32 * 0.01))?;
    }
    let (mut baseline, mut play) =
        (Baseline::new(&subject, SceneKind::Play, CHARACTERS as usize), f64::INFINITY);
    for _ in 0..ROUNDS {
        crowds.iter_mut().try_for_each(Crowd::frame)?;
        let start = Instant::now();
        baseline.update(FRAME_SECONDS as f32);
        play = play.min(start.elapsed().as_nanos() as f64 / f64::from(CHARACTERS));
    }
    println!(
        "A walk takes {:.0} ns a character, and the baseline's play {play:.0} ns. To that walk,",
        crowds[0].best
    );
    for (crowd, name) in
        crowds[1..].iter().zip(["three solvers at weight 0", "two legs and an aim", "two feet on the ground"])
    {
        let added: f64 = crowd.best - crowds[0].best;
        println!("  {name} add {added:.0} ns: {:.3} of the baseline", added / play);
    }
    Ok(())
}

fn direction(random: &mut Random) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| random.between(-1.0, 1.0))).normalize()
}

/// Ten joints and nine bones, a metre in all, that curl a little.
fn chain(method: IkMethod, finish: bool) -> Character {
    let rest = Transform {
        translation: DVec3::Y / 9.0,
        rotation: DQuat::from_rotation_x(0.15),
        ..Transform::IDENTITY
    };
    let joint = |index: usize| {
        Joint::new(
            index.to_string(),
            index.checked_sub(1),
            if index == 0 { Transform::IDENTITY } else { rest },
        )
    };
    let mut character = Character::new(Skeleton::new((0..10).map(joint).collect()));
    let mut solver = Solver::new("chain", method, &Vec::from_iter(0..10));
    (solver.finish, solver.iterations) = (finish, if finish { solver.iterations } else { 200 });
    character.ik.solvers.push(solver);
    character
}

/// Iterations, time, error beyond the least possible, and arrivals, for targets between two distances.
fn row(character: &Character, [near, far]: [f64; 2]) -> Result<String> {
    let (mut idle, mut crowd, random) =
        (Crowd::new(character, CHAINS, None)?, Crowd::new(character, CHAINS, None)?, &mut Random(2));
    let targets: Vec<DVec3> = (0..CHAINS).map(|_| direction(random) * random.between(near, far)).collect();
    crowd.world.set_ik_targets(
        &crowd.ids,
        &Vec::from_iter(targets.iter().map(|target| IkTarget::model(target.as_vec3()))),
    )?;
    (0..ROUNDS).try_for_each(|_| idle.frame().and(crowd.frame()))?;
    let results: Vec<IkResult> =
        crowd.ids.iter().map(|&id| Ok(crowd.world.ik_results(id)?[0])).collect::<Result<_>>()?;
    let mean = |of: &dyn Fn(&IkResult, &DVec3) -> f64| {
        results.iter().zip(&targets).map(|(result, target)| of(result, target)).sum::<f64>()
            / f64::from(CHAINS)
    };
    Ok(format!(
        "{:.1} | {:.0} | {:.3} | {:.1}%",
        mean(&|result, _| result.iterations.into()),
        crowd.best - idle.best,
        mean(&|result, target| 1e3 * (f64::from(result.distance) - (target.length() - 1.0).max(0.0)).abs()),
        mean(&|result, _| 100.0 * f64::from(result.arrived())),
    ))
}

fn main() -> Result<()> {
    humanoids()?;
    println!(
        "\n| Targets | Solver | Iterations | ns a chain | Error, mm | Arrived |\n|---|---|---|---|---|---|"
    );
    for (name, distances, finishes) in
        [("Reachable", [0.1, 1.0], &[true, false][..]), ("Unreachable", [1.05, 2.0], &[true])]
    {
        for (&finish, method) in
            finishes.iter().flat_map(|finish| IkMethod::ALL[2..].iter().map(move |&method| (finish, method)))
        {
            let note: &str = if finish { "" } else { ", `finish = false`" };
            println!("| {name} | `{}`{note} | {} |", method.name(), row(&chain(method, finish), distances)?);
        }
    }
    Ok(())
}
