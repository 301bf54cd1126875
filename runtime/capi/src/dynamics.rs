//! Secondary motion in a world.

use sinew_runtime::Dynamics;

use crate::boundary::{Out, Result, Tagged, TaggedList, each, fail};
use crate::characters::{SinewCharacterId, characters, copy_each, set_each};
use crate::error::{SinewError, SinewStatus};
use crate::maths::SinewMatrix3x4;
use crate::world::SinewWorld;

/// What you set of one character's secondary motion.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewDynamics {
    /// Set by `sinew_dynamics_init`.
    pub size: usize,
    /// How much of it shows, from 0 to 1. At 0 nothing is simulated, and it later starts afresh. Default 1.
    pub weight: f32,
    /// The air's velocity in the world, which is added to the rig file's. Default none.
    pub wind: [f32; 3],
}

impl Default for SinewDynamics {
    fn default() -> Self {
        let Dynamics { weight, wind, .. } = Dynamics::default();
        Self { size: size_of::<Self>(), weight, wind }
    }
}

impl From<SinewDynamics> for Dynamics {
    fn from(given: SinewDynamics) -> Self {
        let mut dynamics = Self::default();
        (dynamics.weight, dynamics.wind) = (given.weight, given.wind);
        dynamics
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewDynamics {}

/// Sets the defaults. `size` is `sizeof *dynamics`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dynamics_init(dynamics: *mut SinewDynamics, size: usize) -> SinewStatus {
    Tagged::init(dynamics, size)
}

/// Sets the weight and the wind of each character's secondary motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_dynamics(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    dynamics: *const SinewDynamics,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let (ids, given) = (characters(ids, count)?, TaggedList::new(dynamics, count, "dynamics")?);
        each(0..count, |index| Ok(world.set_dynamics(ids[index], given.get(index)?.into())?))
    })
}

/// Gives the weight and the wind of a character's secondary motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_dynamics(
    world: *const SinewWorld,
    id: SinewCharacterId,
    dynamics: *mut SinewDynamics,
    dynamics_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let Dynamics { weight, wind, .. } = world.dynamics(id.into())?;
        Out::sized(dynamics, dynamics_size, "dynamics")?.set(SinewDynamics {
            size: dynamics_size,
            weight,
            wind,
        })
    })
}

/// Has each character's simulations start afresh from its next pose, as after a cut to another animation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_reset_dynamics(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(characters(ids, count)?.iter(), |&id| Ok(world.reset_dynamics(id)?))
    })
}

/// As `sinew_world_set_transforms`, but the secondary motion of each character, and of all that is attached
/// to it, goes along and doesn't feel the move. A long jump or a sharp turn is taken as a teleport anyway.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_teleport(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    transforms: *const SinewMatrix3x4,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (transforms, "transforms"), error, |world, id, &to| {
        Ok(world.teleport(id, to)?)
    })
}

/// Writes the points of one simulation of each character, as three floats each, in its model space. Characters
/// lie `floats_each` apart. It fails for one that the latest frame to pose it didn't simulate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_simulated_points(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    simulation: u32,
    points: *mut f32,
    floats_each: usize,
    error: *mut SinewError,
) -> SinewStatus {
    copy_each(world, (ids, count), (points, floats_each, "points"), error, |world, id| {
        simulated(world.simulated_points(id, simulation as usize)?)
    })
}

pub(crate) fn simulated(points: &[[f32; 3]]) -> Result<&[f32]> {
    if points.is_empty() {
        return fail!(ErrorInvalid, "the character wasn't simulated when it was last posed");
    }
    Ok(points.as_flattened())
}
