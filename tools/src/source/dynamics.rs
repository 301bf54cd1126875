//! Secondary motion. Places and directions are in the model space of the rest pose.

mod collider;

pub use collider::Collider;
pub use sinew_formats::{ColliderShape, Integrator};

use super::Skeleton;
use crate::{Error, Result};

/// A character's colliders.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Dynamics {
    /// Names are unique.
    pub colliders: Vec<Collider>,
}

impl Dynamics {
    /// Finds the first setting that can't work.
    pub(crate) fn check(&self, skeleton: &Skeleton) -> Result<()> {
        for (index, collider) in self.colliders.iter().enumerate() {
            let is_first: bool = self.colliders[..index].iter().all(|other| other.name != collider.name);
            require(is_first, "another collider has the same name")
                .and_then(|()| collider.check(skeleton))
                .map_err(|error| error.at(format!("collider {:?}", collider.name)))?;
        }
        Ok(())
    }
}

fn require(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(cause)) }
}

/// Checks a joint that is to carry something, which needs its matrix to have an inverse.
fn check_carrier(joint: Option<usize>, skeleton: &Skeleton) -> Result<()> {
    let Some(joint) = joint else { return Ok(()) };
    require(joint < skeleton.joints.len(), "its joint isn't in the skeleton")?;
    match skeleton.chain(joint).map(|it| &skeleton.joints[it]).find(|it| !it.rest.scale.recip().is_finite()) {
        Some(flat) => Err(Error::new(format!("the joint {:?} is scaled to nothing at rest", flat.name))),
        None => Ok(()),
    }
}
