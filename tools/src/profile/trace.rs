//! Frames in the Trace Event format, which Perfetto and Chrome open.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde_json::{Value, json};
use sinew_runtime::{Observer, Stage};

use super::Scene;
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
pub(super) struct Recorder(Vec<Log>);

impl Recorder {
    pub(super) fn new(workers: usize) -> Self {
        Self((0..workers).map(|_| Log::default()).collect())
    }
}

impl Observer for Recorder {
    fn switch(&self, worker: usize, stage: Option<Stage>) {
        self.0[worker].lock().push((Instant::now(), stage));
    }
}

/// The events so far, as text, since a tree of values would take ten times the memory.
struct Trace {
    origin: Instant,
    events: Vec<String>,
}

impl Trace {
    /// Perfetto keeps track 0 for a system's idle thread.
    const FRAMES: usize = 1;
    const FIRST_WORKER: usize = 2;

    fn add(&mut self, phase: &str, name: &str, track: usize, mut event: Value) {
        (event["ph"], event["name"]) = (phase.into(), name.into());
        (event["pid"], event["tid"]) = (1.into(), track.into());
        self.events.push(event.to_string());
    }

    fn name_track(&mut self, track: usize, name: &str) {
        self.add("M", "thread_name", track, json!({ "args": { "name": name } }));
    }

    fn microseconds(&self, moment: Instant) -> f64 {
        (moment - self.origin).as_nanos() as f64 / 1e3
    }

    fn slice(&mut self, name: &str, track: usize, [start, end]: [Instant; 2]) {
        let duration: f64 = (end - start).as_nanos() as f64 / 1e3;
        self.add("X", name, track, json!({ "ts": self.microseconds(start), "dur": duration }));
    }
}

/// Runs `frames` more frames, and gives their JSON: a track of frames, a track of stages for each
/// worker, and counters. `title` names the process.
pub fn trace(scene: &mut Scene, frames: usize, title: &str) -> Result<String> {
    let recorder: &Recorder = &scene.instruments.recorder;
    let mut trace = Trace { origin: Instant::now(), events: Vec::new() };
    trace.add("M", "process_name", Trace::FRAMES, json!({ "args": { "name": title } }));
    trace.name_track(Trace::FRAMES, "frames");

    scene.world.set_observer(Some(recorder));
    let run: Result<()> = (0..frames).try_for_each(|_| record_frame(scene, &mut trace));
    scene.world.set_observer(None);
    for (worker, log) in recorder.0.iter().enumerate() {
        let track: usize = Trace::FIRST_WORKER + worker;
        trace.name_track(track, &format!("worker {worker}"));
        for &[(start, stage), (end, _)] in std::mem::take(&mut *log.lock()).array_windows() {
            stage.inspect(|stage| trace.slice(stage.name(), track, [start, end]));
        }
    }
    run.map(|()| {
        format!("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{}\n]}}\n", trace.events.join(",\n"))
    })
}

fn record_frame(scene: &mut Scene, trace: &mut Trace) -> Result<()> {
    scene.direct()?;
    let start = Instant::now();
    scene.update()?;
    trace.slice("frame", Trace::FRAMES, [start, Instant::now()]);
    let (stats, time) = (scene.world.stats(), trace.microseconds(start));
    for (name, value) in [
        ("characters_posed", stats.characters_posed),
        ("clips_sampled", stats.clips_sampled),
        ("ik_solves", stats.ik_solves),
        ("transitions_started", stats.transitions_started),
    ] {
        trace.add("C", name, Trace::FRAMES, json!({ "ts": time, "args": { "count": value } }));
    }
    Ok(())
}
