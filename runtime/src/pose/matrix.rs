//! The matrix of one joint in a model pose.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3};

/// An affine transform as three rows, each ending in a component of the translation. Unlike a
/// [`Transform`](super::Transform) it can hold shear.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Matrix3x4(pub [[f32; 4]; 3]);

impl Matrix3x4 {
    /// No change.
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);

    /// Where it takes the origin.
    pub fn translation(&self) -> Vec3 {
        Vec3::from_array(self.0.map(|row| row[3]))
    }

    /// Its part that turns and scales.
    pub(crate) fn axes(&self) -> glam::Mat3 {
        glam::Mat3::from_cols_array_2d(&self.0.map(|[x, y, z, _]| [x, y, z])).transpose()
    }

    /// Whether no number in it is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.0.as_flattened().iter().all(|value| value.is_finite())
    }

    /// `other`, and then this. It is plain arithmetic, so every back end gives the same bits.
    pub(crate) fn times(&self, other: &Self) -> Self {
        let [first, second, third] = other.0;
        Self(self.0.map(|[x, y, z, translation]| {
            let mut row: [f32; 4] = core::array::from_fn(|at| x * first[at] + y * second[at] + z * third[at]);
            row[3] += translation;
            row
        }))
    }
}

impl Default for Matrix3x4 {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Affine3A> for Matrix3x4 {
    fn from(affine: Affine3A) -> Self {
        let columns = affine.to_cols_array_2d();
        Self(core::array::from_fn(|row| columns.map(|column| column[row])))
    }
}

impl From<Matrix3x4> for Affine3A {
    fn from(matrix: Matrix3x4) -> Self {
        Self::from_cols_array_2d(&core::array::from_fn(|column| matrix.0.map(|row| row[column])))
    }
}

impl From<Matrix3x4> for Mat4 {
    fn from(matrix: Matrix3x4) -> Self {
        Affine3A::from(matrix).into()
    }
}
