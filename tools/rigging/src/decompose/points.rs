//! From vertices to the solver's points, and back.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use sinew_source::Influence;

use super::solver::Samples;
use crate::diagonal;

/// Vertices that stay within this share of the diagonal of each other are one point.
const WELD: f64 = 1e-6;
/// How many of the nearest points stand in for the neighbours of one that has no faces.
const NEAREST: usize = 6;

/// Vertices that a seam has split are one point, and so get the same weights.
pub(super) struct Points {
    pub samples: Samples,
    pub of_vertex: Vec<usize>,
    pub diagonal: f64,
    rest_centre: DVec3,
    frame_centres: Vec<DVec3>,
}

impl Points {
    /// `priors` has a list for each vertex, or none at all. The diagonal of `rest` must not be 0.
    pub(super) fn new(
        rest: &[DVec3],
        triangles: &[[usize; 3]],
        frames: &[Vec<DVec3>],
        priors: &[Vec<Influence>],
    ) -> Self {
        let diagonal: f64 = diagonal(rest);
        let (of_vertex, firsts) = weld(rest, frames, WELD * diagonal);
        let mut masses: Vec<f64> = vec![0.0; firsts.len()];
        of_vertex.iter().for_each(|&point| masses[point] += 1.0);
        let centre = |shape: &[DVec3]| shape.iter().sum::<DVec3>() / shape.len() as f64;
        let (rest_centre, frame_centres) = (centre(rest), Vec::from_iter(frames.iter().map(|it| centre(it))));
        let mut paths: Vec<[f64; 3]> = Vec::with_capacity(firsts.len() * frames.len());
        for &vertex in &firsts {
            let places = frames.iter().zip(&frame_centres).map(|(frame, centre)| frame[vertex] - centre);
            paths.extend(places.map(|place| (place / diagonal).to_array()));
        }
        let rest: Vec<DVec3> = firsts.iter().map(|&vertex| (rest[vertex] - rest_centre) / diagonal).collect();
        let samples = Samples {
            frames: frames.len(),
            paths,
            neighbours: neighbours(&rest, triangles.iter().map(|corners| corners.map(|it| of_vertex[it]))),
            rest,
            masses,
            priors: firsts.iter().map(|&vertex| priors.get(vertex).cloned().unwrap_or_default()).collect(),
        };
        Self { samples, of_vertex, diagonal, rest_centre, frame_centres }
    }

    /// A place in the solver's rest shape, in model space.
    pub(super) fn place(&self, rest: DVec3) -> DVec3 {
        rest * self.diagonal + self.rest_centre
    }

    /// A bone's motion in model space, in the solver's terms.
    pub(super) fn to_solver(&self, frame: usize, motion: DAffine3) -> DAffine3 {
        let shift: DVec3 = motion.transform_point3(self.rest_centre) - self.frame_centres[frame];
        DAffine3 { translation: shift / self.diagonal, ..motion }
    }

    /// The reverse of [`to_solver`](Self::to_solver).
    pub(super) fn to_model(&self, frame: usize, motion: DAffine3) -> DAffine3 {
        let shift: DVec3 = motion.translation * self.diagonal + self.frame_centres[frame];
        DAffine3 { translation: shift - motion.matrix3 * self.rest_centre, ..motion }
    }
}

/// Each vertex's point, and each point's first vertex.
fn weld(rest: &[DVec3], frames: &[Vec<DVec3>], reach: f64) -> (Vec<usize>, Vec<usize>) {
    /// No more points than this are looked at, where very many start on one spot.
    const MOST_TRIED: usize = 64;
    let mut on_spot: HashMap<[i64; 3], Vec<usize>> = HashMap::new();
    let mut firsts: Vec<usize> = Vec::new();
    let point = |vertex: usize| {
        let others =
            on_spot.entry((rest[vertex] / reach).round().to_array().map(|it| it as i64)).or_default();
        let together =
            |point: &usize| frames.iter().all(|it| it[vertex].abs_diff_eq(it[firsts[*point]], reach));
        others.iter().rev().take(MOST_TRIED).copied().find(together).unwrap_or_else(|| {
            others.push(firsts.len());
            firsts.push(vertex);
            firsts.len() - 1
        })
    };
    ((0..rest.len()).map(point).collect(), firsts)
}

fn neighbours(rest: &[DVec3], triangles: impl Iterator<Item = [usize; 3]>) -> Vec<Vec<usize>> {
    let mut edges: Vec<(usize, usize)> = triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    edges.retain(|(a, b)| a != b);
    let mut is_lone: Vec<bool> = vec![true; rest.len()];
    edges.iter().for_each(|&(a, b)| (is_lone[a], is_lone[b]) = (false, false));
    if is_lone.contains(&true) {
        // A slanted axis, so that no row of a grid has one place along it.
        let along: Vec<f64> = rest.iter().map(|it| it.dot(DVec3::new(0.48, 0.6, 0.64))).collect();
        let mut order: Vec<usize> = (0..rest.len()).collect();
        order.sort_by(|&a, &b| along[a].total_cmp(&along[b]));
        for (place, &point) in order.iter().enumerate().filter(|(_, point)| is_lone[**point]) {
            let mut nearest = [(f64::INFINITY, point); NEAREST];
            let sides: [&mut dyn Iterator<Item = &usize>; 2] =
                [&mut order[place + 1..].iter(), &mut order[..place].iter().rev()];
            for side in sides {
                for &other in side {
                    let (furthest, distance) = (nearest[NEAREST - 1].0, rest[other].distance(rest[point]));
                    if (along[other] - along[point]).abs() >= furthest {
                        break;
                    } else if distance < furthest {
                        nearest[NEAREST - 1] = (distance, other);
                        nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
                    }
                }
            }
            edges.extend(nearest.iter().filter(|it| it.1 != point).map(|it| (point, it.1)));
        }
    }
    let mut neighbours: Vec<Vec<usize>> = vec![Vec::new(); rest.len()];
    for (a, b) in edges {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    for around in &mut neighbours {
        around.sort_unstable();
        around.dedup();
    }
    neighbours
}
