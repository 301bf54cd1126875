//! glTF 2.0, as JSON or GLB.

mod accessor;
mod animation;
mod buffers;
mod container;
mod meshes;
mod meshopt;
mod nodes;
mod pointer;
mod schema;

use super::Context;
use super::scene::Scene;
use sinew_source::{Error, Result, Warning};
use buffers::Reader;
use schema::Document;

pub(super) fn read(bytes: &[u8], context: &mut Context) -> Result<Scene> {
    let (json, binary) = container::split(bytes)?;
    let json = sinew_source::text::decode(json);
    let document: Document = container::parse(json.trim_end_matches('\0'))?;
    if document.extensions_used.iter().any(|name| name == "KHR_draco_mesh_compression") {
        context
            .warnings
            .push(Warning::new("Draco-compressed meshes are skipped; joints and clips are not affected"));
    }
    let mut reader = Reader::new(&document, binary, context);
    let mut scene: Scene = nodes::read(&mut reader)?;
    if reader.context.options.meshes {
        meshes::read(&mut reader, &mut scene)?;
    }
    animation::read(&mut reader, json.trim_end_matches('\0'), &mut scene)?;
    Ok(scene)
}

/// The entry of the file's array `name` that an index in the file refers to.
fn entry<'a, T>(items: &'a [T], index: usize, name: &str) -> Result<&'a T> {
    items
        .get(index)
        .ok_or_else(|| Error::new(format!("{name}[{index}] doesn't exist: there are {}", items.len())))
}
