//! Laying records out as a pack.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use bytemuck::Zeroable;

use crate::buffer::PackBuffer;
use crate::container::{CONTAINER_VERSION, Header, MAGIC, SectionEntry, content_hash};
use crate::error::{PackError, corrupt};
use crate::names::NameByte;
use crate::pack::Pack;
use crate::section::{ALIGNMENT, Record, Span, Tag};

/// Collects records into their sections. The same calls give the same bytes.
#[derive(Default)]
pub struct PackWriter {
    sections: BTreeMap<Tag, (SectionEntry, Vec<u8>)>,
    overflow: Option<PackError>,
}

impl PackWriter {
    /// Appends `records` to their section, and tells where they lie in it.
    pub fn push<T: Record>(&mut self, records: &[T]) -> Span {
        if records.is_empty() {
            return Span::default();
        }
        let entry = SectionEntry {
            tag: T::TAG,
            version: T::VERSION,
            required: T::REQUIRED.into(),
            ..Zeroable::zeroed()
        };
        let (_, bytes) = self.sections.entry(T::TAG).or_insert((entry, Vec::new()));
        let start = bytes.len() / size_of::<T>();
        if u32::try_from(start + records.len()).is_err() {
            self.overflow = Some(corrupt::<T>(start, "a section can't hold 2^32 records"));
            return Span::default();
        }
        bytes.extend_from_slice(bytemuck::cast_slice(records));
        Span { start: start as u32, len: records.len() as u32 }
    }

    /// Appends a name.
    pub fn push_name(&mut self, name: &str) -> Span {
        self.push::<NameByte>(bytemuck::cast_slice(name.as_bytes()))
    }

    /// The finished pack, which has been checked as [`Pack::open`] checks it.
    /// # Errors
    /// If a section is too large, or the records don't make a valid pack.
    pub fn finish(mut self) -> Result<PackBuffer, PackError> {
        self.overflow.map_or(Ok(()), Err)?;
        let mut size = size_of::<Header>() + self.sections.len() * size_of::<SectionEntry>();
        for (entry, bytes) in self.sections.values_mut() {
            let offset = size.next_multiple_of(ALIGNMENT);
            (entry.offset, entry.size) = (offset as u64, bytes.len() as u64);
            size = offset + bytes.len();
        }

        let mut pack = PackBuffer::zeroed(size);
        let mut place = |offset: usize, bytes: &[u8]| pack[offset..][..bytes.len()].copy_from_slice(bytes);
        for (index, (entry, bytes)) in self.sections.values().enumerate() {
            place(size_of::<Header>() + index * size_of::<SectionEntry>(), bytemuck::bytes_of(entry));
            place(entry.offset as usize, bytes);
        }
        let header = Header {
            magic: MAGIC,
            version: CONTAINER_VERSION,
            section_count: self.sections.len() as u32,
            size: size as u64,
            hash: content_hash(&pack),
        };
        pack[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        Pack::open(&pack)?;
        Ok(pack)
    }
}
