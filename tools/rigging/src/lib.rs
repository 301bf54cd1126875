//! Offline tools that turn costly deformation into bones and weights.
//!
//! They work on the vertices of all a character's meshes as one list, mesh after mesh, in model space.

mod bind;
pub mod decompose;
mod frames;
mod learn;
mod measure;
mod point_cache;
mod poser;
mod poses;

pub use bind::{BindOptions, BindReport, bind};
pub use frames::{Take, VertexAnimation};
pub use learn::{Gap, LearnOptions, Learned, LearnedDeformer, learn};
pub use measure::Deviation;
pub use poser::Poser;
pub use poses::{PoseOptions, random_poses};

/// Told the stage that a tool is in, such as "fitting", and the share of it that is done, from 0 to 1.
/// It may be called from any thread.
pub type OnProgress<'a> = &'a (dyn Fn(&'static str, f64) + Sync);

/// The diagonal of the box around `points`, or 0 if there are none.
pub fn diagonal(points: &[glam::DVec3]) -> f64 {
    let corners = points.iter().map(|&point| (point, point));
    corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map_or(0.0, |(low, high)| low.distance(high))
}
