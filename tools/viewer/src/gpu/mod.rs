//! All that touches OpenGL. Uploads happen while the panels are laid out, and drawing when egui paints.

mod buffers;
mod clouds;
mod program;
mod renderer;
mod textures;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use buffers::PALETTE_ROW;
use buffers::{MeshBuffers, TEXEL_BYTES};
use clouds::CloudBuffers;
use eframe::egui::{PaintCallback, Rect};
use eframe::egui_glow::CallbackFn;
use eframe::glow::{self, HasContext};
use glam::{Mat4, Vec3};
use renderer::Renderer;
use sinew_runtime::Vertex;
use sinew_tools::render::Cloud;
use sinew_tools::{Error, Result};
use three_d::{Context, InstanceBuffer};

use crate::scene::{Geometry, Palettes};

#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub to_clip: Mat4,
    pub eye: Vec3,
    /// The side of a square of the grid.
    pub cell: f32,
}

/// In the order in which they are drawn, and as `body.frag` numbers them.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Shadow,
    /// A body that bones are to stand out from.
    Dimmed,
    Body,
    /// Lets a little of what lies in it show.
    Liquid,
    /// Shows through all before it.
    Above,
}

/// One mesh, for many characters.
pub struct Draw {
    /// Among those last given to [`Gpu::set_meshes`].
    pub mesh: usize,
    pub palettes: Palettes,
    pub passes: &'static [Pass],
    /// The offset of each character's palette, in bytes.
    pub instances: Vec<usize>,
}

/// The context is current whenever the app is called.
pub struct Gpu(Arc<Mutex<Renderer>>);

impl Gpu {
    pub fn new(gl: Arc<glow::Context>) -> Result<Self> {
        let version = gl.version();
        if version.is_embedded || (version.major, version.minor) < (3, 3) {
            return Err(Error::new(format!("OpenGL 3.3 is needed, and this is {version:?}")));
        }
        let context = Context::from_gl_context(gl).map_err(Error::new)?;
        Ok(Self(Arc::new(Mutex::new(Renderer::new(context)?))))
    }

    fn renderer(&self) -> MutexGuard<'_, Renderer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Replaces the meshes from number `first` on.
    pub fn set_meshes(&mut self, first: usize, meshes: &[Geometry]) {
        let renderer = &mut *self.renderer();
        renderer.meshes.truncate(first);
        renderer.meshes.extend(
            meshes.iter().map(|mesh| MeshBuffers::new(&renderer.context, mesh, &mut renderer.textures)),
        );
    }

    /// Replaces the smoke, which is seen from `eye`.
    pub fn set_clouds(&mut self, clouds: &[Cloud], eye: Vec3) {
        let renderer = &mut *self.renderer();
        renderer.clouds =
            clouds.iter().map(|cloud| CloudBuffers::new(&renderer.context, cloud, eye)).collect();
    }

    /// Frees the textures, along with the meshes that use them. Until then, new meshes find them uploaded already.
    pub fn forget_textures(&mut self) {
        let renderer = &mut *self.renderer();
        renderer.meshes.clear();
        renderer.textures.clear();
    }

    pub fn set_vertices(&mut self, mesh: usize, vertices: &[Vertex]) {
        self.renderer().meshes[mesh].set_vertices(vertices);
    }

    pub fn set_palettes(&mut self, of_skeletons: &[u8], of_skins: &[u8]) -> Result<()> {
        let renderer = &mut *self.renderer();
        buffers::upload(&renderer.context, &mut renderer.of_skeletons, of_skeletons)?;
        buffers::upload(&renderer.context, &mut renderer.of_skins, of_skins)
    }

    /// What paints the scene in `rect`.
    pub fn paint(&mut self, rect: Rect, viewpoint: Viewpoint, mut draws: Vec<Draw>) -> PaintCallback {
        let (shared, renderer) = (Self(Arc::clone(&self.0)), &mut *self.renderer());
        draws.retain(|draw| !draw.instances.is_empty());
        let with_buffer = |draw: Draw| {
            let texels: Vec<i32> =
                draw.instances.iter().map(|offset| (offset / TEXEL_BYTES) as i32).collect();
            (draw, InstanceBuffer::new_with_data(&renderer.context, &texels))
        };
        renderer.draws = draws.into_iter().map(with_buffer).collect();
        let callback = CallbackFn::new(move |place, _| shared.renderer().draw(&place, viewpoint));
        PaintCallback { rect, callback: Arc::new(callback) }
    }
}
