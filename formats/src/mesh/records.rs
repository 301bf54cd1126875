//! The tables that describe meshes. A reader that knows none of them still plays the clips rightly.

use bytemuck::{Pod, Zeroable};

use super::{Influences, MorphDelta, Tangent, TangentDelta, Vertex};
use crate::layout::Row;
use crate::rows::KeyRow;
use crate::section::{Span, sections};

/// One mesh. Its vertices are deformed eight at a time, and eight in a row are a *block*.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct MeshRecord {
    /// In the names.
    pub name: Span,
    /// Without the padding.
    pub vertex_count: u32,
    /// [`DUAL_QUATERNION`](Self::DUAL_QUATERNION), [`SHARES_BINDS`](Self::SHARES_BINDS) and [`SORTED`](Self::SORTED).
    pub flags: u32,
    /// [`Vertex`]s, padded to whole blocks with copies of the last.
    pub vertices: Span,
    /// A [`Tangent`] per padded vertex, or none.
    pub tangents: Span,
    /// [`Index`]es, three per triangle.
    pub indices: Span,
    /// [`PrimitiveRecord`]s.
    pub primitives: Span,
    /// [`SkinJointRecord`]s: at least one.
    pub skin: Span,
    /// One or two [`Influences`] per padded vertex, or none if the skin's only joint carries it all.
    pub influences: Span,
    /// A [`SkinBlock`] per block, or none if there are no influences.
    pub blocks: Span,
    /// [`SharedJoint`]s, which the blocks point into.
    pub shared_joints: Span,
    /// As many [`SharedWeights`].
    pub shared_weights: Span,
    /// [`MorphRecord`]s.
    pub morphs: Span,
    /// A [`CacheRecord`], or none.
    pub cache: Span,
}

impl MeshRecord {
    /// It was authored for dual quaternions.
    pub const DUAL_QUATERNION: u32 = 1;
    /// Its inverse bind matrices are the skeleton's own.
    pub const SHARES_BINDS: u32 = 2;
    /// Its [`SkinBlock`]s take its vertices in the order of its [`SortedVertex`]s.
    pub const SORTED: u32 = 4;
}

/// Triangles of one material.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct PrimitiveRecord {
    /// Its name, in the names.
    pub material: Span,
    /// Among its mesh's.
    pub vertices: Span,
    /// Among its mesh's.
    pub indices: Span,
    /// Linear RGBA.
    pub base_color: [f32; 4],
}

/// A vertex of the mesh, counted from the mesh's first.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Index(pub u32);

/// One joint of a skin.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SkinJointRecord {
    /// From the skin's space to the joint's, row-major.
    pub inverse_bind: [[f32; 4]; 3],
    /// In the skeleton, or `NONE` for model space.
    pub joint: u32,
    /// The place in the skin of its nearest ancestor there, which is earlier, or `NONE`.
    pub parent: u32,
    /// Where the joint lies in the skin's space.
    pub origin: [f32; 3],
    /// The middle of the box around all that it moves, in the joint's space.
    pub center: [f32; 3],
    /// Half the size of that box.
    pub extent: [f32; 3],
}

/// The joints that move any vertex of a block, among its mesh's [`SharedJoint`]s. Empty where they
/// are so many that each vertex's own [`Influences`] are quicker.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct SkinBlock(pub Span);

/// The vertices that are sorted among themselves, and that are deformed together.
pub const RUN_VERTICES: usize = 256;

/// A [sorted](MeshRecord::SORTED) mesh's order. A pack has one for each mesh, or none if no mesh is sorted.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SortRecord {
    /// A [`SortedVertex`] per padded vertex.
    pub order: Span,
    /// A [`SortedBlock`] per block.
    pub blocks: Span,
}

/// The positions and then the normals of a block's vertices, in rows of x, y and z.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct SortedBlock(pub [[Row; 3]; 2]);

/// The vertex that a lane of a block takes, counted from the first of its run. Each run is sorted so that the vertices of a
/// block share joints.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct SortedVertex(pub u8);

/// A place in the skin. Those of one block are in rising order.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct SharedJoint(pub u16);

/// The weight of one [`SharedJoint`] on each vertex of its block.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct SharedWeights(pub Row);

/// One morph target, or one of its in-betweens.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MorphRecord {
    /// The curve that weighs it.
    pub curve: u32,
    /// The value of that curve at which its weight is 1.
    pub peak: f32,
    /// The values at which the line below the peak, and the line above it, give weight 0.
    pub zeros: [f32; 2],
    /// The curve is clamped to these first.
    pub range: [f32; 2],
    /// [`MorphDelta`]s.
    pub deltas: Span,
    /// As many [`TangentDelta`]s, or none.
    pub tangent_deltas: Span,
}

impl MorphRecord {
    /// Its weight when its curve has `value`.
    #[inline]
    pub fn weight(&self, value: f32) -> f32 {
        let value = value.max(self.range[0]).min(self.range[1]);
        let zero = self.zeros[usize::from(value > self.peak)];
        (value - zero) / (self.peak - zero)
    }
}

/// Frames that replace a mesh's positions and normals.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CacheRecord {
    /// The curve whose value is the frame, counted from 0.
    pub curve: u32,
    /// At least one.
    pub frame_count: u32,
    /// The position that 0 stands for.
    pub center: [f32; 3],
    /// The length that one step of a position stands for.
    pub step: [f32; 3],
    /// For each frame, a [`CacheBlock`] per block.
    pub blocks: Span,
}

/// Eight vertices of one frame: rows of x, y and z. Each lane is a 32-bit word with the position in
/// its low half and the normal in its high half, both signed.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct CacheBlock(pub [KeyRow; 3]);

sections!(
    required: false;
    MeshRecord b"MESH", PrimitiveRecord b"PRIM", Vertex b"VERT", Tangent b"TANG", Index b"INDX",
    SkinJointRecord b"SKIN", Influences b"INFL", SkinBlock b"SBLK", SharedJoint b"SJNT", SharedWeights b"SWGT",
    MorphRecord b"MRPH", MorphDelta b"MDLT", TangentDelta b"MTAN", CacheRecord b"VCAC", CacheBlock b"VBLK",
    SortRecord b"SORT", SortedVertex b"SVTX", SortedBlock b"SPOS"
);
