//! Attachments whose parents are off screen.
//!
//! A character that carries one on screen is posed as if it were on screen too. Any other is *hidden*: it isn't
//! posed, and holds what it carries where its rest pose would.

use super::Details;
use super::pace::{CARRIES, OFF_SCREEN};
use crate::world::ChunkJob;
use crate::world::core::Core;

impl Details<'_> {
    /// Marks the characters that carry one on screen, through any number of links.
    pub(crate) fn mark_carriers(&mut self, core: &Core) {
        if core.attachments.capacity() == 0 || !core.crowds.iter().any(|crowd| crowd.skips_poses) {
            return;
        }
        for link in core.attachments.in_use() {
            self.paces.row_mut(link.parent).iter_mut().for_each(|pace| pace.flags &= !CARRIES);
        }
        for link in core.attachments.in_use() {
            if !self.paces.row(link.child).iter().any(|pace| pace.has(OFF_SCREEN) && pace.watchers == 0) {
                for carrier in core.carriers_of(link.child) {
                    self.paces.row_mut(carrier).iter_mut().for_each(|pace| pace.flags |= CARRIES);
                }
            }
        }
    }
}

impl ChunkJob<'_> {
    /// Has the hidden characters at `attachment_depth` follow their parents, and place their children.
    pub(crate) fn carry_hidden(&mut self, attachment_depth: u16) {
        if self.attachments.capacity() == 0 {
            return;
        }
        let characters = self.details.paces.all().iter().zip(self.slots.all()).zip(self.transforms.all_mut());
        for ((pace, slot), transform) in characters {
            if slot.attachment_depth != attachment_depth || !pace.is_hidden(slot) {
                continue;
            }
            if let Some(link) = self.attachments.get(slot.attachment) {
                *transform = link.transform();
            }
            for link in self.attachments.children(slot.first_child) {
                link.publish(transform.times(&link.at_rest));
            }
        }
    }
}
