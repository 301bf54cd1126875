//! Mutable state that jobs reach through a shared reference. The graph's edges are what keeps jobs
//! apart; the flag only proves it, so a claim fails rather than waits.

use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use super::sync::atomic::{AtomicU32, Ordering};

/// Who may touch a value. It fills a cache line, since neighbours go to other cores.
#[repr(align(64))]
pub(super) struct Flag(AtomicU32);

const FREE: u32 = 0;
const CLAIMED: u32 = 1;
/// Anyone may read, and nobody may write again.
const SEALED: u32 = 2;

impl Flag {
    pub(super) fn new() -> Self {
        Self(AtomicU32::new(FREE))
    }

    /// # Safety
    /// `value` is valid for as long as `self` is borrowed, and is reached only through this flag.
    pub(super) unsafe fn try_claim<T: ?Sized>(&self, value: NonNull<T>) -> Option<Exclusive<'_, T>> {
        self.0.compare_exchange(FREE, CLAIMED, Ordering::Acquire, Ordering::Relaxed).ok()?;
        Some(Exclusive { flag: self, value, borrow: PhantomData })
    }

    /// Does nothing while the value is claimed.
    pub(super) fn seal(&self) {
        self.0.compare_exchange(FREE, SEALED, Ordering::AcqRel, Ordering::Relaxed).ok();
    }

    pub(super) fn is_sealed(&self) -> bool {
        self.0.load(Ordering::Acquire) == SEALED
    }
}

/// A value that one job at a time may use.
pub struct Claim<T> {
    flag: Flag,
    value: UnsafeCell<T>,
}

// SAFETY: the flag gives the value to one thread at a time.
unsafe impl<T: Send> Sync for Claim<T> {}

impl<T> Claim<T> {
    pub fn new(value: T) -> Self {
        Self { flag: Flag::new(), value: UnsafeCell::new(value) }
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }

    /// The value, unless any other guard is alive.
    pub fn try_claim(&self) -> Option<Exclusive<'_, T>> {
        // SAFETY: the value lives beside its flag, and `get_mut` can't be called during the borrow.
        unsafe { self.flag.try_claim(NonNull::from(&self.value).cast()) }
    }
}

/// Sole access to a value, until dropped.
pub struct Exclusive<'a, T: ?Sized> {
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
        self.flag.0.store(FREE, Ordering::Release);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_value_has_one_holder_at_a_time() {
        let mut cell = Claim::new(1);
        let mut holder = cell.try_claim().unwrap();
        *holder = 2;
        assert!(cell.try_claim().is_none());
        drop(holder);
        *cell.try_claim().unwrap() += 1;
        assert_eq!(*cell.get_mut(), 3);
    }
}
