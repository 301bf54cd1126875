//! Finds a cloth's threads among its triangles, which needn't form a grid.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::{Link, Weave};

/// Two neighbours of a point lie on one thread if the cosine between them is below this.
const STRAIGHT: f64 = -0.6;

fn ordered(a: usize, b: usize) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

/// Two triangles are a quad if the edge that they share is the longest of both.
pub(super) fn links(places: &[DVec3], triangles: &[[usize; 3]], weave: &Weave) -> Vec<Link> {
    let length = |a: usize, b: usize| places[a].distance_squared(places[b]);
    // For each edge, the corners that face it, and whether it is their triangle's longest.
    let mut edges: BTreeMap<[usize; 2], Vec<(usize, bool)>> = BTreeMap::new();
    for &[a, b, c] in triangles {
        for [a, b, c] in [[a, b, c], [b, c, a], [c, a, b]] {
            let is_longest: bool = length(a, b) > length(b, c).max(length(c, a));
            edges.entry(ordered(a, b)).or_default().push((c, is_longest));
        }
    }
    let (mut structural, mut shear) = (Vec::new(), Vec::new());
    let mut neighbours: Vec<Vec<usize>> = vec![Vec::new(); places.len()];
    for (&[a, b], facing) in &edges {
        if let [(c, true), (d, true)] = facing[..] {
            shear.extend([[a, b], ordered(c, d)]);
        } else {
            structural.push([a, b]);
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
    }
    let mut bend: Vec<[usize; 2]> = Vec::new();
    for (&middle, around) in places.iter().zip(&neighbours) {
        let cosine =
            |a: usize, b: usize| (places[a] - middle).normalize().dot((places[b] - middle).normalize());
        for &from in around {
            let opposite = around.iter().min_by(|&&a, &&b| cosine(from, a).total_cmp(&cosine(from, b)));
            bend.extend(opposite.filter(|&&to| cosine(from, to) < STRAIGHT).map(|&to| ordered(from, to)));
        }
    }
    let mut seen: BTreeSet<[usize; 2]> = BTreeSet::new();
    let kinds = [(structural, weave.structural), (shear, weave.shear), (bend, weave.bend)];
    let all = kinds.into_iter().flat_map(|(pairs, spring)| {
        pairs.into_iter().map(move |points| Link { points, length: None, spring })
    });
    all.filter(|link| seen.insert(link.points) && link.spring.stiffness > 0.0).collect()
}
