//! The baseline and the character that the benchmarks share.

mod baseline;
mod subject;

pub use baseline::Baseline;
pub use subject::{SceneKind, Subject, corpus_data};
