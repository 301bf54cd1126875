//! The four things that can play: one clip, the graph, a recording, or a crowd. Each has a world of its own.

mod actor;
mod clip;
mod crowd;
mod graph;
mod history;
mod moment;
mod pull;
mod recorder;
mod stage;
mod steering;
mod tape;
#[cfg(test)]
mod tests;
mod track;

pub use actor::{Actor, Footing};
pub use clip::ClipPlayer;
pub use crowd::{BudgetKind, Crowd, CrowdSettings};
pub use graph::GraphPlayer;
pub use history::History;
pub use moment::{Moment, SearchPath};
pub use pull::Grip;
pub use recorder::{FrameTimes, STAGES};
pub use steering::{Steering, Wish};
pub use tape::{Recorded, Tape};
pub use track::{Plotted, Sample};
