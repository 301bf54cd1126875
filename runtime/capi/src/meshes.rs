//! A pack's meshes, as a GPU takes them.

use bytemuck::CheckedBitPattern;
use sinew_runtime::{Influences, Mesh, Pack, Skinning};

use crate::boundary::{Out, Result, fail, items, same_layout};
use crate::contents::{fill, nth};
use crate::error::{SinewError, SinewStatus};
use crate::maths::{SinewMatrix3x4, SinewString, index_or_none};
use crate::pack::SinewPack;

/// How a vertex mixes the joints that move it.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewSkinning {
    /// As each mesh was authored.
    Authored = 0,
    /// A weighted sum of matrices.
    Linear = 1,
    /// Dual quaternions, which keep a twisted limb's volume.
    DualQuaternion = 2,
}

impl SinewSkinning {
    pub(crate) fn convert(self) -> Option<Skinning> {
        match self {
            Self::Authored => None,
            Self::Linear => Some(Skinning::Linear),
            Self::DualQuaternion => Some(Skinning::DualQuaternion),
        }
    }
}

/// One vertex in the bind pose.
#[repr(C)]
pub struct SinewVertex {
    /// In the skin's space.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// From the top left of the texture.
    pub uv: [f32; 2],
}

/// Four joints that move a vertex. A vertex with eight has two of these in a row.
#[repr(C)]
pub struct SinewInfluences {
    /// Places in the mesh's skin.
    pub joints: [u16; 4],
    /// A vertex's weights sum to 1.
    pub weights: [f32; 4],
}
same_layout!(SinewInfluences, Influences: joints, weights);

/// What one morph target adds to one vertex at weight 1.
#[repr(C)]
pub struct SinewMorphDelta {
    /// Added to the position.
    pub position: [f32; 3],
    /// Added to the normal.
    pub normal: [f32; 3],
    /// Which vertex of the mesh, in rising order.
    pub vertex: u32,
    /// Zero.
    pub reserved: u32,
}

// The runtime's are only more strictly aligned.
const _: () = assert!(size_of::<SinewVertex>() == size_of::<sinew_runtime::Vertex>());
const _: () = assert!(size_of::<SinewMorphDelta>() == size_of::<sinew_runtime::MorphDelta>());

/// One mesh. The arrays lie in the pack, and an absent one is NULL.
#[repr(C)]
pub struct SinewMeshInfo {
    /// In the bind pose.
    pub vertices: *const SinewVertex,
    /// Four floats a vertex: a direction, and the sign of the bitangent.
    pub tangents: *const f32,
    /// One for each four of `influences_per_vertex`, for each vertex.
    pub influences: *const SinewInfluences,
    /// Three for each triangle, anticlockwise from outside.
    pub indices: *const u32,
    /// How many vertices there are.
    pub vertex_count: u32,
    /// How many indices there are.
    pub index_count: u32,
    /// 4 or 8, or 0 for a rigid part, which the skin's only joint carries.
    pub influences_per_vertex: u32,
    /// For `sinew_mesh_skin`, and the entries in its palette.
    pub skin_joint_count: u32,
    /// For `sinew_mesh_primitives`.
    pub primitive_count: u32,
    /// For `sinew_mesh_morphs`.
    pub morph_count: u32,
    /// The frames in its vertex cache, or 0.
    pub cache_frames: u32,
    /// What it was authored for.
    pub skinning: SinewSkinning,
    /// Whether its inverse bind matrices are the skeleton's, so that the skeleton's palette skins it.
    pub shares_binds: bool,
}

/// Triangles of one material.
#[repr(C)]
pub struct SinewPrimitive {
    /// The material's name, which may be empty.
    pub material: SinewString,
    /// Linear RGBA.
    pub base_color: [f32; 4],
    /// Among the mesh's indices, which count from the mesh's first vertex.
    pub first_index: u32,
    /// Three for each triangle.
    pub index_count: u32,
}

/// One joint of a mesh's skin.
#[repr(C)]
pub struct SinewSkinJoint {
    /// From the skin's space to the joint's.
    pub inverse_bind: SinewMatrix3x4,
    /// In the skeleton, or `SINEW_NONE` for what stays still in model space.
    pub joint: u32,
}

/// One morph target, or one of its in-betweens.
#[repr(C)]
pub struct SinewMorph {
    /// The vertices that it moves.
    pub deltas: *const SinewMorphDelta,
    /// Three floats for each delta, or NULL.
    pub tangent_deltas: *const f32,
    /// How many deltas there are.
    pub delta_count: u32,
    /// The curve that weighs it.
    pub curve: u32,
}

pub(crate) fn mesh_at<'p>(pack: &'p Pack, index: u32) -> Result<Mesh<'p>> {
    pack.mesh(index as usize).map_or_else(|| nth(pack.meshes(), index, "mesh"), Ok)
}

pub(crate) fn start<T, C>(items: &[T]) -> *const C {
    if items.is_empty() { core::ptr::null() } else { items.as_ptr().cast() }
}

/// Describes a mesh. It reads all of the mesh's indices, and fails if one is out of range, so call it once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_mesh_info(
    pack: *const SinewPack,
    mesh: u32,
    info: *mut SinewMeshInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let mesh = mesh_at(pack, mesh)?;
        Out::sized(info, info_size, "info")?.set(SinewMeshInfo {
            vertices: start(mesh.vertices()),
            tangents: start(mesh.tangents()),
            influences: start(mesh.influences()?),
            indices: start(mesh.indices()?),
            vertex_count: mesh.vertex_count() as u32,
            index_count: 3 * mesh.triangle_count() as u32,
            influences_per_vertex: mesh.influences_per_vertex() as u32,
            skin_joint_count: mesh.skin().len() as u32,
            primitive_count: mesh.primitives().len() as u32,
            morph_count: mesh.morphs().len() as u32,
            cache_frames: mesh.cache_frames() as u32,
            skinning: if mesh.skinning() == Skinning::Linear {
                SinewSkinning::Linear
            } else {
                SinewSkinning::DualQuaternion
            },
            shares_binds: mesh.shares_binds(),
        })
    })
}

/// Writes a mesh's primitives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_mesh_primitives(
    pack: *const SinewPack,
    mesh: u32,
    primitives: *mut SinewPrimitive,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let all = mesh_at(pack, mesh)?.primitives().map(|primitive| SinewPrimitive {
            material: primitive.material.into(),
            base_color: primitive.base_color,
            first_index: primitive.indices.start as u32,
            index_count: primitive.indices.len() as u32,
        });
        fill(primitives, capacity, "primitives", all)
    })
}

/// Writes the joints of a mesh's skin, in the order in which its influences count them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_mesh_skin(
    pack: *const SinewPack,
    mesh: u32,
    joints: *mut SinewSkinJoint,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let all = mesh_at(pack, mesh)?.skin().map(|bound| SinewSkinJoint {
            inverse_bind: SinewMatrix3x4 { rows: *bound.inverse_bind },
            joint: index_or_none(bound.joint),
        });
        fill(joints, capacity, "joints", all)
    })
}

/// Writes a mesh's morph targets. It reads all their deltas, and fails if a vertex is out of range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_mesh_morphs(
    pack: *const SinewPack,
    mesh: u32,
    morphs: *mut SinewMorph,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let mesh = mesh_at(pack, mesh)?;
        mesh.morphs().try_for_each(|morph| morph.deltas().map(drop))?;
        let all = mesh.morphs().map(|morph| {
            let (deltas, curve) = (morph.deltas().unwrap_or_default(), morph.curve() as u32);
            let tangent_deltas = start(morph.tangent_deltas());
            SinewMorph { deltas: start(deltas), tangent_deltas, delta_count: deltas.len() as u32, curve }
        });
        fill(morphs, capacity, "morphs", all)
    })
}

/// Writes the weight of each of a mesh's morph targets, for a GPU, given each curve's value. That is the
/// value itself, unless the target has in-betweens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_mesh_morph_weights(
    pack: *const SinewPack,
    mesh: u32,
    curves: *const f32,
    curve_count: usize,
    weights: *mut f32,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let curves = items(curves, curve_count, "curves")?;
        let needed = pack.skeleton().curves().len();
        if curve_count < needed {
            return fail!(ErrorShortBuffer, "`curves` has {curve_count} items but needs {needed}");
        }
        let all = mesh_at(pack, mesh)?.morphs().map(|morph| morph.weight(curves[morph.curve()]));
        fill(weights, capacity, "weights", all)
    })
}
