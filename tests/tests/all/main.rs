//! Every integration test, in one binary so that it links once.

mod abuse;
mod bake;
mod bind;
mod blending;
mod builtin;
mod counters;
mod decompose;
mod deform;
mod detail;
mod dynamics;
mod edges;
mod flock;
mod frozen;
mod graph;
mod ik;
mod import;
mod jobs;
mod kernels;
mod learn;
mod live_retarget;
mod packs;
mod particles;
mod render;
mod retarget;
mod rig;
mod world;
