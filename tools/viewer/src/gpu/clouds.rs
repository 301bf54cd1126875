//! Smoke, as slices across the view through a 3D texture. Bodies hide them by their depth.

use glam::{Affine3A, Mat4, Vec3};
use sinew_tools::render::Cloud;
use three_d::{
    Blend, Context, Interpolation, Program, RenderStates, Texture3D, VertexBuffer, Viewport, Wrapping,
    WriteMask,
};

use super::Viewpoint;

const MOST_SLICES: f32 = 96.0;

pub(super) struct CloudBuffers {
    volume: Texture3D,
    slices: VertexBuffer<[f32; 3]>,
    to_volume: Mat4,
    color: Vec3,
    thickness: f32,
}

impl CloudBuffers {
    pub fn new(context: &Context, cloud: &Cloud, eye: Vec3) -> Self {
        let ([width, height, depth], filter, wrap) =
            (cloud.cells.to_array(), Interpolation::Linear, Wrapping::ClampToEdge);
        let volume = Texture3D::new_empty::<[f32; 2]>(
            context, width, height, depth, filter, filter, None, wrap, wrap, wrap,
        );
        volume.fill(&Vec::from_iter(
            cloud.densities.iter().zip(cloud.brightness()).map(|(&density, bright)| [density, bright]),
        ));

        let ([low, high], cell) = (cloud.bounds, cloud.place.y_axis.length());
        let (centre, radius) = (low.midpoint(high), 0.5 * low.distance(high) + cell);
        let (toward, count) =
            ((eye - centre).normalize_or(Vec3::Z), (2.0 * radius / cell).ceil().min(MOST_SLICES));
        let (right, up) = toward.any_orthonormal_pair();
        let slice = |number: u32| {
            let along: f32 = (2.0 * number as f32 + 1.0) / count - 1.0;
            let (middle, reach) = (centre + toward * (along * radius), radius * (1.0 - along * along).sqrt());
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
                .map(|[x, y]| (middle + (right * x + up * y) * reach).to_array())
        };
        let to_unit = Affine3A::from_scale(cloud.cells.as_vec3().recip())
            * Affine3A::from_translation(Vec3::splat(0.5));
        Self {
            volume,
            slices: VertexBuffer::new_with_data(context, &Vec::from_iter((0..count as u32).flat_map(slice))),
            to_volume: (to_unit * cloud.place.inverse()).into(),
            color: cloud.color,
            thickness: cloud.thickness() * 2.0 * radius / count / cell,
        }
    }

    pub fn draw(&self, program: &Program, viewport: Viewport, viewpoint: &Viewpoint) {
        program.use_uniform("to_clip", three_d::Mat4::from(viewpoint.to_clip.to_cols_array_2d()));
        program.use_uniform("to_volume", three_d::Mat4::from(self.to_volume.to_cols_array_2d()));
        program.use_uniform("color", three_d::Vec3::from(self.color.to_array()));
        program.use_uniform("thickness", self.thickness);
        program.use_texture_3d("volume", &self.volume);
        program.use_vertex_attribute("corner", &self.slices);
        let states =
            RenderStates { write_mask: WriteMask::COLOR, blend: Blend::TRANSPARENCY, ..Default::default() };
        program.draw_arrays(states, viewport, self.slices.vertex_count());
    }
}
