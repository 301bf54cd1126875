//! Telling the caller how far a bake has come.

use std::sync::{Arc, Mutex, PoisonError};

use sinew_source::{Character, Clip};

use super::BakeOptions;

/// How far a bake has come, in units that are roughly equal in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Never decreases, and ends at `total`.
    pub done: u64,
    /// The same in every call.
    pub total: u64,
}

/// See [`BakeOptions::progress`].
pub type ProgressCallback = Arc<dyn Fn(Progress) + Send + Sync>;

/// The stages that each clip reports: resampled, encoded and measured.
const STAGES: u64 = 3;

pub(super) struct Meter<'a> {
    callback: Option<&'a ProgressCallback>,
    progress: Mutex<Progress>,
}

impl<'a> Meter<'a> {
    pub fn new(character: &Character, options: &'a BakeOptions) -> Self {
        let total = character.clips.iter().map(|clip| STAGES * weight(clip)).sum();
        Self { callback: options.progress.as_ref(), progress: Mutex::new(Progress { done: 0, total }) }
    }

    pub fn finish_stage(&self, clip: &Clip) {
        if let Some(callback) = self.callback {
            let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
            progress.done += weight(clip);
            callback(*progress);
        }
    }
}

fn weight(clip: &Clip) -> u64 {
    let rotations = clip.joints.iter().flat_map(|tracks| &tracks.rotation);
    1 + rotations.map(|track| track.times.len() as u64).sum::<u64>()
}
