//! Refusing, without waiting, a call that would overlap another.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{Result, fail};

const EXCLUSIVE: u32 = 1 << 31;

/// Lets in many readers or one writer.
#[derive(Default)]
pub(crate) struct Gate(AtomicU32);

/// Leaves the gate when it is dropped.
pub(crate) struct Inside<'a, const STEP: u32>(&'a AtomicU32);

pub(crate) type Shared<'a> = Inside<'a, 1>;
pub(crate) type Exclusive<'a> = Inside<'a, EXCLUSIVE>;

impl Gate {
    #[inline]
    pub(crate) fn shared(&self, what: &str) -> Result<Shared<'_>> {
        let entered =
            self.0.fetch_update(Acquire, Relaxed, |state| (state < EXCLUSIVE - 1).then(|| state + 1));
        if entered.is_ok() { Ok(Inside(&self.0)) } else { busy(what) }
    }

    #[inline]
    pub(crate) fn exclusive(&self, what: &str) -> Result<Exclusive<'_>> {
        let entered = self.0.compare_exchange(0, EXCLUSIVE, Acquire, Relaxed);
        if entered.is_ok() { Ok(Inside(&self.0)) } else { busy(what) }
    }

    /// Shuts it for good, before its owner is destroyed.
    pub(crate) fn close(&self, what: &str) -> Result {
        self.exclusive(what).map(core::mem::forget)
    }
}

fn busy<T>(what: &str) -> Result<T> {
    fail!(ErrorBusy, "the {what} is in use by another call, such as an update")
}

impl<const STEP: u32> Drop for Inside<'_, STEP> {
    #[inline]
    fn drop(&mut self) {
        self.0.fetch_sub(STEP, Release);
    }
}
