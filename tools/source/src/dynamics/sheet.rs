//! Meshes for cloth: a flat sheet, and a finer copy of a coarse mesh.

use glam::{DAffine3, DVec3, dvec2};

use super::cloth::{anchors, rest_positions};
use crate::{Influence, Mesh, Skeleton, SkinJoint};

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
