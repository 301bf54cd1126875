//! How far the meshes carry the error of a joint or a curve. A sword is much longer than a shell is wide.

use glam::{DAffine3, DVec3};
use sinew_source::{Character, Influence, Mesh};

/// From this weight on a vertex counts in full, since the errors of its joints add up.
const HEAVY: f64 = 0.25;

pub(super) struct Reach {
    /// For each joint, how far its vertices lie along its own axes.
    pub joints: Vec<DVec3>,
    /// For each curve, the furthest that a change of 1 moves a vertex, in model space at rest.
    pub curves: Vec<f64>,
}

impl Reach {
    /// A malformed mesh is left out here, and refused when it is written.
    pub fn of(character: &Character) -> Self {
        let skeleton = &character.skeleton;
        let mut reach = Self {
            joints: vec![DVec3::ZERO; skeleton.joints.len()],
            curves: vec![0.0; skeleton.curves.len()],
        };
        let model: Vec<DAffine3> = skeleton.local_to_model(&skeleton.rest_pose().joints);
        for mesh in character.meshes.iter().filter(|mesh| mesh.check(skeleton).is_ok()) {
            reach.add_skin(mesh);
            reach.add_curves(mesh, &model);
        }
        reach
    }

    fn add_skin(&mut self, mesh: &Mesh) {
        for (vertex, &position) in mesh.positions.iter().enumerate() {
            for Influence { joint, weight } in influences(mesh, vertex) {
                let bound = &mesh.skin[joint];
                if let Some(reach) = bound.joint.map(|joint| &mut self.joints[joint]) {
                    *reach = reach
                        .max(bound.inverse_bind.transform_point3(position).abs() * (weight / HEAVY).min(1.0));
                }
            }
        }
    }

    fn add_curves(&mut self, mesh: &Mesh, model: &[DAffine3]) {
        let palette: Vec<DAffine3> = mesh.skin.iter().map(|bound| bound.matrix(model)).collect();
        let mut widen = |curve: usize, vertex: usize, change: DVec3| {
            let moved: DVec3 = influences(mesh, vertex)
                .map(|it| palette[it.joint].transform_vector3(change) * it.weight)
                .sum();
            self.curves[curve] = self.curves[curve].max(moved.length());
        };
        for morph in &mesh.morphs {
            for shape in &morph.shapes {
                shape.deltas.iter().for_each(|delta| {
                    widen(morph.curve, delta.vertex as usize, delta.position / shape.weight)
                });
            }
        }
        let Some(cache) = &mesh.cache else { return };
        for frames in cache.frames.windows(2) {
            for (vertex, (from, to)) in frames[0].positions.iter().zip(&frames[1].positions).enumerate() {
                widen(cache.curve, vertex, to - from);
            }
        }
    }
}

/// With weights that sum to 1. A vertex that has none follows the skin's first joint.
fn influences(mesh: &Mesh, vertex: usize) -> impl Iterator<Item = Influence> {
    let own = mesh.influences.get(vertex).into_iter().flatten().filter(|it| it.weight > 0.0);
    let sum: f64 = own.clone().map(|it| it.weight).sum();
    let rigid = (sum == 0.0).then_some(Influence { joint: 0, weight: 1.0 });
    own.map(move |it| Influence { weight: it.weight / sum, ..*it }).chain(rigid)
}
