//! What a source's materials look like: base colours, cut-outs and normal maps.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use image::RgbaImage;
use sinew_source::look::{Image, Material};

/// One texture of a material, decoded.
#[derive(Clone)]
#[non_exhaustive]
pub struct Paint {
    image: Arc<RgbaImage>,
    /// From a vertex's UVs to the image, whose top left corner is at 0.
    pub transform: Affine2,
    /// Along U and V, as glTF numbers them: 10497 repeats, 33071 clamps and 33648 mirrors.
    pub wraps: [u64; 2],
    /// Whether it goes by the mesh's second set.
    pub uses_second_uvs: bool,
}

/// All that is drawn of one material.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Finish {
    /// In linear light. It multiplies `color`, and takes the place of the primitive's own where there is that texture.
    pub factor: Option<Vec3>,
    /// In sRGB.
    pub color: Option<Paint>,
    /// Its alpha says where there is a surface. It is `color` unless the material has a map of its own for that.
    pub opacity: Option<Paint>,
    /// Where `opacity` is less than this, there is no surface.
    pub cutoff: f32,
    /// In tangent space, with green up.
    pub normals: Option<Paint>,
    /// Multiplies their tilt.
    pub normal_scale: f32,
    /// Whether its back is lit as a front.
    pub is_two_sided: bool,
}

/// Decodes each image once.
pub struct Images {
    largest: u32,
    known: Vec<(Arc<Image>, Option<Arc<RgbaImage>>)>,
}

impl Images {
    /// A larger image is shrunk to `largest` texels a side.
    pub fn new(largest: u32) -> Self {
        Self { largest, known: Vec::new() }
    }

    /// It lacks the textures that can't be decoded, as KTX2 can't.
    pub fn finish(&mut self, material: &Material) -> Finish {
        let (gltf, surface) = (&material.gltf, &material.gltf["pbrMetallicRoughness"]);
        let color: Option<Paint> = self.paint(material, &surface["baseColorTexture"]);
        let factor = Vec3::from_array(
            [0, 1, 2].map(|it| surface["baseColorFactor"][it].as_f64().unwrap_or(1.0) as f32),
        );
        let cutoff: f32 = match gltf["alphaMode"].as_str() {
            Some("MASK") => gltf["alphaCutoff"].as_f64().unwrap_or(0.5) as f32,
            Some("BLEND") => 0.4,
            _ => 0.0,
        };
        let opacity: Option<Paint> =
            self.paint(material, &gltf["extras"]["opacityTexture"]).map(Paint::with_grey_as_alpha);
        Finish {
            factor: color.as_ref().map(|_| factor),
            opacity: opacity.or(color.clone()).filter(|_| cutoff > 0.0),
            color,
            cutoff,
            normals: self.paint(material, &gltf["normalTexture"]),
            normal_scale: gltf["normalTexture"]["scale"].as_f64().unwrap_or(1.0) as f32,
            is_two_sided: gltf["doubleSided"] == true,
        }
    }

    fn paint(&mut self, material: &Material, reference: &serde_json::Value) -> Option<Paint> {
        let texture = material.textures.get(reference["index"].as_u64()? as usize)?;
        let moved = &reference["extensions"]["KHR_texture_transform"];
        let pair = |key: &str, usual: f64| {
            Vec2::from_array([0, 1].map(|it| moved[key][it].as_f64().unwrap_or(usual) as f32))
        };
        let angle = -moved["rotation"].as_f64().unwrap_or(0.0) as f32;
        Some(Paint {
            image: self.decode(&texture.image)?,
            transform: Affine2::from_scale_angle_translation(pair("scale", 1.0), angle, pair("offset", 0.0)),
            wraps: ["wrapS", "wrapT"].map(|key| texture.sampler[key].as_u64().unwrap_or(Paint::REPEAT)),
            uses_second_uvs: moved["texCoord"].as_u64().or(reference["texCoord"].as_u64()) == Some(1),
        })
    }

    fn decode(&mut self, file: &Arc<Image>) -> Option<Arc<RgbaImage>> {
        if let Some((_, known)) = self.known.iter().find(|it| Arc::ptr_eq(&it.0, file)) {
            return known.clone();
        }
        let decoded = image::load_from_memory(&file.bytes)
            .ok()
            .filter(|it| it.width() * it.height() > 0)
            .map(|image| {
                let is_large: bool = image.width().max(image.height()) > self.largest;
                Arc::new(
                    if is_large { image.thumbnail(self.largest, self.largest) } else { image }.into_rgba8(),
                )
            });
        self.known.push((Arc::clone(file), decoded.clone()));
        decoded
    }
}

impl Paint {
    /// See [`wraps`](Self::wraps).
    pub const REPEAT: u64 = 10497;
    /// See [`wraps`](Self::wraps).
    pub const CLAMP: u64 = 33071;
    /// See [`wraps`](Self::wraps).
    pub const MIRROR: u64 = 33648;

    /// Its width and height, and its RGBA texels from the top. Paints of one image share them.
    pub fn texels(&self) -> ([u32; 2], &[[u8; 4]]) {
        (self.image.dimensions().into(), self.image.as_chunks().0)
    }

    /// A map of opacity that has no alpha of its own is white where it is opaque.
    fn with_grey_as_alpha(mut self) -> Self {
        if self.image.pixels().all(|texel| texel[3] == u8::MAX) {
            Arc::make_mut(&mut self.image).pixels_mut().for_each(|texel| texel[3] = texel[1]);
        }
        self
    }

    /// The nearest texel, from 0 to 1.
    pub(super) fn at(&self, uv: Vec2) -> Vec4 {
        let (uv, size) = (self.transform.transform_point2(uv), [self.image.width(), self.image.height()]);
        let [x, y] = [0, 1].map(|axis| {
            let share: f32 = match self.wraps[axis] {
                Self::CLAMP => uv[axis],
                Self::MIRROR => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
                _ => uv[axis].rem_euclid(1.0),
            };
            ((share * size[axis] as f32) as u32).min(size[axis] - 1)
        });
        Vec4::from_array(self.image.get_pixel(x, y).0.map(|it| f32::from(it) / 255.0))
    }

    /// `normal`, tilted by this normal map at `uv`, on a triangle that has these `corners` and `uvs`.
    pub(super) fn tilted(
        &self,
        normal: Vec3,
        scale: f32,
        uv: Vec2,
        corners: [Vec3; 3],
        uvs: [Vec2; 3],
    ) -> Vec3 {
        let [first, second] = [1, 2].map(|it| corners[it] - corners[0]);
        let [a, b] = [1, 2].map(|it| self.transform.transform_vector2(uvs[it] - uvs[0]));
        let along = |way: Vec3| (way * a.perp_dot(b).signum()).reject_from(normal).normalize_or_zero();
        // V runs down the image.
        let (right, up) = (along(first * b.y - second * a.y), -along(second * a.x - first * b.x));
        let tilt: Vec3 = self.at(uv).truncate() * 2.0 - 1.0;
        ((right * tilt.x + up * tilt.y) * scale + normal.normalize_or_zero() * tilt.z).normalize_or(normal)
    }
}
