//! Splits the vertices by the joint that explains most of their gap, and finds what else each part depends on.
//!
//! One network for a whole body needs examples of every pair of joints. One for each part needs only those of
//! a few neighbours (as in Bailey et al., "Fast and Deep Deformation Approximations", 2018).

use rayon::prelude::*;
use sinew_source::random::Random;

use super::algebra::{self, Matrix, build, dots, energies, energy, orthonormal, outside, side_by_side};
use super::examples::Examples;

/// The most joints that one network reads.
const MOST_INPUTS: usize = 6;
/// The most morphs of one region.
const MOST_MORPHS: usize = 40;
/// Morphs are added until this share of the gap's energy is left, which is 4% of its RMS.
const ENOUGH: f64 = 0.0016;

pub(super) struct Region {
    /// That which explains most of it.
    pub joint: usize,
    pub vertices: Vec<usize>,
    /// The weight that each of its morphs should have in each example, scaled by how much that morph matters.
    pub targets: Matrix,
}

/// The regions, among which `morphs` are shared out to leave the least gap. Some may get none.
pub(super) fn split(examples: &Examples, morphs: usize, seed: u64) -> Vec<Region> {
    let bases: Vec<Matrix> =
        (0..examples.joints.len()).map(|joint| basis(&terms(examples, joint, &[]))).collect();
    let all: Vec<usize> = (0..examples.vertex_count()).collect();
    let owners: Vec<Option<usize>> =
        all.par_chunks(128).flat_map_iter(|it| owners(examples, &bases, it)).collect();
    let region = |joint: usize| {
        let vertices: Vec<usize> =
            all.iter().copied().filter(|&vertex| owners[vertex] == Some(joint)).collect();
        let targets =
            algebra::principal(&examples.gaps(&vertices), MOST_MORPHS, &mut Random(seed ^ joint as u64));
        Region { joint, vertices, targets }
    };
    let mut regions: Vec<Region> = (0..bases.len()).into_par_iter().map(region).collect();
    regions.retain(|region| !region.vertices.is_empty());

    let mut sizes: Vec<(f64, usize)> = Vec::new();
    for (index, region) in regions.iter().enumerate() {
        sizes.extend(energies(&region.targets).into_iter().map(|size| (size, index)));
    }
    sizes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let total: f64 = sizes.iter().map(|size| size.0).sum();
    let (mut left, mut counts) = (total, vec![0; regions.len()]);
    for (size, region) in sizes.into_iter().take(morphs) {
        counts[region] += usize::from(left > ENOUGH * total);
        left -= size;
    }
    for (region, count) in regions.iter_mut().zip(counts) {
        region.targets = build(examples.count(), count, &mut |row, column| region.targets[(row, column)]);
    }
    regions
}

/// A quadratic in a joint's turn, and its products with the turns of `partners`, each less its mean.
fn terms(examples: &Examples, joint: usize, partners: &[usize]) -> Matrix {
    let part = |joint: usize, part: usize| examples.turns[joint].col_as_slice(part);
    let ones: Vec<f64> = vec![1.0; examples.count()];
    let mut factors: Vec<[&[f64]; 2]> = (0..4).map(|a| [part(joint, a), &ones[..]]).collect();
    for a in 0..3 {
        factors.extend((a..3).map(|b| [part(joint, a), part(joint, b)]));
        factors
            .extend(partners.iter().flat_map(|&other| (0..3).map(move |b| [part(joint, a), part(other, b)])));
    }
    let mean = |[a, b]: &[&[f64]; 2]| a.iter().zip(*b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64;
    let means: Vec<f64> = factors.iter().map(mean).collect();
    build(ones.len(), factors.len(), &mut |row, at| factors[at][0][row] * factors[at][1][row] - means[at])
}

fn basis(terms: &Matrix) -> Matrix {
    orthonormal(terms, 1e-7 * energy(terms))
}

/// The energy that an orthonormal `basis` explains of each vertex's three columns.
pub(super) fn explained(basis: &Matrix, gaps: &Matrix) -> Vec<f64> {
    by_vertex(&dots(basis, gaps))
}

pub(super) fn by_vertex(gaps: &Matrix) -> Vec<f64> {
    energies(gaps).chunks(3).map(|axes| axes.iter().sum()).collect()
}

fn owners(examples: &Examples, bases: &[Matrix], vertices: &[usize]) -> Vec<Option<usize>> {
    let gaps: Matrix = examples.gaps(vertices);
    let (totals, mut best) = (by_vertex(&gaps), vec![(f64::MIN, None); vertices.len()]);
    for (joint, basis) in bases.iter().enumerate() {
        if !vertices.iter().any(|&vertex| examples.may_depend(vertex, joint)) {
            continue;
        }
        for (at, explained) in explained(basis, &gaps).into_iter().enumerate() {
            // Any columns explain their share of the examples by chance.
            let score: f64 =
                explained - (totals[at] - explained) * basis.ncols() as f64 / examples.count() as f64;
            if score > best[at].0 && totals[at] > 0.0 && examples.may_depend(vertices[at], joint) {
                best[at] = (score, Some(joint));
            }
        }
    }
    best.into_iter().map(|best| best.1).collect()
}

impl Region {
    /// Its joint, and then each that a quadratic finds to explain most of what those before leave.
    pub fn inputs(&self, examples: &Examples) -> Vec<usize> {
        let (count, mut chosen) = (examples.count(), vec![self.joint]);
        let is_near = |&joint: &usize| self.vertices.iter().any(|&vertex| examples.may_depend(vertex, joint));
        let candidates: Vec<usize> = (0..examples.joints.len()).filter(is_near).collect();
        let level: Matrix = build(count, 1, &mut |_, _| (count as f64).sqrt().recip());
        let mut used: Matrix = side_by_side(count, &[&level, &basis(&terms(examples, self.joint, &[]))]);
        while chosen.len() < MOST_INPUTS {
            let left: Matrix = outside(&used, &self.targets);
            let trial = |joint: usize, partners: &[usize]| {
                let terms: Matrix = terms(examples, joint, partners);
                let added: Matrix = orthonormal(&outside(&used, &terms), 1e-7 * energy(&terms));
                let (gain, spare) =
                    (energy(&dots(&added, &left)), count.checked_sub(used.ncols() + added.ncols() + 4)?);
                let by_chance: f64 = (energy(&left) - gain) * added.ncols() as f64 / (spare + 4) as f64;
                Some((gain - 2.0 * by_chance, joint, added))
            };
            let trials = candidates.iter().filter(|joint| !chosen.contains(joint)).flat_map(|&joint| {
                let near = chosen.iter().copied().filter(|&other| examples.steps[joint][other] <= 2);
                [trial(joint, &[]), trial(joint, &Vec::from_iter(near))]
            });
            let best = trials.flatten().max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, joint, added)) = best.filter(|best| best.0 > 1e-3 * energy(&self.targets)) else {
                break;
            };
            chosen.push(joint);
            used = side_by_side(count, &[&used, &added]);
        }
        chosen
    }
}
