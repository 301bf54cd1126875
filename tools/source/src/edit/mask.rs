//! Building masks.

use crate::{Mask, Skeleton};

impl Mask {
    /// A mask that leaves everything out.
    pub fn empty(name: impl Into<String>, skeleton: &Skeleton) -> Self {
        Self {
            name: name.into(),
            joints: vec![0.0; skeleton.joints.len()],
            curves: vec![0.0; skeleton.curves.len()],
        }
    }

    /// Gives `top` and all below it `weight`. The first `falloff` joints down each branch get there
    /// in even steps from what they had.
    pub fn set_subtree(&mut self, skeleton: &Skeleton, top: usize, weight: f64, falloff: usize) {
        for joint in skeleton.subtree(top) {
            let depth: usize = skeleton.chain(joint).take(falloff).take_while(|&above| above != top).count();
            let share: f64 = (depth as f64 + 1.0) / (falloff as f64 + 1.0);
            self.joints[joint] = self.joints[joint] * (1.0 - share) + weight * share;
        }
    }
}
