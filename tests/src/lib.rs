//! A plain f64 reference for Sinew's maths, and what the tests share.

mod harness;

pub use harness::{corpus, seeded};
