//! Materials and textures in a pack, for a bake that asks for them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, DVec4};
use serde_json::{Value, json};
use sinew_formats::records::{MaterialByte, Record, TextureByte};
use sinew_formats::{Pack, PackWriter};
use sinew_source::look::{Image, Look, Material, Texture};
use sinew_source::{Error, Mesh, Result};

pub(crate) fn write(meshes: &[Mesh], writer: &mut PackWriter) {
    let mut known: BTreeMap<*const Image, Value> = BTreeMap::new();
    let mut store = |bytes: &[u8]| {
        let span = writer.push::<TextureByte>(bytemuck::cast_slice(bytes));
        json!([span.start, span.len])
    };
    let mut all: Vec<Value> = Vec::new();
    for Mesh { name, look, .. } in meshes.iter().filter(|mesh| mesh.look != Look::default()) {
        let mut texture = |it: &Texture| {
            let image: &Value = known.entry(Arc::as_ptr(&it.image)).or_insert_with(|| store(&it.image.bytes));
            json!({ "sampler": it.sampler, "image": image })
        };
        let material = |it: &Option<Arc<Material>>| {
            it.as_ref().map(|it| json!({ "gltf": it.gltf, "textures": Value::from_iter(it.textures.iter().map(&mut texture)) }))
        };
        let materials = Value::from_iter(look.materials.iter().map(material));
        let colors: Vec<[f32; 4]> = look.colors.iter().map(|it| it.as_vec4().into()).collect();
        let uvs: Vec<[f32; 2]> = look.second_uvs.iter().map(|it| it.as_vec2().into()).collect();
        let [colors, uvs] = [bytemuck::cast_slice(&colors), bytemuck::cast_slice(&uvs)].map(&mut store);
        all.push(json!({ "mesh": name, "materials": materials, "colors": colors, "second_uvs": uvs }));
    }
    if !all.is_empty() {
        writer.push::<MaterialByte>(bytemuck::cast_slice(Value::from(all).to_string().as_bytes()));
    }
}

/// The looks that `pack` was baked with, as meshes that have only a name and a look. Most packs have none.
///
/// # Errors
/// If they are damaged.
pub fn looks_of(pack: &Pack) -> Result<Vec<Mesh>> {
    let [text, data] = [MaterialByte::TAG, TextureByte::TAG].map(|tag| {
        let section = pack.sections().iter().find(|it| it.tag == tag && it.version == 1);
        section.map_or(&[][..], |it| &pack.bytes()[it.offset as usize..][..it.size as usize])
    });
    let read = || {
        let mut reader = Reader { data, images: BTreeMap::new() };
        serde_json::from_slice::<Vec<Value>>(text)
            .ok()?
            .iter()
            .map(|it| reader.mesh(pack, it))
            .collect::<Option<Vec<Mesh>>>()
    };
    if text.is_empty() {
        Ok(Vec::new())
    } else {
        read().ok_or_else(|| Error::new("the pack's textures are damaged"))
    }
}

struct Reader<'p> {
    data: &'p [u8],
    /// By where they start.
    images: BTreeMap<u64, Arc<Image>>,
}

impl<'p> Reader<'p> {
    fn bytes(&self, span: &Value) -> Option<&'p [u8]> {
        self.data.get(span[0].as_u64()? as usize..)?.get(..span[1].as_u64()? as usize)
    }

    /// None, or `N` for each vertex.
    fn floats<const N: usize>(
        &self,
        span: &Value,
        vertices: usize,
    ) -> Option<impl Iterator<Item = [f64; N]> + use<'p, N>> {
        let bytes: &[u8] = self.bytes(span).filter(|it| it.is_empty() || it.len() == 4 * N * vertices)?;
        Some(bytes.chunks(4 * N).map(|it| bytemuck::pod_read_unaligned::<[f32; N]>(it).map(f64::from)))
    }

    fn material(&mut self, value: &Value) -> Option<Arc<Material>> {
        let texture = |it: &Value| {
            let start: u64 = it["image"][0].as_u64()?;
            let image = self
                .images
                .get(&start)
                .cloned()
                .or_else(|| Image::new(self.bytes(&it["image"])?).map(Arc::new))?;
            self.images.insert(start, Arc::clone(&image));
            Some(Texture { sampler: it["sampler"].clone(), image })
        };
        let textures: Vec<Texture> =
            value["textures"].as_array()?.iter().map(texture).collect::<Option<_>>()?;
        let (mut gltf, count) = (Value::from(value["gltf"].as_object()?.clone()), textures.len() as u64);
        sinew_source::look::retain_textures(&mut gltf, &mut |it| it["index"].as_u64() < Some(count));
        Some(Arc::new(Material { gltf, textures }))
    }

    fn mesh(&mut self, pack: &Pack, value: &Value) -> Option<Mesh> {
        let name: &str = value["mesh"].as_str()?;
        let vertices: usize = pack.meshes().find(|it| it.name() == name)?.vertex_count();
        let look = Look {
            materials: value["materials"].as_array()?.iter().map(|it| self.material(it)).collect(),
            colors: self.floats(&value["colors"], vertices)?.map(DVec4::from_array).collect(),
            second_uvs: self.floats(&value["second_uvs"], vertices)?.map(DVec2::from_array).collect(),
        };
        Some(Mesh { name: name.into(), look, ..Mesh::default() })
    }
}
