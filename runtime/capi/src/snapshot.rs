//! Rollback, and swapping a pack while the game runs.

use core::ffi::c_void;

use crate::boundary::{Out, items, items_mut, optional};
use crate::characters::SinewCharacterId;
use crate::error::{SinewError, SinewStatus};
use crate::world::SinewWorld;

/// Writes a snapshot as plain versioned bytes, at any alignment, and their `size`.
///
/// With a NULL `character` it holds every character, id and attachment, but not your jobs, and takes at most
/// `SinewWorldInfo.snapshot_size`. Otherwise it holds all that decides that character's future poses, but for
/// what it is attached to, and takes at most `SinewCrowdInfo.character_snapshot_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_snapshot(
    world: *const SinewWorld,
    character: *const SinewCharacterId,
    snapshot: *mut c_void,
    capacity: usize,
    size: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let (size, out) = (Out::new(size, "size")?, items_mut(snapshot.cast(), capacity, "snapshot")?);
        size.set(match optional(character, 1, "character")? {
            Some(&[id]) => world.snapshot_character(id.into(), out),
            _ => world.snapshot(out),
        }?)
    })
}

/// Goes back to a snapshot. The same calls then give the same ids and the same bits as the first time.
///
/// With a NULL `character` it is a snapshot of this world, or of one made from the same packs and capacities.
/// Otherwise it is of any character, in any world, whose crowd has the same pack and settings.
///
/// The camera isn't rewound: a character keeps the `SinewDetail` that it was last given, if any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_restore(
    world: *mut SinewWorld,
    character: *const SinewCharacterId,
    snapshot: *const c_void,
    size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let snapshot = items(snapshot.cast(), size, "snapshot")?;
        Ok(match optional(character, 1, "character")? {
            Some(&[id]) => world.restore_character(id.into(), snapshot),
            _ => world.restore(snapshot),
        }?)
    })
}

/// Writes a hash of what gameplay decides by, for finding the frame in which two machines part ways: transforms, time
/// scales, parameters, states, clocks, layers and the flock. It is of `character`, or of everyone and their ids if
/// that is NULL. Which frames were posed, levels of detail, the budget and the pools don't change it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_checksum(
    world: *const SinewWorld,
    character: *const SinewCharacterId,
    checksum: *mut u64,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        Out::new(checksum, "checksum")?.set(match optional(character, 1, "character")? {
            Some(&[id]) => world.character_checksum(id.into())?,
            _ => world.checksum(),
        })
    })
}

/// Replaces a world's characters by those of `old`, crowd by crowd, under the same ids.
///
/// To swap a pack or enlarge a crowd while the game runs, create a new world, call this, and then destroy the old
/// world and close its pack. State is kept wherever names still match. Transitions end at once, and your jobs,
/// budget, profiler and stage timer aren't carried over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_take_over(
    world: *mut SinewWorld,
    old: *const SinewWorld,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        SinewWorld::also_read(old, "old", |old| Ok(world.take_over(old)?))
    })
}
