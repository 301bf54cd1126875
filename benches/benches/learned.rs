//! A learned deformer: how much of a non-linear truth it recovers, and what it costs a character.
//!
//! The truth is dual quaternion skinning, with upper arms and thighs that bulge as their limbs bend.

use std::f64::consts::PI;
use std::hint::black_box;
use std::time::Instant;

use glam::DVec3;
use sinew_benches::corpus_data;
use sinew_runtime::{
    Deformer, Kernels, LocalPose, Matrix3x4, Pack, Playback, Row, VertexLayout, VertexStream,
};
use sinew_tools::Result;
use sinew_tools::bake::bake;
use sinew_tools::profile::{ProfileOptions, with_scene};
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::rigging::{LearnOptions, PoseOptions, Poser, learn, random_poses};
use sinew_tools::source::{Character, Curve, Delta, Morph, Pose, Shape, Skinning};

const CHARACTERS: u32 = 10_000;
const ROUNDS: usize = 40;

/// A source, the clip to play, and its elbows and knees.
type Subject = (&'static str, &'static str, [&'static str; 4]);

const BUILT_IN: Subject =
    ("builtin:humanoid", "walk", ["LeftForeArm", "RightForeArm", "LeftLeg", "RightLeg"]);
const QUATERNIUS: Subject = (
    "gltf/AnimationLibrary_Godot_Standard.gltf",
    "Walk_Loop",
    ["DEF-forearm.L", "DEF-forearm.R", "DEF-shin.L", "DEF-shin.R"],
);

/// Adds a morph that makes the middle of the bone above `joint` 30% thicker.
fn add_muscle(character: &mut Character, joint: usize) {
    let curve: usize = character.add_curve(Curve::new(format!("muscle{joint}"), 0.0));
    let above: Option<usize> = character.skeleton.joints[joint].parent;
    for mesh in &mut character.meshes {
        let place = |joint: Option<usize>| mesh.skin.iter().position(|bound| bound.joint == joint);
        let Some((upper, lower)) = place(above).zip(place(Some(joint))) else { continue };
        let [from, to] = [upper, lower].map(|it| mesh.skin[it].inverse_bind.inverse().translation);
        let deltas =
            mesh.positions.iter().zip(&mesh.influences).zip(0..).filter_map(|((&at, all), vertex)| {
                let along: f64 = ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
                let size: f64 =
                    0.3 * all.iter().find(|it| it.joint == upper)?.weight * (PI * along).sin().powi(2);
                Some(Delta { vertex, position: (at - from.lerp(to, along)) * size, ..Delta::default() })
            });
        let shapes = vec![Shape { weight: 1.0, deltas: deltas.collect() }];
        mesh.morphs.push(Morph { curve, shapes });
    }
}

fn true_shapes(character: &Character, hinges: &[usize], poses: &[Pose]) -> Result<Vec<Vec<DVec3>>> {
    let mut truth: Character = character.clone();
    truth.meshes.iter_mut().for_each(|mesh| mesh.skinning = Skinning::DualQuaternion);
    hinges.iter().for_each(|&joint| add_muscle(&mut truth, joint));
    let poser = Poser::new(&truth)?;
    let shape = |pose: &Pose| {
        let bend =
            |&it: &usize| pose.joints[it].rotation.angle_between(character.skeleton.joints[it].rest.rotation);
        let flexed = hinges.iter().map(|joint| ((bend(joint) - 0.3) / 1.5).clamp(0.0, 1.0));
        let curves = pose.curves.iter().copied().chain(flexed.map(|t| t * t * (3.0 - 2.0 * t)));
        poser.vertices(&Pose { joints: pose.joints.clone(), curves: curves.collect() })
    };
    poses.iter().map(shape).collect()
}

fn examples(character: &Character, seed: u64) -> Result<Vec<Pose>> {
    let options = PoseOptions { seed, ..Default::default() };
    let clip = random_poses(character, &options)?;
    Ok((0..options.count)
        .map(|frame| clip.sample(&character.skeleton, frame as f64 / options.rate))
        .collect())
}

/// The seconds that morphing and skinning all the meshes take, at best.
fn deforming(pack: &Pack) -> Result<f64> {
    let (kernels, mut pose) = (Kernels::new(pack.skeleton()), LocalPose::new(pack.skeleton()));
    pack.clip(0).map(|clip| kernels.sample(clip, 0.3, Playback::Loop, &mut pose)).transpose()?;
    kernels.drive(pack, &mut pose)?;
    let mut model = vec![Matrix3x4::IDENTITY; pack.skeleton().joint_count()];
    kernels.local_to_model(&pose, &mut model)?;
    let (layout, mut total) = (VertexLayout::default(), 0.0);
    for mesh in pack.meshes() {
        let (deformer, mut best) = (Deformer::new(mesh), f64::INFINITY);
        let mut scratch = vec![Row::default(); deformer.scratch_rows()];
        let mut bytes = vec![0; layout.size(mesh.vertex_count())];
        for _ in 0..10 * ROUNDS {
            let start = Instant::now();
            let posed = deformer.pose(&model, pose.curves(pack.skeleton())?, &mut scratch)?;
            posed.write(&mut [VertexStream { bytes: black_box(&mut bytes), layout }])?;
            best = best.min(start.elapsed().as_secs_f64());
        }
        total += best;
    }
    Ok(total)
}

/// The fastest of alternating frames, in nanoseconds a character.
fn crowds([plain, learned]: &[Pack; 2]) -> Result<[f64; 2]> {
    let (mut options, mut best) = (ProfileOptions::default(), [f64::INFINITY; 2]);
    (options.characters, options.clips) = (CHARACTERS, vec![0]);
    with_scene(plain, &options, |plain| {
        with_scene(learned, &options, |learned| {
            for _ in 0..ROUNDS {
                best = [best[0].min(plain.timed_frame()?), best[1].min(learned.timed_frame()?)];
            }
            Ok(best.map(|seconds| seconds * 1e9 / f64::from(CHARACTERS)))
        })
    })
}

fn measure((source, clip, hinges): Subject, budgets: &[usize]) -> Result<()> {
    let mut options = RigOptions::default();
    options.source_dir = corpus_data();
    let mut character: Character = rig::parse(&format!("sources = [{source:?}]"), &options)?.character;
    let hinges: [usize; 4] = hinges.map(|name| character.skeleton.find_joint(name).expect("a joint"));
    let poses: Vec<Pose> = examples(&character, 0)?;
    let shapes: Vec<Vec<DVec3>> = true_shapes(&character, &hinges, &poses)?;
    character.clips.retain(|it| it.name == clip);
    println!("{source}: {} vertices, {} examples", shapes[0].len(), poses.len());
    for &morphs in budgets {
        let (mut options, start) = (LearnOptions::default(), Instant::now());
        options.morphs = morphs;
        let learned = learn(&character, &poses, &shapes, &options, &|_, _| ())?;
        let (deformer, seconds) = (&learned.deformer, start.elapsed().as_secs_f64());
        let mut corrected: Character = character.clone();
        deformer.add_to(&mut corrected, "learned")?;
        let bytes =
            [bake(&character, &Default::default())?.bytes, bake(&corrected, &Default::default())?.bytes];
        let packs: [Pack; 2] = bytes.each_ref().map(|bytes| Pack::open(bytes).expect("a pack"));
        let [without, with] = crowds(&packs)?;
        println!(
            "  {} morphs, {} networks, {} multiplications, {} deltas, learned in {seconds:.1} s",
            deformer.morph_count(),
            deformer.network_count(),
            deformer.multiplications(),
            deformer.delta_count()
        );
        let [before, after] = [learned.unseen.before[0], learned.unseen.after[0]].map(|metres| 1e3 * metres);
        let removed: f64 = 100.0 * learned.unseen.removed();
        println!("    unseen poses: {before:.2} mm RMS to {after:.2} mm, {removed:.1}% removed");
        println!("    weights: {:.0} ns a character, on top of {without:.0} ns", with - without);
        let [without, with] = [1e6 * deforming(&packs[0])?, 1e6 * deforming(&packs[1])?];
        println!("    morphs on the CPU: {:.1} µs a character, on top of {without:.1} µs", with - without);
    }
    Ok(())
}

/// Numbers after `--` are the most morphs to try.
fn main() -> Result<()> {
    let mut budgets: Vec<usize> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    budgets.extend(budgets.is_empty().then_some(LearnOptions::default().morphs));
    measure(BUILT_IN, &budgets)?;
    if corpus_data().is_none() {
        eprintln!("SINEW_CORPUS is not set: leaving out the Quaternius humanoid");
        return Ok(());
    }
    measure(QUATERNIUS, &budgets)
}
