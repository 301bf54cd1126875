//! Textures and vertex colours, which a pack holds only if it was asked to.

use sinew_runtime::Pack;
use sinew_tools::render::{Finish, Images};
use sinew_tools::source::Mesh;

/// In texels a side.
const LARGEST_IMAGE: u32 = 2048;

/// Each list is empty if the mesh has nothing of the kind.
#[derive(Clone, Default)]
pub struct MeshLook {
    /// For each primitive.
    pub finishes: Vec<Finish>,
    /// For each vertex, in linear light.
    pub tints: Vec<[f32; 3]>,
    pub second_uvs: Vec<[f32; 2]>,
}

impl MeshLook {
    /// For each mesh of `pack`, from the one of its name in `sources`.
    pub(super) fn all(pack: &Pack, sources: &[Mesh]) -> Vec<Self> {
        let mut images = Images::new(LARGEST_IMAGE);
        let mut of = |Mesh { look, .. }: &Mesh| Self {
            finishes: look
                .materials
                .iter()
                .map(|it| it.as_ref().map(|it| images.finish(it)).unwrap_or_default())
                .collect(),
            tints: look.colors.iter().map(|color| color.truncate().as_vec3().into()).collect(),
            second_uvs: look.second_uvs.iter().map(|uv| uv.as_vec2().into()).collect(),
        };
        pack.meshes()
            .map(|mesh| sources.iter().find(|it| it.name == mesh.name()).map(&mut of).unwrap_or_default())
            .collect()
    }

    pub(super) fn has_vertex_data(&self) -> bool {
        !self.tints.is_empty() || !self.second_uvs.is_empty()
    }
}
