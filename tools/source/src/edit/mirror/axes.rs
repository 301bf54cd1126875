//! How each joint's axes relate to the reflection of its partner's.

use glam::{DAffine3, DMat3, DVec3};

use crate::{Skeleton, Transform};

pub(super) fn reflection(axis: usize) -> DMat3 {
    DMat3::from_diagonal(DVec3::ONE - 2.0 * DVec3::AXES[axis])
}

/// Each joint's correction, if `pose` is symmetric. A joint that has no partner has none.
pub(super) fn measured(
    skeleton: &Skeleton,
    pose: &[Transform],
    partners: &[Option<usize>],
    axis: usize,
) -> Vec<Option<DMat3>> {
    let unit = |local: &Transform| Transform { scale: local.scale.signum(), ..*local };
    let axes: Vec<DAffine3> = skeleton.local_to_model(&Vec::from_iter(pose.iter().map(unit)));
    let correction = |(own, partner): (&DAffine3, &Option<usize>)| {
        Some(axes[(*partner)?].matrix3.transpose() * reflection(axis) * own.matrix3)
    };
    axes.iter().zip(partners).map(correction).collect()
}

/// Mends corrections that were measured in a pose that isn't symmetric, such as a walk's first frame.
///
/// Rigging tools give the two sides the same axes but for signs and order. Of those few corrections
/// this takes the one that best maps the joint's bones onto its partner's, and then the nearest.
pub(super) fn square(
    skeleton: &Skeleton,
    pose: &[Transform],
    partners: &[Option<usize>],
    corrections: &mut [Option<DMat3>],
) {
    /// How much more a bone's direction counts than an axis of the measured correction.
    const BONE_WEIGHT: f64 = 10.0;
    // The best candidate is the one with the largest elementwise product with this.
    let mut wanted: Vec<DMat3> = corrections.iter().map(|it| it.unwrap_or(DMat3::ZERO)).collect();
    for (index, joint) in skeleton.joints.iter().enumerate() {
        let (Some(parent), Some(partner)) = (joint.parent, partners[index]) else { continue };
        let [ours, theirs] = [index, partner].map(|joint| pose[joint].translation);
        // What is in the middle may be a travelling root, and unequal bones may be posed handles.
        if partner != index && (ours.length() - theirs.length()).abs() < 0.05 * ours.length() {
            let (ours, theirs) = (ours.normalize(), theirs.normalize() * BONE_WEIGHT);
            wanted[parent] += DMat3::from_cols(theirs * ours.x, theirs * ours.y, theirs * ours.z);
        }
    }
    for (correction, wanted) in corrections.iter_mut().zip(wanted) {
        let Some(correction) = correction else { continue };
        let fit =
            |candidate: &DMat3| (0..3).map(|axis| candidate.col(axis).dot(wanted.col(axis))).sum::<f64>();
        let candidates = signed_permutations().filter(|it| it.determinant() * correction.determinant() > 0.0);
        *correction = candidates.max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or(*correction);
    }
}

fn signed_permutations() -> impl Iterator<Item = DMat3> {
    let directions = || DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let planes =
        directions().flat_map(move |x| directions().filter(move |y| y.dot(x) == 0.0).map(move |y| (x, y)));
    planes.flat_map(|(x, y)| [1.0, -1.0].map(|sign| DMat3::from_cols(x, y, sign * x.cross(y))))
}
