//! The host's own stages, run on batches of poses within a frame.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use sinew_runtime::{Error, HostStage, PoseBatch};

use crate::boundary::{Out, Result, call, choice, each, item, items, items_mut};
use crate::characters::SinewCharacterId;
use crate::contents::fill;
use crate::error::{SinewError, SinewStatus};
use crate::hooks::{SinewBatch, SinewStageHook};
use crate::host_poses::{POSE_POINTS, SinewJointSpace, SinewPosePoint, joint_space};
use crate::maths::{SinewMatrix3x4, SinewTransform};
use crate::world::SinewWorld;

/// The most characters in a batch.
pub const SINEW_BATCH_SIZE: usize = 8;

const _: () = assert!(SINEW_BATCH_SIZE == sinew_formats::records::LANES);

/// Has every later frame call `stage` on the poses of `crowd` at `point`, after the overrides there. NULL removes it. The crowd
/// needs `host_stages`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_host_stage(
    world: *mut SinewWorld,
    crowd: u32,
    point: MaybeUninit<SinewPosePoint>,
    stage: SinewStageHook,
    user: *mut c_void,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        let (point, index, all) = (choice(point, "point")? as usize, crowd as usize, state.stages);
        let hook =
            &all.get(index).ok_or(Error::OutOfRange { what: "crowd", index, count: all.len() })?[point];
        state.world.set_host_stage(index, POSE_POINTS[point], stage.map(|_| hook as &dyn HostStage))?;
        hook.0.set((stage, user));
        Ok(())
    })
}

/// Within a stage, writes whose poses the batch has, up to `SINEW_BATCH_SIZE`, and their `count`. The arrays of the calls below
/// have that many items, in that order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_batch_characters(
    batch: *const SinewBatch,
    ids: *mut SinewCharacterId,
    count: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    call(error, || {
        let characters = item(batch, "batch")?.0.characters();
        fill(ids, characters.len(), "ids", characters.iter().map(|&id| id.into()))?;
        Out::new(count, "count")?.set(characters.len())
    })
}

unsafe fn write_each<T>(
    batch: *const SinewBatch,
    (out, name): (*mut T, &str),
    get: impl Fn(&PoseBatch, usize) -> Result<T>,
) -> Result {
    let batch: &PoseBatch = item(batch, "batch")?.0;
    for (character, out) in
        items_mut(out.cast::<MaybeUninit<T>>(), batch.characters().len(), name)?.iter_mut().enumerate()
    {
        out.write(get(batch, character)?);
    }
    Ok(())
}

/// Writes each character's `joint` relative to its parent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_batch_joints(
    batch: *const SinewBatch,
    joint: u32,
    transforms: *mut SinewTransform,
    error: *mut SinewError,
) -> SinewStatus {
    call(error, || {
        write_each(batch, (transforms, "transforms"), |batch, character| {
            Ok(batch.local(character, joint as usize)?.into())
        })
    })
}

/// Writes the matrix of each character's `joint`, as the pose now stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_batch_matrices(
    batch: *const SinewBatch,
    joint: u32,
    space: MaybeUninit<SinewJointSpace>,
    matrices: *mut SinewMatrix3x4,
    error: *mut SinewError,
) -> SinewStatus {
    call(error, || {
        let space = joint_space(space)?;
        write_each(batch, (matrices, "matrices"), |batch, character| {
            Ok(SinewMatrix3x4 { rows: batch.matrix(character, joint as usize, space)?.0 })
        })
    })
}

/// Replaces each character's `joint`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_batch_set_joints(
    batch: *mut SinewBatch,
    joint: u32,
    transforms: *const SinewTransform,
    error: *mut SinewError,
) -> SinewStatus {
    call(error, || {
        let batch = &mut *items_mut(batch, 1, "batch")?[0].0;
        let given = items(transforms, batch.characters().len(), "transforms")?.iter().enumerate();
        each(given, |(character, &transform)| {
            Ok(batch.set_local(character, joint as usize, transform.into())?)
        })
    })
}
