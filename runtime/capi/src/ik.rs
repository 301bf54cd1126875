//! IK targets and results.

use core::mem::MaybeUninit;

use sinew_runtime::{IkMethod, IkResult, IkTarget};

use crate::boundary::{Out, same_layout};
use crate::characters::{SinewCharacterId, get_each, get_each_sized, set_each};
use crate::contents::nth;
use crate::error::{SinewError, SinewStatus};
use crate::pack::SinewPack;
use crate::world::SinewWorld;

/// How a solver moves its chain.
#[repr(u32)]
pub enum SinewIkMethod {
    /// A limb with one bend, in closed form.
    TwoBone = 0,
    /// Points an axis of the last joint at the target.
    Aim = 1,
    /// Cyclic coordinate descent.
    Ccd = 2,
    /// Forward and backward reaching.
    Fabrik = 3,
    /// Damped least squares, for one or several effectors.
    Jacobian = 4,
}

/// One IK solver of a pack.
#[repr(C)]
pub struct SinewSolverInfo {
    /// How it moves its chain.
    pub method: SinewIkMethod,
    /// Its first effector, among the pack's.
    pub first_effector: u32,
    /// How many it has.
    pub effector_count: u32,
    /// The distance within which an effector has arrived.
    pub tolerance: f32,
    /// The most iterations that it takes.
    pub iterations: u32,
}

/// Describes a solver.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_solver_info(
    pack: *const SinewPack,
    solver: u32,
    info: *mut SinewSolverInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let solver = nth(pack.ik().solvers(), solver, "solver")?;
        Out::sized(info, info_size, "info")?.set(SinewSolverInfo {
            method: match solver.method {
                IkMethod::Aim => SinewIkMethod::Aim,
                IkMethod::Ccd => SinewIkMethod::Ccd,
                IkMethod::Fabrik => SinewIkMethod::Fabrik,
                IkMethod::Jacobian => SinewIkMethod::Jacobian,
                _ => SinewIkMethod::TwoBone,
            },
            first_effector: solver.effectors.start as u32,
            effector_count: solver.effectors.len() as u32,
            tolerance: solver.tolerance,
            iterations: solver.iterations,
        })
    })
}

/// The end of a chain, which takes one target.
#[repr(C)]
pub struct SinewEffectorInfo {
    /// The joint that carries it.
    pub joint: u32,
    /// The radius of the blind zone about the chain's first joint, in the rest pose and without limits.
    pub inner_reach: f32,
    /// The furthest that it gets from that joint, likewise.
    pub outer_reach: f32,
}

/// Describes an effector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_effector_info(
    pack: *const SinewPack,
    effector: u32,
    info: *mut SinewEffectorInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let effector = nth(pack.ik().effectors(), effector, "effector")?;
        Out::sized(info, info_size, "info")?.set(SinewEffectorInfo {
            joint: effector.joint as u32,
            inner_reach: effector.inner_reach,
            outer_reach: effector.outer_reach,
        })
    })
}

/// What the vectors of a target are relative to.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum SinewIkSpace {
    /// The character's own space.
    Model = 0,
    /// The space that the character's transform leads to.
    World = 1,
    /// Along the model's axes, from the animated pose: the position from the effector (for an aim, from the
    /// point one unit ahead), the pole from the middle joint (for an aim, from the eye), and the rotation on
    /// top of the animated one.
    Offset = 2,
}

/// Where one effector of one character should be. All zeros asks for nothing. A number in use that isn't
/// finite, a negative weight or an unknown space leaves the joints as they were, and gives `SINEW_IK_INVALID`.
#[repr(C)]
pub struct SinewIkTarget {
    /// The point to reach, or to aim at.
    pub position: [f32; 3],
    /// From 0, the animated pose, to 1, the solved one.
    pub weight: f32,
    /// Of the position, the pole and the rotation.
    pub space: MaybeUninit<SinewIkSpace>,
    /// From 0 to 1: how far the effector's joint takes `rotation`.
    pub rotation_weight: f32,
    /// From 0 to 1: how far `pole` counts.
    pub pole_weight: f32,
    /// A point toward which a two-bone limb's middle joint, or an aim's up axis, turns.
    pub pole: [f32; 3],
    /// A quaternion for the effector's joint. An aim ignores it.
    pub rotation: [f32; 4],
}

same_layout!(SinewIkTarget, IkTarget: position, weight, space, rotation_weight, pole_weight, pole, rotation);

/// How a solve ended.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum SinewIkStatus {
    /// The target's weight is 0.
    Off = 0,
    /// The effector is within the solver's tolerance of the target.
    Arrived = 1,
    /// The target lies beyond the chain's outer radius.
    TooFar = 2,
    /// The target lies in the chain's blind zone.
    TooNear = 3,
    /// Limits, softening, a weight below 1, other effectors or the iteration cap kept it away.
    Stopped = 4,
    /// A target of the solver is unusable, or the chain is scaled to nothing. Its joints weren't changed.
    Invalid = 5,
}

/// What came of one target.
#[repr(C)]
pub struct SinewIkResult {
    /// How the solve ended.
    pub status: SinewIkStatus,
    /// From the effector to the target. For an aim, between the unit directions, which is nearly the angle.
    pub distance: f32,
    /// How many iterations it took. Closed forms take none.
    pub iterations: u32,
}

impl From<IkResult> for SinewIkResult {
    fn from(result: IkResult) -> Self {
        use SinewIkStatus::{Arrived, Invalid, Off, Stopped, TooFar, TooNear};
        let status = [Off, Arrived, TooFar, TooNear, Stopped].get(usize::from(result.status.0)).copied();
        Self {
            status: status.unwrap_or(Invalid),
            distance: result.distance,
            iterations: result.iterations.into(),
        }
    }
}

/// Sets each character's target for one effector. It holds until it is set again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_ik_targets(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    effector: u32,
    targets: *const SinewIkTarget,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (targets.cast(), "targets"), error, |world, id, &target| {
        Ok(world.set_ik_target(id, effector as usize, target)?)
    })
}

/// Writes each character's target for one effector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_ik_targets(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    effector: u32,
    targets: *mut SinewIkTarget,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (targets.cast::<IkTarget>(), "targets"), error, |world, id| {
        nth(world.ik_targets(id)?.iter(), effector, "effector").copied()
    })
}

/// Writes what came of each character's target for one effector, in the latest frame that posed it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_ik_results(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    effector: u32,
    results: *mut SinewIkResult,
    result_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    get_each_sized(world, (ids, count), (results, result_size, "results"), error, |world, id| {
        nth(world.ik_results(id)?.iter(), effector, "effector").map(|&result| result.into())
    })
}
