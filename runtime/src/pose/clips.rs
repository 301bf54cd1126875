//! The clips that a crowd can play: those of its pack, and those that the world has added while it runs.
//!
//! A clip has a *number*, which commands and states hold: the pack's come first, and then a place for each entry of
//! the world's table. The host knows an added clip by a *handle*, which goes stale when its pack is dropped.

use core::ops::Deref;

use sinew_formats::{Clip, Pack};

use super::key_cache::KeyCache;
use super::library::Library;
use crate::error::{Error, Result};

/// Numbers from here on stand for a graph's pose inputs.
pub(crate) const FIRST_INPUT: u16 = 0xFF00;
pub(crate) const NO_CLIP: u16 = u16::MAX;
/// Marks a handle as that of an added clip, and an event's id as a hash of its name.
const ADDED: u32 = 1 << 31;

/// The mapped packs that a world shares with its host.
#[cfg(feature = "std")]
pub(crate) type SharedPack = Option<alloc::sync::Arc<sinew_formats::MappedPack>>;
#[cfg(not(feature = "std"))]
pub(crate) type SharedPack = ();

#[derive(Clone, Copy, Default)]
pub(crate) enum Holder<'a> {
    #[default]
    Free,
    Borrowed(&'a Pack<'a>),
    /// An index among the shared packs.
    #[cfg(feature = "std")]
    Shared(usize),
}

/// Whether a clip's keys may be read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Residency {
    /// Its pack isn't streamed.
    #[default]
    Always,
    Absent,
    Loading,
    Resident,
}

/// One entry of a world's table.
#[derive(Clone, Copy, Default)]
pub(crate) struct AddedClip<'a> {
    pub(crate) holder: Holder<'a>,
    /// A hash of its name, by which a snapshot finds it again.
    pub(crate) key: u32,
    /// Some bits of its pack's hash, which tell it from clips of the same name. Never 0.
    pub(crate) pack_key: u16,
    /// The streaming plan that last wanted it.
    pub(crate) wanted_in: u32,
    /// In its own pack.
    pub(crate) index: u16,
    /// How often the entry has been freed, in 15 bits.
    pub(crate) generation: u16,
    pub(crate) residency: Residency,
}

/// How an added clip suits a crowd's skeleton.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Fit {
    /// It is for another skeleton, or the entry is free.
    #[default]
    None,
    /// It moves only the moving part.
    Narrow,
    /// It needs a whole pose.
    Wide,
}

#[derive(Clone, Copy)]
pub(crate) struct Clips<'c> {
    pub(crate) library: Library<'c>,
    pub(crate) cache: &'c KeyCache<'c>,
    pub(crate) added: &'c [AddedClip<'c>],
    /// One for each of those. It is empty if the crowd takes no added clips.
    pub(crate) fits: &'c [Fit],
    pub(crate) shared: &'c [SharedPack],
}

impl<'c> AddedClip<'c> {
    pub(crate) fn pack(&self, _shared: &'c [SharedPack]) -> Option<&'c Pack<'c>> {
        match self.holder {
            Holder::Free => None,
            Holder::Borrowed(pack) => Some(pack),
            #[cfg(feature = "std")]
            Holder::Shared(index) => Some(_shared.get(index)?.as_ref()?.pack()),
        }
    }

    /// Whether its keys may be read.
    #[inline]
    pub(crate) fn is_resident(&self) -> bool {
        matches!(self.residency, Residency::Always | Residency::Resident)
    }

    /// The handle of entry number `entry`, which is this one.
    pub(crate) fn handle(&self, entry: usize) -> usize {
        (ADDED | u32::from(self.generation) << 16) as usize | entry
    }
}

/// The entry of `table` that `handle` names.
pub(crate) fn entry_of(table: &[AddedClip], handle: usize) -> Result<usize> {
    let entry = handle & 0xFFFF;
    let is_live = |clip: &AddedClip| clip.handle(entry) == handle && !matches!(clip.holder, Holder::Free);
    if table.get(entry).is_some_and(is_live) { Ok(entry) } else { Err(Error::StaleClip) }
}

pub(crate) fn key_of(name: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32
}

impl<'c> Clips<'c> {
    /// The clip with this number.
    #[inline(always)]
    pub(crate) fn clip(&self, number: usize) -> Option<Clip<'c>> {
        self.library.pack().clip(number).or_else(|| self.added_clip(number))
    }

    #[inline(never)]
    fn added_clip(&self, number: usize) -> Option<Clip<'c>> {
        self.pack_of(number)?.clip(self.entry(number)?.index.into())
    }

    /// `None` for one of the crowd's own pack.
    pub(crate) fn entry(&self, number: usize) -> Option<&'c AddedClip<'c>> {
        self.added.get(number.wrapping_sub(self.own_count())).filter(|_| self.fit(number) != Fit::None)
    }

    #[inline]
    pub(crate) fn fit(&self, number: usize) -> Fit {
        self.fits.get(number.wrapping_sub(self.own_count())).copied().unwrap_or_default()
    }

    /// The added pack that has the clip.
    pub(crate) fn pack_of(&self, number: usize) -> Option<&'c Pack<'c>> {
        self.entry(number)?.pack(self.shared)
    }

    #[inline]
    pub(crate) fn own_count(&self) -> usize {
        self.library.pack().clips().len()
    }

    /// The numbers of the added clips that the crowd can play.
    pub(crate) fn added_numbers(&self) -> impl Iterator<Item = usize> + use<'c> {
        let fits = (self.own_count()..).zip(self.fits);
        fits.filter(|(_, fit)| **fit != Fit::None).map(|(number, _)| number)
    }

    /// The number of the clip with this name. Those of the crowd's own pack come first.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let key = key_of(name);
        let is_named = |&number: &usize| {
            self.entry(number).is_some_and(|it| it.key == key)
                && self.clip(number).is_some_and(|it| it.name() == name)
        };
        self.find_clip(name).or_else(|| self.added_numbers().find(is_named))
    }

    /// `usize::MAX` if there is no such clip.
    pub(crate) fn handle(&self, number: u16) -> usize {
        match usize::from(number) {
            own if own < self.own_count() => own,
            added => self.entry(added).map_or(usize::MAX, |clip| clip.handle(added - self.own_count())),
        }
    }

    /// The number and the clip that `handle` names.
    pub(crate) fn resolve(&self, handle: usize) -> Result<(u16, Clip<'c>)> {
        let count = self.own_count();
        if handle >> 31 != 1 || self.added.is_empty() {
            let clip = self.library.pack().clip(handle);
            return Ok((
                handle as u16,
                clip.ok_or(Error::OutOfRange { what: "clip", index: handle, count })?,
            ));
        }
        let number = count + entry_of(self.added, handle)?;
        let other =
            Error::Invalid("the clip was added for another skeleton, or the crowd has max_added_clips at 0");
        Ok((number as u16, self.clip(number).ok_or(other)?))
    }

    /// The id that the crowd knows `name` by, which is an event's id in the pack of clip `number`.
    #[inline]
    pub(crate) fn event_id(&self, number: u16, name: u32) -> u32 {
        if usize::from(number) < self.own_count() {
            return name;
        }
        self.pack_of(number.into())
            .and_then(|pack| pack.event_name(name))
            .map_or(name, |name| self.event_id_of(name))
    }

    /// A name that the crowd's own pack lacks has an id that doesn't depend on which packs have been added.
    #[inline(never)]
    pub(crate) fn event_id_of(&self, name: &str) -> u32 {
        self.find_event(name).unwrap_or_else(|| (ADDED | key_of(name)).min(u32::MAX - 1))
    }

    /// The name with this id, as [`event_id_of`](Self::event_id_of) gives them.
    pub(crate) fn event_text(&self, id: u32) -> Option<&'c str> {
        let firsts =
            self.added_numbers().filter(|&number| self.entry(number).is_some_and(|it| it.index == 0));
        let mut added = firsts.filter_map(|number| self.pack_of(number)).flat_map(|pack| pack.event_names());
        self.library.pack().event_name(id).or_else(|| added.find(|name| self.event_id_of(name) == id))
    }
}

impl<'c> Deref for Clips<'c> {
    type Target = Pack<'c>;

    #[inline(always)]
    fn deref(&self) -> &Pack<'c> {
        self.library.pack()
    }
}
