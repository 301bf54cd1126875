//! The coarse surface at which a soft body collides: about one point of its meshes for each point of its lattice.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use rayon::prelude::*;
use sinew_formats::records::lattice::{SurfaceFace, SurfacePoint};
use sinew_source::Mesh;
use sinew_source::dynamics::refine;
use sinew_source::soft::{Lattice, Shell};
use sinew_source::volume::{Solid, area_vector};

use super::super::binding::distance;
use super::super::order::halve;
use super::{floats, normal_in};

/// In cells: a vertex that stands out further than this from the faces gets a point of its own.
const PROUD: f64 = 0.03;

/// A place, and the sum of the area vectors around it.
type Sample = [DVec3; 2];

pub(super) fn find(lattice: &Lattice, shell: &Shell) -> (Vec<SurfacePoint>, Vec<SurfaceFace>) {
    let (samples, triangles) = outside(shell, lattice.cell_size().max_element());
    let (origin, cell) = (lattice.places()[0], lattice.cell_size());
    let key = |vertex: usize| ((samples[vertex][0] - origin) / cell).round().as_ivec3().to_array();
    let mut clusters: BTreeMap<[i32; 3], Vec<usize>> = BTreeMap::new();
    BTreeSet::from_iter(triangles.as_flattened())
        .into_iter()
        .for_each(|&it| clusters.entry(key(it)).or_default().push(it));
    let keys: Vec<[i32; 3]> = clusters.keys().copied().collect();
    // The outermost vertex keeps an edge or a corner sharp.
    let leader = |(at, members): (&[i32; 3], &Vec<usize>)| {
        let normal: DVec3 = members.iter().map(|&it| samples[it][1]).sum::<DVec3>().normalize_or_zero();
        let centre: DVec3 = origin + glam::IVec3::from(*at).as_dvec3() * cell;
        let score = |it: usize| samples[it][0].dot(normal) - 0.02 * samples[it][0].distance(centre);
        let best: usize =
            members.iter().copied().fold(members[0], |a, b| if score(b) > score(a) { b } else { a });
        [samples[best][0], normal.normalize_or(samples[best][1])]
    };
    let mut points: Vec<Sample> = clusters.iter().map(leader).collect();
    let coarse = triangles.iter().map(|it| it.map(|vertex| keys.partition_point(|&it| it < key(vertex))));
    let from_lowest =
        |it: [usize; 3]| [0, 1, 2].map(|by| [0, 1, 2].map(|at| it[(at + by) % 3])).into_iter().min();
    let faces =
        BTreeSet::from_iter(coarse.filter(|&[a, b, c]| a != b && b != c && c != a).filter_map(from_lowest));
    let mut around: Vec<Vec<[DVec3; 3]>> = vec![Vec::new(); points.len()];
    faces
        .iter()
        .for_each(|face| face.iter().for_each(|&point| around[point].push(face.map(|it| points[it][0]))));
    for (cluster, members) in clusters.values().enumerate() {
        let leader: DVec3 = points[cluster][0];
        let pride = |&[place, normal]: &Sample| {
            let apart: f64 = around[cluster]
                .iter()
                .map(|&face| distance(place, face))
                .fold(place.distance(leader), f64::min);
            if (place - leader).dot(normal) > 0.0 { apart } else { 0.0 }
        };
        let proudest =
            members.iter().map(|&it| (pride(&samples[it]), samples[it])).max_by(|a, b| a.0.total_cmp(&b.0));
        points.extend(proudest.filter(|it| it.0 > PROUD * cell.min_element()).map(|it| it.1));
    }
    in_order(lattice, &points, &Vec::from_iter(faces))
}

/// The triangles that other parts don't hide, cut to half a `cell`.
fn outside(shell: &Shell, cell: f64) -> (Vec<Sample>, Vec<[usize; 3]>) {
    let (surface, solid) = (&shell.surface, Solid::new(&shell.surface));
    let triangles = surface.triangles.iter().map(|it| it.map(|point| point as u32)).collect();
    let mesh = Mesh::new("", surface.points.iter().map(|&point| shell.outward(point)).collect(), triangles);
    let Mesh { positions, triangles, .. } = refine(&mesh, &[], 0.5 * cell).unwrap_or(mesh);
    let is_seen = |triangle: &[usize; 3]| {
        let corners: [DVec3; 3] = triangle.map(|it| positions[it]);
        let above: DVec3 =
            corners.iter().sum::<DVec3>() / 3.0 + area_vector(corners).normalize_or_zero() * (0.05 * cell);
        !solid.holds(shell.inward(above))
    };
    let seen: Vec<[usize; 3]> =
        triangles.par_iter().map(|it| it.map(|it| it as usize)).filter(is_seen).collect();
    let mut samples = Vec::from_iter(positions.iter().map(|&place| [place, DVec3::ZERO]));
    for triangle in &seen {
        triangle
            .iter()
            .for_each(|&vertex| samples[vertex][1] += area_vector(triangle.map(|it| positions[it])));
    }
    (samples, seen)
}

/// With neighbours together.
fn in_order(
    lattice: &Lattice,
    points: &[Sample],
    faces: &[[usize; 3]],
) -> (Vec<SurfacePoint>, Vec<SurfaceFace>) {
    let sorted = |places: Vec<DVec3>| {
        let mut order = Vec::from_iter(0..places.len());
        halve(&mut order, &places);
        order
    };
    let (mut records, mut numbers) = (Vec::new(), vec![None; points.len()]);
    for point in sorted(points.iter().map(|it| it[0]).collect()) {
        let Some(spot) = lattice.locate(points[point][0]) else { continue };
        numbers[point] = Some(records.len() as u32);
        let corners: [u16; 4] = spot.corners.map(|it| it as u16);
        records.push(SurfacePoint {
            corners,
            position: floats(spot.position),
            normal: normal_in(&spot, points[point][1]),
        });
    }
    let order: Vec<usize> =
        sorted(faces.iter().map(|face| face.iter().map(|&it| points[it][0]).sum()).collect());
    let face = |index: usize| faces[index].map(|point| numbers[point]);
    (records, order.into_iter().map(face).filter_map(|[a, b, c]| Some(SurfaceFace([a?, b?, c?]))).collect())
}
