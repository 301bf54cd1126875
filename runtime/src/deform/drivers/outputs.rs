//! What a driver does to a pose.

use sinew_formats::records::drivers::OutputRecord;
use sinew_lanes::{Lanes, Quat, Vec3, compact};

use super::Driven;

#[inline(always)]
pub(super) fn apply<L: Lanes>(pose: &mut Driven, output: &OutputRecord, sum: Vec3<L>) {
    let (low, high) = (Vec3::splat(output.limits[0]), Vec3::splat(output.limits[1]));
    let sum =
        Vec3 { x: sum.x.clamp(low.x, high.x), y: sum.y.clamp(low.y, high.y), z: sum.z.clamp(low.z, high.z) };
    if output.kind <= OutputRecord::SET_CURVE {
        let at = pose.curve(output.target);
        let before = if output.kind == OutputRecord::CURVE { pose.get(at) } else { L::zero() };
        return pose.set(at, [(before + sum.x).row()]);
    }
    let Some(joint) = pose.skeleton.joint_records().get(output.target as usize) else { return };
    match output.kind {
        OutputRecord::TRANSLATION => {
            pose.set(joint.translation, (pose.vector(joint.translation) + sum).rows())
        }
        OutputRecord::SCALE => {
            pose.set(joint.scale, (pose.vector(joint.scale) * (sum + Vec3::splat([1.0; 3]))).rows())
        }
        OutputRecord::ROTATION => {
            pose.set(joint.rotation, (pose.rotation(joint.rotation) * turn(sum)).rows())
        }
        _ => {
            let rolled = pose.rest_rotation(joint.rotation) * turn(sum);
            let undone = rolled.conjugate() * pose.rotation(joint.rotation);
            pose.set(joint.rotation, rolled.rows());
            turn_children(pose, output.target, undone);
        }
    }
}

/// From modified Rodrigues parameters, which add in any order and need no trigonometry.
#[inline(always)]
fn turn<L: Lanes>(parameters: Vec3<L>) -> Quat<L> {
    compact!({
        let factor = L::splat(2.0) / (L::one() + parameters.dot(parameters));
        Quat::from_parts(parameters.scaled(factor), factor - L::one())
    })
}

#[inline(always)]
fn turn_children<L: Lanes>(pose: &mut Driven, parent: u32, turn: Quat<L>) {
    let later = pose.skeleton.joint_records().get(parent as usize + 1..).unwrap_or_default();
    // A root's parent is the largest index of all, and wraps to 0.
    for child in later.iter().take_while(|below| below.parent.wrapping_add(1) > parent) {
        if child.parent == parent {
            pose.set(child.rotation, (turn * pose.rotation(child.rotation)).rows());
            pose.set(child.translation, turn.rotate(pose.vector(child.translation)).rows());
        }
    }
}
