//! What `threads.rs` offers, from Linux's C library. That spares the C library all of `std`.

use alloc::boxed::Box;
use alloc::format;
use core::ffi::{c_int, c_void};
use core::mem::MaybeUninit;
use core::ptr;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Release};

use super::PoolError;

/// A futex wakes whoever waits on it, so there is nothing to know of a thread.
#[derive(Clone)]
pub(super) struct Sleeper;

pub(super) fn current() -> Sleeper {
    Sleeper
}

const EMPTY: u32 = 0;
const WOKEN: u32 = 1;
const ASLEEP: u32 = EMPTY.wrapping_sub(1);

#[derive(Default)]
pub(super) struct Bed(AtomicU32);

impl Bed {
    pub(super) fn sleep(&self) {
        if self.0.fetch_sub(1, Acquire) != WOKEN {
            self.futex(libc::FUTEX_WAIT, ASLEEP);
            self.0.swap(EMPTY, Acquire);
        }
    }

    pub(super) fn wake(&self, _: &Sleeper) {
        if self.0.swap(WOKEN, Release) == ASLEEP {
            self.futex(libc::FUTEX_WAKE, 1);
        }
    }

    fn futex(&self, operation: c_int, value: u32) {
        let (operation, forever) = (operation | libc::FUTEX_PRIVATE_FLAG, ptr::null::<libc::timespec>());
        // SAFETY: the word is live and aligned, and the kernel only reads it.
        unsafe { libc::syscall(libc::SYS_futex, self.0.as_ptr(), operation, value, forever) };
    }
}

/// As `std`'s. The C library's default may be as little as 128 KB.
const STACK_SIZE: usize = 2 << 20;

pub(super) struct Thread(libc::pthread_t);

// SAFETY: any thread may join another, and a shared reference gives access to nothing.
unsafe impl Send for Thread {}
// SAFETY: as above.
unsafe impl Sync for Thread {}

impl Thread {
    pub(super) fn spawn<F: FnOnce() + Send + 'static>(worker: usize, body: F) -> Result<Self, PoolError> {
        extern "C" fn start<F: FnOnce()>(body: *mut c_void) -> *mut c_void {
            // SAFETY: `spawn` has given this box up to the new thread.
            unsafe { Box::from_raw(body.cast::<F>())() };
            ptr::null_mut()
        }
        let (body, name) = (Box::into_raw(Box::new(body)), format!("sinew-{worker}\0"));
        let (mut thread, mut attributes) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        // SAFETY: the attributes are made before they are used, which can't fail on Linux. If no thread
        // starts, the box is still ours; if one does, `thread` has been written. The name ends in NUL.
        unsafe {
            libc::pthread_attr_init(attributes.as_mut_ptr());
            libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), STACK_SIZE);
            let code =
                libc::pthread_create(thread.as_mut_ptr(), attributes.as_ptr(), start::<F>, body.cast());
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            if code != 0 {
                drop(Box::from_raw(body));
                return Err(PoolError::Refused { code });
            }
            libc::pthread_setname_np(thread.assume_init(), name.as_ptr().cast());
            Ok(Self(thread.assume_init()))
        }
    }

    pub(super) fn sleeper(&self) -> &Sleeper {
        &Sleeper
    }

    pub(super) fn join(self) {
        // SAFETY: the thread was started joinable, and `self` is given up.
        unsafe { libc::pthread_join(self.0, ptr::null_mut()) };
    }
}
