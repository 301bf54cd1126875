//! The threads of the pool, from `std`.

use alloc::format;

use super::PoolError;
use super::sync::thread;

/// Whom a [`Bed`] wakes.
pub(super) type Sleeper = thread::Thread;

pub(super) fn current() -> Sleeper {
    thread::current()
}

/// Where one thread sleeps. A wake that comes first ends the next sleep, and a sleep may end for no reason.
#[derive(Default)]
pub(super) struct Bed(());

impl Bed {
    pub(super) fn sleep(&self) {
        thread::park();
    }

    /// This makes no system call unless `sleeper` sleeps.
    pub(super) fn wake(&self, sleeper: &Sleeper) {
        sleeper.unpark();
    }
}

pub(super) struct Thread(thread::JoinHandle<()>);

impl Thread {
    pub(super) fn spawn(worker: usize, body: impl FnOnce() + Send + 'static) -> Result<Self, PoolError> {
        let spawned = thread::Builder::new().name(format!("sinew-{worker}")).spawn(body);
        spawned.map(Self).map_err(|cause| PoolError::Refused { code: cause.raw_os_error().unwrap_or(0) })
    }

    pub(super) fn sleeper(&self) -> &Sleeper {
        self.0.thread()
    }

    pub(super) fn join(self) {
        let _never_panics = self.0.join();
    }
}
