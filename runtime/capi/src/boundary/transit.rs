//! Where a message waits between the check that fails and the end of its call.
//!
//! It can be kept neither on the heap nor in a thread-local, and passing its 512 bytes up by value
//! doubled the size of every function. So it borrows one of a few static places, without waiting.

use core::cell::UnsafeCell;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::error::{SINEW_MESSAGE_SIZE, SinewError, SinewStatus};

const COUNT: usize = u64::BITS as usize;

pub(super) const BLANK: SinewError =
    SinewError { status: SinewStatus::Ok, skipped: 0, item: 0, message: [0; SINEW_MESSAGE_SIZE] };

struct Places {
    /// A bit for each.
    taken: AtomicU64,
    errors: [UnsafeCell<SinewError>; COUNT],
}

// SAFETY: an error is reached only through the `Place` that has set its bit.
unsafe impl Sync for Places {}

static PLACES: Places =
    Places { taken: AtomicU64::new(0), errors: [const { UnsafeCell::new(BLANK) }; COUNT] };

/// Sole use of one place.
pub(super) struct Place(usize);

impl Place {
    /// `None` while 64 other calls are failing.
    pub(super) fn take() -> Option<Self> {
        let lowest_set = |taken: u64| Some(taken | taken.checked_add(1)?);
        let before = PLACES.taken.fetch_update(Acquire, Relaxed, lowest_set).ok()?;
        Some(Self(before.trailing_ones() as usize))
    }

    pub(super) fn error(&mut self) -> &mut SinewError {
        // SAFETY: nobody else has this place, and `self` is borrowed exclusively.
        unsafe { &mut *PLACES.errors[self.0].get() }
    }

    pub(super) fn into_number(self) -> usize {
        core::mem::ManuallyDrop::new(self).0
    }

    /// # Safety
    /// `number` is from `into_number`, and is used once.
    pub(super) unsafe fn from_number(number: usize) -> Self {
        Self(number)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        PLACES.taken.fetch_and(!(1 << self.0), Release);
    }
}
