//! Kept joints that move as one, such as the fingers in a walk.
//!
//! The motion can't tell them apart, so the solver sees one bone for each group. A vertex then shares
//! that bone's weight as it did before, or else gives it to the nearest member.

use glam::{DAffine3, DVec3};
use sinew_source::{Influence, Mesh, Skeleton};

use super::Solution;
use super::bind_pose::BindPose;
use super::kept::{Kept, is_skinned};
use crate::diagonal;

/// More than the rounding of keys, and less than can be seen.
const SAME: f64 = 1e-5;

/// A bone here is a place among the kept joints.
pub(super) struct Groups {
    /// For each frame, where each group takes the bind pose.
    pub motion: Vec<Vec<DAffine3>>,
    of_bone: Vec<usize>,
    /// A bone, and the ends of a line that it has.
    segments: Vec<(usize, DVec3, DVec3)>,
    /// For each vertex, the bones that it had, heaviest first, or else the nearest.
    given: Vec<Vec<Influence>>,
}

impl Groups {
    pub(super) fn new(kept: &Kept, skeleton: &Skeleton, bind: &BindPose, rest: &[DVec3]) -> Self {
        let all: Vec<Vec<DAffine3>> =
            (0..kept.model.len()).map(|it| kept.motion(bind, it).collect()).collect();
        let (mut leaders, reach): (Vec<usize>, f64) = (Vec::new(), SAME * diagonal(rest));
        let group = |bone: usize| {
            let same = |a: &DAffine3, b: &DAffine3| {
                a.matrix3.abs_diff_eq(b.matrix3, SAME)
                    && a.transform_point3(rest[0]).abs_diff_eq(b.transform_point3(rest[0]), reach)
            };
            let found = leaders.iter().position(|&other| all.iter().all(|it| same(&it[bone], &it[other])));
            found.unwrap_or_else(|| {
                leaders.push(bone);
                leaders.len() - 1
            })
        };
        let of_bone: Vec<usize> = (0..kept.joints.len()).map(group).collect();
        let motion = all.iter().map(|frame| leaders.iter().map(|&bone| frame[bone]).collect()).collect();

        let bone = |joint: Option<usize>| kept.joints.binary_search(&joint?).ok();
        let at = |joint: usize| bind.model[joint].translation;
        let joints = kept.joints.iter().enumerate().map(|(bone, &joint)| (bone, at(joint), at(joint)));
        let to_children = skeleton.joints.iter().enumerate();
        let to_children =
            to_children.filter_map(|(child, it)| Some((bone(it.parent)?, at(it.parent?), at(child))));
        // Children come first, so that they win the tie beyond the end of their parent's line.
        let segments = joints.rev().chain(to_children).collect();
        let mut groups = Self { motion, of_bone, segments, given: Vec::new() };

        let rigid = [Influence { joint: 0, weight: f64::from(is_skinned(&bind.meshes)) }];
        let given = |mesh: &Mesh, vertex: usize| {
            let had =
                mesh.influences.get(vertex).map_or(&rigid[..], |it| it).iter().filter(|it| it.weight > 0.0);
            let had = merged(
                had.filter_map(|it| Some(Influence { joint: bone(mesh.skin[it.joint].joint)?, ..*it })),
            );
            if had.is_empty() { groups.nearest(mesh.positions[vertex], None) } else { had }
        };
        let vertices =
            bind.meshes.iter().flat_map(|mesh| (0..mesh.positions.len()).map(move |it| (mesh, it)));
        groups.given = vertices.map(|(mesh, vertex)| given(mesh, vertex)).collect();
        groups
    }

    /// The weights that each vertex starts with, by group.
    pub(super) fn priors(&self) -> Vec<Vec<Influence>> {
        let by_group = |it: &Influence| Influence { joint: self.of_bone[it.joint], ..*it };
        self.given.iter().map(|given| merged(given.iter().take(8).map(by_group))).collect()
    }

    /// Puts the bones in the place of their groups, with at most `limit` on a vertex.
    pub(super) fn share_out(&self, solution: &mut Solution, limit: usize) {
        let (groups, bones) = (self.motion[0].len(), self.of_bone.len());
        let sources: Vec<usize> =
            self.of_bone.iter().copied().chain(groups..solution.centres.len()).collect();
        solution.centres = sources.iter().map(|&it| solution.centres[it]).collect();
        solution.motion.iter_mut().for_each(|frame| *frame = sources.iter().map(|&it| frame[it]).collect());
        for ((weights, given), &rest) in solution.weights.iter_mut().zip(&self.given).zip(&solution.rest) {
            let mut spare: usize = limit - weights.len();
            for Influence { joint: group, weight } in merged(std::mem::take(weights).into_iter()) {
                if group >= groups {
                    weights.push(Influence { joint: group - groups + bones, weight });
                    continue;
                }
                let had = merged(
                    given.iter().filter(|it| self.of_bone[it.joint] == group).take(1 + spare).copied(),
                );
                let members: Vec<Influence> =
                    if had.is_empty() { self.nearest(rest, Some(group)) } else { had };
                spare -= members.len() - 1;
                weights.extend(members.iter().map(|it| Influence { weight: it.weight * weight, ..*it }));
            }
        }
    }

    fn nearest(&self, point: DVec3, group: Option<usize>) -> Vec<Influence> {
        let distance = |&(bone, from, to): &(usize, DVec3, DVec3)| {
            let along: f64 = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
            (point.distance_squared(from.lerp(to, along.clamp(0.0, 1.0))), bone)
        };
        let members = self.segments.iter().filter(|it| group.is_none_or(|group| self.of_bone[it.0] == group));
        let joint: usize = members.map(distance).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |it| it.1);
        vec![Influence { joint, weight: 1.0 }]
    }
}

/// Each joint once, the heaviest first, with a sum of 1.
fn merged(influences: impl Iterator<Item = Influence>) -> Vec<Influence> {
    let mut merged: Vec<Influence> = Vec::new();
    for influence in influences {
        match merged.iter_mut().find(|it| it.joint == influence.joint) {
            Some(earlier) => earlier.weight += influence.weight,
            None => merged.push(influence),
        }
    }
    merged.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let total: f64 = merged.iter().map(|it| it.weight).sum();
    merged.iter_mut().for_each(|it| it.weight /= total);
    merged
}
