//! What names mean: their words, sides and body parts, patterns over them, and which are the same.

mod body;
mod matching;
mod pattern;
mod unique;
mod words;

pub use body::{Name, Word};
pub use matching::match_names;
pub use pattern::{NamePattern, is_pattern, select};
pub use unique::make_unique;
pub(crate) use words::opposite_guesses;
pub use words::{CONTROLS, has_word, opposite_name, pieces, side_of};
