//! Text as editors and exporters save it.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// How a file's bytes stand for text, where no byte order mark says so. The default is UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

/// From a label of the WHATWG Encoding Standard, such as `shift_jis`, `gbk` or `latin1`.
impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(Self).ok_or_else(|| {
            Error::new(format!("there is no encoding named {label:?}"))
                .with_help("there are utf-8, utf-16le, shift_jis, gbk, big5, euc-kr, windows-1252 and more")
        })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}

impl Encoding {
    /// What to do about a source whose text is in another encoding.
    pub const HELP: &str = "save it as UTF-8, or state its encoding: --encoding shift_jis, or in a rig file \
                            { path = \"walk.bvh\", encoding = \"shift_jis\" }";

    /// The text of `bytes`.
    ///
    /// # Errors
    /// If they aren't text in this encoding.
    pub fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>> {
        let (text, used, is_malformed) = self.0.decode(bytes);
        // Some tools pad the end of a file with NULs.
        let is_stray = |c: char| c == '\0' || is_malformed && c == char::REPLACEMENT_CHARACTER;
        let Some(at) = text.trim_end_matches('\0').find(is_stray) else { return Ok(text) };
        let error = Error::new(format!("the encoding of the text is not {}", used.name()));
        Err(error.at(format!("line {}", 1 + text[..at].matches('\n').count())).with_help("save it as UTF-8"))
    }

    /// `text` as Unicode, with the byte order mark that `model` has, if any.
    pub fn encode_as(text: &str, model: &[u8]) -> Vec<u8> {
        let (encoding, mark) = encoding_rs::Encoding::for_bom(model).unwrap_or((encoding_rs::UTF_8, 0));
        let units = |order: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(order));
        let body: Vec<u8> = match encoding.name() {
            "UTF-16LE" => units(u16::to_le_bytes),
            "UTF-16BE" => units(u16::to_be_bytes),
            _ => text.into(),
        };
        [&model[..mark], &body].concat()
    }

    /// The text of `bytes`, with U+FFFD for whatever isn't in this encoding.
    pub fn decode_lossy(self, bytes: &[u8]) -> Cow<'_, str> {
        self.0.decode(bytes).0
    }
}

/// The start of `text`, short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// `None` for NaN, an infinity, or what is no number.
pub fn finite_number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}
