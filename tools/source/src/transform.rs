//! A joint's transform relative to its parent.

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// Scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's space.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// Along the joint's own axes; may be negative.
    pub scale: DVec3,
}

impl Transform {
    /// No change.
    pub const IDENTITY: Self =
        Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// The parts of a matrix, less any shear. A mirror becomes a negative scale along X.
    pub fn from_affine(matrix: DAffine3) -> Self {
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let mut scale = DVec3::from_array(columns.map(DVec3::length));
        if matrix.matrix3.determinant() < 0.0 {
            scale.x = -scale.x;
        }
        // An axis that is scaled to nothing has no direction, so the others give it one.
        let axes: [Option<DVec3>; 3] =
            std::array::from_fn(|axis| (columns[axis] / scale[axis]).try_normalize());
        let first: usize = (0..3).find(|&axis| axes[axis].is_some()).unwrap_or(0);
        let (second, third) = ((first + 1) % 3, (first + 2) % 3);
        let mut frame = [axes[first].unwrap_or(DVec3::X); 3];
        frame[second] = (axes[second].and_then(|axis| axis.reject_from(frame[first]).try_normalize()))
            .or_else(|| axes[third]?.cross(frame[first]).try_normalize())
            .unwrap_or_else(|| frame[first].any_orthonormal_vector());
        frame[third] = frame[first].cross(frame[second]);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(frame[0], frame[1], frame[2])).normalize();
        Self { translation: matrix.translation, rotation, scale }
    }

    /// As [`from_affine`](Self::from_affine), mirroring the axes that `scale` does, so that the two blend.
    pub fn from_affine_like(matrix: DAffine3, scale: DVec3) -> Self {
        let unmirrored = Self::from_affine(matrix * DAffine3::from_scale(scale.signum()));
        Self { scale: unmirrored.scale * scale.signum(), ..unmirrored }
    }

    /// The same transform as a matrix.
    pub fn to_affine(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}
