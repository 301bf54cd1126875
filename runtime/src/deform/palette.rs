//! A skin's matrices.

use sinew_formats::Row;
use sinew_formats::records::mesh::SkinJointRecord;
use sinew_lanes::{Lanes, MatrixRows};

use crate::pose::Matrix3x4;

/// A matrix in a cache line of its own: twelve floats, then four that mean nothing.
pub(super) type Padded = [Row; 2];

/// What a palette for a GPU holds for each joint of a skin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PaletteFormat {
    /// A row-major 3x4 matrix: 48 bytes. For linear skinning.
    #[default]
    Matrix,
    /// A unit quaternion and its dual part, each `x y z w`: 32 bytes. It leaves out all scale.
    DualQuaternion,
    /// The same, then a row-major 3x4 matrix that is blended linearly and applied first: 80 bytes.
    ScaledDualQuaternion,
}

impl PaletteFormat {
    /// The bytes for one joint.
    pub const fn size(self) -> usize {
        match self {
            Self::Matrix => 48,
            Self::DualQuaternion => 32,
            Self::ScaledDualQuaternion => 80,
        }
    }
}

#[inline(always)]
pub(super) fn matrix(padded: &Padded) -> &MatrixRows {
    let [rows @ .., _]: &[[f32; 4]; 4] = bytemuck::cast_ref(padded);
    rows
}

#[inline(always)]
pub(super) fn pad([x, y, z]: MatrixRows) -> Padded {
    bytemuck::cast([x, y, z, [0.0; 4]])
}

#[inline(always)]
pub(super) fn model_of<'m>(
    joint: &SkinJointRecord,
    model: &'m [Matrix3x4],
    origin: &'m Matrix3x4,
) -> &'m MatrixRows {
    &model.get(joint.joint as usize).unwrap_or(origin).0
}

#[inline(always)]
pub(super) fn multiply<L: Lanes>(
    skin: &[SkinJointRecord],
    model: &[Matrix3x4],
    origin: &Matrix3x4,
    matrices: &mut [Padded],
) {
    for (joint, matrix) in skin.iter().zip(matrices) {
        *matrix = pad(L::multiply_matrices(model_of(joint, model, origin), &joint.inverse_bind));
    }
}

/// Has each of `matrices` apply `first` before itself.
#[inline(never)]
pub(super) fn precede(matrices: &mut [Padded], first: &Matrix3x4) {
    matrices.iter_mut().for_each(|padded| *padded = pad(Matrix3x4(*matrix(padded)).times(first).0));
}
