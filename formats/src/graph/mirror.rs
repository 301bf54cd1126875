//! Swapping left and right in a pose.

use bytemuck::{Pod, Zeroable};

use crate::layout::{LANES, Part};
use crate::section::{Record, Span, Tag};

/// How a pose is mirrored: each float is fetched from its [`MirrorSource`], then each block is
/// corrected by constants. The first record is for the moving part, and a second for the fixed part.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct MirrorRecord {
    /// [`Row`](crate::Row)s. For each rotation block, the quaternions that go before and after it.
    /// For each translation block, a row-major 3x4 matrix. For each later row, a factor and an addend.
    pub constants: Span,
    /// The model axis that is reversed: 0, 1 or 2.
    pub axis: u32,
}

impl Record for MirrorRecord {
    const TAG: Tag = Tag(*b"MIRR");
}

impl MirrorRecord {
    /// How many constants `part` needs.
    pub fn constant_rows(part: Part) -> usize {
        8 * usize::from(part.rotation_blocks)
            + 12 * usize::from(part.translation_blocks)
            + 2 * (part.rows() - part.scale_start())
    }
}

/// For each lane of one row of a pose, the float of the same part that it comes from.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct MirrorSource(pub [u32; LANES]);

impl Record for MirrorSource {
    const TAG: Tag = Tag(*b"MSRC");
}

/// For each joint, the one on the other side, or itself.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct MirrorJoint(pub u32);

impl Record for MirrorJoint {
    const TAG: Tag = Tag(*b"MJNT");
}
