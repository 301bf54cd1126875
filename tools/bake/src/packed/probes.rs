//! Shares the tolerance along the skeleton: which points each channel answers for, and how strictly.
//!
//! An animated rotation can turn its subtree back to where it belongs, whatever error it inherits,
//! but can't move its own joint. So a channel answers for the points that it carries rigidly and for
//! the next animated joints themselves, and errors don't add up down a chain.

use glam::DVec3;
use sinew_source::{Pose, Skeleton};

use crate::channel::{Channel, Kind, PerChannel};

/// Bounds the work on a joint that carries very many others. The measurement catches what is left out.
const MOST_PROBES: usize = 128;
const MOST_LOOSE_PROBES: usize = 3;
const LOOSENESS: f64 = 4.0;

/// A point whose error is watched.
#[derive(Clone, Copy, Debug)]
pub(super) struct Probe {
    pub joint: usize,
    /// The axis on which it lies, or `None` for the joint itself.
    pub axis: Option<usize>,
    /// How many more channels will add their own error below it.
    stages: u32,
    /// A later rotation will put it right, and the limit only keeps that from costing many bits.
    loose: bool,
}

impl Probe {
    /// Its share of the tolerance: all of it at the end of a chain, and down to half higher up.
    pub fn limit(&self) -> f64 {
        let share = 0.5 + 0.5 / (1.0 + 0.4 * f64::from(self.stages));
        if self.loose { LOOSENESS * share } else { share }
    }

    /// The most that it can take without the tolerance being missed.
    pub fn ceiling(&self) -> f64 {
        if self.loose { f64::INFINITY } else { self.limit().max(0.95) }
    }

    /// In its joint's space.
    pub fn position(&self, shells: &[DVec3]) -> DVec3 {
        self.axis.map_or(DVec3::ZERO, |axis| DVec3::AXES[axis] * shells[self.joint])
    }
}

/// The probes of each channel that is `animated`. `pose` tells which points are the furthest.
pub(super) fn assign(
    skeleton: &Skeleton,
    pose: &Pose,
    shells: &[DVec3],
    animated: impl Fn(Channel) -> bool,
) -> PerChannel<Vec<Probe>> {
    let model = skeleton.local_to_model(&pose.joints);
    let mut assigned = PerChannel::from_fn(pose, |_| Vec::new());
    let mut from_below: Vec<Vec<Probe>> = vec![Vec::new(); model.len()];
    for (joint, node) in skeleton.joints.iter().enumerate().rev() {
        let own = |axis| Probe { joint, axis, stages: 0, loose: false };
        let lever = |probe: &Probe| {
            let point = model[probe.joint].transform_point3(probe.position(shells));
            point.distance(model[joint].translation) / probe.limit()
        };
        let mut probes = std::mem::take(&mut from_below[joint]);
        probes.extend([Some(0), Some(1), Some(2)].map(own));
        probes.sort_by_cached_key(|probe| std::cmp::Reverse(lever(probe).to_bits()));
        probes.truncate(MOST_PROBES);

        // From the last channel to be quantized to the first.
        for kind in [Kind::Scale, Kind::Rotation, Kind::Translation] {
            let channel = Channel { kind, index: joint };
            if !animated(channel) {
                continue;
            }
            assigned[channel].clone_from(&probes);
            if kind == Kind::Rotation {
                probes.retain(|probe| !probe.loose);
                let stages = 1 + probes.iter().map(|probe| probe.stages).max().unwrap_or(0);
                probes.truncate(MOST_LOOSE_PROBES);
                probes.iter_mut().for_each(|probe| probe.loose = true);
                probes.push(Probe { stages, ..own(None) });
            } else {
                probes.iter_mut().for_each(|probe| probe.stages = probe.stages.max(1));
            }
        }
        if let Some(parent) = node.parent {
            if !animated(Channel { kind: Kind::Rotation, index: joint }) {
                probes.push(own(None));
            }
            from_below[parent].extend(probes);
        }
    }
    assigned
}
