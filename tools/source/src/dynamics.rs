//! Secondary motion. Places and directions are in the model space of the rest pose, unless they say otherwise.

mod chain;
mod check;
mod cloth;
mod collider;
mod fit;
mod sheet;
mod simulation;
mod subdivide;
mod suit;
mod weave;

pub use chain::Chain;
pub(crate) use check::require;
pub(crate) use cloth::influences;
#[doc(hidden)]
pub use cloth::rest_positions;
pub use cloth::{Weave, Welder, rest_matrices};
pub use collider::Collider;
pub use fit::fitted_colliders;
pub(crate) use fit::{clouds, distance_to_line};
pub use sheet::Sheet;
pub use simulation::{Anchor, Bone, Link, Point, Simulation, Spring};
pub use sinew_formats::{ColliderShape, Integrator, SimulationKind};
pub use subdivide::{refine, subdivide};

/// A character's colliders, spring bones, mass-spring systems, cloth, flesh and soft bodies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dynamics {
    /// Names are unique.
    pub colliders: Vec<Collider>,
    /// In the order in which they run. Names are unique.
    pub simulations: Vec<Simulation>,
}
