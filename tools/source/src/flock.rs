//! How a character walks in a flock. `docs/crowds.md` describes the rules.

use sinew_formats::records::FlockRecord;

use super::Character;
use super::graph::ParameterKind;
use crate::{Error, Result};

/// The settings of a flock. Lengths and speeds are the world's, whatever the character's own units.
#[derive(Clone, Debug, PartialEq)]
pub struct Flock {
    /// The float parameter of the graph that takes the speed, in the character's own units. With none, it
    /// steers the graph's matching nodes.
    pub speed_parameter: Option<String>,
    /// The one that takes the degrees by which it should turn to its left.
    pub direction_parameter: Option<String>,
    /// Steps a second.
    pub rate: f64,
    /// How fast it walks when nothing is in its way.
    pub speed: f64,
    /// The most that it is ever asked for.
    pub max_speed: f64,
    /// The most radians a second by which the flock itself turns it. 0 leaves turning to its clips.
    pub turn_rate: f64,
    /// How far it sees.
    pub radius: f64,
    /// The distance that it tries to keep from others. Its body counts as half that wide.
    pub spacing: f64,
    /// The seconds ahead in which it avoids collisions.
    pub look_ahead: f64,
    /// It stops this far from its goal.
    pub arrival: f64,
    /// The weight of moving toward its group.
    pub cohesion: f64,
    /// Of keeping clear of everyone.
    pub separation: f64,
    /// Of matching its group's velocity.
    pub alignment: f64,
    /// Of heading for its goal.
    pub goal: f64,
}

impl Flock {
    /// Settings for people in metres, or for anything else that walks at `speed` and keeps `spacing`.
    pub fn new(speed_parameter: Option<String>, speed: f64, spacing: f64) -> Self {
        Self {
            speed_parameter,
            direction_parameter: None,
            rate: 30.0,
            speed,
            max_speed: 1.3 * speed,
            turn_rate: 90_f64.to_radians(),
            radius: 2.5 * spacing,
            spacing,
            look_ahead: 1.5,
            arrival: 0.5 * spacing,
            cohesion: 0.2,
            separation: 2.0,
            alignment: 0.5,
            goal: 1.0,
        }
    }

    /// The index of a parameter that a flock can drive.
    pub fn parameter(name: &str, character: &Character) -> Result<usize> {
        let graph = character.graph.as_ref().ok_or_else(|| Error::new("a flock needs a graph to drive"))?;
        let names = graph.parameters.iter().map(|parameter| parameter.name.text.as_str());
        match names.clone().position(|known| known == name) {
            Some(index) if graph.parameters[index].kind == ParameterKind::Float => Ok(index),
            Some(_) => Err(Error::new(format!("the parameter {name:?} isn't a float"))),
            None => Err(Error::new(format!("the graph has no parameter named {name:?}"))
                .with_help("declare it under [graph.parameters]")
                .with_suggestion(name, names)),
        }
    }

    /// The key of the first setting that can't work, and why.
    pub fn mistake(&self) -> Option<(&'static str, Error)> {
        let (least, most) = (f64::from(FlockRecord::LEAST), f64::from(FlockRecord::MOST));
        let ranges = [
            ("rate", self.rate, least),
            ("speed", self.speed, least),
            ("max_speed", self.max_speed, least),
            ("turn_rate", self.turn_rate, 0.0),
            ("spacing", self.spacing, least),
            ("radius", self.radius, least),
            ("look_ahead", self.look_ahead, 0.0),
            ("arrival", self.arrival, 0.0),
            ("cohesion", self.cohesion, 0.0),
            ("separation", self.separation, 0.0),
            ("alignment", self.alignment, 0.0),
            ("goal", self.goal, least),
        ];
        if let Some((key, _, least)) =
            ranges.iter().find(|(_, value, least)| !(*least..=most).contains(value))
        {
            return Some((key, Error::new(format!("{key} must be from {least:.4} to {most}"))));
        }
        let rules = [
            ("max_speed", self.max_speed < self.speed, "max_speed is below speed"),
            ("radius", self.radius < self.spacing, "radius is below spacing, so nobody could keep that"),
            (
                "turn_rate",
                self.turn_rate == 0.0 && self.direction_parameter.is_none() && self.speed_parameter.is_some(),
                "with no turn_rate and no direction parameter, nobody could turn",
            ),
            (
                "parameters",
                self.direction_parameter.is_some() && self.direction_parameter == self.speed_parameter,
                "one parameter can't take both the speed and the direction",
            ),
        ];
        rules.into_iter().find(|rule| rule.1).map(|(key, _, cause)| (key, Error::new(cause)))
    }
}
