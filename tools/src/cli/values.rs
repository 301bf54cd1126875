//! Parsers for the numbers that options take.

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
