//! Writes secondary motion, with its places taken from the rest pose's model space into the joints' own.

use glam::{DAffine3, DMat3, DVec3};
use sinew_formats::PackWriter;
use sinew_formats::records::NONE;
use sinew_formats::records::dynamics::ColliderRecord;

use crate::Result;
use crate::source::Character;
use crate::source::dynamics::{Collider, ColliderShape};

/// The secondary motion of a character that has been checked.
pub(super) struct BakedDynamics<'a> {
    character: &'a Character,
    /// The rest pose's.
    model: Vec<DAffine3>,
}

impl<'a> BakedDynamics<'a> {
    pub fn new(character: &'a Character) -> Result<Self> {
        character.dynamics.check(&character.skeleton)?;
        Ok(Self { character, model: character.skeleton.rest_model() })
    }

    pub fn write(&self, writer: &mut PackWriter) {
        for collider in &self.character.dynamics.colliders {
            let record: ColliderRecord = self.collider(collider, writer);
            writer.push(&[record]);
        }
    }

    fn matrix(&self, joint: Option<usize>) -> DAffine3 {
        joint.map_or(DAffine3::IDENTITY, |joint| self.model[joint])
    }

    fn collider(&self, collider: &Collider, writer: &mut PackWriter) -> ColliderRecord {
        let matrix: DAffine3 = self.matrix(collider.joint);
        let is_plane: bool = collider.shape == ColliderShape::Plane;
        ColliderRecord {
            name: writer.push_name(&collider.name),
            joint: joint_number(collider.joint),
            shape: collider.shape as u32,
            ends: collider.ends.map(|end| floats(matrix.inverse().transform_point3(end))),
            radius: if is_plane { 0.0 } else { (collider.radius / mean_scale(matrix.matrix3)) as f32 },
        }
    }
}

fn joint_number(joint: Option<usize>) -> u32 {
    joint.map_or(NONE, |joint| joint as u32)
}

fn floats(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().to_array()
}

fn mean_scale(matrix: DMat3) -> f64 {
    (matrix.to_cols_array().iter().map(|part| part * part).sum::<f64>() / 3.0).sqrt()
}
