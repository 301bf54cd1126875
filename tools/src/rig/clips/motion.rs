//! A clip's contacts, velocity, events, markers and sections.

use glam::DVec3;

use super::{Scope, marks};
use crate::Result;
use crate::edit::{self, ContactOptions};
use crate::rig::moments::Clock;
use crate::rig::{Kind, Table, Value};
use crate::source::{Clip, Contact};

pub(super) fn read(scope: &Scope, table: &Table, clock: &Clock, clip: &mut Clip) -> Result<()> {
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
        clip.motion.contacts = find(scope, user, &scope.roles.feet, clip, &ContactOptions::default())?;
    }
    if let Some(user) = velocity_from_feet {
        let help =
            "give the velocity as [x, y, z], or loosen the search: contacts = { height = 0.1, speed = 1 }";
        let found = edit::velocity_from_feet(scope.skeleton, clip, &clip.motion.contacts);
        clip.motion.velocity =
            Some(found.ok_or_else(|| user.error("no foot is ever planted").with_help(help))?);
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
fn from_feet(value: Option<&Value>) -> Result<Option<&Value>> {
    let word: Option<&Value> = value.filter(|value| matches!(value.kind(), Kind::String(_)));
    word.map(|word| word.choice(&[("feet", word)])).transpose()
}

fn contacts(scope: &Scope, value: &Value, clock: &Clock, clip: &Clip) -> Result<Vec<Contact>> {
    match value.kind() {
        Kind::Bool(_) => find(scope, value, &scope.roles.feet, clip, &ContactOptions::default()),
        Kind::Table(_) => {
            let table: Table = value.table(&["feet", "height", "speed"])?;
            let feet: Option<Vec<usize>> = table.read("feet", |names| names.joints(scope.skeleton))?;
            let (height, speed) =
                (table.read("height", Value::positive)?, table.read("speed", Value::positive)?);
            find(
                scope,
                value,
                feet.as_ref().unwrap_or(&scope.roles.feet),
                clip,
                &ContactOptions { height, speed },
            )
        }
        Kind::List(items) => by_hand(scope, items, clock, clip),
        _ => Err(value.expected("true, a table of limits or a list of contacts")),
    }
}

fn find(
    scope: &Scope,
    user: &Value,
    feet: &[usize],
    clip: &Clip,
    options: &ContactOptions,
) -> Result<Vec<Contact>> {
    if feet.is_empty() {
        let error = user.error("no joint's name says that it is a foot");
        return Err(error.with_help("name them: [skeleton] feet = [\"a\", \"b\"]"));
    }
    Ok(edit::find_contacts(scope.skeleton, clip, feet, options))
}

fn by_hand(scope: &Scope, items: &[Value], clock: &Clock, clip: &Clip) -> Result<Vec<Contact>> {
    let mut contacts: Vec<Contact> = Vec::new();
    for item in items {
        let table: Table = item.table(&["foot", "frames", "times"])?;
        let [start, mut end] = match (table.get("frames"), table.get("times")) {
            (Some(frames), None) => clock.range(frames, Clock::frame)?,
            (None, Some(times)) => clock.range(times, Clock::time)?,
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
