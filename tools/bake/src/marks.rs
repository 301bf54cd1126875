//! Checks and writes a clip's ranges, payloads and sections.

use std::collections::HashMap;

use sinew_formats::records::{MAX_CLIP_MARKS, NONE, PayloadRecord, SectionRecord};
use sinew_formats::{EventRange, PackWriter};
use sinew_source::{Clip, Error, Event, NextSection, Result, Section};

/// `index` is the clip's, and `ids` are those of the events' names. Gives the bytes that it added to the pack.
pub(super) fn write(
    clip: &Clip,
    index: u16,
    ids: &HashMap<&str, u32>,
    writer: &mut PackWriter,
) -> Result<usize> {
    // The order in which payloads count them.
    let mut events: Vec<&Event> = clip.motion.events.iter().collect();
    events.sort_by(|a, b| a.end.is_some().cmp(&b.end.is_some()).then(a.time.abs().total_cmp(&b.time.abs())));
    let mut bytes: usize = 0;
    for (item, event) in events.into_iter().enumerate() {
        let name: &str = &event.name;
        if let Some(end) = event.end {
            if !(event.time < end && end <= clip.duration) {
                return Err(Error::new(format!(
                    "the range {name:?} must end after it starts, and within the clip"
                )));
            }
            let (start, priority) = (event.time.abs(), event.priority);
            writer.push(&[EventRange { start, end, name: ids[name], clip: index, priority, reserved: 0 }]);
            bytes += size_of::<EventRange>();
        }
        let has_payload: bool = event.values != [0.0; 4] || !event.text.is_empty();
        if item >= MAX_CLIP_MARKS && (has_payload || event.end.is_some()) {
            return Err(Error::new("with ranges or payloads, a clip can have only 65,535 events"));
        }
        let values: [f32; 4] = event.values.map(|value| value as f32);
        if !values.iter().all(|value| value.is_finite()) {
            return Err(Error::new(format!("a value of {name:?} is too large for a float")));
        }
        if has_payload {
            let text = writer.push_name(&event.text);
            writer.push(&[PayloadRecord { values, text, clip: index, item: item as u16 }]);
            bytes += size_of::<PayloadRecord>() + event.text.len();
        }
    }
    Ok(bytes + write_sections(clip, index, writer)?)
}

fn write_sections(clip: &Clip, index: u16, writer: &mut PackWriter) -> Result<usize> {
    let mut sections: Vec<&Section> = clip.motion.sections.iter().collect();
    sections.sort_by(|a, b| a.start.total_cmp(&b.start));
    let places: HashMap<&str, u32> = sections.iter().map(|section| section.name.as_str()).zip(0..).collect();
    if places.len() < sections.len() || sections.len() > MAX_CLIP_MARKS {
        return Err(Error::new("its sections need different names, and there can be only 65,535"));
    }
    for (number, Section { name, start, next }) in sections.iter().copied().enumerate() {
        let following: Option<&Section> = sections.get(number + 1).copied();
        if !(0.0..following.map_or(clip.duration, |section| section.start)).contains(start) {
            return Err(Error::new(format!("the section {name:?} has no length")));
        }
        let next: u32 = match next {
            NextSection::Following => following.map_or(NONE, |_| number as u32 + 1),
            NextSection::Named(next) => *places
                .get(next.as_str())
                .ok_or_else(|| Error::new(format!("there is no section named {next:?}")))?,
            NextSection::End => NONE,
        };
        let name = writer.push_name(name);
        writer.push(&[SectionRecord { start: *start, name, clip: index.into(), next }]);
    }
    Ok(sections.iter().map(|section| size_of::<SectionRecord>() + section.name.len()).sum())
}
