//! Writes small glTF files.

use base64::Engine;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub bytes: Vec<u8>,
}

impl Gltf {
    pub fn new(nodes: Value) -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "nodes": nodes, "bufferViews": [], "accessors": [],
            "animations": [{"samplers": [], "channels": []}],
        });
        Self { json, bytes: Vec::new() }
    }

    /// One node, `A`, that moves from the origin to (2, 4, 6) in a second. Accessor 0 has the times.
    pub fn moving() -> Self {
        let mut file = Self::new(json!([{"name": "A"}]));
        file.animate(0, "translation", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 2.0, 4.0, 6.0]);
        file
    }

    /// Appends to the array at `pointer`, and returns the index.
    pub fn push(&mut self, pointer: &str, value: Value) -> usize {
        let array = self.json.pointer_mut(pointer).unwrap().as_array_mut().unwrap();
        array.push(value);
        array.len() - 1
    }

    pub fn view<T: bytemuck::Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(values)});
        self.bytes.extend(bytemuck::cast_slice(values));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.push("/bufferViews", view)
    }

    /// A buffer view whose `count` elements of `stride` bytes are in the meshopt data `packed`.
    pub fn meshopt_view(
        &mut self,
        packed: &[u8],
        [stride, count]: [usize; 2],
        mode: &str,
        filter: &str,
    ) -> usize {
        let view: usize = self.view(packed);
        let mut packing: Value = self.json["bufferViews"][view].take();
        (packing["byteStride"], packing["count"]) = (stride.into(), count.into());
        (packing["mode"], packing["filter"]) = (mode.into(), filter.into());
        let extensions = json!({"EXT_meshopt_compression": packing});
        self.json["bufferViews"][view] =
            json!({"buffer": 1, "byteLength": stride * count, "extensions": extensions});
        view
    }

    pub fn floats(&mut self, shape: &str, values: &[f32]) -> usize {
        let width: usize = if shape == "MAT4" { 16 } else { shape[3..].parse().unwrap_or(1) };
        let view: usize = self.view(values);
        self.push(
            "/accessors",
            json!({"bufferView": view, "componentType": 5126, "count": values.len() / width, "type": shape}),
        )
    }

    pub fn channel(
        &mut self,
        target: Value,
        interpolation: &str,
        times: &[f32],
        shape: &str,
        values: &[f32],
    ) {
        let (input, output) = (self.floats("SCALAR", times), self.floats(shape, values));
        let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
        let sampler: usize = self.push("/animations/0/samplers", sampler);
        self.push("/animations/0/channels", json!({"sampler": sampler, "target": target}));
    }

    pub fn animate(&mut self, node: usize, path: &str, interpolation: &str, times: &[f32], values: &[f32]) {
        let shape: &str = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        self.channel(json!({"node": node, "path": path}), interpolation, times, shape, values);
    }

    /// Gives `node` a mesh of one triangle, and returns its primitive.
    pub fn triangle(&mut self, node: usize) -> &mut Value {
        let positions: usize = self.floats("VEC3", &[0.013, 0.021, 0.0, 0.317, 0.0, 0.0, 0.0, 0.293, 0.051]);
        self.json["meshes"] = json!([{"primitives": [{"attributes": {"POSITION": positions}}]}]);
        self.json["nodes"][node]["mesh"] = json!(0);
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// The JSON, with its buffer at `uri`.
    pub fn with_uri(&self, uri: &str) -> String {
        let mut json: Value = self.json.clone();
        json["buffers"] = json!([{"uri": uri, "byteLength": self.bytes.len()}]);
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn text(&self) -> String {
        let data: String = base64::engine::general_purpose::STANDARD.encode(&self.bytes);
        self.with_uri(&format!("data:application/octet-stream;base64,{data}"))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json: Value = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bytes.len()}]);
        let mut text: Vec<u8> = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [total, of_text, of_bytes] = [28 + text.len() + self.bytes.len(), text.len(), self.bytes.len()]
            .map(|length| (length as u32).to_le_bytes());
        [&b"glTF\x02\0\0\0"[..], &total, &of_text, b"JSON", &text, &of_bytes, b"BIN\0", &self.bytes].concat()
    }
}
