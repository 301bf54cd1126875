//! Swapping packs under running characters.

use sinew_formats::Pack;
use sinew_formats::records::NONE;

use super::characters::Place;
use super::snapshot::places;
use super::{CharacterId, Layer, World};
use crate::error::{Error, Result};
use crate::graph::migrate::migrate;

impl World<'_> {
    /// Replaces this world's characters by those of `old`, crowd by crowd, under the same handles.
    ///
    /// This is how a pack is swapped, or a crowd enlarged, while the game runs: a new pack may need
    /// more of everything, so it gets a new world, after which the old world and pack can be dropped.
    /// Parameters, states, clocks, layers and attachments are kept wherever the names of what they
    /// refer to still match. Transitions end at once. The caller's jobs, the budget, the observer
    /// and particles that have yet to start aren't carried over.
    pub fn take_over(&mut self, old: &World) -> Result {
        if let Some(id) = old.characters().find(|id| self.capacity_of(id.crowd()) <= id.slot()) {
            return Err(Error::Full {
                what: "characters in the crowd",
                capacity: self.capacity_of(id.crowd()),
            });
        }
        if old.attachments.in_use().count() > self.attachments.capacity() {
            return Err(Error::Full { what: "attachments", capacity: self.attachments.capacity() });
        }
        self.clear();
        for (index, crowd) in old.crowds.iter().enumerate() {
            for place in places(index, crowd.capacity.min(self.capacity_of(index))) {
                self.set_generation(place, old.slot(place).generation);
            }
        }
        self.take_over_particles(old);
        old.characters().try_for_each(|id| self.take_character(old, id))?;
        for link in old.attachments.in_use() {
            let [child, parent] =
                [link.child, link.parent].map(|at| CharacterId::new(at, old.slot(at).generation));
            let joint = old.crowds[link.parent.crowd].pack.skeleton().joints().nth(link.joint as usize);
            let skeleton = self.crowds[link.parent.crowd].pack.skeleton();
            if let Some(joint) = joint.and_then(|joint| skeleton.find_joint(joint.name)) {
                self.attach(child, parent, joint, link.offset)?;
            }
        }
        Ok(())
    }

    fn take_character(&mut self, old: &World, id: CharacterId) -> Result {
        let place = id.place();
        let (old_pack, pack) = (old.crowds[place.crowd].pack, self.crowds[place.crowd].pack);
        self.flock.take_over(place, &old.flock);
        self.transforms.row_mut(place).copy_from_slice(old.transforms.row(place));
        self.ik.take_over(place, pack, &old.ik, old_pack);
        let (old_pack, pack) = (old.crowds[place.crowd].source, self.crowds[place.crowd].source);
        self.take_dynamics(old, place);
        if let (Some(old_graph), Ok((_, from)), Some(graph), Ok((_, to))) =
            (old_pack.graph(), old.graph_state(place), pack.graph(), self.graph_state_mut(place))
        {
            migrate(old_graph, from, graph, to);
        }
        // A setting that the new crowd has no room for falls back on full detail.
        let _ = self.set_detail(id, old.detail(id)?);
        // Likewise, one that finds no seat isn't deformed.
        let _ = self.set_deformed(id, old.deformation.seat_of(place) != NONE);
        for layer in old.layers(id)?.filter_map(|layer| renamed(layer, old_pack, pack)) {
            self.push_layer(place, &layer);
        }
        Ok(())
    }

    /// Drops a layer that has no room, or whose clip has changed its kind.
    fn push_layer(&mut self, place: Place, layer: &Layer) {
        let (count, id) =
            (self.slot(place).layer_count, CharacterId::new(place, self.slot(place).generation));
        if usize::from(count) < self.layers.row(place).len() {
            self.slot_mut(place).layer_count = count + 1;
            if self.set_layer(id, count.into(), layer).is_err() {
                self.slot_mut(place).layer_count = count;
            }
        }
    }

    fn capacity_of(&self, crowd: usize) -> usize {
        self.crowds.get(crowd).map_or(0, |crowd| crowd.capacity)
    }

    /// Despawns everyone.
    pub(super) fn clear(&mut self) {
        for crowd in 0..self.crowds.len() {
            for place in places(crowd, self.crowds[crowd].capacity) {
                // Free slots have no handle, and are refused.
                let _ = self.despawn(CharacterId::new(place, self.slot(place).generation));
            }
        }
    }

    /// Gives a free slot its generation, which may bring it to life.
    pub(super) fn set_generation(&mut self, place: Place, generation: u32) {
        self.slot_mut(place).generation = generation;
        if self.slot(place).is_alive() {
            self.animation.reset(place);
            self.details.reset(place);
            self.chunks[self.crowds[place.crowd].chunk_of(place.slot)].alive += 1;
        }
    }
}

fn renamed(layer: Layer, old: &Pack, new: &Pack) -> Option<Layer> {
    let mask = match layer.mask {
        Some(mask) => Some(new.find_mask(old.mask(mask)?.name())?),
        None => None,
    };
    Some(Layer { clip: new.find_clip(old.clip(layer.clip)?.name())?, mask, ..layer })
}
