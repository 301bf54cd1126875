//! Reading, pushing and driving rigid bodies.

use bytemuck::Zeroable;
use sinew_runtime::Struck;

use crate::boundary::{Out, OutList, each, item, optional};
use crate::characters::{SinewCharacterId, characters, get_each_sized};
use crate::error::{SinewError, SinewStatus};
use crate::maths::SINEW_NONE;
use crate::world::SinewWorld;

/// Where a rigid body is in the world, and how it moves.
#[repr(C)]
pub struct SinewBodyPose {
    /// Of its centre.
    pub position: [f32; 3],
    /// From its own axes to the world's.
    pub rotation: [f32; 4],
    /// Of its centre.
    pub velocity: [f32; 3],
    /// In radians a second.
    pub spin: [f32; 3],
    /// If not, all else is zero.
    pub is_simulated: bool,
    /// Whether it has come to rest.
    pub is_asleep: bool,
}

/// A body has begun to press on something that it approached at 0.5 metres a second or more.
#[repr(C)]
pub struct SinewImpact {
    /// Whose body it is.
    pub character: SinewCharacterId,
    /// Whose body it struck, which may be the same character. All zeros for an obstacle.
    pub other_character: SinewCharacterId,
    /// An index of `SINEW_NAME_BODY`.
    pub body: u32,
    /// The same in the other character's pack, or the obstacle's place in their list.
    pub other: u32,
    /// In the world.
    pub point: [f32; 3],
    /// Toward the body.
    pub normal: [f32; 3],
    /// At which they approached.
    pub speed: f32,
    /// What stopped them: a mass times a speed.
    pub impulse: f32,
}

/// Writes where each character's `body` is, which is an index of `SINEW_NAME_BODY`. `pose_size` is `sizeof *poses`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_bodies(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    body: u32,
    poses: *mut SinewBodyPose,
    pose_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    get_each_sized(world, (ids, count), (poses, pose_size, "poses"), error, |world, id| {
        let found = world.body(id, body as usize)?;
        let pose = found.unwrap_or_default();
        Ok(SinewBodyPose {
            position: pose.position,
            rotation: pose.rotation,
            velocity: pose.velocity,
            spin: pose.spin,
            is_simulated: found.is_some(),
            is_asleep: pose.is_asleep,
        })
    })
}

/// Applies `impulse`, a mass times a velocity, at a `point` of the world, or with NULL at the body's centre. Each is three floats.
/// With `SINEW_NONE` for `body`, the ragdoll's part that is nearest to the point takes it.
///
/// A ragdoll that is off is powered for a hit reaction, and switches itself off when it has recovered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_push(
    world: *mut SinewWorld,
    id: SinewCharacterId,
    body: u32,
    point: *const f32,
    impulse: *const f32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let (point, impulse) =
            (optional(point.cast(), 1, "point")?.map(|it| it[0]), *item(impulse.cast(), "impulse")?);
        Ok(world.push(id.into(), (body != SINEW_NONE).then_some(body as usize), point, impulse)?)
    })
}

/// Replaces the motor of `constraint`, an index of `SINEW_NAME_CONSTRAINT`. It turns about the constraint's axis at `speed` radians a
/// second, with up to `force` newton metres. A prismatic one slides, in metres a second and newtons. A `force` of 0 switches it off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_motor(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    constraint: u32,
    speed: f32,
    force: f32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(characters(ids, count)?, |&id| Ok(world.set_motor(id, constraint as usize, speed, force)?))
    })
}

/// Writes as many as fit in `capacity` of what these characters' bodies struck in the last advance, and gives how many there are in
/// `impact_count`. A character has up to 12. `impact_size` is `sizeof *impacts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_impacts(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    impacts: *mut SinewImpact,
    impact_size: usize,
    capacity: usize,
    impact_count: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let (total, mut out, mut found) = (
            Out::new(impact_count, "impact_count")?,
            OutList::new(impacts, impact_size, capacity, "impacts")?,
            0,
        );
        for &id in characters(ids, count)? {
            for impact in world.impacts(id)? {
                let (other_character, other) = match impact.other {
                    Struck::Body(owner, body) => (owner.into(), body),
                    Struck::Obstacle(obstacle) => (SinewCharacterId::zeroed(), obstacle),
                };
                let impact = SinewImpact {
                    character: id.into(),
                    other_character,
                    body: impact.body as u32,
                    other: other as u32,
                    point: impact.point,
                    normal: impact.normal,
                    speed: impact.speed,
                    impulse: impact.impulse,
                };
                out.next().map_or(Ok(()), |out| out.set(impact))?;
                found += 1;
            }
        }
        total.set(found)
    })
}
