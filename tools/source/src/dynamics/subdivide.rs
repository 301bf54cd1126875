//! Finer meshes, which can show a bend or a dent.

use std::collections::HashMap;

use glam::DVec3;

use super::rest_positions;
use crate::{Error, Influence, Mesh, Primitive, Result};

/// Where the vertices of a finer mesh come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Old(usize),
    /// Halfway between two earlier new ones.
    Between([u32; 2]),
}

/// A finer mesh in the making.
#[derive(Default)]
struct Splitter {
    origins: Vec<Origin>,
    /// Of the primitive at hand.
    known: HashMap<Origin, u32>,
    triangles: Vec<[u32; 3]>,
}

impl Splitter {
    fn vertex(&mut self, origin: Origin) -> u32 {
        *self.known.entry(origin).or_insert_with(|| {
            self.origins.push(origin);
            self.origins.len() as u32 - 1
        })
    }

    fn between(&mut self, a: u32, b: u32) -> u32 {
        self.vertex(Origin::Between([a.min(b), a.max(b)]))
    }

    /// Adds to `values` until each new vertex has one. There are none if there are no `old` ones.
    fn fill<T: Clone>(&self, values: &mut Vec<T>, old: &[T], mix: impl Fn(&T, &T) -> T) {
        for origin in self.origins.iter().skip(values.len()).filter(|_| !old.is_empty()) {
            values.push(match *origin {
                Origin::Old(vertex) => old[vertex].clone(),
                Origin::Between([a, b]) => mix(&values[a as usize], &values[b as usize]),
            });
        }
    }

    fn mixed<T: Clone>(&self, old: &[T], mix: impl Fn(&T, &T) -> T) -> Vec<T> {
        let mut values: Vec<T> = Vec::new();
        self.fill(&mut values, old, mix);
        values
    }

    /// `split` adds the triangles that take the place of one.
    fn apply(mesh: &Mesh, mut split: impl FnMut(&mut Self, [u32; 3])) -> Mesh {
        let (mut new, mut primitives, mut mesh) = (Self::default(), Vec::new(), mesh.clone());
        for primitive in &mesh.primitives {
            let (first_vertex, first_triangle) = (new.origins.len(), new.triangles.len());
            new.known.clear();
            for corners in &mesh.triangles[primitive.triangles.clone()] {
                let corners: [u32; 3] = corners.map(|old| new.vertex(Origin::Old(old as usize)));
                split(&mut new, corners);
            }
            let (vertices, triangles) =
                (first_vertex..new.origins.len(), first_triangle..new.triangles.len());
            primitives.push(Primitive { vertices, triangles, ..primitive.clone() });
        }
        let halved = |it: &Influence| Influence { weight: it.weight / 2.0, ..*it };
        mesh.positions = new.mixed(&mesh.positions, |a, b| a.midpoint(*b));
        mesh.normals = new.mixed(&mesh.normals, |a, b| a.midpoint(*b));
        mesh.tangents = new.mixed(&mesh.tangents, |a, b| a.midpoint(*b).with_w(a.w));
        mesh.uvs = new.mixed(&mesh.uvs, |a, b| a.midpoint(*b));
        mesh.influences = new.mixed(&mesh.influences, |a, b| a.iter().chain(b).map(halved).collect());
        mesh.look.colors = new.mixed(&mesh.look.colors, |a, b| a.midpoint(*b));
        mesh.look.second_uvs = new.mixed(&mesh.look.second_uvs, |a, b| a.midpoint(*b));
        Mesh { triangles: new.triangles, primitives, ..mesh }
    }
}

fn can_be_split(mesh: &Mesh) -> bool {
    mesh.morphs.is_empty() && mesh.cache.is_none()
}

/// `mesh` with each triangle cut into four. Its vertices get new numbers.
///
/// # Errors
/// If it has morph targets or a vertex cache.
pub fn subdivide(mesh: &Mesh) -> Result<Mesh> {
    if !can_be_split(mesh) {
        return Err(Error::new("a mesh with morph targets or a vertex cache can't be subdivided"));
    }
    Ok(Splitter::apply(mesh, |new, [a, b, c]| {
        let [ab, bc, ca] = [new.between(a, b), new.between(b, c), new.between(c, a)];
        new.triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
    }))
}

/// `mesh` with its edges halved until none is over `longest`, with the joints at `model`. Whether an edge is halved depends
/// on that edge alone, so no crack opens. `None` if it needs no cut, or has morph targets or a vertex cache.
pub fn refine(mesh: &Mesh, model: &[glam::DAffine3], longest: f64) -> Option<Mesh> {
    let (old, mut places): (Vec<DVec3>, Vec<DVec3>) = (rest_positions(mesh, model), Vec::new());
    let split = |new: &mut Splitter, corners: [u32; 3]| {
        let mut waiting: Vec<[u32; 3]> = vec![corners];
        while let Some(corners) = waiting.pop() {
            new.fill(&mut places, &old, |a, b| a.midpoint(*b));
            let side =
                |at: usize| places[corners[at] as usize].distance(places[corners[(at + 1) % 3] as usize]);
            let at: usize = DVec3::new(side(0), side(1), side(2)).max_position();
            if side(at) > longest {
                let [a, b, c] = [0, 1, 2].map(|it| corners[(at + it) % 3]);
                let middle: u32 = new.between(a, b);
                waiting.extend([[middle, b, c], [a, middle, c]]);
            } else {
                new.triangles.push(corners);
            }
        }
    };
    can_be_split(mesh)
        .then(|| Splitter::apply(mesh, split))
        .filter(|it| it.triangles.len() > mesh.triangles.len())
}
