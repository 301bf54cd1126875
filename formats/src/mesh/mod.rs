//! Meshes, with their skins, morph targets and vertex caches.

mod check;
pub(crate) mod records;
mod vertex;

use core::ops::Range;

use records::*;
pub use vertex::{Influences, MorphDelta, Tangent, TangentDelta, Vertex};

use crate::base::Base;
use crate::container::Sections;
use crate::error::PackError;
use crate::layout::LANES;
use crate::section::NONE;
use crate::skeleton::Skeleton;

#[derive(Clone, Copy)]
pub(crate) struct MeshSections<'a> {
    base: Base<'a>,
    meshes: &'a [MeshRecord],
    primitives: &'a [PrimitiveRecord],
    vertices: &'a [Vertex],
    tangents: &'a [Tangent],
    indices: &'a [Index],
    skins: &'a [SkinJointRecord],
    influences: &'a [Influences],
    blocks: &'a [SkinBlock],
    sorts: &'a [SortRecord],
    sorted_vertices: &'a [SortedVertex],
    sorted_blocks: &'a [SortedBlock],
    shared_joints: &'a [SharedJoint],
    shared_weights: &'a [SharedWeights],
    morphs: &'a [MorphRecord],
    deltas: &'a [MorphDelta],
    tangent_deltas: &'a [TangentDelta],
    caches: &'a [CacheRecord],
    cache_blocks: &'a [CacheBlock],
}

impl<'a> MeshSections<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>, base: Base<'a>) -> Result<Self, PackError> {
        Ok(Self {
            base,
            meshes: sections.read()?,
            primitives: sections.read()?,
            vertices: sections.read()?,
            tangents: sections.read()?,
            indices: sections.read()?,
            skins: sections.read()?,
            influences: sections.read()?,
            blocks: sections.read()?,
            sorts: sections.read()?,
            sorted_vertices: sections.read()?,
            sorted_blocks: sections.read()?,
            shared_joints: sections.read()?,
            shared_weights: sections.read()?,
            morphs: sections.read()?,
            deltas: sections.read()?,
            tangent_deltas: sections.read()?,
            caches: sections.read()?,
            cache_blocks: sections.read()?,
        })
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Mesh<'_>> + Clone {
        self.meshes.iter().enumerate().map(|(index, record)| Mesh { all: self, record, index })
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<Mesh<'_>> {
        self.meshes.get(index).map(|record| Mesh { all: self, record, index })
    }
}

/// How a vertex mixes the joints that move it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Skinning {
    /// A weighted sum of matrices.
    #[default]
    Linear,
    /// Dual quaternions, which keep a twisted limb's volume.
    DualQuaternion,
}

/// The vertices that one node of the source carries, in one array that its primitives share.
#[derive(Clone, Copy)]
pub struct Mesh<'a> {
    all: &'a MeshSections<'a>,
    record: &'a MeshRecord,
    index: usize,
}

/// Triangles of one material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Primitive<'a> {
    /// The material's name, which may be empty.
    pub material: &'a str,
    /// Linear RGBA.
    pub base_color: [f32; 4],
    /// Among the mesh's.
    pub vertices: Range<usize>,
    /// Among the mesh's. They count from the mesh's first vertex.
    pub indices: Range<usize>,
}

/// One joint of a mesh's skin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SkinJoint<'a> {
    /// In the skeleton; `None` stays still in model space.
    pub joint: Option<usize>,
    /// From the skin's space to the joint's, as the rows of a 3x4 matrix.
    pub inverse_bind: &'a [[f32; 4]; 3],
}

/// One morph target, or one of its in-betweens.
#[derive(Clone, Copy)]
pub struct Morph<'a> {
    mesh: Mesh<'a>,
    record: &'a MorphRecord,
}

impl<'a> Mesh<'a> {
    /// The name of its node. Unique in its pack.
    pub fn name(&self) -> &'a str {
        self.all.base.names.get(self.record.name)
    }

    /// The skeleton that moves it.
    #[inline]
    pub fn skeleton(&self) -> &'a Skeleton<'a> {
        &self.all.base.skeleton
    }

    /// How many vertices it has.
    #[inline]
    pub fn vertex_count(&self) -> usize {
        self.record.vertex_count as usize
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        self.record.indices.len as usize / 3
    }

    /// In the bind pose.
    pub fn vertices(&self) -> &'a [Vertex] {
        self.unpadded(self.padded_vertices(), 1)
    }

    /// One per vertex, or none if the source had none.
    pub fn tangents(&self) -> &'a [Tangent] {
        self.unpadded(self.padded_tangents(), 1)
    }

    /// Three per triangle, anticlockwise from outside. Reads them all, and fails if one is out of range.
    /// # Errors
    /// If one names a vertex that the mesh doesn't have.
    pub fn indices(&self) -> Result<&'a [u32], PackError> {
        self.verify_indices()?;
        Ok(bytemuck::cast_slice(self.record.indices.of(self.all.indices)))
    }

    /// Its triangles by material.
    pub fn primitives(&self) -> impl ExactSizeIterator<Item = Primitive<'a>> + use<'a> {
        let names = self.all.base.names;
        self.record.primitives.of(self.all.primitives).iter().map(move |primitive| Primitive {
            material: names.get(primitive.material),
            base_color: primitive.base_color,
            vertices: primitive.vertices.range(),
            indices: primitive.indices.range(),
        })
    }

    /// The joints that move it, in the order in which [`Influences`] count them. A rigid part has one.
    pub fn skin(&self) -> impl ExactSizeIterator<Item = SkinJoint<'a>> + use<'a> {
        self.skin_records().iter().map(|record| SkinJoint {
            joint: (record.joint != NONE).then_some(record.joint as usize),
            inverse_bind: &record.inverse_bind,
        })
    }

    /// Whether every joint of its skin has the skeleton's inverse bind matrix, so that the skeleton's
    /// palette skins it.
    pub fn shares_binds(&self) -> bool {
        self.record.flags & MeshRecord::SHARES_BINDS != 0
    }

    /// The method that it was authored for.
    #[inline]
    pub fn skinning(&self) -> Skinning {
        match self.record.flags & MeshRecord::DUAL_QUATERNION {
            0 => Skinning::Linear,
            _ => Skinning::DualQuaternion,
        }
    }

    /// 4 or 8, or 0 for a rigid part.
    #[inline]
    pub fn influences_per_vertex(&self) -> usize {
        4 * self.record.influences.len.checked_div(self.record.vertices.len).unwrap_or(0) as usize
    }

    /// One or two per vertex, or none for a rigid part. Reads them all, and fails if a joint is out of range.
    /// # Errors
    /// If one names a joint that the skin doesn't have.
    pub fn influences(&self) -> Result<&'a [Influences], PackError> {
        self.verify_influences()?;
        Ok(self.unpadded(self.padded_influences(), self.influences_per_vertex() / 4))
    }

    /// Its morph targets. In-betweens are targets of their own that share a curve.
    pub fn morphs(&self) -> impl ExactSizeIterator<Item = Morph<'a>> + use<'a> {
        let mesh = *self;
        self.morph_records().iter().map(move |record| Morph { mesh, record })
    }

    /// The frames in its vertex cache, or 0.
    pub fn cache_frames(&self) -> usize {
        self.cache().map_or(0, |(cache, _)| cache.frame_count as usize)
    }

    fn unpadded<T>(&self, padded: &'a [T], per_vertex: usize) -> &'a [T] {
        padded.get(..self.vertex_count() * per_vertex).unwrap_or_default()
    }
}

/// For the runtime, which checks each index as it uses it.
#[doc(hidden)]
impl<'a> Mesh<'a> {
    #[inline]
    pub fn block_count(&self) -> usize {
        self.vertex_count().div_ceil(LANES)
    }

    #[inline]
    pub fn padded_vertices(&self) -> &'a [Vertex] {
        self.record.vertices.of(self.all.vertices)
    }

    #[inline]
    pub fn padded_tangents(&self) -> &'a [Tangent] {
        self.record.tangents.of(self.all.tangents)
    }

    #[inline]
    pub fn padded_influences(&self) -> &'a [Influences] {
        self.record.influences.of(self.all.influences)
    }

    #[inline]
    pub fn skin_records(&self) -> &'a [SkinJointRecord] {
        self.record.skin.of(self.all.skins)
    }

    #[inline]
    pub fn skin_blocks(&self) -> (&'a [SkinBlock], &'a [SharedJoint], &'a [SharedWeights]) {
        let (record, all) = (self.record, self.all);
        let shared_joints = record.shared_joints.of(all.shared_joints);
        (record.blocks.of(all.blocks), shared_joints, record.shared_weights.of(all.shared_weights))
    }

    /// Both are empty unless it is sorted.
    #[inline]
    pub fn sorted(&self) -> (&'a [SortedVertex], &'a [SortedBlock]) {
        let is_sorted = self.record.flags & MeshRecord::SORTED != 0;
        let sort = self.all.sorts.get(self.index).filter(|_| is_sorted).copied().unwrap_or_default();
        (sort.order.of(self.all.sorted_vertices), sort.blocks.of(self.all.sorted_blocks))
    }

    #[inline]
    pub fn morph_records(&self) -> &'a [MorphRecord] {
        self.record.morphs.of(self.all.morphs)
    }

    #[inline]
    pub fn deltas_of(&self, morph: &MorphRecord) -> (&'a [MorphDelta], &'a [TangentDelta]) {
        (morph.deltas.of(self.all.deltas), morph.tangent_deltas.of(self.all.tangent_deltas))
    }

    #[inline]
    pub fn cache(&self) -> Option<(&'a CacheRecord, &'a [CacheBlock])> {
        let cache = self.record.cache.of(self.all.caches).first()?;
        Some((cache, cache.blocks.of(self.all.cache_blocks)))
    }
}

impl<'a> Morph<'a> {
    /// The curve of the skeleton that weighs it.
    pub fn curve(&self) -> usize {
        self.record.curve as usize
    }

    /// Its weight when that curve has `value`: the value itself, unless the target has in-betweens.
    pub fn weight(&self, value: f32) -> f32 {
        self.record.weight(value)
    }

    /// The vertices that it moves. Reads them all, and fails if one is out of range.
    /// # Errors
    /// If one names a vertex that the mesh doesn't have.
    pub fn deltas(&self) -> Result<&'a [MorphDelta], PackError> {
        self.mesh.verify_deltas(self.record)?;
        Ok(self.mesh.deltas_of(self.record).0)
    }

    /// One per delta, or none if it leaves the tangents alone.
    pub fn tangent_deltas(&self) -> &'a [TangentDelta] {
        self.mesh.deltas_of(self.record).1
    }
}
