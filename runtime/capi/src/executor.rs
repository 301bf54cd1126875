//! Who runs a frame's jobs.

use core::ffi::c_void;

use sinew_lanes::FloatMode;
use sinew_runtime::jobs::{CallingThread, Executor, JobSystem};

use crate::boundary::{Result, Tagged, fail};
use crate::error::SinewStatus;
use crate::pool::SinewPool;

/// A share of a frame. It runs jobs for as long as any is ready, and then returns. It never blocks,
/// spins, allocates or keeps anything in thread-local storage, so it suits fibres.
pub type SinewTask = unsafe extern "C" fn(context: *mut c_void);

/// Who runs a frame: `pool`, or `run_tasks`, or, with neither, the calling thread alone. The results are
/// the same to the bit.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewExecutor {
    /// Set by `sinew_executor_init`.
    pub size: usize,
    /// The built-in threads.
    pub pool: *mut SinewPool,
    /// The host's job system: a parallel for. It calls `task(context)` `count` times, on any threads
    /// or fibres and in any order, and returns when all those calls have. It may suspend its own fibre
    /// meanwhile, and resume on another thread. A frame may call it several times, or not at all.
    pub run_tasks:
        Option<unsafe extern "C" fn(user: *mut c_void, count: u32, task: SinewTask, context: *mut c_void)>,
    /// Passed to `run_tasks`.
    pub user: *mut c_void,
    /// How many tasks can usefully run at once. With 0, the default, it is the world's `max_workers`,
    /// which is also the limit.
    pub concurrency: usize,
}

impl Default for SinewExecutor {
    fn default() -> Self {
        let (pool, user) = (core::ptr::null_mut(), core::ptr::null_mut());
        Self { size: size_of::<Self>(), pool, run_tasks: None, user, concurrency: 0 }
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewExecutor {}

/// Sets the defaults. `size` is `sizeof *executor`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_executor_init(executor: *mut SinewExecutor, size: usize) -> SinewStatus {
    Tagged::init(executor, size)
}

/// Lends `body` what the caller chose, which may be null.
pub(crate) unsafe fn with_executor(
    executor: *const SinewExecutor,
    callers_mode: FloatMode,
    body: impl FnOnce(&mut dyn Executor) -> Result,
) -> Result {
    let executor =
        if executor.is_null() { SinewExecutor::default() } else { Tagged::read(executor, "executor")? };
    match (executor.pool.is_null(), executor.run_tasks) {
        (true, None) => body(&mut CallingThread),
        (true, Some(_)) => body(&mut HostSystem { executor, callers_mode }),
        (false, None) => SinewPool::with(executor.pool, body),
        (false, Some(_)) => fail!(ErrorInvalid, "`executor` has both a pool and `run_tasks`"),
    }
}

struct HostSystem {
    executor: SinewExecutor,
    /// While the host waits for the tasks, it may run work of its own.
    callers_mode: FloatMode,
}

impl JobSystem for HostSystem {
    fn concurrency(&self) -> usize {
        if self.executor.concurrency == 0 { usize::MAX } else { self.executor.concurrency }
    }

    fn run_tasks(&mut self, count: usize, task: &(dyn Fn() + Sync)) {
        unsafe extern "C" fn run(context: *mut c_void) {
            // SAFETY: the host passes on the pointer below, and only until `run_tasks` returns.
            // The scheduler catches the panics of jobs.
            unsafe { (*context.cast::<&(dyn Fn() + Sync)>())() }
        }
        if let Some(run_tasks) = self.executor.run_tasks {
            let (user, context) = (self.executor.user, (&raw const task).cast_mut().cast());
            // SAFETY: the host vouches for its hook.
            self.callers_mode.run(|| unsafe { run_tasks(user, count as u32, run, context) });
        }
    }
}
