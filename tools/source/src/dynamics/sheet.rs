//! Meshes for cloth: a flat sheet, and a finer copy of a coarse mesh.

use std::collections::HashMap;

use glam::{DAffine3, DVec3, dvec2};

use super::cloth::{anchors, rest_positions};
use crate::{Error, Influence, Mesh, Primitive, Result, Skeleton, SkinJoint};

/// A grid of points between four corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sheet {
    /// Top left, top right, bottom left and bottom right, as seen from its front.
    pub corners: [DVec3; 4],
    /// Points across and down: at least two each.
    pub size: [usize; 2],
}

impl Sheet {
    /// As a mesh that `joint` carries. Its vertices go row by row, from the top left.
    pub fn mesh(&self, name: impl Into<String>, skeleton: &Skeleton, joint: Option<usize>) -> Mesh {
        let ([across, down], [a, b, c, d]) = (self.size, self.corners);
        let last = dvec2(across as f64 - 1.0, down as f64 - 1.0);
        let uvs = Vec::from_iter(
            (0..across * down).map(|it| dvec2((it % across) as f64, (it / across) as f64) / last),
        );
        let positions = uvs.iter().map(|uv| a.lerp(b, uv.x).lerp(c.lerp(d, uv.x), uv.y)).collect();
        let cells = (0..across * down.saturating_sub(1)).filter(|it| (it + 1) % across != 0);
        let triangles = cells.flat_map(|it| {
            let [a, b, c, d] = [it, it + 1, it + across, it + across + 1].map(|it| it as u32);
            [[a, c, d], [a, d, b]]
        });
        let skin: Vec<SkinJoint> = vec![bound(joint, &skeleton.rest_model())];
        Mesh { uvs, skin, ..Mesh::new(name, positions, triangles.collect()) }
    }

    /// As a mesh whose vertices each move as the nearest vertex of `body` does.
    pub fn skinned_mesh(&self, name: impl Into<String>, skeleton: &Skeleton, body: &Mesh) -> Mesh {
        let (mut mesh, model) = (self.mesh(name, skeleton, None), skeleton.rest_model());
        let places: Vec<DVec3> = rest_positions(body, &model);
        mesh.skin = (0..model.len()).map(Some).chain([None]).map(|joint| bound(joint, &model)).collect();
        let weights = |position: &DVec3| {
            let distance = |vertex: &usize| places[*vertex].distance_squared(*position);
            let nearest = (0..places.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let anchors = nearest.into_iter().flat_map(|vertex| anchors(body, vertex));
            anchors
                .map(|it| Influence { joint: it.joint.unwrap_or(model.len()), weight: it.weight })
                .collect()
        };
        mesh.influences = mesh.positions.iter().map(weights).collect();
        mesh
    }
}

fn bound(joint: Option<usize>, model: &[DAffine3]) -> SkinJoint {
    let inverse = joint.map(|joint| model[joint].inverse()).filter(DAffine3::is_finite);
    SkinJoint { joint, inverse_bind: inverse.unwrap_or(DAffine3::IDENTITY) }
}

/// `mesh` with each triangle cut into four. Its vertices get new numbers.
///
/// # Errors
/// If it has morph targets or a vertex cache.
pub fn subdivide(mesh: &Mesh) -> Result<Mesh> {
    if !mesh.morphs.is_empty() || mesh.cache.is_some() {
        return Err(Error::new("a mesh with morph targets or a vertex cache can't be subdivided"));
    }
    // Each new vertex lies halfway between two old ones, which may be the same.
    let (mut pairs, mut triangles, mut primitives) = (Vec::<[usize; 2]>::new(), Vec::new(), Vec::new());
    for primitive in &mesh.primitives {
        let (first_vertex, first_triangle) = (pairs.len(), triangles.len());
        let mut known: HashMap<[usize; 2], u32> = HashMap::new();
        for &[a, b, c] in &mesh.triangles[primitive.triangles.clone()] {
            let [a, b, c, ab, bc, ca] = [[a, a], [b, b], [c, c], [a, b], [b, c], [c, a]].map(|[from, to]| {
                *known.entry([from.min(to) as usize, from.max(to) as usize]).or_insert_with_key(|&pair| {
                    pairs.push(pair);
                    pairs.len() as u32 - 1
                })
            });
            triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
        }
        let (vertices, triangles) = (first_vertex..pairs.len(), first_triangle..triangles.len());
        primitives.push(Primitive { vertices, triangles, ..primitive.clone() });
    }
    fn halfway<T>(pairs: &[[usize; 2]], values: &[T], mix: impl Fn(&T, &T) -> T) -> Vec<T> {
        pairs.iter().filter_map(|&[a, b]| Some(mix(values.get(a)?, values.get(b)?))).collect()
    }
    let halved = |it: &Influence| Influence { weight: it.weight / 2.0, ..*it };
    Ok(Mesh {
        positions: halfway(&pairs, &mesh.positions, |a, b| a.midpoint(*b)),
        normals: halfway(&pairs, &mesh.normals, |a, b| a.midpoint(*b)),
        tangents: halfway(&pairs, &mesh.tangents, |a, b| a.midpoint(*b).with_w(a.w)),
        uvs: halfway(&pairs, &mesh.uvs, |a, b| a.midpoint(*b)),
        influences: halfway(&pairs, &mesh.influences, |a, b| a.iter().chain(b).map(halved).collect()),
        triangles,
        primitives,
        ..mesh.clone()
    })
}
