//! A rig file's text, and errors that point into it.

use std::fmt::Display;
use std::ops::Range;
use std::path::PathBuf;

use crate::Error;

/// The most characters of a line that are shown on either side of a mistake.
const CONTEXT: usize = 60;

pub(super) struct Text {
    pub path: Option<PathBuf>,
    pub text: String,
}

impl Text {
    /// An error that shows the line on which `span` starts, with the span underlined.
    pub fn error(&self, span: Range<usize>, cause: impl Display) -> Error {
        let text: &str = &self.text;
        let (before, rest) = text.split_at(text.floor_char_boundary(span.start));
        let number: usize = 1 + before.matches('\n').count();
        let before: Vec<char> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
        let rest: &str = rest.lines().next().unwrap_or_default();
        let marked: usize = rest[..rest.floor_char_boundary(span.len())].chars().count().clamp(1, CONTEXT);

        let shown: &[char] = &before[before.len().saturating_sub(CONTEXT)..];
        let line: String = shown.iter().copied().chain(rest.chars().take(marked + CONTEXT)).collect();
        let line: String = line.replace(char::is_control, " ");
        let (margin, indent) = (" ".repeat(number.to_string().len()), " ".repeat(shown.len()));
        let excerpt =
            format!("  {number} | {}\n  {margin} | {indent}{}", line.trim_end(), "^".repeat(marked));
        let mut error = Error::new(format!("{cause}\n{excerpt}")).at(format!("line {number}"));
        error.file.clone_from(&self.path);
        error
    }

    /// A mistake in the TOML itself, with help for those that people make most.
    pub fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let span: Range<usize> = error.span().unwrap_or_default();
        let start: usize =
            self.text[..self.text.floor_char_boundary(span.start)].rfind('\n').map_or(0, |end| end + 1);
        let line: &str = self.text[start..].lines().next().unwrap_or_default();
        let error = self.error(span, error.message().trim());
        if line.contains(['“', '”', '‘', '’']) {
            error.with_help("use straight quotes, as in \"walk\"")
        } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
            error.with_help("this line has an unusual space, such as a no-break space: type it again")
        } else if line.contains('\\') {
            error.with_help("write paths with /, which works on every system")
        } else {
            error
        }
    }
}
