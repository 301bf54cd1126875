//! Materials, as near as glTF's come to them.

use std::sync::Arc;

use serde_json::{Value, json};
use sinew_source::look::{Image, Material, Texture};

use crate::Context;

pub(super) fn material(
    source: &ufbx::Material,
    name: &str,
    color: [f64; 4],
    context: &mut Context,
) -> Arc<Material> {
    let (maps, mut textures) = (&source.pbr, Vec::<Texture>::new());
    let mut texture = |map: &ufbx::MaterialMap| {
        let file: &ufbx::Texture = map.texture.as_ref()?.file_textures.iter().next()?;
        let wrap = |mode: ufbx::WrapMode| if mode == ufbx::WrapMode::Clamp { 33071 } else { 10497 };
        let sampler = json!({"wrapS": wrap(file.wrap_u), "wrapT": wrap(file.wrap_v)});
        textures.push(Texture { sampler, image: image(file, context)? });
        Some(reference(textures.len() - 1, file))
    };
    let share = |map: &ufbx::MaterialMap, default: f64| {
        if map.has_value { map.value_vec4.x.clamp(0.0, 1.0) } else { default }
    };
    let mut surface = json!({"metallicFactor": share(&maps.metalness, 0.0), "roughnessFactor": share(&maps.roughness, 1.0)});
    // A texture takes the place of its colour in FBX, and multiplies it in glTF.
    match texture(&maps.base_color) {
        Some(reference) => surface["baseColorTexture"] = reference,
        None => surface["baseColorFactor"] = json!(color.map(|channel| channel.clamp(0.0, 1.0))),
    }
    let mut gltf = json!({"name": name, "pbrMetallicRoughness": surface});
    if let Some(map) =
        [&maps.opacity, &source.fbx.transparency_color].into_iter().find(|it| it.texture.is_some())
    {
        gltf["alphaMode"] = "BLEND".into();
        let file = |map: &ufbx::MaterialMap| map.texture.as_ref().map(|it| it.relative_filename.to_string());
        // glTF has alpha only in the base colour.
        if let Some(reference) = (file(map) != file(&maps.base_color)).then(|| texture(map)).flatten() {
            gltf["extras"] = json!({"opacityTexture": reference});
        }
    }
    let (glow, strength) = (maps.emission_color.value_vec4, share(&maps.emission_factor, 1.0));
    gltf["emissiveFactor"] =
        json!([glow.x, glow.y, glow.z].map(|channel| (channel * strength).clamp(0.0, 1.0)));
    for (key, map) in [
        ("normalTexture", &maps.normal_map),
        ("occlusionTexture", &maps.ambient_occlusion),
        ("emissiveTexture", &maps.emission_color),
    ] {
        texture(map).into_iter().for_each(|reference| gltf[key] = reference);
    }
    if gltf.get("emissiveTexture").is_some() {
        gltf["emissiveFactor"] = json!([strength, strength, strength]);
    }
    Arc::new(Material { gltf, textures })
}

fn reference(index: usize, texture: &ufbx::Texture) -> Value {
    let mut reference = json!({"index": index});
    if texture.has_uv_transform {
        let (offset, scale) = (texture.uv_transform.translation, texture.uv_transform.scale);
        // V runs the other way in glTF.
        let transform = json!({"offset": [offset.x, 1.0 - scale.y - offset.y], "scale": [scale.x, scale.y]});
        reference["extensions"] = json!({"KHR_texture_transform": transform});
    }
    reference
}

/// Files name their images by the author's own folders, so one is also looked for beside the file.
fn image(texture: &ufbx::Texture, context: &mut Context) -> Option<Arc<Image>> {
    let named: &str = if texture.relative_filename.is_empty() {
        &texture.absolute_filename
    } else {
        &texture.relative_filename
    };
    let path: String = named.replace('\\', "/");
    let name: String = format!("image {path:?}");
    context.images.known(&name).unwrap_or_else(|| {
        if !texture.content.is_empty() {
            return context.images.add(&name, Ok(&texture.content), &mut context.warnings);
        }
        let mut read = |path: &str| context.files.read_beside(path, &mut context.budget);
        let bytes =
            read(&path).or_else(|error| read(path.rsplit('/').next().unwrap_or_default()).map_err(|_| error));
        context.images.add(&name, bytes.as_ref().map(|bytes| &bytes[..]), &mut context.warnings)
    })
}
