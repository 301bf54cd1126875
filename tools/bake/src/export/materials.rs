//! Materials and their images.

use std::sync::Arc;

use serde_json::{Value, json};
use sinew_runtime::Primitive;
use sinew_source::look::{Material, Texture, retain_textures};

use super::document::Document;

/// Returns the material's index. A pack alone gives only a name and a colour. The mesh has `uv_sets`.
pub(super) fn write(
    primitive: &Primitive,
    source: Option<&Material>,
    uv_sets: u64,
    document: &mut Document,
) -> usize {
    let Some(source) = source else {
        let colors = json!({"baseColorFactor": primitive.base_color.map(|it| it.clamp(0.0, 1.0)), "metallicFactor": 0});
        return document
            .push_once("materials", json!({"name": primitive.material, "pbrMetallicRoughness": colors}));
    };
    let mut material: Value = source.gltf.clone();
    retain_textures(&mut material, &mut |reference| {
        let set = reference["extensions"]["KHR_texture_transform"]["texCoord"]
            .as_u64()
            .or(reference["texCoord"].as_u64());
        let texture = reference["index"].as_u64().and_then(|index| source.textures.get(index as usize));
        let texture: Option<&Texture> = texture.filter(|_| set.unwrap_or(0) < uv_sets);
        texture.map(|texture| reference["index"] = write_texture(texture, document).into()).is_some()
    });
    declare_extensions(&material, document);
    document.push_once("materials", material)
}

fn write_texture(Texture { sampler, image }: &Texture, document: &mut Document) -> usize {
    let source: usize =
        document.images.iter().position(|known| Arc::ptr_eq(known, image)).unwrap_or_else(|| {
            document.images.push(Arc::clone(image));
            let view: usize = document.view(&image.bytes);
            document.push("images", json!({"bufferView": view, "mimeType": image.media_type}))
        });
    let mut texture = json!({"sampler": document.push_once("samplers", sampler.clone())});
    match image.extension {
        Some(extension) => {
            texture["extensions"] = json!({extension: {"source": source}});
            document.push_once("extensionsRequired", extension.into());
        }
        None => texture["source"] = source.into(),
    }
    declare_extensions(&texture, document);
    document.push_once("textures", texture)
}

fn declare_extensions(value: &Value, document: &mut Document) {
    for (key, member) in value.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras") {
        for name in member.as_object().into_iter().flat_map(|all| all.keys()).filter(|_| key == "extensions")
        {
            document.push_once("extensionsUsed", name.as_str().into());
        }
        declare_extensions(member, document);
    }
}
