//! The world's table of added clips: packs that it takes and drops between frames.

mod caching;
mod relink;
#[cfg(feature = "std")]
mod streamer;
mod streaming;

use alloc::vec::Vec;

use bytemuck::Zeroable;
use relink::ClipKey;
pub(crate) use relink::Match;
use sinew_formats::{Clip, Pack};
use sinew_jobs::{Account, Arena};
#[cfg(feature = "std")]
pub use streamer::Streamer;
pub use streaming::StreamRequest;

use crate::error::{Error, Result, check_index};
use crate::pose::clips::{AddedClip, Clips, FIRST_INPUT, Fit, Holder, Residency, SharedPack, key_of};
use crate::pose::key_cache::KeyCache;
use crate::pose::library::Library;
use crate::pose::relayout;
use crate::world::World;
use crate::world::core::{BlockKind, Chunk, Column, Part, Place, Reader, Writer};
use crate::world::def::{CrowdDef, WorldDef, require};
use crate::world::feature::{Feature, Jump, Run};

/// A pack for [`World::add_clips`], made by `into`. The world copies nothing from it.
#[derive(Debug)]
#[non_exhaustive]
pub enum ClipPack<'a> {
    /// It must outlive the world, even if it is dropped from it.
    Borrowed(&'a Pack<'a>),
    /// The world lets go of it when it is dropped, so its memory can be freed while the game runs.
    #[cfg(feature = "std")]
    Shared(alloc::sync::Arc<sinew_formats::MappedPack>),
}

impl<'a> From<&'a Pack<'a>> for ClipPack<'a> {
    fn from(pack: &'a Pack<'a>) -> Self {
        Self::Borrowed(pack)
    }
}

#[cfg(feature = "std")]
impl From<alloc::sync::Arc<sinew_formats::MappedPack>> for ClipPack<'_> {
    fn from(pack: alloc::sync::Arc<sinew_formats::MappedPack>) -> Self {
        Self::Shared(pack)
    }
}

impl ClipPack<'_> {
    fn pack(&self) -> &Pack<'_> {
        match self {
            Self::Borrowed(pack) => pack,
            #[cfg(feature = "std")]
            Self::Shared(mapped) => mapped.pack(),
        }
    }
}

pub(crate) struct ClipTable<'a> {
    /// Per crowd.
    libraries: &'a [Library<'a>],
    cache: KeyCache<'a>,
    /// A pack's clips keep their order here, but needn't be neighbours.
    added: &'a mut [AddedClip<'a>],
    /// Per crowd, how each of those suits it.
    fits: &'a mut [&'a mut [Fit]],
    /// It is the one part of a world that lies on the heap, since only a field can be dropped with it.
    shared: Vec<SharedPack>,
    keys: Column<'a, ClipKey>,
    /// How many streaming plans have been made.
    plans: u32,
}

/// [`ClipTable`], to read.
#[derive(Clone, Copy)]
pub(crate) struct ClipView<'v> {
    libraries: &'v [Library<'v>],
    cache: &'v KeyCache<'v>,
    added: &'v [AddedClip<'v>],
    fits: &'v [&'v mut [Fit]],
    shared: &'v [SharedPack],
}

impl<'v> ClipView<'v> {
    fn of(self, crowd: usize) -> Clips<'v> {
        Clips {
            library: self.libraries[crowd],
            cache: self.cache,
            added: self.added,
            fits: self.fits[crowd],
            shared: self.shared,
        }
    }
}

impl WorldDef<'_, '_> {
    pub(crate) fn added_clip_capacity(&self) -> usize {
        self.crowds.iter().map(|crowd| crowd.max_added_clips as usize).sum()
    }

    pub(crate) fn check_clip_numbers(&self) -> Result {
        let added = self.added_clip_capacity();
        let fits = |crowd: &CrowdDef| {
            !crowd.moves_fixed_part() || crowd.source().clips().len() + added <= FIRST_INPUT.into()
        };
        require(
            self.crowds.iter().all(fits),
            "with added clips or pose inputs, a crowd can have at most 65,280 clips",
        )
    }
}

impl<'a> Feature<'a> for ClipTable<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"CLIP", version: 1 };
    type Shared<'f> = ClipView<'f>;
    type Cells<'j> = Clips<'j>;

    fn check(_: &CrowdDef) -> Result {
        Ok(())
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let (crowds, capacity) = (def.crowds, def.added_clip_capacity());
        let keys = Column::carve(arena, def, relink::keys_needed, ClipKey::zeroed());
        let cache = arena.charge(Account::Pools, |arena| caching::carve(arena, def));
        arena.charge(Account::Plans, |arena| Self {
            libraries: arena.nested(crowds.len(), |arena, crowd| {
                Library::carve(arena, crowds[crowd].source(), caching::owner(def, crowd), cache.page_rows())
            }),
            cache,
            added: arena.slice(capacity, |_| AddedClip::default()),
            fits: arena.nested(crowds.len(), |arena, crowd| {
                arena.slice(if crowds[crowd].max_added_clips > 0 { capacity } else { 0 }, |_| Fit::None)
            }),
            shared: Vec::new(),
            keys,
            plans: 0,
        })
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.keys.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok(self.view())
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        Ok(shared.of(chunk.crowd))
    }

    fn reset(&mut self, place: Place) {
        self.keys.clear(place);
    }

    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        self.keys.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        self.keys.restore(part, from)
    }

    /// The layers and the slots have found their clips by name.
    fn take_over(new: &mut World<'a>, old: &World) {
        old.core.living().for_each(|place| new.note_clips(place));
    }
}

impl<'a> ClipTable<'a> {
    fn view(&self) -> ClipView<'_> {
        let Self { libraries, cache, added, fits, shared, .. } = self;
        ClipView { libraries, cache, added, fits, shared }
    }

    /// What a crowd can play.
    pub(crate) fn of(&self, crowd: usize) -> Clips<'_> {
        self.view().of(crowd)
    }

    fn holds(&self, entry: usize, pack: &Pack) -> bool {
        self.added[entry].pack(&self.shared).is_some_and(|own| core::ptr::eq(own.bytes(), pack.bytes()))
    }

    fn fit(&self, crowd: usize, pack: &Pack) -> Result<Fit> {
        require(!self.fits[crowd].is_empty(), "no crowd of the world has max_added_clips above 0")?;
        let (own, other) = (self.libraries[crowd].pack().skeleton(), pack.skeleton());
        relayout::check_same_joints(own, other)?;
        require(
            other.pose_rows() <= relayout::most_rows(own),
            "the pack's poses are larger than its joints need",
        )?;
        Ok(if relayout::moves_fixed_part(own, other) { Fit::Wide } else { Fit::Narrow })
    }

    fn add(&mut self, given: ClipPack<'a>, residency: Residency) -> Result {
        let (pack, capacity) = (given.pack(), self.added.len());
        let first_open = self.fits.iter().position(|fits| !fits.is_empty()).unwrap_or(0);
        require(first_open < self.fits.len(), "the world has no crowd")?;
        if !(0..self.fits.len()).any(|crowd| self.fit(crowd, pack).is_ok()) {
            self.fit(first_open, pack)?;
        }
        require(pack.clips().len() > 0, "the pack has no clips")?;
        require(!(0..capacity).any(|entry| self.holds(entry, pack)), "the pack has been added already")?;
        let is_free = |clip: &AddedClip| matches!(clip.holder, Holder::Free);
        if self.added.iter().filter(|clip| is_free(clip)).count() < pack.clips().len() {
            return Err(Error::Full { what: "added clips", capacity });
        }

        for crowd in 0..self.fits.len() {
            let fit = self.fit(crowd, pack).unwrap_or_default();
            let free = self.fits[crowd].iter_mut().zip(&*self.added).filter(|(_, clip)| is_free(clip));
            free.take(pack.clips().len()).for_each(|(place, _)| *place = fit);
        }
        let holder = match &given {
            ClipPack::Borrowed(pack) => Holder::Borrowed(pack),
            #[cfg(feature = "std")]
            ClipPack::Shared(mapped) => {
                let index = self.shared.iter().position(Option::is_none).unwrap_or(self.shared.len());
                self.shared.resize(self.shared.len().max(index + 1), None);
                self.shared[index] = Some(mapped.clone());
                Holder::Shared(index)
            }
        };
        for ((index, clip), entry) in
            (0..).zip(pack.clips()).zip(self.added.iter_mut().filter(|clip| is_free(clip)))
        {
            let (key, pack_key) = (key_of(clip.name()), (pack.hash() as u16).max(1));
            *entry = AddedClip { holder, key, pack_key, wanted_in: 0, index, residency, ..*entry };
        }
        Ok(())
    }

    /// Gives what held the entry's pack.
    fn free(&mut self, entry: usize) -> Holder<'a> {
        self.fits.iter_mut().filter_map(|fits| fits.get_mut(entry)).for_each(|fit| *fit = Fit::None);
        let generation = (self.added[entry].generation + 1) & 0x7FFF;
        core::mem::replace(&mut self.added[entry], AddedClip { generation, ..AddedClip::default() }).holder
    }

    fn release(&mut self, _holder: Holder) {
        #[cfg(feature = "std")]
        if let Holder::Shared(index) = _holder {
            self.shared[index] = None;
        }
    }
}

impl<'a> World<'a> {
    /// Lets layers and slots play the clips of `pack`, in every crowd that has its joints and some
    /// [`max_added_clips`](CrowdDef::max_added_clips). [`find_clip`](Self::find_clip) gives their handles.
    /// # Errors
    /// If the pack suits no such crowd, has been added already, or has more clips than there is room for.
    pub fn add_clips(&mut self, pack: impl Into<ClipPack<'a>>) -> Result {
        self.features.clips.add(pack.into(), Residency::Always)
    }

    /// Removes the clips of an added pack, whose handles go stale. A slot that plays one is interrupted at once, and a
    /// layer that plays one is removed.
    /// # Errors
    /// If the pack hasn't been added.
    pub fn drop_clips(&mut self, pack: &Pack) -> Result {
        let table = &mut self.features.clips;
        require(
            (0..table.added.len()).any(|entry| table.holds(entry, pack)),
            "the pack hasn't been added to the world",
        )?;
        let mut holder = Holder::Free;
        for entry in 0..table.added.len() {
            if table.holds(entry, pack) {
                holder = table.free(entry);
            }
        }
        table.release(holder);
        table.cache.clear();
        self.relink_all(Match::SamePack);
        self.recorder.note_everyone();
        Ok(())
    }

    /// The handle of the clip with this name: its index if the crowd's own pack has it, or else an added one's.
    pub fn find_clip(&self, crowd: usize, name: &str) -> Option<usize> {
        let clips = self.clips_of(crowd).ok()?;
        Some(clips.handle(clips.find(name)? as u16))
    }

    /// The handles of an added pack's clips, in its order.
    pub fn added_clips(&self, pack: &Pack) -> impl Iterator<Item = usize> {
        let table = &self.features.clips;
        (0..table.added.len())
            .filter(move |&entry| table.holds(entry, pack))
            .map(|entry| table.added[entry].handle(entry))
    }

    /// The clip that a handle names for `crowd`.
    /// # Errors
    /// If there is no such crowd or clip, or the handle is stale.
    pub fn clip(&self, crowd: usize, clip: usize) -> Result<Clip<'_>> {
        Ok(self.clips_of(crowd)?.resolve(clip)?.1)
    }

    pub(crate) fn clips_of(&self, crowd: usize) -> Result<Clips<'_>> {
        check_index("crowd", crowd, self.core.crowds.len())?;
        Ok(self.features.clips.of(crowd))
    }
}
