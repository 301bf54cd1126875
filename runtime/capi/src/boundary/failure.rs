//! Errors on their way to the caller. Making one allocates nothing.

use core::fmt::{self, Write};

use sinew_runtime::jobs::{JobError, MemoryError};
use sinew_runtime::{Error, PackError};

use crate::error::{SINEW_MESSAGE_SIZE, SinewError, SinewStatus};

/// It holds its message, which can be kept neither on the heap nor in a thread-local.
pub(crate) struct Failure(pub(super) SinewError);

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
        Self(describe(status, message))
    }

    pub(crate) fn status(&self) -> SinewStatus {
        self.0.status
    }
}

pub(crate) fn describe(status: SinewStatus, message: &dyn fmt::Display) -> SinewError {
    let mut error = SinewError { status, skipped: 0, item: 0, message: [0; SINEW_MESSAGE_SIZE] };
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
        let first = self.0.get_or_insert(SinewError { skipped: 0, item: index as u64, ..failure.0 });
        first.skipped = first.skipped.saturating_add(1);
    }

    #[inline(never)]
    fn result(&self) -> Result {
        self.0.as_ref().map_or(Ok(()), |first| Err(Failure(*first)))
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
            Error::StaleId | Error::StaleClip => SinewStatus::ErrorStaleId,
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
