//! A pack whose clips have been made ready for sampling.

use sinew_formats::records::Keys;
use sinew_formats::{Clip, Pack};
use sinew_jobs::Arena;
use sinew_lanes::Lanes;

use super::rows::RowClip;
use super::sample::{Sink, sample_packed};

#[derive(Clone, Copy)]
pub(crate) struct Library<'a> {
    pack: &'a Pack<'a>,
    clips: &'a [Option<ReadyClip<'a>>],
}

pub(crate) struct ReadyClip<'a> {
    clip: Clip<'a>,
    /// `None` in other encodings.
    rows: Option<RowClip<'a>>,
}

impl<'a> Library<'a> {
    pub(crate) fn carve(arena: &mut Arena<'a>, pack: &'a Pack<'a>) -> Self {
        let ready = |clip: Clip<'a>| match clip.keys() {
            Some(Keys::Rows(keys)) => ReadyClip { clip, rows: RowClip::new(keys) },
            _ => ReadyClip { clip, rows: None },
        };
        Self { pack, clips: arena.slice(pack.clips().len(), |index| pack.clip(index).map(ready)) }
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

impl ReadyClip<'_> {
    /// As [`sample`](super::sample::sample).
    #[inline(always)]
    pub(crate) fn sample<L: Lanes>(&self, time: f64, sink: impl Sink<L>) {
        if self.has_rows() { self.sample_rows(time, sink) } else { sample_packed(self.clip, time, sink) }
    }

    #[inline(always)]
    pub(crate) fn has_rows(&self) -> bool {
        self.rows.is_some()
    }

    /// For sinks that aren't worth a copy of every decoder. Does nothing in other encodings.
    #[inline(always)]
    pub(crate) fn sample_rows<L: Lanes>(&self, time: f64, sink: impl Sink<L>) {
        let Some(rows) = &self.rows else { return };
        L::kernel(
            #[inline(always)]
            move || {
                rows.decode(self.clip.locate(time), sink);
            },
        );
    }
}
