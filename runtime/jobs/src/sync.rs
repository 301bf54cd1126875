//! The primitives that the scheduler stands on. Under `--cfg loom` they are the model checker's.

#[cfg(not(loom))]
pub(super) use core::sync::atomic;
#[cfg(all(feature = "std", not(loom)))]
pub(super) use std::thread;

#[cfg(all(any(feature = "std", feature = "libc"), not(loom)))]
pub(super) use crossbeam_queue::ArrayQueue;
#[cfg(loom)]
pub(super) use {loom::sync::atomic, loom::thread, modelled::ArrayQueue};

#[cfg(loom)]
mod modelled {
    use loom::sync::atomic::{AtomicU32, Ordering};

    const EMPTY: u32 = u32::MAX;

    /// Loom can't see into crossbeam's queue. This one has one slot, so small models overflow it.
    pub struct ArrayQueue<T>(AtomicU32, core::marker::PhantomData<T>);

    impl ArrayQueue<u32> {
        pub fn new(_capacity: usize) -> Self {
            Self(AtomicU32::new(EMPTY), core::marker::PhantomData)
        }

        pub fn push(&self, job: u32) -> Result<(), u32> {
            self.0
                .compare_exchange(EMPTY, job, Ordering::Release, Ordering::Relaxed)
                .map(drop)
                .map_err(|_| job)
        }

        pub fn pop(&self) -> Option<u32> {
            Some(self.0.swap(EMPTY, Ordering::Acquire)).filter(|&job| job != EMPTY)
        }
    }
}
