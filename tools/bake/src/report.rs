//! What a bake gives back.

use sinew_formats::PackBuffer;
use sinew_source::Warning;

/// A finished pack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baked {
    /// Ready to be opened, or written to a file.
    pub bytes: PackBuffer,
    /// One per clip, in order.
    pub clips: Vec<ClipReport>,
    /// Each tolerance that couldn't be met, and whatever else was baked but may not work as meant.
    pub warnings: Vec<Warning>,
}

/// The size and the measured error of one clip.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipReport {
    /// The clip's name.
    pub name: String,
    /// How many frames are stored.
    pub frames: usize,
    /// All that the clip adds to the pack.
    pub bytes: u64,
    /// The same frames as floats: 40 bytes a joint and 4 a curve.
    pub raw_bytes: u64,
    /// The error that was allowed.
    pub tolerance: f64,
    /// The worst error where the tolerance is a guarantee: at the source's keys, and between them
    /// unless it has a key on every frame.
    pub max_error: f64,
    /// The joint that has that error, or `None` if there is no error.
    pub worst_joint: Option<String>,
    /// The worst error between keys.
    pub max_error_between_keys: f64,
    /// The worst error of a curve, in the terms of [`BakeOptions::curve_tolerance`](super::BakeOptions).
    pub max_curve_error: f64,
}
