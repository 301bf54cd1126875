//! Inertialization, of a world's characters and as a kernel.

use core::ffi::c_void;

use sinew_runtime::{Inertialization, Kernels, MovingPose, Pack, Row};

use crate::boundary::{Handle, Header, Out, Result, Rows, each, item};
use crate::characters::{SinewCharacterId, characters, get_each};
use crate::error::{SinewError, SinewStatus};
use crate::kernels::on_pose;
use crate::maths::optional_index;
use crate::pack::SinewPack;
use crate::pose::{SinewMask, SinewPose, optional_mask, pose};
use crate::world::SinewWorld;

/// Smooths over whatever changes about these characters before their next poses, such as new layers or a seek:
/// the old pose's offset from the new one decays within `seconds`. Each joint takes that time multiplied by its
/// weight in the pack's mask `durations`, which may be `SINEW_NONE`. The crowd needs `max_transitions`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_inertialize(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    seconds: f32,
    durations: u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(characters(ids, count)?, |&id| Ok(world.inertialize(id, seconds, optional_index(durations))?))
    })
}

/// Writes whether an inertialized transition is running on each character, or about to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_is_inertializing(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    running: *mut bool,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (running, "running"), error, |world, id| Ok(world.is_inertializing(id)?))
}

/// The offsets of one transition, in your memory, like a `SinewPose`.
pub struct SinewInertialization {
    _header: Header,
}

// SAFETY: the header is `repr(C)`, starts with its mark, and is all that the wrapper holds.
unsafe impl Handle for SinewInertialization {
    const MARK: u64 = u64::from_le_bytes(*b"SnwInrt\x9d");
    const KIND: &'static str = "transition";
}

// SAFETY: as above.
unsafe impl Rows for SinewInertialization {
    fn count(pack: &Pack) -> usize {
        Inertialization::rows_needed(pack.skeleton())
    }
}

/// Gives the bytes that the offsets of one transition need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_inertialization_size(
    pack: *const SinewPack,
    size: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| Out::new(size, "size")?.set(SinewInertialization::size(pack)))
}

/// Makes `memory`, on a multiple of `SINEW_POSE_ALIGNMENT`, a transition with no offsets yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_inertialization_init(
    pack: *const SinewPack,
    memory: *mut c_void,
    size: usize,
    transition: *mut *mut SinewInertialization,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        Rows::init(pack, (memory, size), transition, |rows| {
            rows.fill(Row::default());
            Ok(())
        })
    })
}

/// A pose at the moment at which a transition starts, and how it is moving.
#[repr(C)]
pub struct SinewMovingPose {
    /// At that moment.
    pub pose: *const SinewPose,
    /// The same `seconds` later, or NULL if it has no velocity.
    pub other: *const SinewPose,
    /// Negative if `other` is earlier.
    pub seconds: f32,
}

impl SinewMovingPose {
    unsafe fn with(&self, pack: &Pack, body: impl FnOnce(&MovingPose) -> Result) -> Result {
        let now = pose(pack, self.pose, "pose")?;
        if self.other.is_null() {
            return body(&MovingPose::still(&now));
        }
        body(&MovingPose::new(&now, &pose(pack, self.other, "other")?, self.seconds))
    }
}

/// Starts a transition of `duration` seconds from `source`, the pose on screen, to `target`. Each joint takes that
/// duration times its weight in `durations`, which may be NULL. To interrupt one, give as the source the poses
/// that `sinew_inertialize` made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_start_inertialization(
    pack: *const SinewPack,
    source: *const SinewMovingPose,
    target: *const SinewMovingPose,
    duration: f32,
    durations: *const SinewMask,
    transition: *mut SinewInertialization,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let (kernels, durations) = (Kernels::new(pack.skeleton()), optional_mask(pack, durations)?);
        let mut out =
            Inertialization::in_rows(pack.skeleton(), Rows::rows_mut(pack, transition, "transition")?)?;
        item(source, "source")?.with(pack, |source| {
            item(target, "target")?.with(pack, |target| {
                Ok(kernels.start_inertialization(source, target, duration, durations, &mut out)?)
            })
        })
    })
}

/// Adds to `pose`, the target's, what is left of the offsets `elapsed` seconds after their start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_inertialize(
    pack: *const SinewPack,
    transition: *const SinewInertialization,
    elapsed: f32,
    pose: *mut SinewPose,
    error: *mut SinewError,
) -> SinewStatus {
    on_pose(pack, pose, error, |pack, kernels, pose| {
        let offsets = Inertialization::in_rows(pack.skeleton(), Rows::rows(pack, transition, "transition")?)?;
        Ok(kernels.inertialize(&offsets, elapsed, pose)?)
    })
}
