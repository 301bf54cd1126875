//! The parts of a pose that glTF animates one by one.

use serde_json::{Value, json};
use sinew_formats::records::mesh::MorphRecord;
use sinew_runtime::{LocalPose, Skeleton};
use sinew_source::{Error, Result};

pub(super) enum Channel {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    /// What weighs each morph target of one node.
    Weights {
        node: usize,
        weights: Vec<MorphRecord>,
    },
    /// Any other curve, with the JSON pointer to its rest value.
    Curve {
        curve: usize,
        pointer: String,
    },
}

impl Channel {
    pub(super) fn target(&self) -> Value {
        match self {
            Self::Translation(node) => json!({"node": node, "path": "translation"}),
            Self::Rotation(node) => json!({"node": node, "path": "rotation"}),
            Self::Scale(node) => json!({"node": node, "path": "scale"}),
            Self::Weights { node, .. } => json!({"node": node, "path": "weights"}),
            Self::Curve { pointer, .. } => {
                json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}})
            }
        }
    }

    /// Floats in one element of its accessor.
    pub(super) fn width(&self) -> usize {
        match self {
            Self::Translation(_) | Self::Scale(_) => 3,
            Self::Rotation(_) => 4,
            Self::Weights { .. } | Self::Curve { .. } => 1,
        }
    }

    /// Its value in `pose`.
    pub(super) fn read(&self, skeleton: &Skeleton, pose: &LocalPose) -> Result<Vec<f32>> {
        match *self {
            Self::Translation(joint) => {
                pose.joint(skeleton, joint).map(|joint| joint.translation.to_array().into())
            }
            Self::Rotation(joint) => {
                pose.joint(skeleton, joint).map(|joint| joint.rotation.normalize().to_array().into())
            }
            Self::Scale(joint) => pose.joint(skeleton, joint).map(|joint| joint.scale.to_array().into()),
            Self::Weights { ref weights, .. } => {
                weights.iter().map(|it| Ok(it.weight(pose.curve(skeleton, it.curve as usize)?))).collect()
            }
            Self::Curve { curve, .. } => pose.curve(skeleton, curve).map(|value| vec![value]),
        }
        .map_err(Error::new)
    }
}
