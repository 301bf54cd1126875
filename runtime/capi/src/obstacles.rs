//! The host's world, as rigid bodies meet it.

use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::{Obstacle, ObstacleShape};

use crate::boundary::{Result, Tagged, TaggedList, choice, items};
use crate::error::{SinewError, SinewStatus};
use crate::world::SinewWorld;

/// The form of a `SinewObstacle`.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewObstacleKind {
    /// All behind `points[0]`. `points[1]` is its normal, toward the free side, of any length but 0.
    Plane = 0,
    /// Its centre is `points[0]`, its half size along its own axes `points[1]`, and it has a `rotation`.
    Box = 1,
    /// All within `radius` of the line from `points[0]` to `points[1]`. If those are the same, it is a sphere.
    Capsule = 2,
    /// Its corners are the `points`. Both of its sides are solid.
    Triangle = 3,
    /// A grid of `heights` with solid ground under it. The first sample is over `points[0]`.
    HeightField = 4,
}

/// Something in the world that rigid bodies collide with, and can't move.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewObstacle {
    /// Set by `sinew_obstacle_init`.
    pub size: usize,
    /// Of a height field: `rows` times `columns` of them, row after row. They are copied.
    pub heights: *const f32,
    /// Says what the rest means. Default `SINEW_OBSTACLE_PLANE`.
    pub kind: MaybeUninit<SinewObstacleKind>,
    /// In the world.
    pub points: [[f32; 3]; 3],
    /// Of a box. Default: none.
    pub rotation: [f32; 4],
    /// Of a capsule.
    pub radius: f32,
    /// Of a height field: from column to column along the first level axis, and from row to row along the second.
    pub spacing: [f32; 2],
    /// Of a height field.
    pub columns: u32,
    /// Of a height field.
    pub rows: u32,
    /// Multiplies the friction of the bodies that touch it. Default 1.
    pub grip: f32,
    /// Of its surface, which carries and pushes them. Default 0.
    pub velocity: [f32; 3],
    /// Unused.
    pub reserved: u32,
}

impl Default for SinewObstacle {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            heights: core::ptr::null(),
            kind: MaybeUninit::new(SinewObstacleKind::Plane),
            points: [[0.0; 3]; 3],
            rotation: [0.0, 0.0, 0.0, 1.0],
            radius: 0.0,
            spacing: [0.0; 2],
            columns: 0,
            rows: 0,
            grip: 1.0,
            velocity: [0.0; 3],
            reserved: 0,
        }
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewObstacle {}

impl SinewObstacle {
    unsafe fn convert<'h>(self) -> Result<Obstacle<'h>> {
        let Self { points: corners @ [first, second, _], rotation, radius, spacing, .. } = self;
        let mut obstacle = Obstacle::from(match choice(self.kind, "obstacles.kind")? {
            SinewObstacleKind::Plane => ObstacleShape::Plane { point: first, normal: second },
            SinewObstacleKind::Box => ObstacleShape::Box { centre: first, rotation, half_size: second },
            SinewObstacleKind::Capsule => ObstacleShape::Capsule { ends: [first, second], radius },
            SinewObstacleKind::Triangle => ObstacleShape::Triangle(corners),
            SinewObstacleKind::HeightField => {
                let columns = self.columns as usize;
                let heights =
                    items(self.heights, columns.saturating_mul(self.rows as usize), "obstacles.heights")?;
                ObstacleShape::HeightField { origin: first, spacing, columns, heights }
            }
        });
        (obstacle.grip, obstacle.velocity) = (self.grip, self.velocity);
        Ok(obstacle)
    }
}

/// Sets the defaults. `size` is `sizeof *obstacle`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_obstacle_init(obstacle: *mut SinewObstacle, size: usize) -> SinewStatus {
    Tagged::init(obstacle, size)
}

/// Replaces all that rigid bodies collide with besides one another. They are copied, up to the world's `max_obstacles` and
/// `max_heights`. A new world has one: the ground, at a height of 0. Sleepers wake where something has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_obstacles(
    world: *mut SinewWorld,
    obstacles: *const SinewObstacle,
    count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let given = TaggedList::new(obstacles, count, "obstacles")?;
        let converted = (0..count).map(|index| given.get(index)?.convert());
        converted.clone().try_for_each(|obstacle| obstacle.map(drop))?;
        Ok(world.set_obstacles(converted.flatten())?)
    })
}

/// Replaces one obstacle, such as a door or a lift, much faster than all can be. It can't be a height field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_move_obstacle(
    world: *mut SinewWorld,
    index: u32,
    obstacle: *const SinewObstacle,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        Ok(world
            .move_obstacle(index as usize, &TaggedList::new(obstacle, 1, "obstacle")?.get(0)?.convert()?)?)
    })
}
