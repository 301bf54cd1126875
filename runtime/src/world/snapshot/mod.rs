//! Saving and restoring characters and worlds as plain bytes, for rollback. `docs/compatibility.md` has the format.
//!
//! The *subject* of a snapshot is one character, or `Part::Shared` for the whole world.

mod blocks;
mod checksum;
mod header;
mod settings;
mod version_1;

use header::Header;
pub(super) use settings::Settings;

use super::animate::Match;
use super::core::{Cursor, Part, Place};
use super::{Change, CharacterId, World};
use crate::error::{Result, check_index, check_size};

impl World<'_> {
    /// The most bytes that the snapshot of one character of `crowd` takes.
    /// # Errors
    /// If there is no such crowd.
    pub fn character_snapshot_size(&self, crowd: usize) -> Result<usize> {
        check_index("crowd", crowd, self.core.crowds.len())?;
        let anyone = (self.core.capacity_of(crowd) > 0).then_some(Part::Character(Place { crowd, slot: 0 }));
        Ok(size_of::<Header>() + anyone.map_or(0, |subject| self.most_block_bytes(subject)))
    }

    /// Writes all that decides a character's future poses, but for what it is attached to. Returns the bytes written.
    /// # Errors
    /// If `id` is stale, or `out` is too short.
    pub fn snapshot_character(&self, id: CharacterId, out: &mut [u8]) -> Result<usize> {
        self.write_snapshot(Part::Character(self.core.place(id)?), out)
    }

    /// Puts a snapshot on any character of a crowd with the same pack and settings, in any world. The character
    /// keeps the [`Detail`](super::Detail) that it was last given, if any.
    /// # Errors
    /// If `id` is stale, the snapshot is damaged or from other packs, other settings or a later release, or a pool
    /// has no room for its transition or its interpolation.
    pub fn restore_character(&mut self, id: CharacterId, snapshot: &[u8]) -> Result {
        let place = self.changing(id, Change::ALL)?;
        let has_no_output = self.features.details.awaits_first_pose(place);
        self.read_snapshot(Part::Character(place), snapshot)?;
        self.keep_given_detail(place);
        self.relink(place, Match::SameName);
        // Its output can't wait for the snapshot's turn. Forcing any other pose would change a rollback's results.
        if has_no_output {
            self.features.details.force_pose_next_frame(place);
        }
        Ok(())
    }

    /// The most bytes that the snapshot of the world takes.
    pub fn snapshot_size(&self) -> usize {
        size_of::<Header>() + self.most_block_bytes(Part::Shared)
    }

    /// Writes every character, handle and attachment, and which are deformed. The caller's jobs aren't included. Returns the bytes written.
    /// # Errors
    /// If `out` is too short.
    pub fn snapshot(&self, out: &mut [u8]) -> Result<usize> {
        self.write_snapshot(Part::Shared, out)
    }

    /// Goes back to a snapshot of this world, or of one made from the same packs and capacities. The
    /// same calls then give the same handles and the same bits as they did the first time.
    ///
    /// The camera isn't rewound: a character keeps the [`Detail`](super::Detail) that it was last given, if any. Nor are
    /// added packs: their clips are found by name, and those that are gone stop.
    /// # Errors
    /// If the snapshot is damaged, or from other packs, other capacities or a later release.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result {
        // Edges to characters that come back to life count again.
        self.core.schedule.invalidate();
        let restored = self.read_snapshot(Part::Shared, snapshot);
        self.resume_recordings();
        restored?;
        self.relink_all(Match::SameName);
        let mut cursor = Cursor::default();
        while let Some(place) = cursor.next(&self.core) {
            self.keep_given_detail(place);
        }
        Ok(())
    }

    fn write_snapshot(&self, subject: Part, out: &mut [u8]) -> Result<usize> {
        if out.len() < size_of::<Header>() + self.most_block_bytes(subject) {
            check_size("snapshot", size_of::<Header>() + self.write_blocks(subject, &mut []), out.len())?;
        }
        let (header, body) = out.split_at_mut(size_of::<Header>());
        let size = self.write_blocks(subject, body);
        header.copy_from_slice(bytemuck::bytes_of(&Header::new(&self.core, subject, &body[..size])));
        Ok(size_of::<Header>() + size)
    }

    fn read_snapshot(&mut self, subject: Part, snapshot: &[u8]) -> Result {
        match (Header::open(&self.core, subject, snapshot)?, subject) {
            ((header, body), _) if header.version == 1 => self.read_version_1(subject, header.shape, body),
            ((_, body), Part::Character(place)) => self.read_character(place, body),
            ((_, body), Part::Shared) => self.read_world(body),
        }
    }
}
