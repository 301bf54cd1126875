//! Skinning decomposition, judged by the reference's own skinning of what it returns.

mod bad_input;
mod cape;
mod kept;
mod new_bones;
mod point_caches;

use glam::{DQuat, DVec3, dvec3};
use sinew_tests::reference::mesh::{deformed, linear};
use sinew_tools::rigging::decompose::{Bones, DecomposeOptions, Decomposed, decompose};
use sinew_tools::rigging::{VertexAnimation, diagonal};
use sinew_tools::source::{
    Character, Clip, Influence, Joint, Mesh, Skeleton, SkinJoint, Skinning, Track, Transform,
};

const AROUND: usize = 8;
const RINGS: usize = 19;

/// A tube on a chain of three joints, with a `tip` that never turns, and the clips `bend` and `twist`.
fn arm(skinning: Skinning) -> Character {
    let joint = |(index, name): (usize, &str)| {
        let translation: DVec3 = if index == 0 { DVec3::ZERO } else { DVec3::Y };
        Joint::new(name, index.checked_sub(1), Transform { translation, ..Transform::IDENTITY })
    };
    let joints = ["upper", "lower", "hand", "tip"].into_iter().enumerate().map(joint);
    let mut character = Character::new(Skeleton::new(joints.collect()));
    let times: Vec<f64> = (0..=20).map(|frame| f64::from(frame) / 30.0).collect();
    for (name, size) in [("bend", dvec3(1.2, 0.2, 0.7)), ("twist", dvec3(0.3, 1.6, 0.3))] {
        let mut clip = Clip::new(name, &character.skeleton, times[20]);
        for (joint, tracks) in clip.joints.iter_mut().enumerate().take(3) {
            let turn = |time: &f64| {
                DQuat::from_scaled_axis(
                    (dvec3(5.0, 7.0, 11.0) * time + 2.0 * joint as f64).map(f64::sin) * size,
                )
            };
            tracks.rotation = Some(Track::linear(&times[..], times.iter().map(turn).collect()));
        }
        character.clips.push(clip);
    }
    let vertex = |index: usize| {
        let angle: f64 = std::f64::consts::TAU * (index % AROUND) as f64 / AROUND as f64;
        dvec3(0.25 * angle.cos(), (index / AROUND) as f64 / 6.0, 0.25 * angle.sin())
    };
    let quad = |index: usize| {
        let next: usize = index - index % AROUND + (index + 1) % AROUND;
        [[index, index + AROUND, next], [next, index + AROUND, next + AROUND]]
            .map(|it| it.map(|it| it as u32))
    };
    let positions: Vec<DVec3> = (0..AROUND * RINGS).map(vertex).collect();
    let mut mesh = Mesh::new("arm", positions, (0..AROUND * (RINGS - 1)).flat_map(quad).collect());
    let weights = |at: &DVec3| {
        let [first, second] = [1.0, 2.0].map(|height| (0.5 + 1.5 * (at.y - height)).clamp(0.0, 1.0));
        let all = [1.0 - first, first - second, second].into_iter().enumerate();
        all.filter(|it| it.1 > 0.0).map(|(joint, weight)| Influence { joint, weight }).collect()
    };
    mesh.influences = mesh.positions.iter().map(weights).collect();
    let binds = character.skeleton.rest_model().into_iter().enumerate();
    mesh.skin =
        binds.map(|(joint, it)| SkinJoint { joint: Some(joint), inverse_bind: it.inverse() }).collect();
    mesh.skinning = skinning;
    character.meshes.push(mesh);
    character
}

/// A character that is nothing but a mesh.
fn bare(positions: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Character {
    let mut character = Character::new(Skeleton::new(vec![Joint::new("root", None, Transform::IDENTITY)]));
    character.meshes.push(Mesh::new("bare", positions, triangles));
    character
}

fn shapes_of(character: &Character) -> VertexAnimation {
    VertexAnimation::of(character, None).unwrap()
}

fn options(bones: Bones, change: impl FnOnce(&mut DecomposeOptions)) -> DecomposeOptions {
    let mut options = DecomposeOptions::new(bones);
    change(&mut options);
    options
}

/// Decomposes, and checks what must hold of every result. Also returns the RMS error over the diagonal.
fn checked(character: &Character, shapes: &VertexAnimation, options: &DecomposeOptions) -> (Decomposed, f64) {
    let found: Decomposed =
        decompose(character, shapes, options, &|_, done| assert!((0.0..=1.0).contains(&done))).unwrap();
    for influences in found.character.meshes.iter().flat_map(|mesh| &mesh.influences) {
        assert!((1..=options.influences).contains(&influences.len()), "{influences:?}");
        assert!(influences.iter().all(|it| it.weight > 0.0), "{influences:?}");
        assert!((influences.iter().map(|it| it.weight).sum::<f64>() - 1.0).abs() < 1e-9, "{influences:?}");
    }
    let error: f64 = rms_error(&found.character, shapes);
    assert!(
        (error - found.rms_error).abs() < 1e-6 * found.diagonal,
        "{error}, and it says {}",
        found.rms_error
    );
    let share: f64 = error / found.diagonal;
    (found, share)
}

fn rms_error(character: &Character, shapes: &VertexAnimation) -> f64 {
    let mut sum: f64 = 0.0;
    for ((take, time), wanted) in shapes.moments().zip(&shapes.frames) {
        let clip: &Clip = character.clips.iter().find(|clip| clip.name == shapes.takes[take].name).unwrap();
        let pose = clip.sample(&character.skeleton, time);
        let model = character.skeleton.local_to_model(&pose.joints);
        let vertices = character.meshes.iter().flat_map(|mesh| deformed(mesh, &model, &pose.curves, linear));
        sum += vertices
            .zip(wanted)
            .map(|(vertex, wanted)| vertex.position.distance_squared(*wanted))
            .sum::<f64>();
    }
    (sum / (shapes.frames.len() * shapes.frames[0].len()) as f64).sqrt()
}

#[test]
fn frames_are_the_vertices_of_either_skinning_at_the_keys_rate() {
    let character: Character = arm(Skinning::Linear);
    let shapes: VertexAnimation = shapes_of(&character);
    assert_eq!(shapes.frames.len(), 42);
    assert!(rms_error(&character, &shapes) < 1e-6);
    assert!(
        rms_error(&character, &shapes_of(&arm(Skinning::DualQuaternion)))
            > 1e-3 * diagonal(&shapes.frames[0])
    );
    assert_eq!(VertexAnimation::of(&character, Some(60.0)).unwrap().frames.len(), 82);
}
