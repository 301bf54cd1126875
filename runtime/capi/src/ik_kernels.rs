//! A pack's IK on the caller's poses. A world runs the same code, and gives the same bits.

use core::ffi::c_void;
use core::ops::Range;

use sinew_formats::records::LANES;
use sinew_runtime::{Ik, IkCharacter, IkKernels, IkResult, IkTarget, Matrix3x4, Pack, Row};

use crate::boundary::{Out, OutList, Result, fail, items, items_mut, optional, with_list};
use crate::contents::nth;
use crate::error::{SinewError, SinewStatus};
use crate::ik::{SinewIkResult, SinewIkTarget};
use crate::maths::SinewMatrix3x4;
use crate::pack::SinewPack;
use crate::pose::{SinewPose, pose_mut};

/// Checks every pose, and then lends `body` one batch of them at a time, with their indices.
unsafe fn in_batches(
    pack: &Pack,
    poses: &[*mut SinewPose],
    mut body: impl FnMut(&mut [IkCharacter], Range<usize>) -> Result,
) -> Result {
    for (index, &pose) in poses.iter().enumerate() {
        pose_mut(pack, pose, "poses")?;
        if poses[index - index % LANES..index].contains(&pose) {
            return fail!(ErrorInvalid, "item {index} of `poses` repeats an earlier one");
        }
    }
    (0..).step_by(LANES).zip(poses.chunks(LANES)).try_for_each(|(first, batch)| {
        let view = |index: usize| pose_mut(pack, batch[index], "poses");
        with_list("poses", batch.len(), view, |poses| {
            let mut poses = poses.iter_mut();
            let character = |_| Ok(IkCharacter::new(poses.next().expect("one for each of the batch")));
            with_list("poses", batch.len(), character, |characters| {
                body(characters, first..first + batch.len())
            })
        })
    })
}

pub(crate) unsafe fn scratch_rows<'a>(scratch: *mut c_void, size: usize) -> Result<&'a mut [Row]> {
    items_mut(scratch.cast(), size / size_of::<Row>(), "scratch")
}

/// Gives the bytes of scratch that the IK kernels need, on a multiple of `SINEW_POSE_ALIGNMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_ik_scratch_size(
    pack: *const SinewPack,
    size: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        Out::new(size, "size")?.set(IkKernels::new(pack).scratch_rows() * size_of::<Row>())
    })
}

/// Runs one of the pack's solvers on `count` different poses; eight cost little more than one.
///
/// `targets` and `results` hold one item for each of that solver's effectors, pose after pose. `transforms`
/// has one for each pose, for targets in world space, or is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_ik_solve(
    pack: *const SinewPack,
    solver: u32,
    poses: *const *mut SinewPose,
    count: usize,
    transforms: *const SinewMatrix3x4,
    targets: *const SinewIkTarget,
    results: *mut SinewIkResult,
    result_size: usize,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let (poses, stride) =
            (items(poses, count, "poses")?, nth(pack.ik().solvers(), solver, "solver")?.effectors.len());
        let transforms = optional(transforms.cast::<Matrix3x4>(), count, "transforms")?.unwrap_or_default();
        let targets = items(targets.cast::<IkTarget>(), count * stride, "targets")?;
        let mut results = OutList::new(results, result_size, count * stride, "results")?;
        let scratch = scratch_rows(scratch, scratch_size)?;
        in_batches(pack, poses, |characters, batch| {
            let placed = characters.iter_mut().zip(transforms.iter().skip(batch.start));
            placed.for_each(|(character, &transform)| character.transform = transform);
            let effectors = batch.start * stride..batch.end * stride;
            let solved = &mut [IkResult::default(); LANES * Ik::MAX_SOLVER_EFFECTORS][..effectors.len()];
            IkKernels::new(pack).solve(solver as usize, characters, &targets[effectors], solved, scratch)?;
            solved.iter().zip(&mut results).try_for_each(|(&result, out)| out.set(result.into()))
        })
    })
}

/// In `count` different poses, holds each joint whose limit is declared to clamp within that limit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_ik_clamp(
    pack: *const SinewPack,
    poses: *const *mut SinewPose,
    count: usize,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let (poses, scratch) = (items(poses, count, "poses")?, scratch_rows(scratch, scratch_size)?);
        in_batches(pack, poses, |characters, _| Ok(IkKernels::new(pack).clamp(characters, scratch)?))
    })
}
