//! Keeping the clip numbers in a character's state right when the table has changed: after a pack is dropped, and after a
//! snapshot is restored into a world whose packs lie elsewhere.
//!
//! Each character notes a hash of the name and the pack of every added clip that it has been given, so its state doesn't grow with the table.

use bytemuck::{Pod, Zeroable};

use crate::graph::play::Play;
use crate::graph::state::StateView;
use crate::pose::clips::AddedClip;
use crate::world::World;
use crate::world::core::{Cursor, Place};
use crate::world::def::CrowdDef;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ClipKey {
    key: u32,
    number: u16,
    /// 0 if there is no clip.
    pack_key: u16,
}

/// Which clip may stand for one that a character had.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Match {
    SamePack,
    /// If its own pack is gone, one of the same name in another, which may be a later bake.
    SameName,
}

pub(super) fn keys_needed(crowd: &CrowdDef) -> usize {
    let slots = crowd.graph_tables().map_or(0, |graph| graph.slots.len());
    if crowd.max_added_clips > 0 { crowd.max_layers as usize + 2 * slots } else { 0 }
}

impl super::ClipTable<'_> {
    /// Whether the crowd's characters can hold added clips.
    #[inline]
    pub(crate) fn has_keys(&self, crowd: usize) -> bool {
        self.keys.row_size(crowd) > 0
    }
}

impl World<'_> {
    /// The numbers of the clips in a character's layers and slots.
    pub(super) fn given_clips(&self, place: Place) -> impl Iterator<Item = u16> {
        let animation = &self.features.animation;
        let state = animation.crowds[place.crowd]
            .graph
            .and_then(|graph| StateView::new(graph, animation.states.row(place)));
        let plays =
            state.map_or(&[][..], |state| state.slots).iter().flat_map(|slot| [&slot.leaving, &slot.current]);
        let of_slots = plays.filter(|play| play.has(Play::PLAYING)).map(|play| play.clip);
        self.features.layers.clips(place).chain(of_slots)
    }

    /// Call it whenever a character has been given a clip.
    #[inline]
    pub(crate) fn note_clips(&mut self, place: Place) {
        for index in 0..self.features.clips.keys.row(place).len() {
            let number = self.given_clips(place).nth(index);
            let entry =
                number.and_then(|number| self.features.clips.of(place.crowd).entry(number.into()).copied());
            let key = number.zip(entry).map(|(number, entry)| ClipKey {
                key: entry.key,
                number,
                pack_key: entry.pack_key,
            });
            self.features.clips.keys.row_mut(place)[index] = key.unwrap_or(ClipKey::zeroed());
        }
    }

    pub(crate) fn relink_all(&mut self, wanted: Match) {
        let mut cursor = Cursor::default();
        while let Some(place) =
            (!self.features.clips.added.is_empty()).then(|| cursor.next(&self.core)).flatten()
        {
            self.relink(place, wanted);
        }
    }

    /// Finds the character's added clips by their names, and stops those that are gone.
    pub(crate) fn relink(&mut self, place: Place, wanted: Match) {
        let features = &mut self.features;
        let (clips, keys) = (features.clips.of(place.crowd), features.clips.keys.row(place));
        if keys.is_empty() {
            return;
        }
        let renumber = |number: u16| {
            let Some(own) = keys.iter().find(|key| key.pack_key != 0 && key.number == number) else {
                return clips.clip(number.into()).map(|_| number);
            };
            let find = |in_any_pack: bool| {
                let suits = |entry: &AddedClip| {
                    entry.key == own.key && (in_any_pack || entry.pack_key == own.pack_key)
                };
                let mut numbers = core::iter::once(number.into()).chain(clips.added_numbers());
                numbers.find(|&number| clips.entry(number).is_some_and(suits)).map(|number| number as u16)
            };
            find(false).or_else(|| find(wanted == Match::SameName))
        };
        features.layers.renumber(place, &renumber);
        features.animation.renumber(place, &renumber);
        self.note_clips(place);
    }
}
