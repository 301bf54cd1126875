//! Joints that jump. A sharp move that a playing clip has by itself isn't a pop, and nor is one that builds up.

use std::collections::VecDeque;

use glam::Affine3A;
use sinew_runtime::Pack;

use super::clips::Survey;
use super::{Fault, Frame, Sighting};

/// A pop is known this many frames after it happens.
pub(super) const DELAY: usize = 2;
/// In metres, the least by which a joint must miss where it was heading: in two frames running, as it does when it
/// jumps, or in one, as when only its velocity does.
const LEAST_JUMP: f32 = 0.03;
const LEAST_JOLT: f32 = 0.06;
/// In metres. A joint's turn counts as far as it moves a point this far away.
const LEVER: f32 = 0.25;
/// In metres, the least by which the joint that causes a pop must outdo its clips.
const LEAST_CAUSE: f32 = 0.005;

/// How far a joint is from where its last two poses were leading, in metres.
#[derive(Clone, Copy, Default)]
pub(super) struct Miss {
    in_world: f32,
    on_parent: f32,
}

impl Miss {
    pub fn max(self, other: Self) -> Self {
        Self { in_world: self.in_world.max(other.in_world), on_parent: self.on_parent.max(other.on_parent) }
    }

    /// Of each joint in the first of `poses`, which go back in time. None before there are three.
    pub fn of_joints(pack: &Pack, poses: &VecDeque<Vec<Affine3A>>) -> Option<Vec<Self>> {
        let poses: [&[Affine3A]; 3] = [poses.front()?, poses.get(1)?, poses.get(2)?];
        let misses = pack.skeleton().joints().enumerate().map(|(index, joint)| {
            let [now, before, earlier] = poses.map(|pose| pose[index].translation);
            let in_world: f32 = (now + earlier - 2.0 * before).length();
            let [now, before, earlier] = poses
                .map(|pose| joint.parent.map_or(pose[index], |parent| pose[parent].inverse() * pose[index]));
            let axes = now.matrix3 + earlier.matrix3 - before.matrix3 * 2.0;
            let turn: f32 = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
            let shift: f32 = (now.translation + earlier.translation - 2.0 * before.translation).length();
            Self { in_world, on_parent: shift + LEVER * turn }
        });
        Some(misses.collect())
    }
}

#[derive(Default)]
pub(super) struct Pops {
    /// The latest first, as are the others.
    poses: VecDeque<Vec<Affine3A>>,
    misses: VecDeque<Vec<Miss>>,
    clips: VecDeque<Vec<usize>>,
}

impl Pops {
    /// The largest pop of the frame [`DELAY`] before `frame`, if it had one.
    pub fn watch<'p>(&mut self, frame: &Frame, survey: &Survey, pack: &Pack<'p>) -> Option<Sighting<'p>> {
        self.poses.push_front(frame.joints.clone());
        self.clips.push_front(frame.clips.iter().map(|playing| playing.clip).collect());
        self.misses.push_front(Miss::of_joints(pack, &self.poses)?);
        self.poses.truncate(3);
        self.misses.truncate(2 * DELAY + 1);
        self.clips.truncate(2 * DELAY + 1);

        let (after, misses, before) = (&self.misses[0], self.misses.get(DELAY)?, self.misses.get(2 * DELAY)?);
        // A layer's move can be sharper without the rest of its clip, so some joint must outdo its clips by itself.
        let mut has_cause: Vec<bool> = Vec::new();
        let pops = pack.skeleton().joints().enumerate().filter(|&(index, joint)| {
            let clips = self.clips.iter().flatten();
            let own: Miss = clips.map(|&clip| survey.sharpness(clip, index)).fold(Miss::default(), Miss::max);
            let is_cause: bool = misses[index].on_parent > 1.5 * own.on_parent + LEAST_CAUSE;
            has_cause.push(is_cause || joint.parent.is_some_and(|parent| has_cause[parent]));
            let least: f32 =
                if self.misses[DELAY - 1][index].in_world > LEAST_JUMP { LEAST_JUMP } else { LEAST_JOLT };
            let around: f32 = after[index].max(before[index]).in_world;
            has_cause[index] && misses[index].in_world > least.max(1.5 * own.in_world).max(3.0 * around)
        });
        let sightings =
            pops.map(|(index, joint)| (Fault::Pop, joint.name, f64::from(misses[index].in_world)));
        sightings.max_by(|a, b| a.2.total_cmp(&b.2))
    }
}
