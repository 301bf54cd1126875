//! `[graph.parameters]`: `name = "float"`, or a table with the type and more.

use super::{Kind, Value};
use crate::Result;
use crate::rig::keys::{Holds, keys};
use crate::source::graph::{Parameter, ParameterKind};

pub(super) const TYPE: Holds = Holds::Words(&[KINDS[0].0, KINDS[1].0, KINDS[2].0, KINDS[3].0]);

keys! {
    /// A value that the game sets for each character, and that the graph's expressions read.
    pub(super) static KEYS as "A parameter" in "graphs.md" {
        /// A trigger is a bool that switches itself off again.
        type: TYPE => REQUIRED,
        /// The value that a character starts with. Not for triggers.
        default: Any(&[Number, Bool]) => "0 or `false`",
        /// For a float or an int: the values that Sinew's tools try. The game may set others.
        range: Pair => "`[0, 1]`, widened to hold `default`",
        /// For a float: the seconds in which it covers nine tenths of a change.
        smoothing: Number => "0",
        /// For a trigger: the seconds for which it waits for a transition to use it.
        hold: Number => "One update",
    }
}

const KINDS: [(&str, ParameterKind); 4] = [
    ("float", ParameterKind::Float),
    ("int", ParameterKind::Int),
    ("bool", ParameterKind::Bool),
    ("trigger", ParameterKind::Trigger),
];

pub(super) fn read(name: &Value, value: &Value) -> Result<Parameter> {
    if !matches!(value.kind(), Kind::Table(_)) {
        return Ok(Parameter::new(name.text()?, value.choice(&KINDS)?));
    }
    let kind = value.table(&KEYS.names())?.require("type")?.choice(&KINDS)?;
    let table = value.table(match kind {
        ParameterKind::Float => &["type", "default", "range", "smoothing"],
        ParameterKind::Int => &["type", "default", "range"],
        ParameterKind::Bool => &["type", "default"],
        _ => &["type", "hold"],
    })?;
    let number = |value: &Value| match kind {
        ParameterKind::Bool => Ok(f64::from(value.bool()?)),
        ParameterKind::Int => value.int(),
        _ => value.number(),
    };
    let range = |value: &Value| match value.list() {
        [low, high] if number(low)? <= number(high)? => Ok([number(low)?, number(high)?]),
        _ => Err(value.expected("the least and the greatest value, as in [0, 5]")),
    };
    let mut parameter = Parameter::new(name.text()?, kind);
    parameter.default = table.read("default", number)?.unwrap_or(0.0);
    let around_default = [parameter.default.min(0.0), parameter.default.max(1.0)];
    parameter.range = table.read("range", range)?.unwrap_or(around_default);
    parameter.smoothing = table.read("smoothing", Value::not_negative)?.unwrap_or(0.0);
    parameter.hold = table.read("hold", Value::not_negative)?.unwrap_or(0.0);
    Ok(parameter)
}
