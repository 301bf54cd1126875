//! What a mesh looks like. Packs hold none of this: it passes from a source to an export.

use std::sync::Arc;

use glam::{DVec2, DVec4};
use serde_json::Value;

/// Empty unless `ImportOptions::looks` is set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    /// One per primitive, or none.
    pub materials: Vec<Option<Arc<Material>>>,
    /// Linear RGBA, one per position, or none.
    pub colors: Vec<DVec4>,
    /// A second set of UVs, one per position, or none.
    pub second_uvs: Vec<DVec2>,
}

/// A material with its images.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// As glTF writes one, but each texture's `index` is a place in `textures`.
    pub gltf: Value,
    /// Those that `gltf` refers to.
    pub textures: Vec<Texture>,
}

/// An image, and how it is sampled.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// As glTF writes one.
    pub sampler: Value,
    /// Shared with other textures.
    pub image: Arc<Image>,
}

/// An image file of a kind that glTF can hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Such as `image/png`.
    pub media_type: &'static str,
    /// The glTF extension that this kind needs, if any.
    pub extension: Option<&'static str>,
    /// The whole file.
    pub bytes: Vec<u8>,
}

impl Image {
    /// `None` unless `bytes` are a PNG, JPEG, WebP or KTX2 file.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let (media_type, extension) = match bytes {
            [0x89, b'P', b'N', b'G', ..] => ("image/png", None),
            [0xFF, 0xD8, 0xFF, ..] => ("image/jpeg", None),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
                ("image/webp", Some("EXT_texture_webp"))
            }
            [0xAB, b'K', b'T', b'X', b' ', b'2', ..] => ("image/ktx2", Some("KHR_texture_basisu")),
            _ => return None,
        };
        Some(Self { media_type, extension, bytes: bytes.to_vec() })
    }
}

/// Lets `keep` change each reference to a texture within a glTF `material`, and removes those that it refuses.
pub fn retain_textures(material: &mut Value, keep: &mut impl FnMut(&mut Value) -> bool) {
    let Value::Object(members) = material else { return };
    members.retain(|name, value| {
        if name.ends_with("Texture") && value["index"].is_u64() {
            return keep(value);
        }
        retain_textures(value, keep);
        true
    });
}
