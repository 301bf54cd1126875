//! Morphing and skinning, a vertex at a time.

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};
use sinew_tools::source::{Influence, Mesh, Morph};

/// One deformed vertex. What the mesh doesn't have is zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vertex {
    /// In model space.
    pub position: DVec3,
    /// Of unit length.
    pub normal: DVec3,
    /// A unit direction, and the sign of the bitangent.
    pub tangent: DVec4,
}

/// The mesh in its bind pose, with its morph targets at `curves`.
pub fn morphed(mesh: &Mesh, curves: &[f64]) -> Vec<Vertex> {
    let vertex = |index: usize| Vertex {
        position: mesh.positions[index],
        normal: mesh.normals.get(index).copied().unwrap_or_default().normalize_or_zero(),
        tangent: mesh.tangents.get(index).copied().unwrap_or_default(),
    };
    let mut vertices: Vec<Vertex> = (0..mesh.positions.len()).map(vertex).collect();
    for morph in &mesh.morphs {
        for (shape, weight) in shape_weights(morph, curves[morph.curve]) {
            for delta in &morph.shapes[shape].deltas {
                let vertex: &mut Vertex = &mut vertices[delta.vertex as usize];
                vertex.position += delta.position * weight;
                vertex.normal += delta.normal * weight;
                vertex.tangent += (delta.tangent * weight).extend(0.0);
            }
        }
    }
    vertices
}

/// The two shapes around `value`, one of which may be the mesh itself, or else the outermost two.
fn shape_weights(morph: &Morph, value: f64) -> Vec<(usize, f64)> {
    let shapes = morph.shapes.iter().enumerate().map(|(index, shape)| (shape.weight, Some(index)));
    let mut stops: Vec<(f64, Option<usize>)> = shapes.chain([(0.0, None)]).collect();
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(pair) = stops.windows(2).find(|pair| value <= pair[1].0).or(stops.windows(2).last()) else {
        return Vec::new();
    };
    let along: f64 = (value - pair[0].0) / (pair[1].0 - pair[0].0);
    [(pair[0].1, 1.0 - along), (pair[1].1, along)].into_iter().filter_map(|it| Some((it.0?, it.1))).collect()
}

/// Morphs the mesh, and moves each vertex by the matrix that `blend` makes of its joints' matrices and weights.
pub fn deformed(
    mesh: &Mesh,
    model: &[DAffine3],
    curves: &[f64],
    blend: fn(&[(DAffine3, f64)]) -> DAffine3,
) -> Vec<Vertex> {
    let rigid = vec![Influence { joint: 0, weight: 1.0 }];
    let skinned = morphed(mesh, curves).into_iter().enumerate().map(|(index, vertex)| {
        let mut influences: Vec<Influence> = mesh.influences.get(index).unwrap_or(&rigid).clone();
        influences.sort_by_key(|influence| (mesh.skin[influence.joint].joint, influence.joint));
        let sum: f64 = influences.iter().map(|influence| influence.weight).sum();
        let terms = influences.iter().map(|it| (mesh.skin[it.joint].matrix(model), it.weight / sum));
        let matrix: DAffine3 = blend(&terms.collect::<Vec<_>>());
        let tangent: DVec3 = (matrix.matrix3 * vertex.tangent.truncate()).normalize_or_zero();
        Vertex {
            position: matrix.transform_point3(vertex.position),
            normal: (matrix.matrix3.inverse().transpose() * vertex.normal).normalize_or_zero(),
            tangent: tangent.extend(vertex.tangent.w * matrix.matrix3.determinant().signum()),
        }
    });
    skinned.collect()
}

/// The weighted sum.
pub fn linear(terms: &[(DAffine3, f64)]) -> DAffine3 {
    let sum = |at: usize| terms.iter().map(|(matrix, weight)| matrix.to_cols_array()[at] * weight).sum();
    DAffine3::from_cols_array(&std::array::from_fn(sum))
}

/// The blend of dual quaternions, for matrices that share one uniform scale.
pub fn dual_quaternion(terms: &[(DAffine3, f64)]) -> DAffine3 {
    let scale: f64 = terms[0].0.matrix3.determinant().cbrt();
    let (mut real, mut dual) = (DQuat::IDENTITY * 0.0, DQuat::IDENTITY * 0.0);
    for &(matrix, weight) in terms {
        let rotation = DQuat::from_mat3(&(matrix.matrix3 / scale));
        let weight: f64 = weight.copysign(rotation.dot(real));
        real += rotation * weight;
        dual += DQuat::from_vec4(matrix.translation.extend(0.0)) * rotation * (0.5 * weight);
    }
    let translation: DVec3 = 2.0 * (dual * real.conjugate()).xyz() / real.length_squared();
    DAffine3::from_mat3_translation(DMat3::from_quat(real.normalize()) * scale, translation)
}
