//! Writes secondary motion, with its places taken from the rest pose's model space into the joints' own.

mod advice;
mod binding;
mod lattice;
mod order;
mod simulation;
mod tethers;

use glam::{DAffine3, DMat3};
use sinew_formats::PackWriter;
use sinew_formats::records::dynamics::ColliderRecord;
use sinew_source::dynamics::{Collider, ColliderShape, Simulation, SimulationKind};
use sinew_source::fields::{floats, index_or_none};
use sinew_source::{Character, Result, Warning};

use super::channel::{Channel, Kind};

/// The secondary motion of a character that has been checked.
pub(super) struct BakedDynamics<'a> {
    character: &'a Character,
    /// The rest pose's.
    model: Vec<DAffine3>,
}

impl<'a> BakedDynamics<'a> {
    pub fn new(character: &'a Character) -> Result<Self> {
        character.dynamics.check(character)?;
        Ok(Self { character, model: character.skeleton.rest_model() })
    }

    /// The channels that the runtime writes.
    pub fn channels(&self) -> Vec<Channel> {
        let simulations = &self.character.dynamics.simulations;
        let bones = simulations
            .iter()
            .flat_map(|simulation| &simulation.bones)
            .map(|bone| (Kind::Rotation, bone.joint));
        let bodies = simulations.iter().filter_map(|it| self.joint_of(it));
        let of_bodies = bodies.flat_map(|joint| [(Kind::Rotation, joint), (Kind::Translation, joint)]);
        bones.chain(of_bodies).map(|(kind, index)| Channel { kind, index }).collect()
    }

    /// The joint that follows a soft body.
    fn joint_of(&self, simulation: &Simulation) -> Option<usize> {
        self.character
            .skeleton
            .find_joint(&simulation.name)
            .filter(|_| simulation.kind == SimulationKind::SoftBody)
    }

    pub fn write(&self, writer: &mut PackWriter) -> Result<Vec<Warning>> {
        for collider in &self.character.dynamics.colliders {
            let record: ColliderRecord = self.collider(collider, writer);
            writer.push(&[record]);
        }
        let mut warnings: Vec<Warning> = Vec::new();
        for (index, simulation) in (0..).zip(&self.character.dynamics.simulations) {
            let place = format!("{} {:?}", simulation.kind.name(), simulation.name);
            let own: Vec<Warning> =
                self.write_simulation(index, simulation, writer).map_err(|it| it.at(&place))?;
            warnings.extend(own.into_iter().map(|it| it.at(&place)));
        }
        Ok(warnings)
    }

    fn matrix(&self, joint: Option<usize>) -> DAffine3 {
        joint.map_or(DAffine3::IDENTITY, |joint| self.model[joint])
    }

    fn collider(&self, collider: &Collider, writer: &mut PackWriter) -> ColliderRecord {
        let matrix: DAffine3 = self.matrix(collider.joint);
        let is_plane: bool = collider.shape == ColliderShape::Plane;
        ColliderRecord {
            name: writer.push_name(&collider.name),
            joint: index_or_none(collider.joint),
            shape: collider.shape as u32,
            ends: collider.ends.map(|end| floats(matrix.inverse().transform_point3(end))),
            radius: if is_plane { 0.0 } else { (collider.radius / mean_scale(matrix.matrix3)) as f32 },
        }
    }
}

fn mean_scale(matrix: DMat3) -> f64 {
    (matrix.to_cols_array().iter().map(|part| part * part).sum::<f64>() / 3.0).sqrt()
}
