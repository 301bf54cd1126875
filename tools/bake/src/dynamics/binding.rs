//! Ties each vertex of a mesh to a triangle of its cloth.

use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;
use sinew_formats::ClothVertex;
use sinew_source::dynamics::{Simulation, Welder, rest_matrices};
use sinew_source::{Mesh, Smoothing, Warning};

use super::floats;

/// So many of the nearest triangles are tried.
const CANDIDATES: usize = 8;

struct Surface<'s> {
    cloth: &'s Simulation,
    places: &'s [DVec3],
    /// As the runtime works them out.
    normals: Vec<DVec3>,
}

/// Each vertex's place, normal and tangent, with the joints at `model`.
pub(super) fn rest_frames(mesh: &Mesh, model: &[DAffine3]) -> Vec<[DVec3; 3]> {
    let normals = Smoothing::new(&mesh.positions, &mesh.normals, &mesh.triangles)
        .complete(&mesh.positions, &mesh.normals);
    let frame = |(vertex, matrix): (usize, DAffine3)| {
        [
            matrix.transform_point3(mesh.positions[vertex]),
            (matrix.matrix3.inverse().transpose() * normals[vertex]).normalize_or_zero(),
            mesh.tangents.get(vertex).map_or(DVec3::ZERO, |it| matrix.transform_vector3(it.truncate())),
        ]
    };
    rest_matrices(mesh, model).into_iter().enumerate().map(frame).collect()
}

/// Also gives how far a vertex can lie outside the box around the points.
pub(super) fn bind(
    cloth: &Simulation,
    places: &[DVec3],
    mesh: &Mesh,
    model: &[DAffine3],
    warnings: &mut Vec<Warning>,
) -> (Vec<ClothVertex>, f64) {
    let (mut normals, mut around) = (vec![DVec3::ZERO; places.len()], vec![Vec::new(); places.len()]);
    for (index, triangle) in cloth.triangles.iter().enumerate() {
        let [a, b, c] = triangle.map(|point| places[point]);
        for &point in triangle {
            normals[point] += (b - a).cross(c - a);
            around[point].push((0.0, index));
        }
    }
    let surface =
        Surface { cloth, places, normals: normals.into_iter().map(DVec3::normalize_or_zero).collect() };
    let welder = Welder::new(places);
    let bind_one = |[place, normal, tangent]: [DVec3; 3]| {
        let near: Vec<(f64, usize)> =
            welder.find(place).map_or_else(|| surface.near(place), |it| around[it].clone());
        if near.is_empty() {
            return Some((ClothVertex::default(), 0.0));
        }
        near.into_iter()
            .find_map(|(distance, it)| Some((surface.tie(it, [place, normal, tangent])?, distance)))
    };
    let bound: Vec<Option<(ClothVertex, f64)>> =
        rest_frames(mesh, model).into_par_iter().map(bind_one).collect();
    if let Some(first) = bound.iter().position(Option::is_none) {
        let count: usize = bound.iter().filter(|it| it.is_none()).count();
        let cause = format!(
            "{count} vertices fit no triangle of the cloth, and are only skinned; the first is {first}"
        );
        warnings.push(
            Warning::new(cause).with_help("keep the cloth close to its mesh, and only one layer thick"),
        );
    }
    // A vertex beyond the cloth's edge swings on a lever, which may stretch.
    let margin: f64 = 2.0 * bound.iter().flatten().map(|it| it.1).fold(0.0, f64::max);
    (bound.into_iter().map(|it| it.unwrap_or_default().0).collect(), margin)
}

impl Surface<'_> {
    /// The nearest triangles within reach, with their distances.
    fn near(&self, place: DVec3) -> Vec<(f64, usize)> {
        let triangles: &[[usize; 3]] = if self.cloth.reach > 0.0 { &self.cloth.triangles } else { &[] };
        let distances = triangles.iter().map(|it| distance(place, it.map(|point| self.places[point])));
        let mut near: Vec<(f64, usize)> = distances.zip(0..).filter(|it| it.0 <= self.cloth.reach).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.truncate(CANDIDATES);
        near
    }

    /// The third axis depends on the first two coordinates, so they are found by iteration.
    fn tie(&self, triangle: usize, [place, normal, tangent]: [DVec3; 3]) -> Option<ClothVertex> {
        let corners: [usize; 3] = self.cloth.triangles[triangle];
        let ([a, b, c], [of_a, of_b, of_c]) =
            (corners.map(|it| self.places[it]), corners.map(|it| self.normals[it]));
        let mut at = DVec3::new(1.0, 1.0, 0.0) / 3.0;
        for _ in 0..64 {
            let lift: DVec3 = (of_a + (of_b - of_a) * at.x + (of_c - of_a) * at.y).try_normalize()?;
            let axes = DMat3::from_cols(b - a, c - a, lift);
            let is_open: bool = axes.determinant().abs() > 1e-3 * a.distance(b) * a.distance(c);
            let inverse: DMat3 = is_open.then(|| axes.inverse())?;
            let found: DVec3 = inverse * (place - a);
            if (found - at).truncate().length() < 1e-7 {
                let weights: [f64; 3] = [1.0 - found.x - found.y, found.x, found.y];
                let free =
                    corners.iter().zip(weights).filter(|(point, _)| !self.cloth.points[**point].pinned);
                let share: f64 = (2.0 * free.map(|(_, weight)| weight).sum::<f64>()).min(1.0);
                return Some(ClothVertex {
                    position: floats(found),
                    share: if share < 1e-3 { 0.0 } else { share as f32 },
                    normal: floats(inverse * normal),
                    triangle: triangle as u32,
                    tangent: floats(inverse * tangent),
                    reserved: 0,
                });
            }
            at = at.midpoint(found);
        }
        None
    }
}

pub(super) fn distance(place: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let (normal, edges) = ((b - a).cross(c - a).normalize_or_zero(), [[a, b], [b, c], [c, a]]);
    if edges.iter().all(|&[from, to]| (to - from).cross(place - from).dot(normal) > 0.0) {
        return (place - a).dot(normal).abs();
    }
    let to_edge = |[from, to]: [DVec3; 2]| {
        let along: f64 = (place - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
        place.distance(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    edges.into_iter().map(to_edge).fold(f64::INFINITY, f64::min)
}
