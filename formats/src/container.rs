//! The container: a header, a table of sections, and the sections.

use bytemuck::{Pod, Zeroable};

use crate::error::PackError;
use crate::section::{ALIGNMENT, Record, Tag};

const MAX_SECTIONS: usize = 512;

pub(crate) const MAGIC: [u8; 8] = *b"SINEWPAK";
pub(crate) const CONTAINER_VERSION: u32 = 1;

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

/// The section table of a pack that is being opened.
pub(crate) struct Sections<'a> {
    pub(crate) header: &'a Header,
    pub(crate) bytes: &'a [u8],
    pub(crate) entries: &'a [SectionEntry],
    /// For each entry.
    uses: [Use; MAX_SECTIONS],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Unknown,
    /// Its tag has been asked for, but so far only in other versions.
    OtherVersion,
    Read,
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
        if !(1..=CONTAINER_VERSION).contains(&header.version) {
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
        Ok(Self { header, bytes, entries, uses: [Use::Unknown; MAX_SECTIONS] })
    }

    /// The records of `T`'s section. There are none if the pack lacks it, or has it in another version.
    /// Ask for a section's newest version first, so that a pack from a later release is refused as that.
    pub(crate) fn read<T: Record>(&mut self) -> Result<&'a [T], PackError> {
        let Ok(index) = self.entries.binary_search_by_key(&T::TAG, |entry| entry.tag) else { return Ok(&[]) };
        let (entry, used) = (&self.entries[index], &mut self.uses[index]);
        if entry.version > T::VERSION && *used != Use::Read {
            return Err(entry.too_new());
        }
        if entry.version != T::VERSION {
            *used = if *used == Use::Read { Use::Read } else { Use::OtherVersion };
            return Ok(&[]);
        }
        *used = Use::Read;
        bytemuck::try_cast_slice(&self.bytes[entry.offset as usize..][..entry.size as usize])
            .map_err(|_| in_table(index, "the section's size isn't a whole number of records"))
    }

    /// Fails if a section was left unread that is required, or that is known in other versions.
    pub(crate) fn refuse_unread(&self) -> Result<(), PackError> {
        let is_refused = |entry: &SectionEntry, used: Use| match used {
            Use::Unknown => entry.required != 0,
            Use::OtherVersion => true,
            Use::Read => false,
        };
        let refused = self.entries.iter().zip(self.uses).find(|&(entry, used)| is_refused(entry, used));
        refused.map_or(Ok(()), |(entry, _)| Err(entry.too_new()))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PackBuffer;

    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(transparent)]
    struct Height<const VERSION: u16>(u32);

    impl<const VERSION: u16> Record for Height<VERSION> {
        const TAG: Tag = Tag(*b"test");
        const VERSION: u16 = VERSION;
        const REQUIRED: bool = false;
    }

    /// What a release that knows versions 2 and 3 makes of a pack that has `version`.
    fn read(version: u16) -> Result<[Option<u32>; 2], PackError> {
        let header = Header { magic: MAGIC, version: 1, section_count: 1, size: 68, hash: 0 };
        let entry = SectionEntry { tag: Height::<1>::TAG, version, required: 0, offset: 64, size: 4 };
        let pieces: [&[u8]; 4] =
            [bytemuck::bytes_of(&header), bytemuck::bytes_of(&entry), &[0; 8], &[7, 0, 0, 0]];
        let bytes = PackBuffer::from(&pieces.concat()[..]);
        let mut sections = Sections::parse(&bytes)?;
        let (newest, earlier) = (sections.read::<Height<3>>()?, sections.read::<Height<2>>()?);
        sections.refuse_unread()?;
        Ok([earlier.first().map(|it| it.0), newest.first().map(|it| it.0)])
    }

    #[test]
    fn a_section_opens_in_each_version_that_has_a_record_and_in_no_other() {
        assert_eq!([read(2), read(3)], [Ok([Some(7), None]), Ok([None, Some(7)])]);
        for version in [1, 4] {
            assert_eq!(
                read(version),
                Err(PackError::Newer { section: Some(Height::<1>::TAG), version: version.into() })
            );
        }
    }
}
