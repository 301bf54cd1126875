//! Particle systems. Places and directions on a character are in the model space of its rest pose,
//! and all other lengths are the world's.

use glam::DVec3;
use sinew_formats::records::particles::{FORCE_RADII, FORCE_STRENGTHS, MAX_COUNT, MAX_RATE};

use super::Character;
use super::dynamics::Integrator;
use crate::Error;

/// Particles that move alike, and share a pool.
#[derive(Clone, Debug, PartialEq)]
pub struct ParticleSystem {
    /// Unique in its character.
    pub name: String,
    /// At least one.
    pub emitters: Vec<Emitter>,
    /// They act on the particles of their own character.
    pub attractors: Vec<Attractor>,
    /// Indices of the character's colliders, which its own particles meet.
    pub colliders: Vec<usize>,
    /// How a step is taken.
    pub integrator: Integrator,
    /// Steps a second.
    pub rate: f64,
    /// The least and the most seconds that a particle lives.
    pub lifetime: [f64; 2],
    /// The least and the most that it starts with.
    pub speed: [f64; 2],
    /// The widest angle from its emitter's direction, in radians.
    pub spread: f64,
    /// An acceleration.
    pub gravity: DVec3,
    /// The deceleration for each unit of speed.
    pub drag: f64,
    /// How near its centre can come to a collider.
    pub radius: f64,
    /// The share of its speed of approach that it leaves a collider with.
    pub bounce: f64,
    /// Coulomb's.
    pub friction: f64,
    /// Makes each particle an [`Attractor`] of the others.
    pub attraction: Option<MutualForce>,
    /// The same, outward.
    pub repulsion: Option<MutualForce>,
    /// Its strength is the acceleration at a distance of 1. Within its radius it falls back toward 0.
    pub mutual_gravity: Option<MutualForce>,
}

/// How each particle of a system acts on each of the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MutualForce {
    /// An acceleration, from 0 to 1e9.
    pub strength: f64,
    /// From 0.0001 to 1e6.
    pub radius: f64,
}

/// Where particles start, and when.
#[derive(Clone, Debug, PartialEq)]
pub struct Emitter {
    /// The joint that carries it; `None` stays still in model space.
    pub joint: Option<usize>,
    /// Where it is.
    pub position: DVec3,
    /// Of any length but 0.
    pub direction: DVec3,
    /// The event that fires it. Without one, only the host does.
    pub event: Option<String>,
    /// Particles for each event.
    pub count: f64,
}

/// A point on a character that pulls or pushes its particles.
#[derive(Clone, Debug, PartialEq)]
pub struct Attractor {
    /// The joint that carries it; `None` stays still in model space.
    pub joint: Option<usize>,
    /// Where it is.
    pub position: DVec3,
    /// The acceleration near it. A negative one repels.
    pub strength: f64,
    /// The distance at which that has faded to nothing.
    pub radius: f64,
}

impl Emitter {
    /// It points up, and has no event yet, for which it would give 8 particles.
    pub fn new(joint: Option<usize>, position: DVec3) -> Self {
        Self { joint, position, direction: DVec3::Y, event: None, count: 8.0 }
    }
}

impl Attractor {
    /// From its fields.
    pub fn new(joint: Option<usize>, position: DVec3, strength: f64, radius: f64) -> Self {
        Self { joint, position, strength, radius }
    }
}

impl ParticleSystem {
    /// The defaults.
    pub fn new(name: impl Into<String>, emitters: Vec<Emitter>) -> Self {
        Self {
            name: name.into(),
            emitters,
            attractors: Vec::new(),
            colliders: Vec::new(),
            integrator: Integrator::SemiImplicitEuler,
            rate: 60.0,
            lifetime: [1.0; 2],
            speed: [1.0; 2],
            spread: 30_f64.to_radians(),
            gravity: DVec3::NEG_Y * 9.81,
            drag: 0.0,
            radius: 0.0,
            bounce: 0.0,
            friction: 0.5,
            attraction: None,
            repulsion: None,
            mutual_gravity: None,
        }
    }

    /// The key of the first setting that can't work, and why.
    pub fn mistake(&self, character: &Character) -> Option<(&'static str, Error)> {
        let size = |value: f64| value >= 0.0 && (value as f32).is_finite();
        let range = |[least, most]: [f64; 2]| size(least) && size(most) && least <= most;
        let finite = |vector: DVec3| vector.as_vec3().is_finite();
        let model = character.skeleton.rest_model();
        let carries = |joint: Option<usize>| {
            joint.is_none_or(|joint| model.get(joint).is_some_and(|it| it.matrix3.determinant().is_normal()))
        };
        let (emitters, attractors) = (|| self.emitters.iter(), || self.attractors.iter());
        let works = |force: Option<MutualForce>| {
            force.is_none_or(|it| {
                FORCE_STRENGTHS.contains(&(it.strength as f32)) && FORCE_RADII.contains(&(it.radius as f32))
            })
        };
        let force_limits = "a force needs a strength from 0 to 1e9, and a radius from 0.0001 to 1e6";
        let rules = [
            ("emitters", !self.emitters.is_empty(), "it needs an emitter"),
            (
                "emitters",
                emitters().all(|it| carries(it.joint)),
                "an emitter's joint is missing, or flat at rest",
            ),
            (
                "emitters",
                emitters().all(|it| finite(it.position) && it.direction.try_normalize().is_some()),
                "an emitter needs a finite place, and a direction",
            ),
            (
                "emitters",
                emitters().all(|it| (0.0..=MAX_COUNT.into()).contains(&it.count)),
                "an emitter's count must be from 0 to 65,536",
            ),
            (
                "attractors",
                attractors().all(|it| carries(it.joint)),
                "an attractor's joint is missing, or flat at rest",
            ),
            (
                "attractors",
                attractors().all(|it| {
                    finite(it.position) && size(it.strength.abs()) && (1e-9..1e9).contains(&it.radius)
                }),
                "an attractor must be finite, with a radius from 1e-9 to 1e9",
            ),
            (
                "colliders",
                self.colliders.iter().all(|&index| index < character.dynamics.colliders.len()),
                "one of its colliders doesn't exist",
            ),
            ("rate", (1.0..=MAX_RATE.into()).contains(&self.rate), "the rate must be from 1 to 1,000"),
            (
                "lifetime",
                range(self.lifetime) && self.lifetime[0] > 0.0,
                "a lifetime must be above 0, the shorter first",
            ),
            ("speed", range(self.speed), "a speed must be 0 or more, the slower first"),
            (
                "spread",
                (0.0..=std::f64::consts::PI).contains(&self.spread),
                "the spread must be from 0 to 180 degrees",
            ),
            ("gravity", finite(self.gravity), "the gravity isn't finite"),
            ("drag", size(self.drag), "the drag must be 0 or more"),
            (
                "drag",
                self.drag <= self.rate || self.integrator == Integrator::ImplicitEuler,
                "a drag above the rate would throw particles back: raise the rate, or use \"implicit_euler\"",
            ),
            ("radius", size(self.radius), "the radius must be 0 or more"),
            ("bounce", (0.0..=1.0).contains(&self.bounce), "the bounce must be from 0 to 1"),
            ("friction", size(self.friction), "the friction must be 0 or more"),
            ("attraction", works(self.attraction), force_limits),
            ("repulsion", works(self.repulsion), force_limits),
            ("mutual_gravity", works(self.mutual_gravity), force_limits),
        ];
        rules.into_iter().find(|rule| !rule.1).map(|(key, _, cause)| (key, Error::new(cause)))
    }
}
