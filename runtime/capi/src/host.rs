//! The host's allocator and log.

use core::ffi::{c_char, c_void};

/// How serious a message is.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum SinewLogLevel {
    /// A call failed.
    Error = 0,
    /// A frame was done, but fell back on something, as when a pool was full.
    Warning = 1,
}

/// The host's hooks, any of which may be NULL. They are called only by the thread that calls Sinew.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct SinewHost {
    /// Returns `size` bytes on a multiple of `alignment`, which is at most 64, or NULL. It is called
    /// once for each pack and world. Without it, they come from the system's heap.
    pub allocate:
        Option<unsafe extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void>,
    /// Takes back what `allocate` gave. An arena may leave it out.
    pub deallocate: Option<unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, size: usize)>,
    /// Is told of every failed call on the pack or world, and of warnings. `message` lasts until it returns.
    pub log: Option<unsafe extern "C" fn(user: *mut c_void, level: SinewLogLevel, message: *const c_char)>,
    /// Passed to each of them.
    pub user: *mut c_void,
}

impl SinewHost {
    pub(crate) unsafe fn log(&self, level: SinewLogLevel, message: *const c_char) {
        if let Some(log) = self.log {
            // SAFETY: the host vouches for its hook, and our caller for the message.
            unsafe { log(self.user, level, message) };
        }
    }
}
