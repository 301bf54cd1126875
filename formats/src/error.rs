//! Why bytes aren't a usable pack.

use core::fmt;

use crate::section::{ALIGNMENT, Record, Tag};

/// Why bytes aren't a usable pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PackError {
    /// The bytes don't start as a pack does.
    NotAPack,
    /// The bytes don't start on a multiple of [`ALIGNMENT`].
    Misaligned,
    /// The bytes end early.
    Truncated {
        /// The bytes that the pack should have.
        needed: u64,
        /// The bytes that it has.
        given: u64,
    },
    /// A later release wrote the pack, or one section of it, in a way that this one can't read.
    Newer {
        /// The section, or `None` for the container.
        section: Option<Tag>,
        /// The version found.
        version: u32,
    },
    /// An offset, count or index is wrong.
    Corrupt {
        /// The section that holds it.
        section: Tag,
        /// The record in that section.
        record: usize,
        /// What is wrong.
        cause: &'static str,
    },
    /// The content isn't what was written.
    HashMismatch {
        /// The hash in the header.
        stored: u64,
        /// The hash of the content.
        computed: u64,
    },
}

/// Fails with `cause`, at record `index` of `T`'s section, unless `holds`.
pub(crate) fn require<T: Record>(holds: bool, index: usize, cause: &'static str) -> Result<(), PackError> {
    if holds { Ok(()) } else { Err(corrupt::<T>(index, cause)) }
}

pub(crate) fn corrupt<T: Record>(record: usize, cause: &'static str) -> PackError {
    PackError::Corrupt { section: T::TAG, record, cause }
}

impl fmt::Display for PackError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAPack => f.write_str("not a Sinew pack; `sinew bake` makes one from a source file"),
            Self::Misaligned => write!(f, "the pack's address isn't a multiple of {ALIGNMENT}"),
            Self::Truncated { needed, given } => {
                write!(f, "the pack is cut short: {given} of {needed} bytes")
            }
            Self::Newer { section: Some(tag), version } => {
                write!(f, "section {tag} version {version} needs a newer release of Sinew")
            }
            Self::Newer { section: None, version } => {
                write!(f, "pack version {version} needs a newer release of Sinew")
            }
            Self::Corrupt { section, record, cause } => {
                write!(f, "corrupt pack: section {section}, record {record}: {cause}")
            }
            Self::HashMismatch { stored, computed } => {
                write!(
                    f,
                    "corrupt pack: its content hashes to {computed:016x}, but {stored:016x} was written"
                )
            }
        }
    }
}

impl core::error::Error for PackError {}
