//! Learned deformers, held to a truth that the plain reference works out.

mod driver;
mod files;
mod poses;

use std::sync::LazyLock;

use glam::{DAffine3, DVec3};
use sinew_tests::fixture::random_vector;
use sinew_tests::reference::mesh::{deformed, dual_quaternion, linear};
use sinew_tools::builtin;
use sinew_tools::profile::Random;
use sinew_tools::rigging::{LearnOptions, Learned, PoseOptions, Poser, learn, random_poses};
use sinew_tools::source::{Character, Mesh, Pose};

fn drawn(character: &Character, count: usize, seed: u64) -> Vec<Pose> {
    let mut options = PoseOptions::default();
    (options.count, options.seed, options.angle) = (count, seed, Some(1.0));
    let clip = random_poses(character, &options).unwrap();
    (0..count).map(|frame| clip.sample(&character.skeleton, frame as f64 / options.rate)).collect()
}

/// Dual quaternions, with a left upper arm that swells as its elbow bends.
fn truth(character: &Character, pose: &Pose) -> Vec<DVec3> {
    let elbow: usize = character.skeleton.find_joint("LeftForeArm").unwrap();
    let flexed: f64 = (pose.joints[elbow].rotation * DVec3::X).z.max(0.0).powi(2);
    let middle: DVec3 = character.skeleton.rest_model()[elbow].translation - DVec3::X * 0.14;
    let mut mesh: Mesh = character.meshes[0].clone();
    for at in &mut mesh.positions {
        *at += (*at - middle).with_x(0.0) * (0.6 * flexed * (-at.distance_squared(middle) / 0.01).exp());
    }
    let model: Vec<DAffine3> = character.skeleton.local_to_model(&pose.joints);
    deformed(&mesh, &model, &pose.curves, dual_quaternion).iter().map(|vertex| vertex.position).collect()
}

fn examples(character: &Character, count: usize) -> (Vec<Pose>, Vec<Vec<DVec3>>) {
    let poses: Vec<Pose> = drawn(character, count, 1);
    let shapes: Vec<Vec<DVec3>> = poses.iter().map(|pose| truth(character, pose)).collect();
    (poses, shapes)
}

fn small(poses: &[Pose], shapes: &[Vec<DVec3>], seed: u64) -> sinew_tools::Result<Learned> {
    let mut options = LearnOptions::default();
    (options.morphs, options.seed) = (8, seed);
    learn(&builtin::character(), poses, shapes, &options, &|_, _| ())
}

static SMALL: LazyLock<Learned> = LazyLock::new(|| {
    let (poses, shapes) = examples(&builtin::character(), 48);
    small(&poses, &shapes, 0).unwrap()
});

#[test]
fn it_removes_four_fifths_of_the_gap_on_poses_that_it_never_saw() {
    let plain: Character = builtin::character();
    let (poses, shapes) = examples(&plain, 400);
    let learned: Learned = learn(&plain, &poses, &shapes, &LearnOptions::default(), &|_, _| ()).unwrap();
    let mut corrected: Character = plain.clone();
    learned.deformer.add_to(&mut corrected, "learned").unwrap();

    let (poser, mut squares) = (Poser::new(&corrected).unwrap(), [0.0; 2]);
    for mut pose in drawn(&plain, 40, 2).into_iter().skip(1) {
        let skinned = deformed(&plain.meshes[0], &plain.skeleton.local_to_model(&pose.joints), &[], linear);
        let wanted: Vec<DVec3> = truth(&plain, &pose);
        pose.curves = corrected.skeleton.rest_pose().curves;
        for ((wanted, before), after) in wanted.iter().zip(skinned).zip(poser.vertices(&pose).unwrap()) {
            squares[0] += wanted.distance_squared(before.position);
            squares[1] += wanted.distance_squared(after);
        }
    }
    let removed: f64 = 1.0 - (squares[1] / squares[0]).sqrt();
    println!("{removed} removed; reported {:?}", learned.unseen);
    assert!(
        removed >= 0.8 && (learned.unseen.removed() - removed).abs() < 0.03 && learned.warnings.is_empty()
    );
    assert_eq!(learned.seen.examples + learned.unseen.examples, 400);
}

#[test]
fn a_seed_gives_one_result_on_any_number_of_threads() {
    let (poses, shapes) = examples(&builtin::character(), 48);
    let on = |threads: usize, seed: u64| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| small(&poses, &shapes, seed).unwrap())
    };
    let alone: Learned = on(1, 0);
    assert!(alone == on(3, 0) && alone != on(1, 1) && alone.deformer.morph_count() <= 8);
}

#[test]
fn the_unseen_examples_play_no_part() {
    let (poses, mut shapes) = examples(&builtin::character(), 48);
    shapes.iter_mut().skip(4).step_by(8).flatten().for_each(|vertex| vertex.x += 0.01);
    let learned: Learned = small(&poses, &shapes, 0).unwrap();
    assert!(learned.deformer == SMALL.deformer && learned.unseen.after[0] > 0.009);
    assert!(learned.warnings[0].to_string().contains("too few examples"));
}

#[test]
fn bad_examples_are_refused() {
    type Change = fn(&mut Vec<Pose>, &mut Vec<Vec<DVec3>>);
    let cases: [(Change, &str); 8] = [
        (|poses, shapes| _ = (poses.drain(5..), shapes.drain(5..)), "5 examples, and it takes at least 20"),
        (|_, shapes| shapes.truncate(23), "24 poses, but 23 shapes"),
        (|_, shapes| shapes[7].truncate(9), "shape 7: it has 9 vertices"),
        (|_, shapes| shapes[2][3].y = f64::NAN, "shape 2: vertex 3 is NaN"),
        (|poses, _| poses[6].joints[1].scale.x = f64::NAN, "pose 6"),
        (|_, shapes| shapes.iter_mut().flatten().for_each(|at| *at *= 100.0), "check their unit"),
        (
            |poses, shapes| (*poses, *shapes) = (vec![poses[1].clone(); 24], vec![shapes[1].clone(); 24]),
            "no joint turns",
        ),
        (
            |poses, shapes| {
                let character: Character = builtin::character();
                let poser = Poser::new(&character).unwrap();
                *shapes = poses.iter().map(|pose| poser.vertices(pose).unwrap()).collect();
            },
            "nothing to learn",
        ),
    ];
    let whole = examples(&builtin::character(), 24);
    for (change, words) in cases {
        let (mut poses, mut shapes) = whole.clone();
        change(&mut poses, &mut shapes);
        let message: String = small(&poses, &shapes, 0).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn noise_is_not_learned() {
    let (character, random) = (builtin::character(), &mut Random(3));
    let (poses, mut shapes) = examples(&character, 48);
    shapes.iter_mut().flatten().for_each(|vertex| *vertex += random_vector(random, 0.01));
    match learn(&character, &poses, &shapes, &LearnOptions::default(), &|_, _| ()) {
        Ok(Learned { unseen, warnings, .. }) => {
            assert!(unseen.after[0] < 1.05 * unseen.before[0] && warnings.len() == 1, "{unseen:?}");
        }
        Err(error) => assert!(error.to_string().contains("predict nothing"), "{error}"),
    }
}

#[test]
fn flat_triangles_do_no_harm() {
    let mut character: Character = builtin::character();
    character.meshes[0].triangles.iter_mut().step_by(3).for_each(|triangle| triangle[1] = triangle[0]);
    let (poses, shapes) = examples(&character, 48);
    let learned: Learned = learn(&character, &poses, &shapes, &LearnOptions::default(), &|_, _| ()).unwrap();
    learned.deformer.add_to(&mut character, "learned").unwrap();
    let mut deltas = character.meshes[0].morphs.iter().flat_map(|morph| &morph.shapes[0].deltas);
    assert!(learned.unseen.removed() > 0.0 && deltas.all(|it| (it.position + it.normal).is_finite()));
}
