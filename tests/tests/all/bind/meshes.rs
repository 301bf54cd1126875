//! What artists make: seams, holes, slivers, faces turned any way, and pieces.

use std::f64::consts::TAU;

use glam::dvec3;
use sinew_tests::fixture::random_vector;
use sinew_tests::greater;
use sinew_tools::profile::Random;
use sinew_tools::source::{Joint, Skeleton, Transform};

use super::*;

/// The humanoid, bound after `change` to its stripped mesh, and then cut back to the artist's vertices.
fn bound_after(artist: &Character, change: impl FnOnce(&mut Mesh)) -> (Character, Mesh, BindReport) {
    let mut character: Character = stripped(artist);
    let Mesh { name, positions, triangles, .. } = artist.meshes[0].clone();
    let mut mesh = Mesh::new("", positions, triangles);
    change(&mut mesh);
    character.meshes[0] = Mesh::new(name, mesh.positions, mesh.triangles);
    let (mut ours, report) = bound_with(character, &BindOptions::default());
    let whole: Mesh = ours.meshes[0].clone();
    ours.meshes[0].positions.truncate(artist.meshes[0].positions.len());
    ours.meshes[0].influences.truncate(artist.meshes[0].positions.len());
    (ours, whole, report)
}

#[test]
fn loose_triangles_turned_any_way_are_one_surface() {
    let (artist, random) = (builtin::character(), &mut Random(1));
    let (ours, whole, report) = bound_after(&artist, |mesh| {
        for triangle in &mut mesh.triangles {
            triangle.swap(0, usize::from(random.between(0.0, 1.0) < 0.5));
            for corner in triangle {
                mesh.positions.push(mesh.positions[*corner as usize] + random_vector(random, 2e-5));
                *corner = mesh.positions.len() as u32 - 1;
            }
        }
    });
    assert!(report.pieces <= 18 && report.visible > 0.95, "{report:?}");
    assert!(apart(&bound(stripped(&artist)), &ours, "run") < 3e-4);
    for (split, original) in whole.triangles.iter().zip(&artist.meshes[0].triangles) {
        assert_eq!(whole.influences[split[2] as usize], whole.influences[original[2] as usize]);
    }
}

#[test]
fn holes_slivers_and_repeated_faces_do_little_harm() {
    let (artist, random) = (builtin::character(), &mut Random(2));
    let (ours, _, report) = bound_after(&artist, |mesh| {
        mesh.triangles.retain(|_| random.between(0.0, 1.0) > 0.15);
        for at in (0..mesh.triangles.len()).step_by(7) {
            let ([a, b, c], added) = (mesh.triangles[at], mesh.positions.len() as u32);
            let [from, to, apex] = [a, b, c].map(|it| mesh.positions[it as usize]);
            mesh.positions.push(from.midpoint(to).lerp(apex, [0.0, 1e-9, 1e-5][at % 3]));
            mesh.triangles[at] = [a, b, added];
            mesh.triangles.extend([[b, c, added], [c, a, added], [added, a, c], [a, a, b]]);
        }
        mesh.positions.push(dvec3(0.0, 1.0, 0.5));
    });
    assert!(apart(&artist, &ours, "run") < 0.006, "{}", apart(&artist, &ours, "run"));
    assert_no_leak(&artist, &ours, THIGHS);
    assert!(report.warnings[0].to_string().contains("triangles have no area"));
}

#[test]
fn a_coat_moves_with_what_is_under_it() {
    let artist: Character = builtin::character();
    let count: usize = artist.meshes[0].positions.len();
    let (_, whole, _) = bound_after(&artist, |mesh| {
        let mut normals: Vec<DVec3> = vec![DVec3::ZERO; count];
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|it| mesh.positions[it as usize]);
            triangle.iter().for_each(|&it| normals[it as usize] += (b - a).cross(c - a));
        }
        let outer = mesh.positions.iter().zip(normals).map(|(at, normal)| at + normal.normalize() * 0.004);
        mesh.positions.extend(outer.collect::<Vec<DVec3>>());
        mesh.triangles.extend(mesh.triangles.clone().iter().map(|it| it.map(|it| it + count as u32)));
    });
    let mut dressed: Character = artist.clone();
    dressed.meshes = vec![whole];
    let running: Vec<DVec3> = posed(&dressed, artist.clips.iter().find(|it| it.name == "run").unwrap(), 0.1);
    // Between the fingers, the coat of one lies within the next.
    let to_wrists = (0..count).filter(|&it| artist.meshes[0].positions[it].x.abs() < 0.75);
    let furthest: f64 = to_wrists.map(|it| running[it].distance(running[count + it])).fold(0.0, greater);
    assert!(furthest < 0.012, "{furthest}");
}

/// A hip at the height 1, with a thigh and a shin hanging at each of `sides`.
fn legs(sides: [f64; 2], tubes: &[[f64; 2]]) -> Character {
    let joint = |name: String, parent, translation| {
        Joint::new(name, parent, Transform { translation, ..Transform::IDENTITY })
    };
    let mut joints = vec![joint("hips".into(), None, DVec3::Y)];
    for (side, x) in ["a", "b"].into_iter().zip(sides) {
        let thigh: usize = joints.len();
        joints.push(joint(side.into(), Some(0), dvec3(x, -0.1, 0.0)));
        joints.push(joint(format!("{side} shin"), Some(thigh), dvec3(0.0, -0.4, 0.0)));
        joints.push(joint(format!("{side} end"), Some(thigh + 1), dvec3(0.0, -0.45, 0.0)));
    }
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for &[x, radius] in tubes {
        let first = positions.len() as u32;
        for (ring, side) in (0..=20).flat_map(|ring| (0..16).map(move |side| (ring, side))) {
            let (sine, cosine) = (TAU * f64::from(side) / 16.0).sin_cos();
            positions.push(dvec3(x + radius * cosine, 0.053 * f64::from(ring), radius * sine));
            let [a, b] = [side, (side + 1) % 16].map(|side| first + 16 * ring + side);
            triangles.extend([[a, a + 16, b], [b, a + 16, b + 16]].into_iter().filter(|_| ring < 20));
        }
    }
    let mut character = Character::new(Skeleton::new(joints));
    character.meshes.push(Mesh::new("legs", positions, triangles));
    character
}

#[test]
fn a_thick_leg_is_not_taken_by_the_nearer_bone_of_a_thin_one() {
    let ours: Character = bound(legs([-0.15, 0.06], &[[-0.15, 0.15], [0.06, 0.04]]));
    let thin: Vec<f64> = weights_below(&ours, "b");
    let (thick_leg, thin_leg) = thin.split_at(thin.len() / 2);
    assert!(thick_leg[..16 * 15].iter().all(|&weight| weight == 0.0));
    assert!(thin_leg[..16 * 12].iter().all(|&weight| weight > 0.999));
}

#[test]
fn a_skirt_is_shared_by_both_legs() {
    let ours: Character = bound(legs([-0.1, 0.1], &[[0.0, 0.25]]));
    let front_of_hem: usize = 4;
    for side in ["a", "b"] {
        assert!((weights_below(&ours, side)[front_of_hem] - 0.5).abs() < 0.05);
    }
}

#[test]
fn an_eye_moves_its_eyeball_and_leaves_the_face_to_the_head() {
    let mut character: Character = stripped(&builtin::character());
    let eye: usize = character.skeleton.find_joint("LeftEye").unwrap();
    let centre: DVec3 = character.skeleton.rest_model()[eye].translation;
    let ball = |name: &str, offset: DVec3, radii: DVec3| {
        let corners = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
        let faces = (0..8).map(|face: u32| [face & 1, 2 + (face >> 1 & 1), 4 + (face >> 2)]);
        let mut mesh =
            Mesh::new(name, corners.map(|it| centre + offset + it * radii).to_vec(), faces.collect());
        mesh.skin = vec![SkinJoint::rigid(None)];
        mesh
    };
    character.meshes.extend([
        ball("eyeball", DVec3::ZERO, DVec3::splat(0.012)),
        ball("iris", DVec3::Z * 0.014, dvec3(0.006, 0.006, 0.001)),
        ball("brow", dvec3(0.0, 0.02, 0.02), dvec3(0.02, 0.003, 0.003)),
    ]);
    let weights: Vec<f64> = weights_below(&bound(character.clone()), "LeftEye");
    let (body, added) = weights.split_at(character.meshes[0].positions.len());
    assert_eq!(added, [[1.0; 6], [1.0; 6], [0.0; 6]].concat());
    for (weight, position) in body.iter().zip(&character.meshes[0].positions) {
        assert!(*weight == 0.0, "the skin at {position} has {weight} of the eye");
    }
}
