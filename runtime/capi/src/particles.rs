//! Particles.

use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::{Attractor, Particle, ParticleCollider};

use crate::boundary::{Out, choice, items, items_mut, same_layout, with_list};
use crate::characters::{SinewCharacterId, set_each};
use crate::error::{SinewError, SinewStatus};
use crate::world::SinewWorld;

/// One particle, in world space.
#[repr(C)]
pub struct SinewParticle {
    /// Between where its last two steps left it, so that it moves evenly at any frame rate.
    pub position: [f32; 3],
    /// In seconds.
    pub age: f32,
    /// After its last step.
    pub velocity: [f32; 3],
    /// The age at which it ends. It never changes, so it can seed a size or a colour.
    pub lifetime: f32,
}

/// A point in the world that pulls or pushes particles.
#[repr(C)]
pub struct SinewAttractor {
    /// Where it is.
    pub position: [f32; 3],
    /// The acceleration near it. A negative one repels.
    pub strength: f32,
    /// The distance at which that has faded to nothing.
    pub radius: f32,
}

same_layout!(SinewParticle, Particle: position, age, velocity, lifetime);
same_layout!(SinewAttractor, Attractor: position, strength, radius);

/// The form of a `SinewParticleCollider`.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewParticleColliderKind {
    /// All behind `point`. `other` is its normal, toward the free side, of any length but 0.
    Plane = 0,
    /// All within `radius` of the line from `point` to `other`. If those are the same, it is a sphere.
    Capsule = 1,
}

/// Something in the world that particles stay out of.
#[repr(C)]
pub struct SinewParticleCollider {
    /// Says what the rest means.
    pub kind: MaybeUninit<SinewParticleColliderKind>,
    /// A point of a plane, or one end of a capsule.
    pub point: [f32; 3],
    /// A plane's normal, or a capsule's other end.
    pub other: [f32; 3],
    /// Of a capsule.
    pub radius: f32,
}

/// Writes as many of a system's living particles as fit in `capacity`, as of the latest frame that wrote
/// output, and gives how many there are in `count`, which may be above `capacity`. Their order changes
/// from frame to frame.
///
/// `system` is an index of `SINEW_NAME_PARTICLE_SYSTEM`, and the crowd needs `max_particles`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_particles(
    world: *const SinewWorld,
    crowd: u32,
    system: u32,
    particles: *mut SinewParticle,
    capacity: usize,
    count: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let (count, out) = (Out::new(count, "count")?, items_mut(particles.cast(), capacity, "particles")?);
        count.set(world.particles(crowd as usize, system as usize, out)?)
    })
}

/// Fires one of a system's emitters, numbered as in the rig file, without an event. Each character's item of
/// `amounts` is how many particles start when it is next posed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_emit_particles(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    system: u32,
    emitter: u32,
    amounts: *const u32,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (amounts, "amounts"), error, |world, id, &amount| {
        Ok(world.emit_particles(id, system as usize, emitter as usize, amount)?)
    })
}

/// Replaces the colliders, up to 32, that all particles meet besides their own character's. They are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_particle_colliders(
    world: *mut SinewWorld,
    colliders: *const SinewParticleCollider,
    count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let colliders = items(colliders, count, "colliders")?;
        let convert = |index: usize| {
            let SinewParticleCollider { kind, point, other, radius } = colliders[index];
            Ok(match choice(kind, "colliders.kind")? {
                SinewParticleColliderKind::Plane => ParticleCollider::Plane { point, normal: other },
                SinewParticleColliderKind::Capsule => {
                    ParticleCollider::Capsule { ends: [point, other], radius }
                }
            })
        };
        with_list("colliders", count, convert, |colliders| Ok(world.set_particle_colliders(colliders)?))
    })
}

/// Replaces the attractors, up to 32, that act on all particles besides their own character's. They are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_attractors(
    world: *mut SinewWorld,
    attractors: *const SinewAttractor,
    count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        Ok(world.set_attractors(items(attractors.cast(), count, "attractors")?)?)
    })
}
