//! Cloth from the triangles of a mesh.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};

use super::{Anchor, Point, Simulation, SimulationKind, Spring, weave};
use crate::{Error, Influence, Mesh, Result, Skeleton};

/// The three kinds of link in a cloth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weave {
    /// Along the edges.
    pub structural: Spring,
    /// Across each quad, both ways.
    pub shear: Spring,
    /// Past one point, between its opposite neighbours.
    pub bend: Spring,
}

impl Default for Weave {
    fn default() -> Self {
        let [structural, shear, bend] =
            [1000.0, 30.0, 8.0].map(|stiffness| Spring { stiffness, damping: 0.3 });
        Self { structural, shear, bend }
    }
}

impl Simulation {
    /// A cloth that has the surface and the skin of `mesh`, and that moves no mesh yet. Vertices on
    /// one spot become one point, and triangles that are pinned all round are left out. `is_pinned`
    /// is asked about each vertex, with its place at rest.
    ///
    /// # Errors
    /// If the mesh is malformed, or no triangle is left.
    pub fn cloth(
        name: impl Into<String>,
        skeleton: &Skeleton,
        mesh: &Mesh,
        weave: &Weave,
        is_pinned: impl Fn(usize, DVec3) -> bool,
    ) -> Result<Self> {
        mesh.check(skeleton)?;
        let model: Vec<DAffine3> = skeleton.rest_model();
        let places: Vec<DVec3> = rest_positions(mesh, &model);
        let welder = Welder::new(&places);
        let firsts: Vec<usize> = places.iter().filter_map(|&place| welder.find(place)).collect();
        let mut pinned: Vec<bool> = vec![false; places.len()];
        (0..places.len()).for_each(|vertex| pinned[firsts[vertex]] |= is_pinned(vertex, places[vertex]));

        let mut triangles: Vec<[usize; 3]> =
            mesh.triangles.iter().map(|it| it.map(|it| firsts[it as usize])).collect();
        let mut seen = std::collections::HashSet::new();
        triangles.retain(|&[a, b, c]| {
            // A sheet's back often repeats its front.
            let mut corners = [a, b, c];
            corners.sort_unstable();
            a != b && b != c && c != a && !(pinned[a] && pinned[b] && pinned[c]) && seen.insert(corners)
        });
        let mut used: Vec<usize> = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        if used.is_empty() {
            return Err(Error::new(format!("the mesh {:?} has no triangle that isn't pinned", mesh.name)));
        }

        let mut cloth = Self::new(name, SimulationKind::Cloth);
        cloth.triangles =
            triangles.iter().map(|it| it.map(|vertex| used.partition_point(|&it| it < vertex))).collect();
        let places: Vec<DVec3> = used.iter().map(|&vertex| places[vertex]).collect();
        cloth.links = weave::links(&places, &cloth.triangles, weave);
        cloth.links.retain(|link| !link.points.iter().all(|&point| pinned[used[point]]));
        let edges = cloth.triangles.iter().map(|&[a, b, _]| places[a].distance(places[b]));
        let radius: f64 = 0.2 * edges.sum::<f64>() / cloth.triangles.len() as f64;
        let point = |&vertex: &usize| Point {
            anchors: anchors(mesh, vertex),
            pinned: pinned[vertex],
            radius,
            ..Point::new(None, DVec3::ZERO)
        };
        cloth.points = used.iter().map(point).collect();
        Ok(cloth)
    }
}

/// A vertex's influences as the baker takes them: normalized, and on the skin's first joint if it has none.
pub(crate) fn influences(mesh: &Mesh, vertex: usize) -> Vec<Influence> {
    let given: &[Influence] = mesh.influences.get(vertex).map_or(&[], Vec::as_slice);
    let sum: f64 = given.iter().map(|influence| influence.weight).sum();
    let weighed =
        given.iter().filter(|it| it.weight > 0.0).map(|it| Influence { weight: it.weight / sum, ..*it });
    if sum > 0.0 { weighed.collect() } else { vec![Influence { joint: 0, weight: 1.0 }] }
}

/// The joints that move a vertex, with its place on each.
pub(super) fn anchors(mesh: &Mesh, vertex: usize) -> Vec<Anchor> {
    let anchor = |Influence { joint, weight }: Influence| {
        let bound = &mesh.skin[joint];
        Anchor {
            joint: bound.joint,
            offset: bound.inverse_bind.transform_point3(mesh.positions[vertex]),
            weight,
        }
    };
    influences(mesh, vertex).into_iter().map(anchor).collect()
}

/// What takes each vertex from the skin's space to model space, given the joints' matrices at rest.
pub fn rest_matrices(mesh: &Mesh, model: &[DAffine3]) -> Vec<DAffine3> {
    let palette: Vec<DAffine3> = mesh.skin.iter().map(|bound| bound.matrix(model)).collect();
    (0..mesh.positions.len()).map(|vertex| mesh.blend(vertex, &palette)).collect()
}

/// Where the vertices of `mesh` are with the joints at `model`.
pub fn rest_positions(mesh: &Mesh, model: &[DAffine3]) -> Vec<DVec3> {
    rest_matrices(mesh, model)
        .iter()
        .zip(&mesh.positions)
        .map(|(matrix, &at)| matrix.transform_point3(at))
        .collect()
}

/// Finds places again in spite of rounding.
pub struct Welder<'p> {
    places: &'p [DVec3],
    tolerance: f64,
    cells: HashMap<[i64; 3], usize>,
}

impl<'p> Welder<'p> {
    /// Over these places.
    pub fn new(places: &'p [DVec3]) -> Self {
        let size: f64 = places.iter().map(|place| place.distance(places[0])).fold(0.0, f64::max);
        let mut welder = Self { places, tolerance: (1e-5 * size).max(1e-30), cells: HashMap::new() };
        for (index, &place) in places.iter().enumerate() {
            if welder.find(place).is_none() {
                welder.cells.insert(welder.cell(place), index);
            }
        }
        welder
    }

    /// The first of the places that lie on this spot.
    pub fn find(&self, place: DVec3) -> Option<usize> {
        let [x, y, z] = self.cell(place);
        let around = (0..27).map(|it| {
            [x.wrapping_add(it % 3 - 1), y.wrapping_add(it / 3 % 3 - 1), z.wrapping_add(it / 9 - 1)]
        });
        let found = around.filter_map(|cell| self.cells.get(&cell).copied());
        found.filter(|&index| (self.places[index] - place).abs().max_element() <= self.tolerance).min()
    }

    fn cell(&self, place: DVec3) -> [i64; 3] {
        (place / self.tolerance).floor().to_array().map(|it| it as i64)
    }
}
