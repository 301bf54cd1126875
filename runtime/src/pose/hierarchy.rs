//! Local to model for one pose. Crowds take the batched path, with characters in the lanes.

use sinew_formats::Row;
use sinew_formats::records::{JointRecord, LANES};
use sinew_lanes::{Affine, Lanes, MatrixRows, Quat, Vec3, compact};

use super::channels;
use super::matrix::Matrix3x4;

#[inline(always)]
pub(super) fn local_to_model<L: Lanes>(joints: &[JointRecord], pose: &[Row], model: &mut [Matrix3x4]) {
    for (first, group) in (0..).step_by(LANES).zip(joints.chunks(LANES)) {
        for (index, (joint, local)) in (first..).zip(group.iter().zip(&local_matrices::<L>(group, pose))) {
            let matrix = match model.get(joint.parent as usize) {
                Some(parent) => L::multiply_matrices(&parent.0, local),
                None => *local,
            };
            if let Some(out) = model.get_mut(index) {
                out.0 = matrix;
            }
        }
    }
}

/// Of up to eight joints.
#[inline(always)]
pub(super) fn local_matrices<L: Lanes>(joints: &[JointRecord], pose: &[Row]) -> [MatrixRows; LANES] {
    compact!({
        let mut rows = [Row::default(); 10];
        for (lane, joint) in (0..).zip(joints) {
            channels::write::<4>(&mut rows, lane, channels::read(pose, joint.rotation));
            channels::write::<3>(&mut rows[4..], lane, channels::read(pose, joint.translation));
            channels::write::<3>(&mut rows[7..], lane, channels::read(pose, joint.scale));
        }
        let [x, y, z, w, tx, ty, tz, sx, sy, sz] = &rows;
        let rotation = Quat { x: L::load(x), y: L::load(y), z: L::load(z), w: L::load(w) };
        let translation = Vec3 { x: L::load(tx), y: L::load(ty), z: L::load(tz) };
        Affine::new(rotation, translation)
            .scaled(Vec3 { x: L::load(sx), y: L::load(sy), z: L::load(sz) })
            .scatter()
    })
}
