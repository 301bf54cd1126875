//! What an advance leaves for gameplay: events, root motion and curves.

use sinew_runtime::{FiredEvent, RootMotion, Space};

use crate::boundary::{Out, OutList, Result, call, fail, items, items_mut, optional};
use crate::characters::{SinewCharacterId, copy_each, get_each};
use crate::error::{SinewError, SinewStatus};
use crate::maths::SinewMatrix3x4;
use crate::space::SinewSpace;
use crate::world::SinewWorld;

/// An event that a character has passed. Clips in step share one, and the heaviest of them gives its fields.
#[repr(C)]
pub struct SinewFiredEvent {
    /// Who passed it.
    pub character: SinewCharacterId,
    /// An index of `SINEW_NAME_EVENT`.
    pub name: u32,
    /// The clip that holds it.
    pub clip: u32,
    /// Where in that clip it lies, in seconds.
    pub time: f32,
    /// The weight of all the clips that share it, from 0 to 1. Masks don't lessen it.
    pub weight: f32,
    /// Whether a mirror node has swapped that clip's left and right.
    pub mirrored: bool,
}

impl From<FiredEvent> for SinewFiredEvent {
    fn from(FiredEvent { character, name, clip, time, weight, mirrored, .. }: FiredEvent) -> Self {
        Self { character: character.into(), name, clip: clip as u32, time, weight, mirrored }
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
