//! Spawning and despawning characters, and where they stand.

use sinew_formats::Pack;

use super::core::{Cursor, Place};
use super::feature::Jump;
use super::{Change, CharacterId, World};
use crate::error::{Error, Result, check_index};
use crate::pose::Matrix3x4;

impl<'a> World<'a> {
    /// Adds a character to `crowd`, in its first free slot, in the rest pose, at the origin.
    /// # Errors
    /// If there is no such crowd, or it is full.
    pub fn spawn(&mut self, crowd: usize) -> Result<CharacterId> {
        let place = self.core.occupy(crowd)?;
        self.features.reset(place);
        Ok(self.core.id(place))
    }

    /// Removes a character. Those attached to it are let go where they are.
    /// # Errors
    /// If `id` is stale.
    pub fn despawn(&mut self, id: CharacterId) -> Result {
        let place = self.core.place(id)?;
        self.end_ranges(place);
        self.recorder.stop(place);
        self.core.vacate(place);
        self.features.reset(place);
        Ok(())
    }

    /// Despawns everyone.
    pub(super) fn clear(&mut self) {
        self.features.animation.farewells.clear();
        let mut cursor = Cursor::default();
        while let Some(place) = cursor.next(&self.core) {
            self.core.vacate(place);
            self.features.reset(place);
        }
    }

    /// Whether `id` names a living character.
    pub fn contains(&self, id: CharacterId) -> bool {
        self.core.place(id).is_ok()
    }

    /// How many characters are alive, in all crowds.
    pub fn character_count(&self) -> usize {
        self.core.chunks.iter().map(|chunk| chunk.alive).sum()
    }

    /// Every living character, in order.
    pub fn characters(&self) -> impl Iterator<Item = CharacterId> {
        self.core.living().map(|place| self.core.id(place))
    }

    /// The pack of `crowd`.
    /// # Errors
    /// If there is no such crowd.
    pub fn pack(&self, crowd: usize) -> Result<&'a Pack<'a>> {
        check_index("crowd", crowd, self.core.crowds.len())?;
        Ok(self.core.crowds[crowd].pack)
    }

    /// The pack whose clips and graph `crowd` plays: its [`source`](field@super::CrowdDef::source), or else its own.
    /// # Errors
    /// If there is no such crowd.
    pub fn source(&self, crowd: usize) -> Result<&'a Pack<'a>> {
        check_index("crowd", crowd, self.core.crowds.len())?;
        Ok(self.core.crowds[crowd].source)
    }

    /// From the character's model space to the world. An attached character's is set by each frame.
    /// # Errors
    /// If `id` is stale.
    pub fn transform(&self, id: CharacterId) -> Result<Matrix3x4> {
        Ok(self.core.space.outward.transform(self.core.transforms.row(self.core.place(id)?)[0]))
    }

    /// Places the character in the world.
    /// # Errors
    /// If `id` is stale, or the transform isn't finite.
    pub fn set_transform(&mut self, id: CharacterId, transform: impl Into<Matrix3x4>) -> Result {
        let (place, given) = (self.changing(id, Change::TRANSFORM)?, transform.into());
        let mut transform = self.core.space.inward.transform(given);
        if !transform.is_finite() {
            return Err(Error::NotFinite("transform"));
        }
        let old = self.core.transforms.row(place)[0];
        if self.core.space.is_needed() {
            // A change of unit rounds, which mustn't move what the host has only read and set again.
            let as_read = self.core.space.inward.transform(self.core.space.outward.transform(old));
            for ((row, as_read), old) in transform.0.iter_mut().zip(as_read.0).zip(old.0) {
                row[3] = if row[3] == as_read[3] { old[3] } else { row[3] };
            }
        }
        self.core.transforms.row_mut(place).fill(transform);
        self.features.animation.note_placement(place, &old, &transform);
        Ok(())
    }

    /// As [`set_transform`](Self::set_transform), but the secondary motion and the rigid and soft bodies of the character, and of all
    /// that is attached to it, go along and don't feel the move. A long jump or a sharp turn is
    /// taken as a teleport anyway.
    /// # Errors
    /// If `id` is stale, or the transform isn't finite.
    pub fn teleport(&mut self, id: CharacterId, transform: impl Into<Matrix3x4>) -> Result {
        let from = self.core.transforms.row(self.core.place(id)?)[0];
        self.set_transform(id, transform)?;
        let jump = Jump { from, to: self.core.transforms.row(id.place())[0] };
        self.recorder.note(id.place(), Change::TELEPORT);
        self.core.with_carried(id.place(), &mut |place| {
            self.features.teleport(place, &jump);
            self.recorder.note(place, Change::ALL);
        });
        Ok(())
    }

    /// Makes `child` follow a joint of `parent`, in the same frame: its job waits for the parent's.
    ///
    /// The child's transform becomes the joint's world matrix times `offset`. It may belong to any
    /// crowd, and leaves its former parent. Chains can have 31 links.
    /// # Errors
    /// If an id is stale, there is no such joint, `offset` isn't finite, the chain would be a cycle or too long, or
    /// `max_attachments` is used up.
    pub fn attach(
        &mut self,
        child: CharacterId,
        parent: CharacterId,
        joint: usize,
        offset: impl Into<Matrix3x4>,
    ) -> Result {
        let (child, parent) = (self.core.place(child)?, self.core.place(parent)?);
        self.link(child, parent, joint, self.core.space.inward.transform(offset.into()))
    }

    /// The same, with an `offset` in the packs' space.
    pub(super) fn link(&mut self, child: Place, parent: Place, joint: usize, offset: Matrix3x4) -> Result {
        self.core.link(child, parent, joint, offset)?;
        for carrier in self.core.carriers_of(child) {
            self.features.details.force_pose_next_frame(carrier);
        }
        Ok(())
    }

    /// Lets go of `child`, if it is attached. It stays where its parent last held it.
    /// # Errors
    /// If `id` is stale.
    pub fn detach(&mut self, child: CharacterId) -> Result {
        self.core.unlink(self.core.place(child)?);
        Ok(())
    }
}
