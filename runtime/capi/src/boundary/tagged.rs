//! Structs that start with their own size, so that they can grow without breaking older callers.

use core::marker::PhantomData;

use super::pointers::{Out, check, item, items};
use super::{Result, call, fail};
use crate::error::SinewStatus;

/// No struct will ever be larger, so a size above this was never set.
const LARGEST: usize = 4096;

pub(super) fn check_size<T>(size: usize, name: &str) -> Result {
    if size == 0 || size > LARGEST || !size.is_multiple_of(align_of::<T>()) {
        return fail!(ErrorInvalid, "the size of `{name}` can't be {size}: it must come from sizeof");
    }
    Ok(())
}

/// A struct ends in `reserved` bytes in place of padding, so that a new field changes its size.
/// `tests/versions.c` checks that.
///
/// # Safety
/// The type is `repr(C)` and starts with `size: usize`, and its `Default` sets that to its own size.
pub(crate) unsafe trait Tagged: Copy + Default {
    /// The body of the struct's `_init` function.
    unsafe fn init(pointer: *mut Self, size: usize) -> SinewStatus {
        call(core::ptr::null_mut(), || {
            Out::sized(pointer, size, "struct")?.set(Self::default())?;
            Out::new(pointer.cast(), "struct")?.set(size)
        })
    }

    /// Fields that the caller's header doesn't have take their defaults. Fields that this library
    /// doesn't have must be left at zero, which is where `init` puts them.
    #[inline]
    unsafe fn read(pointer: *const Self, name: &str) -> Result<Self> {
        let size = size_tag(pointer, name)?;
        let (mut value, known) = (Self::default(), size.min(size_of::<Self>()));
        // SAFETY: both have `known` bytes, which end between two fields since the size is aligned.
        unsafe { (&raw mut value).cast::<u8>().copy_from_nonoverlapping(pointer.cast(), known) };
        let unknown = items(pointer.cast::<u8>().wrapping_add(known), size - known, name)?;
        if unknown.iter().any(|&byte| byte != 0) {
            return fail!(ErrorUnsupported, "`{name}` sets a field that needs a newer release of Sinew");
        }
        Ok(value)
    }
}

#[inline]
unsafe fn size_tag<T>(pointer: *const T, name: &str) -> Result<usize> {
    check(pointer, 1, name)?;
    let size = *item(pointer.cast::<usize>(), name)?;
    check_size::<T>(size, name)?;
    Ok(size)
}

/// An array of tagged structs, whose stride is the size in the first.
#[derive(Clone, Copy)]
pub(crate) struct TaggedList<'a, T> {
    first: *const T,
    stride: usize,
    name: &'a str,
    count: usize,
    borrow: PhantomData<&'a T>,
}

impl<'a, T: Tagged> TaggedList<'a, T> {
    pub(crate) unsafe fn new(first: *const T, count: usize, name: &'a str) -> Result<Self> {
        let stride = if count == 0 { 0 } else { size_tag(first, name)? };
        Ok(Self { first, stride, name, count, borrow: PhantomData })
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Result<T> {
        assert!(index < self.count);
        let (pointer, name) = (self.first.wrapping_byte_add(index * self.stride), self.name);
        // SAFETY: `new` was promised `count` items.
        if unsafe { *item(pointer.cast::<usize>(), name)? } != self.stride {
            return fail!(ErrorInvalid, "item {index} of `{name}` has another size than the first");
        }
        // SAFETY: as above.
        unsafe { T::read(pointer, name) }
    }
}
