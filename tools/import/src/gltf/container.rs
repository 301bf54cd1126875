//! The GLB wrapper and the JSON inside it.

use serde::de::DeserializeOwned;
use serde_json::Value;
use sinew_source::{Error, Result, Warning};

use super::schema::Document;

const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// The JSON, and the binary chunk if there is one.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let version: usize = word(bytes, 4)?;
    if version != 2 {
        return Err(unsupported(&version.to_string()));
    }
    let bytes: &[u8] = span(bytes, 0, word(bytes, 8)?)?;
    let (mut json, mut binary) = (None, None);
    let mut offset: usize = HEADER_BYTES;
    while offset < bytes.len() {
        let chunk: &[u8] = span(bytes, offset + CHUNK_HEADER_BYTES, word(bytes, offset)?)?;
        match span(bytes, offset + 4, 4)? {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        offset += CHUNK_HEADER_BYTES + chunk.len();
    }
    Ok((json.ok_or_else(|| Error::new("the GLB has no JSON chunk"))?, binary))
}

pub(super) fn parse_json(json: &str) -> Result<Value> {
    let mut tree: Value = serde_json::from_str(json).map_err(|error| {
        let message: String = error.to_string();
        let cause: &str = message.rsplit_once(" at line ").map_or(&message, |(cause, _)| cause);
        let kind: &str = if error.is_eof() { "the file is cut short" } else { "not valid glTF" };
        Error::new(format!("{kind}: {cause}")).at(format!("line {}, column {}", error.line(), error.column()))
    })?;
    tidy(&mut tree);
    Ok(tree)
}

/// glTF lets an integer be written as `2.0` or `2e0`, and some exporters write `null` for what is absent.
fn tidy(value: &mut Value) {
    match value {
        Value::Number(number) => {
            let whole = number.as_f64().filter(|it| number.is_f64() && it.fract() == 0.0 && it.abs() < 9e15);
            whole.into_iter().for_each(|whole| *number = (whole as i64).into());
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(tidy);
        }
        _ => {}
    }
}

pub(super) fn document(tree: &Value) -> Result<Document> {
    // Version 1 has other shapes, and its version says more than the first of them that fails.
    if let Some(version) = tree["asset"]["version"].as_str().filter(|it| it.split('.').next() != Some("2")) {
        return Err(unsupported(version));
    }
    if let Some(needed) = tree["asset"]["minVersion"].as_str().filter(|&it| it != "2.0") {
        return Err(unsupported(needed).at("asset.minVersion"));
    }
    typed(tree)
}

/// An error names the path to the value at fault.
pub(super) fn typed<T: DeserializeOwned>(tree: &Value) -> Result<T> {
    serde_path_to_error::deserialize(tree).map_err(|error| {
        let invalid = Error::new(format!("not valid glTF: {}", error.inner()));
        if error.path().iter().len() == 0 { invalid } else { invalid.at(error.path()) }
    })
}

/// The required extensions that are neither read nor only about how surfaces are lit.
pub(super) fn unknown_extensions(document: &Document) -> impl Iterator<Item = Warning> {
    #[rustfmt::skip]
    const KNOWN: &[&str] = &[
        "KHR_animation_pointer", "KHR_draco_mesh_compression", "KHR_mesh_quantization", "KHR_node_visibility",
        "EXT_meshopt_compression", "KHR_meshopt_compression", "VRMC_vrm", "VRMC_springBone", "VRMC_materials_",
        "KHR_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_", "KHR_lights_", "EXT_lights_", "KHR_xmp",
    ];
    let is_unknown = |name: &&String| *name != "VRM" && !KNOWN.iter().any(|known| name.starts_with(known));
    document.extensions_required.iter().filter(is_unknown).map(|name| {
        Warning::new(format!(
            "it requires {name:?}, which is not supported, so what that extension holds is left out"
        ))
    })
}

fn unsupported(version: &str) -> Error {
    Error::new(format!("glTF version {version} is not supported")).with_help("export it as glTF 2.0")
}

fn span(bytes: &[u8], start: usize, length: usize) -> Result<&[u8]> {
    bytes.get(start..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
        Error::new(format!(
            "the file is cut short: {length} bytes should follow, but it ends at {}",
            bytes.len()
        ))
        .at(format!("byte {start}"))
    })
}

fn word(bytes: &[u8], start: usize) -> Result<usize> {
    Ok(span(bytes, start, 4)?.iter().rev().fold(0, |word, &byte| word << 8 | usize::from(byte)))
}
