//! Spheres, capsules and planes on joints.

use bytemuck::{Pod, Zeroable};

use crate::base::Base;
use crate::error::{PackError, require};
use crate::section::{NONE, Record, Span, Tag};

/// One collider.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ColliderRecord {
    /// In the names.
    pub name: Span,
    /// In the skeleton, or [`NONE`] for model space.
    pub joint: u32,
    /// A [`ColliderShape`].
    pub shape: u32,
    /// As [`Collider::ends`].
    pub ends: [[f32; 3]; 2],
    /// As [`Collider::radius`].
    pub radius: f32,
}

impl Record for ColliderRecord {
    const TAG: Tag = Tag(*b"DYCO");
    const REQUIRED: bool = false;
}

/// The form of a [`Collider`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum ColliderShape {
    /// Both ends are its centre.
    Sphere,
    /// All within its radius of the line between its ends.
    Capsule,
    /// All behind the first end, as seen from the second.
    Plane,
}

/// Something that springs, cloth and particles stay out of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider<'a> {
    /// Unique in its pack.
    pub name: &'a str,
    /// The joint that carries it; `None` stays still in model space.
    pub joint: Option<usize>,
    /// Says what the ends are.
    pub shape: ColliderShape,
    /// In the joint's space.
    pub ends: [[f32; 3]; 2],
    /// In the joint's space, so it grows with the root mean square of the joint's axes. 0 for a plane.
    pub radius: f32,
}

impl ColliderShape {
    /// Its name in rig files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sphere => "sphere",
            Self::Capsule => "capsule",
            Self::Plane => "plane",
        }
    }
}

impl ColliderRecord {
    /// Its form.
    #[inline]
    pub fn shape(&self) -> ColliderShape {
        match self.shape {
            0 => ColliderShape::Sphere,
            1 => ColliderShape::Capsule,
            _ => ColliderShape::Plane,
        }
    }

    pub(super) fn check(&self, base: &Base, index: usize) -> Result<(), PackError> {
        base.names.check::<Self>(self.name, index)?;
        let known = self.shape == self.shape() as u32
            && (self.joint == NONE || (self.joint as usize) < base.skeleton.joint_count());
        require::<Self>(known, index, "its joint or its shape is unknown")?;
        let sized = self.ends.as_flattened().iter().all(|part| part.is_finite())
            && (0.0..f32::INFINITY).contains(&self.radius);
        require::<Self>(sized, index, "its size is negative or not finite")
    }
}
