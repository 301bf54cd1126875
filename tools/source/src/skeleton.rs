//! Joints, curves and masks.

use glam::DAffine3;

use super::names::{Name, match_names};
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
    /// The part of a humanoid that its file says it is, by VRM's names, such as `leftUpperArm`.
    pub role: Option<String>,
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

/// A named place that a joint carries.
#[derive(Clone, Debug, PartialEq)]
pub struct Socket {
    /// Unique among the character's sockets.
    pub name: String,
    /// The name of what carries it.
    pub joint: String,
    /// From the socket's space to the joint's.
    pub offset: DAffine3,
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
        Self { name: name.into(), parent, rest, inverse_bind: None, role: None }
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

    /// What each joint is. Where the file gave roles, they decide the parts of the body, and not the names.
    pub fn body_parts(&self) -> Vec<Name> {
        let mut parts: Vec<Name> =
            Name::read_all(self.joints.iter().map(|it| it.role.as_deref().unwrap_or(&it.name)));
        if self.has_roles() {
            let unlisted = parts.iter_mut().zip(&self.joints).filter(|(_, joint)| joint.role.is_none());
            unlisted.for_each(|(part, _)| (part.word, part.is_helper) = (None, true));
        }
        parts
    }

    /// Whether its file said which joint is which part of a humanoid.
    pub fn has_roles(&self) -> bool {
        self.joints.iter().any(|joint| joint.role.is_some())
    }

    /// For each joint, the one of `other` that is the same: by their roles if both have some, or else by name.
    pub fn match_joints(&self, other: &Self) -> Vec<Option<usize>> {
        let by_role: bool = self.has_roles() && other.has_roles();
        let [ours, theirs] = [self, other].map(|skeleton| {
            Vec::from_iter(
                skeleton.joints.iter().map(|it| it.role.as_deref().filter(|_| by_role).unwrap_or(&it.name)),
            )
        });
        match_names(&ours, &theirs)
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
