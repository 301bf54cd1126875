//! Meshes and palettes in the GPU's memory.

use std::borrow::Cow;

use sinew_runtime::Vertex;
use sinew_tools::{Error, Result};
use three_d::{
    BufferDataType, Context, ElementBuffer, Interpolation, Program, Texture2D, VertexBuffer, Wrapping,
};

use crate::scene::{Binding, Geometry};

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
    pub indices: ElementBuffer<u32>,
}

impl MeshBuffers {
    pub fn new(context: &Context, Geometry { vertices, bindings, indices }: &Geometry) -> Self {
        fn column<T: BufferDataType>(
            context: &Context,
            rows: &[Binding],
            of: impl Fn(&Binding) -> T,
        ) -> VertexBuffer<T> {
            VertexBuffer::new_with_data(context, &Vec::from_iter(rows.iter().map(of)))
        }
        let mut buffers = Self {
            positions: VertexBuffer::new(context),
            normals: VertexBuffer::new(context),
            colors: column(context, bindings, |it| it.color),
            joints: [0, 1].map(|set| column(context, bindings, |it| it.influences[set].joints)),
            weights: [0, 1].map(|set| column(context, bindings, |it| it.influences[set].weights)),
            indices: ElementBuffer::new_with_data(context, indices),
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
