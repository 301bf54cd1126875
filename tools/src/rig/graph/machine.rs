//! States and transitions.

use super::node::Reader;
use super::{Kind, Table, Value};
use crate::Result;
use crate::rig::keys::keys;
use crate::source::graph::{Fade, FadeCurve, FadeKind, Machine, State, Transition};

keys! {
    /// How one node gives way to another. These keys go on a transition, on a `select` node, or on a state
    /// machine as the defaults of its transitions.
    pub(super) static FADE_KEYS as "Fades" in "graphs.md" {
        /// The fade's length in seconds. 0 is a cut.
        duration: Number => "0.2",
        /// `"smooth"` cross-fades. `"frozen"` cross-fades with the old node stopped. `"inertialize"` and
        /// `"dead"` (dead blending) play only the new node, and smooth away the jump.
        fade: Words(&["smooth", "frozen", "inertialize", "dead"]) => r#"`"smooth"`"#,
        /// The shape of a cross-fade. Four numbers from 0 to 1 are a cubic Bézier, `[x1, y1, x2, y2]`.
        curve: Any(&[Words(&["linear", "ease"]), List(&Number)]) => r#"`"ease"`"#,
    }

    /// One of the nodes in `states`.
    pub(super) static STATE_KEYS as "A state" in "graphs.md" with super::node::KEYS {
        /// For a machine within another machine's state: that outer state makes progress only while the
        /// inner machine is in a last state.
        last: Bool => "`true` if no transition names it in `from`",
    }

    /// A way from one state to another.
    pub(super) static TRANSITION_KEYS as "A transition" in "graphs.md" with FADE_KEYS {
        /// The states that it leaves. `"*"` means every state but `to`.
        from: Names => REQUIRED,
        /// The state that it enters.
        to: Text => REQUIRED,
        /// The condition under which it is taken.
        when: Expression => "`true`",
        /// How many times the state's clip must have played first. 1 is the end of the clip.
        exit_time: Number => "0",
        /// Higher priorities are tried first. Among equals, the first in the list is.
        priority: Whole => "0",
        /// With `false`, only a transition of higher priority can interrupt it.
        interruptible: Bool => "`true`",
        /// A mask that multiplies the time that each joint takes to inertialize.
        durations: Text => "The machine's",
    }
}

const DEFAULT_DURATION: f64 = 0.2;

pub(super) fn read(reader: &mut Reader, table: &Table) -> Result<Machine> {
    let states = table.entries("states")?.iter().map(|(name, value)| {
        let (node, table) = reader.item(value, &STATE_KEYS.own_names())?;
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
    let table = value.table(&TRANSITION_KEYS.names())?;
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
