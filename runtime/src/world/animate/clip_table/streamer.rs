//! Streaming mapped files on a thread of its own.

use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::ops::Range;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{io, thread};

use sinew_formats::MappedPack;

use crate::error::Result;
use crate::world::World;

/// Keeps the clips that one world plays in memory, within a budget. No frame waits for it.
#[derive(Debug)]
pub struct Streamer {
    /// The most bytes of its packs to keep in memory, their resident parts included.
    pub budget: usize,
    /// Each with the size of its resident part.
    packs: Vec<(Arc<MappedPack>, usize)>,
    jobs: Sender<Job>,
    /// The handles of clips that have come in.
    loaded: Receiver<usize>,
}

struct Job {
    pack: Arc<MappedPack>,
    bytes: Range<usize>,
    /// The clip to load. With none, the bytes are unloaded.
    clip: Option<usize>,
}

fn serve(jobs: &Receiver<Job>, done: &Sender<usize>) {
    let mut loaded: Vec<(Weak<MappedPack>, Range<usize>)> = Vec::new();
    for Job { pack, bytes, clip } in jobs {
        let entry = (Arc::downgrade(&pack), bytes);
        // The bytes to unload may take in the clips on either side.
        loaded.retain(|(of, bytes)| {
            of.strong_count() > 0 && !(of.ptr_eq(&entry.0) && entry.1.contains(&bytes.start))
        });
        if clip.is_some() {
            pack.load(entry.1.clone());
            loaded.push(entry.clone());
        }
        unload_all_but(
            &pack,
            loaded.iter().filter(|(of, _)| of.ptr_eq(&entry.0)).map(|(_, bytes)| bytes.clone()),
        );
        if clip.is_some_and(|clip| done.send(clip).is_err()) {
            break;
        }
    }
}

/// The resident part stays too. The system maps pages beside those that are read, and these would pile up.
fn unload_all_but(pack: &MappedPack, keys: impl Iterator<Item = Range<usize>>) {
    let mut kept: Vec<Range<usize>> = keys.chain(pack.pack().resident_bytes()).collect();
    kept.sort_by_key(|bytes| bytes.start);
    let mut end: usize = 0;
    for bytes in kept {
        pack.unload(end..bytes.start);
        end = end.max(bytes.end);
    }
    pack.unload(end..usize::MAX);
}

impl Streamer {
    /// Starts its thread, which ends after it is dropped.
    /// # Errors
    /// If the system refuses a thread.
    pub fn new(budget: usize) -> io::Result<Self> {
        let ((jobs, inbox), (done, loaded)) = (channel::<Job>(), channel());
        thread::Builder::new().name("sinew-streamer".into()).spawn(move || serve(&inbox, &done))?;
        Ok(Self { budget, packs: Vec::new(), jobs, loaded })
    }

    /// Reads the resident part of `pack`, which waits for the disk, and adds its clips to `world`.
    /// # Errors
    /// As [`World::add_streamed_clips`].
    pub fn add(&mut self, world: &mut World, pack: Arc<MappedPack>) -> Result {
        world.add_streamed_clips(pack.clone())?;
        // Opening it may have mapped huge pages, which go whole.
        pack.unload(0..usize::MAX);
        pack.pack().resident_bytes().for_each(|bytes| pack.load(bytes));
        unload_all_but(&pack, core::iter::empty());
        let resident = pack.pack().resident_bytes().map(|bytes| bytes.len()).sum();
        self.packs.push((pack, resident));
        Ok(())
    }

    /// Call it between frames. It tells `world` of the clips that have come in, asks for those that it now plays, and
    /// lets go of the packs that it has dropped. Returns the bytes of the budget that are in use.
    pub fn update(&mut self, world: &mut World) -> usize {
        for clip in self.loaded.try_iter() {
            // Its pack may have been dropped since.
            let _ = world.set_resident(clip, true);
        }
        self.packs.retain(|(pack, _)| world.added_clips(pack.pack()).next().is_some());
        let resident: usize = self.packs.iter().map(|(_, resident)| resident).sum();
        let streamed =
            world.plan_streaming(self.budget.saturating_sub(resident), usize::MAX, &mut |request| {
                let found = self.packs.iter().find(|(pack, _)| core::ptr::eq(pack.pack(), request.pack));
                if let Some((pack, _)) = found {
                    // The thread lasts as long as `loaded` does.
                    let _ = self.jobs.send(Job {
                        pack: pack.clone(),
                        bytes: request.bytes,
                        clip: request.load.then_some(request.clip),
                    });
                }
            });
        resident + streamed
    }
}
