//! The records of rigid bodies. Lengths are those of a character whose transform has no scale.
//!
//! A *joint's frame* is its model matrix without the scale: X along its first axis, and Y leaning to its second.

use bytemuck::{Pod, Zeroable};

use crate::section::{Span, sections};

/// The most bodies in an assembly.
pub const MAX_BODIES: usize = 240;
/// The most constraints in an assembly.
pub const MAX_CONSTRAINTS: usize = 480;
/// The most constraints on one body that isn't animated.
pub const MAX_CONSTRAINTS_ON_BODY: usize = 12;
/// The most contacts that an assembly has room for, for each of its bodies.
pub const MAX_CONTACTS_PER_BODY: usize = 10;

/// Bodies that start, sleep and stop together. A pack has up to two: its ragdoll, and then all its other bodies.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct AssemblyRecord {
    /// [`BodyRecord`]s, in the order of their joints.
    pub bodies: Span,
    /// [`ConstraintRecord`]s.
    pub constraints: Span,
    /// Any of [`RAGDOLL`](Self::RAGDOLL), [`CARRIED`](Self::CARRIED) and [`SLEEPS`](Self::SLEEPS).
    pub flags: u32,
    /// How many contacts it has room for.
    pub contacts: u32,
    /// An acceleration.
    pub gravity: [f32; 3],
    /// Where a ragdoll's belly faces, in the frame of its first body.
    pub belly: [f32; 3],
}

impl AssemblyRecord {
    /// It runs only when it is asked to.
    pub const RAGDOLL: u32 = 1;
    /// Some of its bodies are moved by the skeleton.
    pub const CARRIED: u32 = 2;
    /// It stops being simulated when it has come to rest.
    pub const SLEEPS: u32 = 4;

    /// Whether any of these flags is set.
    #[inline]
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }
}

/// All within `radius` of a box. A sphere's box is a point, a capsule's is a line along X, and a box has no radius.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct BodyRecord {
    /// In the names.
    pub name: Span,
    /// In the skeleton, or `NONE` for model space.
    pub joint: u32,
    /// The earlier body of its assembly that it hangs from, or `NONE`.
    pub parent: u32,
    /// Any of [`PLACES_JOINT`](Self::PLACES_JOINT), [`PRIVATE`](Self::PRIVATE) and [`DANGLES`](Self::DANGLES).
    pub flags: u32,
    /// Its centre, in the joint's frame.
    pub offset: [f32; 3],
    /// From its own axes to the joint's frame.
    pub rotation: [f32; 4],
    /// Of the box.
    pub half_size: [f32; 3],
    /// Around the box.
    pub radius: f32,
    /// 0 for an animated body, which nothing can push.
    pub inverse_mass: f32,
    /// About its own axes.
    pub inverse_inertia: [f32; 3],
    /// Coulomb's.
    pub friction: f32,
    /// The share of its speed of approach that it leaves a contact with.
    pub restitution: f32,
    /// The share of its velocity and its spin that it loses in a second.
    pub drag: f32,
    /// The share of its spin that it loses in a second while it touches something.
    pub rolling_drag: f32,
    /// What it starts with in a powered ragdoll.
    pub strength: f32,
    /// What it starts with, in model space.
    pub velocity: [f32; 3],
    /// The same, in radians a second.
    pub spin: [f32; 3],
    /// A bit for each body of its assembly that it collides with.
    pub meets: [u8; 32],
}

impl BodyRecord {
    /// It sets its joint's translation, and not only the rotation.
    pub const PLACES_JOINT: u32 = 1;
    /// Only its own assembly meets it.
    pub const PRIVATE: u32 = 2;
    /// Until it is simulated, its joint has the model's axes, however the joint above it turns.
    pub const DANGLES: u32 = 4;

    /// Whether the animation moves it, and not the simulation.
    #[inline]
    pub fn is_animated(&self) -> bool {
        self.inverse_mass == 0.0
    }

    /// Whether any of these flags is set.
    #[inline]
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }
}

/// Joins two bodies at a point. The second turns or slides in a frame that the first carries.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ConstraintRecord {
    /// In the names.
    pub name: Span,
    /// Among those of its assembly.
    pub bodies: [u32; 2],
    /// A [`ConstraintKind`](super::ConstraintKind).
    pub kind: u32,
    /// The point, in the second body's frame. The first has it wherever the animated pose does.
    pub anchor: [f32; 3],
    /// From the constraint's axes to each body's. X is the axis of the twist, the pin or the slide.
    pub frames: [[f32; 4]; 2],
    /// The least and the most: for a prismatic constraint the travel along each axis. For the others they are
    /// tangents, of a quarter of the twist and of half the swing about Y and Z. [`FREE`](Self::FREE) is no limit.
    pub limits: [[f32; 2]; 3],
    /// The torque, or for a slide the force, that it takes to move it.
    pub friction: f32,
    /// Of the spring toward the animated pose, for each radian or metre.
    pub stiffness: f32,
    /// For each radian or metre a second.
    pub damping: f32,
    /// What the motor aims for, about or along X.
    pub motor_speed: f32,
    /// The motor's most torque or force. 0 is no motor.
    pub motor_force: f32,
    /// The inertia of all that hangs from it, which sizes a powered ragdoll's muscle.
    pub load: f32,
}

impl ConstraintRecord {
    /// A limit that is never reached.
    pub const FREE: f32 = 1e9;
}

sections!(required: false; AssemblyRecord b"RBAS", BodyRecord b"RBBO", ConstraintRecord b"RBCO");
