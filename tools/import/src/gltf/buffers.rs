//! Buffers and their views, loaded when first needed.

use std::collections::HashMap;
use std::ops::{Deref, Range};
use std::rc::Rc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use sinew_source::text::excerpt;
use sinew_source::{Error, Result};

use super::schema::{BufferView, Document};
use super::{entry, meshopt};
use crate::Context;

/// A document with the means to read its data.
pub(super) struct Reader<'a, 'c> {
    pub document: &'a Document,
    /// All of its JSON.
    pub tree: &'a serde_json::Value,
    pub context: &'a mut Context<'c>,
    binary_chunk: Option<&'a [u8]>,
    buffers: HashMap<usize, Rc<Vec<u8>>>,
    views: HashMap<usize, View>,
}

/// Bytes that are known to lie inside their buffer.
#[derive(Clone)]
pub(super) struct View {
    buffer: Rc<Vec<u8>>,
    range: Range<usize>,
    pub stride: Option<usize>,
}

impl View {
    pub(super) fn whole(bytes: Vec<u8>, stride: Option<usize>) -> Self {
        Self { range: 0..bytes.len(), buffer: Rc::new(bytes), stride }
    }
}

impl Deref for View {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

impl<'a, 'c> Reader<'a, 'c> {
    pub(super) fn new(
        document: &'a Document,
        tree: &'a serde_json::Value,
        binary_chunk: Option<&'a [u8]>,
        context: &'a mut Context<'c>,
    ) -> Self {
        Self { document, tree, context, binary_chunk, buffers: HashMap::new(), views: HashMap::new() }
    }

    pub(super) fn view(&mut self, index: usize) -> Result<View> {
        if !self.views.contains_key(&index) {
            let view: &BufferView = entry(&self.document.buffer_views, index, "bufferViews")?;
            let view: View =
                self.load_view(view).map_err(|error| error.at(format!("bufferViews[{index}]")))?;
            self.views.insert(index, view);
        }
        Ok(self.views[&index].clone())
    }

    fn load_view(&mut self, view: &BufferView) -> Result<View> {
        let stride: Option<usize> = view.byte_stride.filter(|&stride| stride != 0);
        let Some(packing) = &view.extensions.meshopt else {
            return Ok(View { stride, ..self.slice(view.buffer, view.byte_offset, view.byte_length)? });
        };
        let packed: View = self.slice(packing.buffer, packing.byte_offset, packing.byte_length)?;
        self.context.budget.spend::<u8>(packing.count.saturating_mul(packing.byte_stride))?;
        let bytes: Vec<u8> = meshopt::decode(&packed, packing)?;
        Ok(View::whole(bytes, stride))
    }

    fn slice(&mut self, index: usize, offset: usize, length: usize) -> Result<View> {
        if !self.buffers.contains_key(&index) {
            let uri: Option<&str> = entry(&self.document.buffers, index, "buffers")?.uri.as_deref();
            let bytes =
                self.load_buffer(index, uri).map_err(|error| error.at(format!("buffers[{index}]")))?;
            self.buffers.insert(index, bytes);
        }
        let buffer: Rc<Vec<u8>> = Rc::clone(&self.buffers[&index]);
        let end: usize = offset.saturating_add(length);
        if end > buffer.len() {
            let name: String = match &self.document.buffers[index].uri {
                Some(uri) => format!("buffers[{index}] ({})", excerpt(uri)),
                None => format!("buffers[{index}]"),
            };
            return Err(Error::new(format!("it ends at byte {end}, but {name} has only {}", buffer.len())));
        }
        Ok(View { buffer, range: offset..end, stride: None })
    }

    fn load_buffer(&mut self, index: usize, uri: Option<&str>) -> Result<Rc<Vec<u8>>> {
        let Some(uri) = uri else {
            let chunk: Option<&[u8]> = self.binary_chunk.filter(|_| index == 0);
            return Ok(Rc::new(
                chunk.ok_or_else(|| Error::new("it has no uri and no binary chunk"))?.to_vec(),
            ));
        };
        self.load_uri(uri)
    }

    pub(super) fn load_uri(&mut self, uri: &str) -> Result<Rc<Vec<u8>>> {
        match scheme(uri) {
            Some(scheme) if scheme.eq_ignore_ascii_case("data") => decode_data_uri(uri).map(Rc::new),
            None => {
                let name: String = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
                if name.starts_with("//") {
                    return Err(remote(uri));
                }
                self.context.files.read_beside(&name, &mut self.context.budget)
            }
            Some(_) => Err(remote(uri)),
        }
    }
}

fn remote(uri: &str) -> Error {
    Error::new(format!("{} is a URL, and those are never fetched", excerpt(uri)))
        .with_help("put the file beside the source, and name it by a relative path")
}

/// One letter is a drive, not a scheme.
fn scheme(uri: &str) -> Option<&str> {
    let (scheme, _) = uri.split_once(':')?;
    (scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c)))
        .then_some(scheme)
}

fn decode_data_uri(uri: &str) -> Result<Vec<u8>> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_padding_mode(DecodePaddingMode::Indifferent)
            .with_decode_allow_trailing_bits(true),
    );
    let (header, payload) = uri.split_once(',').ok_or_else(|| Error::new("the data URI has no comma"))?;
    let mut bytes: Vec<u8> = percent_decode_str(payload).collect();
    if !header.to_ascii_lowercase().ends_with(";base64") {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    BASE64.decode(bytes).map_err(|cause| Error::new(format!("the data URI is not valid base64: {cause}")))
}
