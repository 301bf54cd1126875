//! What a mesh holds per vertex, as a GPU takes it.

use bytemuck::{Pod, Zeroable};

/// One vertex in the bind pose: 32 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Vertex {
    /// In the skin's space.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// From the top left of the texture.
    pub uv: [f32; 2],
}

/// A unit direction, then the sign of the bitangent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tangent(pub [f32; 4]);

/// Four joints that move a vertex. A vertex with eight has two of these in a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Influences {
    /// Places in the mesh's skin, in rising order. Spare ones are 0, with weight 0.
    pub joints: [u16; 4],
    /// A vertex's weights sum to 1.
    pub weights: [f32; 4],
}

/// What one morph target adds to one vertex at weight 1: 32 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct MorphDelta {
    /// Added to the position.
    pub position: [f32; 3],
    /// Added to the normal, which is normalized afterwards.
    pub normal: [f32; 3],
    /// Which vertex of the mesh. A target's deltas are in rising order of this.
    pub vertex: u32,
    /// Zero.
    pub reserved: u32,
}

/// What one morph target adds to one tangent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct TangentDelta(pub [f32; 3]);
