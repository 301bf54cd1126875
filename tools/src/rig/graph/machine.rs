//! States and transitions.

use super::node::Reader;
use super::{Kind, Table, Value};
use crate::Result;
use crate::source::graph::{Fade, FadeCurve, FadeKind, Machine, State, Transition};

/// On a machine, they are the defaults of its transitions.
pub(super) const FADE_KEYS: [&str; 4] = ["duration", "fade", "curve", "durations"];
const DEFAULT_DURATION: f64 = 0.2;

pub(super) fn read(reader: &mut Reader, table: &Table) -> Result<Machine> {
    let states = table.entries("states")?.iter().map(|(name, value)| {
        let (node, table) = reader.item(value, &["last"])?;
        let last = table.and_then(|table| table.get("last")).map(Value::bool).transpose()?;
        Ok(State { name: name.text()?, node, last })
    });
    let (states, fade) = (states.collect::<Result<_>>()?, fade(table, None)?);
    let transitions = table.get("transitions").map_or(&[][..], Value::list).iter();
    let transitions = transitions.map(|value| transition(value, &fade)).collect::<Result<_>>()?;
    let events: bool = table.read("events", Value::bool)?.unwrap_or(false);
    Ok(Machine { states, entry: table.read("entry", Value::text)?, transitions, fade, events })
}

fn transition(value: &Value, default: &Fade) -> Result<Transition> {
    let keys = ["from", "to", "when", "exit_time", "priority", "interruptible"];
    let table = value.table(&[&keys[..], &FADE_KEYS].concat())?;
    let priority = |value: &Value| {
        value.number_that("a whole number within ±32,767", |number| f64::from(number as i16) == number)
    };
    Ok(Transition {
        from: table.require("from")?.list().iter().map(Value::text).collect::<Result<_>>()?,
        to: table.require("to")?.text()?,
        when: table.read("when", Value::expression)?,
        exit_time: table.read("exit_time", Value::not_negative)?.unwrap_or(0.0),
        priority: table.read("priority", priority)?.unwrap_or(0.0) as i16,
        interruptible: table.read("interruptible", Value::bool)?.unwrap_or(true),
        fade: fade(&table, Some(default))?,
    })
}

pub(super) fn fade(table: &Table, default: Option<&Fade>) -> Result<Fade> {
    const KINDS: [(&str, FadeKind); 4] = [
        ("smooth", FadeKind::Smooth),
        ("frozen", FadeKind::Frozen),
        ("inertialize", FadeKind::Inertialize),
        ("dead", FadeKind::Dead),
    ];
    let default: Fade = default.cloned().unwrap_or(Fade { duration: DEFAULT_DURATION, ..Fade::default() });
    Ok(Fade {
        duration: table.read("duration", Value::not_negative)?.unwrap_or(default.duration),
        kind: table.read("fade", |kind| kind.choice(&KINDS))?.unwrap_or(default.kind),
        curve: table.read("curve", curve)?.unwrap_or(default.curve),
        durations: table.read("durations", Value::text)?.or(default.durations),
    })
}

fn curve(value: &Value) -> Result<FadeCurve> {
    if let Kind::List(controls) = value.kind() {
        controls.iter().try_for_each(|control| control.fraction().map(drop))?;
        return value.numbers().map(FadeCurve::Bezier);
    }
    value.choice(&[("linear", FadeCurve::Linear), ("ease", FadeCurve::Ease)])
}
