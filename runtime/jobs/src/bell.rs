//! How one thread of the pool waits, and others wake it, without a mutex.

use super::sync::atomic::{AtomicU32, Ordering};
use super::threads::{Bed, Sleeper};

const AWAKE: u32 = 0;
const WAITING: u32 = 1;
const RUNG: u32 = 2;

/// Some tens of microseconds, which is about what sleeping and being woken would cost.
const SPINS: u32 = if cfg!(loom) { 0 } else { 1024 };

/// A signal to one thread. Rung while that thread is awake, it ends the next wait at once.
pub(super) struct Bell {
    state: AtomicU32,
    bed: Bed,
}

impl Bell {
    pub(super) fn new() -> Self {
        Self { state: AtomicU32::new(AWAKE), bed: Bed::default() }
    }

    /// Says whether `owner` was waiting. Its wait ends seeing all that this thread wrote.
    pub(super) fn ring(&self, owner: &Sleeper) -> bool {
        let was_waiting = self.state.swap(RUNG, Ordering::Release) == WAITING;
        // Even if it was rung already: that may have been a late ring for an earlier owner, since
        // frames can be run from different threads.
        self.bed.wake(owner);
        was_waiting
    }

    /// Returns once the bell has been rung. Only its owner may call this.
    pub(super) fn wait(&self) {
        if self.state.compare_exchange(AWAKE, WAITING, Ordering::Relaxed, Ordering::Relaxed).is_ok() {
            let mut spins = SPINS;
            while self.state.load(Ordering::Relaxed) != RUNG {
                if spins > 0 {
                    spins -= 1;
                    core::hint::spin_loop();
                } else {
                    self.bed.sleep();
                }
            }
        }
        // A swap, not a store, so that a ring just before it is acquired and not lost.
        self.state.swap(AWAKE, Ordering::Acquire);
    }
}
