//! Rigid bodies, the constraints between them, and ragdolls.

mod check;
pub(crate) mod records;
mod views;

use records::{AssemblyRecord, BodyRecord, ConstraintRecord};
pub use views::{BodyShape, Constraint, ConstraintKind, RigidBody};

use crate::container::Sections;
use crate::error::PackError;

/// The tables of a pack's rigid bodies.
#[derive(Clone, Copy, Default)]
pub(crate) struct RigidTables<'a> {
    pub(crate) assemblies: &'a [AssemblyRecord],
    pub(crate) bodies: &'a [BodyRecord],
    pub(crate) constraints: &'a [ConstraintRecord],
}

/// The records of one assembly.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Assembly<'a> {
    pub record: &'a AssemblyRecord,
    pub bodies: &'a [BodyRecord],
    pub constraints: &'a [ConstraintRecord],
}

impl<'a> RigidTables<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self { assemblies: sections.read()?, bodies: sections.read()?, constraints: sections.read()? })
    }

    #[inline]
    pub(crate) fn view(&self, record: &'a AssemblyRecord) -> Assembly<'a> {
        Assembly {
            record,
            bodies: record.bodies.of(self.bodies),
            constraints: record.constraints.of(self.constraints),
        }
    }
}
