//! Reading the poses of the characters that gameplay looks at, and where their roots are going.

use core::mem::MaybeUninit;

use sinew_runtime::{Matrix3x4, RootMotion};

use crate::boundary::{each, items, items_mut, same_layout};
use crate::characters::{SinewCharacterId, characters, get_each};
use crate::error::{SinewError, SinewStatus};
use crate::executor::SinewExecutor;
use crate::frame;
use crate::host_poses::{SinewJointSpace, joint_space};
use crate::maths::{SinewMatrix3x4, SinewTransform};
use crate::outputs::SinewRootMotion;
use crate::world::SinewWorld;

/// Has every frame keep the finished poses of these characters, for the calls below. A tracked character is posed in full in every
/// frame, even off screen and whatever its `SinewDetail` says. Its crowd needs `max_tracked`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_tracked(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    tracked: bool,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(characters(ids, count)?, |&id| Ok(world.set_tracked(id, tracked)?))
    })
}

/// In place of `sinew_world_evaluate`, for a server: it poses only the tracked characters and what carries them, and writes no output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_evaluate_tracked(
    world: *mut SinewWorld,
    executor: *const SinewExecutor,
    error: *mut SinewError,
) -> SinewStatus {
    frame::run(world, executor, error, |state, executor| Ok(state.world.evaluate_tracked(executor)?))
}

/// Writes the matrix of each tracked character's `joint`, as the latest frame posed it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_joints(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    joint: u32,
    space: MaybeUninit<SinewJointSpace>,
    matrices: *mut SinewMatrix3x4,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (matrices, "matrices"), error, |world, id| {
        let Matrix3x4(rows) = world.joint(id, joint as usize, joint_space(space)?)?;
        Ok(SinewMatrix3x4 { rows })
    })
}

/// The same for `socket`, an index of `SINEW_NAME_SOCKET`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_sockets(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    socket: u32,
    space: MaybeUninit<SinewJointSpace>,
    matrices: *mut SinewMatrix3x4,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (matrices, "matrices"), error, |world, id| {
        let Matrix3x4(rows) = world.socket(id, socket as usize, joint_space(space)?)?;
        Ok(SinewMatrix3x4 { rows })
    })
}

/// Writes the first `count` joints of a tracked character relative to their parents, as the latest frame posed them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_local_pose(
    world: *const SinewWorld,
    id: SinewCharacterId,
    joints: *mut SinewTransform,
    count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        // The last comes first, so that a count that is too large changes nothing.
        for (joint, out) in items_mut(joints.cast::<MaybeUninit<SinewTransform>>(), count, "joints")?
            .iter_mut()
            .enumerate()
            .rev()
        {
            out.write(world.local_joint(id.into(), joint)?.into());
        }
        Ok(())
    })
}

same_layout!(SinewRootMotion, RootMotion: translation, yaw);

/// Writes the step from where a character stands to where its root motion will have carried it after each of `count` `seconds`, if
/// nothing is set in between. They ascend, up to 60. It changes nothing, and costs about one advance for each thirtieth of a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_predict_root(
    world: *mut SinewWorld,
    id: SinewCharacterId,
    seconds: *const f64,
    count: usize,
    path: *mut SinewRootMotion,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        Ok(world.predict_root(
            id.into(),
            items(seconds, count, "seconds")?,
            items_mut(path.cast(), count, "path")?,
        )?)
    })
}
