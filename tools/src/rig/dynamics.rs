//! Secondary motion: `[colliders.NAME]`.

mod colliders;

use super::{Rig, Table, Value};
use crate::Result;
use crate::source::Character;
use crate::source::dynamics::Integrator;

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    colliders::read(root, &mut rig.character)
}

#[allow(dead_code)]
impl Value {
    pub(crate) fn integrator(&self) -> Result<Integrator> {
        self.choice(&Vec::from_iter(Integrator::ALL.iter().map(|&it| (it.name(), it))))
    }

    /// The colliders in a list of names and patterns, in rising order.
    pub(crate) fn colliders(&self, character: &Character) -> Result<Vec<usize>> {
        let mut found: Vec<usize> = Vec::new();
        for name in self.list() {
            found.extend(
                name.matches_in("collider", character.dynamics.colliders.iter().map(|it| &*it.name))?,
            );
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }
}
