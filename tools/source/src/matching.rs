//! A node that matches motion, as its author wrote it. `docs/matching.md` says what each setting does.

pub use sinew_formats::records::matching::Follow;

use super::graph::Text;
use crate::{Error, Result, Skeleton, edit};

/// The settings of a matching node. Lengths are the character's own.
#[derive(Clone, Debug, PartialEq)]
pub struct Matching {
    /// The names of the clips that it chooses from.
    pub clips: Vec<Text>,
    /// Parts of them that are never played.
    pub left_out: Vec<Part>,
    /// What is compared. With none, [`Feature::of_biped`].
    pub features: Vec<Feature>,
    /// Up to 16.
    pub tags: Vec<Tag>,
    /// Whether the clips' mirror images are played too. By default, if the features' joints have partners.
    pub mirrored: Option<bool>,
    /// Rows a second.
    pub rate: f64,
    /// Expressions for the wanted velocity along the world's two level axes.
    pub velocity: Option<[Text; 2]>,
    /// The same for the wanted facing. With none, or no length, it faces the way that it goes.
    pub facing: Option<[Text; 2]>,
    /// An expression for the seconds between searches.
    pub interval: Text,
    /// What moves the root.
    pub follows: Follow,
    /// The furthest that the root and the controller get apart. By default a sixth of the hips' height.
    pub leash: Option<f64>,
    /// The seconds in which the controller's velocity makes half of a change.
    pub half_life: f64,
    /// The same for its facing.
    pub turn_half_life: f64,
    /// The seconds of inertialization after a jump.
    pub duration: f64,
    /// How much cheaper than what is playing a row must be.
    pub jump_cost: f64,
}

/// All of a clip, or some of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Its name.
    pub clip: Text,
    /// In seconds.
    pub times: Option<[f64; 2]>,
}

/// Parts of clips that a search can be held to, or kept from.
#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    /// Unique in its node.
    pub name: Text,
    /// What has the tag.
    pub parts: Vec<Part>,
    /// A condition under which nothing else is played.
    pub require: Option<Text>,
    /// A condition under which these aren't played.
    pub forbid: Option<Text>,
}

/// One thing that is compared.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// What it is.
    pub measure: Measure,
    /// How much it counts, once it has been normalized.
    pub weight: f64,
}

/// What a [`Feature`] compares.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    /// Of this joint.
    Position(usize),
    /// Of this joint.
    Velocity(usize),
    /// Where the root will be after each of these seconds.
    PathPosition(Vec<f64>),
    /// The way that it will face.
    PathFacing(Vec<f64>),
    /// How unusual a way of standing is. The usual one is always wanted.
    Posture,
}

impl Matching {
    /// The defaults, which leave the controller at rest.
    pub fn new(clips: Vec<Text>) -> Self {
        Self {
            clips,
            left_out: Vec::new(),
            features: Vec::new(),
            tags: Vec::new(),
            mirrored: None,
            rate: 60.0,
            velocity: None,
            facing: None,
            interval: "0.1".into(),
            follows: Follow::Held,
            leash: None,
            half_life: 0.27,
            turn_half_life: 0.27,
            duration: 0.25,
            jump_cost: 0.1,
        }
    }
}

impl Feature {
    /// The seconds ahead at which a trajectory is compared by default.
    pub const TIMES: [f64; 3] = [1.0 / 3.0, 2.0 / 3.0, 1.0];

    /// The position and the velocity of each of `feet`, the velocity of the hips, a second of the trajectory,
    /// and the posture.
    /// # Errors
    /// If there are fewer than two feet.
    pub fn of_biped(skeleton: &Skeleton, feet: &[usize]) -> Result<Vec<Self>> {
        let hips: usize = edit::hips(skeleton, feet).ok_or_else(|| {
            Error::new("matching needs two feet, and the joints' names don't tell which they are")
                .with_help("name them: [skeleton] feet = [\"a\", \"b\"]; or list the node's `features`")
        })?;
        let of_feet = |measure: fn(usize) -> Measure, weight: f64| {
            feet.iter().map(move |&foot| (measure(foot), weight))
        };
        let rest = [
            (Measure::Velocity(hips), 1.0),
            (Measure::PathPosition(Self::TIMES.into()), 1.0),
            (Measure::PathFacing(Self::TIMES.into()), 1.5),
            (Measure::Posture, 1.0),
        ];
        let all = of_feet(Measure::Position, 0.75).chain(of_feet(Measure::Velocity, 1.0)).chain(rest);
        Ok(all.map(|(measure, weight)| Self { measure, weight }).collect())
    }
}
