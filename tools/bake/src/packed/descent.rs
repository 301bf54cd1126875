//! One frame as the encoder walks down the skeleton: what is decoded so far, beside the source.

use glam::{DAffine3, DMat3, DVec3, DVec4};
use sinew_source::{Pose, Transform};

use super::probes::Probe;
use super::problem::Effect;
use crate::channel::{Channel, Kind};
use crate::plan::Plan;

pub(super) struct Descent<'a> {
    plan: &'a Plan<'a>,
    /// The source's model matrices.
    wanted: Vec<DAffine3>,
    /// Those of the pose before any animated channel is rounded.
    unrounded: Vec<DAffine3>,
    /// Rounded as far as the walk has come.
    stored: Pose,
    /// Those of the joints that the walk has left.
    decoded: Vec<DAffine3>,
}

impl<'a> Descent<'a> {
    pub fn new(plan: &'a Plan, time: f64, stored: Pose) -> Self {
        let motion = &plan.motion;
        let wanted = motion.skeleton.local_to_model(&motion.pose(time).joints);
        let unrounded = motion.skeleton.local_to_model(&motion.to_whole(stored.clone()).joints);
        Self { plan, wanted, decoded: Vec::with_capacity(unrounded.len()), unrounded, stored }
    }

    pub fn set(&mut self, channel: Channel, value: DVec4) {
        channel.write(&mut self.stored, value);
    }

    /// The parent's model matrix and the joint's own transform. Joints must come in order.
    fn reach(&mut self, joint: usize) -> (DAffine3, Transform) {
        let motion = &self.plan.motion;
        loop {
            let next = self.decoded.len();
            let parent =
                motion.skeleton.joints[next].parent.map_or(DAffine3::IDENTITY, |it| self.decoded[it]);
            let local = motion.whole_joint(&self.stored, next);
            if next == joint {
                return (parent, local);
            }
            self.decoded.push(parent * local.to_affine());
        }
    }

    /// What `channel` does to its `probes`, given what its numbers do to it, with `share` of the tolerance.
    pub fn effects(&mut self, channel: Channel, slopes: DMat3, probes: &[Probe], share: f64) -> Vec<Effect> {
        let Plan { motion, metric, .. } = self.plan;
        if channel.kind == Kind::Curve {
            let slopes = DMat3::from_diagonal(DVec3::X * metric.levers[channel] / share);
            return vec![Effect { error: DVec3::ZERO, slopes, stretch: 1.0 }];
        }
        let joint = channel.index;
        let (parent, local) = self.reach(joint);
        let own = local.to_affine();
        let (model, unrounded) = (parent * own, self.unrounded[joint]);
        // Nothing is seen of the inside of a joint that is scaled to nothing.
        let inward = Some(unrounded.inverse()).filter(DAffine3::is_finite).unwrap_or(DAffine3::ZERO);
        let slopes = match channel.kind {
            Kind::Rotation => DMat3::from_quat(motion.rotation_space(&self.stored, joint)) * slopes,
            Kind::Scale => DMat3::from_quat(local.rotation) * DMat3::from_diagonal(motion.base_scale(joint)),
            _ => slopes,
        };

        let effect = |probe: &Probe| {
            let position = probe.position(&metric.shells);
            let point = self.unrounded[probe.joint].transform_point3(position);
            let inside = if probe.joint == joint { position } else { inward.transform_point3(point) };
            let error = model.transform_point3(inside) - unrounded.transform_point3(inside) + point
                - self.wanted[probe.joint].transform_point3(position);
            let moves = match channel.kind {
                Kind::Rotation => {
                    let arm = own.matrix3 * inside;
                    DMat3::from_cols(
                        slopes.x_axis.cross(arm),
                        slopes.y_axis.cross(arm),
                        slopes.z_axis.cross(arm),
                    )
                }
                Kind::Scale => slopes * DMat3::from_diagonal(inside),
                _ => slopes,
            };
            let unit = 1.0 / (probe.limit() * share * metric.tolerance);
            Effect {
                error: error * unit,
                slopes: parent.matrix3 * moves * unit,
                stretch: probe.ceiling() / probe.limit(),
            }
        };
        probes.iter().map(effect).collect()
    }
}
