//! Turns a pack back into a GLB, with the poses that the runtime decodes from it.

mod animation;
mod bvh;
mod channel;
mod document;
mod materials;
mod meshes;
mod nodes;
mod targets;

pub use bvh::{bvh_times, to_bvh};
use document::Document;
use sinew_runtime::Pack;
use sinew_source::{Error, Result};

/// The skeleton, meshes and clips of `pack` as a binary glTF file.
///
/// Joint `n` is node `n`. An additive clip is written as it looks on the rest pose, and every clip
/// with the results of the drivers. Root motion goes back into the topmost joints.
///
/// # Errors
/// If the result would be larger than a GLB can be.
pub fn to_glb(pack: &Pack) -> Result<Vec<u8>> {
    to_glb_with_looks(pack, &crate::looks_of(pack)?)
}

/// As [`to_glb`], with the materials, textures and vertex colours of the `sources` that its meshes were
/// baked from. They have those if they were read with `looks` set.
///
/// # Errors
/// As [`to_glb`].
pub fn to_glb_with_looks(pack: &Pack, sources: &[sinew_source::Mesh]) -> Result<Vec<u8>> {
    let mut document = Document::new();
    let channels = nodes::write(pack, sources, &mut document)?;
    for clip in pack.clips() {
        animation::write(pack, clip, &channels, &mut document)
            .map_err(|error| error.at(format!("clip {:?}", clip.name())))?;
    }
    document.into_glb()
}

fn too_large() -> Error {
    Error::new("the result would be over the 4 GiB that a GLB can hold")
}
