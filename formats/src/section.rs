//! The container: a header, a table of sections, and sections that are each an array of one record.

use core::fmt;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::error::PackError;

/// A pack's address, and every section's offset, is a multiple of this: a cache line.
pub const ALIGNMENT: usize = 64;

/// An index that points to nothing.
pub const NONE: u32 = u32::MAX;

const MAX_SECTIONS: usize = 512;

pub(crate) const MAGIC: [u8; 8] = *b"SINEWPAK";
pub(crate) const CONTAINER_VERSION: u32 = 1;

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
    /// Raised whenever the record's layout or meaning changes.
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

/// The first bytes of a pack. The section table follows.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// `SINEWPAK`.
    pub magic: [u8; 8],
    /// Of the header and the section table.
    pub version: u32,
    /// Entries in the section table.
    pub section_count: u32,
    /// Of the whole pack, in bytes.
    pub size: u64,
    /// XXH3-64 of everything after the header.
    pub hash: u64,
}

/// Where one section lies. Entries are sorted by tag.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SectionEntry {
    /// [`Record::TAG`].
    pub tag: Tag,
    /// [`Record::VERSION`].
    pub version: u16,
    /// [`Record::REQUIRED`], as 0 or 1.
    pub required: u16,
    /// From the start of the pack.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
}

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

/// The section table of a pack that is being opened.
pub(crate) struct Sections<'a> {
    pub(crate) header: &'a Header,
    pub(crate) bytes: &'a [u8],
    pub(crate) entries: &'a [SectionEntry],
    /// A bit for each entry that has been asked for.
    read: [u64; MAX_SECTIONS / 64],
}

impl<'a> Sections<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, PackError> {
        if bytes.iter().zip(MAGIC).any(|(&found, expected)| found != expected) {
            return Err(PackError::NotAPack);
        }
        let header_bytes = prefix(bytes, size_of::<Header>() as u64)?;
        if !bytes.as_ptr().addr().is_multiple_of(ALIGNMENT) {
            return Err(PackError::Misaligned);
        }
        let header: &Header = bytemuck::from_bytes(header_bytes);
        if header.version != CONTAINER_VERSION {
            return Err(PackError::Newer { section: None, version: header.version });
        }
        let bytes = prefix(bytes, header.size)?;
        let table_size = u64::from(header.section_count) * size_of::<SectionEntry>() as u64;
        let mut end = size_of::<Header>() as u64 + table_size;
        let table = prefix(bytes, end).map_err(|_| in_table(0, "the table is larger than the pack"))?;
        let entries: &[SectionEntry] = bytemuck::cast_slice(&table[size_of::<Header>()..]);

        if entries.len() > MAX_SECTIONS {
            return Err(in_table(MAX_SECTIONS, "there are more than 512 sections"));
        }
        for (index, entry) in entries.iter().enumerate() {
            if index > 0 && entries[index - 1].tag >= entry.tag {
                return Err(in_table(index, "the tags are repeated or out of order"));
            }
            if entry.offset < end || !entry.offset.is_multiple_of(ALIGNMENT as u64) {
                return Err(in_table(index, "the section is misaligned or overlaps the one before"));
            }
            end = entry.offset.saturating_add(entry.size);
            if end > header.size {
                return Err(in_table(index, "the section ends after the pack does"));
            }
        }
        Ok(Self { header, bytes, entries, read: Default::default() })
    }

    /// The records of `T`'s section.
    pub(crate) fn read<T: Record>(&mut self) -> Result<&'a [T], PackError> {
        self.bytes_of(T::TAG, T::VERSION, size_of::<T>())
            .map(|bytes| bytemuck::try_cast_slice(bytes).unwrap_or_default())
    }

    /// Not generic, so that the C library holds it once.
    #[inline(never)]
    fn bytes_of(&mut self, tag: Tag, version: u16, record_size: usize) -> Result<&'a [u8], PackError> {
        let Ok(index) = self.entries.binary_search_by_key(&tag, |entry| entry.tag) else { return Ok(&[]) };
        let entry = &self.entries[index];
        if entry.version != version {
            return Err(entry.too_new());
        }
        if !entry.size.is_multiple_of(record_size as u64) {
            return Err(in_table(index, "the section's size isn't a whole number of records"));
        }
        self.read[index / 64] |= 1 << (index % 64);
        Ok(&self.bytes[entry.offset as usize..][..entry.size as usize])
    }

    /// Fails if a section that must be understood was never asked for.
    pub(crate) fn refuse_unread(&self) -> Result<(), PackError> {
        let was_read = |index: usize| self.read[index / 64] >> (index % 64) & 1 == 1;
        match self.entries.iter().enumerate().find(|&(index, entry)| entry.required != 0 && !was_read(index))
        {
            Some((_, entry)) => Err(entry.too_new()),
            None => Ok(()),
        }
    }
}

impl SectionEntry {
    fn too_new(&self) -> PackError {
        PackError::Newer { section: Some(self.tag), version: self.version.into() }
    }
}

fn prefix(bytes: &[u8], needed: u64) -> Result<&[u8], PackError> {
    let found = usize::try_from(needed).ok().and_then(|needed| bytes.get(..needed));
    found.ok_or(PackError::Truncated { needed, given: bytes.len() as u64 })
}

fn in_table(record: usize, cause: &'static str) -> PackError {
    PackError::Corrupt { section: Tag(*b"HEAD"), record, cause }
}

/// The hash that a header holds, of the pack that it heads.
pub(crate) fn content_hash(pack: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(pack.get(size_of::<Header>()..).unwrap_or_default())
}
