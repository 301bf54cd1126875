//! Sections, which are each an array of one kind of record, and the spans that point into them.

use core::fmt;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

/// A pack's address, and every section's offset, is a multiple of this: a cache line.
pub const ALIGNMENT: usize = 64;

/// An index that points to nothing.
pub const NONE: u32 = u32::MAX;

/// Four ASCII characters that name a kind of section.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tag(pub [u8; 4]);

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.escape_ascii().fmt(f)
    }
}

impl fmt::Debug for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The element of one kind of section. A section that is absent is an empty array.
pub trait Record: Pod {
    /// Names the section.
    const TAG: Tag;
    /// Raised whenever the record's layout or meaning changes. The record of each earlier version stays, under the
    /// same tag, and is read too: packs are used in place, so their views convert what they find.
    const VERSION: u16 = 1;
    /// Whether a reader that doesn't know the tag must refuse the pack, since it would play it wrongly.
    const REQUIRED: bool = true;
}

/// Gives each record its tag.
macro_rules! sections {
    (required: $required:literal; $($record:ident $tag:literal),*) => {$(
        impl $crate::section::Record for $record {
            const TAG: $crate::section::Tag = $crate::section::Tag(*$tag);
            const REQUIRED: bool = $required;
        }
    )*};
}
pub(crate) use sections;

/// A run of records in a section.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    /// The first record's index.
    pub start: u32,
    /// How many records.
    pub len: u32,
}

impl Span {
    /// The indices that it covers.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start as usize).saturating_add(self.len as usize)
    }

    /// Its records, or none if it doesn't fit `table`, which validation rules out.
    #[inline]
    pub fn of<T>(self, table: &[T]) -> &[T] {
        table.get(self.range()).unwrap_or_default()
    }

    pub(crate) fn fits<T>(self, table: &[T]) -> bool {
        self.range().end <= table.len()
    }
}
