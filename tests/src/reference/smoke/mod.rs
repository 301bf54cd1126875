//! Smoke in an open cube on the ground. The benchmark builds the same loops in `f32`.

mod air;

pub use air::Air;

type Real = f64;
