//! Materials' textures in the GPU's memory.

use glam::Mat3;
use sinew_tools::render::{Finish, Paint};
use three_d::{Context, Interpolation, Mipmap, Program, Texture2D, Wrapping};

/// The uniforms of each kind of map in `body.frag`: its texture, its set of UVs, and what places it.
const UNIFORMS: [[&str; 3]; 3] = [
    ["color_map", "color_set", "color_place"],
    ["opacity_map", "opacity_set", "opacity_place"],
    ["normal_map", "normal_set", "normal_place"],
];

/// Where a material's colour, opacity and normal maps are among the [`Textures`].
pub(super) type Maps = [Option<usize>; 3];

fn paints(finish: &Finish) -> [Option<&Paint>; 3] {
    [&finish.color, &finish.opacity, &finish.normals].map(Option::as_ref)
}

pub(super) struct Textures {
    uploaded: Vec<(Paint, Texture2D)>,
    /// Stands in for a missing map, since every sampler needs a texture.
    blank: Texture2D,
}

impl Textures {
    pub fn new(context: &Context) -> Self {
        Self { uploaded: Vec::new(), blank: upload(context, [1, 1], &[[u8::MAX; 4]], [Paint::REPEAT; 2]) }
    }

    pub fn clear(&mut self) {
        self.uploaded.clear();
    }

    /// Uploads those that are new.
    pub fn maps_of(&mut self, context: &Context, finish: &Finish) -> Maps {
        paints(finish).map(|paint| {
            let (paint, (size, texels)) = (paint?, paint?.texels());
            let is_same = |(known, _): &(Paint, Texture2D)| {
                known.wraps == paint.wraps && std::ptr::eq(known.texels().1, texels)
            };
            self.uploaded.iter().position(is_same).or_else(|| {
                self.uploaded.push((paint.clone(), upload(context, size, texels, paint.wraps)));
                Some(self.uploaded.len() - 1)
            })
        })
    }

    pub fn bind(&self, program: &Program, finish: &Finish, maps: Maps) {
        for (([texture, set, place], paint), map) in UNIFORMS.into_iter().zip(paints(finish)).zip(maps) {
            program.use_texture(texture, map.map_or(&self.blank, |map| &self.uploaded[map].1));
            program.use_uniform(set, paint.map_or(-1, |paint| i32::from(paint.uses_second_uvs)));
            let transform: Mat3 = paint.map_or(Mat3::IDENTITY, |paint| paint.transform.into());
            program.use_uniform(place, three_d::Mat3::from(transform.to_cols_array_2d()));
        }
        program.use_uniform("cutoff", finish.cutoff);
        program.use_uniform("normal_scale", finish.normal_scale);
    }
}

fn upload(context: &Context, [width, height]: [u32; 2], texels: &[[u8; 4]], wraps: [u64; 2]) -> Texture2D {
    let [across, down] = wraps.map(|wrap| match wrap {
        Paint::CLAMP => Wrapping::ClampToEdge,
        Paint::MIRROR => Wrapping::MirroredRepeat,
        _ => Wrapping::Repeat,
    });
    let (filter, mipmap) = (Interpolation::Linear, Some(Mipmap::default()));
    let texture =
        Texture2D::new_empty::<[u8; 4]>(context, width, height, filter, filter, mipmap, across, down);
    texture.fill(texels);
    texture
}
