//! Which curve of the source drives each of the target's.

use std::collections::HashMap;

use sinew_source::names::side_of;
use sinew_source::{Curve, Skeleton};

/// Equal names match. So do morph targets of any mesh, whatever their case, punctuation and prefix,
/// so that one smile drives both a head and its teeth.
pub(super) fn match_curves(
    source: &Skeleton,
    target: &Skeleton,
    given: &[(usize, Option<usize>)],
) -> Vec<Option<usize>> {
    let sources = || source.curves.iter().enumerate().rev();
    let by_name: HashMap<&str, usize> = sources().map(|(index, curve)| (&*curve.name, index)).collect();
    let by_shape: HashMap<String, usize> =
        sources().filter_map(|(index, it)| Some((shape_name(it)?, index))).collect();
    let find =
        |curve: &Curve| by_name.get(&*curve.name).or_else(|| by_shape.get(&shape_name(curve)?)).copied();
    let mut matches: Vec<Option<usize>> = target.curves.iter().map(find).collect();
    given.iter().for_each(|&(curve, from)| matches[curve] = from);
    matches
}

/// `Head.blendShape1.Eye_Blink` gives `eyeblink`. A mere number is no name.
fn shape_name(curve: &Curve) -> Option<String> {
    let own: &str = curve.name.strip_prefix(&curve.morph.as_ref()?.node)?.trim_start_matches('.');
    // A dot may also come before a side or a number, as in `blink.L`.
    let bare: &str = own
        .split_once('.')
        .map(|(_, rest)| rest)
        .filter(|rest| rest.len() > 3 && side_of(rest).is_none())
        .unwrap_or(own);
    let name: String = bare.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    name.contains(char::is_alphabetic).then_some(name)
}
