//! The colours of a source's materials: base colour textures, their cut-outs, and vertex colours.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};
use image::RgbaImage;
use sinew_source::look::{Image, Material};

/// A larger image is shrunk to this many texels a side, which is more than a picture can show.
const LARGEST: u32 = 1024;

/// One material's base colour texture.
#[derive(Clone)]
pub(super) struct Paint {
    image: Arc<RgbaImage>,
    transform: Affine2,
    clamps: [bool; 2],
    /// Where the texture is less opaque than this, there is no surface.
    pub cutoff: f32,
    pub uses_second_uvs: bool,
}

/// Decodes each image once.
#[derive(Default)]
pub(super) struct Images(Vec<(Arc<Image>, Option<Arc<RgbaImage>>)>);

impl Images {
    /// `None` if the material has no such texture, or that can't be decoded.
    pub fn paint(&mut self, material: &Material) -> Option<Paint> {
        let reference = &material.gltf["pbrMetallicRoughness"]["baseColorTexture"];
        let texture = material.textures.get(reference["index"].as_u64()? as usize)?;
        let moved = &reference["extensions"]["KHR_texture_transform"];
        let pair = |key: &str, usual: f64| {
            Vec2::from_array([0, 1].map(|it| moved[key][it].as_f64().unwrap_or(usual) as f32))
        };
        let angle = -moved["rotation"].as_f64().unwrap_or(0.0) as f32;
        Some(Paint {
            image: self.decode(&texture.image)?,
            transform: Affine2::from_scale_angle_translation(pair("scale", 1.0), angle, pair("offset", 0.0)),
            clamps: ["wrapS", "wrapT"].map(|key| texture.sampler[key] == 33071),
            cutoff: match material.gltf["alphaMode"].as_str() {
                Some("MASK") => material.gltf["alphaCutoff"].as_f64().unwrap_or(0.5) as f32,
                Some("BLEND") => 0.4,
                _ => 0.0,
            },
            uses_second_uvs: reference["texCoord"] == 1,
        })
    }

    fn decode(&mut self, file: &Arc<Image>) -> Option<Arc<RgbaImage>> {
        if let Some((_, known)) = self.0.iter().find(|it| Arc::ptr_eq(&it.0, file)) {
            return known.clone();
        }
        let decoded = image::load_from_memory(&file.bytes)
            .ok()
            .filter(|it| it.width() * it.height() > 0)
            .map(|image| {
                let is_large: bool = image.width().max(image.height()) > LARGEST;
                Arc::new(if is_large { image.thumbnail(LARGEST, LARGEST) } else { image }.into_rgba8())
            });
        self.0.push((Arc::clone(file), decoded.clone()));
        decoded
    }
}

impl Paint {
    /// The nearest texel, in linear light.
    pub fn at(&self, uv: Vec2) -> Vec4 {
        let (uv, size) = (self.transform.transform_point2(uv), [self.image.width(), self.image.height()]);
        let [x, y] = [0, 1].map(|axis| {
            let share: f32 = if self.clamps[axis] { uv[axis] } else { uv[axis].rem_euclid(1.0) };
            ((share * size[axis] as f32) as u32).min(size[axis] - 1)
        });
        let texel = Vec4::from_array(self.image.get_pixel(x, y).0.map(|it| f32::from(it) / 255.0));
        (texel * texel).with_w(texel.w)
    }
}
