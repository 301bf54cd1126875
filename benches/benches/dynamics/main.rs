//! Spring bones, cloth and flesh on running characters, beside a plain `glam` loop. Frames of all sides
//! alternate, so that a busy machine slows them alike.
//!
//! Sinew's time is that of a whole frame, less that of the same crowd with `dynamics` off.
//! Words after `--` choose among `springs`, `cloth`, `flesh`, `unused` and `integrators`.

mod plain;
mod plain_flesh;

use std::hint::black_box;
use std::time::Instant;

use glam::{Affine3A, Quat, Vec3, Vec3A};
use plain::{Plain, State};
use plain_flesh::PlainFlesh;
use sinew_benches::bake_scene;
use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{
    CharacterId, CrowdDef, Integrator, Kernels, Layer, LocalPose, Pack, PackBuffer, Playback, Transform,
    World, WorldDef,
};
use sinew_tools::Result;

const SECONDS: f64 = 1.0 / 60.0;
const ROUNDS: usize = 150;
/// Frames that aren't timed, in which the motion gets going.
const WARM_UP: usize = 30;

const RUNNER: &str = "sources = ['builtin:humanoid']\nmeshes = false\nclips.run = { loop = true }\n";
const COLLIDERS: &str = "
    colliders.belly = { shape = 'sphere', joint = 'Spine', radius = 0.2 }
    colliders.chest = { shape = 'capsule', joint = 'Spine1', to = 'Neck', radius = 0.17 }\n";
/// An arm stands in for a tail, and ten fingers for strands of hair.
const TAIL: &str = "[springs.tail]\nfrom = 'LeftShoulder'\nto = 'LeftHandMiddle1'\ncolliders = '*'\n";
const HAIR: &str = "[springs.hair]\nfrom = '*Hand*1'\ncolliders = '*'\n";
const CAPE: &str = include_str!("../../scenes/cape.toml");
const BELLY: &str = include_str!("../../scenes/belly.toml");

/// Where a character is in its clip, in frames. Neighbours are far apart.
fn phase(character: usize) -> usize {
    character * 17
}

fn place(frame: usize) -> Affine3A {
    Affine3A::from_translation(Vec3::Z * (4.0 * SECONDS * frame as f64) as f32)
}

struct Runners<'w, 'a> {
    world: &'w mut World<'a>,
    ids: Vec<CharacterId>,
    output: PackBuffer,
}

impl Runners<'_, '_> {
    /// Gives the nanoseconds for each character.
    fn frame(&mut self, frame: usize) -> Result<f64> {
        self.ids.iter().try_for_each(|&id| self.world.set_transform(id, place(frame)))?;
        let start = Instant::now();
        self.world.update(SECONDS, &mut self.output, &mut CallingThread)?;
        Ok(start.elapsed().as_nanos() as f64 / self.ids.len() as f64)
    }
}

fn with_runners<R>(
    pack: &Pack,
    count: usize,
    dynamics: bool,
    body: impl FnOnce(&mut Runners) -> Result<R>,
) -> Result<R> {
    let mut crowds = [CrowdDef::new(pack, count as u32)];
    crowds[0].dynamics = dynamics;
    let def = WorldDef::new(&crowds);
    let mut memory = Memory::new(World::memory_size(&def)?).expect("memory");
    let mut world = World::new(&def, &mut memory)?;
    let (run, mut ids) = (pack.find_clip("run").expect("a run"), Vec::new());
    for character in 0..count {
        ids.push(world.spawn(0)?);
        world.set_layers(
            ids[character],
            &[Layer::blend(run, 1.0).at_time(SECONDS * (phase(character) as f64 - 1.0))],
        )?;
    }
    body(&mut Runners { output: PackBuffer::zeroed(world.output_size()), world: &mut world, ids })
}

/// The fastest frame of each of `N` sides.
fn race<const N: usize>(mut frame: impl FnMut(usize) -> Result<[f64; N]>) -> Result<[f64; N]> {
    (0..WARM_UP + ROUNDS).try_fold([f64::INFINITY; N], |best, index| {
        let times: [f64; N] = frame(index)?;
        Ok(if index < WARM_UP { best } else { std::array::from_fn(|side| best[side].min(times[side])) })
    })
}

/// One cycle of the run, a pose for each frame.
fn poses(pack: &Pack) -> Result<Vec<Vec<Transform>>> {
    let (skeleton, clip) =
        (pack.skeleton(), pack.find_clip("run").and_then(|it| pack.clip(it)).expect("a run"));
    let pose = |frame: usize| {
        let mut pose = LocalPose::new(skeleton);
        Kernels::new(skeleton).sample(clip, SECONDS * frame as f64, Playback::Loop, &mut pose)?;
        (0..skeleton.joint_count()).map(|joint| Ok(pose.joint(skeleton, joint)?)).collect()
    };
    (0..(clip.duration() / SECONDS).round() as usize).map(pose).collect()
}

/// The plain loop of a pack's first simulation. It takes a character and a frame, and gives that character's points.
type PlainLoop<'p> = Box<dyn FnMut(usize, usize, &mut dyn FnMut(&[Vec3A])) + 'p>;

fn plain_loop<'p>(pack: &'p Pack, count: usize) -> Result<PlainLoop<'p>> {
    let poses: Vec<Vec<Transform>> = poses(pack)?;
    let Some(lattice) = pack.simulation(0).and_then(|it| it.lattice()) else {
        let (mut plain, mut states) = (Plain::new(pack), vec![State::default(); count]);
        let mut turned = vec![Quat::IDENTITY; pack.skeleton().joint_count()];
        return Ok(Box::new(move |character, frame, see| {
            let (pose, state) = (&poses[(frame + phase(character)) % poses.len()], &mut states[character]);
            plain.frame(state, pose, place(frame), SECONDS as f32, black_box(&mut turned));
            see(&state.positions);
        }));
    };
    let model = |pose: &Vec<Transform>| {
        pack.skeleton().joints().zip(pose).fold(Vec::new(), |mut model: Vec<Affine3A>, (joint, local)| {
            let local =
                Affine3A::from_scale_rotation_translation(local.scale, local.rotation, local.translation);
            model.push(joint.parent.map_or(local, |parent| model[parent] * local));
            model
        })
    };
    let models: Vec<Vec<Affine3A>> = poses.iter().map(model).collect();
    let (mut plain, mut states) = (PlainFlesh::new(lattice), vec![plain_flesh::State::default(); count]);
    Ok(Box::new(move |character, frame, see| {
        let (model, state) = (&models[(frame + phase(character)) % models.len()], &mut states[character]);
        plain.frame(state, model, place(frame), SECONDS as f32);
        see(&state.positions);
    }))
}

fn beside_glam(name: &str, text: &str, count: usize) -> Result<()> {
    let bytes: PackBuffer = bake_scene(text)?;
    let pack = Pack::open(&bytes).expect("a pack");
    let mut plain: PlainLoop = plain_loop(&pack, count)?;
    let [on, off, theirs] = with_runners(&pack, count, true, |on| {
        with_runners(&pack, count, false, |off| {
            race(|frame| {
                let times: [f64; 2] = [on.frame(frame)?, off.frame(frame)?];
                let (ours, start) = (on.world.simulated_points(on.ids[0], 0)?, Instant::now());
                for character in 0..count {
                    plain(character, frame, &mut |theirs| {
                        let gaps = ours.iter().zip(theirs).map(|(&ours, &theirs)| {
                            place(frame).transform_point3a(ours.into()).distance(theirs)
                        });
                        assert!(
                            (character, frame) != (0, 8) || gaps.sum::<f32>() < 0.002 * theirs.len() as f32,
                            "the sides differ"
                        );
                    });
                }
                Ok([times[0], times[1], start.elapsed().as_nanos() as f64 / count as f64])
            })
        })
    })?;
    let ours: f64 = on - off;
    println!(
        "{name}, {count} characters: {ours:.0} ns each, glam {theirs:.0} ns: {:.2} times as fast",
        theirs / ours
    );
    Ok(())
}

/// The fastest frames of two crowds.
fn pair(count: usize, [(first, its_on), (second, other_on)]: [(&str, bool); 2]) -> Result<[f64; 2]> {
    let (first, second) = (bake_scene(first)?, bake_scene(second)?);
    with_runners(&Pack::open(&first).expect("a pack"), count, its_on, |first| {
        with_runners(&Pack::open(&second).expect("a pack"), count, other_on, |second| {
            race(|frame| Ok([first.frame(frame)?, second.frame(frame)?]))
        })
    })
}

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().filter(|word| word.chars().all(char::is_alphabetic)).collect();
    let wants = |name: &str| words.is_empty() || words.iter().any(|word| word == name);
    let [tail, hair] = [TAIL, HAIR].map(|springs| [RUNNER, COLLIDERS, springs].concat());
    if wants("springs") {
        beside_glam("a tail of 5 bones", &tail, 1000)?;
        beside_glam("10 strands of 4 bones", &hair, 1000)?;
    }
    if wants("cloth") {
        // The plain loop lets a cloth pass through itself.
        let open: String = CAPE.replace("[cloth.cape]", "[cloth.cape]\nself_collision = false");
        for count in [128, 1] {
            beside_glam("a cape of 192 points", &open, count)?;
            let [with, without] = pair(count, [(CAPE, true), (&open, true)])?;
            println!(
                "  its whole frame with self-collision: {with:.0} ns, {:.2} times as long",
                with / without
            );
        }
    }
    if wants("flesh") {
        for (tetrahedra, count) in [(300, 1000), (300, 1), (3000, 100)] {
            let text: String = format!("{BELLY}tetrahedra = {tetrahedra}");
            beside_glam(&format!("a belly of about {tetrahedra} tetrahedra"), &text, count)?;
        }
    }
    if wants("unused") {
        let [without, off] = pair(2000, [(RUNNER, true), (&tail, false)])?;
        println!("a whole frame: {without:.0} ns a character with no simulations, {off:.0} ns with them off");
    }
    for integrator in Integrator::ALL.iter().filter(|_| wants("integrators")) {
        let text: String = format!("{hair}integrator = '{}'", integrator.name());
        let [on, off] = pair(500, [(&text, true), (&text, false)])?;
        println!("10 strands of 4 bones by {}: {:.0} ns each", integrator.name(), on - off);
    }
    Ok(())
}
