//! Time per stage and per worker.

use sinew_runtime::{Stage, StageTimes};

use super::{Scene, median};
use crate::Result;

/// Frames that were run with a stage timer, which slows them a little.
#[derive(Clone, Debug)]
pub struct Stages {
    /// Each frame's wall time in seconds, and each worker's part in it.
    frames: Vec<(f64, Vec<StageTimes>)>,
}

impl Stages {
    pub(super) fn measure(scene: &mut Scene, frames: usize) -> Result<Self> {
        let timer = &scene.instruments.timer;
        scene.world.set_observer(Some(timer));
        let frame = |_| Ok((scene.timed_frame()?, (0..).map_while(|worker| timer.take(worker)).collect()));
        let frames: Result<Vec<_>> = (0..frames).map(frame).collect();
        scene.world.set_observer(None);
        Ok(Self { frames: frames? })
    }

    /// How many workers there were.
    pub fn workers(&self) -> usize {
        self.frames.first().map_or(0, |(_, workers)| workers.len())
    }

    /// The stages that ran, in order.
    pub fn used(&self) -> impl Iterator<Item = Stage> {
        Stage::ALL.iter().copied().filter(|&stage| self.totals(stage).any(|seconds| seconds > 0.0))
    }

    /// The seconds that all workers together spent in `stage`, in the median frame.
    pub fn seconds(&self, stage: Stage) -> f64 {
        median(self.totals(stage))
    }

    /// The same for one worker.
    pub fn worker_seconds(&self, worker: usize, stage: Stage) -> f64 {
        median(self.frames.iter().map(|(_, workers)| workers.get(worker).map_or(0.0, |it| it.seconds(stage))))
    }

    /// The share of the median frame in which `worker` was in some stage.
    pub fn busy(&self, worker: usize) -> f64 {
        median(
            self.frames.iter().map(|(wall, workers)| workers.get(worker).map_or(0.0, |it| it.total() / wall)),
        )
    }

    /// Frame by frame.
    pub(super) fn totals(&self, stage: Stage) -> impl Iterator<Item = f64> {
        self.frames.iter().map(move |(_, workers)| workers.iter().map(|times| times.seconds(stage)).sum())
    }
}
