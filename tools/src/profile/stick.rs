//! The two parameters that give a matching node its velocity, moved together as a player's stick would move them.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2};
use sinew_formats::records::Operator;
use sinew_runtime::{CharacterId, Graph, ParameterKind, World};

use super::Random;
use crate::Result;

/// Standing, walking and running, as shares of the parameters' range.
const PACES: [f64; 3] = [0.0, 13.0 / 28.0, 1.0];

#[derive(Clone, Copy)]
pub(crate) struct Stick {
    parameters: [usize; 2],
    fastest: f64,
}

impl Stick {
    /// It is moved once in this many frames.
    pub const FRAMES: u64 = 120;

    /// `None` unless the graph's first matching node reads its velocity straight from two parameters.
    pub fn of(graph: &Graph) -> Option<Self> {
        let terms = graph.tables().matching.matchers.first()?.velocity;
        let parameters = terms.map(|term| term.argument as usize);
        let fastest: f32 =
            graph.parameters().nth(parameters[0]).filter(|it| it.kind == ParameterKind::Float)?.range[1];
        terms
            .iter()
            .all(|term| term.operator == Operator::Parameter as u16)
            .then_some(Self { parameters, fastest: fastest.into() })
    }

    pub fn moves(&self, parameter: usize) -> bool {
        self.parameters.contains(&parameter)
    }

    /// To any heading, at one of the paces. Returns the velocity.
    pub fn push(&self, world: &mut World, id: CharacterId, random: &mut Random) -> Result<Vec2> {
        let speed: f64 = self.fastest * PACES[(random.between(0.0, 3.0) as usize).min(2)];
        let (sine, cosine) = libm::sincos(random.between(0.0, TAU));
        let velocity: Vec2 = (DVec2::new(sine, cosine) * speed).as_vec2();
        for (parameter, part) in self.parameters.into_iter().zip(velocity.to_array()) {
            world.set_parameter(id, parameter, part)?;
        }
        Ok(velocity)
    }
}
