//! What an advance leaves for gameplay: events, root motion and curves.

use core::ffi::c_char;

use sinew_runtime::{EventKind, FiredEvent, RootMotion, Space};

use crate::boundary::{Out, OutList, Result, call, fail, items, items_mut, optional, text};
use crate::characters::{SinewCharacterId, copy_each, get_each};
use crate::error::{SinewError, SinewStatus};
use crate::maths::{SINEW_NONE, SinewMatrix3x4, SinewString};
use crate::space::SinewSpace;
use crate::world::SinewWorld;

/// What a `SinewFiredEvent` tells of.
#[repr(u32)]
pub enum SinewEventKind {
    /// A clip has passed an event.
    Moment = 0,
    /// A clip has entered a range.
    Begin = 1,
    /// A range is over. One comes for every beginning, even if the clip is cut short or the character is despawned.
    End = 2,
    /// The machine `source`, which has `events = true`, has entered the state `number`.
    Enter = 3,
    /// It has left that state.
    Leave = 4,
    /// The clip with the ticket `number`, in the slot `source`, has reached its end.
    Finished = 5,
    /// It has been stopped or replaced, or its pack has been dropped.
    Interrupted = 6,
}

/// An event that a character has passed. Clips in step share one, and the heaviest of them gives its fields.
#[repr(C)]
pub struct SinewFiredEvent {
    /// Who passed it.
    pub character: SinewCharacterId,
    /// An index of `SINEW_NAME_EVENT`, or what `sinew_world_event_id` gives. It is `SINEW_NONE` for a state or a slot.
    pub name: u32,
    /// The clip that holds it, or `SINEW_NONE`.
    pub clip: u32,
    /// Where in that clip it lies, in seconds.
    pub time: f32,
    /// The weight of all the clips that share it, from 0 to 1. Masks don't lessen it.
    pub weight: f32,
    /// Whether a mirror node has swapped that clip's left and right.
    pub mirrored: bool,
    /// For the end of a range, whether it was cut short.
    pub interrupted: bool,
    /// For `sinew_world_event_text`.
    pub item: u16,
    /// What it tells of.
    pub kind: SinewEventKind,
    /// A machine's node or a slot, or `SINEW_NONE`.
    pub source: u32,
    /// A state or a ticket, or `SINEW_NONE`.
    pub number: u32,
    /// The numbers that the rig file gives it.
    pub values: [f32; 4],
}

impl From<FiredEvent> for SinewFiredEvent {
    fn from(event: FiredEvent) -> Self {
        let FiredEvent { character, name, clip, time, weight, mirrored, values, item, .. } = event;
        let (kind, source, number) = match event.kind {
            EventKind::Begin => (SinewEventKind::Begin, SINEW_NONE, SINEW_NONE),
            EventKind::End { .. } => (SinewEventKind::End, SINEW_NONE, SINEW_NONE),
            EventKind::Enter { node, state } => (SinewEventKind::Enter, node as u32, state as u32),
            EventKind::Leave { node, state } => (SinewEventKind::Leave, node as u32, state as u32),
            EventKind::Finished { slot, ticket } => (SinewEventKind::Finished, slot as u32, ticket),
            EventKind::Interrupted { slot, ticket } => (SinewEventKind::Interrupted, slot as u32, ticket),
            _ => (SinewEventKind::Moment, SINEW_NONE, SINEW_NONE),
        };
        let (character, interrupted) =
            (character.into(), event.kind == EventKind::End { is_interrupted: true });
        Self {
            character,
            name,
            clip: clip as u32,
            time,
            weight,
            mirrored,
            interrupted,
            item,
            kind,
            source,
            number,
            values,
        }
    }
}

/// Writes as many as fit, and how many there are.
pub(crate) unsafe fn write_all<T>(
    values: impl Iterator<Item = T>,
    (out, size, capacity, name): (*mut T, usize, usize, &str),
    count: *mut usize,
) -> Result {
    let (mut out, count) = (OutList::new(out, size, capacity, name)?, Out::new(count, "count")?);
    let mut total: usize = 0;
    for value in values {
        out.next().map_or(Ok(()), |out| out.set(value))?;
        total += 1;
    }
    count.set(total)?;
    if total > capacity {
        return fail!(ErrorShortBuffer, "the array has room for {capacity} items but needs {total}");
    }
    Ok(())
}

/// Writes the events of the last advance, by character, and their `count`. They are those of `character`, or of
/// everyone if it is NULL. It is an error if every crowd that is asked was made with `max_events` at 0.
///
/// If there are more than `capacity`, the first ones and the whole count are still written, and the result is
/// `SINEW_ERROR_SHORT_BUFFER`. They can be read again until the next advance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_events(
    world: *const SinewWorld,
    character: *const SinewCharacterId,
    events: *mut SinewFiredEvent,
    event_size: usize,
    capacity: usize,
    count: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let out = (events, event_size, capacity, "events");
        match optional(character, 1, "character")? {
            Some(&[id]) => write_all(world.events_of(id.into())?.map(SinewFiredEvent::from), out, count),
            _ => {
                world.check_events(0..usize::MAX)?;
                write_all(world.events().map(SinewFiredEvent::from), out, count)
            }
        }
    })
}

/// Gives the id that the events of `crowd` with this name have, whichever pack their clip is in. For a name of the crowd's own pack,
/// it is its index of `SINEW_NAME_EVENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_event_id(
    world: *const SinewWorld,
    crowd: u32,
    name: *const c_char,
    id: *mut u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| match text(name, "name")?.to_str() {
        Ok(name) => Out::new(id, "id")?.set(world.event_id(crowd as usize, name)?),
        Err(_) => fail!(ErrorInvalid, "`name` isn't UTF-8"),
    })
}

/// Gives the name that such an id stands for. It lies in the crowd's pack or in an added one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_event_name(
    world: *const SinewWorld,
    crowd: u32,
    id: u32,
    name: *mut SinewString,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| match world.event_name(crowd as usize, id) {
        Some(found) => Out::new(name, "name")?.set(found.into()),
        None => fail!(ErrorNotFound, "crowd {crowd} has no event with the id {id}"),
    })
}

/// Gives the text that the rig file gives an event, from three of its fields. It lies in the clip's pack, and is empty if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_event_text(
    world: *const SinewWorld,
    character: SinewCharacterId,
    clip: u32,
    item: u16,
    text: *mut SinewString,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let clip = world.clip(sinew_runtime::CharacterId::from(character).crowd(), clip as usize);
        Out::new(text, "text")?.set(clip.map_or("", |clip| clip.motion().payload(item.into()).text).into())
    })
}

/// A character's step in one advance, in the frame that it had before the step.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewRootMotion {
    /// Along the character's own axes.
    pub translation: [f32; 3],
    /// About its up axis, in radians, as a quaternion would have it. In the packs' space that is from +Z toward +X.
    pub yaw: f32,
}

/// Writes each character's step in the last advance. Its crowd needs `root_motion`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_root_motion(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    steps: *mut SinewRootMotion,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (steps, "steps"), error, |world, id| {
        let RootMotion { translation, yaw } = world.root_motion(id)?;
        Ok(SinewRootMotion { translation, yaw })
    })
}

/// Moves each of `count` transforms by its step, in the packs' space. `SINEW_ROOT_MOTION_APPLY` does the same, and
/// also carries each step's rounding over to the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_apply_root_motion(
    steps: *const SinewRootMotion,
    count: usize,
    transforms: *mut SinewMatrix3x4,
    error: *mut SinewError,
) -> SinewStatus {
    sinew_apply_root_motion_in(&Space::PACK.into(), steps, count, transforms, error)
}

/// The same, for a world that has another `space`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_apply_root_motion_in(
    space: *const SinewSpace,
    steps: *const SinewRootMotion,
    count: usize,
    transforms: *mut SinewMatrix3x4,
    error: *mut SinewError,
) -> SinewStatus {
    call(error, || {
        let (space, steps) = (items(space, 1, "space")?[0].convert()?, items(steps, count, "steps")?);
        for (transform, &SinewRootMotion { translation, yaw }) in
            items_mut(transforms, count, "transforms")?.iter_mut().zip(steps)
        {
            transform.rows = RootMotion { translation, yaw }.applied_in(space, (*transform).into()).0;
        }
        Ok(())
    })
}

/// Writes the curves of each character as of the last advance, morph weights included, into its `values_each`
/// floats of `values`. Its crowd needs `curves`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_curves(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    values: *mut f32,
    values_each: usize,
    error: *mut SinewError,
) -> SinewStatus {
    copy_each(world, (ids, count), (values, values_each, "values"), error, |world, id| Ok(world.curves(id)?))
}
