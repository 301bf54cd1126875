//! Changing numbers in a rig file, as the viewer does, without touching any other byte.

mod colliders;
mod events;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use events::EventMove;

use super::Value;
use crate::source::file::read_plain_file;
use crate::source::text::Encoding;
use crate::{Error, Result};

/// A rig file as it was when it was read, or as an edit would leave it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RigText {
    path: PathBuf,
    bytes: Vec<u8>,
}

/// New text for a span of the parsed text.
type Splice = (Range<usize>, String);

impl RigText {
    /// # Errors
    /// If it can't be read.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_plain_file(path)
            .map_err(|cause| Error::new(format!("can't read it: {cause}")).in_file(path))?;
        Ok(Self { path: path.into(), bytes })
    }

    /// Replaces the file in one step, provided that it still holds `old`.
    ///
    /// # Errors
    /// If someone else has changed it, or it can't be written. It is then left as it is.
    pub fn save_over(&self, old: &Self) -> Result<()> {
        if Self::read(&self.path)? != *old {
            return Err(
                Error::new("it has been edited meanwhile, so this change wasn't saved").in_file(&self.path)
            );
        }
        if std::fs::metadata(&self.path).is_ok_and(|file| file.permissions().readonly()) {
            return Err(Error::new("it is read-only, so this change wasn't saved").in_file(&self.path));
        }
        crate::save(&self.path, &self.bytes, &[] as &[&Path])
    }

    fn text(&self) -> Result<String> {
        Ok(Encoding::default().decode(&self.bytes).map_err(|error| error.in_file(&self.path))?.into())
    }

    fn parse(&self) -> Result<Value> {
        Value::parse(&self.text()?, Some(&self.path))
    }

    /// The same file with `splices`, which rise, in its own encoding and with its own ends of lines.
    fn spliced(&self, splices: &[Splice]) -> Result<Self> {
        let old: String = self.text()?;
        // Parsing counts CRLF as one byte.
        let places = (0..=old.len()).filter(|&at| {
            !(old.as_bytes()[..at].ends_with(b"\r") && old.as_bytes()[at..].starts_with(b"\n"))
        });
        let places: Vec<usize> = places.collect();
        let newline: &str = ["\r\n", "\r"].into_iter().find(|it| old.contains(it)).unwrap_or("\n");
        let mut text: String = old.clone();
        for (span, new) in splices.iter().rev() {
            text.replace_range(places[span.start]..places[span.end], &new.replace('\n', newline));
        }
        Ok(Self { path: self.path.clone(), bytes: Encoding::encode_as(&text, &self.bytes) })
    }
}

/// The value of `key` in a table, with the key itself.
fn entry<'v>(table: &'v Value, key: &str) -> Option<&'v (Value, Value)> {
    table.entries().ok()?.iter().find(|(own, _)| own.str() == Ok(key))
}

/// With at most `decimals`, and no zeros at its end.
fn number(value: f64, decimals: i32) -> String {
    ((value * 10f64.powi(decimals)).round() / 10f64.powi(decimals) + 0.0).to_string()
}
