//! Every integration test, in one binary so that it links once.

mod builtin;
mod import;
mod jobs;
mod render;
