//! What the host and foot placement tell one another.

use bytemuck::{Pod, Zeroable};

/// How much foot placement one character gets. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct FootPlacement {
    /// From 0 to 1. Fade it out for a jump. At 0 the character costs nothing and needs no slot.
    pub weight: f32,
    /// From 0 to 1: how firmly planted feet are held in the world. Use 0 on moving ground.
    pub lock: f32,
}

impl FootPlacement {
    /// All of it.
    pub const FULL: Self = Self { weight: 1.0, lock: 1.0 };
}

/// A ray for the host to cast, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct GroundQuery {
    /// Where it starts.
    pub origin: [f32; 3],
    /// How far it goes.
    pub length: f32,
    /// The character's down, of unit length.
    pub direction: [f32; 3],
    /// The [`crowd`](Self::crowd) and the [`slot`](Self::slot) of the character that asks.
    pub place: u32,
}

/// What a [`GroundQuery`] met. A distance that isn't above 0 and within the ray's length is a miss.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct GroundHit {
    /// The ground's normal, in world space. One that doesn't point up is taken as level ground.
    pub normal: [f32; 3],
    /// From the ray's origin.
    pub distance: f32,
}

impl GroundHit {
    /// No ground: the foot keeps its animated height.
    pub const MISS: Self = Self { normal: [0.0; 3], distance: 0.0 };
}

/// One foot, as of the latest frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FootStatus {
    /// From 0 to 1: the weight of the clips in which it is on the ground.
    pub contact: f32,
    /// Whether it is held in place.
    pub locked: bool,
    /// Seconds until it lands: 0 while it is planted, and infinite if its clips don't say.
    pub time_to_footfall: f32,
}
