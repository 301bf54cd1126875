//! A rig file's text, and errors that point into it.

use std::fmt::Display;
use std::ops::Range;
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Error;

/// The columns that an excerpt takes at most. A longer line is cut around the mistake.
const WIDTH: usize = 140;

pub(super) struct Text {
    pub path: Option<PathBuf>,
    pub text: String,
}

impl Text {
    /// An error that shows the line on which `span` starts, with the span underlined.
    pub fn error(&self, span: Range<usize>, cause: impl Display) -> Error {
        let (before, rest) = self.text.split_at(self.text.floor_char_boundary(span.start));
        let number: usize = 1 + before.matches('\n').count();
        let column: usize = before.rsplit('\n').next().unwrap_or_default().len();
        let line: &str = self.text[before.len() - column..].lines().next().unwrap_or_default();
        let end: usize = (column + rest.floor_char_boundary(span.len())).min(line.len());
        let marked = AnnotationKind::Primary.span(column.min(end)..end);
        let excerpt = Group::with_level(Level::ERROR)
            .element(Snippet::source(line).line_start(number).annotation(marked));
        let excerpt: String = Renderer::plain().term_width(WIDTH).render(&[excerpt]);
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
            error.with_help(
                "a backslash starts an escape in double quotes: write paths with /, or in single quotes",
            )
        } else {
            error
        }
    }
}
