//! What a liquid does to a rigid body: Archimedes' lift, and drag.
//!
//! The body pushes the liquid aside, so there is none within it. Each part of it counts as wet by the liquid that stands
//! beside the body at that height. Unlike the sum of the pressures on it, that stays steady for a body of any mass.

use glam::{Mat3, Vec3};
use sinew_physics::rigid::{Bounds, Shape};

use super::state::View;

/// The most points along each side of a body.
const MOST_POINTS: f32 = 8.0;
/// The cells over which the fullness falls from 1 to 0 at a surface. A part that is less high gets wet over its own height.
const BLUR: f32 = 1.6;
/// How often a second the liquid that a body displaces would stop it, if both weighed the same.
const DRAG: f32 = 3.0;
/// How strongly the waves that a floating body makes damp it. Without them a light one would hop for ever.
const WAVES: f32 = 0.6;

/// In the world.
#[derive(Clone, Copy, Default)]
pub struct Immersion {
    /// Of the liquid that a body displaces.
    pub mass: f32,
    /// Of the liquid that the rest of it would displace.
    pub dry_mass: f32,
    /// The middle of what it displaces, from the body's centre.
    pub arm: Vec3,
    /// Of the liquid around it.
    pub velocity: Vec3,
    pub gravity: Vec3,
    /// The body's.
    pub size: f32,
}

impl View<'_> {
    /// `None` if `shape` is dry.
    pub fn immersion(&self, shape: &Shape) -> Option<Immersion> {
        let (tank, own) = (&self.header.tank, self.header.tank.shape_in(shape));
        let Bounds { low, high } =
            Some(own.bounds().grown(1.2)).filter(|it| it.overlaps(&self.fluid.cells.bounds()))?;
        let reach = own.half_size + own.radius;
        let counts = reach.to_array().map(|reach| libm::ceilf(2.0 * reach).clamp(3.0, MOST_POINTS) as usize);
        let height: f32 =
            (0..3).map(|axis| own.axes.col(axis).y.abs() * 2.0 * reach[axis] / counts[axis] as f32).sum();
        let sharpness = (BLUR / height).max(1.0);
        let (mut inside, mut wet, mut moment, mut momentum) = (0.0, 0.0, Vec3::ZERO, Vec3::ZERO);
        for number in 0..counts.iter().product() {
            let steps = [number % counts[0], number / counts[0] % counts[1], number / counts[0] / counts[1]];
            let local =
                Vec3::from([0, 1, 2].map(|axis| (2 * steps[axis] + 1) as f32 / counts[axis] as f32 - 1.0))
                    * reach;
            if (local.abs() - own.half_size).max(Vec3::ZERO).length() > own.radius {
                continue;
            }
            let (place, mut sums) = (own.centre + own.axes * local, (0.0, 0.0, Vec3::ZERO));
            for beside in
                [place.with_x(low.x), place.with_x(high.x), place.with_z(low.z), place.with_z(high.z)]
            {
                // Each counts by its own fullness, so a side at a wall or at another body has no say.
                let probe = self.probe(beside).unwrap_or_default();
                let weight = probe.amount / (1.0 + place.distance(beside));
                sums = (
                    sums.0 + weight,
                    sums.1 + weight * probe.amount.min(1.0),
                    sums.2 + probe.velocity * weight,
                );
            }
            inside += 1.0;
            if sums.0 > 1e-4 {
                let share = ((sums.1 / sums.0 - 0.5) * sharpness + 0.5).clamp(0.0, 1.0);
                (wet, moment, momentum) = (
                    wet + share,
                    moment + (place - own.centre) * share,
                    momentum + sums.2 * (share / sums.0),
                );
            }
        }
        let whole = self.fluid.record.density * volume_of(shape);
        let immersion = Immersion {
            mass: whole * wet / inside,
            dry_mass: whole * (inside - wet) / inside,
            arm: tank.axes * moment / wet,
            velocity: tank.axes * momentum / wet,
            gravity: self.fluid.record.gravity.into(),
            size: (shape.half_size + shape.radius).element_sum() / 1.5,
        };
        (wet > 1e-3 && immersion.mass.is_finite() && immersion.velocity.is_finite()).then_some(immersion)
    }
}

fn volume_of(&Shape { half_size, radius, .. }: &Shape) -> f32 {
    8.0 * half_size.element_product()
        + core::f32::consts::PI * radius * radius * (2.0 * half_size.x + 4.0 / 3.0 * radius)
}

impl Immersion {
    /// A body's velocity and spin after the liquid has acted for `seconds`. The body falls by itself.
    pub fn pushed(
        &self,
        [velocity, spin]: [Vec3; 2],
        (inverse_mass, inverse_inertia): (f32, Mat3),
        seconds: f32,
    ) -> [Vec3; 2] {
        let ratio = self.mass * inverse_mass;
        // Half of what it displaces must be moved with it, so even a balloon rises at no more than twice the gravity.
        let slowed = 1.0 / (1.0 + 0.5 * ratio);
        let velocity = velocity + self.gravity * (((1.0 - ratio) * slowed - 1.0) * seconds);
        let spin = spin + inverse_inertia * self.arm.cross(self.gravity * (-self.mass * slowed * seconds));
        let waves = WAVES * self.dry_mass * inverse_mass * libm::sqrtf(self.gravity.length() / self.size);
        let kept =
            |speed: f32| 1.0 / (1.0 + (waves + ratio * slowed * (DRAG + 0.5 * speed / self.size)) * seconds);
        [
            self.velocity.lerp(velocity, kept(velocity.distance(self.velocity))),
            spin * kept(spin.length() * self.size),
        ]
    }
}
