//! Handles, spawning and despawning, and where a character stands.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Pack;
use sinew_formats::records::NONE;

use super::crowd::Chunk;
use super::{EdgeEnd, World};
use crate::error::{Error, Result, check_index};
use crate::ik::feet::GroundQuery;
use crate::pose::Matrix3x4;

const SLOT_BITS: u32 = 22;
pub(super) const MAX_CAPACITY: usize = 1 << SLOT_BITS;
pub(super) const MAX_CROWDS: usize = 1 << (32 - SLOT_BITS);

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

    pub(super) fn new(place: Place, generation: u32) -> Self {
        Self { place: place.packed(), generation }
    }

    pub(super) fn place(self) -> Place {
        Place { crowd: self.crowd(), slot: self.slot() }
    }
}

/// Where a character's state is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) crowd: usize,
    pub(super) slot: usize,
}

impl Place {
    #[inline(always)]
    pub(super) fn packed(self) -> u32 {
        (self.crowd << SLOT_BITS | self.slot) as u32
    }
}

impl GroundQuery {
    /// The crowd of the character that asks.
    pub fn crowd(&self) -> usize {
        CharacterId { place: self.place, generation: 0 }.crowd()
    }

    /// Its slot in that crowd.
    pub fn slot(&self) -> usize {
        CharacterId { place: self.place, generation: 0 }.slot()
    }
}

/// What every character has, and every job reads.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Slot {
    /// Odd while the character is alive, so that an id of all zeros is never valid.
    pub(super) generation: u32,
    /// The attachment that holds it, or `NONE`.
    pub(super) attachment: u32,
    /// The first of the attachments on its joints, or `NONE`.
    pub(super) first_child: u32,
    /// How many attachments lie between it and a free character.
    pub(super) level: u16,
    pub(super) layer_count: u16,
}

impl Slot {
    pub(super) const EMPTY: Self =
        Self { generation: 0, attachment: NONE, first_child: NONE, level: 0, layer_count: 0 };

    #[inline]
    pub(super) fn is_alive(&self) -> bool {
        self.generation % 2 == 1
    }
}

impl<'a> World<'a> {
    /// Adds a character to `crowd`, in its first free slot, in the rest pose, at the origin.
    pub fn spawn(&mut self, crowd: usize) -> Result<CharacterId> {
        check_index("crowd", crowd, self.crowds.len())?;
        let capacity = self.crowds[crowd].capacity;
        let place =
            self.first_free(crowd).ok_or(Error::Full { what: "characters in the crowd", capacity })?;
        self.crowds[crowd].first_free = place.slot + 1;
        self.chunks[self.crowds[crowd].chunk_of(place.slot)].alive += 1;
        self.transforms.row_mut(place).fill(Matrix3x4::IDENTITY);
        Ok(CharacterId::new(place, self.renew(place)))
    }

    /// Removes a character. Those attached to it are let go where they are.
    pub fn despawn(&mut self, id: CharacterId) -> Result {
        let place = self.place(id)?;
        self.release_attachments(place);
        if self.user_jobs.edges().flatten().any(|end| end == EdgeEnd::Character(id)) {
            self.schedule.invalidate();
        }
        self.renew(place);
        let crowd = &mut self.crowds[place.crowd];
        crowd.first_free = crowd.first_free.min(place.slot);
        self.chunks[crowd.chunk_of(place.slot)].alive -= 1;
        Ok(())
    }

    /// Whether `id` names a living character.
    pub fn contains(&self, id: CharacterId) -> bool {
        self.place(id).is_ok()
    }

    /// How many characters are alive, in all crowds.
    pub fn character_count(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.alive).sum()
    }

    /// Every living character, in order.
    pub fn characters(&self) -> impl Iterator<Item = CharacterId> {
        let mut next = (0, 0);
        core::iter::from_fn(move || self.next_character(&mut next))
    }

    /// The first from this chunk and this index in it on, which it moves past that one.
    #[inline(never)]
    fn next_character(&self, (chunk, index): &mut (usize, usize)) -> Option<CharacterId> {
        loop {
            let Chunk { crowd, first_slot, len, alive } = *self.chunks.get(*chunk)?;
            if alive == 0 || *index >= len {
                (*chunk, *index) = (*chunk + 1, 0);
                continue;
            }
            let place = Place { crowd, slot: first_slot + *index };
            *index += 1;
            if self.slot(place).is_alive() {
                return Some(CharacterId::new(place, self.slot(place).generation));
            }
        }
    }

    /// The pack of `crowd`.
    pub fn pack(&self, crowd: usize) -> Result<&'a Pack<'a>> {
        check_index("crowd", crowd, self.crowds.len())?;
        Ok(self.crowds[crowd].pack)
    }

    /// The pack whose clips and graph `crowd` plays: its [`source`](field@super::CrowdDef::source), or else its own.
    pub fn source(&self, crowd: usize) -> Result<&'a Pack<'a>> {
        check_index("crowd", crowd, self.crowds.len())?;
        Ok(self.crowds[crowd].source)
    }

    /// From the character's model space to the world. An attached character's is set by each frame.
    pub fn transform(&self, id: CharacterId) -> Result<Matrix3x4> {
        Ok(self.transforms.row(self.place(id)?)[0])
    }

    /// Places the character in the world.
    pub fn set_transform(&mut self, id: CharacterId, transform: impl Into<Matrix3x4>) -> Result {
        let (place, transform) = (self.place(id)?, transform.into());
        if !transform.is_finite() {
            return Err(Error::NotFinite("transform"));
        }
        self.transforms.row_mut(place).fill(transform);
        Ok(())
    }

    /// Checks a handle.
    #[inline]
    pub(super) fn place(&self, id: CharacterId) -> Result<Place> {
        let exists = self.crowds.get(id.crowd()).is_some_and(|crowd| id.slot() < crowd.capacity);
        let slot = self.slots.row(id.place()).first();
        let alive = exists && slot.is_some_and(|slot| slot.is_alive() && slot.generation == id.generation);
        if alive { Ok(id.place()) } else { Err(Error::StaleId) }
    }

    #[inline]
    pub(super) fn slot(&self, place: Place) -> &Slot {
        &self.slots.row(place)[0]
    }

    #[inline]
    pub(super) fn slot_mut(&mut self, place: Place) -> &mut Slot {
        &mut self.slots.row_mut(place)[0]
    }

    /// Clears a slot and moves it on, from free to alive or back. Returns its new generation.
    fn renew(&mut self, place: Place) -> u32 {
        self.animation.reset(place);
        self.deformation.kept_mut(place).into_iter().for_each(|row| row.fill(0));
        self.flock.reset(place);
        bytemuck::fill_zeroes(self.layers.row_mut(place));
        bytemuck::fill_zeroes(self.particles.bursts.row_mut(place));
        self.details.reset(place);
        self.ik.reset(place);
        self.dynamics.row_mut(place).fill(Default::default());
        self.release_seat(place);
        let slot = self.slot_mut(place);
        *slot = Slot { generation: slot.generation.wrapping_add(1), ..Slot::EMPTY };
        slot.generation
    }

    fn first_free(&self, index: usize) -> Option<Place> {
        let crowd = &self.crowds[index];
        let chunks = self.chunks.get(crowd.chunk_of(crowd.first_free)..crowd.chunks.end)?;
        let chunk = chunks.iter().find(|chunk| chunk.alive < chunk.len)?;
        let slots = chunk.first_slot.max(crowd.first_free)..chunk.slots().end;
        slots.map(|slot| Place { crowd: index, slot }).find(|&place| !self.slot(place).is_alive())
    }
}
