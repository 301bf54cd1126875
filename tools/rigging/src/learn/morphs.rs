//! The morphs that best suit the weights which the networks give.
//!
//! A vertex takes those of its own region, and of any other that explains more of it. So both sides of a
//! border are fitted to the same weights, and no seam shows.

use std::collections::BTreeMap;

use glam::DVec3;
use rayon::prelude::*;

use super::algebra::{Matrix, energies, energy, least_squares, orthonormal, outside, side_by_side};
use super::examples::Examples;
use super::regions::{Region, by_vertex, explained};

/// A delta or a region that explains less than this share of the mean vertex's energy is left out.
const NEGLIGIBLE: f64 = 1e-3;

/// The vertices that a morph moves, in rising order, and by how much.
pub(super) type Deltas = Vec<(usize, DVec3)>;

/// For each region, a morph for each column of its `weights`.
pub(super) fn fit(examples: &Examples, regions: &[Region], weights: &[&Matrix]) -> Vec<Vec<Deltas>> {
    let total: f64 = regions.iter().map(|region| energy(&region.targets)).sum();
    let floor: f64 = NEGLIGIBLE * total / examples.vertex_count() as f64;
    let groups: Vec<(Vec<usize>, Vec<usize>)> = (0..regions.len())
        .into_par_iter()
        .flat_map_iter(|own| groups(examples, regions, weights, own, floor))
        .collect();
    let solve = |(sources, vertices): &(Vec<usize>, Vec<usize>)| {
        let features: Matrix =
            side_by_side(examples.count(), &Vec::from_iter(sources.iter().map(|&it| weights[it])));
        (least_squares(&features, &examples.gaps(vertices), 1e-3), energies(&features))
    };
    let mut morphs: Vec<Vec<Deltas>> =
        weights.iter().map(|weights| vec![Vec::new(); weights.ncols()]).collect();
    for ((sources, vertices), (mix, sizes)) in
        groups.iter().zip(groups.par_iter().map(solve).collect::<Vec<_>>())
    {
        let rows =
            sources.iter().flat_map(|&region| (0..weights[region].ncols()).map(move |morph| (region, morph)));
        for (row, (region, morph)) in rows.enumerate() {
            let delta = |at: usize| DVec3::from_array([0, 1, 2].map(|axis| mix[(row, 3 * at + axis)]));
            let deltas = vertices.iter().enumerate().map(|(at, &vertex)| (vertex, delta(at)));
            morphs[region][morph]
                .extend(deltas.filter(|(_, delta)| delta.length_squared() * sizes[row] > 0.25 * floor));
        }
    }
    morphs.iter_mut().flatten().for_each(|deltas| deltas.sort_by_key(|delta| delta.0));
    morphs
}

/// The vertices of one region, by the regions whose morphs they take.
fn groups(
    examples: &Examples,
    regions: &[Region],
    weights: &[&Matrix],
    own: usize,
    floor: f64,
) -> BTreeMap<Vec<usize>, Vec<usize>> {
    let vertices: &[usize] = &regions[own].vertices;
    let basis: Matrix = orthonormal(weights[own], 1e-9 * energy(weights[own]));
    let left: Matrix = outside(&basis, &examples.gaps(vertices));
    let (remaining, mut sources) = (by_vertex(&left), vec![vec![own]; vertices.len()]);
    for (other, region) in regions.iter().enumerate().filter(|&(other, _)| other != own) {
        if !vertices.iter().any(|&vertex| examples.may_depend(vertex, region.joint)) {
            continue;
        }
        let added: Matrix = orthonormal(&outside(&basis, weights[other]), 1e-6 * energy(weights[other]));
        let Some(spare) = examples.count().checked_sub(2 * (basis.ncols() + added.ncols())) else { continue };
        for (at, gain) in explained(&added, &left).into_iter().enumerate() {
            let by_chance: f64 = (remaining[at] - gain) * added.ncols() as f64 / (spare + 1) as f64;
            let helps: bool = gain > 3.0 * by_chance + floor * added.ncols() as f64;
            sources[at].extend((helps && examples.may_depend(vertices[at], region.joint)).then_some(other));
        }
    }
    let mut groups: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
    sources
        .into_iter()
        .zip(vertices)
        .for_each(|(sources, &vertex)| groups.entry(sources).or_default().push(vertex));
    groups.retain(|sources, _| sources.iter().any(|&region| weights[region].ncols() > 0));
    groups
}
