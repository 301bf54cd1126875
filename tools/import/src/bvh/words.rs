//! Words and lines, whatever the spacing and the line ends.

use sinew_source::text::excerpt;
use sinew_source::{Error, Result};

#[derive(Clone)]
pub(super) struct Words<'a> {
    /// What is left of the current line.
    line: &'a str,
    /// The lines after it.
    rest: &'a str,
    line_number: usize,
}

impl<'a> Words<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        // Old tools end a file with a NUL or a Ctrl-Z.
        Self { line: "", rest: text.trim_end_matches(['\0', '\u{1a}']), line_number: 0 }
    }

    /// An error on the current line.
    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        self.locate(Error::new(cause))
    }

    pub(super) fn locate(&self, error: Error) -> Error {
        error.at(format!("line {}", self.line_number.max(1)))
    }

    /// What is left of the next line that isn't blank or a comment.
    pub(super) fn next_line(&mut self) -> Option<&'a str> {
        self.skip_blanks().then(|| std::mem::take(&mut self.line))
    }

    /// A brace or a colon is a word even where no space sets it apart.
    pub(super) fn next_word(&mut self) -> Option<&'a str> {
        self.skip_blanks().then(|| {
            let end: Option<usize> = self.line.find(|c: char| c.is_whitespace() || "{}:".contains(c));
            self.take(end.map_or(self.line.len(), |end| end.max(1)))
        })
    }

    /// The rest of this line, up to any opening brace.
    pub(super) fn name(&mut self) -> String {
        let end: usize = self.line.find('{').unwrap_or(self.line.len());
        self.take(end).split_whitespace().collect::<Vec<&str>>().join(" ")
    }

    /// Takes the next word if it is `keyword`, in any letter case.
    pub(super) fn accept(&mut self, keyword: &str) -> bool {
        let mut ahead: Self = self.clone();
        let found: bool = ahead.next_word().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        if found {
            *self = ahead;
        }
        found
    }

    pub(super) fn expect(&mut self, keyword: &str) -> Result<()> {
        self.parse(keyword, |word| word.eq_ignore_ascii_case(keyword).then_some(()))
    }

    /// The next word, which `convert` must recognize as `wanted`.
    pub(super) fn parse<T>(&mut self, wanted: &str, convert: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let word: Option<&str> = self.next_word();
        word.and_then(convert).ok_or_else(|| self.unexpected(wanted, word))
    }

    pub(super) fn unexpected(&self, wanted: &str, found: Option<&str>) -> Error {
        let Some(word) = found else {
            return self.error(format!("expected {wanted}, but the file ends"));
        };
        let error: Error = self.error(format!("expected {wanted}, but found {}", excerpt(word)));
        if word.contains(',') {
            error.with_help("numbers take a decimal point, and spaces separate them")
        } else {
            error
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, left) = self.line.split_at(length);
        self.line = left;
        taken
    }

    /// Returns whether anything is left.
    fn skip_blanks(&mut self) -> bool {
        loop {
            self.line = self.line.trim_start();
            if !(self.line.is_empty() || self.line.starts_with('#') || self.line.starts_with("//")) {
                return true;
            }
            if self.rest.is_empty() {
                return false;
            }
            let end: Option<usize> = self.rest.bytes().position(|byte| byte == b'\n' || byte == b'\r');
            let (line, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            self.line = line;
            self.rest = rest.strip_prefix("\r\n").or_else(|| rest.get(1..)).unwrap_or("");
            self.line_number += 1;
        }
    }
}
