//! Opening a recording, and making one of a run of `sinew check`.

use std::thread::JoinHandle;
use std::time::Duration;

use eframe::egui::Context;
use sinew_tools::{Error, Result, check};

use super::{Session, Tab};
use crate::play::{Recorded, Tape};

/// As `sinew check` has them by default, so that both find the same.
const CHECK_SECONDS: f64 = 180.0;
const CHECK_SEED: u64 = 0;

pub(super) type Check = JoinHandle<Result<Recorded>>;

impl Session {
    pub fn open_tape(&mut self, recorded: Recorded, time: f64) -> Result<()> {
        let is_new: bool = self
            .tape
            .as_ref()
            .is_none_or(|old| !std::sync::Arc::ptr_eq(&old.recorded.bytes, &recorded.bytes));
        self.tape = Some(Tape::new(recorded, &self.asset, time)?);
        (self.tab, self.explanation) = (Tab::Recording, None);
        if is_new {
            self.layout.zoomed = None;
            self.frame_camera();
        }
        Ok(())
    }

    pub fn is_checking(&self) -> bool {
        self.check.is_some()
    }

    /// In the background.
    pub fn start_check(&mut self) {
        let made_with = self.asset.clone();
        self.check = Some(std::thread::spawn(move || {
            let (findings, bytes) = check::run_and_record(made_with.pack(), CHECK_SECONDS, CHECK_SEED)?;
            let (name, findings) = ("sinew check".into(), Some(findings.into()));
            Ok(Recorded { name, bytes: bytes.into(), made_with, character: 0, is_on_edit: false, findings })
        }));
    }

    /// Opens the check's recording, once that is ready.
    pub fn take_check(&mut self, context: &Context) -> Result<()> {
        if self.is_checking() {
            context.request_repaint_after(Duration::from_millis(100));
        }
        let Some(check) = self.check.take_if(|check| check.is_finished()) else { return Ok(()) };
        let recorded = check
            .join()
            .map_err(|_| Error::new("a bug in Sinew stopped the check; the terminal says where"))?;
        self.playing = false;
        self.open_tape(recorded?, 0.0)
    }
}
