//! Progress bars.

use std::path::PathBuf;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use sinew_formats::Pack;

use crate::Result;
use crate::bake::{self, BakeOptions, Baked, Progress};
use crate::rig::{self, OnRead, Rig, RigOptions};
use crate::source::Character;

const STEPS: u64 = 1000;

/// Drawn only where stderr is a terminal, and cleared when it is dropped.
pub(super) struct Bar(ProgressBar);

impl Bar {
    pub(super) fn new(quiet: bool) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(STEPS) };
        if let Ok(style) = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left") {
            bar.set_style(style);
        }
        Self(bar)
    }

    /// `done` is the share of `stage` that is finished.
    pub(super) fn show(&self, stage: &'static str, done: f64) {
        if self.0.message() != stage {
            self.0.reset();
            self.0.set_message(stage);
        }
        self.0.set_position((done * STEPS as f64) as u64);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

pub(super) fn bake(character: &Character, options: BakeOptions, quiet: bool) -> Result<Baked> {
    bake_on(None, character, options, quiet)
}

/// With a `base`, only the clips are baked.
pub(super) fn bake_on(
    base: Option<&Pack>,
    character: &Character,
    mut options: BakeOptions,
    quiet: bool,
) -> Result<Baked> {
    let bar = Bar::new(quiet);
    options.progress =
        Some(Arc::new(move |it: Progress| bar.show("baking", it.done as f64 / it.total as f64)));
    base.map_or_else(|| bake::bake(character, &options), |base| bake::bake_clips(character, base, &options))
}

/// Reads sources or a rig file.
pub(super) fn read(paths: &[PathBuf], mut options: RigOptions, quiet: bool) -> Result<Rig> {
    let bar = Bar::new(quiet);
    options.on_read = OnRead(Some(Arc::new(move |done: f64| bar.show("reading", done))));
    rig::from_inputs(paths, &options)
}
