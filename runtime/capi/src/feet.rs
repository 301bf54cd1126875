//! Foot placement, and the rays that it asks the host to cast.

use sinew_runtime::{FootPlacement, GroundHit, GroundQuery};

use crate::boundary::{Out, same_layout};
use crate::characters::{SinewCharacterId, get_each_sized, set_each};
use crate::error::{SinewError, SinewStatus};
use crate::executor::SinewExecutor;
use crate::frame::run;
use crate::world::SinewWorld;

/// How much foot placement one character gets.
#[repr(C)]
pub struct SinewFootPlacement {
    /// From 0 to 1. Fade it out for a jump. At 0, where it starts, the character costs nothing.
    pub weight: f32,
    /// From 0 to 1: how firmly planted feet are held in the world. Use 0 on moving ground.
    pub lock: f32,
}

/// A ray for the host to cast, in world space.
#[repr(C)]
pub struct SinewGroundQuery {
    /// Where it starts.
    pub origin: [f32; 3],
    /// How far it goes.
    pub length: f32,
    /// The character's down, of unit length.
    pub direction: [f32; 3],
    /// The `place` in the id of the character that asks.
    pub place: u32,
}

/// What a ray met.
#[repr(C)]
pub struct SinewGroundHit {
    /// The ground's normal, in world space. One that doesn't point up is taken as level ground.
    pub normal: [f32; 3],
    /// From the ray's origin. One that isn't above 0 and within the ray's length is a miss.
    pub distance: f32,
}

same_layout!(SinewFootPlacement, FootPlacement: weight, lock);
same_layout!(SinewGroundQuery, GroundQuery: origin, length, direction, place);
same_layout!(SinewGroundHit, GroundHit: normal, distance);

/// A frame's rays. Both arrays lie in the world, and any of your threads may use them until the next call
/// that changes it.
#[repr(C)]
pub struct SinewGroundQueries {
    /// In the order of their characters' ids.
    pub queries: *const SinewGroundQuery,
    /// One to fill in for each query. They start as misses.
    pub hits: *mut SinewGroundHit,
    /// How many there are.
    pub count: usize,
    /// How many characters found their crowd's `max_grounded` slots taken by lower ids. Their feet stay as animated.
    pub left_out: usize,
}

/// Sets how much foot placement each character gets. Its crowd needs `max_grounded`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_foot_placement(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    placements: *const SinewFootPlacement,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (placements.cast(), "placements"), error, |world, id, &placement| {
        Ok(world.set_foot_placement(id, placement)?)
    })
}

/// The middle of a frame with foot placement: call `sinew_world_advance`, set transforms, call this, fill
/// in the hits, and call `sinew_world_evaluate`. Advancing again cancels the queries, and without them feet
/// stay as animated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_query_ground(
    world: *mut SinewWorld,
    executor: *const SinewExecutor,
    rays: *mut SinewGroundQueries,
    rays_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    run(world, executor, error, |state, executor| {
        let out = Out::sized(rays, rays_size, "rays")?;
        let rays = state.world.query_ground(executor)?;
        state.host.warn(|| rays.left_out as u64, "character(s) got no foot placement: raise `max_grounded`");
        out.set(SinewGroundQueries {
            queries: rays.queries.as_ptr().cast(),
            hits: rays.hits.as_mut_ptr().cast(),
            count: rays.queries.len(),
            left_out: rays.left_out,
        })
    })
}

/// One foot, as of the latest frame.
#[repr(C)]
pub struct SinewFootStatus {
    /// From 0 to 1: the weight of the clips in which it is on the ground.
    pub contact: f32,
    /// Seconds until it lands: 0 while it is planted, and infinite if its clips don't say.
    pub time_to_footfall: f32,
    /// Whether it is held in place.
    pub locked: bool,
}

/// Writes one foot of each character. `foot` is an index of `SINEW_NAME_FOOT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_feet(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    foot: u32,
    feet: *mut SinewFootStatus,
    foot_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    get_each_sized(world, (ids, count), (feet, foot_size, "feet"), error, |world, id| {
        let foot = world.foot(id, foot as usize)?;
        Ok(SinewFootStatus {
            contact: foot.contact,
            time_to_footfall: foot.time_to_footfall,
            locked: foot.locked,
        })
    })
}
