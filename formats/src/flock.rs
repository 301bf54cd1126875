//! How a character walks in a flock, and which parameters of its graph that drives.

use bytemuck::{Pod, Zeroable};

use crate::error::{PackError, require};
use crate::graph::{Graph, ParameterKind};
use crate::section::{NONE, Record, Tag};

/// A pack has one at most. Lengths and speeds are the world's.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct FlockRecord {
    /// The float parameter that takes the speed, or `NONE` to steer the graph's matching nodes.
    pub speed_parameter: u32,
    /// The one that takes the degrees to turn to the left, or `NONE`.
    pub direction_parameter: u32,
    /// Steps a second.
    pub rate: f32,
    /// How fast it walks when nothing is in its way.
    pub speed: f32,
    /// The most that it is ever asked for.
    pub max_speed: f32,
    /// The most radians a second by which the flock itself turns it.
    pub turn_rate: f32,
    /// How far it sees.
    pub radius: f32,
    /// The distance that it tries to keep from others.
    pub spacing: f32,
    /// The seconds ahead in which it avoids collisions.
    pub look_ahead: f32,
    /// It stops this far from its goal.
    pub arrival: f32,
    /// The weight of moving toward its group.
    pub cohesion: f32,
    /// Of keeping clear of everyone.
    pub separation: f32,
    /// Of matching its group's velocity.
    pub alignment: f32,
    /// Of heading for its goal.
    pub goal: f32,
}

impl Record for FlockRecord {
    const TAG: Tag = Tag(*b"FLOK");
    /// A reader that doesn't know it can't be asked to flock.
    const REQUIRED: bool = false;
}

impl FlockRecord {
    /// The least of a setting that must be above 0.
    pub const LEAST: f32 = 1e-4;
    /// The most of any setting.
    pub const MOST: f32 = 1e6;

    pub(crate) fn check(&self, graph: Option<&Graph>, index: usize) -> Result<(), PackError> {
        require::<Self>(index == 0, index, "there is more than one")?;
        let parameters = graph.map_or(&[][..], |graph| graph.tables().parameters);
        let is_float =
            |at: u32| parameters.get(at as usize).is_some_and(|it| it.kind() == ParameterKind::Float);
        let matches = graph.is_some_and(|graph| graph.matching_nodes().len() > 0);
        let drives = (is_float(self.speed_parameter) || self.speed_parameter == NONE && matches)
            && (self.direction_parameter == NONE || is_float(self.direction_parameter));
        require::<Self>(drives, index, "it drives something other than a float parameter")?;
        let positive = [self.rate, self.speed, self.max_speed, self.radius, self.spacing, self.goal];
        let others =
            [self.turn_rate, self.look_ahead, self.arrival, self.cohesion, self.separation, self.alignment];
        let possible = positive.iter().all(|value| (Self::LEAST..=Self::MOST).contains(value))
            && others.iter().all(|value| (0.0..=Self::MOST).contains(value));
        require::<Self>(possible, index, "one of its settings is out of range")
    }
}
