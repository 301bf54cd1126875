//! How one thread of the pool waits, and others wake it, without a mutex.

use super::sync::atomic::{AtomicU32, Ordering};
use super::sync::thread::{self, Thread};

const AWAKE: u32 = 0;
const WAITING: u32 = 1;
const RUNG: u32 = 2;

/// Some tens of microseconds, which is about what sleeping and being woken would cost.
const SPINS: u32 = if cfg!(loom) { 0 } else { 1024 };

/// A signal to one thread. Rung while that thread is awake, it ends the next wait at once.
pub(super) struct Bell(AtomicU32);

impl Bell {
    pub(super) fn new() -> Self {
        Self(AtomicU32::new(AWAKE))
    }

    /// Says whether `owner` was waiting. Its wait ends seeing all that this thread wrote.
    pub(super) fn ring(&self, owner: &Thread) -> bool {
        let was_waiting = self.0.swap(RUNG, Ordering::Release) == WAITING;
        // Even if it was rung already: that may have been a late ring for an earlier owner, since
        // frames can be run from different threads. This makes no system call unless `owner` sleeps.
        owner.unpark();
        was_waiting
    }

    /// Returns once the bell has been rung. Only its owner may call this.
    pub(super) fn wait(&self) {
        if self.0.compare_exchange(AWAKE, WAITING, Ordering::Relaxed, Ordering::Relaxed).is_ok() {
            let mut spins = SPINS;
            while self.0.load(Ordering::Relaxed) != RUNG {
                if spins > 0 {
                    spins -= 1;
                    core::hint::spin_loop();
                } else {
                    thread::park();
                }
            }
        }
        // A swap, not a store, so that a ring just before it is acquired and not lost.
        self.0.swap(AWAKE, Ordering::Acquire);
    }
}
