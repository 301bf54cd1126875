//! A pack's rigid bodies and constraints, as data for a physics engine of the host's.

use sinew_runtime::{BodyShape, ConstraintKind};

use crate::boundary::Out;
use crate::contents::nth;
use crate::error::{SinewError, SinewStatus};
use crate::maths::index_or_none;
use crate::pack::SinewPack;

/// The form of a rigid body, about its centre.
#[repr(u32)]
pub enum SinewBodyShape {
    /// Nothing collides with it: it only holds a constraint.
    Point = 0,
    /// All within `radius`.
    Sphere = 1,
    /// All within `radius` of a line along X, which goes `half_size[0]` each way.
    Capsule = 2,
    /// All within `half_size` along each axis.
    Box = 3,
}

/// A part of a ragdoll, or a body of the rig file's `[bodies]`. It is in the pack's space, in metres and kilograms.
#[repr(C)]
pub struct SinewBodyInfo {
    /// The joint that it moves or, if it is animated, that moves it. `SINEW_NONE` stays still in model space.
    pub joint: u32,
    /// Says what the sizes are.
    pub shape: SinewBodyShape,
    /// Of a box or a capsule.
    pub half_size: [f32; 3],
    /// Of a sphere or a capsule.
    pub radius: f32,
    /// Its centre, from the joint along the joint's axes, whose scale is left out.
    pub offset: [f32; 3],
    /// From its own axes to the joint's.
    pub rotation: [f32; 4],
    /// 0 for an animated body, which nothing can push.
    pub mass: f32,
    /// About its own axes.
    pub inertia: [f32; 3],
    /// Coulomb's.
    pub friction: f32,
    /// The share of its speed of approach that it leaves a contact with.
    pub restitution: f32,
    /// Whether it is a part of the ragdoll.
    pub is_ragdoll: bool,
    /// Whether it sets its joint's translation, and not only the rotation.
    pub places_joint: bool,
    /// Whether only bodies of its own character meet it.
    pub is_private: bool,
}

/// Describes a body. `body` is an index of `SINEW_NAME_BODY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_body_info(
    pack: *const SinewPack,
    body: u32,
    info: *mut SinewBodyInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let body = nth(pack.bodies(), body, "body")?;
        let (shape, half_size, radius) = match body.shape {
            BodyShape::Sphere { radius } => (SinewBodyShape::Sphere, [0.0; 3], radius),
            BodyShape::Capsule { half_length, radius } => {
                (SinewBodyShape::Capsule, [half_length, 0.0, 0.0], radius)
            }
            BodyShape::Box { half_size } => (SinewBodyShape::Box, half_size, 0.0),
            _ => (SinewBodyShape::Point, [0.0; 3], 0.0),
        };
        Out::sized(info, info_size, "info")?.set(SinewBodyInfo {
            joint: index_or_none(body.joint),
            shape,
            half_size,
            radius,
            offset: body.offset,
            rotation: body.rotation,
            mass: body.mass,
            inertia: body.inertia,
            friction: body.friction,
            restitution: body.restitution,
            is_ragdoll: body.is_ragdoll,
            places_joint: body.places_joint,
            is_private: body.is_private,
        })
    })
}

/// Tells whether two bodies of one character collide with each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_bodies_meet(
    pack: *const SinewPack,
    first: u32,
    second: u32,
    meet: *mut bool,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        nth(pack.bodies(), second, "body")?;
        Out::new(meet, "meet")?.set(nth(pack.bodies(), first, "body")?.meets(second as usize))
    })
}

/// How a constraint lets its second body move.
#[repr(u32)]
pub enum SinewConstraintKind {
    /// It twists about X, and swings about Y and Z.
    Ball = 0,
    /// It turns about X, as on a hinge.
    Pin = 1,
    /// It slides along X.
    Prismatic = 2,
    /// Not at all.
    Fixed = 3,
}

/// Joins two rigid bodies.
#[repr(C)]
pub struct SinewConstraintInfo {
    /// Says what the limits are.
    pub kind: SinewConstraintKind,
    /// The second moves in a frame that the first carries.
    pub bodies: [u32; 2],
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

/// Describes a constraint. `constraint` is an index of `SINEW_NAME_CONSTRAINT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_constraint_info(
    pack: *const SinewPack,
    constraint: u32,
    info: *mut SinewConstraintInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let it = nth(pack.constraints(), constraint, "constraint")?;
        Out::sized(info, info_size, "info")?.set(SinewConstraintInfo {
            kind: match it.kind {
                ConstraintKind::Ball => SinewConstraintKind::Ball,
                ConstraintKind::Pin => SinewConstraintKind::Pin,
                ConstraintKind::Prismatic => SinewConstraintKind::Prismatic,
                _ => SinewConstraintKind::Fixed,
            },
            bodies: it.bodies.map(|body| body as u32),
            anchor: it.anchor,
            frames: it.frames,
            limits: it.limits,
            friction: it.friction,
            stiffness: it.stiffness,
            damping: it.damping,
            motor_speed: it.motor_speed,
            motor_force: it.motor_force,
        })
    })
}
