//! Creating a world in one block, guarding it, and destroying it.

use core::cell::{Cell, UnsafeCell};
use core::mem::MaybeUninit;

use sinew_runtime::{Error, WorkerTimer, World, WorldDef};

use crate::boundary::{
    Exclusive, Gate, Handle, Out, Result, Shared, Tagged, call_logged, catching, fail, handle, items_mut,
};
use crate::def::SinewWorldDef;
use crate::detail::HostClock;
use crate::error::{SinewError, SinewStatus};
use crate::host::{BLOCK_ALIGNMENT, Block, SinewHost, destroy};
use crate::maths::SinewString;
use crate::pack::SinewPack;
use crate::profiler::Zones;
use crate::user_jobs::HostJob;

/// Crowds of characters, and the jobs that animate them, in one block of memory.
pub struct SinewWorld(WorldObject);

#[repr(C)]
struct WorldObject {
    mark: u64,
    gate: Gate,
    host: SinewHost,
    state: UnsafeCell<State>,
    block: Option<Block>,
}

/// What a call may use once it is through the gate. Whatever is `'static` lies in the world's block, or is retained.
pub(crate) struct State {
    pub(crate) world: World<'static>,
    /// Each crowd's.
    pub(crate) packs: &'static mut [Option<&'static SinewPack>],
    /// The first `job_count` are lent to `world`.
    pub(crate) jobs: &'static [HostJob],
    pub(crate) job_count: usize,
    pub(crate) zones: &'static Zones,
    pub(crate) clock: &'static HostClock,
    pub(crate) host: SinewHost,
    /// A panic may have left it half changed.
    poisoned: bool,
}

impl Drop for State {
    fn drop(&mut self) {
        self.packs.iter().flatten().for_each(|pack| pack.release());
    }
}

// SAFETY: the object is `repr(C)`, starts with its mark, and is all that the wrapper holds.
unsafe impl Handle for SinewWorld {
    const MARK: u64 = u64::from_le_bytes(*b"SnwWrld\x9d");
    const KIND: &'static str = "world";
}

impl SinewWorld {
    /// Runs the body of a function that only looks at a world. Many can run at once.
    #[inline]
    pub(crate) unsafe fn read(
        world: *const Self,
        error: *mut SinewError,
        body: impl FnOnce(&World<'static>) -> Result,
    ) -> SinewStatus {
        call_logged(error, |host| {
            let (_inside, world) = Self::enter_shared(world, host)?;
            body(world)
        })
    }

    /// As `read`, for a second world within a call.
    pub(crate) unsafe fn also_read(
        world: *const Self,
        name: &str,
        body: impl FnOnce(&World<'static>) -> Result,
    ) -> Result {
        let (_inside, world) = handle(world, name)?.0.look()?;
        body(world)
    }

    /// Runs the body of a function that changes a world.
    #[inline]
    pub(crate) unsafe fn write(
        world: *mut Self,
        error: *mut SinewError,
        body: impl FnOnce(&mut World<'static>) -> Result,
    ) -> SinewStatus {
        Self::write_state(world, error, |state| body(&mut state.world))
    }

    /// As `write`, for a function that also needs what the C API keeps beside the world.
    #[inline]
    pub(crate) unsafe fn write_state(
        world: *mut Self,
        error: *mut SinewError,
        body: impl FnOnce(&mut State) -> Result,
    ) -> SinewStatus {
        call_logged(error, |host| {
            let (_inside, state) = Self::enter_alone(world, host)?;
            let result = catching(|| body(state));
            if let (Err(failure), true) = (&result, cfg!(feature = "std")) {
                state.poisoned = failure.status() == SinewStatus::ErrorInternal;
            }
            result
        })
    }

    #[inline(never)]
    unsafe fn enter_shared<'a>(
        world: *const Self,
        host: &mut SinewHost,
    ) -> Result<(Shared<'a>, &'a World<'static>)> {
        Self::object(world, host)?.look()
    }

    /// The state may be used for as long as the guard lives.
    #[inline(never)]
    unsafe fn enter_alone<'a>(
        world: *mut Self,
        host: &mut SinewHost,
    ) -> Result<(Exclusive<'a>, &'a mut State)> {
        let object = Self::object(world, host)?;
        let inside = object.gate.exclusive("world")?;
        // SAFETY: the gate keeps everyone else out.
        let state = unsafe { &mut *object.state.get() };
        state.check_sound()?;
        Ok((inside, state))
    }

    #[inline]
    unsafe fn object<'a>(world: *const Self, host: &mut SinewHost) -> Result<&'a WorldObject> {
        let object = &handle(world, "world")?.0;
        *host = object.host;
        Ok(object)
    }
}

impl WorldObject {
    /// The world may be used for as long as the guard lives.
    unsafe fn look(&self) -> Result<(Shared<'_>, &World<'static>)> {
        let inside = self.gate.shared("world")?;
        // SAFETY: the gate keeps writers out.
        let state = unsafe { &*self.state.get() };
        state.check_sound()?;
        Ok((inside, &state.world))
    }
}

impl State {
    #[inline]
    fn check_sound(&self) -> Result {
        if self.poisoned {
            fail!(ErrorInternal, "after a bug in Sinew, the world can only be destroyed")
        } else {
            Ok(())
        }
    }
}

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

/// What `build` carves, and room to align it.
fn memory_size(def: &WorldDef) -> Result<usize> {
    let world = World::memory_size(def)?;
    let own = Carver::size::<SinewWorld>(1)
        + Carver::size::<Option<&SinewPack>>(2 * def.crowds.len())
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
    let object = &mut carver.take::<SinewWorld>(1)[0];
    let (packs, jobs) = (carver.defaults(2 * def.crowds.len()), carver.defaults(def.max_user_jobs as usize));
    let workers = def.max_workers as usize;
    let zones = Zones::new(carver.defaults(workers), carver.defaults(workers));
    let zones = carver.take(1)[0].write(zones);
    let clock = &carver.defaults(1)[0];
    let world = World::new(def, carver.0)?;

    let state = State { world, packs, jobs, job_count: 0, zones, clock, host: given.host, poisoned: false };
    for (index, [pack, source]) in state.packs.as_chunks_mut().0.iter_mut().enumerate() {
        let crowd = given.crowds()?.get(index)?;
        pack.insert(handle(crowd.pack, "crowds.pack")?).retain();
        source.insert(crowd.source()?).retain();
    }
    let (mark, gate, state) = (SinewWorld::MARK, Gate::default(), UnsafeCell::new(state));
    Ok(object.write(SinewWorld(WorldObject { mark, gate, host: given.host, state, block })))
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
