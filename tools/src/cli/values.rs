//! Parsers for the numbers that options take.

use clap::builder::{PossibleValuesParser, TypedValueParser};

pub(super) fn finite(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or("it must be a number, such as 0.5")
}

pub(super) fn positive(text: &str) -> Result<f64, &'static str> {
    Some(finite(text)?).filter(|&number| number > 0.0).ok_or("it must be more than 0")
}

/// What goes with one of these words.
pub(super) fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(|word| {
        choices.iter().find(|it| it.0 == word).map(|it| it.1).ok_or("it is none of the choices")
    })
}
