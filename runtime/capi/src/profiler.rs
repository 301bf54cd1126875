//! Profiler zones.

use core::cell::Cell;
use core::ffi::{c_char, c_void};

use sinew_runtime::{Observer, Stage};

use crate::boundary::{fail, optional};
use crate::error::{SinewError, SinewStatus};
use crate::world::SinewWorld;

/// Hooks that bracket each stage of a frame. Workers call them from their own threads, at the same time.
/// A worker's zones never nest, and each ends within the task that began it. There are a few for every
/// eight characters, so the hooks should be quick.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct SinewProfiler {
    /// `worker` is below `max_workers`. `name`, such as "local_pose", lasts as long as the library.
    pub begin_zone: Option<unsafe extern "C" fn(user: *mut c_void, worker: u32, name: *const c_char)>,
    /// Ends that worker's zone.
    pub end_zone: Option<unsafe extern "C" fn(user: *mut c_void, worker: u32)>,
    /// Passed to both.
    pub user: *mut c_void,
}

/// Turns the runtime's switches between stages into pairs of calls.
pub(crate) struct Zones {
    hooks: Cell<SinewProfiler>,
    /// For each worker.
    open: &'static [Cell<bool>],
}

// SAFETY: `hooks` changes only between frames, and no two jobs have the same worker index at once.
unsafe impl Sync for Zones {}

impl Zones {
    pub(crate) fn new(open: &'static [Cell<bool>]) -> Self {
        Self { hooks: Cell::default(), open }
    }
}

impl Observer for Zones {
    fn switch(&self, worker: usize, stage: Option<Stage>) {
        let SinewProfiler { begin_zone: Some(begin), end_zone: Some(end), user } = self.hooks.get() else {
            return;
        };
        if self.open.get(worker).is_some_and(|open| open.replace(stage.is_some())) {
            // SAFETY: the host vouches for its hook.
            unsafe { end(user, worker as u32) };
        }
        if let Some(stage) = stage {
            // SAFETY: as above.
            unsafe { begin(user, worker as u32, stage.c_name().as_ptr()) };
        }
    }
}

/// Sets the hooks for later frames, or removes them if `profiler` is NULL. The struct is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_profiler(
    world: *mut SinewWorld,
    profiler: *const SinewProfiler,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        let hooks = optional(profiler, 1, "profiler")?.map(|hooks| hooks[0]);
        if hooks.is_some_and(|hooks| hooks.begin_zone.is_none() || hooks.end_zone.is_none()) {
            return fail!(ErrorNull, "`profiler` needs both `begin_zone` and `end_zone`");
        }
        state.zones.hooks.set(hooks.unwrap_or_default());
        state.world.set_observer(hooks.map(|_| state.zones as &dyn Observer));
        Ok(())
    })
}
