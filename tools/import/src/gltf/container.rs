//! The GLB wrapper and the JSON inside it.

use serde::de::DeserializeOwned;

use super::schema::{Document, Versioned};
use sinew_source::{Error, Result};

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

pub(super) fn parse(json: &str) -> Result<Document> {
    let document: Result<Document> = from_json(json);
    // Version 1 has other shapes, and its version says more than the first of them that fails.
    let version: String = match &document {
        Ok(document) => document.asset.version.clone(),
        Err(error) => from_json::<Versioned>(json).map_err(|_| error.clone())?.asset.version,
    };
    if version.split('.').next() == Some("2") { document } else { Err(unsupported(&version)) }
}

pub(super) fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        let message: String = error.to_string();
        let cause: &str = message.rsplit_once(" at line ").map_or(&message, |(cause, _)| cause);
        let kind: &str = if error.is_eof() { "the file is cut short" } else { "not valid glTF" };
        Error::new(format!("{kind}: {cause}")).at(format!("line {}, column {}", error.line(), error.column()))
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
