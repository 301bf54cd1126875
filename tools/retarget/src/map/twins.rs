//! Recognizing a copy of a skeleton, whatever its names, joint axes, order, unit and facing.

use std::ops::Range;

use glam::{DQuat, DVec3};
use sinew_source::Skeleton;

use crate::figure::{Figure, children};

/// As a share of a skeleton's size.
const SAME_PLACE: f64 = 1e-3;

/// Some joints of a figure, about their centre and at unit size.
struct Cloud<'a> {
    skeleton: &'a Skeleton,
    joints: Range<usize>,
    points: Vec<DVec3>,
    /// The size and the centre of each joint's subtree, which tell apart joints that share a place.
    subtrees: Vec<(usize, DVec3)>,
}

impl<'a> Cloud<'a> {
    fn new(figure: &Figure<'a>, joints: Range<usize>) -> Self {
        let count = joints.len() as f64;
        let centre: DVec3 = joints.clone().map(|joint| figure.position(joint)).sum::<DVec3>() / count;
        let spread: f64 = joints.clone().map(|joint| figure.position(joint).distance_squared(centre)).sum();
        let size: f64 = (spread / count).sqrt().max(1e-30);
        let points: Vec<DVec3> = figure.model().iter().map(|it| (it.translation - centre) / size).collect();
        let mut sums: Vec<(usize, DVec3)> = points.iter().map(|&point| (1, point)).collect();
        for (joint, parent) in figure.skeleton.joints.iter().map(|it| it.parent).enumerate().rev() {
            if let Some(parent) = parent {
                sums[parent] = (sums[parent].0 + sums[joint].0, sums[parent].1 + sums[joint].1);
            }
        }
        let subtrees = sums.into_iter().map(|(count, sum)| (count, sum / count as f64)).collect();
        Self { skeleton: figure.skeleton, joints, points, subtrees }
    }

    fn parent(&self, joint: usize) -> Option<usize> {
        self.skeleton.joints[joint].parent.filter(|parent| self.joints.contains(parent))
    }
}

/// For each joint of `target`, its original in `source`, if the one is a copy of the other but for
/// some nodes above it. Ties go to the match in `named`.
pub(super) fn twins(source: &Figure, target: &Figure, named: &[Option<usize>]) -> Option<Vec<Option<usize>>> {
    let [from, to] = equal_parts([source.skeleton, target.skeleton])?;
    let (from, to) = (Cloud::new(source, from), Cloud::new(target, to));
    let radius = |point: DVec3| point.x.hypot(point.z);
    let outermost: usize =
        to.joints.clone().max_by(|&a, &b| radius(to.points[a]).total_cmp(&radius(to.points[b])))?;
    let goal: DVec3 = to.points[outermost];
    let is_level = |&joint: &usize| {
        (radius(from.points[joint]) - radius(goal)).hypot(from.points[joint].y - goal.y) < SAME_PLACE
    };
    let turn_for = |joint: usize| {
        let point: DVec3 = from.points[joint];
        let angle: f64 = point.cross(goal).y.atan2(point.with_y(0.0).dot(goal));
        (named[outermost] != Some(joint), if radius(goal) < SAME_PLACE { 0.0 } else { angle })
    };
    let mut turns: Vec<(bool, f64)> = from.joints.clone().filter(is_level).map(turn_for).collect();
    turns.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.abs().total_cmp(&b.1.abs())));
    turns.into_iter().take(8).find_map(|(_, angle)| pair_up(&from, &to, DQuat::from_rotation_y(angle), named))
}

/// The largest subtrees with equally many joints, if they are most of both skeletons.
fn equal_parts(skeletons: [&Skeleton; 2]) -> Option<[Range<usize>; 2]> {
    let mut parts = skeletons.map(|skeleton| 0..skeleton.joints.len());
    while parts[0].len() != parts[1].len() {
        let larger = usize::from(parts[1].len() > parts[0].len());
        let (skeleton, part) = (skeletons[larger], parts[larger].clone());
        let tops = part.clone().filter(|&it| skeleton.joints[it].parent <= Some(part.start));
        let inner = tops.map(|top| skeleton.subtree(top)).filter(|subtree| subtree.len() < part.len());
        parts[larger] = inner.max_by_key(Range::len).filter(|it| 2 * it.len() > skeleton.joints.len())?;
    }
    Some(parts)
}

fn pair_up(from: &Cloud, to: &Cloud, turn: DQuat, named: &[Option<usize>]) -> Option<Vec<Option<usize>>> {
    let mut pairs: Vec<Option<usize>> = vec![None; to.points.len()];
    let mut is_taken: Vec<bool> = vec![false; from.points.len()];
    for joint in to.joints.clone() {
        let fits = |&other: &usize| {
            let ((count, centre), (other_count, other_centre)) = (to.subtrees[joint], from.subtrees[other]);
            !is_taken[other]
                && count == other_count
                && (turn * other_centre).distance(centre) < SAME_PLACE
                && (turn * from.points[other]).distance(to.points[joint]) < SAME_PLACE
        };
        let fitting: Vec<usize> = match to.parent(joint) {
            Some(parent) => children(from.skeleton, pairs[parent]?).filter(fits).collect(),
            None => from.joints.clone().filter(|&it| from.parent(it).is_none()).filter(fits).collect(),
        };
        let found: usize = named[joint].filter(|it| fitting.contains(it)).or(fitting.first().copied())?;
        (pairs[joint], is_taken[found]) = (Some(found), true);
    }
    Some(pairs)
}
