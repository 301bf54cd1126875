//! Deciding which streamed clips are in memory. The world only plans: its host reads the disk, outside any frame.

use core::ops::Range;

use sinew_formats::Pack;

use super::{ClipPack, ClipTable};
use crate::error::Result;
use crate::pose::clips::{AddedClip, Residency, entry_of};
use crate::world::World;
use crate::world::core::Cursor;
use crate::world::def::require;

/// Something for the host to do with a streamed pack's bytes. Do them in the order in which they come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StreamRequest<'w> {
    /// The clip's handle.
    pub clip: usize,
    /// Its pack.
    pub pack: &'w Pack<'w>,
    /// Of that pack.
    pub bytes: Range<usize>,
    /// If true, bring the bytes into memory, and then call [`World::set_resident`]. If false, no frame will read them.
    pub load: bool,
}

impl ClipTable<'_> {
    fn streamed_bytes(&self, clip: &AddedClip) -> Range<usize> {
        clip.pack(&self.shared).map_or(0..0, |pack| pack.streamed_bytes(clip.index.into()))
    }

    /// Those of an absent clip, with those of the absent clips on either side. A system maps more pages than it is asked
    /// for, and this takes them back.
    fn unneeded_bytes(&self, entry: usize, pack: &Pack) -> Range<usize> {
        let mut bytes = self.streamed_bytes(&self.added[entry]);
        let mut grow = |other: usize| {
            let own = self.streamed_bytes(&self.added[other]);
            let joins = self.added[other].residency == Residency::Absent
                && (own.start == bytes.end || own.end == bytes.start);
            if joins {
                bytes = bytes.start.min(own.start)..bytes.end.max(own.end);
            }
            joins
        };
        let is_sibling = |other: &usize| self.holds(*other, pack);
        (0..entry).rev().filter(is_sibling).all(&mut grow);
        (entry + 1..self.added.len()).filter(is_sibling).all(&mut grow);
        bytes
    }

    fn request(&self, entry: usize, load: bool) -> Option<StreamRequest<'_>> {
        let (clip, pack) = (&self.added[entry], self.added[entry].pack(&self.shared)?);
        let bytes = if load { self.streamed_bytes(clip) } else { self.unneeded_bytes(entry, pack) };
        Some(StreamRequest { clip: clip.handle(entry), pack, bytes, load })
    }

    /// The bytes of the streamed clips for which `counts` holds.
    fn bytes_of(&self, counts: impl Fn(&AddedClip) -> bool) -> usize {
        self.added.iter().filter(|clip| counts(clip)).map(|clip| self.streamed_bytes(clip).len()).sum()
    }
}

impl<'a> World<'a> {
    /// As [`add_clips`](Self::add_clips), for a pack of which only the [`resident_bytes`](Pack::resident_bytes) are in
    /// memory. Until a clip is resident, a coarse stand-in gives its poses. Its root motion and its events are always exact.
    /// # Errors
    /// As [`add_clips`](Self::add_clips), or if the pack wasn't baked for streaming.
    pub fn add_streamed_clips(&mut self, pack: impl Into<ClipPack<'a>>) -> Result {
        let pack: ClipPack = pack.into();
        require(pack.pack().is_streamed(), "the pack wasn't baked with `stream = true`")?;
        self.features.clips.add(pack, Residency::Absent)
    }

    /// Says whether frames may read the [`streamed_bytes`](Pack::streamed_bytes) of a clip.
    /// # Errors
    /// If the handle is stale, or the clip isn't streamed.
    pub fn set_resident(&mut self, clip: usize, is_resident: bool) -> Result {
        let table = &mut self.features.clips;
        let residency = &mut table.added[entry_of(table.added, clip)?].residency;
        require(*residency != Residency::Always, "the clip's pack wasn't added as a streamed one")?;
        *residency = if is_resident { Residency::Resident } else { Residency::Absent };
        Ok(())
    }

    /// Whether an added clip plays from its own keys.
    /// # Errors
    /// If the handle is stale.
    pub fn is_resident(&self, clip: usize) -> Result<bool> {
        let added = &self.features.clips.added;
        Ok(added[entry_of(added, clip)?].is_resident())
    }

    /// Has the next plan load an added clip that nobody plays yet.
    /// # Errors
    /// If the handle is stale.
    pub fn prefetch(&mut self, clip: usize) -> Result {
        let table = &mut self.features.clips;
        table.added[entry_of(table.added, clip)?].wanted_in = table.plans.wrapping_add(1);
        Ok(())
    }

    /// Gives `request` up to `most` things to do, so that the clips that are playing or prefetched come in, and all
    /// streamed keys stay within `budget` bytes. Those that were wanted longest ago make room. A clip for which there is
    /// none stays on its stand-in. Returns the bytes that are resident or on their way.
    pub fn plan_streaming(
        &mut self,
        budget: usize,
        most: usize,
        request: &mut dyn FnMut(StreamRequest),
    ) -> usize {
        let (now, mut cursor) = (self.features.clips.plans.wrapping_add(1), Cursor::default());
        while let Some(place) = cursor.next(&self.core) {
            let own = self.features.clips.of(place.crowd).own_count();
            for index in 0..self.features.clips.keys.row(place).len() {
                let Some(number) = self.given_clips(place).nth(index) else { break };
                let entry = self.features.clips.added.get_mut(usize::from(number).wrapping_sub(own));
                entry.into_iter().for_each(|entry| entry.wanted_in = now);
            }
        }
        let (table, mut left) = (&mut self.features.clips, most);
        table.plans = now;
        let is_spare = |clip: &AddedClip| clip.residency == Residency::Resident && clip.wanted_in != now;
        let mut used =
            table.bytes_of(|clip| matches!(clip.residency, Residency::Loading | Residency::Resident));
        let mut needed = used - table.bytes_of(is_spare);
        // The last round loads nothing, and only meets a budget that has shrunk.
        for entry in 0..=table.added.len() {
            let wanted = table
                .added
                .get(entry)
                .filter(|clip| clip.residency == Residency::Absent && clip.wanted_in == now);
            let size =
                wanted.map(|clip| table.streamed_bytes(clip).len()).filter(|size| needed + size <= budget);
            if size.is_none() && entry < table.added.len() {
                continue;
            }
            while used + size.unwrap_or(0) > budget && left > 0 {
                let spare = (0..table.added.len()).filter(|&entry| is_spare(&table.added[entry]));
                let Some(oldest) = spare.max_by_key(|&entry| now.wrapping_sub(table.added[entry].wanted_in))
                else {
                    break;
                };
                table.added[oldest].residency = Residency::Absent;
                (used, left) = (used - table.streamed_bytes(&table.added[oldest]).len(), left - 1);
                table.request(oldest, false).map(&mut *request);
            }
            if let Some(size) = size.filter(|_| left > 0) {
                table.added[entry].residency = Residency::Loading;
                (used, needed, left) = (used + size, needed + size, left - 1);
                table.request(entry, true).map(&mut *request);
            }
        }
        used
    }
}
