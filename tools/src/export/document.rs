//! A glTF document and its one buffer.

use serde_json::{Value, json};

use super::too_large;
use crate::Result;

pub(super) struct Document {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Document {
    pub(super) fn new() -> Self {
        let generator: &str = concat!("Sinew ", env!("CARGO_PKG_VERSION"));
        Self { json: json!({"asset": {"version": "2.0", "generator": generator}}), buffer: Vec::new() }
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

    /// Adds an accessor whose elements are `width` floats.
    pub(super) fn floats(&mut self, values: &[f32], width: usize) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(values)});
        self.buffer.extend_from_slice(bytemuck::cast_slice(values));
        let shape: String = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        let view: usize = self.push("bufferViews", view);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": 5126, "count": values.len() / width, "type": shape}),
        )
    }

    /// The same for elements in rising order, with the bounds that times and positions must state.
    pub(super) fn bounded_floats(&mut self, values: &[f32], width: usize) -> usize {
        let index: usize = self.floats(values, width);
        self.json["accessors"][index]["min"] = values[..width].into();
        self.json["accessors"][index]["max"] = values[values.len() - width..].into();
        index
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
