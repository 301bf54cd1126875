//! Motion matching.

use sinew_runtime::{Error, TrajectoryPoint};

use crate::boundary::{Out, each, items, items_mut, same_layout};
use crate::characters::{SinewCharacterId, characters, get_each_sized};
use crate::error::{SinewError, SinewStatus};
use crate::maths::SinewString;
use crate::pack::SinewPack;
use crate::world::SinewWorld;

/// Where a matched character should be at some moment. Both vectors are along the world's two level axes, in their
/// order: x and z, or x and y if Z is up.
#[repr(C)]
pub struct SinewTrajectoryPoint {
    /// From now.
    pub seconds: f32,
    /// In the world.
    pub position: [f32; 2],
    /// Any length will do. With none, the character faces the way that it goes.
    pub facing: [f32; 2],
}

same_layout!(SinewTrajectoryPoint, TrajectoryPoint: seconds, position, facing);

/// Has each character's matching nodes follow a trajectory, in place of their controllers. `points` has `point_count`
/// for each character, from 2 to 8, at ascending times. Time passes along them, and past the last the trajectory goes
/// straight on. With a `point_count` of 0, the controllers take over again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_trajectories(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    points: *const SinewTrajectoryPoint,
    point_count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let points: &[TrajectoryPoint] = items(points.cast(), count.saturating_mul(point_count), "points")?;
        each(characters(ids, count)?.iter().enumerate(), |(index, &id)| {
            Ok(world.set_trajectory(id, &points[index * point_count..][..point_count])?)
        })
    })
}

/// A matching node, and its latest search. It is all zeros while the node isn't playing.
#[derive(Default)]
#[repr(C)]
pub struct SinewMatchStatus {
    /// The winner's time in its clip.
    pub time: f64,
    /// The step from the character to its controller, along the character's own axes.
    pub controller_translation: [f32; 3],
    /// Its turn about the up axis, in radians.
    pub controller_yaw: f32,
    /// It counts the searches since the node last started. At 0 there is no winner.
    pub search_number: u32,
    /// From the start of the advance that made the search to the start of the latest.
    pub seconds_ago: f32,
    /// The winner's clip.
    pub clip: u32,
    /// The sum of `sinew_world_search_costs`.
    pub cost: f32,
    /// Whether the node is playing.
    pub playing: bool,
    /// Whether the winner is a mirror image.
    pub mirrored: bool,
    /// If not, what was playing has won, and plays on.
    pub jumped: bool,
}

/// Writes one matching node of each character. `node` is an index of `SINEW_NAME_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_match_statuses(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    node: u32,
    statuses: *mut SinewMatchStatus,
    status_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    get_each_sized(world, (ids, count), (statuses, status_size, "statuses"), error, |world, id| {
        let Some(status) = world.match_status(id, node as usize)? else {
            return Ok(SinewMatchStatus::default());
        };
        let searched = status.search.map(|search| SinewMatchStatus {
            time: search.time,
            search_number: search.number,
            seconds_ago: search.seconds_ago,
            clip: search.clip as u32,
            cost: search.cost,
            mirrored: search.mirrored,
            jumped: search.jumped,
            ..SinewMatchStatus::default()
        });
        let (controller_translation, controller_yaw) = (status.controller.translation, status.controller.yaw);
        Ok(SinewMatchStatus {
            controller_translation,
            controller_yaw,
            playing: true,
            ..searched.unwrap_or_default()
        })
    })
}

/// Writes what each feature of a matching node adds to the cost of its latest winner. A node has at most 32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_search_costs(
    world: *const SinewWorld,
    id: SinewCharacterId,
    node: u32,
    costs: *mut f32,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        Ok(world.search_costs(id.into(), node as usize, items_mut(costs, capacity, "costs")?)?)
    })
}

/// Gives the name of a matching node's feature, such as "LeftFoot velocity". Past the last feature it
/// fails with `SINEW_ERROR_OUT_OF_RANGE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_feature_name(
    pack: *const SinewPack,
    node: u32,
    feature: u32,
    name: *mut SinewString,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let mut names =
            pack.graph().ok_or(Error::Invalid("the pack has no graph"))?.feature_names(node as usize);
        let (index, count) = (feature as usize, names.len());
        let found = names.nth(index).ok_or(Error::OutOfRange { what: "feature", index, count })?;
        Out::new(name, "name")?.set(found.into())
    })
}
