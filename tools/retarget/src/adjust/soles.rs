//! The undersides of the target's feet, as its meshes have them.

use glam::{DVec3, DVec4};
use sinew_source::surface::main_joint;
use sinew_source::{Character, Mesh, dynamics};

use crate::Plan;
use crate::figure::{Figure, is_under};

/// The vertices that are furthest along this many directions stand for a foot, and as many for its toes.
const DIRECTIONS: usize = 160;

/// The few vertices of one foot that can be its lowest.
pub(super) struct Sole(Vec<Vertex>);

/// For each joint that moves it, its place in that joint's space, times the weight.
struct Vertex(Vec<(usize, DVec4)>);

/// Vertices at rest, each with its mesh and its index there.
type Cloud<'a> = Vec<(DVec3, &'a Mesh, usize)>;

impl Sole {
    /// One for each leg, or `None` unless the meshes have them all.
    pub fn of_legs(plan: &Plan, target: &Character) -> Option<Vec<Self>> {
        let figure: Figure = plan.stances[1].figure(&target.skeleton);
        let mut clouds: Vec<[Cloud; 2]> = vec![Default::default(); plan.legs.len()];
        let owners: Vec<Option<(usize, bool)>> =
            (0..target.skeleton.joints.len()).map(|it| owner(plan, &figure, it)).collect();
        for mesh in target.meshes.iter().filter(|mesh| mesh.check(&target.skeleton).is_ok()) {
            for (vertex, place) in dynamics::rest_positions(mesh, figure.model()).into_iter().enumerate() {
                let moves = |it: &sinew_source::Influence| {
                    owners[mesh.skin[it.joint].joint.filter(|_| it.weight > 0.2)?]
                };
                let shared = || mesh.influences.get(vertex)?.iter().find_map(moves);
                if let Some((leg, is_toe)) =
                    main_joint(mesh, vertex).and_then(|it| owners[it]).or_else(shared)
                {
                    clouds[leg][usize::from(is_toe)].push((place, mesh, vertex));
                }
            }
        }
        let sole = |parts: &[Cloud; 2]| {
            let outermost = parts
                .iter()
                .flat_map(|cloud| outermost(cloud.iter().map(|it| it.0)).into_iter().map(|it| cloud[it]));
            let vertices: Vec<Vertex> =
                outermost.map(|(_, mesh, vertex)| Vertex::new(mesh, vertex)).collect();
            (!vertices.is_empty()).then_some(Self(vertices))
        };
        clouds.iter().map(sole).collect()
    }

    /// The height of its lowest point.
    pub fn height(&self, figure: &Figure) -> f64 {
        let height = |vertex: &Vertex| {
            let term = |&(joint, place): &(usize, DVec4)| {
                let matrix = &figure.model()[joint];
                matrix.matrix3.row(1).dot(place.truncate()) + matrix.translation.y * place.w
            };
            vertex.0.iter().map(term).sum::<f64>()
        };
        self.0.iter().map(height).fold(f64::MAX, f64::min)
    }
}

impl Vertex {
    fn new(mesh: &Mesh, vertex: usize) -> Self {
        let mut weights: Vec<(usize, f64)> =
            mesh.influences.get(vertex).into_iter().flatten().map(|it| (it.joint, it.weight)).collect();
        weights.extend(weights.is_empty().then_some((0, 1.0)));
        let total: f64 = weights.iter().map(|it| it.1).sum();
        let term = |(place, weight): (usize, f64)| {
            let skin = &mesh.skin[place];
            Some((
                skin.joint?,
                skin.inverse_bind.transform_point3(mesh.positions[vertex]).extend(1.0) * (weight / total),
            ))
        };
        Self(weights.into_iter().filter_map(term).collect())
    }
}

/// The leg whose foot `joint` belongs to, and whether it is below the ankle's own joint.
fn owner(plan: &Plan, figure: &Figure, joint: usize) -> Option<(usize, bool)> {
    let leg: usize = plan.legs.iter().position(|leg| is_under(figure.skeleton, joint, leg.target[2]))?;
    Some((leg, joint != plan.legs[leg].target[2]))
}

/// The places among `points` of those that are furthest in some direction.
fn outermost(points: impl Iterator<Item = DVec3> + Clone) -> Vec<usize> {
    // A spiral that covers the sphere evenly, but for its top.
    let direction = |index: usize| {
        let (y, angle) = (1.6 * index as f64 / DIRECTIONS as f64 - 1.0, 2.399_963 * index as f64);
        DVec3::new(angle.cos(), 0.0, angle.sin()) * (1.0 - y * y).sqrt() + DVec3::Y * y
    };
    let furthest =
        |along: DVec3| points.clone().map(|it| it.dot(along)).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
    let mut found: Vec<usize> = (0..DIRECTIONS).filter_map(|it| Some(furthest(direction(it))?.0)).collect();
    found.sort_unstable();
    found.dedup();
    found
}
