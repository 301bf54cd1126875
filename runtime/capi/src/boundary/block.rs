//! Memory from the host's allocator, and warnings to its log.

use alloc::alloc::{Layout, alloc, dealloc};
use core::mem::MaybeUninit;

use super::{Handle, Result, describe, fail};
use crate::error::SinewStatus;
use crate::host::{SinewHost, SinewLogLevel};

pub(crate) const BLOCK_ALIGNMENT: usize = 64;

/// Memory that is given back when this is dropped, so that a failure halfway leaks nothing.
pub(crate) struct Block {
    start: *mut u8,
    layout: Layout,
    host: SinewHost,
}

impl SinewHost {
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
