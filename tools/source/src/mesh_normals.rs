//! Normals for meshes and shapes that have none.

use std::collections::HashMap;

use glam::DVec3;

use super::{Delta, Mesh, Shape};

/// Which vertices are smoothed together: those that only a texture seam or a material keeps apart.
pub struct Smoothing<'a> {
    triangles: &'a [[u32; 3]],
    /// For each vertex, the first of its group.
    groups: Vec<usize>,
}

impl<'a> Smoothing<'a> {
    /// Vertices on one spot are a group unless their `normals` differ.
    pub fn new(positions: &[DVec3], normals: &[DVec3], triangles: &'a [[u32; 3]]) -> Self {
        let mut firsts: HashMap<_, usize> = HashMap::new();
        let group = |(vertex, position): (usize, &DVec3)| {
            let normal = (normals.get(vertex).copied().unwrap_or_default() * 64.0)
                .round()
                .to_array()
                .map(|it| it as i32);
            *firsts.entry(((*position + 0.0).to_array().map(f64::to_bits), normal)).or_insert(vertex)
        };
        Self { triangles, groups: positions.iter().enumerate().map(group).collect() }
    }

    /// The mean of the faces around each vertex, by area.
    pub(crate) fn normals(&self, positions: &[DVec3]) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; positions.len()];
        for triangle in self.triangles {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
            let area: DVec3 = (b - a).cross(c - a);
            triangle.iter().for_each(|&vertex| sums[self.groups[vertex as usize]] += area);
        }
        self.groups.iter().map(|&group| sums[group].normalize_or(DVec3::Y)).collect()
    }

    /// `given` at unit length, and worked out where it is zero or missing.
    pub fn complete(&self, positions: &[DVec3], given: &[DVec3]) -> Vec<DVec3> {
        let own = |vertex: usize| given.get(vertex)?.try_normalize();
        let normals = self.normals(positions).into_iter().enumerate();
        normals.map(|(vertex, smooth)| own(vertex).unwrap_or(smooth)).collect()
    }
}

impl Mesh {
    /// Gives normal deltas to the shapes that have none, from how their faces turn.
    /// With `keep_given`, vertices that have a normal of their own keep it. Every index must be in range.
    pub fn derive_shape_normals(&mut self, keep_given: bool) {
        let is_kept =
            |vertex: usize| keep_given && self.normals.get(vertex).is_some_and(|&it| it != DVec3::ZERO);
        if (0..self.positions.len()).all(is_kept) {
            return;
        }
        let lacks = |shape: &&mut Shape| {
            !shape.deltas.is_empty() && shape.deltas.iter().all(|delta| delta.normal == DVec3::ZERO)
        };
        let shapes: Vec<&mut Shape> =
            self.morphs.iter_mut().flat_map(|morph| &mut morph.shapes).filter(lacks).collect();
        if shapes.is_empty() {
            return;
        }
        let smoothing = Smoothing::new(&self.positions, &self.normals, &self.triangles);
        let before: Vec<DVec3> = smoothing.normals(&self.positions);
        for shape in shapes {
            let mut all: Vec<Delta> =
                (0..before.len() as u32).map(|vertex| Delta { vertex, ..Delta::default() }).collect();
            shape.deltas.iter().for_each(|delta| all[delta.vertex as usize] = *delta);
            let moved: Vec<DVec3> =
                self.positions.iter().zip(&all).map(|(at, delta)| at + delta.position).collect();
            for ((delta, after), before) in all.iter_mut().zip(smoothing.normals(&moved)).zip(&before) {
                delta.normal = Some(after - before)
                    .filter(|turn| turn.length() > 1e-4 && !is_kept(delta.vertex as usize))
                    .unwrap_or_default();
            }
            shape.deltas = all.into_iter().filter(Delta::moves).collect();
        }
    }
}

impl Delta {
    /// Whether it changes anything.
    pub fn moves(&self) -> bool {
        [self.position, self.normal, self.tangent] != [DVec3::ZERO; 3]
    }
}
