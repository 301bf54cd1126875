//! Secondary motion: colliders, and the choice of an integrator.

mod collider;
mod integrator;

pub use collider::{Collider, ColliderShape};
pub use integrator::Integrator;

use crate::error::PackError;
use crate::pack::Pack;
use crate::section::Sections;
use records::ColliderRecord;

pub(crate) mod records {
    pub use super::collider::ColliderRecord;
}

#[derive(Clone, Copy)]
pub(crate) struct DynamicsSections<'a> {
    colliders: &'a [ColliderRecord],
}

impl<'a> DynamicsSections<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self { colliders: sections.read()? })
    }

    pub(crate) fn check(&self, pack: &Pack) -> Result<(), PackError> {
        self.colliders.iter().enumerate().try_for_each(|(index, collider)| collider.check(pack, index))
    }
}
