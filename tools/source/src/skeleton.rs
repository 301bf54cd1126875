//! Joints, curves and masks.

use glam::DAffine3;

use super::{Pose, Transform};

/// A hierarchy of joints, and the float curves that are animated with it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skeleton {
    /// Depth first: a joint's descendants follow it directly. Names are unique.
    pub joints: Vec<Joint>,
    /// Morph weights and other named numbers. Names are unique.
    pub curves: Vec<Curve>,
}

/// One node of the hierarchy.
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    /// Unique in its skeleton.
    pub name: String,
    /// An earlier joint, or `None` for a root.
    pub parent: Option<usize>,
    /// What the joint holds where no clip moves it.
    pub rest: Transform,
    /// From a skin's space to the joint's. `None` stands for the inverse of the rest pose.
    pub inverse_bind: Option<DAffine3>,
}

/// A named number that clips animate.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// Unique in its skeleton.
    pub name: String,
    /// Its value where no clip animates it.
    pub rest: f64,
    /// The morph target whose weight this is, if any.
    pub morph: Option<MorphTarget>,
}

/// One morph target of one mesh.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MorphTarget {
    /// The name of the node that carries the mesh.
    pub node: String,
    /// The target's place among the mesh's targets.
    pub index: usize,
}

/// How much of a layer each joint and curve takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    /// Unique in its character.
    pub name: String,
    /// From 0 to 1, one per joint.
    pub joints: Vec<f64>,
    /// From 0 to 1, one per curve.
    pub curves: Vec<f64>,
}

impl Joint {
    /// A joint that is bound in its rest pose.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest, inverse_bind: None }
    }
}

impl Curve {
    /// A curve that drives no morph target.
    pub fn new(name: impl Into<String>, rest: f64) -> Self {
        Self { name: name.into(), rest, morph: None }
    }
}

impl Skeleton {
    /// A skeleton with no curves.
    pub fn new(joints: Vec<Joint>) -> Self {
        Self { joints, curves: Vec::new() }
    }

    /// The index of the joint with this name.
    pub fn find_joint(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    /// `joint` and then its ancestors, from the nearest.
    pub fn chain(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    /// `joint` and all its descendants.
    pub fn subtree(&self, joint: usize) -> std::ops::Range<usize> {
        joint
            ..joint
                + 1
                + self.joints[joint + 1..].iter().take_while(|below| below.parent >= Some(joint)).count()
    }

    /// What every joint and curve holds where no clip moves it.
    pub fn rest_pose(&self) -> Pose {
        Pose {
            joints: self.joints.iter().map(|joint| joint.rest).collect(),
            curves: self.curves.iter().map(|curve| curve.rest).collect(),
        }
    }

    /// The model matrices of one local transform per joint.
    pub fn local_to_model(&self, local: &[Transform]) -> Vec<DAffine3> {
        let mut model: Vec<DAffine3> = Vec::with_capacity(self.joints.len());
        for (joint, transform) in self.joints.iter().zip(local) {
            let matrix: DAffine3 = transform.to_affine();
            model.push(joint.parent.map_or(matrix, |parent| model[parent] * matrix));
        }
        model
    }

    /// The model matrices of the rest pose.
    pub fn rest_model(&self) -> Vec<DAffine3> {
        self.local_to_model(&self.rest_pose().joints)
    }
}
