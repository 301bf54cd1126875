//! What an artist made, as one surface: seams closed, repeats dropped and faces turned outward.

use std::collections::{HashMap, HashSet};

use glam::DVec3;

/// Open edges are joined across this much of the diagonal, where the triangles there are much larger.
const WIDEST_SEAM: f64 = 2e-4;
/// And across this much anywhere: it is what an `f32` rounds away.
const ROUNDING: f64 = 1e-6;

/// Its bounding diagonal is 1.
pub struct Surface {
    pub points: Vec<DVec3>,
    /// The point that each given vertex became.
    pub point_of: Vec<usize>,
    /// Anticlockwise from outside, as far as a piece has an outside.
    pub triangles: Vec<[usize; 3]>,
    /// The connected piece that each point is in, named by its first point.
    pub piece_of: Vec<usize>,
    /// A third of the triangles around each point, and never 0.
    pub areas: Vec<f64>,
    /// How many of the given triangles have no area.
    pub degenerate: usize,
}

impl Surface {
    pub fn new(vertices: &[DVec3], given: &[[usize; 3]]) -> Self {
        let (mut points, mut point_of) = (Vec::new(), Vec::new());
        for (vertex, first) in weld(vertices, given).into_iter().enumerate() {
            point_of.push(if first == vertex { points.len() } else { point_of[first] });
            points.extend((first == vertex).then_some(vertices[vertex]));
        }
        let mut seen: HashSet<[usize; 3]> = HashSet::new();
        let is_new = |corners: &[usize; 3]| {
            let mut sorted: [usize; 3] = *corners;
            sorted.sort_unstable();
            sorted[0] < sorted[1] && sorted[1] < sorted[2] && seen.insert(sorted)
        };
        let triangles: Vec<[usize; 3]> =
            given.iter().map(|corners| corners.map(|vertex| point_of[vertex])).filter(is_new).collect();
        let mut pieces = Groups::new(points.len());
        triangles.iter().flat_map(edges).for_each(|[a, b]| pieces.join(a, b));
        let mut areas: Vec<f64> = vec![ROUNDING * ROUNDING; points.len()];
        for corners in &triangles {
            let third: f64 = area_vector(corners.map(|point| points[point])).length() / 3.0;
            corners.iter().for_each(|&point| areas[point] += third);
        }
        let is_flat = |corners: &&[usize; 3]| area_vector(corners.map(|it| vertices[it])).length() < 1e-15;
        let degenerate: usize = given.iter().filter(is_flat).count();
        let mut surface = Self { points, point_of, triangles, piece_of: pieces.firsts(), areas, degenerate };
        surface.turn_outward();
        surface
    }

    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|point| self.points[point])
    }

    pub fn piece_count(&self) -> usize {
        self.triangles.iter().map(|corners| self.piece_of[corners[0]]).collect::<HashSet<usize>>().len()
    }

    /// Makes neighbours agree, and then turns round each patch that encloses a negative volume.
    fn turn_outward(&mut self) {
        let around: HashMap<[usize; 2], Vec<usize>> = faces_by_edge(&self.triangles);
        let mut reached: Vec<bool> = vec![false; self.triangles.len()];
        for first in 0..self.triangles.len() {
            if std::mem::replace(&mut reached[first], true) {
                continue;
            }
            let (mut patch, mut next) = (vec![first], 0);
            while let Some(&face) = patch.get(next) {
                next += 1;
                for [a, b] in edges(&self.triangles[face]) {
                    let &[one, other] = &around[&[a.min(b), a.max(b)]][..] else { continue };
                    let neighbour: usize = one + other - face;
                    if !std::mem::replace(&mut reached[neighbour], true) {
                        if edges(&self.triangles[neighbour]).contains(&[a, b]) {
                            self.triangles[neighbour].swap(1, 2);
                        }
                        patch.push(neighbour);
                    }
                }
            }
            let middle = patch.iter().map(|&face| self.corners(face)[0]).sum::<DVec3>() / patch.len() as f64;
            let cone = |&face: &usize| area_vector(self.corners(face)).dot(self.corners(face)[0] - middle);
            if patch.iter().map(cone).sum::<f64>() < -1e-12 {
                patch.iter().for_each(|&face| self.triangles[face].swap(1, 2));
            }
        }
    }
}

pub fn edges(&[a, b, c]: &[usize; 3]) -> [[usize; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// The normal times the area.
pub fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

fn faces_by_edge(triangles: &[[usize; 3]]) -> HashMap<[usize; 2], Vec<usize>> {
    let mut around: HashMap<[usize; 2], Vec<usize>> = HashMap::new();
    for (face, corners) in triangles.iter().enumerate() {
        for [a, b] in edges(corners) {
            around.entry([a.min(b), a.max(b)]).or_default().push(face);
        }
    }
    around
}

/// The first of the vertices that each is one with. Where the surface is closed it has no seam, so two
/// legs that touch stay two.
fn weld(vertices: &[DVec3], triangles: &[[usize; 3]]) -> Vec<usize> {
    let mut reach: Vec<f64> = vec![WIDEST_SEAM; vertices.len()];
    let (mut is_open, mut is_loose) = (vec![false; vertices.len()], vec![true; vertices.len()]);
    for (ends, faces) in faces_by_edge(triangles) {
        let length: f64 = vertices[ends[0]].distance(vertices[ends[1]]);
        // The front and the back of one triangle close nothing.
        let third = |&face: &usize| triangles[face].iter().sum::<usize>();
        for end in ends {
            reach[end] = reach[end].min(0.1 * length).max(ROUNDING);
            is_open[end] |= length < ROUNDING || faces.iter().all(|face| third(face) == third(&faces[0]));
            is_loose[end] = false;
        }
    }
    let mut cells: HashMap<[i32; 3], Vec<usize>> = HashMap::new();
    let mut groups = Groups::new(vertices.len());
    let cell = |point: DVec3| (point / (4.0 * WIDEST_SEAM)).floor().to_array().map(|it| it as i32);
    for (vertex, &at) in vertices.iter().enumerate().filter(|it| is_open[it.0] || is_loose[it.0]) {
        let (low, high) = (cell(at - WIDEST_SEAM), cell(at + WIDEST_SEAM));
        let mut is_copy: bool = false;
        for x in low[0]..=high[0] {
            for (y, z) in (low[1]..=high[1]).flat_map(|y| (low[2]..=high[2]).map(move |z| (y, z))) {
                for &other in cells.get(&[x, y, z]).into_iter().flatten() {
                    if vertices[other].distance(at) <= reach[vertex].min(reach[other]) {
                        groups.join(vertex, other);
                        is_copy |= vertices[other] == at;
                    }
                }
            }
        }
        if !is_copy {
            cells.entry(cell(at)).or_default().push(vertex);
        }
    }
    groups.firsts()
}

/// Disjoint sets, each led by its lowest member.
struct Groups(Vec<usize>);

impl Groups {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn first(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b)] = a.min(b);
    }

    fn firsts(mut self) -> Vec<usize> {
        (0..self.0.len()).map(|member| self.first(member)).collect()
    }
}
