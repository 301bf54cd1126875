//! The most that an import accepts. Each is checked before the memory is allocated.

pub use crate::mesh_check::MAX_MAGNITUDE;
use crate::{Error, Result};

/// Joints in one skeleton.
pub const MAX_JOINTS: usize = 16_384;

/// Morph weights and other curves in one skeleton.
pub const MAX_CURVES: usize = 16_384;

/// Keys in one channel: over nine hours at 120 Hz.
pub const MAX_KEYS: usize = 1 << 22;

/// Seconds in one clip: four hours.
pub const MAX_DURATION: f64 = 14_400.0;

/// Bytes in one file.
pub const MAX_FILE_BYTES: u64 = 1 << 32;

/// Refuses a `count` of `what` that is over `limit`.
pub fn check_count(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        return Err(Error::new(format!("{count} {what} are more than the limit of {limit}")));
    }
    Ok(())
}

/// Refuses a clip that lasts too long.
pub fn check_duration(seconds: f64) -> Result<()> {
    if seconds <= MAX_DURATION {
        return Ok(());
    }
    Err(Error::new(format!("it lasts {seconds} seconds, more than the limit of {MAX_DURATION}")))
}

/// The memory that an import may still take. It grows with the input, so that a small file can't
/// ask for much by sharing, compressing or merely declaring its data.
pub struct Budget {
    bytes_left: usize,
}

impl Budget {
    const BASE_BYTES: usize = 256 << 20;
    const BYTES_PER_INPUT_BYTE: usize = 256;

    /// For an input of this size.
    pub fn new(input_bytes: usize) -> Self {
        let mut budget = Self { bytes_left: Self::BASE_BYTES };
        budget.credit(input_bytes);
        budget
    }

    /// What may still be spent.
    pub fn bytes_left(&self) -> usize {
        self.bytes_left
    }

    /// Allows for more input.
    pub fn credit(&mut self, input_bytes: usize) {
        self.bytes_left =
            self.bytes_left.saturating_add(input_bytes.saturating_mul(Self::BYTES_PER_INPUT_BYTE));
    }

    /// Takes the room for `count` values of `T`.
    pub fn spend<T>(&mut self, count: usize) -> Result<()> {
        self.bytes_left =
            self.bytes_left.checked_sub(count.saturating_mul(size_of::<T>())).ok_or_else(|| {
                Error::new(format!(
                    "the data expands past the limit of {} MiB plus {} times the size of the input",
                    Self::BASE_BYTES >> 20,
                    Self::BYTES_PER_INPUT_BYTE
                ))
            })?;
        Ok(())
    }
}
