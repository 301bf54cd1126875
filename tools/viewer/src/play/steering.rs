//! Steering the character on the graph, as a game's controller would.

use glam::{Quat, Vec3};
use sinew_runtime::{Graph, ParameterKind};
use sinew_tools::Result;

use super::GraphPlayer;

/// In radians a second.
const TURN_RATE: f32 = 5.0;
/// Walking speed, as a share of a parameter's range.
const WALK: f32 = 0.35;

/// Where the player wants to go.
#[derive(Clone, Copy)]
pub struct Wish {
    /// Along the ground, of length 1, or zero to stop.
    pub way: Vec3,
    pub runs: bool,
}

/// The parameters that steer a graph.
#[derive(Clone, Copy)]
pub enum Steering {
    /// `velocity_x` and `velocity_z`, in the world.
    Velocity([usize; 2]),
    /// `speed`, or else the first float. The viewer turns the character, and sets `direction` if there is one.
    Speed(usize),
}

impl Steering {
    pub fn of(graph: &Graph) -> Option<Self> {
        if let [Some(x), Some(z)] = ["velocity_x", "velocity_z"].map(|name| float(graph, name)) {
            return Some(Self::Velocity([x, z]));
        }
        let first = || graph.parameters().position(|it| it.kind == ParameterKind::Float);
        float(graph, "speed").or_else(first).map(Self::Speed)
    }

    pub fn parameters(&self) -> &[usize] {
        match self {
            Self::Velocity(both) => both,
            Self::Speed(speed) => std::slice::from_ref(speed),
        }
    }
}

fn float(graph: &Graph, name: &str) -> Option<usize> {
    graph.parameters().position(|it| it.kind == ParameterKind::Float && it.name.eq_ignore_ascii_case(name))
}

impl GraphPlayer {
    /// For the next `seconds`.
    pub fn steer(&mut self, Wish { way, runs }: Wish, seconds: f32) -> Result<()> {
        let Some(steering) = Steering::of(self.graph()) else { return Ok(()) };
        let top: f32 = self.graph().parameters().nth(steering.parameters()[0]).map_or(1.0, |it| it.range[1]);
        let velocity: Vec3 = way * top * if runs { 1.0 } else { WALK };
        let speed: usize = match steering {
            Steering::Velocity([x, z]) => return self.set(x, velocity.x).and(self.set(z, velocity.z)),
            Steering::Speed(speed) => speed,
        };
        self.set(speed, velocity.length())?;
        let (id, mut transform) = (self.actor.id, self.actor.transform);
        let ahead: Vec3 = transform.transform_vector3(Vec3::Z);
        let angle: f32 = if way == Vec3::ZERO { 0.0 } else { ahead.cross(way).y.atan2(ahead.dot(way)) };
        if let Some(direction) = float(self.graph(), "direction").filter(|&it| it != speed) {
            self.set(direction, angle.to_degrees())?;
        }
        let turn = Quat::from_rotation_y(angle.clamp(-TURN_RATE * seconds, TURN_RATE * seconds));
        transform.matrix3 = glam::Mat3A::from_quat(turn) * transform.matrix3;
        Ok(self.actor.stage.change(|world| world.set_transform(id, transform))?)
    }

    /// Fires the graph's trigger of this number, from 0, if it has one.
    pub fn fire(&mut self, number: usize) -> Result<()> {
        let index: Option<usize> = (0..)
            .zip(self.graph().parameters())
            .filter(|it| it.1.kind == ParameterKind::Trigger)
            .nth(number)
            .map(|it| it.0);
        index.map_or(Ok(()), |index| self.set(index, 1.0))
    }
}
