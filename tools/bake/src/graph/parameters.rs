//! Parameters, and the values that a character keeps for them.

use std::collections::HashSet;

use sinew_formats::ParameterKind;
use sinew_formats::records::{ParameterRecord, UpkeepRecord};
use sinew_source::Result;
use sinew_source::graph::{Origin, Parameter};

use super::expression::{RESERVED, is_word_character};
use super::tables::{extend, push};
use super::{Compiler, seconds};

/// A critically damped spring of this angular frequency covers nine tenths of a step in a second.
const NINE_TENTHS: f64 = 3.889_720_17;

impl Compiler<'_> {
    pub(super) fn parameters(&mut self) -> Result<()> {
        let (parameters, origin) = (&self.graph.parameters, &self.graph.root.origin);
        let (mut smoothed, mut triggers, mut names) = (Vec::new(), Vec::new(), HashSet::new());
        self.new_values(parameters.len(), origin)?;
        for (index, parameter) in (0..).zip(parameters) {
            check(parameter, names.insert(&parameter.name.text))?;
            let (origin, mut goal) = (&parameter.name.origin, index);
            if parameter.kind == ParameterKind::Trigger {
                triggers.push(UpkeepRecord { parameter: index, ..UpkeepRecord::default() });
            } else if parameter.kind == ParameterKind::Float && seconds(parameter.smoothing, origin)? > 1e-6 {
                goal = self.new_values(2, origin)?;
                smoothed.push(UpkeepRecord {
                    parameter: index,
                    goal,
                    frequency: (NINE_TENTHS / parameter.smoothing) as f32,
                });
            }
            let record = ParameterRecord {
                name: self.tables.name(&parameter.name.text),
                default: parameter.default as f32,
                range: parameter.range.map(|end| end as f32),
                hold: seconds(parameter.hold, origin)?,
                kind: parameter.kind as u16,
                goal,
            };
            push(&mut self.tables.parameters, record, origin)?;
        }
        self.record.smoothed = extend(&mut self.tables.upkeep, &smoothed, origin)?;
        self.record.triggers = extend(&mut self.tables.upkeep, &triggers, origin)?;
        Ok(())
    }

    /// Gives each character `count` more floats, and returns the first.
    pub(super) fn new_values(&mut self, count: usize, origin: &Origin) -> Result<u16> {
        let total =
            u16::try_from(usize::from(self.record.values) + count).ok().filter(|&total| total < u16::MAX);
        let total: u16 = total.ok_or_else(|| origin.error("the graph has too many parameters"))?;
        Ok(std::mem::replace(&mut self.record.values, total))
    }
}

fn check(parameter: &Parameter, is_new: bool) -> Result<()> {
    let (name, [low, high]) = (&parameter.name.text, parameter.range);
    let is_word =
        name.chars().all(is_word_character) && name.starts_with(|first: char| !first.is_ascii_digit());
    let cause: String = if !is_word {
        format!("{name:?} can't name a parameter: use letters, digits and _, and don't start with a digit")
    } else if RESERVED.contains(&name.as_str()) {
        format!("{name:?} can't name a parameter, since it has a meaning of its own in expressions")
    } else if !is_new {
        format!("there are two parameters named {name:?}")
    } else if ![parameter.default, low, high].iter().all(|&number| (number as f32).is_finite()) {
        format!("the default and the range of {name:?} must be finite")
    } else {
        return Ok(());
    };
    Err(parameter.name.origin.error(cause))
}
