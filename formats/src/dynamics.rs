//! Secondary motion: colliders, and the simulations of spring bones, mass-spring systems, cloth, flesh and soft bodies.

mod check;
mod collider;
mod integrator;
pub(crate) mod lattice;
pub(crate) mod records;
mod simulation;

pub use collider::{Collider, ColliderShape};
pub use integrator::Integrator;
use records::*;
pub use simulation::{ClothVertex, Simulation, SimulationKind};

use crate::container::Sections;
use crate::error::PackError;
use crate::names::Names;

#[derive(Clone, Copy)]
pub(crate) struct DynamicsSections<'a> {
    names: Names<'a>,
    pub(crate) colliders: &'a [ColliderRecord],
    simulations: &'a [SimulationRecord],
    /// Of all simulations.
    tables: SimulationTables<'a>,
    lattices: lattice::LatticeSections<'a>,
}

impl<'a> DynamicsSections<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>, names: Names<'a>) -> Result<Self, PackError> {
        Ok(Self {
            names,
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
                point_order: sections.read()?,
                link_runs: sections.read()?,
                own_spaces: sections.read()?,
            },
            lattices: lattice::LatticeSections::read(sections)?,
        })
    }
}
