//! Named weights per joint.

use bytemuck::{Pod, Zeroable};

use crate::base::Base;
use crate::error::{PackError, require};
use crate::layout::Row;
use crate::section::{Record, Span, Tag};

/// One mask.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MaskRecord {
    /// In the names.
    pub name: Span,
    /// [`Row`]s shaped like a pose, with a weight from 0 to 1 in place of every component.
    pub weights: Span,
}

impl Record for MaskRecord {
    const TAG: Tag = Tag(*b"MASK");
}

/// How much of a layer each joint and curve takes.
#[derive(Clone, Copy, Debug)]
pub struct Mask<'a> {
    name: &'a str,
    skeleton_id: u64,
    weights: &'a [Row],
}

impl<'a> Mask<'a> {
    #[doc(hidden)]
    #[inline]
    pub fn from_rows(name: &'a str, skeleton_id: u64, weights: &'a [Row]) -> Self {
        Self { name, skeleton_id, weights }
    }

    /// Unique in its pack.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The [`id`](crate::Skeleton::id) of the skeleton that it is for.
    #[inline]
    pub fn skeleton_id(&self) -> u64 {
        self.skeleton_id
    }

    /// One joint's weight, or `None` if there is no such joint or the mask is another skeleton's.
    pub fn joint_weight(&self, skeleton: &crate::Skeleton, joint: usize) -> Option<f32> {
        let record = skeleton.joint_records().get(joint).filter(|_| skeleton.id() == self.skeleton_id)?;
        bytemuck::cast_slice(self.weights).get(record.rotation as usize).copied()
    }

    #[doc(hidden)]
    #[inline]
    pub fn rows(&self) -> &'a [Row] {
        self.weights
    }
}

impl MaskRecord {
    pub(crate) fn check(&self, base: &Base, index: usize) -> Result<(), PackError> {
        base.names.check::<Self>(self.name, index)?;
        let weights = self.weights.of(base.rows);
        require::<Self>(
            weights.len() == base.skeleton.pose_rows(),
            index,
            "its weights don't match the layout",
        )?;
        let in_range = weights.iter().flat_map(|row| row.0).all(|weight| (0.0..=1.0).contains(&weight));
        require::<Self>(in_range, index, "a weight is outside 0 to 1")
    }
}
