//! Creating a world in one block, describing it, and destroying it.

use core::cell::{Cell, UnsafeCell};
use core::mem::MaybeUninit;

use sinew_runtime::{Error, WorkerTimer, World, WorldDef};

use crate::boundary::{
    BLOCK_ALIGNMENT, Block, Gate, Handle, Out, Result, Tagged, call_logged, destroy, handle, items_mut,
};
use crate::def::SinewWorldDef;
use crate::error::{SinewError, SinewStatus};
use crate::hooks::{HostClock, HostJob, StageHook, Zones};
use crate::maths::SinewString;
use crate::pack::SinewPack;
use crate::world::{SinewWorld, State, WorldObject};

/// Cuts the C API's own parts from the front of a block, each on a multiple of 64.
struct Carver(&'static mut [MaybeUninit<u8>]);

impl Carver {
    const fn size<T>(count: usize) -> usize {
        (count * size_of::<T>()).next_multiple_of(BLOCK_ALIGNMENT)
    }

    fn take<T>(&mut self, count: usize) -> &'static mut [MaybeUninit<T>] {
        const { assert!(align_of::<T>() <= BLOCK_ALIGNMENT) };
        let rest = core::mem::take(&mut self.0);
        let padding = rest.as_ptr().addr().wrapping_neg() % BLOCK_ALIGNMENT;
        let (taken, rest) = rest[padding..].split_at_mut(Self::size::<T>(count));
        self.0 = rest;
        // SAFETY: `taken` is ours alone, aligned, and has room for `count` values.
        unsafe { core::slice::from_raw_parts_mut(taken.as_mut_ptr().cast(), count) }
    }

    fn defaults<T: Default>(&mut self, count: usize) -> &'static mut [T] {
        let slots = self.take(count);
        slots.fill_with(|| MaybeUninit::new(T::default()));
        // SAFETY: every slot has just been written.
        unsafe { slots.assume_init_mut() }
    }
}

fn added_clips(def: &WorldDef) -> usize {
    def.crowds.iter().map(|crowd| crowd.max_added_clips as usize).sum()
}

/// What `build` carves, and room to align it.
fn memory_size(def: &WorldDef) -> Result<usize> {
    let world = World::memory_size(def)?;
    let own = Carver::size::<SinewWorld>(1)
        + Carver::size::<Option<&SinewPack>>(2 * def.crowds.len())
        + Carver::size::<Option<&SinewPack>>(added_clips(def))
        + Carver::size::<[StageHook; 3]>(def.crowds.len())
        + Carver::size::<HostJob>(def.max_user_jobs as usize)
        + Carver::size::<Cell<bool>>(def.max_workers as usize)
        + Carver::size::<WorkerTimer>(def.max_workers as usize)
        + Carver::size::<Zones>(1)
        + Carver::size::<HostClock>(1);
    Ok(world.saturating_add(own + BLOCK_ALIGNMENT - 1))
}

unsafe fn build(given: &SinewWorldDef, def: &WorldDef<'_, 'static>) -> Result<*mut SinewWorld> {
    let needed = memory_size(def)?;
    let block = if given.memory.is_null() && given.memory_size == 0 {
        Some(given.host.allocate(needed)?)
    } else if given.memory_size < needed {
        return Err(Error::ShortBuffer { buffer: "world's memory", needed, given: given.memory_size }.into());
    } else {
        None
    };
    let mut carver =
        Carver(items_mut(block.as_ref().map_or(given.memory.cast(), Block::start), needed, "memory")?);
    let own = OwnParts::carve(&mut carver, def);
    own.finish(World::new(def, carver.0)?, given, block)
}

/// What the C API keeps beside the world.
struct OwnParts {
    object: &'static mut MaybeUninit<SinewWorld>,
    packs: &'static mut [Option<&'static SinewPack>],
    added: &'static mut [Option<&'static SinewPack>],
    stages: &'static [[StageHook; 3]],
    jobs: &'static [HostJob],
    zones: &'static Zones,
    clock: &'static HostClock,
}

impl OwnParts {
    fn carve(carver: &mut Carver, def: &WorldDef) -> Self {
        let object = &mut carver.take::<SinewWorld>(1)[0];
        let (packs, jobs) =
            (carver.defaults(2 * def.crowds.len()), carver.defaults(def.max_user_jobs as usize));
        let (added, stages) = (carver.defaults(added_clips(def)), carver.defaults(def.crowds.len()));
        let workers = def.max_workers as usize;
        let zones = Zones::new(carver.defaults(workers), carver.defaults(workers));
        let zones = carver.take(1)[0].write(zones);
        let clock = &carver.defaults(1)[0];
        Self { object, packs, added, stages, jobs, zones, clock }
    }

    /// It copies the world several times. Those copies mustn't be on a fibre's stack while the world is carved.
    #[inline(never)]
    unsafe fn finish(
        self,
        world: World<'static>,
        given: &SinewWorldDef,
        block: Option<Block>,
    ) -> Result<*mut SinewWorld> {
        let Self { object, packs, added, stages, jobs, zones, clock } = self;
        let state = State {
            world,
            packs,
            added,
            stages,
            jobs,
            job_count: 0,
            zones,
            clock,
            host: given.host,
            poisoned: false,
        };
        for (index, [pack, source]) in state.packs.as_chunks_mut().0.iter_mut().enumerate() {
            let crowd = given.crowds()?.get(index)?;
            pack.insert(handle(crowd.pack, "crowds.pack")?).retain();
            source.insert(crowd.source()?).retain();
        }
        let (mark, gate, state) = (SinewWorld::MARK, Gate::default(), UnsafeCell::new(state));
        Ok(object.write(SinewWorld(WorldObject { mark, gate, host: given.host, state, block })))
    }
}

/// Gives the bytes that a world of `def` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_memory_size(
    def: *const SinewWorldDef,
    size: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    call_logged(error, |host| {
        let given = SinewWorldDef::read(def, "def")?;
        *host = given.host;
        Out::new(size, "size")?.set(given.convert(memory_size)?)
    })
}

/// Creates a world with no characters yet. It never asks for more memory, and `def` isn't needed afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_create(
    def: *const SinewWorldDef,
    world: *mut *mut SinewWorld,
    error: *mut SinewError,
) -> SinewStatus {
    call_logged(error, |host| {
        Out::new(world, "world")?.set(core::ptr::null_mut())?;
        let given = SinewWorldDef::read(def, "def")?;
        *host = given.host;
        Out::new(world, "world")?.set(given.convert(|def| build(&given, def))?)
    })
}

/// Destroys a world, and lets go of its packs and its memory; NULL is ignored. Call it for a world in
/// your own block too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_destroy(world: *mut SinewWorld, error: *mut SinewError) -> SinewStatus {
    if world.is_null() {
        return SinewStatus::Ok;
    }
    call_logged(error, |host| {
        SinewWorld::object(world, host)?.gate.close("world")?;
        destroy(world);
        Ok(())
    })
}

/// A world as it stands.
#[repr(C)]
pub struct SinewWorldInfo {
    /// The bytes that a frame's output buffer needs. Crowds follow one another, each starting on a
    /// multiple of 64, with a place for every slot.
    pub output_size: usize,
    /// How many characters are alive, in all crowds.
    pub character_count: usize,
    /// "avx2", "sse2", "neon" or "portable".
    pub backend: SinewString,
    /// The most bytes that `sinew_world_snapshot` writes.
    pub snapshot_size: usize,
    /// How many bytes of its cache hold decoded keys.
    pub cached_key_bytes: usize,
}

/// Describes a world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_info(
    world: *const SinewWorld,
    info: *mut SinewWorldInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        Out::sized(info, info_size, "info")?.set(SinewWorldInfo {
            output_size: world.output_size(),
            character_count: world.character_count(),
            backend: world.backend().name().into(),
            snapshot_size: world.snapshot_size(),
            cached_key_bytes: world.cached_key_bytes(),
        })
    })
}

/// One crowd's sizes, in bytes.
#[repr(C)]
pub struct SinewCrowdInfo {
    /// What each character keeps from frame to frame, outside the pools.
    pub state_size: usize,
    /// The most that the snapshot of one character takes.
    pub character_snapshot_size: usize,
}

/// Describes a crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_crowd_info(
    world: *const SinewWorld,
    crowd: u32,
    info: *mut SinewCrowdInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        Out::sized(info, info_size, "info")?.set(SinewCrowdInfo {
            character_snapshot_size: world.character_snapshot_size(crowd as usize)?,
            state_size: world.state_size(crowd as usize),
        })
    })
}
