//! Bodies and constraints as data, for a host that simulates them in a physics engine of its own.

use super::records::{AssemblyRecord, BodyRecord, ConstraintRecord};
use crate::names::Names;
use crate::section::NONE;

/// The form of a [`RigidBody`], about its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum BodyShape {
    /// Nothing collides with it: it only holds a constraint.
    Point,
    Sphere {
        radius: f32,
    },
    /// All within its radius of a line along X.
    Capsule {
        half_length: f32,
        radius: f32,
    },
    Box {
        half_size: [f32; 3],
    },
}

/// A part of a ragdoll, or a body of the rig file's `[bodies]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RigidBody<'a> {
    /// A ragdoll's parts are named after their joints.
    pub name: &'a str,
    /// The joint that it moves or, if it is animated, that moves it. `None` stays still in model space.
    pub joint: Option<usize>,
    /// Whether it is a part of the ragdoll.
    pub is_ragdoll: bool,
    /// Whether only bodies of its own character meet it.
    pub is_private: bool,
    /// Whether it sets its joint's translation, and not only the rotation.
    pub places_joint: bool,
    /// In metres.
    pub shape: BodyShape,
    /// Its centre, in metres from the joint along the joint's axes, whose scale is left out.
    pub offset: [f32; 3],
    /// From its own axes to the joint's.
    pub rotation: [f32; 4],
    /// In kilograms. 0 for an animated body, which nothing can push.
    pub mass: f32,
    /// About its own axes.
    pub inertia: [f32; 3],
    /// Coulomb's.
    pub friction: f32,
    /// The share of its speed of approach that it leaves a contact with.
    pub restitution: f32,
    first_of_assembly: usize,
    meets: &'a [u8; 32],
}

/// How a [`Constraint`] lets its second body move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum ConstraintKind {
    /// It twists about X, and swings about Y and Z.
    Ball,
    /// It turns about X, as on a hinge.
    Pin,
    /// It slides along X.
    Prismatic,
    /// Not at all.
    Fixed,
}

/// Joins two rigid bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Constraint<'a> {
    /// A ragdoll's are named after their second bodies.
    pub name: &'a str,
    /// Says what the limits are.
    pub kind: ConstraintKind,
    /// Among the pack's. The second moves in a frame that the first carries.
    pub bodies: [usize; 2],
    /// Where they are joined, in the second body's frame. The first has that point wherever the pose does.
    pub anchor: [f32; 3],
    /// From the constraint's axes to each body's.
    pub frames: [[f32; 4]; 2],
    /// The least and the most radians about each axis, or for a prismatic one metres along it. Infinite where it is free.
    pub limits: [[f32; 2]; 3],
    /// The torque, or for a prismatic one the force, that it takes to move it.
    pub friction: f32,
    /// Of its spring, for each radian or metre.
    pub stiffness: f32,
    /// For each radian or metre a second.
    pub damping: f32,
    /// What its motor aims for.
    pub motor_speed: f32,
    /// Its motor's most torque or force. 0 is no motor.
    pub motor_force: f32,
}

impl BodyRecord {
    /// Its form.
    #[inline]
    pub fn shape(&self) -> BodyShape {
        match (self.half_size, self.radius) {
            ([0.0, 0.0, 0.0], 0.0) => BodyShape::Point,
            ([0.0, 0.0, 0.0], radius) => BodyShape::Sphere { radius },
            ([half_length, 0.0, 0.0], radius) => BodyShape::Capsule { half_length, radius },
            (half_size, _) => BodyShape::Box { half_size },
        }
    }
}

impl BodyShape {
    /// Its name in rig files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Point => "point",
            Self::Sphere { .. } => "sphere",
            Self::Capsule { .. } => "capsule",
            Self::Box { .. } => "box",
        }
    }
}

impl<'a> RigidBody<'a> {
    pub(crate) fn new(body: &'a BodyRecord, assembly: &AssemblyRecord, names: Names<'a>) -> Self {
        let inverse = |value: f32| if value > 0.0 { 1.0 / value } else { 0.0 };
        Self {
            name: names.get(body.name),
            joint: (body.joint != NONE).then_some(body.joint as usize),
            is_ragdoll: assembly.has(AssemblyRecord::RAGDOLL),
            is_private: body.has(BodyRecord::PRIVATE),
            places_joint: body.has(BodyRecord::PLACES_JOINT),
            shape: body.shape(),
            offset: body.offset,
            rotation: body.rotation,
            mass: inverse(body.inverse_mass),
            inertia: body.inverse_inertia.map(inverse),
            friction: body.friction,
            restitution: body.restitution,
            first_of_assembly: assembly.bodies.start as usize,
            meets: &body.meets,
        }
    }

    /// Whether it collides with the pack's body number `other` on the same character.
    pub fn meets(&self, other: usize) -> bool {
        let own = other.wrapping_sub(self.first_of_assembly);
        self.meets.get(own / 8).is_some_and(|bits| bits >> (own % 8) & 1 == 1)
    }
}

impl ConstraintKind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Ball, Self::Pin, Self::Prismatic, Self::Fixed];

    #[doc(hidden)]
    #[inline]
    pub fn of(record: &ConstraintRecord) -> Self {
        Self::ALL[record.kind as usize % 4]
    }

    /// Its name in rig files and reports.
    pub fn name(self) -> &'static str {
        ["ball", "pin", "prismatic", "fixed"][self as usize]
    }
}

impl<'a> Constraint<'a> {
    pub(crate) fn new(record: &ConstraintRecord, assembly: &AssemblyRecord, names: Names<'a>) -> Self {
        let kind = ConstraintKind::of(record);
        let limit = |axis: usize, stored: f32| match kind {
            _ if stored.abs() >= ConstraintRecord::FREE => stored * f32::INFINITY,
            ConstraintKind::Prismatic => stored,
            _ => libm::atanf(stored) * if axis == 0 { 4.0 } else { 2.0 },
        };
        Self {
            name: names.get(record.name),
            kind,
            bodies: record.bodies.map(|body| (assembly.bodies.start + body) as usize),
            anchor: record.anchor,
            frames: record.frames,
            limits: core::array::from_fn(|axis| record.limits[axis].map(|stored| limit(axis, stored))),
            friction: record.friction,
            stiffness: record.stiffness,
            damping: record.damping,
            motor_speed: record.motor_speed,
            motor_force: record.motor_force,
        }
    }
}
