//! The volume within a surface that may be open, in pieces or cut through itself.
//!
//! Inside is told by the generalized winding number (Jacobson, Kavan and Sorkine-Hornung, 2013), with
//! far triangles summed as dipoles (Barill et al., 2018).

use std::f64::consts::PI;
use std::ops::Range;

use glam::DVec3;

use super::surface::{Surface, area_vector};

const LEAF: usize = 4;
/// Under a half, so that a sleeve with a side missing still holds its arm.
const INSIDE: f64 = 0.4;

/// A tree of boxes over the triangles.
pub struct Solid<'a> {
    surface: &'a Surface,
    order: Vec<usize>,
    /// Depth first.
    nodes: Vec<Node>,
}

struct Node {
    low: DVec3,
    high: DVec3,
    /// The middle of its triangles by area, and the sum of their area vectors.
    dipole: [DVec3; 2],
    /// In `order`.
    triangles: Range<usize>,
    /// The first node that isn't below it.
    next: usize,
}

impl<'a> Solid<'a> {
    pub fn new(surface: &'a Surface) -> Self {
        let mut solid = Self { surface, order: (0..surface.triangles.len()).collect(), nodes: Vec::new() };
        solid.split(0..surface.triangles.len());
        solid
    }

    fn split(&mut self, triangles: Range<usize>) {
        let (surface, index) = (self.surface, self.nodes.len());
        let middle = |triangle: usize| surface.corners(triangle).iter().sum::<DVec3>() / 3.0;
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let (mut moment, mut normal, mut total) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        for &triangle in &self.order[triangles.clone()] {
            let corners: [DVec3; 3] = surface.corners(triangle);
            corners.iter().for_each(|&corner| (low, high) = (low.min(corner), high.max(corner)));
            let area: f64 = area_vector(corners).length() + 1e-30;
            (moment, normal, total) =
                (moment + middle(triangle) * area, normal + area_vector(corners), total + area);
        }
        let dipole: [DVec3; 2] = [moment / total, normal];
        self.nodes.push(Node { low, high, dipole, triangles: triangles.clone(), next: 0 });
        if triangles.len() > LEAF {
            let (axis, half) = ((high - low).max_position(), triangles.len() / 2);
            self.order[triangles.clone()]
                .select_nth_unstable_by(half, |&a, &b| middle(a)[axis].total_cmp(&middle(b)[axis]));
            self.split(triangles.start..triangles.start + half);
            self.split(triangles.start + half..triangles.end);
        }
        self.nodes[index].next = self.nodes.len();
    }

    /// Visits the triangles of the leaves that `enters` lets it down to.
    fn walk(&self, enters: &mut dyn FnMut(&Node) -> bool, visit: &mut dyn FnMut(usize)) {
        let mut index: usize = 0;
        while let Some(node) = self.nodes.get(index) {
            let entered: bool = enters(node);
            if entered && node.triangles.len() <= LEAF {
                self.order[node.triangles.clone()].iter().for_each(|&triangle| visit(triangle));
            }
            index = if entered { index + 1 } else { node.next };
        }
    }

    pub fn holds(&self, point: DVec3) -> bool {
        self.winding(point) > INSIDE
    }

    /// 1 within a closed surface, 0 outside it, and under a half on either side of a flat sheet.
    pub fn winding(&self, point: DVec3) -> f64 {
        let (mut far, mut near) = (0.0, 0.0);
        let mut is_near = |node: &Node| {
            let apart: DVec3 = node.dipole[0] - point;
            let squared: f64 = apart.length_squared();
            let is_far: bool = squared > node.low.distance_squared(node.high);
            far += if is_far { apart.dot(node.dipole[1]) / (squared * squared.sqrt()) } else { 0.0 };
            !is_far
        };
        self.walk(&mut is_near, &mut |it| near += solid_angle(self.surface.corners(it).map(|it| it - point)));
        (far + near) / (4.0 * PI)
    }

    /// The length of the line between two points that lies outside.
    pub fn air(&self, from: DVec3, to: DVec3) -> f64 {
        let line: DVec3 = to - from;
        let inverse: DVec3 = DVec3::select(line.cmpeq(DVec3::ZERO), DVec3::splat(1e-30), line).recip();
        let mut is_met = |node: &Node| {
            let (a, b) = ((node.low - 1e-9 - from) * inverse, (node.high + 1e-9 - from) * inverse);
            a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(1.0)
        };
        let mut stops: Vec<f64> = vec![0.0, 1.0];
        self.walk(&mut is_met, &mut |it| stops.extend(crossing(from, line, self.surface.corners(it))));
        stops.sort_by(f64::total_cmp);
        let stretches = stops.windows(2).filter(|it| it[1] - it[0] > 1e-6);
        let outside = stretches.filter(|it| !self.holds(from + line * f64::midpoint(it[0], it[1])));
        outside.map(|it| it[1] - it[0]).sum::<f64>() * line.length()
    }

    /// The nearest `wanted` triangle within `reach`: its index, its distance and each corner's share of the spot.
    pub fn nearest(
        &self,
        point: DVec3,
        reach: f64,
        wanted: &dyn Fn(usize) -> bool,
    ) -> Option<(usize, f64, [f64; 3])> {
        let (reach, mut best) = (std::cell::Cell::new(reach), None);
        let mut visit = |triangle: usize| {
            if wanted(triangle) {
                let (distance, shares) = closest(self.surface.corners(triangle).map(|it| it - point));
                if distance < reach.get() {
                    reach.set(distance);
                    best = Some((triangle, distance, shares));
                }
            }
        };
        self.walk(&mut |node| point.max(node.low).min(node.high).distance(point) < reach.get(), &mut visit);
        best
    }
}

/// As seen from the origin (Van Oosterom and Strackee, 1983).
fn solid_angle([a, b, c]: [DVec3; 3]) -> f64 {
    let [la, lb, lc] = [a, b, c].map(DVec3::length);
    2.0 * libm::atan2(a.dot(b.cross(c)), la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb)
}

/// How far along `line` it meets the triangle. Edges are a little wide, since a stop too many does no harm.
fn crossing(from: DVec3, line: DVec3, [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let (normal, turn) = ((b - a).cross(c - a), (a - from).cross(line));
    let [along, u, v] =
        [normal.dot(a - from), turn.dot(c - a), -turn.dot(b - a)].map(|it| it / normal.dot(line));
    ((0.0..1.0).contains(&along) && u > -1e-6 && v > -1e-6 && u + v < 1.0 + 1e-6).then_some(along)
}

/// How far along the line from `a` to `b` its nearest spot to `point` is, from 0 to 1.
pub fn along_line(point: DVec3, [a, b]: [DVec3; 2]) -> f64 {
    ((point - a).dot(b - a) / a.distance_squared(b).max(1e-300)).clamp(0.0, 1.0)
}

/// The distance from the origin, and the corners' shares of the nearest spot.
fn closest(corners: [DVec3; 3]) -> (f64, [f64; 3]) {
    let normal: DVec3 = area_vector(corners);
    let opposite = |at: usize| corners[(at + 1) % 3].cross(corners[(at + 2) % 3]).dot(normal);
    let within: [f64; 3] = [0, 1, 2].map(|at| opposite(at) / (2.0 * normal.length_squared()));
    let is_within: bool = normal.length() > 1e-12 && within.iter().all(|&share| share >= 0.0);
    let on_edge = |at: usize| {
        let (mut shares, next) = ([0.0; 3], (at + 1) % 3);
        shares[next] = along_line(DVec3::ZERO, [corners[at], corners[next]]);
        shares[at] = 1.0 - shares[next];
        shares
    };
    let measured =
        |shares: [f64; 3]| ((0..3).map(|at| corners[at] * shares[at]).sum::<DVec3>().length(), shares);
    if is_within {
        return measured(within);
    }
    (1..3).map(|at| measured(on_edge(at))).fold(measured(on_edge(0)), |a, b| if b.0 < a.0 { b } else { a })
}
