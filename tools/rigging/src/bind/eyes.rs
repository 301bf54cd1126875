//! An eye joint turns its eyeball and nothing else. It lies nearer to the face than the head's bone does, so
//! heat would give it the face too.

use std::collections::BTreeMap;

use glam::DVec3;
use sinew_source::names::{CONTROLS, has_word};
use sinew_source::volume::Surface;
use sinew_source::{Influence, Skeleton};

const EYE: &[&str] = &["eye", "eyeball"];
/// With one of these words, a joint moves the skin around an eye, or only marks an end.
const AROUND: &[&str] = &["lid", "lids", "brow", "lash", "lashes", "corner", "end", "nub"];

/// The `wanted` joints that are named as eyes, and that have a parent to take the face.
pub(super) fn find(skeleton: &Skeleton, wanted: &[bool]) -> Vec<usize> {
    let is_eye = |&joint: &usize| {
        let named = |words: &[&str]| has_word(&skeleton.joints[joint].name, words);
        let has_parent: bool = skeleton.joints[joint].parent.is_some_and(|parent| wanted[parent]);
        wanted[joint] && has_parent && named(EYE) && !named(AROUND) && !named(CONTROLS)
    };
    (0..wanted.len()).filter(is_eye).collect()
}

/// Gives each eyeball wholly to its eye. An eyeball is a piece of the surface that lies nearer to the eye than the
/// eye's parent does, and that covers the eye as seen along some axis. So a flat iris counts, and an eyebrow doesn't.
pub(super) fn claim_eyeballs(
    weights: &mut [Vec<Influence>],
    eyes: &[usize],
    skeleton: &Skeleton,
    joint_positions: &[DVec3],
    surface: &Surface,
) {
    let mut pieces: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (point, &piece) in surface.piece_of.iter().enumerate() {
        pieces.entry(piece).or_default().push(point);
    }
    for piece in pieces.values() {
        let points = || piece.iter().map(|&point| surface.points[point]);
        let low: DVec3 = points().fold(DVec3::MAX, DVec3::min);
        let high: DVec3 = points().fold(DVec3::MIN, DVec3::max);
        let fit = |&eye: &usize| {
            let centre: DVec3 = joint_positions[eye];
            let to_parent: f64 = centre.distance(joint_positions[skeleton.joints[eye].parent?]);
            let furthest: f64 = points().map(|point| point.distance(centre)).fold(0.0, f64::max);
            let covered_axes: u32 = (low.cmplt(centre) & centre.cmplt(high)).bitmask().count_ones();
            (furthest < to_parent && covered_axes >= 2).then_some((furthest, eye))
        };
        if let Some((_, eye)) = eyes.iter().filter_map(fit).min_by(|a, b| a.0.total_cmp(&b.0)) {
            piece.iter().for_each(|&point| weights[point] = vec![Influence { joint: eye, weight: 1.0 }]);
        }
    }
}
