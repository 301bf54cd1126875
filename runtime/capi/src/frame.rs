//! Running a frame.

use core::ffi::c_void;

use sinew_runtime::World;
use sinew_runtime::jobs::Executor;

use crate::boundary::{Out, Result, items_mut};
use crate::error::{SinewError, SinewStatus};
use crate::executor::{SinewExecutor, with_executor};
use crate::world::SinewWorld;

/// The body of a function that runs the world's jobs.
pub(crate) unsafe fn run(
    world: *mut SinewWorld,
    executor: *const SinewExecutor,
    error: *mut SinewError,
    body: impl FnOnce(&mut World<'static>, &mut dyn Executor) -> Result,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        with_executor(executor, |executor| body(&mut state.world, executor))
    })
}

/// Floats are written to it, so it must be aligned for them.
pub(crate) unsafe fn output_bytes<'a>(output: *mut c_void, size: usize) -> Result<&'a mut [u8]> {
    items_mut(output.cast::<f32>(), size / size_of::<f32>(), "output")?;
    items_mut(output.cast(), size, "output")
}

/// Runs a whole frame: `sinew_world_advance` and then `sinew_world_evaluate`, but faster, since each
/// group of characters goes through both while it is in cache.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_update(
    world: *mut SinewWorld,
    seconds: f64,
    output: *mut c_void,
    output_size: usize,
    executor: *const SinewExecutor,
    error: *mut SinewError,
) -> SinewStatus {
    run(world, executor, error, |world, executor| {
        Ok(world.update(seconds, output_bytes(output, output_size)?, executor)?)
    })
}

/// Moves every clock on by `seconds`, and computes no pose. With a NULL `executor`, the calling thread
/// does all the work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_advance(
    world: *mut SinewWorld,
    seconds: f64,
    executor: *const SinewExecutor,
    error: *mut SinewError,
) -> SinewStatus {
    run(world, executor, error, |world, executor| Ok(world.advance(seconds, executor)?))
}

/// Writes every living character's matrices to `output`, and runs the jobs that you added.
///
/// `output` has at least `SinewWorldInfo.output_size` bytes on a multiple of 4; a multiple of 64 is
/// fastest. It is written once, in order, and never read, so it may be GPU-visible memory and a
/// different buffer in each frame. The places of free slots are left as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_evaluate(
    world: *mut SinewWorld,
    output: *mut c_void,
    output_size: usize,
    executor: *const SinewExecutor,
    error: *mut SinewError,
) -> SinewStatus {
    run(world, executor, error, |world, executor| {
        Ok(world.evaluate(output_bytes(output, output_size)?, executor)?)
    })
}

/// What the latest frame that wrote output did.
#[repr(C)]
pub struct SinewFrameStats {
    /// Characters whose output was written.
    pub characters_posed: u64,
    /// Clips decoded.
    pub clips_sampled: u64,
}

/// Gives the latest frame's counters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_stats(
    world: *const SinewWorld,
    stats: *mut SinewFrameStats,
    stats_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let counts = world.stats();
        Out::sized(stats, stats_size, "stats")?.set(SinewFrameStats {
            characters_posed: counts.characters_posed,
            clips_sampled: counts.clips_sampled,
        })
    })
}
