//! Meshes and palettes in the GPU's memory.

use std::mem::offset_of;

use bytemuck::Pod;
use eframe::glow::{self, HasContext, PixelUnpackData};
use sinew_runtime::{Influences, Vertex};
use sinew_tools::{Error, Result};

use crate::scene::{Binding, Geometry};

/// In texels, as `palette.glsl` has it.
const TEXTURE_WIDTH: usize = 4096;
const TEXEL_BYTES: usize = 16;

pub(super) fn fill<T: Pod>(gl: &glow::Context, target: u32, buffer: glow::Buffer, items: &[T]) {
    // SAFETY: the context is current, and the size is the slice's own.
    unsafe {
        gl.bind_buffer(target, Some(buffer));
        gl.buffer_data_u8_slice(target, bytemuck::cast_slice(items), glow::DYNAMIC_DRAW);
    }
}

pub(super) struct MeshBuffers {
    pub array: glow::VertexArray,
    pub index_count: usize,
    vertex_count: usize,
    /// Vertices, bindings and indices.
    buffers: [glow::Buffer; 3],
}

impl MeshBuffers {
    pub fn new(gl: &glow::Context, geometry: &Geometry) -> Result<Self> {
        let Geometry { vertices, bindings, indices } = geometry;
        assert!(bindings.len() == vertices.len() && indices.iter().all(|&it| (it as usize) < vertices.len()));
        // SAFETY: the context is current. The attributes lie within their records, of which both buffers
        // have one for every index.
        unsafe {
            let buffer = || gl.create_buffer().map_err(Error::new);
            let (array, buffers) =
                (gl.create_vertex_array().map_err(Error::new)?, [buffer()?, buffer()?, buffer()?]);
            let floats = |location: u32, count: i32, stride: usize, offset: usize| {
                gl.vertex_attrib_pointer_f32(
                    location,
                    count,
                    glow::FLOAT,
                    false,
                    stride as i32,
                    offset as i32,
                );
            };
            gl.bind_vertex_array(Some(array));
            fill(gl, glow::ARRAY_BUFFER, buffers[0], vertices);
            floats(0, 3, size_of::<Vertex>(), offset_of!(Vertex, position));
            floats(1, 3, size_of::<Vertex>(), offset_of!(Vertex, normal));

            fill(gl, glow::ARRAY_BUFFER, buffers[1], bindings);
            let stride: usize = size_of::<Binding>();
            for (location, start) in [(2, 0), (4, size_of::<Influences>())] {
                gl.vertex_attrib_pointer_i32(location, 4, glow::UNSIGNED_SHORT, stride as i32, start as i32);
                floats(location + 1, 4, stride, start + offset_of!(Influences, weights));
            }
            floats(7, 3, stride, offset_of!(Binding, color));

            fill(gl, glow::ELEMENT_ARRAY_BUFFER, buffers[2], indices);
            (0..8).for_each(|location| gl.enable_vertex_attrib_array(location));
            gl.vertex_attrib_divisor(6, 1);
            gl.bind_vertex_array(None);
            Ok(Self { array, index_count: indices.len(), vertex_count: vertices.len(), buffers })
        }
    }

    pub fn set_vertices(&self, gl: &glow::Context, vertices: &[Vertex]) {
        assert_eq!(vertices.len(), self.vertex_count);
        fill(gl, glow::ARRAY_BUFFER, self.buffers[0], vertices);
    }

    pub fn delete(self, gl: &glow::Context) {
        // SAFETY: the context is current, and the last frame that used these has been painted.
        unsafe {
            gl.delete_vertex_array(self.array);
            self.buffers.into_iter().for_each(|buffer| gl.delete_buffer(buffer));
        }
    }
}

pub(super) struct PaletteTexture {
    pub texture: glow::Texture,
    rows: usize,
}

impl PaletteTexture {
    pub fn new(gl: &glow::Context) -> Result<Self> {
        // SAFETY: the context is current.
        Ok(Self { texture: unsafe { gl.create_texture() }.map_err(Error::new)?, rows: 0 })
    }

    pub fn upload(&mut self, gl: &glow::Context, bytes: &[u8]) -> Result<()> {
        const ROW: usize = TEXTURE_WIDTH * TEXEL_BYTES;
        let (target, rows) = (glow::TEXTURE_2D, bytes.len().div_ceil(ROW));
        let (whole, rest) = bytes.split_at(bytes.len() / ROW * ROW);
        // SAFETY: the context is current, and each upload's width and height come from the length of its bytes.
        unsafe {
            gl.bind_texture(target, Some(self.texture));
            if rows > self.rows {
                if rows.max(TEXTURE_WIDTH) > gl.get_parameter_i32(glow::MAX_TEXTURE_SIZE) as usize {
                    return Err(Error::new("the palettes don't fit in this GPU's largest texture"));
                }
                let (format, empty) = (glow::RGBA32F as i32, PixelUnpackData::Slice(None));
                gl.tex_image_2d(
                    target,
                    0,
                    format,
                    TEXTURE_WIDTH as i32,
                    rows as i32,
                    0,
                    glow::RGBA,
                    glow::FLOAT,
                    empty,
                );
                gl.tex_parameter_i32(target, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
                gl.tex_parameter_i32(target, glow::TEXTURE_MAG_FILTER, glow::NEAREST as i32);
                self.rows = rows;
            }
            let parts = [
                (whole, 0, TEXTURE_WIDTH, whole.len() / ROW),
                (rest, whole.len() / ROW, rest.len() / TEXEL_BYTES, 1),
            ];
            for (bytes, top, width, height) in parts.into_iter().filter(|part| !part.0.is_empty()) {
                let [top, width, height] = [top, width, height].map(|count| count as i32);
                let data = PixelUnpackData::Slice(Some(bytes));
                gl.tex_sub_image_2d(target, 0, 0, top, width, height, glow::RGBA, glow::FLOAT, data);
            }
        }
        Ok(())
    }
}
