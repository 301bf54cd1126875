//! A clip's events, ranges, markers and sections.

use crate::Result;
use crate::rig::keys::keys;
use crate::rig::moments::{self, Clock};
use crate::rig::{Kind, Table, Value};
use crate::source::{Event, NextSection, Section};

keys! {
    /// With `frame` or `time`, an event is one moment. With `frames` or `times` it is a range, which fires
    /// when it begins and when it ends.
    pub(super) static EVENT_KEYS as "An event" in "rig-file.md"
        with moments::MOMENT_KEYS, moments::SPAN_KEYS {
        /// The name that the game looks up.
        name: Text => REQUIRED,
        /// Up to four numbers that the game receives with the event.
        value: List(&Number) => "0",
        /// A string that the game receives with the event.
        text: Text,
        /// From 0 to 255. If a character fires more events than it has room for, the lowest are dropped
        /// first.
        priority: Whole => "0",
        /// Fires even while its state is fading out after being cut short. Not for ranges, whose end always
        /// fires.
        when_cancelled: Bool => "`false`",
    }

    /// A part of a clip. It starts at its `frame` or `time`, by default 0, and lasts until the next section
    /// starts.
    pub(super) static SECTION_KEYS as "A section" in "slots.md" with moments::MOMENT_KEYS {
        /// The section's name.
        name: Text => REQUIRED,
        /// The section to play after this one. `false` ends the clip.
        next: Any(&[Text, False]) => "The clip plays on",
    }

    /// Blended clips pass their markers of the same name at the same time.
    pub(super) static MARKER_KEYS as "A marker" in "rig-file.md" with moments::MOMENT_KEYS {
        /// The marker's name.
        name: Text => REQUIRED,
    }
}

/// The items of a list of events that are tables.
pub(super) fn events(list: &Value, clock: &Clock) -> Result<Vec<Event>> {
    let tables = list.list().iter().filter(|item| !matches!(item.kind(), Kind::String(_)));
    tables.map(|item| event(item, clock)).collect()
}

fn event(value: &Value, clock: &Clock) -> Result<Event> {
    let table: Table = value.table(&EVENT_KEYS.names())?;
    let places = Vec::from_iter(
        ["frame", "time", "frames", "times"].into_iter().filter_map(|key| Some((key, table.get(key)?))),
    );
    let (time, end) = match places[..] {
        [(key @ ("frames" | "times"), ends)] => {
            let [start, end] = if key == "frames" { clock.frames(ends)? } else { clock.times(ends)? };
            if end <= start {
                return Err(ends
                    .error("a range must end after it starts")
                    .with_help("split one that spans a loop's seam in two"));
            }
            if let Some(stray) = table.get("when_cancelled") {
                return Err(stray.error(
                    "a range always ends when its clip is cancelled, so it takes no `when_cancelled`",
                ));
            }
            (start, Some(end))
        }
        [_] => (moments::time(&table, clock)?, None),
        _ => {
            return Err(value
                .error("give either a frame or a time")
                .with_help("a range has frames or times, as [start, end]"));
        }
    };
    let priority = |value: &Value| {
        value.number_that("a whole number from 0 to 255", |number| f64::from(number as u8) == number)
    };
    Ok(Event {
        end,
        values: table.read("value", values)?.unwrap_or_default(),
        text: table.read("text", Value::str)?.unwrap_or_default().into(),
        priority: table.read("priority", priority)?.unwrap_or(0.0) as u8,
        when_cancelled: table.read("when_cancelled", Value::bool)?.unwrap_or(false),
        ..Event::new(table.require("name")?.str()?, time)
    })
}

fn values(list: &Value) -> Result<[f64; 4]> {
    let mut values: [f64; 4] = [0.0; 4];
    if list.list().len() > values.len() {
        return Err(list.expected("a number, or a list of up to four"));
    }
    for (place, item) in values.iter_mut().zip(list.list()) {
        *place = item.number_that("a number that fits a float", |number| (number as f32).is_finite())?;
    }
    Ok(values)
}

pub(super) fn markers(list: &Value, clock: &Clock) -> Result<Vec<Event>> {
    let marker = |value: &Value| {
        let table: Table = value.table(&MARKER_KEYS.names())?;
        Ok(Event::new(table.require("name")?.str()?, moments::time(&table, clock)?))
    };
    list.list().iter().map(marker).collect()
}

pub(super) fn sections(list: &Value, clock: &Clock) -> Result<Vec<Section>> {
    let tables = list.list().iter().map(|item| item.table(&SECTION_KEYS.names()));
    let tables: Vec<Table> = tables.collect::<Result<_>>()?;
    let names: Vec<&str> = tables.iter().map(|table| table.require("name")?.str()).collect::<Result<_>>()?;
    let next = |value: &Value| match value.kind() {
        Kind::Bool(false) => Ok(NextSection::End),
        Kind::String(_) => {
            Ok(NextSection::Named(names[value.index_in("section", names.iter().copied())?].into()))
        }
        _ => Err(value.expected("the name of a section, or false")),
    };
    let section = |(table, name): (&Table, &&str)| {
        let start: f64 = moments::time_or_start(table, clock)?;
        Ok(Section { name: name.to_string(), start, next: table.read("next", next)?.unwrap_or_default() })
    };
    tables.iter().zip(&names).map(section).collect()
}
