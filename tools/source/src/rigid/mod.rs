//! Rigid bodies, constraints and ragdolls. Places and directions are in the model space of the rest pose.

mod anatomy;
mod body;
mod capsules;
mod constraint;
mod ragdoll;
mod ranges;
mod tree;

pub use body::{Body, Shape};
pub use constraint::Constraint;
use glam::DVec3;
pub use ragdoll::{RagdollOptions, fitted_ragdoll};
pub use sinew_formats::ConstraintKind;

/// Bodies that start, sleep and stop together.
#[derive(Clone, Debug, PartialEq)]
pub struct Assembly {
    /// Names are unique in the character. A ragdoll's root comes first, and each other part after the one that it hangs from.
    pub bodies: Vec<Body>,
    /// Names are unique in the character.
    pub constraints: Vec<Constraint>,
    /// In the world.
    pub gravity: DVec3,
    /// Whether it stops being simulated when it has come to rest.
    pub sleeps: bool,
    /// Whether its bodies collide with one another.
    pub self_collision: bool,
    /// Where a ragdoll's belly faces.
    pub belly: DVec3,
}

impl Default for Assembly {
    fn default() -> Self {
        Self {
            bodies: Vec::new(),
            constraints: Vec::new(),
            gravity: DVec3::new(0.0, -9.81, 0.0),
            sleeps: true,
            self_collision: true,
            belly: DVec3::Z,
        }
    }
}

impl Assembly {
    /// `body`, and all that is joined to it, but not by constraint number `without` nor through an animated body.
    pub fn joined_to(&self, body: usize, without: Option<usize>) -> Vec<usize> {
        let (mut found, mut next) = (vec![body], 0);
        while let Some(&own) = found.get(next) {
            let others = self.constraints.iter().enumerate().filter(|&(index, _)| Some(index) != without);
            for (_, constraint) in others.filter(|_| !self.bodies[own].is_animated()) {
                let [first, second] = constraint.bodies;
                let other: Option<usize> =
                    [(first, second), (second, first)].iter().find(|it| it.0 == own).map(|it| it.1);
                found.extend(other.filter(|other| !found.contains(other)));
            }
            next += 1;
        }
        found
    }
}
