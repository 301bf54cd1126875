//! Motion warping and distance matching.

use sinew_runtime::WarpTarget;

use crate::boundary::Out;
use crate::characters::{SinewCharacterId, set_each};
use crate::contents::clip_at;
use crate::error::{SinewError, SinewStatus};
use crate::pack::SinewPack;
use crate::world::SinewWorld;

/// Where a character's root is to be at the end of a range, in the world. All zeros clear the target.
#[repr(C)]
pub struct SinewWarpTarget {
    /// Read only with `moves`.
    pub position: [f32; 3],
    /// A direction of any length. With none, the character turns as its clip does.
    pub facing: [f32; 3],
    /// 1 to end at `position`, or 0 to travel as the clip does.
    pub moves: u32,
    /// 1 to rise and fall as the clip does, whatever the height of `position`.
    pub ignores_height: u32,
}

/// Bends each character's root motion within every range with this id, so that it ends on the character's target. Set
/// it again whenever the target moves. It holds until it is cleared, or the character is teleported. `range` is from
/// `sinew_world_event_id`, and the crowd needs `max_warp_targets`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_warp_targets(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    range: u32,
    targets: *const SinewWarpTarget,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (targets, "targets"), error, |world, id, given| {
        let mut target = WarpTarget::default();
        target.position = (given.moves != 0).then_some(given.position);
        target.facing = (given.facing != [0.0; 3]).then_some(given.facing);
        target.ignores_height = given.ignores_height != 0;
        Ok(world.set_warp_target(id, range, target.position.or(target.facing).map(|_| target))?)
    })
}

/// Gives the first time at which a clip's root is no further than `distance` from where it ends, along the ground, in
/// the pack's units. A stop that is played from then on covers that distance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_clip_time_at_distance_left(
    pack: *const SinewPack,
    clip: u32,
    distance: f64,
    time: *mut f64,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        Out::new(time, "time")?.set(clip_at(pack, clip)?.motion().time_at_distance_left(distance))
    })
}
