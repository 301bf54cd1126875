//! Materials with their images, and the UV transform that quantized files keep in them.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use serde_json::{Value, json};
use sinew_source::look::{Image, Material, Texture, retain_textures};
use sinew_source::{Error, Result};

use super::buffers::Reader;
use super::schema::Primitive;

const TRANSFORM: &str = "KHR_texture_transform";

fn transform_of(reference: &Value) -> DAffine2 {
    let own: &Value = &reference["extensions"][TRANSFORM];
    let pair = |key: &str, default: f64| {
        DVec2::from_array([0, 1].map(|at| own[key][at].as_f64().unwrap_or(default)))
    };
    DAffine2::from_scale_angle_translation(
        pair("scale", 1.0),
        -own["rotation"].as_f64().unwrap_or(0.0),
        pair("offset", 0.0),
    )
}

fn uses_first_uvs(reference: &Value) -> bool {
    reference["extensions"][TRANSFORM]["texCoord"].as_u64().or(reference["texCoord"].as_u64()).unwrap_or(0)
        == 0
}

/// What takes a primitive's stored UVs to real ones. Under `KHR_mesh_quantization` integers cover only
/// the range in use, and the material's texture transform scales them back.
pub(super) fn dequantization(reader: &Reader, primitive: &Primitive) -> DAffine2 {
    let document = reader.document;
    let uvs = primitive.attributes.get("TEXCOORD_0").and_then(|&index| document.accessors.get(index));
    let is_quantized: bool = uvs.is_some_and(|uvs| uvs.component_type != 5126)
        && document.extensions_used.iter().any(|name| name == "KHR_mesh_quantization");
    let material =
        primitive.material.and_then(|index| document.materials.get(index)).filter(|_| is_quantized);
    let mut found: Option<DAffine2> = None;
    // The base colour comes first.
    for mut part in
        material.into_iter().flat_map(|all| [json!({"of": all["pbrMetallicRoughness"]}), all.clone()])
    {
        retain_textures(&mut part, &mut |reference| {
            found = found.or(uses_first_uvs(reference).then(|| transform_of(reference)));
            true
        });
    }
    found.filter(|transform| transform.inverse().is_finite()).unwrap_or_default()
}

/// For UVs that `applied` has been applied to.
pub(super) fn material(reader: &mut Reader, source: &Value, applied: DAffine2) -> Arc<Material> {
    let (mut gltf, mut textures) = (source.clone(), Vec::<Texture>::new());
    retain_textures(&mut gltf, &mut |reference| {
        let Some(texture) = texture(reader, &reference["index"]) else { return false };
        reference["index"] = textures.len().into();
        textures.push(texture);
        if applied != DAffine2::IDENTITY && uses_first_uvs(reference) && reference["extensions"].is_object() {
            let (scale, angle, offset) =
                (transform_of(reference) * applied.inverse()).to_scale_angle_translation();
            reference["extensions"][TRANSFORM] =
                json!({"scale": scale.to_array(), "rotation": -angle, "offset": offset.to_array()});
        }
        true
    });
    Arc::new(Material { gltf, textures })
}

fn texture(reader: &mut Reader, index: &Value) -> Option<Texture> {
    let item = |array: &str, index: &Value| reader.tree[array].get(index.as_u64()? as usize);
    let texture: &Value = item("textures", index)?;
    let sampler: Value =
        item("samplers", &texture["sampler"]).filter(|it| it.is_object()).map_or(json!({}), Value::clone);
    let of_extensions = texture["extensions"].as_object().into_iter().flat_map(|all| all.values());
    let source: u64 = [texture].into_iter().chain(of_extensions).find_map(|it| it["source"].as_u64())?;
    Some(Texture { sampler, image: image(reader, source as usize)? })
}

fn image(reader: &mut Reader, index: usize) -> Option<Arc<Image>> {
    let (name, entry) = (format!("images[{index}]"), &reader.tree["images"][index]);
    reader.context.images.known(&name).unwrap_or_else(|| {
        let bytes: Result<Vec<u8>> = match (entry["bufferView"].as_u64(), entry["uri"].as_str()) {
            (Some(view), _) => reader.view(view as usize).map(|view| view.to_vec()),
            (_, Some(uri)) => reader.load_uri(uri).map(|bytes| bytes.to_vec()),
            _ => Err(Error::new("it has no uri and no buffer view")),
        };
        reader.context.images.add(&name, bytes.as_deref(), &mut reader.context.warnings)
    })
}
