//! The built-in threads.

use core::cell::UnsafeCell;

#[cfg(not(any(feature = "std", feature = "libc")))]
use sinew_runtime::jobs::CallingThread as Pool;
use sinew_runtime::jobs::Executor;
#[cfg(any(feature = "std", feature = "libc"))]
use sinew_runtime::jobs::{Pool, PoolError};

use crate::boundary::{Block, Gate, Handle, Out, Result, call, destroy, fail, handle};
use crate::error::{SinewError, SinewStatus};
use crate::host::SinewHost;

/// Threads that sleep between frames, and help the calling thread during one. Any world can use it,
/// one frame at a time.
pub struct SinewPool(PoolObject);

#[repr(C)]
struct PoolObject {
    mark: u64,
    gate: Gate,
    pool: UnsafeCell<Pool>,
    block: Block,
}

// SAFETY: the object is `repr(C)`, starts with its mark, and is all that the wrapper holds.
unsafe impl Handle for SinewPool {
    const MARK: u64 = u64::from_le_bytes(*b"SnwPool\x9d");
    const KIND: &'static str = "pool";
}

impl SinewPool {
    pub(crate) unsafe fn with(pool: *const Self, body: impl FnOnce(&mut dyn Executor) -> Result) -> Result {
        let object = &handle(pool, "executor.pool")?.0;
        let _inside = object.gate.exclusive("pool")?;
        // SAFETY: the gate keeps everyone else out.
        body(unsafe { &mut *object.pool.get() })
    }
}

#[cfg(any(feature = "std", feature = "libc"))]
fn start(workers: u32) -> Result<Pool> {
    match Pool::new(workers as usize) {
        Ok(pool) => Ok(pool),
        Err(cause @ PoolError::Workers { .. }) => fail!(ErrorInvalid, "{cause}"),
        Err(cause) => fail!(ErrorOutOfMemory, "{cause}"),
    }
}

#[cfg(not(any(feature = "std", feature = "libc")))]
fn start(_: u32) -> Result<Pool> {
    fail!(ErrorUnsupported, "this build has no threads of its own: use `run_tasks`")
}

/// Starts `workers - 1` threads, since the one that runs a frame works too. `workers` is 1 to 1,024.
/// Nothing else in Sinew starts a thread. Their memory comes from the system, not from a `SinewHost`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pool_create(
    workers: u32,
    pool: *mut *mut SinewPool,
    error: *mut SinewError,
) -> SinewStatus {
    call(error, || {
        Out::new(pool, "pool")?.set(core::ptr::null_mut())?;
        let (threads, block) = (start(workers)?, SinewHost::default().allocate(size_of::<SinewPool>())?);
        let object = block.start().cast::<SinewPool>();
        let value = PoolObject { mark: SinewPool::MARK, gate: Gate::default(), pool: threads.into(), block };
        // SAFETY: the block is large enough, and aligned to 64.
        unsafe { object.write(SinewPool(value)) };
        Out::new(pool, "pool")?.set(object)
    })
}

/// Ends the threads and waits for them; NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pool_destroy(pool: *mut SinewPool, error: *mut SinewError) -> SinewStatus {
    if pool.is_null() {
        return SinewStatus::Ok;
    }
    call(error, || {
        handle(pool, "pool")?.0.gate.close("pool")?;
        destroy(pool);
        Ok(())
    })
}
