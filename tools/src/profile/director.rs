//! Drives a graph's parameters as a game might, the same on every run.

use std::f64::consts::TAU;

use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{CharacterId, Graph, ParameterKind, Value, World};

use super::{FRAME_SECONDS, Random, Stick};
use crate::Result;

/// The mean time between two changes of an int or a bool, or two firings of a trigger.
const SECONDS_BETWEEN_CHANGES: f64 = 4.0;

/// Sweeps each float through its range at a pace and phase of each character's own, and changes
/// the other parameters at random moments.
pub(super) struct Director {
    parameters: Vec<(ParameterKind, [f64; 2])>,
    stick: Option<Stick>,
    frame: u64,
    random: Random,
}

impl Director {
    /// Puts each character at its own phase.
    pub fn new(world: &mut World, graph: &Graph, characters: &[CharacterId]) -> Result<Self> {
        let parameters = graph.parameters().map(|parameter| (parameter.kind, parameter.range.map(f64::from)));
        let mut director =
            Self { parameters: parameters.collect(), stick: Stick::of(graph), frame: 0, random: Random(0) };
        for &id in characters {
            world.set_phase(id, 0, director.random.between(0.0, 1.0))?;
        }
        // Matched characters start at a stand, and take some seconds to spread over their data.
        for _ in 0..director.stick.map_or(0, |_| 2 * Stick::FRAMES) {
            director.direct(world, characters)?;
            world.advance(FRAME_SECONDS, &mut CallingThread)?;
        }
        Ok(director)
    }

    pub fn direct(&mut self, world: &mut World, characters: &[CharacterId]) -> Result<()> {
        let (time, mut habits) = (self.frame as f64 * FRAME_SECONDS, Random(1));
        for (turn, &id) in (self.frame..).zip(characters) {
            if let Some(stick) = self.stick.filter(|_| turn % Stick::FRAMES == 0) {
                stick.push(world, id, &mut self.random)?;
            }
            let parameters = self.parameters.iter().enumerate();
            for (index, &(kind, [low, high])) in
                parameters.filter(|it| self.stick.is_none_or(|stick| !stick.moves(it.0)))
            {
                let changes: bool = self.random.between(0.0, SECONDS_BETWEEN_CHANGES) < FRAME_SECONDS;
                let value = match kind {
                    ParameterKind::Float => {
                        let angle: f64 = habits.between(0.0, TAU) + time * habits.between(0.5, 1.5);
                        // A triangle wave, since a platform's sine would change the checksum.
                        Value::Float((low + (high - low) * (2.0 * (angle / TAU).fract() - 1.0).abs()) as f32)
                    }
                    ParameterKind::Int if changes || self.frame == 0 => {
                        Value::Int(self.random.between(low, high + 1.0).floor().min(high) as i32)
                    }
                    ParameterKind::Bool if changes => {
                        Value::Bool(world.parameter(id, index)? == Value::Bool(false))
                    }
                    ParameterKind::Trigger if changes => Value::Bool(true),
                    _ => continue,
                };
                world.set_parameter(id, index, value)?;
            }
        }
        self.frame += 1;
        Ok(())
    }
}
