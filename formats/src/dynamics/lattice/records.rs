//! The tables of flesh and soft bodies. Each is a simulation whose points are the corners of equal boxes, its *cells*.
//!
//! A cell's corners are numbered with a bit for each axis: 1 for X, 2 for Y and 4 for Z. It is five tetrahedra: one between
//! corners 0, 3, 5 and 6, and one at each other corner. Every other cell is mirrored in X, so that its faces match its
//! neighbours'.

use bytemuck::{Pod, Zeroable};

use crate::dynamics::ClothVertex;
use crate::layout::{LANES, Row};
use crate::section::{Span, sections};

/// The fewest and the most steps a second.
pub const LATTICE_RATES: core::ops::RangeInclusive<f32> = 1.0..=240_000.0;
/// The most simulations that move one mesh.
pub const MAX_DRAPES: usize = 8;
/// The share of a step by which forces are worked out ahead of time, which damps the ringing of single cells.
pub const LOOK_AHEAD: f32 = 0.1;

/// One for each simulation of flesh or of a soft body, in their order.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LatticeRecord {
    /// Among the pack's.
    pub simulation: u32,
    /// [`CellBlock`]s.
    pub cells: Span,
    /// [`Tetrahedron`]s: five for each cell.
    pub tetrahedra: Span,
    /// [`DrapeRecord`]s.
    pub drapes: Span,
    /// A soft body's [`SurfacePoint`]s, with neighbours together.
    pub surface: Span,
    /// A soft body's [`SurfaceFace`]s, with neighbours together.
    pub faces: Span,
    /// At rest.
    pub cell_size: [f32; 3],
    /// What it is made of.
    pub material: MaterialRecord,
    /// Of all of it, at rest.
    pub volume: f32,
    /// Of its slowest swing, in hertz.
    pub frequency: f32,
    /// The joint, with no parent, that follows a soft body as a whole. Otherwise `NONE`.
    pub joint: u32,
    /// Where that joint is at rest.
    pub pivot: [f32; 3],
    /// What a soft body starts with, in model space.
    pub velocity: [f32; 3],
    /// The same about the pivot, in radians a second.
    pub spin: [f32; 3],
    /// 1 if it stops being simulated when it has come to rest.
    pub sleeps: u32,
}

/// Stresses and moduli are in pascals.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MaterialRecord {
    /// Young's modulus.
    pub youngs_modulus: f32,
    /// Lamé's second parameter.
    pub shear_modulus: f32,
    /// The part of Lamé's first parameter that each tetrahedron has by itself.
    pub own_lame: f32,
    /// The rest of it, which resists a change of the whole cell's volume. Tetrahedra that each kept theirs couldn't bend.
    pub cell_lame: f32,
    /// Infinite for a material that always springs back.
    pub yield_stress: f32,
    /// What the yield stress grows by for each unit of strain that stays.
    pub hardening: f32,
    /// In kilograms a cubic metre.
    pub density: f32,
    /// The speed at which it changes its shape falls by a factor of e in one over so many seconds.
    pub damping_rate: f32,
}

/// Eight cells. A spare one has a volume of 0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CellBlock {
    /// Of the material in each, which may not fill it. It is negative for a mirrored cell.
    pub volumes: Row,
    /// Each one's points.
    pub corners: [[u16; 8]; LANES],
}

/// Four points `a, b, c, d`, such that `b - a`, `c - a` and `d - a` are right-handed at rest.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tetrahedron(pub [u32; 4]);

/// A mesh that follows a lattice.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DrapeRecord {
    /// Among the pack's.
    pub mesh: u32,
    /// An [`EmbeddedVertex`] for each of its padded vertices.
    pub vertices: Span,
}

/// A vertex whose `triangle` is a tetrahedron.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct EmbeddedVertex(pub ClothVertex);

/// A place at which a soft body collides.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SurfacePoint {
    /// Of the tetrahedron that it lies in.
    pub corners: [u16; 4],
    /// As a [`ClothVertex`] has it.
    pub position: [f32; 3],
    /// As a [`ClothVertex`] has it.
    pub normal: [f32; 3],
}

/// Three surface points, anticlockwise from outside.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct SurfaceFace(pub [u32; 3]);

sections!(
    required: true;
    LatticeRecord b"SBLA", CellBlock b"SBCE", Tetrahedron b"SBTE", DrapeRecord b"SBDR", EmbeddedVertex b"SBVX",
    SurfacePoint b"SBSP", SurfaceFace b"SBSF"
);
