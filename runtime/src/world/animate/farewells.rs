//! The ends of the ranges that were open when their character was despawned, or its pack was swapped. The next advance
//! reports them.

use bytemuck::{Pod, Zeroable};
use sinew_jobs::{Account, Arena};

use super::FiredEvent;
use super::event_log::StoredEvent;
use crate::error::Result;
use crate::graph::ranges::{Edge, OpenRange};
use crate::pose::clips::NO_CLIP;
use crate::world::core::{DAMAGED, Place, Reader, Writer};
use crate::world::{CharacterId, World, WorldDef};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Farewell {
    character: CharacterId,
    range: OpenRange,
}

pub(crate) struct Farewells<'a> {
    /// Those that the last advance reports, and then those that wait for the next.
    list: &'a mut [Farewell],
    reported: usize,
    len: usize,
}

impl<'a> Farewells<'a> {
    /// Ranges open only in an advance, so each can be in the list twice at most.
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        let open: usize =
            def.crowds.iter().map(|crowd| crowd.ranges_needed() * crowd.capacity as usize).sum();
        Self {
            list: arena.charge(Account::Pools, |arena| arena.slice(2 * open, |_| Farewell::zeroed())),
            reported: 0,
            len: 0,
        }
    }

    fn add(&mut self, character: CharacterId, range: OpenRange) {
        if let Some(place) = self.list.get_mut(self.len).filter(|_| range.is_open != 0) {
            (*place, self.len) = (Farewell { character, range }, self.len + 1);
        }
    }

    pub(crate) fn begin_advance(&mut self) {
        self.list.copy_within(self.reported..self.len, 0);
        self.len -= self.reported;
        self.reported = self.len;
    }

    pub(crate) fn clear(&mut self) {
        (self.reported, self.len) = (0, 0);
    }

    pub(super) fn save(&self, out: &mut Writer) {
        out.put(&[self.reported as u32, self.len as u32]);
        out.room(size_of::<Farewell>(), self.list.len());
        out.put_in_room(&self.list[..self.len]);
    }

    pub(super) fn restore(&mut self, from: &mut Reader) -> Result {
        let [reported, len] = from.take::<[u32; 2]>()?.map(|count| count as usize);
        from.fill(self.list.get_mut(..len).filter(|_| reported <= len).ok_or(DAMAGED)?)?;
        (self.reported, self.len) = (reported, len);
        Ok(())
    }
}

impl World<'_> {
    /// Call it before the character is despawned.
    pub(crate) fn end_ranges(&mut self, place: Place) {
        let animation = &mut self.features.animation;
        for mut range in animation.open_ranges.row(place).iter().copied() {
            // The number may go to another clip, but that of the crowd's own pack won't.
            let is_own = usize::from(range.clip) < self.core.crowds[place.crowd].source.clips().len();
            range.clip = if is_own { range.clip } else { NO_CLIP };
            animation.farewells.add(self.core.id(place), range);
        }
    }

    /// Ends the ranges of `old`. Those that its characters are still within begin again in the next advance.
    pub(super) fn take_over_ranges(&mut self, old: &World) {
        let Farewells { list, reported, len } = &old.features.animation.farewells;
        let waiting = list[*reported..*len].iter().map(|farewell| (farewell.character, farewell.range));
        let open = old.characters().flat_map(|id| {
            old.features.animation.open_ranges.row(id.place()).iter().map(move |it| (id, *it))
        });
        for (id, mut range) in waiting.chain(open) {
            let name =
                old.event_name(id.crowd(), range.name).and_then(|name| self.event_id(id.crowd(), name).ok());
            (range.name, range.clip) = (name.unwrap_or(range.name), NO_CLIP);
            self.features.animation.farewells.add(id, range);
        }
    }

    pub(super) fn farewells(&self) -> impl Iterator<Item = FiredEvent> {
        let farewells = &self.features.animation.farewells;
        farewells.list[..farewells.reported].iter().filter_map(|Farewell { character, range }| {
            let event = StoredEvent::of_edge(range, Edge::End { is_interrupted: true });
            Some(FiredEvent::new(*character, &event, range.item, &self.clips_of(character.crowd()).ok()?))
        })
    }
}
