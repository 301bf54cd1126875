//! Mutable state that jobs reach through a shared reference. The graph's edges are what keeps jobs
//! apart; the flag only proves it, so a claim fails rather than waits.

use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use super::sync::atomic::{AtomicUsize, Ordering};

/// The number of readers, or `WRITER`. It fills a cache line, since neighbours go to other cores.
#[repr(align(64))]
pub(super) struct Flag(AtomicUsize);

const WRITER: usize = usize::MAX;

impl Flag {
    pub(super) fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    /// # Safety
    /// `value` is valid for as long as `self` is borrowed, and is reached only through this flag.
    pub(super) unsafe fn try_claim<T: ?Sized>(&self, value: NonNull<T>) -> Option<Exclusive<'_, T>> {
        self.0.compare_exchange(0, WRITER, Ordering::Acquire, Ordering::Relaxed).ok()?;
        Some(Exclusive { flag: self, value, borrow: PhantomData })
    }

    /// Lets in a reader that never leaves, unless the value is claimed.
    pub(super) fn seal(&self) {
        self.0.compare_exchange(0, 1, Ordering::AcqRel, Ordering::Relaxed).ok();
    }

    pub(super) fn is_sealed(&self) -> bool {
        self.0.load(Ordering::Acquire) == 1
    }
}

/// A value that one job at a time may change, or several may read.
pub(crate) struct Claim<T> {
    flag: Flag,
    value: UnsafeCell<T>,
}

// SAFETY: the flag gives the value to one thread at a time; `try_read` asks for `T: Sync` itself.
unsafe impl<T: Send> Sync for Claim<T> {}

impl<T> Claim<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { flag: Flag::new(), value: UnsafeCell::new(value) }
    }

    pub(crate) fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }

    /// The value, unless any other guard is alive.
    pub(crate) fn try_claim(&self) -> Option<Exclusive<'_, T>> {
        // SAFETY: the value lives beside its flag, and `get_mut` can't be called during the borrow.
        unsafe { self.flag.try_claim(self.pointer()) }
    }

    /// The value to read, unless an exclusive guard is alive.
    pub(crate) fn try_read(&self) -> Option<Shared<'_, T>>
    where
        T: Sync,
    {
        let join = |readers: usize| (readers < WRITER - 1).then(|| readers + 1);
        self.flag.0.fetch_update(Ordering::Acquire, Ordering::Relaxed, join).ok()?;
        Some(Shared(self))
    }

    fn pointer(&self) -> NonNull<T> {
        NonNull::from(&self.value).cast()
    }
}

/// Sole access to a value, until dropped.
pub(crate) struct Exclusive<'a, T: ?Sized> {
    flag: &'a Flag,
    // Not a reference, which would still count as live after `drop` has let the next job in.
    value: NonNull<T>,
    borrow: PhantomData<&'a mut T>,
}

impl<T: ?Sized> Deref for Exclusive<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: this guard holds the flag.
        unsafe { self.value.as_ref() }
    }
}

impl<T: ?Sized> DerefMut for Exclusive<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard holds the flag, and is itself borrowed exclusively.
        unsafe { self.value.as_mut() }
    }
}

impl<T: ?Sized> Drop for Exclusive<'_, T> {
    fn drop(&mut self) {
        self.flag.0.store(0, Ordering::Release);
    }
}

/// Read access to a value, until dropped.
pub(crate) struct Shared<'a, T>(&'a Claim<T>);

impl<T> Deref for Shared<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: this guard counts as a reader, which keeps writers out.
        unsafe { self.0.pointer().as_ref() }
    }
}

impl<T> Drop for Shared<'_, T> {
    fn drop(&mut self) {
        self.0.flag.0.fetch_sub(1, Ordering::Release);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_writer_excludes_everyone_and_readers_exclude_writers() {
        let mut cell = Claim::new(1);
        let mut writer = cell.try_claim().unwrap();
        *writer = 2;
        assert!(cell.try_claim().is_none() && cell.try_read().is_none());
        drop(writer);

        let (first, second) = (cell.try_read().unwrap(), cell.try_read().unwrap());
        assert_eq!((*first, *second), (2, 2));
        drop(first);
        assert!(cell.try_claim().is_none());
        drop(second);
        *cell.try_claim().unwrap() += 1;
        assert_eq!(*cell.get_mut(), 3);
    }
}
