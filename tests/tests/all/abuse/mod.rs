//! Input that is damaged or meant to harm, limits, and a long run.

mod mutate;
mod soak;
mod worlds;
