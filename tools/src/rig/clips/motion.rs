//! A clip's contacts, velocity, events, markers and sections.

use glam::DVec3;

use super::{Scope, marks};
use crate::edit::{self, ContactOptions};
use crate::rig::keys::keys;
use crate::rig::moments::Clock;
use crate::rig::{Kind, Table, Value};
use crate::source::{Clip, Contact};
use crate::{Result, Warning};

keys! {
    /// A foot counts as planted while it is low and slow.
    pub(super) static SEARCH_KEYS as "A search for contacts" in "rig-file.md" {
        /// The joints to find contacts for.
        feet: Names => "Those of `[skeleton]`",
        /// How far above its lowest point a planted foot may be.
        height: Number => "From the leg's length",
        /// How fast a planted foot may move over the ground.
        speed: Number => "From the clip's pace",
        /// Also counts a foot as planted while only its toes are.
        toes: Bool => "`false`",
    }

    /// A time in which one foot is planted. In a loop it may end before it starts, and then spans the seam.
    pub(super) static CONTACT_KEYS as "A contact" in "rig-file.md" with crate::rig::moments::SPAN_KEYS {
        /// The foot's joint.
        foot: Text => REQUIRED,
    }
}

const LOOSEN: &str = "loosen the search: contacts = { height = 0.1, speed = 1 }";

pub(super) fn read(
    scope: &Scope,
    table: &Table,
    clock: &Clock,
    clip: &mut Clip,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let (velocity, markers) = (table.get("velocity"), table.get("markers"));
    let (velocity_from_feet, markers_from_feet) = (from_feet(velocity)?, from_feet(markers)?);
    let events = table.get("events").map_or(&[][..], Value::list).iter();
    let events_from_feet =
        events.filter_map(|item| from_feet(Some(item)).transpose()).collect::<Result<Vec<_>>>()?.pop();
    if let (Some(value), None) = (velocity, velocity_from_feet) {
        clip.motion.velocity = Some(value.vec3()?).filter(|&velocity| velocity != DVec3::ZERO);
    }

    let unwanted: bool = table.get("contacts").is_some_and(|value| value.bool() == Ok(false));
    if let Some(value) = table.get("contacts").filter(|_| !unwanted) {
        clip.motion.contacts = contacts(scope, value, clock, clip)?;
    } else if let Some(user) = velocity_from_feet.or(markers_from_feet).or(events_from_feet) {
        clip.motion.contacts = find(scope, user, clip)?;
    }
    // The root of a take that travels has its speed already.
    let has_speed: bool =
        clip.motion.root.as_ref().is_some_and(|root| root.sample(clip.duration).truncate() != DVec3::ZERO);
    if let Some(user) = velocity_from_feet.filter(|_| !(has_speed && table.get("root_motion").is_none())) {
        let help = format!("give the velocity as [x, y, z], or {LOOSEN}");
        let found = edit::velocity_from_feet(scope.skeleton, clip, &clip.motion.contacts);
        clip.motion.velocity =
            Some(found.ok_or_else(|| user.error("no foot is ever planted").with_help(help))?);
    }
    if let Some(user) = markers_from_feet.or(events_from_feet)
        && edit::markers_from_contacts(scope.skeleton, clip).is_empty()
    {
        let cause =
            if clip.motion.contacts.is_empty() { "no foot is ever planted" } else { "no foot ever lands" };
        warnings.push(
            user.error(format!("{cause}, so this marks nothing"))
                .with_help(format!("list them by hand, or {LOOSEN}")),
        );
    }
    // A take that was retargeted from a rig file has these already.
    if let Some(list) = table.get("events") {
        clip.motion.events = marks::events(list, clock)?;
    }
    if events_from_feet.is_some() {
        let steps = edit::markers_from_contacts(scope.skeleton, clip);
        clip.motion.events.extend(steps);
    }
    if let Some(list) = table.get("sections") {
        clip.motion.sections = marks::sections(list, clock)?;
    }
    if markers_from_feet.is_some() {
        clip.motion.markers = edit::markers_from_contacts(scope.skeleton, clip);
    } else if let Some(list) = markers {
        clip.motion.markers = marks::markers(list, clock)?;
    }
    if unwanted {
        clip.motion.contacts.clear();
    }
    Ok(())
}

/// The value, if it is the word `"feet"`.
pub(super) fn from_feet(value: Option<&Value>) -> Result<Option<&Value>> {
    let word: Option<&Value> = value.filter(|value| matches!(value.kind(), Kind::String(_)));
    word.map(|word| word.choice(&[("feet", word)])).transpose()
}

fn contacts(scope: &Scope, value: &Value, clock: &Clock, clip: &Clip) -> Result<Vec<Contact>> {
    match value.kind() {
        Kind::Bool(_) => find(scope, value, clip),
        Kind::Table(_) => {
            let table: Table = value.table(&SEARCH_KEYS.names())?;
            let feet: Option<Vec<usize>> = table.read("feet", |names| names.joints(scope.skeleton))?;
            let (height, speed) =
                (table.read("height", Value::positive)?, table.read("speed", Value::positive)?);
            let feet: &[usize] =
                feet.as_deref().filter(|it| !it.is_empty()).map_or_else(|| scope.feet(value), Ok)?;
            let toes: bool = table.read("toes", Value::bool)?.unwrap_or(false);
            Ok(edit::find_contacts(scope.skeleton, clip, feet, &ContactOptions { height, speed, toes }))
        }
        Kind::List(items) => by_hand(scope, items, clock, clip),
        _ => Err(value.expected("true, a table of limits or a list of contacts")),
    }
}

fn find(scope: &Scope, user: &Value, clip: &Clip) -> Result<Vec<Contact>> {
    Ok(edit::find_contacts(scope.skeleton, clip, scope.feet(user)?, &ContactOptions::default()))
}

fn by_hand(scope: &Scope, items: &[Value], clock: &Clock, clip: &Clip) -> Result<Vec<Contact>> {
    let mut contacts: Vec<Contact> = Vec::new();
    for item in items {
        let table: Table = item.table(&CONTACT_KEYS.names())?;
        let [start, mut end] = match (table.get("frames"), table.get("times")) {
            (Some(frames), None) => clock.frames(frames)?,
            (None, Some(times)) => clock.times(times)?,
            _ => return Err(item.error("give either frames or times")),
        };
        if end < start {
            if !clip.looping {
                return Err(item.error("it ends before it starts, which only a loop allows"));
            }
            end += clip.duration;
        }
        let joint: usize = table.require("foot")?.joint(scope.skeleton)?;
        let cycles = [-clip.duration, 0.0, clip.duration];
        let overlaps =
            |other: &Contact| cycles.iter().any(|by| other.start < end + by && start + by < other.end);
        if contacts.iter().any(|other| other.joint == joint && overlaps(other)) {
            return Err(item.error("it overlaps another contact of the same foot"));
        }
        contacts.push(Contact { joint, start, end });
    }
    Ok(contacts)
}
