//! The scripts of `sinew play`: a timeline of what a game would do to one character.

use std::path::Path;

use sinew_runtime::{Graph, ParameterKind, Value as Setting};

use super::{Table, Value};
use crate::Result;

const MAX_FRAMES: f64 = 1e6;

pub(crate) struct Script {
    /// Frames a second.
    pub rate: f64,
    pub frames: usize,
    /// By time.
    pub steps: Vec<Step>,
}

pub(crate) struct Step {
    /// It comes before the first update that starts at this time or later.
    pub time: f64,
    pub parameters: Vec<(usize, Setting)>,
    /// The seconds over which floats move to their values.
    pub over: f64,
    /// Machines, and the states that they are sent to.
    pub states: Vec<(usize, usize)>,
    pub inertialize: f32,
    pub time_scale: Option<f32>,
}

impl Script {
    pub fn load(path: &Path, graph: &Graph) -> Result<Self> {
        let file = Value::load(path)?;
        let table: Table = file.table(&["duration", "rate", "steps"])?;
        let steps =
            table.get("steps").map_or(&[][..], Value::list).iter().map(|step| Step::read(step, graph));
        let mut steps: Vec<Step> = steps.collect::<Result<_>>()?;
        steps.sort_by(|a, b| a.time.total_cmp(&b.time));
        let rate: f64 = table.read("rate", Value::positive)?.unwrap_or(60.0);
        let after_steps: f64 = steps.iter().map(|step| step.time + step.over).fold(0.0, f64::max) + 1.0;
        let frames: f64 =
            (table.read("duration", Value::positive)?.unwrap_or(after_steps) * rate).round().max(1.0);
        if frames > MAX_FRAMES {
            return Err(table
                .get("duration")
                .unwrap_or(&file)
                .error("a script can run for at most a million frames"));
        }
        Ok(Self { rate, frames: frames as usize, steps })
    }
}

impl Step {
    fn read(value: &Value, graph: &Graph) -> Result<Self> {
        let table: Table = value.table(&["time", "set", "over", "state", "inertialize", "time_scale"])?;
        let parameters = table.entries("set")?.iter().map(|(name, value)| setting(name, value, graph));
        let states = table.entries("state")?.iter().map(|(machine, state)| {
            let node: usize = machine.index_in("node", graph.node_names())?;
            Ok((node, state.index_in("state", graph.state_names(node))?))
        });
        let time_scale =
            |value: &Value| value.number_that("a number from 0 to 1,000", |it| (0.0..=1e3).contains(&it));
        Ok(Self {
            time: table.require("time")?.not_negative()?,
            parameters: parameters.collect::<Result<_>>()?,
            over: table.read("over", Value::not_negative)?.unwrap_or(0.0),
            states: states.collect::<Result<_>>()?,
            inertialize: table.read("inertialize", Value::not_negative)?.unwrap_or(0.0) as f32,
            time_scale: table.read("time_scale", time_scale)?.map(|scale| scale as f32),
        })
    }
}

fn setting(name: &Value, value: &Value, graph: &Graph) -> Result<(usize, Setting)> {
    let index: usize = name.index_in("parameter", graph.parameters().map(|parameter| parameter.name))?;
    let setting = match graph.parameters().nth(index).map(|parameter| parameter.kind) {
        Some(ParameterKind::Float) => Setting::Float(value.number()? as f32),
        Some(ParameterKind::Int) => Setting::Int(value.int()? as i32),
        _ => Setting::Bool(value.bool()?),
    };
    Ok((index, setting))
}
