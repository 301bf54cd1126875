//! Bakes in the background, and again whenever a file that the result depends on is saved.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, SystemTime};

use eframe::egui::Context;
use sinew_tools::bake::Progress;
use sinew_tools::{Error, Result};

use crate::asset::{Asset, Source};

/// Polling sees editors that save by renaming, and network drives, which notifications can miss.
const POLL: Duration = Duration::from_millis(150);

pub enum News {
    /// How far, from 0 to 1.
    Baking(f32),
    Done(Box<Result<Asset>>),
}

/// Dropping it ends the watch.
pub struct Loader {
    news: Receiver<News>,
    _alive: Sender<()>,
}

impl Loader {
    pub fn start(source: Source, context: Context) -> Self {
        let ((sender, news), (alive, dropped)) = (mpsc::channel(), mpsc::channel());
        let tell = move |news: News| {
            let _ = sender.send(news);
            context.request_repaint();
        };
        std::thread::spawn(move || {
            let mut watch = Watch::default();
            loop {
                tell(News::Baking(0.0));
                let tell_progress = tell.clone();
                let progress =
                    move |it: Progress| tell_progress(News::Baking(it.done as f32 / it.total.max(1) as f32));
                tell(News::Done(Box::new(watch.load(&source, progress))));
                if !watch.wait_for_change(&dropped) {
                    return;
                }
            }
        });
        Self { news, _alive: alive }
    }

    pub fn next(&self) -> Option<News> {
        self.news.try_recv().ok()
    }
}

/// The time and size of a file, if it exists.
fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    std::fs::metadata(path).and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

#[derive(Clone, Default, PartialEq)]
struct Watch(BTreeMap<PathBuf, Option<(SystemTime, u64)>>);

impl Watch {
    /// Files are stamped before they are baked, so that a save during a bake starts another.
    fn load(
        &mut self,
        source: &Source,
        progress: impl Fn(Progress) + Send + Sync + 'static,
    ) -> Result<Asset> {
        source.paths.iter().for_each(|path| self.add(path));
        let started = SystemTime::now();
        let reading = |files: &[PathBuf]| {
            self.0.retain(|path, _| files.contains(path) || source.paths.contains(path));
            // These have been read already. One that was saved meanwhile gets a stamp that won't match.
            for path in files {
                self.0
                    .entry(path.clone())
                    .or_insert_with(|| stamp(path).filter(|&(saved, _)| saved < started));
            }
        };
        let result = catch_unwind(AssertUnwindSafe(|| source.load(reading, Some(Arc::new(progress)))))
            .unwrap_or_else(|_| Err(Error::new("a bug in Sinew stopped the bake; the terminal says where")));
        if let Err(error) = &result {
            // What was missing may yet appear beside the file at fault, or among the sources.
            let folder = error.file.as_deref().map(|file| file.with_file_name("."));
            error
                .file
                .iter()
                .chain(&folder)
                .chain(&source.options.source_dir)
                .for_each(|path| self.add(path));
        }
        result
    }

    fn add(&mut self, path: &Path) {
        self.0.entry(path.into()).or_insert_with(|| stamp(path));
    }

    /// Waits for a change, and then until the writing has stopped. It is false if the loader was dropped first.
    fn wait_for_change(&mut self, dropped: &Receiver<()>) -> bool {
        let mut changed = false;
        while dropped.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            let mut now = Self::default();
            self.0.keys().for_each(|path| now.add(path));
            if now != *self {
                (*self, changed) = (now, true);
            } else if changed {
                return true;
            }
        }
        false
    }
}
