//! How hard one particle pulls another.

use sinew_formats::records::particles::{ForceRecord, MutualRecord};
use sinew_lanes::{Lanes, Vec3};

use crate::particles::CORE;

/// A system's forces, as changes of velocity in one step.
pub struct Law {
    /// The strength and one over the squared radius of the attraction, and of the repulsion.
    near: [[f32; 2]; 2],
    /// The larger of their radii.
    pub(super) reach: f32,
    /// Within this, they fall back toward 0.
    core_squared: f32,
    /// 0 without a repulsion.
    pub(super) repulsion_core: f32,
    /// The most that they may change a speed by: more would carry a particle past all that pushed it.
    most_kick: f32,
    gravity: f32,
    softening_squared: f32,
}

impl Law {
    /// For `rate` steps a second.
    pub fn new(record: &MutualRecord, rate: f32) -> Self {
        let MutualRecord { attraction, repulsion, gravity, .. } = *record;
        let radii = || [attraction, repulsion].into_iter().filter(|it| it.strength > 0.0).map(|it| it.radius);
        let (reach, core) = (radii().fold(0.0, f32::max), CORE * radii().fold(f32::INFINITY, f32::min));
        let near = |it: ForceRecord, sign: f32| [sign * it.strength / rate, 1.0 / (it.radius * it.radius)];
        Self {
            near: [near(attraction, 1.0), near(repulsion, -1.0)],
            reach,
            core_squared: core * core,
            repulsion_core: if repulsion.strength > 0.0 { core } else { 0.0 },
            most_kick: reach * rate,
            gravity: gravity.strength / rate,
            softening_squared: gravity.radius * gravity.radius,
        }
    }

    #[inline(always)]
    pub(super) fn has_gravity(&self) -> bool {
        self.gravity > 0.0
    }

    /// The square of a distance over which no force changes much.
    pub(super) fn smooth_squared(&self) -> f32 {
        if self.has_gravity() { self.core_squared.min(self.softening_squared) } else { self.core_squared }
    }

    /// Adds the pull of `count` particles at `offset` to the sums of the near forces and of gravity.
    #[inline(always)]
    pub(super) fn add<L: Lanes>(&self, sums: &mut [Vec3<L>; 2], offset: Vec3<L>, count: f32, in_reach: bool) {
        let squared = offset.dot(offset);
        if in_reach {
            let mut pull = L::splat(0.0);
            for [strength, fade] in self.near {
                let share = squared.mul_add(L::splat(-fade), L::splat(1.0)).max(L::splat(0.0));
                pull = share.mul_add(L::splat(strength * count), pull);
            }
            sums[0] = offset.mul_add(pull / (squared + L::splat(self.core_squared)).sqrt(), sums[0]);
        }
        if self.has_gravity() {
            // Plummer's softening.
            let softened = squared + L::splat(self.softening_squared);
            sums[1] = offset.mul_add(L::splat(self.gravity * count) / (softened * softened.sqrt()), sums[1]);
        }
    }

    #[inline(always)]
    pub(super) fn kick<L: Lanes>(&self, [near, gravity]: [Vec3<L>; 2]) -> Vec3<L> {
        let (length, most) = (near.dot(near).sqrt(), L::splat(self.most_kick));
        near.mul_add(most.less(length).select(most / length, L::splat(1.0)), gravity)
    }
}
