//! A skeleton in one pose, which can be measured and bent in model space.

use glam::{DAffine3, DQuat, DVec3};
use sinew_source::{Skeleton, Transform};

#[derive(Clone)]
pub(super) struct Figure<'a> {
    pub skeleton: &'a Skeleton,
    local: Vec<Transform>,
    model: Vec<DAffine3>,
    rotations: Vec<DQuat>,
    signs: Vec<DVec3>,
}

/// For each joint, which axes the rest scales above it mirror.
pub(super) fn parent_signs(skeleton: &Skeleton) -> Vec<DVec3> {
    let mut signs: Vec<DVec3> = Vec::with_capacity(skeleton.joints.len());
    for joint in &skeleton.joints {
        signs.push(joint.parent.map_or(DVec3::ONE, |it| signs[it] * skeleton.joints[it].rest.scale.signum()));
    }
    signs
}

/// `rotation` as it looks with the axes mirrored that `signs` says.
pub(super) fn mirrored(signs: DVec3, rotation: DQuat) -> DQuat {
    DQuat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w))
}

/// The shortest turn from one direction to another, or none if either has no length. Unlike glam's,
/// it doesn't round small turns away.
pub(super) fn arc(from: DVec3, to: DVec3) -> DQuat {
    let (Some(from), Some(to)) = (from.try_normalize(), to.try_normalize()) else { return DQuat::IDENTITY };
    let halfway: DVec3 = (from + to).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
    DQuat::from_vec4(from.cross(halfway).extend(from.dot(halfway))).normalize()
}

/// Eases from 0 where `value` is `from` to 1 where it is `to`, which may be the smaller.
pub(super) fn ramp(value: f64, from: f64, to: f64) -> f64 {
    let share: f64 = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Whether `joint` is `ancestor` or hangs from it.
pub(super) fn is_under(skeleton: &Skeleton, joint: usize, ancestor: usize) -> bool {
    skeleton.chain(joint).any(|above| above == ancestor)
}

/// The lowest joint that is or carries both.
pub(super) fn fork(skeleton: &Skeleton, mut a: usize, mut b: usize) -> Option<usize> {
    while a != b {
        (a, b) = (a.min(b), skeleton.joints[a.max(b)].parent?);
    }
    Some(a)
}

pub(super) fn children(skeleton: &Skeleton, joint: usize) -> impl Iterator<Item = usize> {
    skeleton.subtree(joint).filter(move |&below| skeleton.joints[below].parent == Some(joint))
}

impl<'a> Figure<'a> {
    pub fn new(skeleton: &'a Skeleton, local: Vec<Transform>) -> Self {
        let count: usize = local.len();
        let (model, rotations) = (vec![DAffine3::IDENTITY; count], vec![DQuat::IDENTITY; count]);
        let mut figure = Self { skeleton, local, model, rotations, signs: parent_signs(skeleton) };
        figure.refresh(0..count);
        figure
    }

    fn above(&self, joint: usize) -> (DAffine3, DQuat) {
        let parent: Option<usize> = self.skeleton.joints[joint].parent;
        parent.map_or((DAffine3::IDENTITY, DQuat::IDENTITY), |it| (self.model[it], self.rotations[it]))
    }

    fn refresh(&mut self, joints: std::ops::Range<usize>) {
        for joint in joints {
            let (matrix, rotation) = self.above(joint);
            self.model[joint] = matrix * self.local[joint].to_affine();
            self.rotations[joint] = rotation * mirrored(self.signs[joint], self.local[joint].rotation);
        }
    }

    pub fn local(&self) -> &[Transform] {
        &self.local
    }

    pub fn into_local(self) -> Vec<Transform> {
        self.local
    }

    pub fn model(&self) -> &[DAffine3] {
        &self.model
    }

    pub fn position(&self, joint: usize) -> DVec3 {
        self.model[joint].translation
    }

    pub fn rotation(&self, joint: usize) -> DQuat {
        self.rotations[joint]
    }

    pub fn distance(&self, a: usize, b: usize) -> f64 {
        self.position(a).distance(self.position(b))
    }

    /// The length of both bones of a limb.
    pub fn length(&self, [top, middle, end]: [usize; 3]) -> f64 {
        self.distance(top, middle) + self.distance(middle, end)
    }

    /// From the joint's parent to the joint.
    pub fn bone(&self, joint: usize) -> DVec3 {
        self.position(joint) - self.above(joint).0.translation
    }

    pub fn name(&self, joint: usize) -> &'a str {
        &self.skeleton.joints[joint].name
    }

    pub fn set_rotation(&mut self, joint: usize, rotation: DQuat) {
        let local: DQuat = self.above(joint).1.conjugate() * rotation;
        self.local[joint].rotation = mirrored(self.signs[joint], local).normalize();
        self.refresh(self.skeleton.subtree(joint));
    }

    pub fn set_position(&mut self, joint: usize, position: DVec3) {
        let local: DVec3 = self.above(joint).0.inverse().transform_point3(position);
        if local.is_finite() {
            self.local[joint].translation = local;
            self.refresh(self.skeleton.subtree(joint));
        }
    }
}
