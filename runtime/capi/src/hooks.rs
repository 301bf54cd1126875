//! The host's clock, profiler, jobs and stages, in the form in which a world holds them.

use core::cell::Cell;
use core::ffi::{c_char, c_void};

use sinew_lanes::FloatMode;
use sinew_runtime::{
    Clock, HostStage, JobContext, Observer, PoseBatch, Stage, StageTimer, UserJob, WorkerTimer,
};

type ReadClock = unsafe extern "C" fn(user: *mut c_void) -> f64;

/// The host's function, if there is one, and its argument.
#[derive(Default)]
pub(crate) struct HostClock(pub(crate) Cell<Option<(ReadClock, *mut c_void)>>);

// SAFETY: it changes only between frames, and the host knows that any worker reads its clock.
unsafe impl Sync for HostClock {}

impl Clock for HostClock {
    fn seconds(&self) -> f64 {
        // SAFETY: the host vouches for its hook.
        self.0.get().map_or(0.0, |(clock, user)| unsafe { clock(user) })
    }
}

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
    pub(crate) hooks: Cell<SinewProfiler>,
    /// For each worker.
    open: &'static [Cell<bool>],
    pub(crate) clock: HostClock,
    pub(crate) timers: &'static [WorkerTimer],
}

impl Clock for &Zones {
    fn seconds(&self) -> f64 {
        self.clock.seconds()
    }
}

// SAFETY: `hooks` and `clock` change only between frames, and no two jobs have the same worker index at once.
unsafe impl Sync for Zones {}

impl Zones {
    pub(crate) fn new(open: &'static [Cell<bool>], timers: &'static [WorkerTimer]) -> Self {
        Self { hooks: Cell::default(), open, clock: HostClock::default(), timers }
    }

    pub(crate) fn timer(&self) -> StageTimer<&Self, &[WorkerTimer]> {
        StageTimer::in_slots(self, self.timers)
    }
}

impl Observer for Zones {
    fn switch(&self, worker: usize, stage: Option<Stage>) {
        if self.clock.0.get().is_some() {
            self.timer().switch(worker, stage);
        }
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

/// What a job can see. It lasts until the job returns.
pub struct SinewJobContext<'a>(pub(crate) &'a JobContext<'a>);

/// A job of the host's. No two jobs have the same `worker` at once, so it can choose scratch memory. It
/// must not wait for another job, and calls on its world fail with `SINEW_ERROR_BUSY`.
pub type SinewJob =
    Option<unsafe extern "C" fn(user: *mut c_void, worker: u32, context: *const SinewJobContext)>;

#[derive(Default)]
pub(crate) struct HostJob {
    pub(crate) function: Cell<(SinewJob, *mut c_void)>,
    /// Of the thread that asked for the frame.
    pub(crate) mode: Cell<FloatMode>,
}

// SAFETY: it changes only between frames, and the host knows that its job runs on any worker.
unsafe impl Sync for HostJob {}

impl UserJob for HostJob {
    fn run(&self, context: &JobContext) {
        if let (Some(job), user) = self.function.get() {
            // SAFETY: the host vouches for its job.
            self.mode.get().run(|| unsafe { job(user, context.worker() as u32, &SinewJobContext(context)) });
        }
    }
}

/// The poses of up to `SINEW_BATCH_SIZE` characters of one crowd. It lasts until the stage returns.
pub struct SinewBatch<'a, 'p, 'b>(pub(crate) &'a mut PoseBatch<'p, 'b>);

/// A stage of the host's. Workers call it at the same time, each with other characters, and calls on its world fail with
/// `SINEW_ERROR_BUSY`. With foot placement, a stage before IK is also called in `sinew_world_query_ground`, and should do the
/// same both times.
pub type SinewStageHook = Option<unsafe extern "C" fn(user: *mut c_void, batch: *mut SinewBatch)>;

#[derive(Default)]
pub(crate) struct StageHook(pub(crate) Cell<(SinewStageHook, *mut c_void)>);

// SAFETY: it changes only between frames, and the host knows that its stage runs on any worker.
unsafe impl Sync for StageHook {}

impl HostStage for StageHook {
    fn run(&self, batch: &mut PoseBatch) {
        if let (Some(stage), user) = self.0.get() {
            // SAFETY: the host vouches for its stage.
            unsafe { stage(user, &mut SinewBatch(batch)) };
        }
    }
}
