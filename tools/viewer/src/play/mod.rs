//! The three things that can play: one clip, the graph, or a crowd. Each has a world of its own.

mod actor;
mod clip;
mod crowd;
mod graph;
mod recorder;
mod stage;
#[cfg(test)]
mod tests;
mod track;

pub use actor::Actor;
pub use clip::ClipPlayer;
pub use crowd::{BudgetKind, Crowd, CrowdSettings};
pub use graph::GraphPlayer;
pub use recorder::{FrameTimes, STAGES};
pub use track::Sample;
