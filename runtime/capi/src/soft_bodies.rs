//! Reading and pushing soft bodies.

use bytemuck::Zeroable;

use crate::boundary::{item, optional};
use crate::characters::{SinewCharacterId, get_each_sized};
use crate::deform::SinewBounds;
use crate::error::{SinewError, SinewStatus};
use crate::world::SinewWorld;

/// How a soft body lies in the world, and how it moves as a whole.
#[repr(C)]
#[derive(Zeroable)]
pub struct SinewSoftBody {
    /// Of its joint, which follows it as nearly as a rigid thing can.
    pub position: [f32; 3],
    /// From the model's axes to the world's, for that joint.
    pub rotation: [f32; 4],
    /// Of its centre of mass.
    pub velocity: [f32; 3],
    /// In radians a second.
    pub spin: [f32; 3],
    /// Around its surface.
    pub bounds: SinewBounds,
    /// Of its material.
    pub volume: f32,
    /// The most strain that has stayed in any of its tetrahedra, summed over time. 0 until it is dented.
    pub damage: f32,
    /// It isn't until its first advance, and all else is then zero.
    pub is_simulated: bool,
    /// Whether it has come to rest.
    pub is_asleep: bool,
}

/// Writes how each character's soft body lies. `simulation` is an index of `SINEW_NAME_SIMULATION`, and `body_size` is
/// `sizeof *bodies`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_soft_bodies(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    simulation: u32,
    bodies: *mut SinewSoftBody,
    body_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    get_each_sized(world, (ids, count), (bodies, body_size, "bodies"), error, |world, id| {
        Ok(world.soft_body(id, simulation as usize)?.map_or_else(SinewSoftBody::zeroed, |it| SinewSoftBody {
            position: it.position,
            rotation: it.rotation,
            velocity: it.velocity,
            spin: it.spin,
            bounds: it.bounds.into(),
            volume: it.volume,
            damage: it.damage,
            is_simulated: true,
            is_asleep: it.is_asleep,
        }))
    })
}

/// Applies `impulse`, a mass times a velocity, to the part of a soft body that is nearest to a `point` of the world. Each is
/// three floats. With NULL for the point, all of the body gains the same velocity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_push_soft_body(
    world: *mut SinewWorld,
    id: SinewCharacterId,
    simulation: u32,
    point: *const f32,
    impulse: *const f32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let point = optional(point.cast(), 1, "point")?.map(|it| it[0]);
        Ok(world.push_soft_body(id.into(), simulation as usize, point, *item(impulse.cast(), "impulse")?)?)
    })
}
