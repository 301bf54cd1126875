//! Where a character is in its graph.

use core::ffi::c_char;

use sinew_runtime::PlayingClip;

use crate::boundary::{Out, each, text};
use crate::characters::{SinewCharacterId, characters, get_each_sized, set_each};
use crate::contents::{nth, position};
use crate::error::{SinewError, SinewStatus};
use crate::maths::{SINEW_NONE, SinewString, index_or_none};
use crate::outputs::write_all;
use crate::pack::SinewPack;
use crate::parameters::with_graph;
use crate::world::SinewWorld;

/// Gives the index of a state within `node`, which is a state machine or a select node.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_find_state(
    pack: *const SinewPack,
    node: u32,
    name: *const c_char,
    state: *mut u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        with_graph(pack, |graph| {
            nth(graph.node_names(), node, "node")?;
            Out::new(state, "state")?.set(position(
                graph.state_names(node as usize),
                text(name, "name")?,
                "state",
            )?)
        })
    })
}

/// Gives the name of a state of `node`, or `SINEW_ERROR_OUT_OF_RANGE` past the last. It lies in the pack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_state_name(
    pack: *const SinewPack,
    node: u32,
    state: u32,
    name: *mut SinewString,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        with_graph(pack, |graph| {
            nth(graph.node_names(), node, "node")?;
            Out::new(name, "name")?.set(nth(graph.state_names(node as usize), state, "state")?.into())
        })
    })
}

/// Where a state machine or a select node stands.
#[repr(C)]
pub struct SinewCurrentState {
    /// `SINEW_NONE` if the node played no part in the last advance.
    pub state: u32,
    /// The state that is fading out, or `SINEW_NONE`. Inertialization has none.
    pub previous: u32,
    /// The weight of `state` against `previous`, from 0 to 1.
    pub weight: f32,
    /// Seconds since `state` was entered.
    pub time: f32,
    /// Cycles played since then. A clip that plays once stops at 1.
    pub progress: f32,
}

/// Writes where `node` stands for each character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_states(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    node: u32,
    states: *mut SinewCurrentState,
    state_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    const IDLE: SinewCurrentState =
        SinewCurrentState { state: SINEW_NONE, previous: SINEW_NONE, weight: 0.0, time: 0.0, progress: 0.0 };
    get_each_sized(world, (ids, count), (states, state_size, "states"), error, |world, id| {
        Ok(world.state(id, node as usize)?.map_or(IDLE, |current| SinewCurrentState {
            state: current.state as u32,
            previous: index_or_none(current.previous),
            weight: current.weight,
            time: current.time,
            progress: current.progress,
        }))
    })
}

/// Sends the state machine `node` of all these characters to `state`, whatever its conditions say, with the
/// machine's own blend. One that isn't playing starts there, provided that it plays in the next advance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_state(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    node: u32,
    state: u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(characters(ids, count)?, |&id| Ok(world.set_state(id, node as usize, state as usize)?))
    })
}

/// Seeks every clip under `node`, which is 0 for the whole graph, to each character's phase of its cycle,
/// from 0 to 1. It shows in the next pose, also in a state that the next advance enters. No event fires and the
/// root doesn't move.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_phases(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    node: u32,
    phases: *const f64,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (phases, "phases"), error, |world, id, &phase| {
        Ok(world.set_phase(id, node as usize, phase)?)
    })
}

/// One clip's part in a character's pose.
#[repr(C)]
pub struct SinewPlayingClip {
    /// Where in the clip the pose lies, in seconds.
    pub time: f64,
    /// Its index in the pack that has the graph.
    pub clip: u32,
    /// Its weight in the pose, from 0 to 1. Masks don't lessen it.
    pub weight: f32,
    /// The mask of the innermost layer that holds it and has one, or `SINEW_NONE`.
    pub mask: u32,
    /// Whether a mirror node has swapped its left and right.
    pub mirrored: bool,
}

/// Writes the clips that the graph sampled for a character's latest pose, from the base to the top layer, and
/// their `count`, as `sinew_world_events` writes events. It is for debuggers: a frame pays nothing for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_playing(
    world: *const SinewWorld,
    id: SinewCharacterId,
    clips: *mut SinewPlayingClip,
    clip_size: usize,
    capacity: usize,
    count: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let playing =
            world.playing(id.into())?.map(|PlayingClip { clip, time, weight, mask, mirrored, .. }| {
                SinewPlayingClip { time, clip: clip as u32, weight, mask: index_or_none(mask), mirrored }
            });
        write_all(playing, (clips, clip_size, capacity, "clips"), count)
    })
}
