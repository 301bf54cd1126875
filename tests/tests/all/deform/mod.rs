//! Meshes, from sources and rig files to deformed vertices.

mod cache;
mod corpus;
mod correctives;
mod damage;
mod faces;
mod skinning;
mod world;

use glam::{DAffine3, DVec3, Vec3, Vec4};
use sinew_runtime::{
    Deformer, Kernels, LocalPose, Matrix3x4, Pack, PackBuffer, Playback, Row, VertexLayout, VertexStream,
};
use sinew_tests::fixture::{baked, random_vector};
use sinew_tests::reference::mesh::Vertex;
use sinew_tools::profile::Random;
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::{Delta, Influence, Mesh, Morph, Shape, Skeleton, SkinJoint};

const WHOLE: VertexLayout = VertexLayout::new(40, Some(0), Some(12), Some(24));

fn vertices_in(bytes: &[u8]) -> Vec<Vertex> {
    let vertex = |floats: [f32; 10]| Vertex {
        position: Vec3::from_slice(&floats).into(),
        normal: Vec3::from_slice(&floats[3..]).into(),
        tangent: Vec4::from_slice(&floats[6..]).into(),
    };
    bytes.chunks_exact(40).map(bytemuck::pod_read_unaligned).map(vertex).collect()
}

fn matrices(model: &[DAffine3]) -> Vec<Matrix3x4> {
    model.iter().map(|matrix| matrix.as_affine3a().into()).collect()
}

/// In the layout [`WHOLE`].
fn deformed_bytes(deformer: Deformer, count: usize, model: &[Matrix3x4], curves: &[f32]) -> Vec<u8> {
    let (mut scratch, mut bytes) = (vec![Row::default(); deformer.scratch_rows()], vec![0; 40 * count]);
    let posed = deformer.pose(model, curves, &mut scratch).unwrap();
    posed.write(&mut [VertexStream { bytes: &mut bytes, layout: WHOLE }]).unwrap();
    bytes
}

fn model_of(pack: &Pack, pose: &LocalPose) -> Vec<Matrix3x4> {
    let mut model = vec![Matrix3x4::IDENTITY; pack.skeleton().joint_count()];
    Kernels::new(pack.skeleton()).local_to_model(pose, &mut model).unwrap();
    model
}

/// A clip's pose, or the rest pose if there is no such clip, after the drivers.
fn pose_at(pack: &Pack, clip: usize, time: f64) -> LocalPose {
    let (kernels, mut pose) = (Kernels::new(pack.skeleton()), LocalPose::new(pack.skeleton()));
    pack.clip(clip)
        .into_iter()
        .for_each(|clip| kernels.sample(clip, time, Playback::Clamp, &mut pose).unwrap());
    kernels.drive(pack, &mut pose).unwrap();
    pose
}

fn vertices_at(pack: &Pack, mesh: usize, clip: usize, time: f64) -> Vec<Vertex> {
    let (pose, mesh) = (pose_at(pack, clip, time), pack.mesh(mesh).unwrap());
    let curves: &[f32] = pose.curves(pack.skeleton()).unwrap();
    vertices_in(&deformed_bytes(Deformer::new(mesh), mesh.vertex_count(), &model_of(pack, &pose), curves))
}

#[track_caller]
fn assert_same(got: &[Vertex], want: &[Vertex], tolerance: f64) {
    assert_eq!(got.len(), want.len());
    for (got, want) in got.iter().zip(want) {
        let close: bool = got.position.distance(want.position) <= tolerance * want.position.length().max(1.0)
            && (want.normal == DVec3::ZERO || got.normal.distance(want.normal) <= 100.0 * tolerance)
            && got.tangent.distance(want.tangent) <= 100.0 * tolerance;
        assert!(close, "got  {got:?}\nwant {want:?}");
    }
}

/// The built-in humanoid with `text` as the rest of its rig file.
fn try_rig(text: &str) -> sinew_tools::Result<rig::Rig> {
    rig::parse(&format!("sources = [\"builtin:humanoid\"]\n{text}"), &RigOptions::default())
}

fn rigged(text: &str) -> PackBuffer {
    baked(&try_rig(text).unwrap_or_else(|error| panic!("{error}")).character)
}

#[track_caller]
fn assert_says(message: impl ToString, words: &[&str]) {
    let message: String = message.to_string();
    words.iter().for_each(|word| assert!(message.contains(word), "{word:?} is not in: {message}"));
}

/// Vertices with up to `influences` joints each. In the first half neighbours share them; in the
/// second they are scattered. Each curve has a morph target, some with in-betweens.
fn random_mesh(random: &mut Random, skeleton: &Skeleton, count: usize, influences: usize) -> Mesh {
    let below = |random: &mut Random, end: usize| random.between(0.0, end as f64) as usize;
    let triangles = (2..count as u32).map(|last| [last - 2, last - 1, last]).collect();
    let mut mesh = Mesh::new("mesh", (0..count).map(|_| random_vector(random, 1.0)).collect(), triangles);
    mesh.normals = (0..count).map(|_| random_vector(random, 1.0).normalize()).collect();
    mesh.tangents =
        mesh.normals.iter().map(|normal| normal.any_orthonormal_vector().extend(normal.x.signum())).collect();
    let joints = skeleton.rest_model().into_iter().enumerate().rev();
    mesh.skin = joints
        .map(|(joint, model)| SkinJoint { joint: Some(joint), inverse_bind: model.inverse() })
        .collect();
    for vertex in (0..count).filter(|_| influences > 0) {
        let reach: usize = if vertex < count / 2 { mesh.skin.len().min(5) } else { mesh.skin.len() };
        let weights: Vec<f64> = (0..=below(random, influences)).map(|_| random.between(0.1, 1.0)).collect();
        let sum: f64 = weights.iter().sum();
        mesh.influences.push(
            weights.iter().map(|it| Influence { joint: below(random, reach), weight: it / sum }).collect(),
        );
    }
    for curve in 0..skeleton.curves.len() {
        let shapes = [1.0, 0.4, -0.5][..1 + curve % 3].iter().map(|&weight| {
            let moved: Vec<u32> = (0..count as u32).filter(|_| below(random, 4) == 0).collect();
            let mut small = || random_vector(random, 0.03);
            let deltas = moved.into_iter().map(|vertex| Delta {
                vertex,
                position: small(),
                normal: small(),
                tangent: small(),
            });
            Shape { weight, deltas: deltas.collect() }
        });
        mesh.morphs.push(Morph { curve, shapes: shapes.collect() });
    }
    mesh
}
