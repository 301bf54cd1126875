//! The draw calls of one frame.

use std::ops::Range;

use eframe::glow::{self, HasContext};
use glam::{Mat4, Vec3, Vec4};

/// Lays a point on the ground, along the light.
const FLATTEN: Mat4 = Mat4::from_cols(Vec4::X, Vec4::new(0.3, 0.0, -0.25, 0.0), Vec4::Z, Vec4::W);

#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub to_clip: Mat4,
    pub eye: Vec3,
    /// The side of a square of the grid.
    pub cell: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Solid,
    /// So that the bones stand out from it.
    Dimmed,
    Lines,
}

/// In the order in which they are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Shadow,
    Body,
    /// Shows through the body.
    Above,
}

pub(super) struct Call {
    pub program: glow::Program,
    pub texture: glow::Texture,
    pub array: glow::VertexArray,
    pub indices: usize,
    pub instances: Range<usize>,
    pub look: Look,
    pub pass: Pass,
}

pub(super) struct Frame {
    pub viewpoint: Viewpoint,
    pub ground: (glow::Program, glow::VertexArray),
    pub instances: glow::Buffer,
    pub calls: Vec<Call>,
}

impl Frame {
    /// egui has set the viewport and the scissor, and restores its own state afterwards.
    pub fn draw(&self, gl: &glow::Context) {
        let Viewpoint { to_clip, eye, cell } = self.viewpoint;
        // SAFETY: the context is current. Nothing that a call names is deleted before the next frame, and
        // its counts are those of its buffers.
        unsafe {
            let start = |program: glow::Program, to_clip: Mat4| {
                let uniform = move |name: &str| gl.get_uniform_location(program, name);
                gl.use_program(Some(program));
                gl.uniform_matrix_4_f32_slice(uniform("to_clip").as_ref(), false, &to_clip.to_cols_array());
                gl.uniform_3_f32(uniform("eye").as_ref(), eye.x, eye.y, eye.z);
                uniform
            };
            gl.disable(glow::BLEND);
            gl.uniform_1_f32(start(self.ground.0, to_clip)("cell").as_ref(), cell);
            gl.bind_vertex_array(Some(self.ground.1));
            gl.draw_arrays(glow::TRIANGLES, 0, 3);

            for pass in [Pass::Shadow, Pass::Body, Pass::Above] {
                let is_shadow: bool = pass == Pass::Shadow;
                if !is_shadow {
                    gl.enable(glow::DEPTH_TEST);
                    gl.clear(glow::DEPTH_BUFFER_BIT);
                }
                for call in self.calls.iter().filter(|call| call.pass == pass && !call.instances.is_empty()) {
                    let (mode, shading) = match call.look {
                        Look::Solid => (glow::TRIANGLES, 0),
                        Look::Lines => (glow::LINES, 1),
                        Look::Dimmed => (glow::TRIANGLES, 3),
                    };
                    let uniform = start(call.program, if is_shadow { to_clip * FLATTEN } else { to_clip });
                    gl.uniform_1_i32(uniform("shading").as_ref(), if is_shadow { 2 } else { shading });
                    gl.bind_texture(glow::TEXTURE_2D, Some(call.texture));
                    gl.bind_vertex_array(Some(call.array));
                    gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.instances));
                    gl.vertex_attrib_pointer_i32(6, 1, glow::INT, 0, 4 * call.instances.start as i32);
                    let count = call.instances.len() as i32;
                    gl.draw_elements_instanced(mode, call.indices as i32, glow::UNSIGNED_INT, 0, count);
                }
            }
        }
    }
}
