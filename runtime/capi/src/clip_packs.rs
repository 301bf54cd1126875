//! Packs of clips that a world takes and drops while it runs, and streaming their keys.

use core::ffi::c_char;

use sinew_runtime::{Error, Pack, World};

use crate::boundary::{Out, OutList, Result, call, fail, handle, text};
use crate::clips::SinewClipInfo;
use crate::error::{SinewError, SinewStatus};
use crate::outputs::write_all;
use crate::pack::SinewPack;
use crate::world::SinewWorld;

unsafe fn add(
    world: *mut SinewWorld,
    pack: *const SinewPack,
    error: *mut SinewError,
    add: fn(&mut World<'static>, &'static Pack<'static>) -> core::result::Result<(), Error>,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        let pack: &'static SinewPack = handle(pack, "pack")?;
        add(&mut state.world, pack.pack())?;
        // It has a clip, and there is a place here for each clip that the world has room for.
        state
            .added
            .iter_mut()
            .find(|place| place.is_none())
            .inspect(|_| pack.retain())
            .map(|place| place.insert(pack));
        Ok(())
    })
}

/// Lets layers and slots play the clips of `pack`, in every crowd that has its joints and some `max_added_clips`. Nothing is copied,
/// so the pack can't be closed until it is dropped. `sinew bake --base` makes such packs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_add_clips(
    world: *mut SinewWorld,
    pack: *const SinewPack,
    error: *mut SinewError,
) -> SinewStatus {
    add(world, pack, error, |world, pack| world.add_clips(pack))
}

/// Removes the clips of an added pack, whose handles go stale. A slot that plays one is interrupted at once, and a layer that plays
/// one is removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_drop_clips(
    world: *mut SinewWorld,
    pack: *const SinewPack,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        let pack: &Pack = handle(pack, "pack")?.pack();
        state.world.drop_clips(pack)?;
        let found = state
            .added
            .iter_mut()
            .find(|added| added.is_some_and(|it| core::ptr::eq(it.pack().bytes(), pack.bytes())));
        found.and_then(Option::take).inspect(|pack| pack.release());
        Ok(())
    })
}

/// Gives the handle of the clip with this name: its index if the crowd's own pack has it, or else an added one's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_find_clip(
    world: *const SinewWorld,
    crowd: u32,
    name: *const c_char,
    clip: *mut u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let name = text(name, "name")?;
        world.pack(crowd as usize)?;
        match name.to_str().ok().and_then(|name| world.find_clip(crowd as usize, name)) {
            Some(found) => Out::new(clip, "clip")?.set(found as u32),
            None => fail!(ErrorNotFound, "there is no clip named {name:?}"),
        }
    })
}

/// Writes the handles of an added pack's clips in its order, and their `count`, as `sinew_world_events` writes events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_added_clips(
    world: *const SinewWorld,
    pack: *const SinewPack,
    clips: *mut u32,
    capacity: usize,
    count: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let handles = world.added_clips(handle(pack, "pack")?.pack()).map(|clip| clip as u32);
        write_all(handles, (clips, size_of::<u32>(), capacity, "clips"), count)
    })
}

/// As `sinew_clip_info`, for any clip that `crowd` can play. The names of its events are numbered as in its own pack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_clip_info(
    world: *const SinewWorld,
    crowd: u32,
    clip: u32,
    info: *mut SinewClipInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        Out::sized(info, info_size, "info")?.set(world.clip(crowd as usize, clip as usize)?.into())
    })
}

/// As `sinew_world_add_clips`, for a pack that was baked with `stream = true`, and of which only the resident bytes are in memory.
/// Until a clip is resident, a coarse stand-in gives its poses. Its root motion and its events are always exact.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_add_streamed_clips(
    world: *mut SinewWorld,
    pack: *const SinewPack,
    error: *mut SinewError,
) -> SinewStatus {
    add(world, pack, error, |world, pack| world.add_streamed_clips(pack))
}

/// Says whether frames may read the keys of a streamed clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_resident(
    world: *mut SinewWorld,
    clip: u32,
    resident: bool,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| Ok(world.set_resident(clip as usize, resident)?))
}

/// Tells whether an added clip plays from its own keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_is_resident(
    world: *const SinewWorld,
    clip: u32,
    resident: *mut bool,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        Out::new(resident, "resident")?.set(world.is_resident(clip as usize)?)
    })
}

/// Has the next plan load an added clip that nobody plays yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_prefetch(
    world: *mut SinewWorld,
    clip: u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| Ok(world.prefetch(clip as usize)?))
}

/// A run of a pack's bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewByteRange {
    /// From the start of the pack.
    pub offset: usize,
    /// How many there are.
    pub size: usize,
}

impl From<core::ops::Range<usize>> for SinewByteRange {
    fn from(bytes: core::ops::Range<usize>) -> Self {
        Self { offset: bytes.start, size: bytes.len() }
    }
}

impl SinewByteRange {
    fn within(self, pack: &Pack) -> Result<core::ops::Range<usize>> {
        match self.offset.checked_add(self.size).filter(|&end| end <= pack.bytes().len()) {
            Some(end) => Ok(self.offset..end),
            None => fail!(ErrorOutOfRange, "`bytes` run past the end of the pack"),
        }
    }
}

/// Something to do with a streamed pack's bytes.
#[repr(C)]
pub struct SinewStreamRequest {
    /// The clip's pack.
    pub pack: *const SinewPack,
    /// Of that pack.
    pub bytes: SinewByteRange,
    /// The clip's handle.
    pub clip: u32,
    /// If true, bring the bytes into memory, and then call `sinew_world_set_resident`. If false, no frame will read them.
    pub load: bool,
}

/// Call it between frames. It writes up to `capacity` things to do, and their `count`, so that the clips that are playing or prefetched
/// come in, and all streamed keys stay within `budget` bytes. Do them in this order, on a thread that may wait for the disk. Clips that
/// were wanted longest ago make room, and one for which there is none stays on its stand-in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_plan_streaming(
    world: *mut SinewWorld,
    budget: usize,
    requests: *mut SinewStreamRequest,
    request_size: usize,
    capacity: usize,
    count: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        let (mut out, count, mut written) =
            (OutList::new(requests, request_size, capacity, "requests")?, Out::new(count, "count")?, 0);
        state.world.plan_streaming(budget, capacity, &mut |request| {
            let pack = state.added.iter().flatten().find(|pack| core::ptr::eq(pack.pack(), request.pack));
            if let Some((out, &pack)) = out.next().zip(pack) {
                let request = SinewStreamRequest {
                    pack,
                    bytes: request.bytes.into(),
                    clip: request.clip as u32,
                    load: request.load,
                };
                written += usize::from(out.set(request).is_ok());
            }
        });
        count.set(written)
    })
}

/// Writes the runs of a pack's bytes that must always be in memory, and their `count`, as `sinew_world_events` writes events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_resident_bytes(
    pack: *const SinewPack,
    runs: *mut SinewByteRange,
    capacity: usize,
    count: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        write_all(
            pack.resident_bytes().map(SinewByteRange::from),
            (runs, size_of::<SinewByteRange>(), capacity, "runs"),
            count,
        )
    })
}

/// Gives the bytes of a streamed pack that only a resident `clip` needs, which is an index in that pack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_streamed_bytes(
    pack: *const SinewPack,
    clip: u32,
    bytes: *mut SinewByteRange,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        crate::contents::clip_at(pack, clip)?;
        Out::new(bytes, "bytes")?.set(pack.streamed_bytes(clip as usize).into())
    })
}

/// For a mapped pack. With `load`, it waits until `bytes` are in memory. Without, it gives their memory back to the system, where that
/// is Unix. Frames may run meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_page(
    pack: *const SinewPack,
    bytes: SinewByteRange,
    load: bool,
    error: *mut SinewError,
) -> SinewStatus {
    call(error, || {
        let pack: &SinewPack = handle(pack, "pack")?;
        let (bytes, Some(mapped)) = (bytes.within(pack.pack())?, pack.mapped()) else {
            return fail!(ErrorInvalid, "the pack isn't a mapped file");
        };
        if load {
            mapped.load(bytes)
        } else {
            mapped.unload(bytes)
        }
        Ok(())
    })
}
