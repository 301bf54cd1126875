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

/// How a machine or a select node came to its state.
#[repr(C)]
pub struct SinewTakenTransition {
    /// How long ago it was taken.
    pub seconds_ago: f64,
    /// Its condition, as the rig file has it.
    pub condition: SinewString,
    /// The state that it leaves, or `SINEW_NONE` if the host or a select node chose the state, once that fade is over.
    pub from: u32,
    /// The state that it leads to. It is `SINEW_NONE` while the node is in the state that it started in, or plays no part.
    pub to: u32,
    /// The seconds of its fade.
    pub duration: f32,
}

/// Writes the transition that each character's `node` last took.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_last_transitions(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    node: u32,
    transitions: *mut SinewTakenTransition,
    transition_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    get_each_sized(world, (ids, count), (transitions, transition_size, "transitions"), error, |world, id| {
        let taken = world.last_transition(id, node as usize)?;
        Ok(SinewTakenTransition {
            seconds_ago: taken.map_or(0.0, |it| it.seconds_ago),
            condition: taken.map_or("", |it| it.condition).into(),
            from: index_or_none(taken.and_then(|it| it.from)),
            to: index_or_none(taken.map(|it| it.to)),
            duration: taken.map_or(0.0, |it| it.duration),
        })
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
