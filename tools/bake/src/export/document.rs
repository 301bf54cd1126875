//! A glTF document and its one buffer.

use std::sync::Arc;

use bytemuck::Pod;
use serde_json::{Value, json};
use sinew_source::Result;
use sinew_source::look::Image;

use super::too_large;

pub(super) struct Document {
    pub json: Value,
    /// In the order of `images`.
    pub images: Vec<Arc<Image>>,
    buffer: Vec<u8>,
}

impl Document {
    pub(super) const UNSIGNED_SHORT: u32 = 5123;
    pub(super) const UNSIGNED_INT: u32 = 5125;
    const FLOAT: u32 = 5126;

    pub(super) fn new() -> Self {
        let generator: &str = concat!("Sinew ", env!("CARGO_PKG_VERSION"));
        Self {
            json: json!({"asset": {"version": "2.0", "generator": generator}}),
            images: Vec::new(),
            buffer: Vec::new(),
        }
    }

    /// Appends to a top-level array, which glTF doesn't allow to be empty, and returns the index.
    pub(super) fn push(&mut self, array: &str, item: Value) -> usize {
        if let Value::Array(items) = &mut self.json[array] {
            items.push(item);
            return items.len() - 1;
        }
        self.json[array] = json!([item]);
        0
    }

    /// As [`push`](Self::push), unless the array has such an item already.
    pub(super) fn push_once(&mut self, array: &str, item: Value) -> usize {
        let known =
            self.json.get(array).and_then(|items| items.as_array()?.iter().position(|other| *other == item));
        known.unwrap_or_else(|| self.push(array, item))
    }

    /// Adds a node that moves exactly as `parent` does.
    pub(super) fn push_child(&mut self, parent: usize) -> usize {
        let child: usize = self.push("nodes", json!({}));
        let children: &mut Value = &mut self.json["nodes"][parent]["children"];
        *children = children.as_array().into_iter().flatten().cloned().chain([child.into()]).collect();
        child
    }

    pub(super) fn push_skin(
        &mut self,
        joints: &[usize],
        binds: impl Iterator<Item = [[f32; 4]; 3]>,
    ) -> usize {
        let columns = binds.flat_map(|rows| glam::Mat4::from(sinew_runtime::Matrix3x4(rows)).to_cols_array());
        let matrices: usize = self.floats(&columns.collect::<Vec<f32>>(), 16);
        self.push("skins", json!({"joints": joints, "inverseBindMatrices": matrices}))
    }

    pub(super) fn view(&mut self, values: &[impl Pod]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(values)});
        self.buffer.extend_from_slice(bytemuck::cast_slice(values));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Adds an accessor whose elements are `width` components, and a multiple of four bytes.
    pub(super) fn accessor(&mut self, values: &[impl Pod], component: u32, width: usize) -> usize {
        let shape: String = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        let (view, count) = (self.view(values), values.len() / width);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": count, "type": shape}),
        )
    }

    pub(super) fn floats(&mut self, values: &[f32], width: usize) -> usize {
        self.accessor(values, Self::FLOAT, width)
    }

    /// With the bounds that times and positions must state.
    pub(super) fn bounded_floats(&mut self, values: &[f32], width: usize) -> usize {
        let index: usize = self.floats(values, width);
        self.bound(index, values, width)
    }

    /// Adds an accessor of `count` vectors, which are zero except at `indices`.
    pub(super) fn sparse_vectors(&mut self, count: usize, indices: &[u32], values: &[[f32; 3]]) -> usize {
        if values.len() == count {
            return self.bounded_floats(values.as_flattened(), 3);
        }
        let mut accessor = json!({"componentType": Self::FLOAT, "count": count, "type": "VEC3"});
        if !values.is_empty() {
            let indices = json!({"bufferView": self.view(indices), "componentType": Self::UNSIGNED_INT});
            accessor["sparse"] = json!({"count": values.len(), "indices": indices, "values": {"bufferView": self.view(values)}});
        }
        let index: usize = self.push("accessors", accessor);
        self.bound(index, &[values.as_flattened(), &[0.0; 3]].concat(), 3)
    }

    fn bound(&mut self, accessor: usize, values: &[f32], width: usize) -> usize {
        for (key, outer) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let of = |component: usize| values.iter().copied().skip(component).step_by(width).reduce(outer);
            self.json["accessors"][accessor][key] = (0..width).map(of).collect();
        }
        accessor
    }

    pub(super) fn into_glb(mut self) -> Result<Vec<u8>> {
        self.push("buffers", json!({"byteLength": self.buffer.len()}));
        let mut text: Vec<u8> = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |length: usize| u32::try_from(length).map(u32::to_le_bytes).map_err(|_| too_large());
        let total: usize = 12 + 8 + text.len() + 8 + self.buffer.len();
        let header = [*b"glTF", word(2)?, word(total)?, word(text.len())?, *b"JSON"];
        Ok([header.as_flattened(), &text, &word(self.buffer.len())?, b"BIN\0", &self.buffer].concat())
    }
}
