//! The one way in which pointers, sizes, re-entry, panics and the floating-point mode are dealt with.

mod block;
mod failure;
mod gate;
mod list;
mod pointers;
mod rows;
mod tagged;

pub(crate) use block::{BLOCK_ALIGNMENT, Block, destroy};
#[cfg(any(feature = "std", feature = "libc"))]
pub(crate) use failure::pack_status;
pub(crate) use failure::{Failure, Result, describe, each, fail};
pub(crate) use gate::{Exclusive, Gate, Shared};
pub(crate) use list::with_list;
pub(crate) use pointers::{Handle, Out, OutList, choice, handle, item, items, items_mut, optional, text};
pub(crate) use rows::{Header, Rows};
use sinew_lanes::FloatMode;
pub(crate) use tagged::{Tagged, TaggedList};

use crate::error::{SinewError, SinewStatus};
use crate::host::{SinewHost, SinewLogLevel};

/// Proves that a struct of the header lies like the runtime's, so that arrays of it pass without a copy.
macro_rules! same_layout {
    ($ours:ty, $theirs:ty: $($field:ident),*) => {
        const _: () = {
            assert!(size_of::<$ours>() == size_of::<$theirs>() && align_of::<$ours>() == align_of::<$theirs>());
            $(assert!(core::mem::offset_of!($ours, $field) == core::mem::offset_of!($theirs, $field));)*
        };
    };
}
pub(crate) use same_layout;

/// Runs the body of an exported function that has no object to take a log hook from.
#[inline(always)]
pub(crate) unsafe fn call(error: *mut SinewError, body: impl FnOnce() -> Result) -> SinewStatus {
    call_logged(error, |_| body())
}

/// Runs the body of an exported function. The body stores the hooks as soon as it has found them.
#[inline(always)]
pub(crate) unsafe fn call_logged(
    error: *mut SinewError,
    body: impl FnOnce(&mut SinewHost) -> Result,
) -> SinewStatus {
    let mut host = SinewHost::default();
    match FloatMode::STANDARD.run(|| catching(|| body(&mut host))) {
        Ok(()) => SinewStatus::Ok,
        Err(failure) => report(failure, error, &host),
    }
}

#[cold]
#[inline(never)]
unsafe fn report(Failure(failure): Failure, error: *mut SinewError, host: &SinewHost) -> SinewStatus {
    if !error.is_null() {
        // SAFETY: the caller's pointer is valid if it isn't null.
        unsafe { error.write_unaligned(failure) };
    }
    host.log(SinewLogLevel::Error, failure.message.as_ptr());
    failure.status
}

/// Without `std` there is no unwinding to catch: the library's panic handler aborts.
#[cfg(not(feature = "std"))]
#[inline(always)]
pub(crate) fn catching(body: impl FnOnce() -> Result) -> Result {
    body()
}

#[cfg(feature = "std")]
#[inline]
pub(crate) fn catching(body: impl FnOnce() -> Result) -> Result {
    std::panic::catch_unwind(core::panic::AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<alloc::string::String>().map(|text| text.as_str());
        let cause = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause given");
        fail!(ErrorInternal, "a bug in Sinew: {cause}")
    })
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use core::ffi::CStr;
    use core::mem::MaybeUninit;

    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_long_message_is_cut_between_characters() {
        let mut error = MaybeUninit::<SinewError>::uninit();
        // SAFETY: the pointer is valid, and a failure writes a message that ends in NUL.
        let (status, message) = unsafe {
            let status = call(error.as_mut_ptr(), || panic!("x{}", "é".repeat(400)));
            (status, CStr::from_ptr(error.assume_init_ref().message.as_ptr()))
        };
        assert_eq!(status, SinewStatus::ErrorInternal);
        assert!(message.to_str().unwrap().starts_with("a bug in Sinew: xéé"));
    }
}
