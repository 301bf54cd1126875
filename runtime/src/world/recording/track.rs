//! One character's latest frames: a ring of pages, each of which starts with the whole state.

use sinew_jobs::Arena;
use sinew_lanes::prefetch;

use crate::world::CharacterId;

/// The oldest is dropped when the ring is full.
const PAGES: usize = 4;
/// An entry's length has 24 bits.
pub(super) const MOST_BYTES: usize = PAGES << 24;
/// In whole states. A run may write one before it and one after it, and a frame has up to three runs.
const RUN_ROOM: usize = 2;
const FRAME_ROOM: usize = 3 * RUN_ROOM;
const CACHE_LINE: usize = 64;

pub(super) struct Track<'a> {
    /// Whom it holds.
    pub(super) id: Option<CharacterId>,
    /// The number of the stop that ended it, or 0.
    pub(super) stopped: u64,
    /// Whether a stage of the host's has changed a pose in it.
    pub(super) had_host_stage: bool,
    /// The most bytes that the character's whole state takes.
    state_size: usize,
    bytes: &'a mut [u8],
    page: usize,
    lengths: [usize; PAGES],
}

impl<'a> Track<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, size: usize) -> Self {
        let bytes = arena.slice(size, |_| 0);
        Self {
            id: None,
            stopped: 0,
            had_host_stage: false,
            state_size: 0,
            bytes,
            page: 0,
            lengths: [0; PAGES],
        }
    }

    pub(super) fn bytes_needed(state_size: usize) -> usize {
        PAGES * (FRAME_ROOM + RUN_ROOM) * state_size
    }

    pub(super) fn capacity(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub(super) fn running(&self) -> Option<CharacterId> {
        self.id.filter(|_| self.stopped == 0)
    }

    pub(super) fn clear(&mut self) {
        (self.id, self.stopped, self.had_host_stage, self.page, self.lengths) =
            (None, 0, false, 0, [0; PAGES]);
    }

    pub(super) fn start(&mut self, id: CharacterId, state_size: usize) {
        self.clear();
        (self.id, self.state_size) = (Some(id), state_size);
    }

    /// Nothing is written before the first advance, since open ground queries are no part of the state.
    #[inline]
    pub(super) fn has_begun(&self) -> bool {
        self.lengths[self.page] > 0
    }

    /// Makes room for a run, or for the frame that it starts. Tells whether the page is new.
    #[inline]
    pub(super) fn make_room(&mut self, starts_frame: bool) -> bool {
        if self.room().len() < self.state_size * if starts_frame { FRAME_ROOM } else { RUN_ROOM } {
            self.page = (self.page + 1) % PAGES;
            self.lengths[self.page] = 0;
        }
        !self.has_begun()
    }

    /// The unused part of the page.
    #[inline]
    pub(super) fn room(&mut self) -> &mut [u8] {
        let size = self.bytes.len() / PAGES;
        self.bytes
            .get_mut(self.page * size + self.lengths[self.page]..(self.page + 1) * size)
            .unwrap_or_default()
    }

    #[inline]
    pub(super) fn take_room(&mut self, bytes: usize) {
        debug_assert!(bytes <= self.room().len(), "`make_room` allows for the most that a run writes");
        self.lengths[self.page] += bytes.min(self.room().len());
        // The ring is too large for the caches.
        self.room().get(CACHE_LINE).into_iter().for_each(prefetch);
    }

    /// From the oldest.
    pub(super) fn pages(&self) -> impl Iterator<Item = &[u8]> {
        let pages = (1..=PAGES).map(|later| (self.page + later) % PAGES);
        pages.map(|page| &self.bytes[page * (self.bytes.len() / PAGES)..][..self.lengths[page]])
    }
}
