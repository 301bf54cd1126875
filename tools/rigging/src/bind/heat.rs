//! Each joint's weight is the temperature of the surface while only its bones are hot (Baran and
//! Popović, "Automatic Rigging and Animation of 3D Characters", 2007).

use std::sync::atomic::{AtomicUsize, Ordering};

use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet};
use faer::{Mat, Side};
use rayon::prelude::*;
use sinew_source::volume::{Solid, Surface, area_vector};
use sinew_source::{Error, Influence, Result, Skeleton};

use super::bones::Sight;
use crate::OnProgress;

/// How strongly a bone warms the points that see it, at a smoothness of 1.
const WARMTH: f64 = 2.0;
/// Pieces that are this share of the diagonal apart still warm each other.
const CONTACT: f64 = 0.015;
/// A lower temperature is no weight.
const COLD: f64 = 1e-3;

/// The lower half of a symmetric matrix, whose repeated entries add up.
type Entries = Vec<Triplet<usize, usize, f64>>;

/// The weights of each point, with joints of the skeleton.
pub(super) fn diffuse(
    surface: &Surface,
    solid: &Solid,
    skeleton: &Skeleton,
    sights: &[Sight],
    smoothness: f64,
    progress: OnProgress,
) -> Result<Vec<Vec<Influence>>> {
    let count: usize = surface.points.len();
    let sources: Vec<f64> = sources(surface, sights, WARMTH / (smoothness * smoothness));
    let mut entries: Entries = (0..count).map(|point| Triplet::new(point, point, sources[point])).collect();
    conduct_along(surface, &mut entries);
    conduct_between(surface, solid, skeleton, sights, &mut entries);
    let failed =
        |cause: &dyn std::fmt::Debug| Error::new(format!("the heat equation can't be solved: {cause:?}"));
    let matrix = SparseColMat::try_new_from_triplets(count, count, &entries).map_err(|it| failed(&it))?;
    let factors = matrix.sp_cholesky(Side::Lower).map_err(|it| failed(&it))?;

    let mut joints: Vec<usize> = sights.iter().flat_map(|sight| &sight.joints).copied().collect();
    joints.sort_unstable();
    joints.dedup();
    let done = AtomicUsize::new(0);
    let solve = |joint: &usize| -> Vec<(usize, f64)> {
        let mut heat = Mat::<f64>::zeros(count, 1);
        for (point, sight) in sights.iter().enumerate().filter(|(_, sight)| sight.joints.contains(joint)) {
            heat[(point, 0)] = sources[point] / sight.joints.len() as f64;
        }
        factors.solve_in_place(heat.as_mut());
        progress("diffusing", done.fetch_add(1, Ordering::Relaxed) as f64 / joints.len() as f64);
        heat.col_as_slice(0).iter().copied().enumerate().filter(|&(_, heat)| heat > COLD).collect()
    };
    let mut weights: Vec<Vec<Influence>> = vec![Vec::new(); count];
    for (&joint, warm) in joints.iter().zip(joints.par_iter().map(solve).collect::<Vec<_>>()) {
        warm.into_iter().for_each(|(point, weight)| weights[point].push(Influence { joint, weight }));
    }
    Ok(weights)
}

/// A point that is hidden from its bone leaves more to its neighbours, unless all its piece is hidden.
fn sources(surface: &Surface, sights: &[Sight], warmth: f64) -> Vec<f64> {
    let clarity = |sight: &Sight| sight.distance / sight.cost;
    let mut clearest: Vec<f64> = vec![0.0; sights.len()];
    for (sight, &piece) in sights.iter().zip(&surface.piece_of) {
        clearest[piece] = clearest[piece].max(clarity(sight));
    }
    let source = |(point, sight): (usize, &Sight)| {
        let seen: f64 = clarity(sight) / clearest[surface.piece_of[point]];
        warmth * seen * surface.areas[point] / (sight.distance * sight.distance)
    };
    sights.iter().enumerate().map(source).collect()
}

/// Adds `stiffness` times the square of a weighted sum of temperatures to the energy.
fn add_spring(terms: &[(usize, f64)], stiffness: f64, entries: &mut Entries) {
    for (&(row, a), &(column, b)) in terms.iter().flat_map(|a| terms.iter().map(move |b| (a, b))) {
        entries.extend((row >= column).then(|| Triplet::new(row, column, stiffness * a * b)));
    }
}

/// Cotangent weights. A sliver's are held between bounds, so that it neither drives a temperature below 0
/// nor drowns its neighbours in rounding.
fn conduct_along(surface: &Surface, entries: &mut Entries) {
    let mut halves: Vec<([usize; 2], f64)> = Vec::new();
    for (triangle, points) in surface.triangles.iter().enumerate() {
        let corners = surface.corners(triangle);
        let area: f64 = area_vector(corners).length().max(1e-30);
        for [at, a, b] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            let half: f64 = (corners[a] - corners[at]).dot(corners[b] - corners[at]) / (4.0 * area);
            halves.push(([points[a].min(points[b]), points[a].max(points[b])], half.clamp(-30.0, 30.0)));
        }
    }
    halves.sort_by_key(|half| half.0);
    for edge in halves.chunk_by(|a, b| a.0 == b.0) {
        let conductance: f64 = edge.iter().map(|half| half.1).sum::<f64>().max(1e-3);
        add_spring(&[(edge[0].0[0], 1.0), (edge[0].0[1], -1.0)], conductance, entries);
    }
}

/// Ties each point to the nearest spot of another piece, so that clothes move with what is under them.
/// Both must be on one bone or on two that meet: a hand that rests on a thigh stays free.
fn conduct_between(
    surface: &Surface,
    solid: &Solid,
    skeleton: &Skeleton,
    sights: &[Sight],
    entries: &mut Entries,
) {
    if surface.piece_of.iter().all(|&piece| piece == 0) {
        return;
    }
    let mut is_seen: Vec<bool> = vec![false; skeleton.joints.len()];
    sights.iter().for_each(|sight| is_seen[sight.joints[0]] = true);
    let above: Vec<Option<usize>> =
        (0..is_seen.len()).map(|joint| skeleton.chain(joint).skip(1).find(|&it| is_seen[it])).collect();
    let nearest = |point: usize| {
        let own: usize = sights[point].joints[0];
        let meets = |&other: &usize| {
            let other: usize = sights[other].joints[0];
            other == own || above[other] == Some(own) || above[own] == Some(other)
        };
        let wanted = |triangle: usize| {
            let corners: &[usize; 3] = &surface.triangles[triangle];
            surface.piece_of[corners[0]] != surface.piece_of[point] && corners.iter().any(meets)
        };
        solid.nearest(surface.points[point], CONTACT, &wanted)
    };
    let found: Vec<_> = (0..sights.len()).into_par_iter().map(nearest).collect();
    for (point, found) in found.into_iter().enumerate() {
        let Some((triangle, distance, shares)) = found else { continue };
        let [a, b, c] = [0, 1, 2].map(|at| (surface.triangles[triangle][at], -shares[at]));
        let stiffness: f64 = surface.areas[point] * (2.0 * (1.0 - distance / CONTACT) / CONTACT).powi(2);
        add_spring(&[(point, 1.0), a, b, c], stiffness, entries);
    }
}
