//! Secondary motion: colliders, and the simulations of spring bones, mass-spring systems and cloth.

mod check;
mod collider;
mod integrator;
pub(crate) mod records;
mod simulation;

pub use collider::{Collider, ColliderShape};
pub use integrator::Integrator;
use records::*;
pub use simulation::{ClothVertex, Simulation, SimulationKind};

use crate::error::PackError;
use crate::section::Sections;

#[derive(Clone, Copy)]
pub(crate) struct DynamicsSections<'a> {
    colliders: &'a [ColliderRecord],
    simulations: &'a [SimulationRecord],
    /// Of all simulations.
    tables: SimulationTables<'a>,
}

impl<'a> DynamicsSections<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self {
            colliders: sections.read()?,
            simulations: sections.read()?,
            tables: SimulationTables {
                points: sections.read()?,
                anchors: sections.read()?,
                links: sections.read()?,
                bones: sections.read()?,
                obstacles: sections.read()?,
                triangles: sections.read()?,
                vertices: sections.read()?,
            },
        })
    }
}
