//! When each foot is on the ground.

use bytemuck::{Pod, Zeroable};

use super::Motion;
use crate::clip::gallop::partition_near;
use crate::error::{PackError, require};
use crate::section::{Record, Tag};

/// A time during which one foot is planted.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Contact {
    /// In seconds, from 0 to the clip's duration.
    pub start: f64,
    /// No earlier than `start`. In a loop it may pass the duration, and so end in the next cycle.
    pub end: f64,
    /// The foot.
    pub joint: u32,
    reserved: u32,
}

impl Contact {
    #[doc(hidden)]
    pub fn new(joint: u32, start: f64, end: f64) -> Self {
        Self { start, end, joint, reserved: 0 }
    }

    /// How many of one foot's `contacts` have begun by `time`.
    #[doc(hidden)]
    #[inline]
    pub fn begun(contacts: &[Self], time: f64, duration: f64) -> usize {
        partition_near(contacts, time / duration, |contact| contact.start <= time)
    }

    /// Whether one foot's `contacts` cover `time`, by which this many of them have `begun`.
    #[doc(hidden)]
    #[inline]
    pub fn covers(contacts: &[Self], begun: usize, time: f64, duration: f64) -> bool {
        contacts.get(begun.wrapping_sub(1)).is_some_and(|contact| time <= contact.end)
            || contacts.last().is_some_and(|last| last.end > duration && time + duration <= last.end)
    }
}

impl Record for Contact {
    const TAG: Tag = Tag(*b"FOOT");
}

impl<'a> Motion<'a> {
    /// The contacts of all feet, by joint and then by time. Those of one foot don't overlap.
    #[inline]
    pub fn contacts(&self) -> &'a [Contact] {
        self.record.contacts.of(self.tables().contacts)
    }

    /// The contacts of one foot, by time.
    #[inline]
    pub fn contacts_of(&self, joint: usize) -> &'a [Contact] {
        let all = self.contacts();
        let (Some(first), Some(last)) = (all.first(), all.last()) else { return all };
        let first_from = |joint: usize| match joint {
            _ if joint <= first.joint as usize => 0,
            _ if joint > last.joint as usize => all.len(),
            _ => partition_near(all, 0.5, |contact| (contact.joint as usize) < joint),
        };
        all.get(first_from(joint)..first_from(joint.saturating_add(1))).unwrap_or_default()
    }

    /// Whether `joint` is on the ground at `time`, which is within the clip.
    #[inline]
    pub fn is_planted(&self, joint: usize, time: f64) -> bool {
        let contacts = self.contacts_of(joint);
        let begun = Contact::begun(contacts, time, self.clip.duration());
        Contact::covers(contacts, begun, time, self.clip.duration())
    }

    pub(super) fn check_contacts(&self) -> Result<(), PackError> {
        let (duration, joints) = (self.clip.duration(), self.clip.skeleton().joint_count());
        let mut earliest = (0, 0.0);
        for (index, contact) in self.record.contacts.range().zip(self.contacts()) {
            let holds = |holds: bool, cause: &'static str| require::<Contact>(holds, index, cause);
            let Contact { start, end, joint, .. } = *contact;
            let latest = if self.clip.is_looping() { start + duration } else { duration };
            holds((joint as usize) < joints, "its joint isn't in the skeleton")?;
            holds(
                (0.0..=duration).contains(&start) && (start..=latest).contains(&end),
                "it is outside its clip",
            )?;
            holds(earliest <= (joint, start), "it is out of order or overlaps the one before")?;
            earliest = (joint, end);
        }
        Ok(())
    }
}
