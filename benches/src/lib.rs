//! The baseline, the character and the scenes that the benchmarks share.

mod baseline;
mod mixed;
mod subject;

pub use baseline::Baseline;
pub use mixed::Mixed;
pub use subject::{SceneKind, Subject, bake_scene, corpus_data, read_scene};
