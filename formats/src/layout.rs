//! How a local pose lies in memory: rows of eight floats, each lane a different joint.

use bytemuck::{Pod, Zeroable};

use crate::section::{Record, Tag};

/// The floats in a row.
pub const LANES: usize = 8;

/// The unit of pose storage: one component of several joints, aligned for SIMD loads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Row(#[doc(hidden)] pub [f32; LANES]);

impl Record for Row {
    const TAG: Tag = Tag(*b"ROWS");
}

/// A run of rows: rotation blocks (x, y, z and w rows), then translation blocks and scale blocks
/// (x, y and z rows), then one row per eight curves.
///
/// Each kind of channel assigns joints to lanes in its own way, so that a skeleton with sixty
/// turning joints and one that travels pays for one translation block. Spare lanes hold the identity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Part {
    /// Blocks of four rows.
    pub rotation_blocks: u16,
    /// Blocks of three rows.
    pub translation_blocks: u16,
    /// Blocks of three rows.
    pub scale_blocks: u16,
    /// Single rows. Curve `i` is in lane `i % 8` of the moving part's curve row `i / 8`.
    pub curve_rows: u16,
}

impl Part {
    /// The first translation row. Every row from here on is a plain scalar.
    #[inline]
    pub fn translation_start(self) -> usize {
        4 * usize::from(self.rotation_blocks)
    }

    /// The first scale row.
    #[inline]
    pub fn scale_start(self) -> usize {
        self.translation_start() + 3 * usize::from(self.translation_blocks)
    }

    /// The first curve row.
    #[inline]
    pub fn curve_start(self) -> usize {
        self.scale_start() + 3 * usize::from(self.scale_blocks)
    }

    /// All its rows.
    #[inline]
    pub fn rows(self) -> usize {
        self.curve_start() + usize::from(self.curve_rows)
    }
}

/// The two parts of a local pose, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct PoseLayout {
    /// The channels that some clip of the pack moves, and all curves. Clips cover only these.
    pub moving: Part,
    /// The channels that every clip leaves at rest.
    pub fixed: Part,
}

impl PoseLayout {
    /// The rows of a whole pose.
    #[inline]
    pub fn rows(self) -> usize {
        self.moving.rows() + self.fixed.rows()
    }

    /// Each part with its first row.
    #[inline]
    pub fn parts(self) -> [(Part, usize); 2] {
        [(self.moving, 0), (self.fixed, self.moving.rows())]
    }
}
