//! Recording characters for the viewer.

use core::ffi::c_void;

use crate::boundary::{Out, each, items_mut};
use crate::characters::{SinewCharacterId, characters};
use crate::error::{SinewError, SinewStatus};
use crate::world::SinewWorld;

/// Starts or stops recording characters, for the viewer and `sinew play`. The world needs `max_recorded`, and each
/// character's `recording_size` bytes hold its latest frames. A despawn stops it too.
///
/// A stopped recording is kept until a new one needs its room. Starting again discards it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_recorded(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    recorded: bool,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(characters(ids, count)?, |&id| Ok(world.set_recorded(id, recorded)?))
    })
}

/// Writes what has been recorded as the bytes of a `.sinewrec` file, and their `size`. The recording goes on.
///
/// With a NULL `bytes` it writes only the size. That is never more than `max_recorded` times `recording_size`, plus 32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_save_recording(
    world: *const SinewWorld,
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        Out::new(size, "size")?.set(match bytes.is_null() {
            true => world.saved_recording_size(),
            false => world.save_recording(items_mut(bytes.cast(), capacity, "bytes")?)?,
        })
    })
}
