//! Chains of spring bones.

use std::f64::consts::PI;
use std::mem::take;

use glam::DVec3;

use super::{Bone, Dynamics, Point, Simulation, Spring};
use crate::Skeleton;

/// Joints that trail their animation. Each pair of settings is the first bone's and the last one's.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// Each is the child of the one before.
    pub joints: Vec<usize>,
    /// The end of the last joint's bone, in that joint's space. With `None` that joint only ends the bone before.
    pub tip: Option<DVec3>,
    /// In hertz. Default 3.
    pub stiffness: [f64; 2],
    /// As a ratio. Default 0.5.
    pub damping: [f64; 2],
    /// From the animated direction, in radians. Default half a turn.
    pub max_angle: [f64; 2],
    /// How far the bones stay from colliders. Default 0.
    pub radius: [f64; 2],
}

impl Chain {
    /// With the default settings.
    pub fn new(joints: Vec<usize>, tip: Option<DVec3>) -> Self {
        Self { joints, tip, stiffness: [3.0; 2], damping: [0.5; 2], max_angle: [PI; 2], radius: [0.0; 2] }
    }
}

impl Simulation {
    /// Adds a pin where the chain starts, and a point and a bone for each of its joints.
    pub fn add_chain(&mut self, chain: &Chain) {
        let origins = chain.joints.iter().map(|&joint| Point::new(Some(joint), DVec3::ZERO));
        let tip = chain.tip.map(|tip| Point::new(chain.joints.last().copied(), tip));
        let mut points = origins.chain(tip);
        self.points.extend(points.next().map(|first| Point { pinned: true, ..first }));
        let tips: Vec<Point> = points.collect();
        let last: f64 = (tips.len() as f64 - 1.0).max(1.0);
        for (index, (tip, &joint)) in tips.into_iter().zip(&chain.joints).enumerate() {
            let here = |[from, to]: [f64; 2]| from + (to - from) * (index as f64 / last);
            let spring = Spring { stiffness: here(chain.stiffness), damping: here(chain.damping) };
            self.bones.push(Bone {
                joint,
                point: self.points.len(),
                spring,
                max_angle: here(chain.max_angle),
            });
            self.points.push(Point { radius: here(chain.radius), ..tip });
        }
    }
}

impl Dynamics {
    /// Puts colliders and spring bones on a skeleton that keeps only some joints of `old`, at the index
    /// that `kept` gives. A chain ends before its first lost joint.
    pub(crate) fn keep_joints(&mut self, old: &Skeleton, kept: impl Fn(usize) -> Option<usize>) {
        for collider in &mut self.colliders {
            collider.joint = collider.joint.and_then(|joint| old.chain(joint).find_map(&kept));
        }
        for simulation in &mut self.simulations {
            let (points, bones) = (take(&mut simulation.points), take(&mut simulation.bones));
            let rehung = |point: &Point| {
                let mut point: Point = point.clone();
                for anchor in &mut point.anchors {
                    while let Some(lost) = anchor.joint.filter(|&joint| kept(joint).is_none()) {
                        anchor.offset = old.joints[lost].rest.to_affine().transform_point3(anchor.offset);
                        anchor.joint = old.joints[lost].parent;
                    }
                    anchor.joint = anchor.joint.and_then(&kept);
                }
                point
            };
            for chain in bones.chunk_by(|above, below| below.point == above.point + 1) {
                for (place, (bone, joint)) in
                    chain.iter().map_while(|it| Some((it, kept(it.joint)?))).enumerate()
                {
                    simulation.points.extend((place == 0).then(|| rehung(&points[bone.point - 1])));
                    simulation.bones.push(Bone { joint, point: simulation.points.len(), ..*bone });
                    simulation.points.push(rehung(&points[bone.point]));
                }
            }
        }
        self.simulations.retain(|simulation| !simulation.bones.is_empty());
    }
}
