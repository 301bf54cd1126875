//! The tables of simulations. Every kind is point masses, joined by links or bones.
//!
//! A point's *guide* is where the animation alone would have it: the sum of its anchors.

use bytemuck::{Pod, Zeroable};

use super::ClothVertex;
pub use super::collider::ColliderRecord;
use crate::section::{NONE, Span, sections};

/// The most points in one simulation.
pub const MAX_POINTS: usize = 65_535;
/// The most colliders that one simulation can meet.
pub const MAX_OBSTACLES: usize = 255;
/// The fewest and the most steps a second.
pub const RATES: core::ops::RangeInclusive<f32> = 1.0..=4000.0;

/// One simulation. They run in order, and each one's records follow those of the one before.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SimulationRecord {
    /// In the names.
    pub name: Span,
    /// [`PointRecord`]s: at least one. Other records count points from the first of these.
    pub points: Span,
    /// [`AnchorRecord`]s, best in the order of their joints.
    pub anchors: Span,
    /// [`LinkRecord`]s.
    pub links: Span,
    /// [`BoneRecord`]s, parents first.
    pub bones: Span,
    /// [`Obstacle`]s.
    pub obstacles: Span,
    /// [`Triangle`]s.
    pub triangles: Span,
    /// A [`ClothVertex`] per padded vertex of the mesh.
    pub vertices: Span,
    /// The mesh that a cloth moves, or `NONE`. No two have the same.
    pub mesh: u32,
    /// A [`SimulationKind`](super::SimulationKind).
    pub kind: u32,
    /// An [`Integrator`](super::Integrator).
    pub integrator: u32,
    /// The joint that carries it through a teleport, or `NONE` for model space.
    pub carrier: u32,
    /// Steps a second: within [`RATES`], unless it has cells.
    pub rate: f32,
    /// An acceleration, along the world's axes.
    pub gravity: [f32; 3],
    /// The air's velocity, along the world's axes.
    pub wind: [f32; 3],
    /// The acceleration for each unit of speed through the air.
    pub drag: f32,
    /// Against colliders.
    pub friction: f32,
    /// A carrier that moves further than this between two poses has been teleported.
    pub teleport_distance: f32,
    /// The distance that a point may be off by after an adaptive step.
    pub tolerance: f32,
    /// How far a vertex of the mesh can lie outside the box around the points.
    pub margin: f32,
}

/// One point mass.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct PointRecord {
    /// One over its mass. At 0 it is pinned to its guide.
    pub lightness: f32,
    /// How far it stays from colliders.
    pub radius: f32,
    /// The spare ones come last.
    pub tethers: [Tether; 2],
    /// The furthest that it may be from its guide, which may be infinite.
    pub max_distance: f32,
}

impl PointRecord {
    /// Its tethers, without the spare ones.
    #[inline]
    pub fn used_tethers(&self) -> impl Iterator<Item = &Tether> {
        self.tethers.iter().take_while(|tether| tether.pin != NONE)
    }
}

/// Ties a point to a pinned one.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tether {
    /// `NONE` for a spare tether.
    pub pin: u32,
    /// The furthest that they may be apart.
    pub length: f32,
}

/// One joint's part in one guide.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct AnchorRecord {
    /// In the skeleton, or `NONE` for model space.
    pub joint: u32,
    /// Whose guide it is.
    pub point: u32,
    /// In the joint's space.
    pub offset: [f32; 3],
    /// Those of one point sum to 1.
    pub weight: f32,
}

/// How hard a link or a bone pulls on a mass of 1.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Pull {
    /// The acceleration for each unit of stretch.
    pub stiffness: f32,
    /// The acceleration for each unit of speed.
    pub damping: f32,
    /// For XPBD, the velocity that a step gives for each unit of stretch and of speed. With step
    /// `h` and the sum `w` of both lightnesses: `k h` and `c h`, each over `1 + w (k h² + c h)`.
    pub gains: [f32; 2],
}

/// A spring between two points.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LinkRecord {
    /// Its ends.
    pub points: [u16; 2],
    /// Theirs, again.
    pub lightness: [f32; 2],
    /// At rest.
    pub length: f32,
    /// Along the link alone.
    pub pull: Pull,
}

/// A joint that is turned toward a point. The point before that one is where the joint lies.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct BoneRecord {
    /// In the skeleton.
    pub joint: u32,
    /// At its tip.
    pub point: u32,
    /// The child whose origin is its tip, or `NONE`.
    pub child: u32,
    /// Without a child, its tip in the joint's space.
    pub tip: [f32; 3],
    /// The sine and cosine of the furthest that it may stray from its animated direction.
    pub cone: [f32; 2],
    /// Toward its animated direction.
    pub pull: Pull,
}

/// A collider that a simulation meets.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Obstacle(pub u32);

/// Three points of a cloth, anticlockwise from its front.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Triangle(pub [u32; 3]);

/// A simulation's points in another order: the free ones, so that each eight lie close together, and then the pins. A
/// pack has one for each [`PointRecord`], or none.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct PointIndex(pub u16);

/// What a point keeps free of the rest of its own cloth. A pack has one for each point, or none.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct OwnSpace {
    /// Where it is at rest. Points that are near there don't collide.
    pub rest: [f32; 3],
    /// 0 lets the cloth through.
    pub radius: f32,
}

/// How many links, from the one with the same index on, share no point: up to eight. A pack has one for each [`LinkRecord`], or none.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct LinkRun(pub u8);

/// The records of one simulation, or of all.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct SimulationTables<'a> {
    pub points: &'a [PointRecord],
    pub anchors: &'a [AnchorRecord],
    pub links: &'a [LinkRecord],
    pub bones: &'a [BoneRecord],
    pub obstacles: &'a [Obstacle],
    pub triangles: &'a [Triangle],
    pub vertices: &'a [ClothVertex],
    pub point_order: &'a [PointIndex],
    pub link_runs: &'a [LinkRun],
    pub own_spaces: &'a [OwnSpace],
}

sections!(
    required: true;
    SimulationRecord b"DYSM", PointRecord b"DYPT", AnchorRecord b"DYAN", LinkRecord b"DYLK",
    BoneRecord b"DYBN", Obstacle b"DYOB", Triangle b"DYTR", ClothVertex b"DYVX"
);
sections!(required: false; PointIndex b"DYOR", LinkRun b"DYRN", OwnSpace b"DYSC");
