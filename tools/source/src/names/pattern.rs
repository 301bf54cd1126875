//! Choosing names by a pattern such as `Run*`.

use glob::{MatchOptions, Pattern};

use crate::{Error, Result};

/// Whether `name` has a wildcard.
pub fn is_pattern(name: &str) -> bool {
    name.contains(['*', '?', '['])
}

/// `*` stands for any characters, `?` for one, and `[abc]` for one of those listed.
#[derive(Clone, Debug)]
pub struct NamePattern(Pattern);

impl NamePattern {
    /// # Errors
    /// If a bracket isn't closed, or stars are misplaced.
    pub fn new(text: &str) -> Result<Self> {
        let malformed = |why: &str| Error::new(format!("this pattern is malformed: {why}"));
        Pattern::new(text).map(Self).map_err(|error| malformed(error.msg))
    }

    /// Whether all of `name` fits, in its letter case.
    pub fn matches(&self, name: &str) -> bool {
        self.0.matches(name)
    }

    /// The same for a file's name, in any letter case. A wildcard doesn't find a hidden file.
    pub fn matches_file(&self, name: &str) -> bool {
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let lowered = Pattern::new(&self.0.as_str().to_lowercase());
        lowered.is_ok_and(|pattern| pattern.matches_with(&name.to_lowercase(), options))
    }
}

/// The places among `names` of those equal to `wanted`, or else of all that it matches as a pattern.
/// So `Run[1]` means the clip of that name where there is one, and `Run1` only where there isn't.
///
/// # Errors
/// If it finds no `what`, such as "clip", or is a malformed pattern.
pub fn select(wanted: &str, what: &str, names: &[&str]) -> Result<Vec<usize>> {
    let is_plain: bool = !is_pattern(wanted) || names.contains(&wanted);
    let pattern: Option<NamePattern> = (!is_plain).then(|| NamePattern::new(wanted)).transpose()?;
    let fits = |name: &str| pattern.as_ref().map_or(name == wanted, |pattern| pattern.matches(name));
    let found: Vec<usize> = (0..names.len()).filter(|&place| fits(names[place])).collect();
    if found.is_empty() {
        let error = Error::new(format!("no {what} matches {wanted:?}"));
        return Err(error.with_suggestion(wanted, names.iter().copied()));
    }
    Ok(found)
}
