//! Where the animation has a simulation's points and colliders.

use sinew_formats::records::dynamics::{ColliderRecord, SimulationTables};
use sinew_lanes::{Affine, Lanes, Vec3, outlined};
use sinew_physics::Solid;

use crate::ik::Poses;

/// A joint's matrix after `axes`.
#[inline(always)]
pub(super) fn matrix<L: Lanes>(axes: &Affine<L>, poses: &mut Poses<L>, joint: u32) -> Affine<L> {
    outlined!(axes.then(&poses.model(joint)))
}

/// Fills `guides` with one per point and then each collider's ends, and `radii` with one per collider.
#[inline(always)]
pub(super) fn find<L: Lanes>(
    tables: &SimulationTables,
    colliders: &[ColliderRecord],
    axes: &Affine<L>,
    poses: &mut Poses<L>,
    guides: &mut [Vec3<L>],
    radii: &mut [L],
) -> Option<()> {
    outlined!({
        let (points, ends) = guides.split_at_mut_checked(tables.points.len())?;
        bytemuck::fill_zeroes(points);
        for anchors in tables.anchors.chunk_by(|a, b| a.joint == b.joint) {
            let joint = matrix(axes, poses, anchors.first()?.joint);
            for anchor in anchors {
                let guide = points.get_mut(anchor.point as usize)?;
                *guide = joint.point(Vec3::splat(anchor.offset)).mul_add(L::splat(anchor.weight), *guide);
            }
        }
        for ((obstacle, ends), radius) in tables.obstacles.iter().zip(ends.as_chunks_mut().0).zip(radii) {
            let collider = colliders.get(obstacle.0 as usize)?;
            (*ends, *radius) = Solid::outline(collider, &matrix(axes, poses, collider.joint));
        }
        Some(())
    })
}
