//! Spheres, capsules and planes on joints.

use glam::DVec3;

use super::ColliderShape;
use super::check::{check_carrier, require};
use crate::{Result, Skeleton};

/// Something that springs, cloth and particles stay out of.
#[derive(Clone, Debug, PartialEq)]
pub struct Collider {
    /// Unique in its character.
    pub name: String,
    /// The joint that carries it; `None` stays still in model space.
    pub joint: Option<usize>,
    /// Says what the ends are.
    pub shape: ColliderShape,
    /// At rest.
    pub ends: [DVec3; 2],
    /// 0 for a plane.
    pub radius: f64,
}

impl Collider {
    /// A ball.
    pub fn sphere(name: impl Into<String>, joint: Option<usize>, center: DVec3, radius: f64) -> Self {
        Self { shape: ColliderShape::Sphere, ..Self::capsule(name, joint, [center; 2], radius) }
    }

    /// All within `radius` of the line between `ends`.
    pub fn capsule(name: impl Into<String>, joint: Option<usize>, ends: [DVec3; 2], radius: f64) -> Self {
        Self { name: name.into(), joint, shape: ColliderShape::Capsule, ends, radius }
    }

    /// All behind `point`, where `normal` points to the free side.
    pub fn plane(name: impl Into<String>, joint: Option<usize>, point: DVec3, normal: DVec3) -> Self {
        let ends: [DVec3; 2] = [point, point + normal.normalize_or_zero()];
        Self { shape: ColliderShape::Plane, ..Self::capsule(name, joint, ends, 0.0) }
    }

    /// Fails if its joint or its size is unusable.
    pub fn check(&self, skeleton: &Skeleton) -> Result<()> {
        check_carrier(self.joint, skeleton)?;
        require(self.ends.iter().all(|end| end.as_vec3().is_finite()), "its place isn't finite")?;
        match self.shape {
            ColliderShape::Plane => require(self.ends[0] != self.ends[1], "its normal has no length"),
            _ => require(self.radius > 0.0 && (self.radius as f32).is_finite(), "its radius must be above 0"),
        }
    }
}
