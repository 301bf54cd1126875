//! A hash of what gameplay decides by, for finding the frame in which two machines part ways.

use bytemuck::{bytes_of, cast_slice};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::Result;
use crate::world::core::Place;
use crate::world::{CharacterId, World};

impl World<'_> {
    /// A hash of every character's handle and [`character_checksum`](Self::character_checksum).
    pub fn checksum(&self) -> u64 {
        self.core.living().fold(0, |hash, place| {
            self.mix_character(xxh3_64_with_seed(bytes_of(&self.core.id(place)), hash), place)
        })
    }

    /// A hash of what gameplay decides by: the character's transform, time scale, parameters, states, clocks,
    /// layers and place in the flock. The same calls and advances give the same hash, whichever frames were posed
    /// and whatever the levels of detail, the budget and the pools were.
    ///
    /// A pose places an attached character, so its transform is left out.
    /// # Errors
    /// If `id` is stale.
    pub fn character_checksum(&self, id: CharacterId) -> Result<u64> {
        Ok(self.mix_character(0, self.core.place(id)?))
    }

    fn mix_character(&self, hash: u64, place: Place) -> u64 {
        let (features, parent) =
            (&self.features, self.core.parent_of(place).map(|parent| self.core.id(parent)));
        let parts: [&[u8]; 6] = [
            parent.as_ref().map_or(cast_slice(self.core.transforms.row(place)), bytes_of),
            features.controls.gameplay_state(place),
            features.layers.gameplay_state(place),
            features.animation.gameplay_state(place),
            features.flock.gameplay_state(place),
            features.warp_targets.gameplay_state(place),
        ];
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .fold(hash, |hash, part| xxh3_64_with_seed(part, hash))
    }
}
