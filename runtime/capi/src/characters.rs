//! Spawning characters, placing them, and attaching them to one another.

use core::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable};
use sinew_runtime::{CharacterId, Matrix3x4, World};

use crate::boundary::{OutList, Result, each, items, items_mut, optional};
use crate::contents::fill;
use crate::error::{SinewError, SinewStatus};
use crate::maths::SinewMatrix3x4;
use crate::world::SinewWorld;

/// Names a character of one world, and goes stale when it is despawned. All zeros is never valid.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SinewCharacterId {
    /// The index of its crowd in the top 10 bits, and its slot there in the low 22. The slot can
    /// index arrays of your own.
    pub place: u32,
    /// Tells apart the characters that have had that slot.
    pub generation: u32,
}

impl From<SinewCharacterId> for CharacterId {
    fn from(id: SinewCharacterId) -> Self {
        bytemuck::cast(id)
    }
}

impl From<CharacterId> for SinewCharacterId {
    fn from(id: CharacterId) -> Self {
        bytemuck::cast(id)
    }
}

#[inline]
pub(crate) unsafe fn characters<'a>(ids: *const SinewCharacterId, count: usize) -> Result<&'a [CharacterId]> {
    items(ids.cast(), count, "ids")
}

/// The body of a function that gives one value for each character.
#[inline]
pub(crate) unsafe fn get_each<T>(
    world: *const SinewWorld,
    (ids, count): (*const SinewCharacterId, usize),
    (out, name): (*mut T, &str),
    error: *mut SinewError,
    get: impl Fn(&World<'static>, CharacterId) -> Result<T>,
) -> SinewStatus {
    get_each_sized(world, (ids, count), (out, size_of::<T>(), name), error, get)
}

/// The same for a struct that may grow, and has `size` bytes in the caller's header.
#[inline]
pub(crate) unsafe fn get_each_sized<T>(
    world: *const SinewWorld,
    (ids, count): (*const SinewCharacterId, usize),
    (out, size, name): (*mut T, usize, &str),
    error: *mut SinewError,
    get: impl Fn(&World<'static>, CharacterId) -> Result<T>,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let out = OutList::new(out, size, count, name)?;
        each(characters(ids, count)?.iter().zip(out), |(&id, out)| out.set(get(world, id)?))
    })
}

/// The body of a function that gives a list for each character, `stride` items apart.
#[inline]
pub(crate) unsafe fn copy_each<T: Copy>(
    world: *const SinewWorld,
    (ids, count): (*const SinewCharacterId, usize),
    (out, stride, name): (*mut T, usize, &str),
    error: *mut SinewError,
    get: impl for<'w> Fn(&'w World<'static>, CharacterId) -> Result<&'w [T]>,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        items_mut(out.cast::<MaybeUninit<T>>(), count.saturating_mul(stride), name)?;
        each(characters(ids, count)?.iter().enumerate(), |(index, &id)| {
            fill(out.wrapping_add(index * stride), stride, name, get(world, id)?.iter().copied())
        })
    })
}

/// The body of a function that takes one value for each character.
#[inline]
pub(crate) unsafe fn set_each<T>(
    world: *mut SinewWorld,
    (ids, count): (*const SinewCharacterId, usize),
    (values, name): (*const T, &str),
    error: *mut SinewError,
    set: impl Fn(&mut World<'static>, CharacterId, &T) -> Result,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let values = items(values, count, name)?;
        each(characters(ids, count)?.iter().zip(values), |(&id, value)| set(world, id, value))
    })
}

/// Adds `count` characters to `crowd`, in its first free slots, at the origin, and writes their ids.
/// Those for which there is no room get an id of zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_spawn(
    world: *mut SinewWorld,
    crowd: u32,
    ids: *mut SinewCharacterId,
    count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(items_mut(ids, count, "ids")?, |id| {
            *id = SinewCharacterId::zeroed();
            *id = world.spawn(crowd as usize)?.into();
            Ok(())
        })
    })
}

/// Removes characters. Those attached to them are let go where they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_despawn(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| each(characters(ids, count)?, |&id| Ok(world.despawn(id)?)))
}

/// Writes whether each id names a living character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_contains(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    alive: *mut bool,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (alive, "alive"), error, |world, id| Ok(world.contains(id)))
}

/// Writes the id of every living character, by crowd and slot, to an array with room for `capacity`.
/// `sinew_world_info` says how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_characters(
    world: *const SinewWorld,
    ids: *mut SinewCharacterId,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let mut living = world.characters();
        let all = (0..world.character_count()).map(|_| living.next().map_or(Zeroable::zeroed(), Into::into));
        fill(ids, capacity, "ids", all)
    })
}

/// Writes the offset in bytes of each character's matrices in the output buffer. It holds for as long
/// as the character lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_output_offsets(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    offsets: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (offsets, "offsets"), error, |world, id| Ok(world.output_range(id)?.start))
}

/// Places each character: its transform leads from its model space to the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_transforms(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    transforms: *const SinewMatrix3x4,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (transforms, "transforms"), error, |world, id, &transform| {
        Ok(world.set_transform(id, transform)?)
    })
}

/// Writes each character's transform. An attached character's is set by each frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_transforms(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    transforms: *mut SinewMatrix3x4,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (transforms, "transforms"), error, |world, id| {
        Ok(SinewMatrix3x4 { rows: world.transform(id)?.0 })
    })
}

/// Makes `child` follow a joint of `parent` within the same frame: a rider on a horse, a sword in a hand.
/// Its transform becomes the joint's world matrix times `offset`, which may be NULL. Chains can have 31 links.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_attach(
    world: *mut SinewWorld,
    child: SinewCharacterId,
    parent: SinewCharacterId,
    joint: u32,
    offset: *const SinewMatrix3x4,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let offset = optional(offset, 1, "offset")?.map_or(Matrix3x4::IDENTITY, |offset| offset[0].into());
        Ok(world.attach(child.into(), parent.into(), joint as usize, offset)?)
    })
}

/// Lets go of `child`, if it is attached. It keeps its last transform.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_detach(
    world: *mut SinewWorld,
    child: SinewCharacterId,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| Ok(world.detach(child.into())?))
}
