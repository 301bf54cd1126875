//! Warped roots, strides and stops.

mod gaits;
mod stops;
mod targets;
