//! Materials and textures, which a pack has only if its bake asked for them. The runtime never reads them.

use bytemuck::{Pod, Zeroable};

use crate::section::{Record, Tag};

/// A byte of UTF-8 JSON that gives each mesh's materials as glTF writes them. `docs/pack-format.md` has its keys.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct MaterialByte(pub u8);

/// A byte of the image files and the vertex data that the JSON points into.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct TextureByte(pub u8);

impl Record for MaterialByte {
    const TAG: Tag = Tag(*b"TXMT");
    const REQUIRED: bool = false;
}

impl Record for TextureByte {
    const TAG: Tag = Tag(*b"TXIM");
    const REQUIRED: bool = false;
}
