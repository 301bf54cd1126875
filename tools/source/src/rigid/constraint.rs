//! What joins two rigid bodies.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DQuat, DVec3};

use super::{Assembly, ConstraintKind};
use crate::{Error, Result};

/// A swing can be limited to no more than this, since its angles mean less and less toward half a turn.
const WIDEST_SWING: f64 = 150.0 * PI / 180.0;

/// The second body turns or slides in a frame that the first carries.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    /// Unique in its character.
    pub name: String,
    /// Says which limits count.
    pub kind: ConstraintKind,
    /// Among those of its assembly.
    pub bodies: [usize; 2],
    /// Where they are joined.
    pub anchor: DVec3,
    /// From the constraint's axes to the model's, as each body carries them at rest. X is the axis of the twist, the pin
    /// or the slide. Angles are 0 where the two agree.
    pub frames: [DQuat; 2],
    /// The least and the most radians about X, or for a prismatic one metres along it. `None` is free.
    pub range: Option<[f64; 2]>,
    /// The same about Y and about Z, for a ball.
    pub swing: Option<[[f64; 2]; 2]>,
    /// The torque, or for a prismatic one the force, that it takes to move it.
    pub friction: f64,
    /// The frequency in hertz with which all that hangs from it springs back to the animated pose. 0 is no spring.
    pub stiffness: f64,
    /// The spring's damping ratio.
    pub damping: f64,
    /// The speed that its motor aims for, and the motor's most torque or force.
    pub motor: Option<[f64; 2]>,
    /// Whether the two bodies still collide.
    pub collides: bool,
}

impl Constraint {
    /// With no limits, friction, spring or motor. `axis` may have any length but 0.
    pub fn new(
        name: impl Into<String>,
        kind: ConstraintKind,
        bodies: [usize; 2],
        anchor: DVec3,
        axis: DVec3,
    ) -> Self {
        Self {
            name: name.into(),
            kind,
            bodies,
            anchor,
            frames: [Self::frame(axis, DVec3::Z); 2],
            range: None,
            swing: None,
            friction: 0.0,
            stiffness: 0.0,
            damping: 0.5,
            motor: None,
            collides: false,
        }
    }

    /// The frame whose X is along `axis`, and whose Y leans `toward` that direction or, failing that, upward.
    pub fn frame(axis: DVec3, toward: DVec3) -> DQuat {
        let x: DVec3 = axis.normalize_or(DVec3::X);
        let across =
            |direction: DVec3| Some(direction.reject_from_normalized(x)).filter(|it| it.length() > 0.1);
        let y: DVec3 = across(toward).or(across(DVec3::Y)).unwrap_or(x.any_orthonormal_vector()).normalize();
        DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize()
    }

    /// The twist about X, and then the swing about Y and Z, that make up the second frame's `rotation` in the first.
    pub fn angles(rotation: DQuat) -> [f64; 3] {
        let [x, y, z, w] = (rotation * rotation.w.signum()).to_array();
        let squared: f64 = w * w + x * x;
        [libm::atan2(x, w), libm::atan2(w * y - x * z, squared), libm::atan2(w * z + x * y, squared)]
            .map(|half| 2.0 * half)
    }

    /// Widens the limits to take in the rest pose. Tells whether it had to.
    pub fn admit_rest_pose(&mut self) -> bool {
        let (before, angles) =
            ((self.range, self.swing), Self::angles(self.frames[0].inverse() * self.frames[1]));
        let widen = |[low, high]: [f64; 2], angle: f64| {
            [if angle < low - 1e-6 { angle } else { low }, if angle > high + 1e-6 { angle } else { high }]
        };
        self.range = self.range.map(|range| widen(range, angles[0]));
        self.swing = self.swing.map(|[y, z]| [widen(y, angles[1]), widen(z, angles[2])]);
        before != (self.range, self.swing)
    }

    /// # Errors
    /// What makes it impossible.
    pub fn check(&self, assembly: &Assembly) -> Result<()> {
        let [first, second] = self.bodies.map(|body| assembly.bodies.get(body));
        let swings = || self.swing.iter().flatten();
        let is_within = |values: &[f64], most: f64| values.iter().all(|value| (0.0..=most).contains(value));
        let [speed, force] = self.motor.unwrap_or_default();
        let widest: f64 = if self.kind == ConstraintKind::Prismatic { 1e6 } else { TAU - 0.01 };
        let cause: &str = match first.zip(second) {
            None => "one of its bodies doesn't exist",
            Some(_) if self.bodies[0] == self.bodies[1] => "it joins a body to itself",
            Some((first, second)) if first.is_animated() && second.is_animated() => {
                "both of its bodies are animated"
            }
            _ if self.range.iter().chain(swings()).any(|[low, high]| low > high) => {
                "a limit ends before it starts"
            }
            _ if self.range.is_some_and(|[low, high]| !is_within(&[high - low], widest)) => {
                "its range must be under a whole turn; leave it out to let it turn freely"
            }
            _ if !swings().flatten().all(|angle| angle.abs() <= WIDEST_SWING + 1e-9) => {
                "a swing can be limited to 150 degrees at most; leave it out to let it swing freely"
            }
            _ if !is_within(&[self.friction, force, speed.abs(), self.anchor.length()], 1e9) => {
                "its friction and its motor's force must be from 0 to 1e9, and its anchor and speed finite"
            }
            _ if !is_within(&[self.stiffness, self.damping], 100.0) => {
                "its stiffness and its damping must be from 0 to 100"
            }
            _ if !self.frames.iter().all(|frame| frame.is_normalized()) => "a frame isn't of unit length",
            _ => return Ok(()),
        };
        Err(Error::new(cause))
    }
}
