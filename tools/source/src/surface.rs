//! Points spread evenly over a character's meshes, for fitting shapes to its body.

use glam::{DAffine3, DVec3};

use crate::{Character, Mesh};

/// About how many a character gets.
const SAMPLES: f64 = 12_000.0;

/// One point of a mesh. Each stands for the same area.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// In model space.
    pub place: DVec3,
    /// The joint that moves it most.
    pub joint: usize,
    /// Its place among the character's.
    pub mesh: usize,
}

/// The joint that moves a vertex most.
pub fn main_joint(mesh: &Mesh, vertex: usize) -> Option<usize> {
    let strongest =
        mesh.influences.get(vertex).and_then(|it| it.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)));
    mesh.skin.get(strongest.map_or(0, |influence| influence.joint))?.joint
}

/// Whether one joint carries all of `mesh`, as it does a helmet or a sword.
pub fn is_rigid(mesh: &Mesh) -> bool {
    (1..mesh.influences.len()).all(|vertex| main_joint(mesh, vertex) == main_joint(mesh, 0))
}

/// The meshes of `character`, with its joints at `model`. Malformed meshes are passed over.
pub fn samples(character: &Character, model: &[DAffine3]) -> Vec<Sample> {
    let sound =
        character.meshes.iter().enumerate().filter(|(_, mesh)| mesh.check(&character.skeleton).is_ok());
    let meshes: Vec<(usize, &Mesh, Vec<DVec3>)> =
        sound.map(|(index, mesh)| (index, mesh, crate::dynamics::rest_positions(mesh, model))).collect();
    let corners = |places: &[DVec3], triangle: &[u32; 3]| triangle.map(|vertex| places[vertex as usize]);
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).length();
    let total: f64 = meshes
        .iter()
        .flat_map(|(_, mesh, places)| mesh.triangles.iter().map(|it| area(corners(places, it))))
        .sum();
    let (mut samples, mut owed) = (Vec::new(), 0.0);
    for (index, mesh, places) in meshes.iter().filter(|_| total.is_normal()) {
        for triangle in &mesh.triangles {
            let [a, b, c] = corners(places, triangle);
            owed += SAMPLES * area([a, b, c]) / total;
            while owed >= 1.0 {
                owed -= 1.0;
                let weights: DVec3 = scattered(samples.len());
                let joint: Option<usize> = main_joint(mesh, triangle[weights.max_position()] as usize);
                let place: DVec3 = a * weights.x + b * weights.y + c * weights.z;
                samples.extend(joint.map(|joint| Sample { place, joint, mesh: *index }));
            }
        }
    }
    samples
}

/// Weights of a triangle's corners, from Roberts's sequence of low discrepancy.
fn scattered(index: usize) -> DVec3 {
    let [u, v] =
        [0.754_877_666_246_7, 0.569_840_290_998].map(|step: f64| (0.5 + step * index as f64).fract());
    let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
    DVec3::new(1.0 - u - v, u, v)
}

/// The value that `share` of `values` lie below, or 0 if there are none.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let rank: usize = ((values.len() as f64 * share) as usize).min(values.len().saturating_sub(1));
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(rank, f64::total_cmp).1 }
}
