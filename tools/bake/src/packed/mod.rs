//! The encoder of the packed encoding, which `sinew_formats::records::packed` describes.
//!
//! Each animated channel gets a `chart` of three numbers, and each number a `spline`. Then, a segment
//! at a time and down the skeleton, each channel gets the fewest bits of `residuals` that keep its
//! `probes` in place, given how the joints above it were rounded.

mod assemble;
mod chart;
mod descent;
mod encoder;
mod field;
mod knots;
mod probes;
mod problem;
mod residuals;
mod spline;

pub(super) use assemble::PackedKeys;
