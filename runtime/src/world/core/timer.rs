//! An observer that adds up the time of each stage on each worker.

use alloc::vec::Vec;

use sinew_jobs::Claim;

use super::{Observer, Stage};

/// Tells the time, on any worker.
pub trait Clock: Sync {
    /// Since any fixed moment.
    fn seconds(&self) -> f64;
}

#[cfg(feature = "std")]
impl Clock for std::time::Instant {
    fn seconds(&self) -> f64 {
        self.elapsed().as_secs_f64()
    }
}

/// The time that one worker spent in each stage.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StageTimes([f64; Stage::ALL.len()]);

impl StageTimes {
    /// In one stage.
    pub fn seconds(&self, stage: Stage) -> f64 {
        self.0.get(stage as usize).copied().unwrap_or(0.0)
    }

    /// In all stages. For the rest of a frame, the worker was waiting or looking for a job.
    pub fn total(&self) -> f64 {
        self.0.iter().sum()
    }
}

/// One worker's part of a [`StageTimer`], on cache lines of its own.
pub struct WorkerTimer(Claim<Tally>);

#[derive(Default)]
struct Tally {
    /// The stage that is running, and when it began.
    open: Option<(Stage, f64)>,
    times: StageTimes,
}

impl Default for WorkerTimer {
    fn default() -> Self {
        Self(Claim::new(Tally::default()))
    }
}

/// Give it to [`set_observer`](crate::World::set_observer), and [`take`](Self::take) the times between frames.
///
/// It takes no lock and allocates nothing in a frame, but reads the clock a few times for every eight characters.
pub struct StageTimer<C, W = Vec<WorkerTimer>> {
    clock: C,
    workers: W,
}

impl<C: Clock> StageTimer<C> {
    /// For a world with this [`max_workers`](crate::WorldDef::max_workers). With `std`, an `Instant` is a clock.
    pub fn new(clock: C, workers: usize) -> Self {
        Self::in_slots(clock, (0..workers).map(|_| WorkerTimer::default()).collect())
    }
}

impl<C: Clock, W: AsRef<[WorkerTimer]>> StageTimer<C, W> {
    /// The same, in memory of your own, with a slot for each worker.
    pub fn in_slots(clock: C, workers: W) -> Self {
        Self { clock, workers }
    }

    /// What `worker` has done since the last call, or `None` if there is no such worker.
    pub fn take(&self, worker: usize) -> Option<StageTimes> {
        Some(core::mem::take(&mut self.workers.as_ref().get(worker)?.0.try_claim()?.times))
    }
}

impl<C: Clock, W: AsRef<[WorkerTimer]> + Sync> Observer for StageTimer<C, W> {
    fn switch(&self, worker: usize, stage: Option<Stage>) {
        let Some(mut tally) = self.workers.as_ref().get(worker).and_then(|it| it.0.try_claim()) else {
            return;
        };
        let now = self.clock.seconds();
        if let Some((ended, since)) = core::mem::replace(&mut tally.open, stage.map(|stage| (stage, now)))
            && let Some(seconds) = tally.times.0.get_mut(ended as usize)
        {
            *seconds += now - since;
        }
    }
}
