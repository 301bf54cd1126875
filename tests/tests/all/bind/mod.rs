//! Automatic weights, held to those of an artist.

mod corpus;
mod meshes;
mod options;

use glam::{DAffine3, DVec3};
use sinew_tests::reference::mesh::{deformed, linear};
use sinew_tests::{greater, lesser};
use sinew_tools::builtin;
use sinew_tools::rigging::{BindOptions, BindReport, bind};
use sinew_tools::source::{Character, Clip, Mesh, SkinJoint};

/// With its meshes standing where they do in the pose that they were bound in, and no trace of their weights.
fn stripped(artist: &Character) -> Character {
    let mut character: Character = artist.clone();
    for mesh in &mut character.meshes {
        (mesh.skin, mesh.influences) = (vec![SkinJoint::rigid(None)], Vec::new());
    }
    character
}

/// Also checks that every vertex has weights that a renderer can use.
fn bound_with(mut character: Character, options: &BindOptions) -> (Character, BindReport) {
    let report: BindReport = bind(&mut character, options, &|_, _| ()).unwrap();
    for mesh in report.meshes.iter().map(|&mesh| &character.meshes[mesh]) {
        assert_eq!(mesh.influences.len(), mesh.positions.len());
        for all in &mesh.influences {
            assert!((1..=options.influences).contains(&all.len()) && all.iter().all(|it| it.weight > 0.0));
            assert!((all.iter().map(|it| it.weight).sum::<f64>() - 1.0).abs() < 1e-12);
        }
    }
    (character, report)
}

fn bound(character: Character) -> Character {
    bound_with(character, &BindOptions::default()).0
}

fn posed(character: &Character, clip: &Clip, time: f64) -> Vec<DVec3> {
    let pose = clip.sample(&character.skeleton, time);
    let model: Vec<DAffine3> = character.skeleton.local_to_model(&pose.joints);
    let vertices = character.meshes.iter().flat_map(|mesh| deformed(mesh, &model, &pose.curves, linear));
    vertices.map(|vertex| vertex.position).collect()
}

/// The RMS distance between the two in a clip, over the height.
fn apart(artist: &Character, ours: &Character, clip: &str) -> f64 {
    let clip: &Clip = artist.clips.iter().find(|it| it.name.starts_with(clip)).unwrap();
    let frames =
        (0..12).map(|step| [artist, ours].map(|it| posed(it, clip, clip.duration * f64::from(step) / 12.0)));
    let squares: Vec<f64> =
        frames.flat_map(|[a, b]| a.into_iter().zip(b)).map(|(a, b)| a.distance_squared(b)).collect();
    let heights = posed(artist, clip, 0.0).into_iter().map(|vertex| vertex.y);
    let height: f64 = heights.clone().fold(f64::MIN, greater) - heights.fold(f64::MAX, lesser);
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt() / height
}

/// For each vertex, the weight of a joint and of all below it.
fn weights_below(character: &Character, top: &str) -> Vec<f64> {
    let joints = character.skeleton.subtree(character.skeleton.find_joint(top).unwrap());
    let of_mesh = |mesh: &Mesh| -> Vec<f64> {
        let is_below = |place: usize| mesh.skin[place].joint.is_some_and(|joint| joints.contains(&joint));
        mesh.influences
            .iter()
            .map(|all| all.iter().filter(|it| is_below(it.joint)).map(|it| it.weight).sum())
            .collect()
    };
    character.meshes.iter().flat_map(of_mesh).collect()
}

/// No vertex follows both legs, and none that the artist gave to one follows the other at all.
#[track_caller]
fn assert_no_leak(artist: &Character, ours: &Character, thighs: [&str; 2]) {
    let ([given_left, given_right], [left, right]) =
        (thighs.map(|it| weights_below(artist, it)), thighs.map(|it| weights_below(ours, it)));
    for (given, own, other) in [(&given_left, &left, &right), (&given_right, &right, &left)] {
        assert!(own.iter().filter(|&&weight| weight > 0.5).count() > 50);
        for vertex in 0..given.len() {
            let is_legs: bool = own[vertex] > 0.0 || given[vertex] > 0.5;
            assert!(
                !is_legs || other[vertex] == 0.0,
                "vertex {vertex} has {} of the other leg",
                other[vertex]
            );
        }
    }
}

const THIGHS: [&str; 2] = ["LeftUpLeg", "RightUpLeg"];

#[test]
fn the_built_in_humanoid_moves_as_it_was_made_to() {
    let artist: Character = builtin::character();
    let (ours, report) = bound_with(stripped(&artist), &BindOptions::default());
    for clip in ["walk", "run", "wave"] {
        assert!(apart(&artist, &ours, clip) < 0.005, "{clip}: {}", apart(&artist, &ours, clip));
    }
    assert_no_leak(&artist, &ours, THIGHS);
    assert_eq!((report.pieces, report.difference, &report.warnings[..]), (18, None, &[][..]));
    assert!(report.visible > 0.95 && report.stretch.unwrap() < 0.1, "{report:?}");
    assert!(report.joints.iter().all(|&joint| !ours.skeleton.joints[joint].name.ends_with("_End")));
}

#[test]
fn old_weights_and_threads_change_nothing() {
    let artist: Character = builtin::character();
    let on = |threads: usize, character: Character| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| bound_with(character, &BindOptions::default()))
    };
    let ((fresh, _), (again, report)) = (on(1, stripped(&artist)), on(3, artist.clone()));
    assert!(fresh.meshes[0].influences == again.meshes[0].influences);
    let measured = artist.clips.iter().map(|clip| apart(&artist, &again, &clip.name).powi(2));
    let expected: f64 = (measured.sum::<f64>() / artist.clips.len() as f64).sqrt();
    assert!((report.difference.unwrap()[0] / report.height / expected - 1.0).abs() < 0.1);
}
