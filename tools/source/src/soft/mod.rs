//! Flesh and soft bodies: meshes that are filled with tetrahedra.

mod body;
mod bridges;
mod fill;
mod flesh;
mod lattice;
mod material;

use std::ops::RangeInclusive;

pub use body::BodyOptions;
#[doc(hidden)]
pub use fill::Shell;
pub use flesh::FleshRegion;
use glam::{DAffine3, DQuat, DVec3};
pub use lattice::{Cell, Lattice, Spot};
pub use material::{Amount, Material, Stiffness};
use sinew_formats::records::lattice::MAX_DRAPES;

use crate::dynamics::{Simulation, SimulationKind, require};
use crate::{Character, Error, Result};

/// How many tetrahedra a soft body, and flesh, can be asked to have.
pub const BODY_TETRAHEDRA: RangeInclusive<usize> = 5..=100_000;
/// See [`BODY_TETRAHEDRA`].
pub const FLESH_TETRAHEDRA: RangeInclusive<usize> = 5..=10_000;

/// What flesh or a soft body has beyond its points. A soft body also has a joint of its own name, with no parent.
#[derive(Clone, Debug, PartialEq)]
pub struct Elements {
    /// In the model space of the rest pose, but along `axes`.
    pub lattice: Lattice,
    /// From the lattice's axes to the model's.
    pub axes: DQuat,
    /// The same all through.
    pub material: Material,
    /// In the character's order.
    pub meshes: Vec<EmbeddedMesh>,
    /// What a soft body starts with.
    pub velocity: DVec3,
    /// The same about its joint, in radians a second.
    pub spin: DVec3,
    /// Whether a soft body stops being simulated when it has come to rest, as it does by default.
    pub sleeps: bool,
}

/// A mesh that follows tetrahedra.
#[derive(Clone, Debug, PartialEq)]
pub struct EmbeddedMesh {
    /// Of one of the character's meshes.
    pub name: String,
    /// How far each vertex follows, from 0 to 1.
    pub shares: Vec<f64>,
}

impl Elements {
    fn new(lattice: Lattice, material: Material, meshes: Vec<EmbeddedMesh>) -> Self {
        Self {
            lattice,
            axes: DQuat::IDENTITY,
            material,
            meshes,
            velocity: DVec3::ZERO,
            spin: DVec3::ZERO,
            sleeps: true,
        }
    }

    /// The joints' matrices in the lattice's space, given those in model space.
    pub fn along_axes(axes: DQuat, model: &[DAffine3]) -> Vec<DAffine3> {
        model.iter().map(|matrix| DAffine3::from_quat(axes.inverse()) * *matrix).collect()
    }

    /// They are those of `simulation`, which runs after `earlier`.
    pub(crate) fn check(
        &self,
        simulation: &Simulation,
        character: &Character,
        earlier: &[Simulation],
    ) -> Result<()> {
        self.material.check()?;
        let is_body: bool = simulation.kind == SimulationKind::SoftBody;
        require(
            is_body || self.material.yield_stress.is_none(),
            "flesh always springs back, so it has no yield stress",
        )?;
        require(
            self.lattice.point_count() == simulation.points.len(),
            "its points aren't the corners of its cells",
        )?;
        require(simulation.points.iter().any(|point| !point.pinned), "all of its points are pinned")?;
        require(self.velocity.abs().max_element() <= 1e3, "its velocity is over 1000 metres a second")?;
        require(self.spin.abs().max_element() <= 1e3, "its spin is over 1000 radians a second")?;
        let joint =
            character.skeleton.find_joint(&simulation.name).map(|joint| &character.skeleton.joints[joint]);
        let is_placed: bool = joint.is_some_and(|it| it.parent.is_none())
            && simulation
                .points
                .iter()
                .all(|it| matches!(it.anchors[..], [anchor] if anchor.joint.is_none()));
        require(
            is_placed || !is_body,
            "it needs a joint of its name with no parent, and points in model space",
        )?;
        require(!self.meshes.is_empty() && simulation.mesh.is_none(), "its tetrahedra must hold a mesh")?;
        for EmbeddedMesh { name, shares } in &self.meshes {
            let mesh = character.meshes.iter().find(|mesh| mesh.name == *name);
            if mesh.is_none_or(|mesh| mesh.positions.len() != shares.len()) {
                return Err(Error::new(format!(
                    "the mesh {name:?} is missing, or has changed since it was filled"
                )));
            }
            let others = Vec::from_iter(earlier.iter().filter(|it| it.moved_meshes().any(|it| it == name)));
            let is_alone = |it: &&Simulation| is_body || it.kind == SimulationKind::SoftBody;
            require(
                !others.iter().any(is_alone),
                &format!("a soft body can't share the mesh {name:?} with another simulation"),
            )?;
            require(
                others.len() < MAX_DRAPES,
                &format!("at most {MAX_DRAPES} simulations can move the mesh {name:?}"),
            )?;
        }
        Ok(())
    }
}
