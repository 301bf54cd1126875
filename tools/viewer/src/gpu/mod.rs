//! All calls to OpenGL. Uploads happen while the panels are laid out, and drawing when egui paints.

#![allow(unsafe_code, reason = "every call to OpenGL is unsafe")]

mod buffers;
mod frame;
mod program;

use std::sync::Arc;

use eframe::egui::{PaintCallback, Rect};
use eframe::egui_glow::CallbackFn;
use eframe::glow::{self, HasContext};
use sinew_runtime::Vertex;
use sinew_tools::{Error, Result};

use buffers::{MeshBuffers, PaletteTexture};
use frame::{Call, Frame};
pub use frame::{Look, Pass, Viewpoint};
use program::Programs;

use crate::scene::{Geometry, Palettes};

/// One mesh, for many characters.
pub struct Draw {
    /// Among those last given to [`Gpu::set_meshes`].
    pub mesh: usize,
    pub palettes: Palettes,
    pub look: Look,
    pub pass: Pass,
    /// The offset of each character's palette, in bytes.
    pub instances: Vec<usize>,
}

/// Its objects last as long as the context, which is current whenever the app is called.
pub struct Gpu {
    gl: Arc<glow::Context>,
    programs: Programs,
    meshes: Vec<MeshBuffers>,
    instances: glow::Buffer,
    /// The ground has no vertices, but a draw needs an array all the same.
    empty: glow::VertexArray,
    of_skeletons: PaletteTexture,
    of_skins: PaletteTexture,
}

impl Gpu {
    pub fn new(gl: Arc<glow::Context>) -> Result<Self> {
        let version = gl.version();
        if version.is_embedded || (version.major, version.minor) < (3, 3) {
            return Err(Error::new(format!("OpenGL 3.3 is needed, and this is {version:?}")));
        }
        // SAFETY: the context is current.
        let (instances, empty) = unsafe { (gl.create_buffer(), gl.create_vertex_array()) };
        Ok(Self {
            programs: Programs::new(&gl)?,
            meshes: Vec::new(),
            instances: instances.map_err(Error::new)?,
            empty: empty.map_err(Error::new)?,
            of_skeletons: PaletteTexture::new(&gl)?,
            of_skins: PaletteTexture::new(&gl)?,
            gl,
        })
    }

    pub fn set_meshes<'g>(&mut self, meshes: impl Iterator<Item = &'g Geometry>) -> Result<()> {
        self.meshes.drain(..).for_each(|mesh| mesh.delete(&self.gl));
        for geometry in meshes {
            self.meshes.push(MeshBuffers::new(&self.gl, geometry)?);
        }
        Ok(())
    }

    pub fn set_vertices(&mut self, mesh: usize, vertices: &[Vertex]) {
        self.meshes[mesh].set_vertices(&self.gl, vertices);
    }

    pub fn set_palettes(&mut self, of_skeletons: &[u8], of_skins: &[u8]) -> Result<()> {
        self.of_skeletons.upload(&self.gl, of_skeletons)?;
        self.of_skins.upload(&self.gl, of_skins)
    }

    /// What paints the scene in `rect`.
    pub fn paint(&mut self, rect: Rect, viewpoint: Viewpoint, draws: &[Draw]) -> PaintCallback {
        let mut texels: Vec<i32> = Vec::new();
        let call = |draw: &Draw| {
            let first: usize = texels.len();
            texels.extend(draw.instances.iter().map(|offset| (offset / 16) as i32));
            let is_dual: bool = draw.palettes == Palettes::DualQuaternions;
            Call {
                program: if is_dual { self.programs.dual_quaternion } else { self.programs.linear },
                texture: if draw.palettes == Palettes::Skeleton {
                    &self.of_skeletons
                } else {
                    &self.of_skins
                }
                .texture,
                array: self.meshes[draw.mesh].array,
                indices: self.meshes[draw.mesh].index_count,
                instances: first..texels.len(),
                look: draw.look,
                pass: draw.pass,
            }
        };
        let calls: Vec<Call> = draws.iter().map(call).collect();
        buffers::fill(&self.gl, glow::ARRAY_BUFFER, self.instances, &texels);
        let frame =
            Frame { viewpoint, ground: (self.programs.ground, self.empty), instances: self.instances, calls };
        PaintCallback {
            rect,
            callback: Arc::new(CallbackFn::new(move |_, painter| frame.draw(painter.gl()))),
        }
    }
}
