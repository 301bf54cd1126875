//! A joint's transform relative to its parent.

use glam::{DAffine3, DQuat, DVec3};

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

    /// The same transform as a matrix.
    pub fn to_affine(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}
