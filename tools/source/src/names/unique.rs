//! Names that don't repeat.

use std::collections::{HashMap, HashSet};

/// Gives every repeat of an earlier name the first free suffix of `_2`, `_3` and so on.
/// A name that occurs once never changes.
pub fn make_unique<'a>(names: impl IntoIterator<Item = &'a mut String>) {
    let mut taken: HashSet<String> = HashSet::new();
    let repeats: Vec<&mut String> =
        names.into_iter().filter(|name| !taken.insert((**name).clone())).collect();
    let mut last_suffix: HashMap<String, usize> = HashMap::new();
    for name in repeats {
        let suffix: &mut usize = last_suffix.entry(name.clone()).or_insert(1);
        *name = loop {
            *suffix += 1;
            let candidate: String = format!("{name}_{suffix}");
            if taken.insert(candidate.clone()) {
                break candidate;
            }
        };
    }
}
