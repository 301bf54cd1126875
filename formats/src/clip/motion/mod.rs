//! What a clip holds beside its poses: root motion, events, sync markers and foot contacts.

mod contact;
mod event;
mod gameplay;
mod root;

use bytemuck::{Pod, Zeroable};
pub use contact::Contact;
pub use event::{Event, EventName};
use gameplay::GameplaySections;
pub use gameplay::{EventRange, MAX_CLIP_MARKS, Payload, PayloadRecord, Section, SectionRecord};
pub use root::{RootTransform, RootValue};

use crate::clip::{Clip, ClipSections};
use crate::container::Sections;
use crate::error::{PackError, require};
use crate::section::{Record, Span, Tag};

/// The motion data of one clip. Records are sorted by clip, and a clip without any has none.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct MotionRecord {
    /// The clip's index.
    pub clip: u32,
    /// The mean velocity, which is the root motion of a clip without root keys.
    pub travel_velocity: [f32; 3],
    /// From the lowest, a bit for each of x, y, z and yaw that the root keys hold. The others are 0.
    pub root_channels: u32,
    /// 0, or at least 2.
    pub root_keys: u32,
    /// [`RootValue`]s, key after key.
    pub root_values: Span,
    /// One frame time per root key, or empty for keys spread evenly over the clip.
    pub root_times: Span,
    /// [`Event`]s.
    pub events: Span,
    /// [`Event`]s too.
    pub markers: Span,
    /// [`Contact`]s.
    pub contacts: Span,
}

impl Record for MotionRecord {
    const TAG: Tag = Tag(*b"MOTN");
}

static NO_MOTION: MotionRecord = MotionRecord {
    clip: 0,
    travel_velocity: [0.0; 3],
    root_channels: 0,
    root_keys: 0,
    root_values: EMPTY,
    root_times: EMPTY,
    events: EMPTY,
    markers: EMPTY,
    contacts: EMPTY,
};
const EMPTY: Span = Span { start: 0, len: 0 };

#[derive(Clone, Copy)]
pub(crate) struct MotionSections<'a> {
    records: &'a [MotionRecord],
    root_values: &'a [RootValue],
    events: &'a [Event],
    pub(crate) event_names: &'a [EventName],
    contacts: &'a [Contact],
    pub(crate) gameplay: GameplaySections<'a>,
}

impl<'a> MotionSections<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self {
            records: sections.read()?,
            root_values: sections.read()?,
            events: sections.read()?,
            event_names: sections.read()?,
            contacts: sections.read()?,
            gameplay: GameplaySections::read(sections)?,
        })
    }

    pub(crate) fn check(&self, clips: &ClipSections) -> Result<(), PackError> {
        let mut names = self.event_names.iter().enumerate();
        names.try_for_each(|(index, name)| clips.base.names.check::<EventName>(name.0, index))?;
        // Clips share no events or contacts, which keeps the time to check them linear.
        let (mut events, mut contacts) = (0_u64, 0_u64);
        for (index, record) in self.records.iter().enumerate() {
            let holds = |holds: bool, cause: &'static str| require::<MotionRecord>(holds, index, cause);
            holds(index == 0 || self.records[index - 1].clip < record.clip, "the clips are out of order")?;
            let Some(clip) = clips.get(record.clip as usize) else {
                return holds(false, "its clip isn't in the pack");
            };
            events += u64::from(record.events.len) + u64::from(record.markers.len);
            contacts += u64::from(record.contacts.len);
            let fits = record.events.fits(self.events) && record.markers.fits(self.events);
            holds(fits && events <= self.events.len() as u64, "its events aren't in the pack")?;
            let fits = record.contacts.fits(self.contacts) && contacts <= self.contacts.len() as u64;
            holds(fits, "its contacts aren't in the pack")?;
            let motion = Motion { clip, record };
            motion.check_root(index)?;
            motion.check_events(record.events)?;
            motion.check_events(record.markers)?;
            motion.check_contacts()?;
        }
        self.gameplay.check(clips)
    }
}

/// How a clip moves its character, and what happens when. All of it is read without sampling a pose.
#[derive(Clone, Copy)]
pub struct Motion<'a> {
    clip: Clip<'a>,
    record: &'a MotionRecord,
}

impl<'a> Clip<'a> {
    /// Its root motion, events, sync markers and foot contacts, any of which may be empty.
    #[inline]
    pub fn motion(&self) -> Motion<'a> {
        let (records, index) = (self.all.motions.records, self.index());
        // Where every clip has a record there is no need to search.
        let record = records.get(index).filter(|record| record.clip as usize == index).or_else(|| {
            records.get(records.binary_search_by_key(&index, |record| record.clip as usize).ok()?)
        });
        Motion { clip: *self, record: record.unwrap_or(&NO_MOTION) }
    }
}

impl<'a> Motion<'a> {
    #[inline]
    fn tables(&self) -> &'a MotionSections<'a> {
        &self.clip.all.motions
    }
}
