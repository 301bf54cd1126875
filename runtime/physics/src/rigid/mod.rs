//! Rigid bodies, by Catto's soft step: collision once, then substeps that each warm start, solve, move and relax.
//!
//! An *assembly* is one character's ragdoll, or its other bodies. Assemblies that may touch form an *island*, and
//! a job steps a *batch* of islands. In a batch, any eight constraints that share no body are solved at once.

mod angles;
mod bodies;
mod bundles;
mod colours;
mod constraint_setting;
mod constraints;
mod contacts;
mod detect;
mod found;
mod hull;
mod islands;
mod ledger;
mod nearby;
mod scenery;
mod shape;
mod state;
mod step;
mod touches;
pub mod wide;

pub use islands::{Entry, Islands};
pub use scenery::{Form, HeightField, Node, Obstacle, Scenery};
pub use shape::{Bounds, Shape, axes_of, rotation_of};
pub(crate) use shape::{Touch, share};
pub use state::{BodyState, Header, Hit, State, WideBodyState, take, taken};
pub use step::{Capacity, Step, Surroundings, step};
pub(crate) use touches::with_shape;
