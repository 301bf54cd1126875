//! Ragdolls.

use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::RagdollMode;

use crate::boundary::{choice, each};
use crate::characters::{SinewCharacterId, characters, get_each_sized, set_each};
use crate::error::{SinewError, SinewStatus};
use crate::world::SinewWorld;

/// What a character's ragdoll does.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewRagdollMode {
    /// Nothing: the character is animated.
    Off = 0,
    /// It falls.
    Limp = 1,
    /// It follows the animation, as far as the strength of each part lets it.
    Powered = 2,
}

/// What a character's ragdoll is doing.
#[repr(C)]
pub struct SinewRagdoll {
    /// It is `SINEW_RAGDOLL_OFF` from the start of the fade back to the animation.
    pub mode: SinewRagdollMode,
    /// How much of the pose is the ragdoll's, from 0 to 1. While it is 0, the fields below are zero.
    pub weight: f32,
    /// The centre of its first body, which is the pelvis, in the world.
    pub position: [f32; 3],
    /// That body's.
    pub velocity: [f32; 3],
    /// Whether it has come to rest, and is no longer simulated.
    pub is_asleep: bool,
    /// Whether its belly faces up more than down.
    pub is_face_up: bool,
}

/// Makes characters ragdolls, or has them fade back to their animation in 0.3 seconds. A ragdoll starts at the second pose from
/// now, with that pose's velocity. Until it has faded, it takes one of its crowd's `max_ragdolls`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_ragdoll(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    mode: MaybeUninit<SinewRagdollMode>,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let mode =
            [RagdollMode::Off, RagdollMode::Limp, RagdollMode::Powered][choice(mode, "mode")? as usize];
        each(characters(ids, count)?, |&id| Ok(world.set_ragdoll(id, mode)?))
    })
}

/// Sets the strength of one part of each powered ragdoll, and of all that hang from it. At 1 they follow the animation, and at 0
/// they dangle. `body` is an index of `SINEW_NAME_BODY`, and 0 is the root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_ragdoll_strengths(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    body: u32,
    strengths: *const f32,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (strengths, "strengths"), error, |world, id, &strength| {
        Ok(world.set_ragdoll_strength(id, body as usize, strength)?)
    })
}

/// Sets how firmly each powered ragdoll is held where its animation is. At 1, which it starts with, it stays on its feet. At 0
/// it has only its muscles: it falls, and goes on moving its limbs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_ragdoll_holds(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    holds: *const f32,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (holds, "holds"), error, |world, id, &hold| {
        Ok(world.set_ragdoll_hold(id, hold)?)
    })
}

/// Writes what each character's ragdoll is doing. `ragdoll_size` is `sizeof *ragdolls`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_ragdolls(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    ragdolls: *mut SinewRagdoll,
    ragdoll_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    get_each_sized(world, (ids, count), (ragdolls, ragdoll_size, "ragdolls"), error, |world, id| {
        let status = world.ragdoll(id)?;
        Ok(SinewRagdoll {
            mode: match status.mode {
                RagdollMode::Limp => SinewRagdollMode::Limp,
                RagdollMode::Powered => SinewRagdollMode::Powered,
                _ => SinewRagdollMode::Off,
            },
            weight: status.weight,
            position: status.position,
            velocity: status.velocity,
            is_asleep: status.is_asleep,
            is_face_up: status.is_face_up,
        })
    })
}

/// Moves and turns a character so that the first frame of `clip` lies where its ragdoll does, and has the ragdoll fade into the
/// animation over `seconds`. Choose the clip by `SinewRagdoll.is_face_up`, and start it in the same frame, with no fade of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_get_up(
    world: *mut SinewWorld,
    id: SinewCharacterId,
    clip: u32,
    seconds: f32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| Ok(world.get_up(id.into(), clip as usize, seconds)?))
}
