//! glTF 2.0, as JSON or GLB.

mod accessor;
mod animation;
mod buffers;
mod container;
mod draco;
mod look;
mod meshes;
mod meshopt;
mod nodes;
mod pointer;
mod schema;
mod vertices;
mod vrm;

use buffers::Reader;
use schema::Document;
use serde_json::Value;
use sinew_source::{Error, Result};

use super::scene::Scene;
use super::{Context, Encoding};

pub(super) fn read(bytes: &[u8], context: &mut Context) -> Result<Scene> {
    let (json, binary) = container::split(bytes)?;
    let tree: Value = container::parse_json(Encoding::default().decode(json)?.trim_end_matches('\0'))?;
    let document: Document = container::document(&tree)?;
    context.warnings.extend(container::unknown_extensions(&document));
    let mut reader = Reader::new(&document, &tree, binary, context);
    let (mut scene, shown) = nodes::read(&mut reader)?;
    if reader.context.options.meshes {
        meshes::read(&mut reader, &shown, &mut scene)?;
    }
    animation::read(&mut reader, &shown, &mut scene)?;
    vrm::read(&tree, &mut scene, context)?;
    Ok(scene)
}

/// The entry of the file's array `name` that an index in the file refers to.
fn entry<'a, T>(items: &'a [T], index: usize, name: &str) -> Result<&'a T> {
    items
        .get(index)
        .ok_or_else(|| Error::new(format!("{name}[{index}] doesn't exist: there are {}", items.len())))
}
