//! What gameplay marks on a clip beside plain events: ranges, payloads and sections.
//!
//! Each table is sorted by clip, so a pack that has none of them pays nothing.

use bytemuck::{Pod, Zeroable};

use super::{Event, Motion};
use crate::clip::ClipSections;
use crate::container::Sections;
use crate::error::{PackError, require};
use crate::section::{NONE, Span, sections};

/// The most events and ranges of a clip that has payloads, and the most sections. 16 bits index them.
pub const MAX_CLIP_MARKS: usize = 65_535;

/// An event that lasts, such as a hit box.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct EventRange {
    /// In seconds. The range includes it.
    pub start: f64,
    /// Later than that, and no later than the clip's end. The range stops just before it.
    pub end: f64,
    /// As [`Event::name`].
    pub name: u32,
    #[doc(hidden)]
    pub clip: u16,
    /// As [`Event::priority`].
    pub priority: u8,
    #[doc(hidden)]
    pub reserved: u8,
}

/// What an event or a range carries for the game.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Payload<'a> {
    /// Those that the rig file leaves out are 0.
    pub values: [f32; 4],
    /// It may be empty.
    pub text: &'a str,
}

/// One [`Payload`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct PayloadRecord {
    /// Finite.
    pub values: [f32; 4],
    /// In the names.
    pub text: Span,
    /// The clip's index.
    pub clip: u16,
    /// What carries it, counting the clip's events and then its ranges.
    pub item: u16,
}

/// A named part of a clip. A slot can loop it, or jump to it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Section<'a> {
    /// Unique in its clip.
    pub name: &'a str,
    /// In seconds. It lasts until the next section starts.
    pub start: f64,
    /// The section that a slot plays after it. With none, the clip ends there.
    pub next: Option<usize>,
}

/// One [`Section`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SectionRecord {
    /// Ascending within the clip.
    pub start: f64,
    /// In the names.
    pub name: Span,
    /// The clip's index.
    pub clip: u32,
    /// Among the clip's sections, or [`NONE`].
    pub next: u32,
}

sections!(required: true; EventRange b"EVRG", PayloadRecord b"EVPL", SectionRecord b"CSEC");

#[derive(Clone, Copy)]
pub(crate) struct GameplaySections<'a> {
    pub(crate) ranges: &'a [EventRange],
    pub(crate) payloads: &'a [PayloadRecord],
    sections: &'a [SectionRecord],
}

impl<'a> GameplaySections<'a> {
    pub(super) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self { ranges: sections.read()?, payloads: sections.read()?, sections: sections.read()? })
    }

    pub(super) fn check(&self, clips: &ClipSections) -> Result<(), PackError> {
        let duration = |clip: usize| clips.get(clip).map_or(-1.0, |clip| clip.duration());
        let in_order = self.ranges.is_sorted_by_key(|range| (range.clip, range.start));
        require::<EventRange>(in_order, 0, "they are out of order")?;
        for (index, range) in self.ranges.iter().enumerate() {
            let fits =
                0.0 <= range.start && range.start < range.end && range.end <= duration(range.clip.into());
            let is_named = (range.name as usize) < clips.motions.event_names.len();
            require::<EventRange>(fits && is_named, index, "it lies outside its clip, or has no name")?;
        }
        let in_order = self.payloads.is_sorted_by_key(|payload| (payload.clip, payload.item));
        require::<PayloadRecord>(in_order, 0, "they are out of order")?;
        for (index, payload) in self.payloads.iter().enumerate() {
            clips.base.names.check::<PayloadRecord>(payload.text, index)?;
            require::<PayloadRecord>(
                payload.values.iter().all(|it| it.is_finite()),
                index,
                "it isn't finite",
            )?;
        }
        let in_order = self.sections.is_sorted_by(|a, b| (a.clip, a.start) < (b.clip, b.start));
        require::<SectionRecord>(in_order, 0, "they are out of order")?;
        for (index, section) in self.sections.iter().enumerate() {
            clips.base.names.check::<SectionRecord>(section.name, index)?;
            let count = of_clip(self.sections, section.clip as usize, |it| it.clip as usize).len();
            let fits =
                (0.0..=duration(section.clip as usize)).contains(&section.start) && count <= MAX_CLIP_MARKS;
            let leads_on = section.next == NONE || (section.next as usize) < count;
            require::<SectionRecord>(fits && leads_on, index, "it or its successor lies outside its clip")?;
        }
        Ok(())
    }
}

#[inline]
fn of_clip<T>(table: &[T], clip: usize, clip_of: fn(&T) -> usize) -> &[T] {
    let (start, end) =
        (table.partition_point(|it| clip_of(it) < clip), table.partition_point(|it| clip_of(it) <= clip));
    table.get(start..end).unwrap_or_default()
}

impl<'a> Motion<'a> {
    /// The ranges, by their starts.
    #[inline]
    pub fn ranges(&self) -> &'a [EventRange] {
        of_clip(self.tables().gameplay.ranges, self.clip.index(), |range| range.clip.into())
    }

    /// What an event or a range carries. `item` counts the [`events`](Self::events), and then the ranges.
    pub fn payload(&self, item: usize) -> Payload<'a> {
        let payloads = of_clip(self.tables().gameplay.payloads, self.clip.index(), |it| it.clip.into());
        let found =
            payloads.binary_search_by_key(&item, |payload| payload.item.into()).map(|index| &payloads[index]);
        found.map_or(Payload::default(), |it| Payload {
            values: it.values,
            text: self.clip.all.base.names.get(it.text),
        })
    }

    /// The index of one of its own events.
    #[doc(hidden)]
    pub fn index_of(&self, event: &Event) -> usize {
        core::ptr::from_ref(event).addr().wrapping_sub(self.events().as_ptr().addr()) / size_of::<Event>()
    }

    /// The sections, by time.
    pub fn sections(&self) -> impl ExactSizeIterator<Item = Section<'a>> + use<'a> {
        let names = self.clip.all.base.names;
        self.section_records().iter().map(move |record| Section {
            name: names.get(record.name),
            start: record.start,
            next: (record.next != NONE).then_some(record.next as usize),
        })
    }

    /// The index of the section with this name.
    pub fn find_section(&self, name: &str) -> Option<usize> {
        self.sections().position(|section| section.name == name)
    }

    #[doc(hidden)]
    #[inline]
    pub fn section_records(&self) -> &'a [SectionRecord] {
        of_clip(self.tables().gameplay.sections, self.clip.index(), |section| section.clip as usize)
    }
}
