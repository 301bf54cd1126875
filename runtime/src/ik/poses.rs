//! A batch's local transforms, with model matrices worked out only for the joints that are asked for.

use sinew_formats::records::{JointRecord, LimitRecord, NONE};
use sinew_lanes::{Affine, Lanes, Quat, Trs, Vec3, compact, outlined};

use super::{Scratch, limit};
use crate::pose::batch::Batch;

/// Remembers the model matrices from a root down to the last joint asked for, since the next one
/// mostly shares its ancestors. Changing a joint forgets those from it down.
pub(crate) struct Poses<'p, 'b, L> {
    batch: &'p mut Batch<'b>,
    joints: &'b [JointRecord],
    path: &'p mut [u32],
    models: &'p mut [Affine<L>],
    depth: usize,
}

impl<'p, 'b, L: Lanes> Poses<'p, 'b, L> {
    #[inline(always)]
    pub(crate) fn new(batch: &'p mut Batch<'b>, scratch: &mut Scratch<'p>) -> Option<Self> {
        let joints = batch.skeleton.joint_records();
        Some(Self {
            batch,
            joints,
            path: scratch.take(joints.len())?,
            models: scratch.take(joints.len())?,
            depth: 0,
        })
    }

    #[inline(always)]
    pub(crate) fn parent(&self, joint: u32) -> u32 {
        self.joints.get(joint as usize).map_or(NONE, |joint| joint.parent)
    }

    #[inline(always)]
    pub(crate) fn local(&self, joint: u32) -> Trs<L> {
        compact!({
            let Some(joint) = self.joints.get(joint as usize) else { return Trs::identity() };
            Trs {
                rotation: self.batch.rotation(joint.rotation),
                translation: self.batch.vector(joint.translation),
                scale: self.batch.vector(joint.scale),
            }
        })
    }

    /// The identity for `NONE`.
    #[inline(always)]
    pub(crate) fn model(&mut self, joint: u32) -> Affine<L> {
        compact!({
            if self.last() != joint {
                outlined!(self.walk_to(joint),);
            }
            match self.models.get(self.depth.wrapping_sub(1)) {
                Some(model) => *model,
                None => Affine::identity(),
            }
        })
    }

    /// Changes the lanes where `comparison` holds.
    #[inline(always)]
    pub(crate) fn set_rotation(&mut self, joint: u32, comparison: L, rotation: Quat<L>) {
        compact!({
            if let Some(record) = self.joints.get(joint as usize) {
                let rotation = Quat::select(comparison, rotation, self.batch.rotation(record.rotation));
                self.batch.set(record.rotation, rotation.rows());
                self.forget_from(joint);
            }
        })
    }

    /// Changes the lanes where `comparison` holds.
    #[inline(always)]
    pub(crate) fn set_translation(&mut self, joint: u32, comparison: L, translation: Vec3<L>) {
        compact!({
            if let Some(record) = self.joints.get(joint as usize) {
                let translation =
                    Vec3::select(comparison, translation, self.batch.vector(record.translation));
                self.batch.set(record.translation, translation.rows());
                self.forget_from(joint);
            }
        })
    }

    /// Holds the joints to those of `limits` that are declared to clamp the animation.
    #[inline(always)]
    pub(crate) fn clamp(&mut self, limits: &[LimitRecord]) {
        outlined!({
            for record in limits.iter().filter(|record| record.clamp != 0) {
                let mut local = self.local(record.joint);
                let outside = limit::clamp(record, &mut local);
                if record.kind == LimitRecord::PRISMATIC {
                    self.set_translation(record.joint, outside, local.translation);
                } else {
                    self.set_rotation(record.joint, outside, local.rotation);
                }
            }
        })
    }

    #[inline(always)]
    fn last(&self) -> u32 {
        self.path.get(self.depth.wrapping_sub(1)).map_or(NONE, |&joint| joint)
    }

    /// Ancestors have lower indices than their descendants.
    #[inline(always)]
    fn forget_from(&mut self, joint: u32) {
        while self.depth > 0 && self.last() >= joint {
            self.depth -= 1;
        }
    }

    #[inline(always)]
    fn walk_to(&mut self, joint: u32) {
        let (mut known, mut missing) = (joint, 0);
        loop {
            self.forget_from(known.wrapping_add(1));
            if self.last() == known {
                break;
            }
            (known, missing) = (self.parent(known), missing + 1);
        }
        let (first, mut next) = (self.depth, joint);
        self.depth = (first + missing).min(self.path.len());
        for depth in (first..self.depth).rev() {
            (self.path[depth], next) = (next, self.parent(next));
        }
        for depth in first..self.depth {
            let local = self.local(self.path[depth]).affine();
            self.models[depth] = if depth == 0 { local } else { self.models[depth - 1].then(&local) };
        }
    }
}
