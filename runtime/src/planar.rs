//! Vectors along the ground, as x and z, and turns about Y. All round alike on every platform.

use core::f32::consts::TAU;

use glam::Vec2;
pub(crate) use sinew_effects::flock::length;

#[inline]
pub(crate) fn level([x, _, z]: [f64; 3]) -> Vec2 {
    Vec2::new(x as f32, z as f32)
}

/// `vector`, made no longer than `most`.
#[inline]
pub(crate) fn at_most(vector: Vec2, most: f32) -> Vec2 {
    if vector.length_squared() > most * most { vector * (most / length(vector)) } else { vector }
}

/// A turn from +Z toward +X.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    sin: f32,
    cos: f32,
}

impl Turn {
    #[inline]
    pub(crate) fn by(radians: f32) -> Self {
        let (sin, cos) = libm::sincosf(radians);
        Self { sin, cos }
    }

    #[inline]
    pub(crate) fn of(self, Vec2 { x, y: z }: Vec2) -> Vec2 {
        Vec2::new(self.cos * x + self.sin * z, self.cos * z - self.sin * x)
    }
}

/// The shortest turn from one direction to another.
#[inline]
pub(crate) fn angle_between(from: Vec2, to: Vec2) -> f32 {
    libm::atan2f(to.perp_dot(from), from.dot(to))
}

/// The same turn, made no larger than half a circle.
#[inline]
pub(crate) fn shortest(radians: f32) -> f32 {
    if radians.abs() < 0.5 * TAU { radians } else { radians - TAU * libm::roundf(radians / TAU) }
}

/// A critically damped spring, in closed form, after some seconds.
#[derive(Clone, Copy)]
pub(crate) struct Spring {
    frequency: f32,
    seconds: f32,
    decay: f32,
}

impl Spring {
    /// In one `half_life` it covers about half of a change, from rest.
    #[inline]
    pub(crate) fn new(half_life: f32, seconds: f32) -> Self {
        let frequency = 2.0 * core::f32::consts::LN_2 / half_life;
        Self { frequency, seconds, decay: libm::expf(-frequency * seconds) }
    }

    /// From an offset from the goal and its rate of change, to the same later and the integral of the offset.
    #[inline]
    pub(crate) fn run(self, offset: f32, rate: f32) -> [f32; 3] {
        let Self { frequency, seconds, decay } = self;
        let slope = rate + offset * frequency;
        let later = decay * (offset + slope * seconds);
        let integral = (offset - later + slope * (1.0 - decay) / frequency) / frequency;
        [later, decay * (rate - slope * frequency * seconds), integral]
    }
}
