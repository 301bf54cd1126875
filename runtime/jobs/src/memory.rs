//! A block from the global allocator, for hosts that don't supply their own.

use alloc::alloc::{Layout, alloc, dealloc};
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use super::MemoryError;
use super::arena::CACHE_LINE;

/// An owned, uninitialized block of heap memory, aligned to 64 bytes.
#[derive(Debug)]
pub struct Memory {
    bytes: NonNull<[MaybeUninit<u8>]>,
    layout: Layout,
}

// SAFETY: it owns plain bytes, as a `Box<[u8]>` does.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

impl Memory {
    /// Allocates `size` bytes without touching them.
    pub fn new(size: usize) -> Result<Self, MemoryError> {
        let refused = MemoryError::Unavailable { size };
        let layout = Layout::from_size_align(size.max(1), CACHE_LINE).map_err(|_| refused)?;
        // SAFETY: the layout's size isn't zero.
        let start = NonNull::new(unsafe { alloc(layout) }).ok_or(refused)?;
        Ok(Self { bytes: NonNull::slice_from_raw_parts(start.cast(), size), layout })
    }
}

impl Deref for Memory {
    type Target = [MaybeUninit<u8>];

    fn deref(&self) -> &Self::Target {
        // SAFETY: the allocation lives as long as `self`, and its bytes may be uninitialized.
        unsafe { self.bytes.as_ref() }
    }
}

impl DerefMut for Memory {
    fn deref_mut(&mut self) -> &mut Self::Target {
        // SAFETY: as in `deref`, and `self` is borrowed exclusively.
        unsafe { self.bytes.as_mut() }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { dealloc(self.bytes.as_ptr().cast(), self.layout) }
    }
}
