//! Recording chosen characters for the viewer. `docs/debugging.md` has the format.
//!
//! A frame's results follow from the state and the calls, so a recording holds only the state at its start and what the
//! host changes between runs. Each call that changes a character notes a [`Change`], and the next run writes those parts.
//! A character that depends on others, as a ragdoll does, is written whole after each run.

mod change;
mod edited;
mod file;
mod replay;
mod track;
mod write;

pub(crate) use change::Change;
pub use file::Recording;
pub use replay::{Replay, ReplayWorld};
use sinew_jobs::{Account, Arena};
use track::{MOST_BYTES, Track};

use super::core::{Column, Place};
use super::def::{WorldDef, require};
use super::{CharacterId, World};
use crate::error::{Error, Result, check_size};

pub(crate) struct Recorder<'a> {
    /// What has changed since each character's last run. Only a world that can record has them.
    changes: Column<'a, Change>,
    tracks: &'a mut [Track<'a>],
    /// Counts the stops, so that the oldest recording is the first to be replaced.
    stops: u64,
}

impl<'a> Recorder<'a> {
    pub(super) fn check(def: &WorldDef) -> Result {
        require(def.max_recorded <= 65_536, "max_recorded can be at most 65,536")?;
        require(def.recording_size as usize <= MOST_BYTES, "recording_size can be at most 64 MiB")
    }

    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        let track = |arena: &mut Arena<'a>, _| Track::carve(arena, def.recording_size as usize);
        arena.charge(Account::Pools, |arena| Self {
            changes: Column::carve(arena, def, |_| def.max_recorded.min(1) as usize, Change::NONE),
            tracks: arena.nested(def.max_recorded as usize, track),
            stops: 0,
        })
    }

    #[inline]
    pub(crate) fn note(&mut self, place: Place, change: Change) {
        if !self.tracks.is_empty() {
            self.changes.row_mut(place).iter_mut().for_each(|known| *known = known.and(change));
        }
    }

    fn running(&self) -> impl Iterator<Item = CharacterId> {
        self.tracks.iter().filter_map(Track::running)
    }

    /// For a call that may change anything of anyone.
    pub(crate) fn note_everyone(&mut self) {
        for id in self.tracks.iter().filter_map(|track| track.running()) {
            self.changes.row_mut(id.place()).fill(Change::ALL);
        }
    }

    /// Ends the recording of whoever is in `place`, and keeps what it holds.
    pub(super) fn stop(&mut self, place: Place) {
        for track in
            self.tracks.iter_mut().filter(|track| track.running().is_some_and(|id| id.place() == place))
        {
            self.stops += 1;
            track.stopped = self.stops;
        }
    }
}

impl World<'_> {
    /// Starts or stops recording a character, for the viewer and `sinew play`. Its
    /// [`recording_size`](WorldDef::recording_size) bytes hold its latest frames. A despawn stops it too.
    ///
    /// A stopped recording is kept until a new one needs its room. Starting again discards it.
    /// # Errors
    /// If `id` is stale, [`max_recorded`](WorldDef::max_recorded) others are being recorded, or `recording_size` is too
    /// small for a few of its frames.
    pub fn set_recorded(&mut self, id: CharacterId, is_recorded: bool) -> Result {
        let place = self.core.place(id)?;
        if !is_recorded {
            self.recorder.stop(place);
            return Ok(());
        }
        let (state_size, tracks) = (self.most_recorded_bytes(place), &mut *self.recorder.tracks);
        require(!tracks.is_empty(), "the world was made with max_recorded at 0")?;
        if tracks.iter().any(|track| track.running() == Some(id)) {
            return Ok(());
        }
        let full = Error::Full { what: "recorded characters", capacity: tracks.len() };
        let free = tracks.iter_mut().filter(|track| track.running().is_none());
        let track = free.min_by_key(|track| (track.id != Some(id), track.stopped)).ok_or(full)?;
        check_size("recording_size", Track::bytes_needed(state_size), track.capacity())?;
        track.start(id, state_size);
        Ok(())
    }

    /// The place of a character that a call is about to change.
    #[inline]
    pub(crate) fn changing(&mut self, id: CharacterId, change: Change) -> Result<Place> {
        let place = self.core.place(id)?;
        self.recorder.note(place, change);
        Ok(place)
    }

    /// Follows a restore or a swap, which has despawned everyone and brought back some.
    pub(super) fn resume_recordings(&mut self) {
        for index in 0..self.recorder.tracks.len() {
            if let Some(id) = self.recorder.tracks[index].running().filter(|&id| !self.contains(id)) {
                self.recorder.stop(id.place());
            }
        }
        self.recorder.note_everyone();
    }

    /// Records those whom `old` was recording, as far as there is room. Their earlier frames belong to the old packs.
    pub(super) fn take_over_recordings(&mut self, old: &World) {
        self.recorder.tracks.iter_mut().for_each(Track::clear);
        for id in old.recorder.running() {
            let _ = self.set_recorded(id, true);
        }
    }
}
