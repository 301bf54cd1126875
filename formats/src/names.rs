//! The text that other records point into.

use bytemuck::{Pod, Zeroable};

use crate::container::Sections;
use crate::error::{PackError, corrupt, require};
use crate::section::{Record, Span, Tag};

/// One byte of the UTF-8 text that holds every name, with no separators.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct NameByte(pub u8);

impl Record for NameByte {
    const TAG: Tag = Tag(*b"NAME");
}

#[derive(Clone, Copy)]
pub(crate) struct Names<'a>(&'a str);

impl<'a> Names<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        core::str::from_utf8(bytemuck::cast_slice(sections.read::<NameByte>()?))
            .map(Self)
            .map_err(|error| corrupt::<NameByte>(error.valid_up_to(), "the names aren't UTF-8"))
    }

    pub(crate) fn get(self, name: Span) -> &'a str {
        self.0.get(name.range()).unwrap_or_default()
    }

    pub(crate) fn has(self, name: Span) -> bool {
        self.0.get(name.range()).is_some()
    }

    /// Checks the name of record `index` of `T`'s section.
    pub(crate) fn check<T: Record>(self, name: Span, index: usize) -> Result<(), PackError> {
        require::<T>(self.has(name), index, "its name lies outside the names")
    }
}
