//! What lives on the GPU, and the draw calls of one frame.

use eframe::egui::PaintCallbackInfo;
use glam::{Mat4, Vec4};
use sinew_tools::Result;
use three_d::{
    Blend, ClearState, Context, DepthTest, InstanceBuffer, Program, RenderStates, RenderTarget, Texture2D,
    VertexBuffer, Viewport,
};

use super::buffers::{self, MeshBuffers};
use super::clouds::CloudBuffers;
use super::program::Programs;
use super::textures::Textures;
use super::{Draw, Pass, Viewpoint};
use crate::scene::Palettes;

/// Lays a point on the ground, along the light.
const FLATTEN: Mat4 = Mat4::from_cols(Vec4::X, Vec4::new(0.3, 0.0, -0.25, 0.0), Vec4::Z, Vec4::W);

pub(super) struct Renderer {
    pub context: Context,
    programs: Programs,
    /// One triangle over the whole view.
    backdrop: VertexBuffer<[f32; 2]>,
    pub meshes: Vec<MeshBuffers>,
    pub textures: Textures,
    pub clouds: Vec<CloudBuffers>,
    pub of_skeletons: Texture2D,
    pub of_skins: Texture2D,
    pub draws: Vec<(Draw, InstanceBuffer<i32>)>,
}

impl Renderer {
    pub fn new(context: Context) -> Result<Self> {
        Ok(Self {
            programs: Programs::new(&context)?,
            backdrop: VertexBuffer::new_with_data(&context, &[[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]]),
            meshes: Vec::new(),
            textures: Textures::new(&context),
            clouds: Vec::new(),
            of_skeletons: buffers::texture(&context, 1),
            of_skins: buffers::texture(&context, 1),
            draws: Vec::new(),
            context,
        })
    }

    /// egui restores its own state afterwards.
    pub fn draw(&self, place: &PaintCallbackInfo, viewpoint @ Viewpoint { to_clip, eye, cell }: Viewpoint) {
        let (pixels, [width, height]) = (place.viewport_in_pixels(), place.screen_size_px);
        let viewport = Viewport {
            x: pixels.left_px,
            y: pixels.from_bottom_px,
            width: pixels.width_px as u32,
            height: pixels.height_px as u32,
        };
        let aim = |program: &Program, to_clip: Mat4| {
            program.use_uniform("to_clip", three_d::Mat4::from(to_clip.to_cols_array_2d()));
            program.use_uniform("eye", three_d::vec3(eye.x, eye.y, eye.z));
        };
        let flat = RenderStates { depth_test: DepthTest::Always, ..Default::default() };
        let ground: &Program = &self.programs.ground;
        aim(ground, to_clip);
        ground.use_uniform("cell", cell);
        ground.use_vertex_attribute("corner", &self.backdrop);
        ground.draw_arrays(flat, viewport, 3);

        for pass in [Pass::Shadow, Pass::Dimmed, Pass::Body, Pass::Liquid, Pass::Above] {
            if pass == Pass::Above {
                self.clouds.iter().for_each(|cloud| cloud.draw(&self.programs.cloud, viewport, &viewpoint));
            }
            if matches!(pass, Pass::Dimmed | Pass::Above) {
                let screen = RenderTarget::screen(&self.context, width, height);
                screen.clear_partially(viewport.into(), ClearState::depth(1.0));
            }
            let (to_clip, states) = match pass {
                Pass::Shadow => (to_clip * FLATTEN, flat),
                Pass::Liquid => (
                    to_clip,
                    RenderStates {
                        blend: Blend::TRANSPARENCY,
                        cull: three_d::Cull::Back,
                        ..Default::default()
                    },
                ),
                _ => (to_clip, RenderStates::default()),
            };
            for (draw, instances) in self.draws.iter().filter(|(draw, _)| draw.passes.contains(&pass)) {
                let (program, texture) = match draw.palettes {
                    Palettes::Skeleton => (&self.programs.linear, &self.of_skeletons),
                    Palettes::DualQuaternions => (&self.programs.dual_quaternion, &self.of_skins),
                    Palettes::Matrices | Palettes::Identity => (&self.programs.linear, &self.of_skins),
                };
                let Some(mesh) = self.meshes.get(draw.mesh) else { continue };
                for (piece, maps, indices) in &mesh.pieces {
                    aim(program, to_clip);
                    program.use_uniform("pass", pass as i32);
                    program.use_uniform("base_color", three_d::Vec3::from(piece.color.to_array()));
                    program.use_texture("palettes", texture);
                    self.textures.bind(program, &piece.finish, *maps);
                    program.use_instance_attribute("palette", instances);
                    mesh.bind(program);
                    program.draw_elements_instanced(states, viewport, indices, instances.instance_count());
                }
            }
        }
    }
}
