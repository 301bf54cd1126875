//! Weights that differ from joint to joint.

use alloc::vec;
use alloc::vec::Vec;

use sinew_formats::records::LANES;
use sinew_formats::{Mask, Row, Skeleton};
use sinew_lanes::{Invariant, Lanes};

use super::channels;
use super::local::curve_channel;
use crate::error::{Result, check_fraction, check_index, check_size};

/// A weight, times a mask's if there is one.
#[derive(Clone, Copy)]
pub(crate) struct Weights<'a> {
    pub(crate) weight: f32,
    pub(crate) mask: Option<&'a [Row]>,
}

impl<'a> Weights<'a> {
    /// For the part that starts at row `first`.
    #[inline(always)]
    pub(crate) fn new(weight: f32, mask: Option<&'a [Row]>, first: usize) -> Self {
        Self { weight, mask: mask.map(|mask| mask.get(first..).because("a mask is shaped like a pose")) }
    }

    #[inline(always)]
    pub(crate) fn of_row<L: Lanes>(self, row: usize) -> L {
        match self.mask.and_then(|mask| mask.get(row)) {
            Some(mask) => L::load(mask) * L::splat(self.weight),
            None => L::splat(self.weight),
        }
    }
}

/// A mask made at run time, in memory that the caller owns. Every weight starts at 0.
#[derive(Clone, Debug)]
pub struct MaskBuffer<S = Vec<Row>> {
    skeleton_id: u64,
    rows: S,
}

impl MaskBuffer {
    /// A mask on the heap.
    pub fn new(skeleton: &Skeleton) -> Self {
        Self { skeleton_id: skeleton.id(), rows: vec![Row::default(); skeleton.pose_rows()] }
    }
}

impl<S: AsRef<[Row]> + AsMut<[Row]>> MaskBuffer<S> {
    /// A mask of zeros in `rows`, of which it needs [`Skeleton::pose_rows`].
    /// # Errors
    /// If there are too few rows.
    pub fn zeroed_in_rows(skeleton: &Skeleton, mut rows: S) -> Result<Self> {
        check_size("mask", size_of_val(skeleton.rest_rows()), size_of_val(rows.as_ref()))?;
        rows.as_mut().fill(Row([0.0; LANES]));
        Ok(Self { skeleton_id: skeleton.id(), rows })
    }

    /// Sets one joint's weight, from 0 to 1.
    /// # Errors
    /// If there is no such joint, the mask belongs to another skeleton, or the weight is outside 0 to 1.
    pub fn set_joint(&mut self, skeleton: &Skeleton, joint: usize, weight: f32) -> Result {
        super::local::check_skeleton("mask", self.skeleton_id, skeleton)?;
        check_index("joint", joint, skeleton.joint_count())?;
        check_fraction(weight)?;
        let (joint, rows) = (&skeleton.joint_records()[joint], self.rows.as_mut());
        channels::write(rows, joint.rotation, [weight; 4]);
        channels::write(rows, joint.translation, [weight; 3]);
        channels::write(rows, joint.scale, [weight; 3]);
        Ok(())
    }

    /// Sets one curve's weight, from 0 to 1.
    /// # Errors
    /// If there is no such curve, the mask belongs to another skeleton, or the weight is outside 0 to 1.
    pub fn set_curve(&mut self, skeleton: &Skeleton, curve: usize, weight: f32) -> Result {
        super::local::check_skeleton("mask", self.skeleton_id, skeleton)?;
        check_fraction(weight)?;
        channels::write(self.rows.as_mut(), curve_channel(skeleton, curve)?, [weight]);
        Ok(())
    }

    /// The mask, for the kernels.
    pub fn mask(&self) -> Mask<'_> {
        Mask::from_rows("", self.skeleton_id, self.rows.as_ref())
    }
}
