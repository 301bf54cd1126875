//! Temporary arrays, cut from rows that a worker or the caller owns.

use bytemuck::Pod;
use sinew_formats::{Ik, IkMethod, Pack, Row, Skeleton};

/// Rows that nothing uses yet.
pub(crate) struct Scratch<'s>(pub(crate) &'s mut [Row]);

impl<'s> Scratch<'s> {
    /// `len` values with any bits, or `None` if the rows have run out.
    #[inline(always)]
    pub(crate) fn take<T: Pod>(&mut self, len: usize) -> Option<&'s mut [T]> {
        let rows = self.0.split_off_mut(..(len * size_of::<T>()).div_ceil(size_of::<Row>()))?;
        let bytes = bytemuck::cast_slice_mut::<Row, u8>(rows).get_mut(..len * size_of::<T>())?;
        bytemuck::try_cast_slice_mut(bytes).ok()
    }

    /// The same rows for a while.
    #[inline(always)]
    pub(crate) fn borrow(&mut self) -> Scratch<'_> {
        Scratch(self.0)
    }
}

/// A model matrix, and a share of a row for the joint's index.
const PER_JOINT: usize = 13;
/// The hungriest method's arrays: three frames, a rotation, two vectors and four numbers.
const PER_LINK: usize = 44;
const PER_EFFECTOR: usize = 16;
const PER_FOOT: usize = 16;

/// The scratch that [`Poses`](super::Poses) takes.
pub(crate) fn pose_rows(skeleton: &Skeleton) -> usize {
    PER_JOINT * skeleton.joint_count()
}

/// The scratch that any solver of `pack`, or its feet, needs at most. 0 if it has no IK.
pub(crate) fn rows_needed(pack: &Pack) -> usize {
    let ik: &Ik = pack.ik();
    if ik.is_empty() {
        return 0;
    }
    let solvers = ik.solver_records().iter().map(|solver| {
        let effectors = solver.effectors.len as usize;
        let system = if solver.method() == IkMethod::Jacobian { 9 * effectors * effectors } else { 0 };
        PER_LINK * (solver.links.len as usize + 1) + PER_EFFECTOR * effectors + system
    });
    let feet = PER_FOOT * ik.foot_records().len();
    let legs = ik.foot_records().iter().map(|leg| PER_LINK * leg.links.len as usize + feet);
    pose_rows(pack.skeleton()) + solvers.chain(legs).max().unwrap_or(0)
}
