//! A world's handle, and the gate that guards it.

use core::cell::UnsafeCell;

use sinew_runtime::World;

use crate::boundary::{Block, Exclusive, Gate, Handle, Result, Shared, call_logged, catching, fail, handle};
use crate::error::{SinewError, SinewStatus};
use crate::hooks::{HostClock, HostJob, StageHook, Zones};
use crate::host::SinewHost;
use crate::pack::SinewPack;

/// Crowds of characters, and the jobs that animate them, in one block of memory.
pub struct SinewWorld(pub(crate) WorldObject);

#[repr(C)]
pub(crate) struct WorldObject {
    pub(crate) mark: u64,
    pub(crate) gate: Gate,
    pub(crate) host: SinewHost,
    pub(crate) state: UnsafeCell<State>,
    pub(crate) block: Option<Block>,
}

/// What a call may use once it is through the gate. Whatever is `'static` lies in the world's block, or is retained.
pub(crate) struct State {
    pub(crate) world: World<'static>,
    /// Each crowd's.
    pub(crate) packs: &'static mut [Option<&'static SinewPack>],
    /// The packs of clips that have been added.
    pub(crate) added: &'static mut [Option<&'static SinewPack>],
    /// Each crowd's, at each point.
    pub(crate) stages: &'static [[StageHook; 3]],
    /// The first `job_count` are lent to `world`.
    pub(crate) jobs: &'static [HostJob],
    pub(crate) job_count: usize,
    pub(crate) zones: &'static Zones,
    pub(crate) clock: &'static HostClock,
    pub(crate) host: SinewHost,
    /// A bug in Sinew may have left it half changed.
    pub(crate) poisoned: bool,
}

impl Drop for State {
    fn drop(&mut self) {
        self.packs.iter().chain(&*self.added).flatten().for_each(|pack| pack.release());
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
            if let Err(failure) = &result {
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
    pub(crate) unsafe fn object<'a>(world: *const Self, host: &mut SinewHost) -> Result<&'a WorldObject> {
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
