//! Errors and warnings that name the file, the place and the cause.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything that reads a user's input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Something wrong with an input that doesn't stop the work.
pub type Warning = Error;

/// Something wrong with an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The file at fault, if there is one.
    pub file: Option<PathBuf>,
    /// Where in it: a line, a byte, a JSON path or a clip.
    pub place: Option<String>,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Error {
    /// An error that has only its cause so far.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { file: None, place: None, cause: cause.to_string(), help: None }
    }

    /// Names the file, unless a deeper caller already has.
    #[must_use]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.file.get_or_insert_with(|| file.as_ref().to_owned());
        self
    }

    /// Names the place, in front of any narrower one.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.place = Some(match self.place {
            Some(narrower) => format!("{place}, {narrower}"),
            None => place.to_string(),
        });
        self
    }

    /// Says what to do about it.
    #[must_use]
    pub fn with_help(mut self, help: impl fmt::Display) -> Self {
        self.help = Some(help.to_string());
        self
    }

    /// Suggests the closest of `known`, if `word` looks like a slip for it.
    #[must_use]
    pub fn with_suggestion<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let word: String = word.to_lowercase();
        let closest = known
            .into_iter()
            .map(|name| (strsim::jaro_winkler(&word, &name.to_lowercase()), name))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        match closest {
            Some((likeness, name)) if likeness > 0.75 => self.with_help(format!("did you mean {name:?}?")),
            _ => self,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", one_line(&file.to_string_lossy()))?;
        }
        if let Some(place) = &self.place {
            write!(f, "{}: ", one_line(place))?;
        }
        f.write_str(&self.cause)?;
        if let Some(help) = &self.help {
            write!(f, "\n  help: {help}")?;
        }
        Ok(())
    }
}

/// A line break in a name could pass for the start of another message.
fn one_line(text: &str) -> String {
    text.replace('\n', "\\n").replace('\r', "\\r")
}

impl From<sinew_runtime::Error> for Error {
    fn from(error: sinew_runtime::Error) -> Self {
        Self::new(error)
    }
}

impl std::error::Error for Error {}
