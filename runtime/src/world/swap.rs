//! Swapping packs under running characters.

use super::{Features, World};
use crate::error::{Error, Result};

impl World<'_> {
    /// Replaces this world's characters by those of `old`, crowd by crowd, under the same handles.
    ///
    /// This is how a pack is swapped, or a crowd enlarged, while the game runs: a new pack may need
    /// more of everything, so it gets a new world, after which the old world and pack can be dropped.
    /// Parameters, states, clocks, layers and attachments are kept wherever the names of what they
    /// refer to still match. So are slots, inputs and overrides: add packs of clips to this world first.
    /// Transitions end at once. The caller's jobs and stages, the budget, the observer
    /// and particles that have yet to start aren't carried over. Recordings start afresh.
    /// # Errors
    /// If this world has too little room for the characters, the attachments or the obstacles of `old`.
    pub fn take_over(&mut self, old: &World) -> Result {
        if let Some(place) = old.core.living().find(|place| self.core.capacity_of(place.crowd) <= place.slot)
        {
            return Err(Error::Full {
                what: "characters in the crowd",
                capacity: self.core.capacity_of(place.crowd),
            });
        }
        if old.core.attachments.in_use().count() > self.core.attachments.capacity() {
            return Err(Error::Full { what: "attachments", capacity: self.core.attachments.capacity() });
        }
        self.check_obstacles_of(old)?;
        self.clear();
        for crowd in 0..old.core.crowds.len() {
            for place in old.core.places(crowd).take(self.core.capacity_of(crowd)) {
                self.core.set_generation(place, old.core.slot(place).generation);
            }
        }
        for place in old.core.living() {
            self.core.transforms.row_mut(place).copy_from_slice(old.core.transforms.row(place));
            self.features.reset(place);
        }
        Features::take_over(self, old);
        self.take_over_recordings(old);
        for link in old.core.attachments.in_use() {
            let joint = old.pack(link.parent.crowd)?.skeleton().joints().nth(link.joint as usize);
            let skeleton = self.pack(link.parent.crowd)?.skeleton();
            if let Some(joint) = joint.and_then(|joint| skeleton.find_joint(joint.name)) {
                self.link(link.child, link.parent, joint, link.offset)?;
            }
        }
        Ok(())
    }
}
