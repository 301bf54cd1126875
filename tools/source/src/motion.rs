//! What a clip holds beside its poses.

use glam::{DAffine3, DQuat, DVec3, DVec4};

use super::{Clip, Key, Track};

/// How a clip moves its character, and what happens when.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Motion {
    /// The motion taken out of the poses: a translation, and in `w` an unwrapped turn about +Y.
    /// It is linear between keys, and zero at time 0.
    pub root: Option<Track<DVec4>>,
    /// For a clip made in place, the velocity that carries it. It adds to `root`.
    pub velocity: Option<DVec3>,
    /// In any order.
    pub events: Vec<Event>,
    /// Moments that blended clips pass together, in any order.
    pub markers: Vec<Event>,
    /// In any order. Those of one foot don't overlap.
    pub contacts: Vec<Contact>,
    /// The parts that a slot can loop or jump to, in any order.
    pub sections: Vec<Section>,
}

/// A named part of a clip. It lasts until the next one starts.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    /// Unique in its clip.
    pub name: String,
    /// In seconds.
    pub start: f64,
    /// What a slot plays after it.
    pub next: NextSection,
}

/// What follows a [`Section`].
#[derive(Clone, Debug, Default, PartialEq)]
pub enum NextSection {
    /// The one that comes after it in the clip.
    #[default]
    Following,
    /// The one with this name, which may be itself.
    Named(String),
    /// Nothing: the clip ends there.
    End,
}

/// A named moment, or a range.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// From 0 to the clip's duration.
    pub time: f64,
    /// Any number of events may share one.
    pub name: String,
    /// When a character has too little room for its events, the lowest priority is lost first.
    pub priority: u8,
    /// Whether it fires even while its state fades out after the game has cut it short.
    pub when_cancelled: bool,
    /// Where it ends, if it is a range.
    pub end: Option<f64>,
    /// Numbers that it carries for the game.
    pub values: [f64; 4],
    /// Text that it carries for the game.
    pub text: String,
}

/// A time during which one foot is planted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The foot.
    pub joint: usize,
    /// From 0 to the clip's duration.
    pub start: f64,
    /// In a loop it may pass the duration, and so end in the next cycle.
    pub end: f64,
}

impl Event {
    /// At `time` seconds into its clip.
    pub fn new(name: impl Into<String>, time: f64) -> Self {
        Self {
            time,
            name: name.into(),
            priority: 0,
            when_cancelled: false,
            end: None,
            values: [0.0; 4],
            text: String::new(),
        }
    }
}

impl Key for DVec4 {}

impl Motion {
    /// The root's translation and yaw at `time`.
    pub fn root_at(&self, time: f64) -> DVec4 {
        let extracted: DVec4 = self.root.as_ref().map_or(DVec4::ZERO, |track| track.sample(time));
        extracted + (self.velocity.unwrap_or_default() * time).extend(0.0)
    }
}

/// The matrix of a root key.
pub fn root_matrix(key: DVec4) -> DAffine3 {
    DAffine3::from_rotation_translation(DQuat::from_rotation_y(key.w), key.truncate())
}

impl Clip {
    /// What carries the model pose into the world at `time`, for a character that starts at the origin.
    pub fn root_transform(&self, time: f64) -> DAffine3 {
        root_matrix(self.motion.root_at(time.clamp(0.0, self.duration)))
    }

    /// The mean velocity of the root.
    pub fn travel_velocity(&self) -> DVec3 {
        let extracted = self.motion.root.as_ref().filter(|_| self.duration > 0.0);
        extracted.map_or(DVec3::ZERO, |track| track.sample(self.duration).truncate() / self.duration)
            + self.motion.velocity.unwrap_or_default()
    }
}
