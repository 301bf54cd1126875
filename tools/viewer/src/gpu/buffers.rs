//! Meshes and palettes in the GPU's memory.

use std::borrow::Cow;

use sinew_runtime::Vertex;
use sinew_tools::{Error, Result};
use three_d::{
    BufferDataType, Context, ElementBuffer, Interpolation, Program, Texture2D, VertexBuffer, Wrapping,
};

use super::textures::{Maps, Textures};
use crate::scene::{Binding, Geometry, Piece};

type Texel = [f32; 4];

pub(super) const TEXEL_BYTES: usize = size_of::<Texel>();
/// In texels, as `body.vert` has it.
const TEXTURE_WIDTH: usize = 4096;
const MAX_ROWS: usize = 8192;
/// Palettes that fill whole rows of this many bytes are spared a copy.
pub const PALETTE_ROW: usize = TEXTURE_WIDTH * TEXEL_BYTES;

pub(super) struct MeshBuffers {
    positions: VertexBuffer<[f32; 3]>,
    normals: VertexBuffer<[f32; 3]>,
    colors: VertexBuffer<[f32; 3]>,
    joints: [VertexBuffer<[u16; 4]>; 2],
    weights: [VertexBuffer<[f32; 4]>; 2],
    /// Both sets.
    uvs: VertexBuffer<[f32; 4]>,
    pub pieces: Vec<(Piece, Maps, ElementBuffer<u32>)>,
}

impl MeshBuffers {
    pub fn new(context: &Context, geometry: &Geometry, textures: &mut Textures) -> Self {
        fn column<T: BufferDataType>(
            context: &Context,
            rows: &[Binding],
            of: impl Fn(&Binding) -> T,
        ) -> VertexBuffer<T> {
            VertexBuffer::new_with_data(context, &Vec::from_iter(rows.iter().map(of)))
        }
        let Geometry { vertices, bindings, indices, second_uvs, pieces } = geometry;
        let uvs = vertices
            .iter()
            .enumerate()
            .map(|(index, it)| bytemuck::cast([it.uv, *second_uvs.get(index).unwrap_or(&it.uv)]));
        let whole = pieces.is_empty().then(|| Piece {
            indices: 0..indices.len(),
            color: glam::Vec3::ONE,
            finish: Default::default(),
        });
        let upload = |piece: Piece| {
            let (maps, buffer) = (
                textures.maps_of(context, &piece.finish),
                ElementBuffer::new_with_data(context, &indices[piece.indices.clone()]),
            );
            (piece, maps, buffer)
        };
        let mut buffers = Self {
            positions: VertexBuffer::new(context),
            normals: VertexBuffer::new(context),
            colors: column(context, bindings, |it| it.color),
            joints: [0, 1].map(|set| column(context, bindings, |it| it.influences[set].joints)),
            weights: [0, 1].map(|set| column(context, bindings, |it| it.influences[set].weights)),
            uvs: VertexBuffer::new_with_data(context, &Vec::from_iter(uvs)),
            pieces: pieces
                .iter()
                .cloned()
                .chain(whole)
                .filter(|piece| !piece.indices.is_empty())
                .map(upload)
                .collect(),
        };
        buffers.set_vertices(vertices);
        buffers
    }

    pub fn set_vertices(&mut self, vertices: &[Vertex]) {
        self.positions.fill(&Vec::from_iter(vertices.iter().map(|vertex| vertex.position)));
        self.normals.fill(&Vec::from_iter(vertices.iter().map(|vertex| vertex.normal)));
    }

    pub fn bind(&self, program: &Program) {
        program.use_vertex_attribute("bind_position", &self.positions);
        program.use_vertex_attribute("bind_normal", &self.normals);
        program.use_vertex_attribute("paint", &self.colors);
        program.use_vertex_attribute("bind_uvs", &self.uvs);
        for (set, (joints, weights)) in
            [("joints_0", "weights_0"), ("joints_1", "weights_1")].into_iter().enumerate()
        {
            program.use_vertex_attribute(joints, &self.joints[set]);
            program.use_vertex_attribute(weights, &self.weights[set]);
        }
    }
}

pub(super) fn texture(context: &Context, rows: usize) -> Texture2D {
    let (filter, wrap) = (Interpolation::Nearest, Wrapping::ClampToEdge);
    Texture2D::new_empty::<Texel>(
        context,
        TEXTURE_WIDTH as u32,
        rows as u32,
        filter,
        filter,
        None,
        wrap,
        wrap,
    )
}

pub(super) fn upload(context: &Context, to: &mut Texture2D, palettes: &[u8]) -> Result<()> {
    let rows: usize = palettes.len().div_ceil(PALETTE_ROW).max(1);
    if rows > MAX_ROWS {
        return Err(
            Error::new("the palettes don't fit in one texture").with_help("draw fewer characters in full")
        );
    }
    if to.height() as usize != rows {
        *to = texture(context, rows);
    }
    let in_place =
        bytemuck::try_cast_slice::<u8, Texel>(palettes).ok().filter(|it| it.len() == rows * TEXTURE_WIDTH);
    let padded = || {
        let mut texels = vec![Texel::default(); rows * TEXTURE_WIDTH];
        bytemuck::cast_slice_mut(&mut texels)[..palettes.len()].copy_from_slice(palettes);
        Cow::Owned(texels)
    };
    to.fill::<Texel>(&in_place.map_or_else(padded, Cow::Borrowed));
    Ok(())
}
