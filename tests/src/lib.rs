//! A plain f64 reference for Sinew's maths, and what the tests share.

pub mod fixture;
mod harness;
pub mod reference;

pub use harness::{corpus, seeded};
