//! A pack whose clips have been made ready for sampling.

use sinew_formats::records::Keys;
use sinew_formats::{Clip, Pack};
use sinew_jobs::Arena;
use sinew_lanes::Lanes;

use super::key_cache::{ClipId, KeyCache};
use super::rows::RowClip;
use super::sample::{Sink, sample_packed};
use super::stretch::StretchLayout;

#[derive(Clone, Copy)]
pub(crate) struct Library<'a> {
    pack: &'a Pack<'a>,
    clips: &'a [Option<ReadyClip<'a>>],
}

pub(crate) struct ReadyClip<'a> {
    clip: Clip<'a>,
    keys: ReadyKeys<'a>,
}

enum ReadyKeys<'a> {
    Rows(RowClip<'a>),
    Cacheable(ClipId, StretchLayout<'a>),
    /// Packed, and too wide for a page of the cache.
    Uncacheable,
}

impl<'a> Library<'a> {
    /// `owner` is as in a [`ClipId`].
    pub(crate) fn carve(arena: &mut Arena<'a>, pack: &'a Pack<'a>, owner: u16, page_rows: usize) -> Self {
        let ready = |index: usize| {
            Some(ReadyClip::new(pack.clip(index)?, ClipId { owner, index: index as u16 }, page_rows))
        };
        Self { pack, clips: arena.slice(pack.clips().len(), ready) }
    }

    #[inline(always)]
    pub(crate) fn ready(&self, index: u16) -> Option<&'a ReadyClip<'a>> {
        self.clips.get(usize::from(index))?.as_ref()
    }

    #[inline(always)]
    pub(crate) fn pack(&self) -> &'a Pack<'a> {
        self.pack
    }
}

impl<'a> ReadyClip<'a> {
    pub(crate) fn new(clip: Clip<'a>, id: ClipId, page_rows: usize) -> Self {
        let keys = match clip.keys() {
            Some(Keys::Rows(keys)) => RowClip::new(keys).map(ReadyKeys::Rows),
            Some(Keys::Packed(keys)) => {
                StretchLayout::new(keys, page_rows).map(|it| ReadyKeys::Cacheable(id, it))
            }
            None => None,
        };
        Self { clip, keys: keys.unwrap_or(ReadyKeys::Uncacheable) }
    }

    /// As [`sample`](super::sample::sample).
    #[inline(always)]
    pub(crate) fn sample<L: Lanes>(&self, cache: &KeyCache, time: f64, sink: impl Sink<L>) {
        self.sample_or(
            cache,
            time,
            sink,
            #[inline(always)]
            move |sink| {
                sample_packed(self.clip, time, sink);
                true
            },
        );
    }

    /// Samples rows, or keys that are in the cache, and gives true. Other keys are left to `otherwise`, since some sinks
    /// aren't worth their own copy of the packed decoder.
    #[inline(always)]
    pub(crate) fn sample_or<L: Lanes, S: Sink<L>>(
        &self,
        cache: &KeyCache,
        time: f64,
        sink: S,
        otherwise: impl FnOnce(S) -> bool,
    ) -> bool {
        L::kernel(
            #[inline(always)]
            move || {
                let position = self.clip.locate(time);
                match &self.keys {
                    ReadyKeys::Cacheable(id, layout) => match cache.find(*id, layout, position) {
                        Some(keys) => keys.sample(sink),
                        None => return otherwise(sink),
                    },
                    ReadyKeys::Rows(rows) => rows.decode(position, sink),
                    ReadyKeys::Uncacheable => return otherwise(sink),
                };
                true
            },
        )
    }
}
