//! What each worker did during a frame.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use sinew_runtime::{Observer, Stage};

pub const STAGES: usize = Stage::ALL.len();
/// Stages alternate for every eight characters, too finely to draw, so a frame is cut into this many slices.
const SLICES: usize = 200;

/// Aligned, so that no two workers share a cache line.
#[derive(Default)]
#[repr(align(128))]
struct Switches(Mutex<Vec<(Instant, Option<Stage>)>>);

pub struct Recorder(Vec<Switches>);

#[derive(Clone, Default)]
pub struct FrameTimes {
    /// Wall time.
    pub seconds: f64,
    /// For each worker and each slice of the frame, the share of that slice that each stage took.
    pub workers: Vec<Vec<[f32; STAGES]>>,
}

impl Observer for Recorder {
    fn switch(&self, worker: usize, stage: Option<Stage>) {
        if let Some(Ok(mut switches)) = self.0.get(worker).map(|it| it.0.lock()) {
            switches.push((Instant::now(), stage));
        }
    }
}

impl Recorder {
    pub fn new(workers: usize) -> Self {
        Self(std::iter::repeat_with(Switches::default).take(workers).collect())
    }

    /// Ends the frame that began at `start`.
    pub fn take(&self, start: Instant) -> FrameTimes {
        let seconds: f64 = start.elapsed().as_secs_f64();
        let place = |moment: Instant| (moment - start).as_secs_f64() / seconds * SLICES as f64;
        let of_worker = |switches: &Switches| {
            let mut switches = switches.0.lock().unwrap_or_else(PoisonError::into_inner);
            let mut slices = vec![[0.0; STAGES]; SLICES];
            for &[(from, stage), (to, _)] in switches.array_windows() {
                let Some(stage) = Stage::ALL.iter().position(|&it| Some(it) == stage) else { continue };
                let (from, to) = (place(from), place(to));
                for (index, slice) in
                    slices.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize)
                {
                    slice[stage] += (to.min(index as f64 + 1.0) - from.max(index as f64)) as f32;
                }
            }
            switches.clear();
            slices
        };
        FrameTimes { seconds, workers: self.0.iter().map(of_worker).collect() }
    }
}

impl FrameTimes {
    /// The seconds in one stage, on all workers together.
    pub fn stage(&self, stage: usize) -> f64 {
        let slices: f32 = self.workers.iter().flatten().map(|slice| slice[stage]).sum();
        f64::from(slices) / SLICES as f64 * self.seconds
    }
}
