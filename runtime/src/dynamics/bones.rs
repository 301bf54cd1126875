//! From the simulated points of spring bones back to the pose.

use sinew_formats::records::dynamics::BoneRecord;
use sinew_lanes::{Lanes, Quat, Vec3, outlined};
use sinew_physics::springs::bones::span;

use crate::ik::Poses;

/// Turns each joint of `lanes` so that its bone lies as in `points`, which are in model space.
/// It works in the parent's space, which is exact under any scale or mirror.
#[inline(always)]
pub(super) fn turn<L: Lanes>(
    bones: &[BoneRecord],
    points: &[Vec3<L>],
    lanes: L,
    poses: &mut Poses<L>,
) -> Option<()> {
    outlined!({
        for bone in bones {
            let tip = if bone.child == u32::MAX {
                Vec3::splat(bone.tip)
            } else {
                poses.local(bone.child).translation
            };
            let (local, parent) = (poses.local(bone.joint), poses.parent(bone.joint));
            let wanted = poses.model(parent).inverse().vector(span(bone, points)?);
            let rotation =
                (Quat::between(local.vector(tip).unit(), wanted.unit()) * local.rotation).normalized();
            poses.set_rotation(bone.joint, lanes & rotation.dot(rotation).is_finite(), rotation);
        }
        Some(())
    })
}
