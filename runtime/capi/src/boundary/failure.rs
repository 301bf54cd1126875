//! Errors on their way to the caller. Making one allocates nothing.

use core::fmt::{self, Write};
use core::mem::ManuallyDrop;
use core::num::NonZeroUsize;

use sinew_runtime::jobs::{JobError, MemoryError};
use sinew_runtime::{Error, PackError};

use super::transit::{BLANK, Place};
use crate::error::{SINEW_MESSAGE_SIZE, SinewError, SinewStatus};

/// One word, so that results pass in registers: a status, and above its byte the number of the [`Place`]
/// that holds the rest, plus 1, or 0 if there was none to be had.
pub(crate) struct Failure(NonZeroUsize);

pub(crate) type Result<T = ()> = core::result::Result<T, Failure>;

/// `fail!(ErrorInvalid, "format", ..)` is an `Err` with that status and message.
macro_rules! fail {
    ($status:ident, $($message:tt)*) => {
        Err($crate::boundary::Failure::new($crate::error::SinewStatus::$status, &format_args!($($message)*)))
    };
}
pub(crate) use fail;

impl Failure {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(status: SinewStatus, message: &dyn fmt::Display) -> Self {
        Self::holding(&describe(status, message))
    }

    fn holding(error: &SinewError) -> Self {
        let number = Place::take().map_or(0, |mut place| {
            *place.error() = *error;
            place.into_number() + 1
        });
        Self(NonZeroUsize::new(number << 8 | error.status as usize).unwrap_or(NonZeroUsize::MIN))
    }

    pub(crate) fn status(&self) -> SinewStatus {
        bytemuck::checked::try_cast(u32::from(self.0.get() as u8)).unwrap_or(SinewStatus::ErrorInternal)
    }

    /// Only once.
    fn place(&mut self) -> Option<Place> {
        // SAFETY: `holding` got the number from a place, and both callers are the end of `self`.
        (self.0.get() >> 8).checked_sub(1).map(|number| unsafe { Place::from_number(number) })
    }

    #[inline(never)]
    pub(super) fn into_error(self) -> SinewError {
        let mut failure = ManuallyDrop::new(self);
        match failure.place() {
            Some(mut place) => *place.error(),
            None => {
                describe(failure.status(), &"too many calls failed at once for this one's cause to be kept")
            }
        }
    }
}

impl Drop for Failure {
    #[inline(never)]
    fn drop(&mut self) {
        self.place();
    }
}

pub(crate) fn describe(status: SinewStatus, message: &dyn fmt::Display) -> SinewError {
    let mut error = SinewError { status, ..BLANK };
    let room = bytemuck::cast_slice_mut(&mut error.message[..SINEW_MESSAGE_SIZE - 1]);
    let _cut_if_long = write!(Rest(room), "{message}");
    error
}

/// The unwritten part of a message.
struct Rest<'a>(&'a mut [u8]);

impl Write for Rest<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(self.0.len());
        let (written, rest) = core::mem::take(&mut self.0).split_at_mut(fits);
        written.copy_from_slice(&text.as_bytes()[..fits]);
        self.0 = rest;
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

/// Does every item that can be done, so that one stale id doesn't stop a crowd, and reports the first that can't.
#[inline]
pub(crate) fn each<T>(items: impl IntoIterator<Item = T>, mut work: impl FnMut(T) -> Result) -> Result {
    let mut skipped = Skipped(None);
    for (index, item) in items.into_iter().enumerate() {
        if let Err(failure) = work(item) {
            skipped.add(index, failure);
        }
    }
    skipped.result()
}

/// The first failure of a call over arrays, which counts the others.
struct Skipped(Option<SinewError>);

impl Skipped {
    #[cold]
    #[inline(never)]
    fn add(&mut self, index: usize, failure: Failure) {
        let first = self.0.get_or_insert_with(|| SinewError {
            skipped: 0,
            item: index as u64,
            ..failure.into_error()
        });
        first.skipped = first.skipped.saturating_add(1);
    }

    #[inline(never)]
    fn result(&self) -> Result {
        self.0.as_ref().map_or(Ok(()), |first| Err(Failure::holding(first)))
    }
}

impl From<Error> for Failure {
    #[cold]
    #[inline(never)]
    fn from(error: Error) -> Self {
        let status = match error {
            Error::ShortBuffer { .. } | Error::Memory(MemoryError::TooSmall { .. }) => {
                SinewStatus::ErrorShortBuffer
            }
            Error::Misaligned { .. } => SinewStatus::ErrorMisaligned,
            Error::OutOfRange { .. } => SinewStatus::ErrorOutOfRange,
            Error::StaleId => SinewStatus::ErrorStaleId,
            Error::Full { .. }
            | Error::Jobs(JobError::TooManyJobs { .. } | JobError::TooManyEdges { .. }) => {
                SinewStatus::ErrorFull
            }
            Error::Memory(_) => SinewStatus::ErrorOutOfMemory,
            Error::Internal(_) => SinewStatus::ErrorInternal,
            _ => SinewStatus::ErrorInvalid,
        };
        Self::new(status, &error)
    }
}

impl From<PackError> for Failure {
    fn from(error: PackError) -> Self {
        Self::new(pack_status(&error), &error)
    }
}

pub(crate) fn pack_status(error: &PackError) -> SinewStatus {
    match error {
        PackError::Misaligned => SinewStatus::ErrorMisaligned,
        PackError::Newer { .. } => SinewStatus::ErrorUnsupported,
        _ => SinewStatus::ErrorBadPack,
    }
}
