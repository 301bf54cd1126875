//! Source values as the fields of a pack's records.

use glam::{DAffine3, DVec3};
use sinew_formats::ClipKind;
use sinew_formats::records::NONE;

use crate as source;

/// Rounded to `f32`.
pub fn floats(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().to_array()
}

/// The three rows, rounded to `f32`.
pub fn matrix_rows(matrix: DAffine3) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| matrix.to_cols_array_2d().map(|column| column[row] as f32))
}

/// `None` becomes the format's mark for no index.
pub fn index_or_none(index: Option<usize>) -> u32 {
    index.map_or(NONE, |index| index as u32)
}

/// The kind without its reference pose.
pub fn clip_kind(kind: &source::ClipKind) -> ClipKind {
    match kind {
        source::ClipKind::Pose => ClipKind::Pose,
        source::ClipKind::Additive(_) => ClipKind::Additive,
        source::ClipKind::MeshAdditive(_) => ClipKind::MeshAdditive,
    }
}
