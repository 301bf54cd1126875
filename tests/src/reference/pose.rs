//! Blending, layering and the hierarchy.

use glam::{DAffine3, DQuat, DVec3};
use sinew_runtime::{LocalPose, Matrix3x4, Row, Skeleton};
use sinew_tools::source::Transform;

/// A local pose.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    /// Each relative to its parent.
    pub joints: Vec<Transform>,
    /// In the skeleton's order.
    pub curves: Vec<f64>,
}

/// The same matrix in `f64`.
pub fn matrix(matrix: &Matrix3x4) -> DAffine3 {
    DAffine3::from_cols_array_2d(&std::array::from_fn(|column| matrix.0.map(|row| row[column].into())))
}

/// The straight path between two rotations, on the shorter side, brought back to unit length.
fn nlerp(from: DQuat, to: DQuat, fraction: f64) -> DQuat {
    (from * (1.0 - fraction) + to * fraction.copysign(from.dot(to))).normalize()
}

impl Pose {
    /// What a runtime pose holds.
    pub fn read(skeleton: &Skeleton, pose: &LocalPose<impl AsRef<[Row]>>) -> Self {
        let joints = (0..skeleton.joint_count()).map(|joint| pose.joint(skeleton, joint).unwrap());
        let joints = joints.map(|joint| Transform {
            translation: joint.translation.as_dvec3(),
            rotation: joint.rotation.as_dquat(),
            scale: joint.scale.as_dvec3(),
        });
        let curves = (0..skeleton.curves().len()).map(|curve| pose.curve(skeleton, curve).unwrap().into());
        Self { joints: joints.collect(), curves: curves.collect() }
    }

    /// The skeleton's rest pose.
    pub fn rest(skeleton: &Skeleton) -> Self {
        Self::read(skeleton, &LocalPose::new(skeleton))
    }

    /// The nearest runtime pose.
    pub fn to_local(&self, skeleton: &Skeleton) -> LocalPose {
        let mut pose = LocalPose::new(skeleton);
        for (index, joint) in self.joints.iter().enumerate() {
            let transform = sinew_runtime::Transform {
                translation: joint.translation.as_vec3(),
                rotation: joint.rotation.as_quat(),
                scale: joint.scale.as_vec3(),
            };
            pose.set_joint(skeleton, index, transform).unwrap();
        }
        for (index, &value) in self.curves.iter().enumerate() {
            pose.set_curve(skeleton, index, value as f32).unwrap();
        }
        pose
    }

    /// The weighted average. Each input has a weight per joint and then per curve.
    pub fn average(inputs: &[(&Self, Vec<f64>)], rest: &Self) -> Self {
        let mut pose: Self = rest.clone();
        let total = |channel: usize| inputs.iter().map(|(_, weights)| weights[channel]).sum::<f64>();
        for (index, out) in pose.joints.iter_mut().enumerate().filter(|(index, _)| total(*index) > 0.0) {
            *out =
                Transform { translation: DVec3::ZERO, rotation: DQuat::IDENTITY * 0.0, scale: DVec3::ZERO };
            for (input, weights) in inputs {
                let (joint, share) = (input.joints[index], weights[index] / total(index));
                out.translation += joint.translation * share;
                out.scale += joint.scale * share;
                out.rotation +=
                    joint.rotation * if joint.rotation.dot(out.rotation) < 0.0 { -share } else { share };
            }
            out.rotation = out.rotation.normalize();
        }
        for (curve, channel) in (rest.joints.len()..).take(rest.curves.len()).enumerate() {
            if total(channel) > 0.0 {
                let terms = inputs.iter().map(|(input, weights)| input.curves[curve] * weights[channel]);
                pose.curves[curve] = terms.sum::<f64>() / total(channel);
            }
        }
        pose
    }

    /// Part of the way to `layer`, by a weight per joint and then per curve.
    pub fn overlay(&self, layer: &Self, weights: &[f64]) -> Self {
        let joint = |under: Transform, over: Transform, weight: f64| Transform {
            translation: under.translation.lerp(over.translation, weight),
            rotation: nlerp(under.rotation, over.rotation, weight),
            scale: under.scale.lerp(over.scale, weight),
        };
        self.combine(layer, weights, joint, |under, over, weight| under + (over - under) * weight)
    }

    /// With part of a local difference added.
    pub fn add(&self, difference: &Self, weights: &[f64]) -> Self {
        let joint = |base: Transform, change: Transform, weight: f64| Transform {
            translation: base.translation + change.translation * weight,
            rotation: base.rotation * nlerp(DQuat::IDENTITY, change.rotation, weight),
            scale: base.scale * DVec3::ONE.lerp(change.scale, weight),
        };
        self.combine(difference, weights, joint, |base, change, weight| base + change * weight)
    }

    /// With part of a mesh-space difference added.
    pub fn add_in_mesh_space(&self, skeleton: &Skeleton, difference: &Self, weights: &[f64]) -> Self {
        let turns = difference
            .joints
            .iter()
            .zip(weights)
            .map(|(joint, &weight)| nlerp(DQuat::IDENTITY, joint.rotation, weight));
        let turned: Vec<DQuat> =
            turns.zip(self.model_rotations(skeleton)).map(|(turn, model)| turn * model).collect();
        let mut pose: Self = self.add(difference, weights);
        for ((out, joint), model) in pose.joints.iter_mut().zip(skeleton.joints()).zip(&turned) {
            out.rotation = joint.parent.map_or(DQuat::IDENTITY, |parent| turned[parent].inverse()) * *model;
        }
        pose
    }

    /// Rotations chained from the root, without regard to scale.
    pub fn model_rotations(&self, skeleton: &Skeleton) -> Vec<DQuat> {
        self.chain(skeleton, |joint| joint.rotation.normalize())
    }

    /// Each joint's model matrix.
    pub fn model(&self, skeleton: &Skeleton) -> Vec<DAffine3> {
        self.chain(skeleton, |joint| Transform { rotation: joint.rotation.normalize(), ..*joint }.to_affine())
    }

    /// Each joint's skinning matrix.
    pub fn palette(&self, skeleton: &Skeleton) -> Vec<DAffine3> {
        let binds = skeleton.joints().map(|joint| matrix(&Matrix3x4(*joint.inverse_bind)));
        self.model(skeleton).into_iter().zip(binds).map(|(model, bind)| model * bind).collect()
    }

    /// The largest difference in any number, taking `q` and `-q` as the same. NaN if either holds one.
    pub fn distance(&self, other: &Self) -> f64 {
        let joints = self.joints.iter().zip(&other.joints).flat_map(|(a, b)| {
            let turn: DQuat = a.rotation - b.rotation * 1f64.copysign(a.rotation.dot(b.rotation));
            [turn.length(), a.translation.distance(b.translation), a.scale.distance(b.scale)]
        });
        let curves = self.curves.iter().zip(&other.curves).map(|(a, b)| (a - b).abs());
        joints.chain(curves).map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
    }

    fn chain<T: Copy + std::ops::Mul<Output = T>>(
        &self,
        skeleton: &Skeleton,
        local: impl Fn(&Transform) -> T,
    ) -> Vec<T> {
        let mut model: Vec<T> = Vec::new();
        for (joint, local) in skeleton.joints().zip(self.joints.iter().map(local)) {
            model.push(joint.parent.map_or(local, |parent| model[parent] * local));
        }
        model
    }

    fn combine(
        &self,
        other: &Self,
        weights: &[f64],
        joint: impl Fn(Transform, Transform, f64) -> Transform,
        curve: impl Fn(f64, f64, f64) -> f64,
    ) -> Self {
        let (joint_weights, curve_weights) = weights.split_at(self.joints.len());
        let joints = self.joints.iter().zip(&other.joints).zip(joint_weights);
        let curves = self.curves.iter().zip(&other.curves).zip(curve_weights);
        Self {
            joints: joints.map(|((&a, &b), &weight)| joint(a, b, weight)).collect(),
            curves: curves.map(|((&a, &b), &weight)| curve(a, b, weight)).collect(),
        }
    }
}

impl From<sinew_tools::source::Pose> for Pose {
    fn from(pose: sinew_tools::source::Pose) -> Self {
        Self { joints: pose.joints, curves: pose.curves }
    }
}
