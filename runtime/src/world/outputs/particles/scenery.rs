//! The colliders and attractors that act on all of a world's particles.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use sinew_effects::particles::Anchor;
use sinew_formats::ColliderShape;
use sinew_formats::records::dynamics::ColliderRecord;

use crate::error::{Error, Result};
use crate::world::World;

/// Of each kind. Every particle is tested against each one.
const CAPACITY: usize = 32;

/// Something in the world that particles stay out of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParticleCollider {
    /// All behind a point.
    Plane {
        /// Any point of it.
        point: [f32; 3],
        /// Toward the free side. Any length but 0 will do.
        normal: [f32; 3],
    },
    /// All near a line. If its ends are the same, it is a sphere.
    Capsule {
        /// Of the line.
        ends: [[f32; 3]; 2],
        /// How near.
        radius: f32,
    },
}

/// A point in the world that pulls or pushes particles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Attractor {
    /// Where it is.
    pub position: [f32; 3],
    /// The acceleration near it. A negative one repels.
    pub strength: f32,
    /// The distance at which that has faded to nothing.
    pub radius: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Scenery {
    attractors: [Anchor; CAPACITY],
    colliders: [ColliderRecord; CAPACITY],
    attractor_count: u32,
    collider_count: u32,
    reserved: [u32; 6],
}

/// A count may come from a forged snapshot, and be too large.
impl Scenery {
    pub(super) fn attractors(&self) -> &[Anchor] {
        self.attractors.get(..self.attractor_count as usize).unwrap_or(&[])
    }

    pub(super) fn colliders(&self) -> &[ColliderRecord] {
        self.colliders.get(..self.collider_count as usize).unwrap_or(&[])
    }
}

impl World<'_> {
    /// Replaces the colliders, up to 32, that all particles meet besides their own character's.
    /// # Errors
    /// If no crowd has particles, there are too many, or one isn't finite, has a negative radius or has no normal.
    pub fn set_particle_colliders(&mut self, colliders: &[ParticleCollider]) -> Result {
        let (mut records, inward) = ([ColliderRecord::zeroed(); CAPACITY], self.core.space.inward);
        let scenery = self.scenery("particle colliders", colliders.len())?;
        for (record, collider) in records.iter_mut().zip(colliders) {
            (record.shape, record.ends, record.radius) = match *collider {
                ParticleCollider::Capsule { ends, radius } => {
                    (ColliderShape::Capsule as u32, ends.map(|end| inward.point(end)), inward.length(radius))
                }
                ParticleCollider::Plane { point, normal } => {
                    // As long as the point is far, so that their sum still holds its direction.
                    let (from, normal) =
                        (Vec3::from(inward.point(point)), Vec3::from(inward.direction(normal)));
                    let end = from + normal / normal.abs().max_element() * from.abs().max_element().max(1.0);
                    (ColliderShape::Plane as u32, [from.into(), end.into()], 0.0)
                }
            };
            if !(record.ends.as_flattened().iter().all(|part| part.is_finite())
                && (0.0..f32::INFINITY).contains(&record.radius))
            {
                return Err(Error::Invalid("a collider isn't finite, or has a negative radius or no normal"));
            }
        }
        (scenery.colliders, scenery.collider_count) = (records, colliders.len() as u32);
        Ok(())
    }

    /// Replaces the attractors, up to 32, that act on all particles besides their own character's.
    /// # Errors
    /// If no crowd has particles, there are too many, or one isn't finite or has a radius out of range.
    pub fn set_attractors(&mut self, attractors: &[Attractor]) -> Result {
        let (mut anchors, inward) = ([Anchor::zeroed(); CAPACITY], self.core.space.inward);
        let scenery = self.scenery("attractors", attractors.len())?;
        for (anchor, &Attractor { position, strength, radius }) in anchors.iter_mut().zip(attractors) {
            let (position, strength, radius) =
                (inward.point(position), inward.length(strength), inward.length(radius));
            if !(Vec3::from(position).is_finite() && strength.is_finite() && radius > 0.0 && radius < 1e9) {
                return Err(Error::Invalid(
                    "an attractor isn't finite, or its radius isn't between 0 and 1e9",
                ));
            }
            *anchor = Anchor { start: position, radius, end: position, strength };
        }
        (scenery.attractors, scenery.attractor_count) = (anchors, attractors.len() as u32);
        Ok(())
    }

    /// If it has room for `count` of `what`.
    fn scenery(&mut self, what: &'static str, count: usize) -> Result<&mut Scenery> {
        if count > CAPACITY {
            return Err(Error::Full { what, capacity: CAPACITY });
        }
        self.features.particles.scenery.first_mut().ok_or(Error::Invalid("no crowd has particles"))
    }
}
