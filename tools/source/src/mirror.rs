//! Which joints mirror which, and how. `edit` works that out and applies it.

use glam::{DQuat, DVec3};

/// How a skeleton's poses are mirrored.
#[derive(Clone, Debug, PartialEq)]
pub struct Mirror {
    /// The model axis that is negated: 0, 1 or 2.
    pub axis: usize,
    /// One per joint.
    pub joints: Vec<MirrorJoint>,
    /// For each curve, the one whose value it takes.
    pub curves: Vec<usize>,
    /// How far the pose that was taken as symmetric is from it, as a share of the skeleton's size.
    pub asymmetry: f64,
}

/// How one joint's local transform follows from its partner's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MirrorJoint {
    /// The joint on the other side, or itself.
    pub partner: usize,
    /// The rotation is `before * rotation * after`.
    pub before: DQuat,
    /// See `before`.
    pub after: DQuat,
    /// The translation is `translation_sign * (before * translation) + translation_offset`.
    pub translation_sign: f64,
    /// Keeps the joint's own bone where the two sides differ.
    pub translation_offset: DVec3,
    /// Component `i` of the scale is `scale[scale_axes[i]] * scale_factor[i]`.
    pub scale_axes: [usize; 3],
    /// Not 1 where the sides are scaled differently, as when one is the other's negative.
    pub scale_factor: DVec3,
}
