//! The values of a rig file. Each knows where it was written, so that any step can blame it.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use toml::Spanned;
use toml::de::DeValue;

use super::text::Text;
use crate::source::text::Encoding;
use crate::{Error, Result, source};

/// A value, or the key of one.
#[derive(Clone)]
pub(crate) struct Value {
    text: Arc<Text>,
    span: Range<usize>,
    kind: Kind,
}

#[derive(Clone)]
pub(crate) enum Kind {
    String(String),
    Number(f64),
    Bool(bool),
    List(Vec<Value>),
    /// Keys and their values, in the order of the file.
    Table(Vec<(Value, Value)>),
    Date,
}

impl Value {
    /// The table that is the whole file.
    pub(super) fn load(path: &Path) -> Result<Self> {
        let bytes = source::file::read_plain_file(path)
            .map_err(|cause| Error::new(format!("can't read it: {cause}")).in_file(path))?;
        Self::parse(&Encoding::default().decode(&bytes).map_err(|error| error.in_file(path))?, Some(path))
    }

    pub(crate) fn parse(text: &str, path: Option<&Path>) -> Result<Self> {
        // TOML takes LF and CRLF, but not the lone CR of old Macs.
        let text: String = text.replace("\r\n", "\n").replace('\r', "\n");
        let text = Arc::new(Text { path: path.map(Into::into), text });
        let table = toml::de::DeTable::parse(&text.text).map_err(|error| text.syntax_error(&error))?;
        Ok(Self::new(&text, &Spanned::new(0..0, DeValue::Table(table.into_inner()))))
    }

    fn new(text: &Arc<Text>, value: &Spanned<DeValue>) -> Self {
        let at = |span: Range<usize>, kind: Kind| Self { text: Arc::clone(text), span, kind };
        let kind = match value.get_ref() {
            DeValue::String(string) => Kind::String(string.to_string()),
            DeValue::Integer(it) => {
                Kind::Number(i128::from_str_radix(it.as_str(), it.radix()).map_or(f64::NAN, |it| it as f64))
            }
            DeValue::Float(number) => Kind::Number(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(truth) => Kind::Bool(*truth),
            DeValue::Datetime(_) => Kind::Date,
            DeValue::Array(items) => Kind::List(items.iter().map(|item| Self::new(text, item)).collect()),
            DeValue::Table(table) => {
                let entries = table.iter().map(|(key, value)| {
                    (at(key.span(), Kind::String(key.get_ref().to_string())), Self::new(text, value))
                });
                let mut entries: Vec<(Self, Self)> = entries.collect();
                entries.sort_by_key(|(key, _)| key.span.start);
                Kind::Table(entries)
            }
        };
        at(value.span(), kind)
    }

    /// Its bytes in the text, in which each line ends in one byte.
    pub(super) fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.kind
    }

    /// An error, or a warning, that shows this value's line.
    pub(crate) fn error(&self, cause: impl Display) -> Error {
        self.text.error(self.span.clone(), cause)
    }

    /// The same for some bytes of a string. If it has escapes, all of it is marked.
    pub(crate) fn error_within(&self, bytes: Range<usize>, cause: impl Display) -> Error {
        let written: Option<&str> = self.text.text.get(self.span.clone());
        match written.zip(self.str().ok()).and_then(|(written, string)| written.find(string)) {
            Some(at) => {
                self.text.error(self.span.start + at + bytes.start..self.span.start + at + bytes.end, cause)
            }
            None => self.error(cause),
        }
    }

    /// Lays an error of some later step at this value's door.
    pub(crate) fn blame(&self, error: Error) -> Error {
        let Error { place, cause, help, .. } = error;
        Error { help, ..self.error(place.map_or_else(|| cause.clone(), |place| format!("{place}: {cause}"))) }
    }

    /// An error that says what should have stood here.
    pub(crate) fn expected(&self, what: impl Display) -> Error {
        let found: String = match &self.kind {
            Kind::String(string) => format!("the text {string:?}"),
            Kind::Number(number) => number.to_string(),
            Kind::Bool(truth) => truth.to_string(),
            Kind::List(items) => format!("a list of {}", items.len()),
            Kind::Table(_) => "a table".into(),
            Kind::Date => "a date".into(),
        };
        self.error(format!("expected {what}, but found {found}"))
    }

    pub(crate) fn str(&self) -> Result<&str> {
        if let Kind::String(string) = &self.kind { Ok(string) } else { Err(self.expected("text in quotes")) }
    }

    /// Text that names a file. In `"clips\run.bvh"` TOML reads `\r` as a control character, which no
    /// name has, so the backslashes of such a string are taken as they were typed.
    pub(crate) fn path(&self) -> Result<&str> {
        let (read, typed) = (self.str()?, &self.text.text[self.span.clone()]);
        Ok(if read.contains(char::is_control) { typed.trim_matches('"') } else { read })
    }

    pub(crate) fn bool(&self) -> Result<bool> {
        if let Kind::Bool(truth) = self.kind { Ok(truth) } else { Err(self.expected("true or false")) }
    }

    /// Whole or not, but finite even as an `f32`.
    pub(crate) fn number(&self) -> Result<f64> {
        self.number_that("a number", |_| true)
    }

    pub(crate) fn positive(&self) -> Result<f64> {
        self.number_that("a number above 0", |number| number > 0.0)
    }

    pub(crate) fn not_negative(&self) -> Result<f64> {
        self.number_that("a number, 0 or more", |number| number >= 0.0)
    }

    pub(crate) fn fraction(&self) -> Result<f64> {
        self.number_that("a number from 0 to 1", |number| (0.0..=1.0).contains(&number))
    }

    pub(crate) fn count(&self) -> Result<usize> {
        let is_count = |number: f64| f64::from(number as u32) == number;
        Ok(self.number_that("a whole number, 0 or more", is_count)? as usize)
    }

    /// Written in degrees, and given in radians.
    pub(crate) fn degrees(&self) -> Result<f64> {
        Ok(self.number_that("an angle in degrees", |_| true)?.to_radians())
    }

    pub(crate) fn number_that(&self, what: &str, holds: impl Fn(f64) -> bool) -> Result<f64> {
        match self.kind {
            Kind::Number(number) if (number as f32).is_finite() && holds(number) => Ok(number),
            _ => Err(self.expected(what)),
        }
    }

    pub(crate) fn numbers<const N: usize>(&self) -> Result<[f64; N]> {
        let wrong = || self.expected(format!("a list of {N} numbers"));
        let Kind::List(items) = &self.kind else { return Err(wrong()) };
        items.iter().map(Self::number).collect::<Result<Vec<f64>>>()?.try_into().map_err(|_| wrong())
    }

    pub(crate) fn vec3(&self) -> Result<DVec3> {
        self.numbers().map(DVec3::from_array)
    }

    /// A lone value is a list of one.
    pub(crate) fn list(&self) -> &[Self] {
        if let Kind::List(items) = &self.kind { items } else { std::slice::from_ref(self) }
    }

    /// What goes with the one of these words that this is.
    pub(crate) fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let word: &str = if let Kind::String(word) = &self.kind { word } else { "" };
        choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1).ok_or_else(|| {
            let words: Vec<String> = choices.iter().map(|choice| format!("{:?}", choice.0)).collect();
            self.expected(words.join(" or ")).with_suggestion(word, choices.iter().map(|choice| choice.0))
        })
    }

    /// The keys and values of a table whose keys are the user's own names.
    pub(crate) fn entries(&self) -> Result<&[(Self, Self)]> {
        if let Kind::Table(entries) = &self.kind { Ok(entries) } else { Err(self.expected("a table")) }
    }
}
