//! Time per stage.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use sinew_runtime::{Observer, Stage};

use super::{Scene, percentile};
use crate::Result;

/// Each worker locks only its own log, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Log(Mutex<Vec<(Instant, Option<Stage>)>>);

impl Log {
    fn lock(&self) -> MutexGuard<'_, Vec<(Instant, Option<Stage>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Notes when each worker switches stage.
pub(super) struct StageClock(Vec<Log>);

impl Observer for StageClock {
    fn switch(&self, worker: usize, stage: Option<Stage>) {
        self.0[worker].lock().push((Instant::now(), stage));
    }
}

impl StageClock {
    pub(super) fn new(workers: usize) -> Self {
        Self((0..workers).map(|_| Log::default()).collect())
    }

    /// Nanoseconds per stage since the last call.
    fn take_totals(&self) -> BTreeMap<Stage, f64> {
        let mut totals: BTreeMap<Stage, f64> = BTreeMap::new();
        for log in &self.0 {
            let mut log = log.lock();
            for &[(start, stage), (end, _)] in log.array_windows() {
                if let Some(stage) = stage {
                    *totals.entry(stage).or_default() += (end - start).as_nanos() as f64;
                }
            }
            log.clear();
        }
        totals
    }
}

/// The median of `frames` frames, in nanoseconds per character.
pub(super) fn measure(scene: &mut Scene, frames: usize) -> Result<Vec<(&'static str, f64)>> {
    let mut times: BTreeMap<Stage, Vec<f64>> = BTreeMap::new();
    scene.world.set_observer(Some(scene.clock));
    for _ in 0..frames {
        scene.frame()?;
        for (stage, total) in scene.clock.take_totals() {
            times.entry(stage).or_default().push(total / scene.characters.len() as f64);
        }
    }
    scene.world.set_observer(None);
    let median = |(stage, mut times): (Stage, Vec<f64>)| {
        times.sort_by(f64::total_cmp);
        (stage.name(), percentile(&times, 0.5))
    };
    Ok(times.into_iter().map(median).collect())
}
