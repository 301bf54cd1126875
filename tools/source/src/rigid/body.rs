//! One rigid body, and its mass and inertia.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use sinew_formats::BodyShape;

use crate::{Error, Result, Skeleton};

/// In metres, and in kilograms.
const SIZES: std::ops::RangeInclusive<f64> = 1e-3..=1e4;
const MASSES: std::ops::RangeInclusive<f64> = 1e-5..=1e9;

/// The form of a [`Body`], about its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Shape {
    /// Of an animated body that only holds a constraint.
    Point,
    Sphere {
        radius: f64,
    },
    /// All within its radius of a line along X.
    Capsule {
        half_length: f64,
        radius: f64,
    },
    Box {
        half_size: DVec3,
    },
}

impl From<BodyShape> for Shape {
    fn from(shape: BodyShape) -> Self {
        match shape {
            BodyShape::Sphere { radius } => Self::Sphere { radius: radius.into() },
            BodyShape::Capsule { half_length, radius } => {
                Self::Capsule { half_length: half_length.into(), radius: radius.into() }
            }
            BodyShape::Box { half_size } => Self::Box { half_size: half_size.map(f64::from).into() },
            _ => Self::Point,
        }
    }
}

impl Shape {
    /// The half size of a box, and the radius around that.
    pub fn rounded_box(self) -> (DVec3, f64) {
        match self {
            Self::Point => (DVec3::ZERO, 0.0),
            Self::Sphere { radius } => (DVec3::ZERO, radius),
            Self::Capsule { half_length, radius } => (DVec3::X * half_length, radius),
            Self::Box { half_size } => (half_size, 0.0),
        }
    }

    /// In cubic metres.
    pub fn volume(self) -> f64 {
        let (half, radius) = self.rounded_box();
        8.0 * half.element_product() + PI * radius * radius * (2.0 * half.x + 4.0 / 3.0 * radius)
    }

    /// About its own axes, for each kilogram.
    pub fn inertia(self) -> DVec3 {
        let (half, radius) = self.rounded_box();
        let (squares, squared) = (half * half, radius * radius);
        if radius == 0.0 {
            return (squares.element_sum() - squares) / 3.0;
        }
        let cylinder: f64 = 2.0 * half.x / (2.0 * half.x + 4.0 / 3.0 * radius);
        let along: f64 = squared * (0.5 * cylinder + 0.4 * (1.0 - cylinder));
        let of_caps: f64 = 0.4 * squared + squares.x + 0.75 * half.x * radius;
        let across: f64 = cylinder * (squares.x / 3.0 + 0.25 * squared) + (1.0 - cylinder) * of_caps;
        DVec3::new(along, across, across)
    }
}

/// Something that keeps its shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    /// Unique in its character.
    pub name: String,
    /// The joint that it moves or, if it is animated, that moves it. `None` stays still in model space.
    pub joint: Option<usize>,
    /// About its centre.
    pub shape: Shape,
    /// Of its centre.
    pub position: DVec3,
    /// From its own axes to the model's.
    pub rotation: DQuat,
    /// In kilograms. `None` is an animated body, which nothing can push.
    pub mass: Option<f64>,
    /// Coulomb's.
    pub friction: f64,
    /// The share of its speed of approach that it leaves a contact with.
    pub restitution: f64,
    /// The share of its velocity and its spin that it loses in a second.
    pub drag: f64,
    /// The share of its spin that it loses in a second while it touches something.
    pub rolling_drag: f64,
    /// What it starts with in a powered ragdoll, from 0 to 1.
    pub strength: f64,
    /// What it starts with.
    pub velocity: DVec3,
    /// The same, in radians a second.
    pub spin: DVec3,
    /// Whether only its own assembly meets it.
    pub is_private: bool,
}

impl Body {
    /// Of water, and about that of flesh, in kilograms a cubic metre.
    pub const DENSITY: f64 = 1000.0;

    /// As dense as water.
    pub fn new(name: impl Into<String>, joint: Option<usize>, shape: Shape, position: DVec3) -> Self {
        Self {
            name: name.into(),
            joint,
            shape,
            position,
            rotation: DQuat::IDENTITY,
            mass: Some(Self::DENSITY * shape.volume()),
            friction: 0.6,
            restitution: 0.0,
            drag: 0.0,
            rolling_drag: 0.5,
            strength: 1.0,
            velocity: DVec3::ZERO,
            spin: DVec3::ZERO,
            is_private: false,
        }
    }

    /// Makes it all within `radius` of the line between `ends`. Its mass stays.
    pub fn set_capsule(&mut self, [start, end]: [DVec3; 2], radius: f64) {
        let (along, length) = (end - start).normalize_and_length();
        self.position = start.midpoint(end);
        (self.shape, self.rotation) = match length > 1e-3 * radius {
            true => (
                Shape::Capsule { half_length: 0.5 * length, radius },
                DQuat::from_rotation_arc(DVec3::X, along),
            ),
            false => (Shape::Sphere { radius }, DQuat::IDENTITY),
        };
    }

    /// Those of a capsule's line, or twice the centre of anything else.
    pub fn ends(&self) -> [DVec3; 2] {
        let half: f64 = if let Shape::Capsule { half_length, .. } = self.shape { half_length } else { 0.0 };
        [-half, half].map(|end| self.position + self.rotation * DVec3::X * end)
    }

    /// Whether the animation moves it, and not the simulation.
    pub fn is_animated(&self) -> bool {
        self.mass.is_none()
    }

    /// About the line through `point` along the unit vector `axis`.
    pub fn inertia_about(&self, point: DVec3, axis: DVec3) -> f64 {
        let own: DVec3 = self.rotation.inverse() * axis;
        self.mass.unwrap_or(0.0)
            * (self.shape.inertia().dot(own * own) + (self.position - point).cross(axis).length_squared())
    }

    /// # Errors
    /// What makes it impossible.
    pub fn check(&self, skeleton: &Skeleton) -> Result<()> {
        let is_sized: bool = match self.shape {
            Shape::Point => self.is_animated(),
            Shape::Sphere { radius } => SIZES.contains(&radius),
            Shape::Capsule { half_length, radius } => {
                SIZES.contains(&radius) && (0.0..=*SIZES.end()).contains(&half_length)
            }
            Shape::Box { half_size } => half_size.to_array().iter().all(|half| SIZES.contains(&(2.0 * half))),
        };
        let is_within = |values: &[f64], most: f64| values.iter().all(|value| (0.0..=most).contains(value));
        let cause: &str = match self.joint {
            Some(joint) if joint >= skeleton.joints.len() => "its joint doesn't exist",
            None if !self.is_animated() => "it needs a joint to move, unless it is animated",
            _ if !is_sized => "its sizes must be from 1 mm to 10 km",
            _ if self.mass.is_some_and(|mass| !MASSES.contains(&mass)) => {
                "its mass must be from 0.01 g to 1e9 kg"
            }
            _ if !is_within(&[self.restitution, self.strength], 1.0) => {
                "its restitution and strength must be from 0 to 1"
            }
            _ if !is_within(&[self.friction, self.drag, self.rolling_drag], 100.0) => {
                "its friction and drags must be from 0 to 100"
            }
            _ if !is_within(&[self.position, self.velocity, self.spin].map(DVec3::length), 1e6) => {
                "its position, velocity or spin is over 1e6, or isn't a number"
            }
            _ if !self.rotation.is_normalized() => "its rotation isn't of unit length",
            _ => return Ok(()),
        };
        Err(Error::new(cause))
    }
}
