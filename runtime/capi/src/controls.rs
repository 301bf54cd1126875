//! What gameplay sets on any character: its time scale and its priority.

use crate::characters::{SinewCharacterId, get_each, set_each};
use crate::error::{SinewError, SinewStatus};
use crate::world::SinewWorld;

/// Makes time pass that many times as fast for each character, from 0 to 1,000: for its clips, fades, timers,
/// smoothed parameters, root motion, feet, springs and cloth. At 0 it is frozen, as in a hit-stop. It starts at 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_time_scales(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    scales: *const f32,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (scales, "scales"), error, |world, id, &scale| {
        Ok(world.set_time_scale(id, scale)?)
    })
}

/// Writes each character's time scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_time_scales(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    scales: *mut f32,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (scales, "scales"), error, |world, id| Ok(world.time_scale(id)?))
}

/// Says who is served first when a crowd's `max_transitions` or `max_grounded` places don't go round. A higher
/// priority takes the place of a lower one. It starts at 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_priorities(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    priorities: *const u8,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (priorities, "priorities"), error, |world, id, &priority| {
        Ok(world.set_priority(id, priority)?)
    })
}

/// Writes each character's priority.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_priorities(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    priorities: *mut u8,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (priorities, "priorities"), error, |world, id| Ok(world.priority(id)?))
}
