//! Which names mean the same joint.

use std::collections::HashMap;

/// For each of `ours`, its match among `theirs`.
///
/// Equal names match first. The rest match if they differ only in namespace, letter case, punctuation, a
/// prefix that most names of their file share, or an exporter's numbering. An ambiguous name matches nothing.
pub fn match_names(ours: &[&str], theirs: &[&str]) -> Vec<Option<usize>> {
    let mut exact: Vec<Option<usize>> = vec![None; ours.len()];
    extend(&mut exact, ours, theirs);
    let mut best: Vec<Option<usize>> = exact.clone();
    let (our_forms, their_forms) = (forms(ours), forms(theirs));
    let their_spellings: Vec<Vec<&str>> = their_forms.iter().flat_map(|names| spellings(names)).collect();
    for ours in our_forms.iter().flat_map(|names| spellings(names)) {
        for theirs in &their_spellings {
            let mut matches: Vec<Option<usize>> = exact.clone();
            extend(&mut matches, &ours, theirs);
            if matches.iter().flatten().count() > best.iter().flatten().count() {
                best = matches;
            }
        }
    }
    // Some exporters number only the names that something else in the file has too.
    extend(&mut best, &Vec::from_iter(ours.iter().map(|name| unnumbered(name))), theirs);
    extend(&mut best, ours, &Vec::from_iter(theirs.iter().map(|name| unnumbered(name))));
    best
}

/// `Hips_01` and `Hips.001` become `Hips`.
fn unnumbered(name: &str) -> &str {
    let stem: &str = name.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.strip_suffix(['_', '.', ' ']).filter(|it| stem.len() < name.len() && !it.is_empty()).unwrap_or(name)
}

/// The essence of the names, and then without the numbers that most of them end in: one for each
/// exporter that they have passed through.
fn forms(names: &[&str]) -> Vec<Vec<String>> {
    let stripped =
        |names: &Vec<&'_ str>| 2 * names.iter().filter(|&&it| unnumbered(it) != it).count() > names.len();
    let all = std::iter::successors(Some(names.to_vec()), |names| {
        stripped(names).then(|| names.iter().map(|&name| unnumbered(name)).collect())
    });
    all.take(3).map(|names| names.into_iter().map(essence).collect()).collect()
}

/// Adds the pairs of equal names among those that are still free.
fn extend(matches: &mut [Option<usize>], ours: &[&str], theirs: &[&str]) {
    let mut their_taken: Vec<bool> = vec![false; theirs.len()];
    matches.iter().flatten().for_each(|&index| their_taken[index] = true);
    let mut bearers: HashMap<&str, [Vec<usize>; 2]> = HashMap::new();
    for index in (0..ours.len()).filter(|&index| matches[index].is_none()) {
        bearers.entry(ours[index]).or_default()[0].push(index);
    }
    for index in (0..theirs.len()).filter(|&index| !their_taken[index]) {
        bearers.entry(theirs[index]).or_default()[1].push(index);
    }
    for [ours, theirs] in bearers.values() {
        if let (&[ours], &[theirs]) = (&ours[..], &theirs[..]) {
            matches[ours] = Some(theirs);
        }
    }
}

/// `Armature|mixamorig:Left_Arm` becomes `leftarm`.
fn essence(name: &str) -> String {
    let bare: &str = name.rsplit([':', '|']).next().unwrap_or(name);
    bare.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The names as they are, then without each prefix that more than half of them have.
fn spellings(names: &[String]) -> Vec<Vec<&str>> {
    const LONGEST_PREFIX: usize = 32;
    let mut sorted: Vec<&str> = names.iter().map(String::as_str).collect();
    sorted.sort_unstable();
    // Whatever prefix a majority has, the middle name has too.
    let middle: &str = sorted.get(sorted.len() / 2).copied().unwrap_or_default();
    let prefixes = middle.char_indices().take(LONGEST_PREFIX).map(|(end, _)| &middle[..end]);
    let shared =
        |prefix: &&str| 2 * names.iter().filter(|name| name.starts_with(prefix)).count() > names.len();
    let without = |prefix: &str| {
        // What is left must be a name: `bone1` is not `joint1`.
        let stripped = names.iter().map(|name| {
            name.strip_prefix(prefix).filter(|rest| rest.starts_with(char::is_alphabetic)).unwrap_or(name)
        });
        stripped.collect()
    };
    prefixes.filter(shared).map(without).collect()
}
