//! Running a frame.

use core::ffi::c_void;

use sinew_lanes::FloatMode;
use sinew_runtime::jobs::Executor;

use crate::boundary::{Out, Result, items_mut};
use crate::error::{SinewError, SinewStatus};
use crate::executor::{SinewExecutor, with_executor};
use crate::world::{SinewWorld, State};

/// The body of a function that runs the world's jobs.
pub(crate) unsafe fn run(
    world: *mut SinewWorld,
    executor: *const SinewExecutor,
    error: *mut SinewError,
    body: impl FnOnce(&mut State, &mut dyn Executor) -> Result,
) -> SinewStatus {
    let callers_mode = FloatMode::current();
    SinewWorld::write_state(world, error, |state| {
        state.jobs[..state.job_count].iter().for_each(|job| job.mode.set(callers_mode));
        with_executor(executor, callers_mode, |executor| body(state, executor))
    })
}

impl State {
    fn warn_after_advancing(&self) {
        self.host.warn(|| self.world.events_dropped(), "event(s) were lost: raise `max_events`");
    }

    fn warn_after_posing(&self) {
        self.host
            .warn(|| self.world.stats().particles_dropped, "particle(s) were dropped: raise `max_particles`");
        self.host.warn(
            || self.world.stats().fluids_waiting,
            "character(s) wait for their fluids: raise `max_fluids`",
        );
        self.host.warn(
            || self.world.stats().transitions_cut,
            "transition(s) became cuts: raise `max_transitions`",
        );
    }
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
    run(world, executor, error, |state, executor| {
        state.world.update(seconds, output_bytes(output, output_size)?, executor)?;
        state.warn_after_advancing();
        state.warn_after_posing();
        Ok(())
    })
}

/// Moves every clock and graph on by `seconds`, and computes no pose. States, events, root motion and
/// curves are then up to date. With a NULL `executor`, the calling thread does all the work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_advance(
    world: *mut SinewWorld,
    seconds: f64,
    executor: *const SinewExecutor,
    error: *mut SinewError,
) -> SinewStatus {
    run(world, executor, error, |state, executor| {
        state.world.advance(seconds, executor)?;
        state.warn_after_advancing();
        Ok(())
    })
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
    run(world, executor, error, |state, executor| {
        state.world.evaluate(output_bytes(output, output_size)?, executor)?;
        state.warn_after_posing();
        Ok(())
    })
}

/// What the latest frame that wrote output did.
#[repr(C)]
pub struct SinewFrameStats {
    /// Characters whose output was written.
    pub characters_posed: u64,
    /// Their joints whose matrices were computed.
    pub joints_posed: u64,
    /// Clips decoded.
    pub clips_sampled: u64,
    /// IK solvers that ran, counted once for each character. Foot placement isn't counted.
    pub ik_solves: u64,
    /// Inertialized transitions that began.
    pub transitions_started: u64,
    /// Those that were cuts instead, because `max_transitions` were running.
    pub transitions_cut: u64,
    /// Events of the latest advance that were lost, because a character passed more than `max_events`.
    pub events_dropped: u64,
    /// Vertices written.
    pub vertices_deformed: u64,
    /// Living particles, of all systems.
    pub particles: u64,
    /// New ones that were dropped, because `max_particles` were alive.
    pub particles_dropped: u64,
    /// Fixed steps that simulations took, counted once for each character.
    pub dynamics_steps: u64,
    /// Simulations that blew up and were started afresh.
    pub dynamics_resets: u64,
    /// Searches of motion matching.
    pub searches: u64,
    /// Rigid and soft bodies that were awake, counted once for each step.
    pub bodies_stepped: u64,
    /// Characters whose fluids haven't started, because `max_fluids` others have theirs.
    pub fluids_waiting: u64,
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
            joints_posed: counts.joints_posed,
            clips_sampled: counts.clips_sampled,
            ik_solves: counts.ik_solves,
            transitions_started: counts.transitions_started,
            transitions_cut: counts.transitions_cut,
            events_dropped: world.events_dropped(),
            vertices_deformed: counts.vertices_deformed,
            particles: counts.particles,
            particles_dropped: counts.particles_dropped,
            dynamics_steps: counts.dynamics_steps,
            dynamics_resets: counts.dynamics_resets,
            searches: counts.searches,
            bodies_stepped: counts.bodies_stepped,
            fluids_waiting: counts.fluids_waiting,
        })
    })
}
