//! Errors on their way to the caller. Making one allocates nothing.

use core::fmt::{self, Write};

use sinew_runtime::jobs::{JobError, MemoryError};
use sinew_runtime::{Error, PackError};

use crate::error::{SINEW_MESSAGE_SIZE, SinewError, SinewStatus};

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
    pub(crate) fn new(status: SinewStatus, message: &dyn fmt::Display) -> Self {
        let mut bytes = [0; SINEW_MESSAGE_SIZE];
        let _cut_if_long = write!(Rest(&mut bytes[..SINEW_MESSAGE_SIZE - 1]), "{message}");
        Self(SinewError { status, skipped: 0, item: 0, message: bytemuck::cast(bytes) })
    }

    pub(crate) fn message(&self) -> *const core::ffi::c_char {
        self.0.message.as_ptr()
    }

    pub(crate) fn status(&self) -> SinewStatus {
        self.0.status
    }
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
    let mut first: Result = Ok(());
    for (index, item) in items.into_iter().enumerate() {
        match (work(item), &mut first) {
            (Ok(()), _) => {}
            (Err(_), Err(first)) => first.0.skipped = first.0.skipped.saturating_add(1),
            (Err(failure), _) => {
                first = Err(Failure(SinewError { skipped: 1, item: index as u64, ..failure.0 }))
            }
        }
    }
    first
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let status = match error {
            Error::ShortBuffer { .. } | Error::Memory(MemoryError::TooSmall { .. }) => {
                SinewStatus::ErrorShortBuffer
            }
            Error::Misaligned { .. } => SinewStatus::ErrorMisaligned,
            Error::OutOfRange { .. } => SinewStatus::ErrorOutOfRange,
            Error::StaleHandle => SinewStatus::ErrorStaleId,
            Error::Full { .. }
            | Error::Jobs(JobError::TooManyJobs { .. } | JobError::TooManyEdges { .. }) => {
                SinewStatus::ErrorFull
            }
            Error::Memory(_) => SinewStatus::ErrorOutOfMemory,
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

#[cfg(feature = "std")]
impl From<sinew_runtime::MapError> for Failure {
    fn from(error: sinew_runtime::MapError) -> Self {
        let status = match &error {
            sinew_runtime::MapError::Pack(_, error) => pack_status(error),
            _ => SinewStatus::ErrorIo,
        };
        Self::new(status, &error)
    }
}

fn pack_status(error: &PackError) -> SinewStatus {
    match error {
        PackError::Misaligned => SinewStatus::ErrorMisaligned,
        PackError::Newer { .. } => SinewStatus::ErrorUnsupported,
        _ => SinewStatus::ErrorBadPack,
    }
}
