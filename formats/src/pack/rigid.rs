//! Finding a pack's rigid bodies and constraints.

use super::Pack;
use crate::rigid::records::AssemblyRecord;
use crate::rigid::{Assembly, Constraint, RigidBody};
use crate::section::Span;

impl<'a> Pack<'a> {
    /// Whether its rig file had a `[ragdoll]`.
    pub fn has_ragdoll(&self) -> bool {
        self.assembly(true).is_some()
    }

    /// The ragdoll's parts, from its root on, and then the other rigid bodies.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = RigidBody<'a>> + Clone + use<'a> {
        let (tables, names) = (self.rigid, self.base.names);
        tables.bodies.iter().enumerate().map(move |(index, body)| {
            RigidBody::new(body, owner(tables.assemblies, index, |it| it.bodies), names)
        })
    }

    /// The index of the body with this name.
    pub fn find_body(&self, name: &str) -> Option<usize> {
        self.bodies().position(|body| body.name == name)
    }

    /// The ragdoll's constraints, and then the others.
    pub fn constraints(&self) -> impl ExactSizeIterator<Item = Constraint<'a>> + Clone + use<'a> {
        let (tables, names) = (self.rigid, self.base.names);
        tables.constraints.iter().enumerate().map(move |(index, record)| {
            Constraint::new(record, owner(tables.assemblies, index, |it| it.constraints), names)
        })
    }

    /// The index of the constraint with this name.
    pub fn find_constraint(&self, name: &str) -> Option<usize> {
        self.constraints().position(|constraint| constraint.name == name)
    }

    /// The ragdoll, or the other bodies.
    #[doc(hidden)]
    #[inline]
    pub fn assembly(&self, is_ragdoll: bool) -> Option<Assembly<'a>> {
        let record = self.rigid.assemblies.iter().find(|it| it.has(AssemblyRecord::RAGDOLL) == is_ragdoll)?;
        Some(self.rigid.view(record))
    }
}

/// The assembly that has part number `index`. There are two at most.
fn owner(assemblies: &[AssemblyRecord], index: usize, parts: fn(&AssemblyRecord) -> Span) -> &AssemblyRecord {
    &assemblies[usize::from(!parts(&assemblies[0]).range().contains(&index))]
}
