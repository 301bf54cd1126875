//! A trajectory that the host gives, in place of the controller's.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::Place;
use crate::planar::{angle_between, level, shortest};
use crate::root_frame::RootFrame;

pub(crate) const MOST_POINTS: usize = 8;

/// Where a matched character should be at some moment. Both vectors are along the world's two level axes, in their
/// order: x and z, or x and y if Z is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct TrajectoryPoint {
    /// From now.
    pub seconds: f32,
    /// In the world.
    pub position: [f32; 2],
    /// Any length will do. With none, the character faces the way that it goes.
    pub facing: [f32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Path {
    /// In the packs' space.
    points: [TrajectoryPoint; MOST_POINTS],
    len: u32,
    /// The seconds since it was set.
    pub(super) age: f32,
}

impl Path {
    pub(crate) fn set(&mut self, points: impl Iterator<Item = TrajectoryPoint>) {
        *self = Self::zeroed();
        for (place, point) in self.points.iter_mut().zip(points) {
            (*place, self.len) = (point, self.len + 1);
        }
    }

    #[inline]
    pub(super) fn is_set(&self) -> bool {
        self.len > 1
    }

    /// The place and the velocity `seconds` from now. Past either end it goes straight on. A point that says nothing
    /// of its facing has the yaw of `otherwise`.
    pub(super) fn at(&self, frame: &RootFrame, seconds: f32, forward: Vec2, otherwise: f32) -> (Place, Vec2) {
        let (points, time) = (&self.points[..(self.len as usize).clamp(2, MOST_POINTS)], self.age + seconds);
        let later = points.partition_point(|point| point.seconds <= time).clamp(1, points.len() - 1);
        let ends = [&points[later - 1], &points[later]];
        let [from, to] =
            ends.map(|&TrajectoryPoint { position: [x, z], .. }| level(frame.point([x, 0.0, z])));
        let span = ends[1].seconds - ends[0].seconds;
        let [first, second] = ends.map(|&TrajectoryPoint { facing: [x, z], .. }| {
            let facing = if [x, z] == [0.0; 2] { to - from } else { level(frame.vector([x, 0.0, z])) };
            if facing == Vec2::ZERO { otherwise } else { angle_between(forward, facing) }
        });
        let share = (time - ends[0].seconds) / span;
        let yaw = first + shortest(second - first) * share.clamp(0.0, 1.0);
        (Place { position: (from + (to - from) * share).into(), yaw }, (to - from) / span)
    }
}
