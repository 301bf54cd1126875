//! Checks and writes what clips hold beside their poses: root motion, events, markers and contacts.

use std::collections::HashMap;

use glam::DVec4;
use sinew_formats::PackWriter;
use sinew_formats::records::{EventName, MotionRecord, Span};
use sinew_source::edit::Mirror;
use sinew_source::fields::floats;
use sinew_source::{
    Character, Clip, Contact, Error, Event, Interpolation, Motion, Result, Skeleton, Track, Warning,
};

use super::root::{Reach, RootKeys};
use super::{BakeOptions, marks};

/// Takes the clips in pack order. Names get their ids as they first occur.
pub(super) struct MotionWriter<'a> {
    skeleton: &'a Skeleton,
    tolerance: f64,
    reach: Reach,
    clips: u32,
    ids: HashMap<&'a str, u32>,
    /// How many of those names are in the pack so far.
    written: u32,
    /// That of the graph's mirror nodes.
    mirror: Option<&'a Mirror>,
    pub warnings: Vec<Warning>,
}

impl<'a> MotionWriter<'a> {
    pub fn new(character: &'a Character, mirror: Option<&'a Mirror>, options: &BakeOptions) -> Self {
        let (skeleton, mut ids) = (&character.skeleton, HashMap::new());
        for event in character.clips.iter().flat_map(|it| it.motion.events.iter().chain(&it.motion.markers)) {
            let next = ids.len() as u32;
            ids.entry(event.name.as_str()).or_insert(next);
        }
        // Any joint of the rest pose might be swung out sideways.
        let furthest =
            skeleton.rest_model().iter().map(|joint| joint.translation.length()).fold(0.0, f64::max);
        let (tolerance, reach) = (options.tolerance, Reach(furthest + options.shell));
        Self { skeleton, tolerance, reach, clips: 0, ids, written: 0, mirror, warnings: Vec::new() }
    }

    /// Gives the bytes that it added to the pack.
    pub fn write(&mut self, clip: &'a Clip, writer: &mut PackWriter) -> Result<u64> {
        self.clips += 1;
        if clip.motion == Motion::default() {
            return Ok(0);
        }
        let in_clip = |error: Error| error.at(format!("clip {:?}", clip.name));
        check_root(&clip.motion).map_err(in_clip)?;
        let contacts = sorted_contacts(clip, self.skeleton).map_err(in_clip)?;
        let tolerance: f64 = clip.tolerance.unwrap_or(self.tolerance);
        let root: Option<RootKeys> = RootKeys::new(clip, self.reach, tolerance);
        if let Some(RootKeys { error, .. }) = root.as_ref().filter(|root| root.error > tolerance) {
            let cause = format!("its root motion is off by {error:.3e}, over the tolerance of {tolerance:e}");
            let help = "32-bit floats can't follow it so far from its start: cut it, or raise the tolerance";
            self.warnings.push(in_clip(Warning::new(cause).with_help(help)));
        }

        let mut bytes = size_of::<MotionRecord>() + size_of_val(&contacts[..]);
        bytes += root.as_ref().map_or(0, RootKeys::bytes);
        let record = MotionRecord {
            clip: self.clips - 1,
            travel_velocity: floats(clip.travel_velocity()),
            events: self.write_events(&clip.motion.events, clip, writer, &mut bytes).map_err(in_clip)?,
            markers: self.write_events(&clip.motion.markers, clip, writer, &mut bytes).map_err(in_clip)?,
            contacts: writer.push(&contacts),
            ..root.map(|root| root.write(writer)).unwrap_or_default()
        };
        writer.push(&[record]);
        bytes += marks::write(clip, record.clip as u16, &self.ids, writer).map_err(in_clip)?;
        Ok(bytes as u64)
    }

    fn write_events(
        &mut self,
        events: &'a [Event],
        clip: &Clip,
        writer: &mut PackWriter,
        bytes: &mut usize,
    ) -> Result<Span> {
        let mut records: Vec<sinew_formats::Event> = Vec::new();
        for Event { time, name, priority, when_cancelled, end, .. } in events {
            if !(0.0..=clip.duration).contains(time) {
                return Err(Error::new(format!("{name:?} at {time} s is outside its {} s", clip.duration)));
            }
            let id: u32 = self.ids[name.as_str()];
            if id == self.written {
                *bytes += size_of::<EventName>() + name.len();
                let text: Span = writer.push_name(name);
                self.written = writer.push(&[EventName(text)]).start + 1;
            }
            if end.is_some() {
                continue;
            }
            let mirrored: Option<String> = self.mirror.map(|mirror| mirror.event_name(self.skeleton, name));
            let mirrored: Option<u32> = mirrored.and_then(|name| self.ids.get(name.as_str()).copied());
            records.push(sinew_formats::Event::new(time.abs(), id).with_rules(
                *priority,
                *when_cancelled,
                mirrored,
            ));
        }
        records.sort_by(|a, b| a.time.total_cmp(&b.time));
        *bytes += size_of_val(&records[..]);
        Ok(writer.push(&records))
    }
}

fn check_root(motion: &Motion) -> Result<()> {
    if motion.velocity.is_some_and(|velocity| !velocity.as_vec3().is_finite()) {
        return Err(Error::new("its velocity isn't finite"));
    }
    let Some(track @ Track { times, values, interpolation }) = &motion.root else { return Ok(()) };
    let keyed = !times.is_empty() && times.len() == values.len() && times.is_sorted();
    let finite =
        times.iter().all(|time| time.is_finite()) && values.iter().all(|key| key.as_vec4().is_finite());
    if keyed && finite && *interpolation == Interpolation::Linear && track.sample(0.0) == DVec4::ZERO {
        return Ok(());
    }
    Err(Error::new("its root track must have finite, linear keys in order of time, and start from zero"))
}

fn sorted_contacts(clip: &Clip, skeleton: &Skeleton) -> Result<Vec<sinew_formats::Contact>> {
    let mut contacts: Vec<Contact> = clip.motion.contacts.clone();
    contacts.sort_by(|a, b| a.joint.cmp(&b.joint).then(a.start.total_cmp(&b.start)));
    for foot in contacts.chunk_by(|a, b| a.joint == b.joint) {
        let Some(joint) = skeleton.joints.get(foot[0].joint) else {
            return Err(Error::new(format!("a contact is of joint {}, which doesn't exist", foot[0].joint)));
        };
        let limit: f64 = clip.duration + if clip.looping { foot[0].start } else { 0.0 };
        let times = foot.iter().flat_map(|contact| [contact.start, contact.end]);
        let in_order: bool = [0.0].into_iter().chain(times).chain([limit]).is_sorted();
        if !in_order || foot[foot.len() - 1].start > clip.duration {
            return Err(Error::new(format!("the contacts of {:?} overlap or lie outside it", joint.name)));
        }
    }
    Ok(contacts.iter().map(|it| sinew_formats::Contact::new(it.joint as u32, it.start, it.end)).collect())
}
