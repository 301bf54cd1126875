//! A skin's joints: their bind matrices, and the box around what each moves.

use glam::{DAffine3, DVec3};
use sinew_formats::records::InverseBind;
use sinew_formats::records::mesh::SkinJointRecord;
use sinew_source::fields::{floats, index_or_none, matrix_rows};
use sinew_source::{Mesh, Skeleton, SkinJoint};

use super::morphs;

/// Moves the mesh into the space in which the skeleton is bound, if one move suits all its joints,
/// so that a single palette serves every mesh. Tells whether it does.
pub(super) fn rebind(mesh: &mut Mesh, binds: &[InverseBind]) -> bool {
    let of_skeleton = |bound: &SkinJoint| match bound.joint {
        Some(joint) => {
            DAffine3::from_cols_array_2d(&[0, 1, 2, 3].map(|at| binds[joint].0.map(|row| row[at].into())))
        }
        None => DAffine3::IDENTITY,
    };
    if !mesh.skin.iter().all(|bound| matrix_rows(of_skeleton(bound)) == matrix_rows(bound.inverse_bind)) {
        let change: DAffine3 = of_skeleton(&mesh.skin[0]).inverse() * mesh.skin[0].inverse_bind;
        let reach: f64 = mesh.positions.iter().map(|position| position.length()).fold(0.0, f64::max);
        let suits = |bound: &SkinJoint| {
            let left: DAffine3 = bound.inverse_bind.inverse() * of_skeleton(bound) * change;
            left.matrix3.abs_diff_eq(glam::DMat3::IDENTITY, 1e-5) && left.translation.length() <= 1e-5 * reach
        };
        if !mesh.skin.iter().all(suits) || !keeps_precision(mesh, change, mesh.skin[0].inverse_bind) {
            return false;
        }
        mesh.transform(change);
        mesh.skin.iter_mut().for_each(|bound| bound.inverse_bind = of_skeleton(bound));
    }
    mesh.skin.iter().all(|bound| bound.joint.is_some())
}

/// Whether `f32` still holds the mesh's shape, as its joint sees it through `bind`, after it is moved by
/// `change`. A part that is hidden at rest by a tiny scale would shrink to a point, far from the origin.
fn keeps_precision(mesh: &Mesh, change: DAffine3, bind: DAffine3) -> bool {
    const MOST_LOST: f64 = 3e-5;
    let furthest = |matrix: DAffine3| {
        mesh.positions.iter().map(|&position| matrix.transform_point3(position).length()).fold(0.0, f64::max)
    };
    let magnification: f64 =
        (bind * change.inverse()).matrix3.to_cols_array().map(f64::abs).into_iter().sum::<f64>() / 3.0;
    f64::from(f32::EPSILON) * furthest(change) * magnification <= MOST_LOST * furthest(bind)
}

/// `weight_ranges` has the least and the greatest value of each curve.
pub(super) fn records(mesh: &Mesh, skeleton: &Skeleton, weight_ranges: &[[f64; 2]]) -> Vec<SkinJointRecord> {
    let record = |(place, bound): (usize, &SkinJoint)| {
        let earlier =
            |joint: usize| mesh.skin[..place].binary_search_by_key(&Some(joint), |it| it.joint).ok();
        let parent = bound.joint.and_then(|joint| skeleton.chain(joint).find_map(earlier));
        let [low, high] = joint_box(mesh, place, weight_ranges);
        SkinJointRecord {
            inverse_bind: matrix_rows(bound.inverse_bind),
            joint: index_or_none(bound.joint),
            parent: index_or_none(parent),
            origin: floats(
                Some(bound.inverse_bind.inverse().translation)
                    .filter(|it| it.is_finite())
                    .unwrap_or_default(),
            ),
            center: floats((low + high) / 2.0),
            extent: floats((high - low) / 2.0),
        }
    };
    mesh.skin.iter().enumerate().map(record).collect()
}

/// In the joint's space, with every frame of a cache, and every morph target anywhere in its range of weights.
fn joint_box(mesh: &Mesh, place: usize, weight_ranges: &[[f64; 2]]) -> [DVec3; 2] {
    let bind: DAffine3 = mesh.skin[place].inverse_bind;
    let moves = |vertex: &usize| {
        mesh.influences.get(*vertex).is_none_or(|all| all.iter().any(|it| it.joint == place))
    };
    let widen = |[low, high]: [DVec3; 2], [from, to]: [DVec3; 2]| [low.min(from), high.max(to)];
    let of_vertex = |vertex: usize| {
        let frames = mesh.cache.iter().flat_map(|cache| &cache.frames);
        let at: DVec3 = bind.transform_point3(mesh.positions[vertex]);
        let cached =
            frames.map(|frame| [bind.transform_point3(frame.positions[vertex]); 2]).fold([at; 2], widen);
        mesh.morphs.iter().fold(cached, |[low, high], morph| {
            let shapes = morph.shapes.iter().map(|shape| morphs::offset(shape, vertex));
            let ends = weight_ranges[morph.curve].map(|weight| morphs::offset_at(morph, weight, vertex));
            let deltas = shapes.chain(ends).map(|offset| [bind.transform_vector3(offset); 2]);
            let [down, up] = deltas.fold([DVec3::ZERO; 2], widen);
            [low + down, high + up]
        })
    };
    (0..mesh.positions.len()).filter(moves).map(of_vertex).reduce(widen).unwrap_or_default()
}
