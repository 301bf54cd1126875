//! The host's allocator and log.

use alloc::alloc::{Layout, alloc, dealloc};
use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use crate::boundary::{Handle, Result, describe, fail};
use crate::error::SinewStatus;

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

pub(crate) const BLOCK_ALIGNMENT: usize = 64;

/// Memory that is given back when this is dropped, so that a failure halfway leaks nothing.
pub(crate) struct Block {
    start: *mut u8,
    layout: Layout,
    host: SinewHost,
}

impl SinewHost {
    pub(crate) unsafe fn log(&self, level: SinewLogLevel, message: *const c_char) {
        if let Some(log) = self.log {
            // SAFETY: the host vouches for its hook, and our caller for the message.
            unsafe { log(self.user, level, message) };
        }
    }

    /// Tells the log that `count` things fell back, if any did. It is counted only if there is a log.
    pub(crate) fn warn(&self, count: impl FnOnce() -> u64, what: &str) {
        if let Some(count @ 1..) = self.log.map(|_| count()) {
            let warning = describe(SinewStatus::ErrorFull, &format_args!("{count} {what}"));
            // SAFETY: the message ends in NUL.
            unsafe { self.log(SinewLogLevel::Warning, warning.message.as_ptr()) };
        }
    }

    pub(crate) fn allocate(&self, size: usize) -> Result<Block> {
        if self.allocate.is_none() && self.deallocate.is_some() {
            return fail!(ErrorNull, "`host.allocate` is NULL, but `host.deallocate` isn't");
        }
        let refused = || fail!(ErrorOutOfMemory, "can't allocate a block of {size} bytes");
        let Ok(layout) = Layout::from_size_align(size.max(1), BLOCK_ALIGNMENT) else { return refused() };
        // SAFETY: the host vouches for its hook, and the layout's size isn't zero.
        let start: *mut u8 = unsafe {
            self.allocate.map_or_else(|| alloc(layout), |hook| hook(self.user, size, BLOCK_ALIGNMENT).cast())
        };
        if start.is_null() {
            return refused();
        }
        let block = Block { start, layout, host: *self };
        if !start.addr().is_multiple_of(BLOCK_ALIGNMENT) {
            return fail!(ErrorMisaligned, "`host.allocate` gave an address that isn't a multiple of 64");
        }
        Ok(block)
    }
}

impl Block {
    pub(crate) fn start(&self) -> *mut MaybeUninit<u8> {
        self.start.cast()
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the block came from this allocator with this layout.
        unsafe {
            match (self.host.allocate, self.host.deallocate) {
                (None, _) => dealloc(self.start, self.layout),
                (_, Some(hook)) => hook(self.host.user, self.start.cast(), self.layout.size()),
                (_, None) => {}
            }
        }
    }
}

/// Ends an object that nothing else uses. It is moved out first, since it may own the block that it lies in.
pub(crate) unsafe fn destroy<T: Handle>(object: *mut T) {
    // SAFETY: the object is live and ours alone, and starts with its mark.
    drop(unsafe {
        let value = object.read();
        object.cast::<u64>().write_volatile(0);
        value
    });
}
