//! Handles, and the slots that they name.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::NONE;

use super::{BlockKind, Chunk, Core, Part, Reader, Saved, Writer};
use crate::error::{Error, Result, check_index};
use crate::pose::Matrix3x4;

const SLOT_BITS: u32 = 22;
pub(crate) const MAX_CAPACITY: usize = 1 << SLOT_BITS;
pub(crate) const MAX_CROWDS: usize = 1 << (32 - SLOT_BITS);

/// Names a character of one world. It goes stale when the character is despawned.
///
/// Ids order by crowd, then by slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct CharacterId {
    place: u32,
    generation: u32,
}

impl CharacterId {
    /// The index of its crowd.
    pub fn crowd(self) -> usize {
        (self.place >> SLOT_BITS) as usize
    }

    /// Its slot in that crowd, which also places its output.
    pub fn slot(self) -> usize {
        self.place as usize % MAX_CAPACITY
    }

    pub(crate) fn new(place: Place, generation: u32) -> Self {
        Self { place: place.packed(), generation }
    }

    pub(crate) fn place(self) -> Place {
        Place { crowd: self.crowd(), slot: self.slot() }
    }
}

/// Where a character's state is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) crowd: usize,
    pub(crate) slot: usize,
}

impl Place {
    #[inline(always)]
    pub(crate) fn packed(self) -> u32 {
        (self.crowd << SLOT_BITS | self.slot) as u32
    }

    pub(crate) fn unpacked(place: u32) -> Self {
        CharacterId { place, generation: 0 }.place()
    }
}

/// What every character has, and every job reads.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// Odd while the character is alive, so that an id of all zeros is never valid.
    pub(crate) generation: u32,
    /// The attachment that holds it, or `NONE`.
    pub(crate) attachment: u32,
    /// The first of the attachments on its joints, or `NONE`.
    pub(crate) first_child: u32,
    /// How many attachments lie between it and a free character.
    pub(crate) attachment_depth: u16,
}

impl Slot {
    pub(crate) const EMPTY: Self =
        Self { generation: 0, attachment: NONE, first_child: NONE, attachment_depth: 0 };

    #[inline]
    pub(crate) fn is_alive(&self) -> bool {
        self.generation % 2 == 1
    }
}

impl Core<'_> {
    /// Checks a handle.
    #[inline]
    pub(crate) fn place(&self, id: CharacterId) -> Result<Place> {
        let exists = id.slot() < self.capacity_of(id.crowd());
        let is_alive = exists && self.slot(id.place()).is_alive() && self.id(id.place()) == id;
        if is_alive { Ok(id.place()) } else { Err(Error::StaleId) }
    }

    /// The handle of the character that lives at `place`.
    #[inline]
    pub(crate) fn id(&self, place: Place) -> CharacterId {
        CharacterId::new(place, self.slot(place).generation)
    }

    #[inline]
    pub(crate) fn slot(&self, place: Place) -> &Slot {
        &self.slots.row(place)[0]
    }

    #[inline]
    pub(crate) fn slot_mut(&mut self, place: Place) -> &mut Slot {
        &mut self.slots.row_mut(place)[0]
    }

    /// 0 for a crowd that doesn't exist.
    #[inline]
    pub(crate) fn capacity_of(&self, crowd: usize) -> usize {
        self.crowds.get(crowd).map_or(0, |crowd| crowd.capacity)
    }

    /// Brings the first free slot of `crowd` to life, at the origin.
    pub(crate) fn occupy(&mut self, crowd: usize) -> Result<Place> {
        check_index("crowd", crowd, self.crowds.len())?;
        let full = Error::Full { what: "characters in the crowd", capacity: self.capacity_of(crowd) };
        let place = self.first_free(crowd).ok_or(full)?;
        self.crowds[crowd].first_free = place.slot + 1;
        self.reset(place);
        self.set_generation(place, self.slot(place).generation.wrapping_add(1));
        Ok(place)
    }

    /// Frees a living character's slot.
    pub(crate) fn vacate(&mut self, place: Place) {
        self.release_attachments(place);
        if self.user_jobs.has_edge_at(self.id(place)) {
            self.schedule.invalidate();
        }
        let slot = self.slot_mut(place);
        slot.generation = slot.generation.wrapping_add(1);
        let crowd = &mut self.crowds[place.crowd];
        crowd.first_free = crowd.first_free.min(place.slot);
        self.chunks[crowd.chunk_of(place.slot)].alive -= 1;
    }

    /// Gives a free slot its generation, which brings it to life if it is odd.
    pub(crate) fn set_generation(&mut self, place: Place, generation: u32) {
        debug_assert!(!self.slot(place).is_alive());
        self.slot_mut(place).generation = generation;
        self.chunks[self.crowds[place.crowd].chunk_of(place.slot)].alive +=
            usize::from(self.slot(place).is_alive());
    }

    /// Every slot of `crowd`, free or not.
    pub(crate) fn places(&self, crowd: usize) -> impl Iterator<Item = Place> + use<> {
        (0..self.capacity_of(crowd)).map(move |slot| Place { crowd, slot })
    }

    /// Every living character, in order.
    pub(crate) fn living(&self) -> impl Iterator<Item = Place> {
        let mut cursor = Cursor::default();
        core::iter::from_fn(move || cursor.next(self))
    }

    fn first_free(&self, index: usize) -> Option<Place> {
        let crowd = &self.crowds[index];
        let chunks = self.chunks.get(crowd.chunk_of(crowd.first_free)..crowd.chunks.end)?;
        let chunk = chunks.iter().find(|chunk| chunk.alive < chunk.len)?;
        let slots = chunk.first_slot.max(crowd.first_free)..chunk.slots().end;
        slots.map(|slot| Place { crowd: index, slot }).find(|&place| !self.slot(place).is_alive())
    }
}

/// Goes through the living characters without borrowing the world in between.
#[derive(Default)]
pub(crate) struct Cursor {
    chunk: usize,
    index: usize,
}

impl Cursor {
    pub(crate) fn next(&mut self, core: &Core) -> Option<Place> {
        loop {
            let Chunk { crowd, first_slot, len, alive, .. } = *core.chunks.get(self.chunk)?;
            if alive == 0 || self.index >= len {
                (self.chunk, self.index) = (self.chunk + 1, 0);
                continue;
            }
            let place = Place { crowd, slot: first_slot + self.index };
            self.index += 1;
            if core.slot(place).is_alive() {
                return Some(place);
            }
        }
    }
}

/// Its shared part restores only into a world in which every slot is free.
impl Saved for Core<'_> {
    fn kind(&self) -> BlockKind {
        BlockKind { tag: *b"CORE", version: 1 }
    }

    fn reset(&mut self, place: Place) {
        self.transforms.row_mut(place).fill(Matrix3x4::IDENTITY);
    }

    fn save(&self, part: Part, out: &mut Writer) {
        if let Part::Shared = part {
            for crowd in 0..self.crowds.len() {
                out.room(size_of::<u32>(), self.capacity_of(crowd));
                out.put_each_in_room(self.slots.of_crowd(crowd).iter().map(|slot| slot.generation));
            }
            self.save_attachments(out);
        }
        self.transforms.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        if let Part::Shared = part {
            for crowd in 0..self.crowds.len() {
                self.places(crowd)
                    .try_for_each(|place| from.take().map(|saved| self.set_generation(place, saved)))?;
            }
            (0..from.take::<u32>()?).try_for_each(|_| self.restore_attachment(from.take()?))?;
        }
        self.transforms.restore(part, from)
    }
}
