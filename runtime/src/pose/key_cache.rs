//! The decoded keys of the stretches of packed clips that are in use, in pages of one size.
//!
//! A page holds exactly what the decoder gives, so the cache changes no result. Jobs only read it, and ask for the
//! stretches that they keep missing. The world decodes those between frames. Jobs share the counters without
//! ordering, since a count that is lost only delays a page.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU32, AtomicU64};

use sinew_formats::records::{Keys, NONE, Position};
use sinew_formats::{Clip, Row};
use sinew_jobs::Arena;
use sinew_lanes::{Backend, dispatch};

use super::stretch::{DecodedKeys, Intervals, StretchLayout};

/// Decoding a page costs about as much as this many samples without one.
const MISSES_BEFORE_DECODING: u32 = 8;
/// The most pages that are decoded before one run of the jobs, which bounds that delay.
const MOST_REQUESTS: usize = 32;
/// A page may be replaced once nothing has read it for a whole period of this many runs.
const RUNS_PER_PERIOD: u32 = 64;

/// Names a clip within a world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ClipId {
    /// The first crowd that plays its pack, or [`ADDED`](Self::ADDED).
    pub(crate) owner: u16,
    /// In that pack, or in the table of added clips.
    pub(crate) index: u16,
}

impl ClipId {
    pub(crate) const ADDED: u16 = u16::MAX;
}

/// A clip's id and the number of one of its stretches.
#[derive(Clone, Copy, PartialEq, Eq)]
struct StretchId(u64);

impl StretchId {
    #[inline(always)]
    fn new(clip: ClipId, stretch: u32) -> Self {
        Self(u64::from(clip.owner) << 48 | u64::from(clip.index) << 32 | u64::from(stretch))
    }

    fn clip(self) -> ClipId {
        ClipId { owner: (self.0 >> 48) as u16, index: (self.0 >> 32) as u16 }
    }

    fn stretch(self) -> u32 {
        self.0 as u32
    }
}

struct Page {
    id: StretchId,
    /// Its intervals that must be decoded all the same.
    unserved: Intervals,
    /// The next page of its bucket, or `NONE`.
    next: u32,
    last_period_read: AtomicU32,
}

pub(crate) struct KeyCache<'a> {
    /// `page_rows` for each page.
    rows: &'a mut [Row],
    page_rows: usize,
    pages: &'a mut [Page],
    /// The pages before this one are in use.
    used: usize,
    /// The first page of each bucket of the hash table, or `NONE`.
    buckets: &'a mut [u32],
    /// For each bucket. They lie apart from the buckets, so that counting doesn't slow the threads that only read.
    misses: &'a [AtomicU32],
    requests: &'a [AtomicU64],
    /// It may pass their number, which turns further requests away.
    request_count: AtomicU32,
    /// Where the search for a page to replace goes on.
    hand: usize,
    runs: u32,
    /// Whether every page has been read lately. No request is taken then, so a cache that is too small doesn't churn.
    is_full: bool,
}

impl<'a> KeyCache<'a> {
    pub(crate) fn carve(arena: &mut Arena<'a>, page_count: usize, page_rows: usize) -> Self {
        let page = |_| Page { id: StretchId(0), unserved: 0, next: NONE, last_period_read: 0.into() };
        Self {
            rows: arena.slice(page_count * page_rows, |_| Row::default()),
            page_rows,
            pages: arena.slice(page_count, page),
            used: 0,
            buckets: arena.slice(4 * page_count, |_| NONE),
            misses: arena.slice(4 * page_count, |_| 0.into()),
            requests: arena.slice(if page_count > 0 { MOST_REQUESTS } else { 0 }, |_| 0.into()),
            request_count: 0.into(),
            hand: 0,
            runs: 0,
            is_full: false,
        }
    }

    /// `None` if the clip isn't packed, or is too wide for a page.
    #[inline]
    pub(crate) fn layout_of(clip: Clip<'_>, page_rows: usize) -> Option<StretchLayout<'_>> {
        let Keys::Packed(keys) = clip.keys()? else { return None };
        StretchLayout::new(keys, page_rows)
    }

    /// The pages that hold all of `clip`.
    pub(crate) fn pages_for(clip: Clip, page_rows: usize) -> usize {
        Self::layout_of(clip, page_rows).map_or(0, |layout| layout.stretch_count(clip))
    }

    #[inline]
    pub(crate) fn page_rows(&self) -> usize {
        self.page_rows
    }

    pub(crate) fn bytes_in_use(&self) -> usize {
        self.used * self.page_rows * size_of::<Row>()
    }

    /// The keys around `position`, if they are here.
    #[inline(always)]
    pub(super) fn find<'k>(
        &'k self,
        clip: ClipId,
        layout: &'k StretchLayout,
        position: Position,
    ) -> Option<DecodedKeys<'k>> {
        let (stretch, interval) = layout.locate(position.frame)?;
        let id = StretchId::new(clip, stretch);
        let Some((index, page)) = self.page_of(id) else {
            self.count_miss(id);
            return None;
        };
        if page.last_period_read.load(Relaxed) != self.period() {
            page.last_period_read.store(self.period(), Relaxed);
        }
        if page.unserved.wrapping_shr(interval) & 1 != 0 {
            return None;
        }
        let page = self.rows.get(index * self.page_rows..)?;
        Some(DecodedKeys { layout, page, interval, fraction: position.fraction })
    }

    #[inline(always)]
    fn period(&self) -> u32 {
        self.runs / RUNS_PER_PERIOD
    }

    #[inline(always)]
    fn bucket_of(&self, id: StretchId) -> usize {
        let hash = id.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        ((hash * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn page_of(&self, id: StretchId) -> Option<(usize, &Page)> {
        let mut index = *self.buckets.get(self.bucket_of(id))? as usize;
        loop {
            let page = self.pages.get(index)?;
            if page.id == id {
                return Some((index, page));
            }
            index = page.next as usize;
        }
    }

    #[inline(never)]
    fn count_miss(&self, id: StretchId) {
        let Some(misses) = self.misses.get(self.bucket_of(id)).filter(|_| !self.is_full) else { return };
        let count = misses.load(Relaxed) + 1;
        if count < MISSES_BEFORE_DECODING || (count == MISSES_BEFORE_DECODING && self.request(id)) {
            misses.store(count, Relaxed);
        }
    }

    /// Whether there was room for the request.
    fn request(&self, id: StretchId) -> bool {
        let has_room = (self.request_count.load(Relaxed) as usize) < self.requests.len();
        let place = has_room.then(|| self.requests.get(self.request_count.fetch_add(1, Relaxed) as usize));
        place.flatten().inspect(|place| place.store(id.0, Relaxed)).is_some()
    }

    /// Decodes the stretches that the jobs have asked for. `clip_of` gives the clips whose keys may be read.
    #[inline]
    pub(crate) fn serve_requests<'c>(
        &mut self,
        backend: Backend,
        clip_of: impl Fn(ClipId) -> Option<Clip<'c>>,
    ) {
        self.runs = self.runs.wrapping_add(1);
        self.is_full &= !self.runs.is_multiple_of(RUNS_PER_PERIOD);
        for request in self.requests.iter().take(core::mem::take(self.request_count.get_mut()) as usize) {
            let id = StretchId(request.load(Relaxed));
            self.misses.get(self.bucket_of(id)).inspect(|misses| misses.store(0, Relaxed));
            if let Some(clip) = clip_of(id.clip()).filter(|_| self.page_of(id).is_none()) {
                self.decode(backend, clip, id);
            }
        }
    }

    #[inline(never)]
    fn decode(&mut self, backend: Backend, clip: Clip, id: StretchId) -> Option<()> {
        let Keys::Packed(keys) = clip.keys()? else { return None };
        let (layout, index) = (StretchLayout::new(keys, self.page_rows)?, self.take_page()?);
        let rows = self.rows.chunks_mut(self.page_rows).nth(index)?;
        let unserved = dispatch!(backend, L => layout.decode::<L>(clip, keys, id.stretch(), rows));
        let bucket = self.bucket_of(id);
        *self.pages.get_mut(index)? = Page {
            id,
            unserved: unserved.unwrap_or(Intervals::MAX),
            next: core::mem::replace(self.buckets.get_mut(bucket)?, index as u32),
            last_period_read: self.period().into(),
        };
        Some(())
    }

    /// A page that was never used, or else one that nothing has read lately, which leaves its bucket.
    fn take_page(&mut self) -> Option<usize> {
        if self.used < self.pages.len() {
            self.used += 1;
            return Some(self.used - 1);
        }
        let is_idle = |page: &Page| self.period().wrapping_sub(page.last_period_read.load(Relaxed)) > 1;
        let mut order = (self.hand..self.used).chain(0..self.hand).take_while(|_| !self.is_full);
        let idle = order.find(|&index| self.pages.get(index).is_some_and(is_idle));
        self.is_full = idle.is_none();
        let index = idle?;
        self.hand = index + 1;
        let &Page { id, next, .. } = self.pages.get(index)?;
        let mut link = self.buckets.get_mut(self.bucket_of(id))?;
        while *link != index as u32 {
            let earlier = *link as usize;
            link = &mut self.pages.get_mut(earlier)?.next;
        }
        *link = next;
        Some(index)
    }

    /// Forgets every page and request, since a clip's id is about to name another clip.
    pub(crate) fn clear(&mut self) {
        self.buckets.fill(NONE);
        self.misses.iter().for_each(|misses| misses.store(0, Relaxed));
        (self.used, self.hand, self.is_full, self.request_count) = (0, 0, false, 0.into());
    }
}
