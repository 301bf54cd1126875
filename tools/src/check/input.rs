//! Seeded input, as a player and a game might give it.

use sinew_runtime::{CharacterId, Graph, Parameter, ParameterKind, Value, World};

use super::FRAME_SECONDS;
use crate::Result;
use crate::profile::{Random, Stick};

/// The least and the most seconds for which a parameter keeps a value.
const HOLD: [f64; 2] = [0.3, 4.0];
/// The seconds in which a float crosses its range, as a stick or a speed does.
const SWEEP: f64 = 0.5;

pub(super) struct Input<'p> {
    controls: Vec<Control<'p>>,
    stick: Option<Stick>,
    frame: u64,
    random: Random,
}

struct Control<'p> {
    parameter: Parameter<'p>,
    value: f64,
    goal: f64,
    /// Seconds until the goal changes.
    hold: f64,
}

impl<'p> Input<'p> {
    pub fn new(graph: &Graph<'p>, seed: u64) -> Self {
        let mut random = Random(seed);
        let control = |parameter: Parameter<'p>| {
            let value: f64 = parameter.default.into();
            Control { parameter, value, goal: value, hold: random.between(HOLD[0], HOLD[1]) }
        };
        Self {
            controls: graph.parameters().map(control).collect(),
            stick: Stick::of(graph),
            frame: 0,
            random,
        }
    }

    /// Sets the parameters for the next frame.
    pub fn steer(&mut self, world: &mut World, id: CharacterId) -> Result<()> {
        self.frame += 1;
        if let Some(stick) = self.stick.filter(|_| self.frame.is_multiple_of(Stick::FRAMES)) {
            stick.push(world, id, &mut self.random)?;
        }
        let controls = self.controls.iter_mut().enumerate();
        for (index, control) in controls.filter(|it| self.stick.is_none_or(|stick| !stick.moves(it.0))) {
            control.hold -= FRAME_SECONDS;
            let changes: bool = control.hold <= 0.0;
            if changes {
                (control.goal, control.hold) =
                    (control.next_goal(&mut self.random), self.random.between(HOLD[0], HOLD[1]));
            }
            let [low, high] = control.parameter.range.map(f64::from);
            let most: f64 =
                (high - low).abs().max((control.goal - control.value).abs()) * FRAME_SECONDS / SWEEP;
            control.value += (control.goal - control.value).clamp(-most, most);
            let value = match control.parameter.kind {
                ParameterKind::Float => Value::Float(control.value as f32),
                ParameterKind::Int => Value::Int(control.goal as i32),
                ParameterKind::Trigger if !changes => continue,
                _ => Value::Bool(control.goal != 0.0),
            };
            world.set_parameter(id, index, value)?;
        }
        Ok(())
    }
}

impl Control<'_> {
    /// A number often goes back to its default, since standing still and stopping are where most goes wrong.
    fn next_goal(&self, random: &mut Random) -> f64 {
        let ([low, high], draw) = (self.parameter.range.map(f64::from), random.between(0.0, 1.0));
        match self.parameter.kind {
            ParameterKind::Float | ParameterKind::Int if draw < 0.25 => self.parameter.default.into(),
            ParameterKind::Float => random.between(low, high),
            ParameterKind::Int => random.between(low, high + 1.0).floor().min(high).clamp(-16e6, 16e6),
            ParameterKind::Bool => f64::from(self.goal == 0.0),
            _ => 1.0,
        }
    }
}
