//! The first bytes of a snapshot, which are the same in every version.

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::error::{Error, Result, check_size};
use crate::world::core::{Core, DAMAGED, Part};

/// Of the container. The blocks in it have versions of their own.
const VERSION: u32 = 2;
const CHARACTER: [u8; 4] = *b"SNWC";
const WORLD: [u8; 4] = *b"SNWW";

pub(super) const TOO_NEW: Error = Error::Invalid("the snapshot is from a later release of Sinew");
pub(super) const OTHER_SHAPE: Error =
    Error::Invalid("the snapshot is from a crowd with other capacities or settings");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    magic: [u8; 4],
    pub(super) version: u32,
    /// A hash of the packs.
    packs: u64,
    /// In version 1, a hash of the sizes and capacities. Since then each block has its own, and this is 0.
    pub(super) shape: u64,
    /// Of what follows, in bytes.
    size: u64,
    checksum: u64,
}

pub(super) fn mix(hash: u64, value: u64) -> u64 {
    xxh3_64_with_seed(&value.to_le_bytes(), hash)
}

/// The crowds in a snapshot of `subject`, which is the whole world unless it is a character.
pub(super) fn crowds_of(core: &Core, subject: Part) -> core::ops::Range<usize> {
    match subject {
        Part::Character(place) => place.crowd..place.crowd + 1,
        Part::Shared => 0..core.crowds.len(),
    }
}

impl Header {
    pub(super) fn new(core: &Core, subject: Part, body: &[u8]) -> Self {
        let crowds = core.crowds[crowds_of(core, subject)].iter();
        Self {
            magic: if let Part::Shared = subject { WORLD } else { CHARACTER },
            version: VERSION,
            packs: crowds.fold(0, |hash, crowd| mix(mix(hash, crowd.pack.hash()), crowd.source.hash())),
            shape: 0,
            size: body.len() as u64,
            checksum: xxh3_64(body),
        }
    }

    /// The header and the body of `snapshot`, if it is whole and was made from the packs of `subject`.
    pub(super) fn open<'s>(core: &Core, subject: Part, snapshot: &'s [u8]) -> Result<(Self, &'s [u8])> {
        check_size("snapshot", size_of::<Self>(), snapshot.len())?;
        let (header, body) = snapshot.split_at(size_of::<Self>());
        let (header, expected) =
            (bytemuck::pod_read_unaligned::<Self>(header), Self::new(core, subject, &[]));
        if header.magic != expected.magic {
            return Err(Error::Invalid(match header.magic {
                CHARACTER | WORLD => "a character's snapshot and a world's can't stand in for each other",
                _ => "the bytes aren't a snapshot",
            }));
        }
        if !(1..=VERSION).contains(&header.version) {
            return Err(TOO_NEW);
        }
        if header.packs != expected.packs {
            return Err(Error::Invalid("the snapshot is from another pack"));
        }
        let size = usize::try_from(header.size).unwrap_or(usize::MAX);
        check_size("snapshot", size.saturating_add(size_of::<Self>()), snapshot.len())?;
        let is_whole =
            xxh3_64(&body[..size]) == header.checksum && (header.version == 1 || header.shape == 0);
        if is_whole { Ok((header, &body[..size])) } else { Err(DAMAGED) }
    }
}
