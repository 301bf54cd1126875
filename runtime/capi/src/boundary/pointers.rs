//! The caller's pointers. Each is null or valid for its length; the rest is checked here. `name` is
//! what the header calls the argument.

use core::alloc::Layout;
use core::ffi::{CStr, c_char};
use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;

use super::{Result, fail};

#[inline]
pub(super) fn check<T>(pointer: *const T, count: usize, name: &str) -> Result {
    check_address(pointer.addr(), count, name, const { &Layout::new::<T>() })
}

#[inline(never)]
fn check_address(address: usize, count: usize, name: &str, item: &Layout) -> Result {
    let alignment = item.align();
    if address == 0 {
        fail!(ErrorNull, "`{name}` is NULL")
    } else if address & (alignment - 1) != 0 {
        fail!(ErrorMisaligned, "the address of `{name}` isn't a multiple of {alignment}")
    } else if count.saturating_mul(item.size()) > isize::MAX as usize {
        fail!(ErrorInvalid, "`{name}` can't have {count} items")
    } else {
        Ok(())
    }
}

#[inline]
pub(crate) unsafe fn item<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    Ok(&items(pointer, 1, name)?[0])
}

/// An array, which may be null if it is empty.
#[inline]
pub(crate) unsafe fn items<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(pointer, count, name)?;
    // SAFETY: it is aligned and not null, so by the caller's promise it is valid for `count` items.
    Ok(unsafe { core::slice::from_raw_parts(pointer, count) })
}

/// An array that may be left out.
pub(crate) unsafe fn optional<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<Option<&'a [T]>> {
    if pointer.is_null() { Ok(None) } else { items(pointer, count, name).map(Some) }
}

/// An array to write to. `T` is plain numbers or `MaybeUninit`.
#[inline]
pub(crate) unsafe fn items_mut<'a, T>(pointer: *mut T, count: usize, name: &str) -> Result<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check(pointer, count, name)?;
    // SAFETY: as in `items`; the header forbids an output to overlap another argument.
    Ok(unsafe { core::slice::from_raw_parts_mut(pointer, count) })
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a CStr> {
    check(pointer, 1, name)?;
    // SAFETY: it isn't null, so by the caller's promise it ends in NUL.
    Ok(unsafe { CStr::from_ptr(pointer) })
}

/// An enum, for which C may have passed any number.
#[inline]
pub(crate) unsafe fn choice<E: CheckedBitPattern<Bits = u32>>(
    value: MaybeUninit<E>,
    name: &str,
) -> Result<E> {
    // SAFETY: `E` is laid out as a `u32`, and the caller has set it to one.
    let number = unsafe { value.as_ptr().cast::<u32>().read() };
    match bytemuck::checked::try_cast(number) {
        Ok(value) => Ok(value),
        Err(_) => fail!(ErrorInvalid, "`{name}` can't be {number}"),
    }
}

/// A place for one result. It is checked before any work is done, so that nothing has to be undone.
pub(crate) struct Out<'a, T>(&'a mut [MaybeUninit<u8>], core::marker::PhantomData<T>);

impl<T> Out<'_, T> {
    #[inline]
    pub(crate) unsafe fn new(pointer: *mut T, name: &str) -> Result<Self> {
        Self::sized(pointer, size_of::<T>(), name)
    }

    /// For a struct that has `size` bytes in the caller's header, which may be older or newer than ours.
    #[inline]
    pub(crate) unsafe fn sized(pointer: *mut T, size: usize, name: &str) -> Result<Self> {
        check(pointer, 1, name)?;
        super::tagged::check_size::<T>(size, name)?;
        Ok(Self(items_mut(pointer.cast(), size, name)?, core::marker::PhantomData))
    }

    /// Writes as much of `value` as fits, and zeros after it.
    #[inline]
    pub(crate) fn set(self, value: T) -> Result {
        let (known, unknown) = self.0.split_at_mut(self.0.len().min(size_of::<T>()));
        // SAFETY: `known` is no longer than `value`, and takes any bytes.
        unsafe { known.as_mut_ptr().copy_from_nonoverlapping((&raw const value).cast(), known.len()) };
        unknown.fill(MaybeUninit::new(0));
        Ok(())
    }
}

/// An array of results, each of which has `size` bytes in the caller's header.
pub(crate) struct OutList<'a, T> {
    places: core::slice::ChunksExactMut<'a, MaybeUninit<u8>>,
    item: core::marker::PhantomData<T>,
}

impl<T> OutList<'_, T> {
    /// It may be null if it is empty.
    #[inline]
    pub(crate) unsafe fn new(first: *mut T, size: usize, count: usize, name: &str) -> Result<Self> {
        super::tagged::check_size::<T>(size, name)?;
        if count > 0 {
            check(first, count, name)?;
        }
        let bytes = items_mut(first.cast(), count.saturating_mul(size), name)?;
        Ok(Self { places: bytes.chunks_exact_mut(size), item: core::marker::PhantomData })
    }
}

impl<'a, T> Iterator for OutList<'a, T> {
    type Item = Out<'a, T>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.places.next().map(|place| Out(place, core::marker::PhantomData))
    }
}

/// An object that C holds by pointer.
///
/// # Safety
/// It starts with a `u64`, which is `MARK` for as long as it lives.
pub(crate) unsafe trait Handle: Sized {
    const MARK: u64;
    const KIND: &'static str;
}

/// The mark catches a pointer of another kind, and a destroyed object while its memory is still there.
#[inline]
pub(crate) unsafe fn handle<'a, T: Handle>(pointer: *const T, name: &str) -> Result<&'a T> {
    check(pointer, 1, name)?;
    if *item(pointer.cast::<u64>(), name)? != T::MARK {
        return fail!(ErrorInvalid, "`{name}` isn't a {}, or no longer is", T::KIND);
    }
    item(pointer, name)
}
