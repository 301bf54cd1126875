//! The host's world, as rigid bodies meet it.

use core::borrow::Borrow;

use glam::Vec3;
use sinew_jobs::{Account, Arena};
use sinew_physics::rigid::{self as physics, Form, HeightField, Node, Scenery, Shape};

use crate::error::{Error, Result, check_index};
use crate::space::Conversion;
use crate::world::World;
use crate::world::def::{WorldDef, require};

/// No coordinate or size may be larger, so that no product overflows.
const HORIZON: f32 = 1e9;

/// The form of an [`Obstacle`], in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ObstacleShape<'h> {
    /// All behind a point.
    Plane {
        /// Any point of it.
        point: [f32; 3],
        /// Toward the free side. Any length but 0 will do.
        normal: [f32; 3],
    },
    /// A solid box.
    Box {
        /// Where it is.
        centre: [f32; 3],
        /// From its own axes to the world's.
        rotation: [f32; 4],
        /// Along its own axes.
        half_size: [f32; 3],
    },
    /// All near a line. If its ends are the same, it is a sphere.
    Capsule {
        /// Of the line.
        ends: [[f32; 3]; 2],
        /// How near.
        radius: f32,
    },
    /// Both of its sides are solid.
    Triangle([[f32; 3]; 3]),
    /// A grid of heights, with solid ground under it. Each cell is split from its first corner to its last.
    HeightField {
        /// Of the first sample, at a height of 0.
        origin: [f32; 3],
        /// From column to column along the first level axis, and from row to row along the second.
        spacing: [f32; 2],
        /// How many samples a row has.
        columns: usize,
        /// Row after row. They are copied.
        heights: &'h [f32],
    },
}

/// Something in the world that rigid and soft bodies collide with, and can't move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle<'h> {
    /// Where it is.
    pub shape: ObstacleShape<'h>,
    /// Multiplies the friction of the bodies that touch it. Default 1.
    pub grip: f32,
    /// Of its surface, which carries and pushes them. Default 0.
    pub velocity: [f32; 3],
}

impl<'h> From<ObstacleShape<'h>> for Obstacle<'h> {
    fn from(shape: ObstacleShape<'h>) -> Self {
        Self { shape, grip: 1.0, velocity: [0.0; 3] }
    }
}

impl Obstacle<'_> {
    fn heights(&self) -> &[f32] {
        if let ObstacleShape::HeightField { heights, .. } = self.shape { heights } else { &[] }
    }

    /// In the packs' space, with its heights from number `first` on.
    fn convert(&self, space: &Conversion, first: usize) -> Result<physics::Obstacle> {
        let is_usable = |numbers: &[f32]| numbers.iter().all(|&it| space.inward.length(it).abs() < HORIZON);
        let point = |point: [f32; 3]| {
            require(is_usable(&point), "an obstacle has a number that isn't finite, or is over 1e9 metres")
                .map(|()| Vec3::from(space.inward.point(point)))
        };
        let form = match self.shape {
            ObstacleShape::Plane { point: on, normal } => {
                let normal = Vec3::from(space.inward.direction(normal)).try_normalize();
                Form::Plane {
                    point: point(on)?,
                    normal: normal.ok_or(Error::Invalid("a plane has no normal"))?,
                }
            }
            ObstacleShape::Box { centre, rotation, half_size } => {
                let length = libm::sqrtf(rotation.iter().map(|part| part * part).sum());
                require((length - 1.0).abs() < 0.01, "a box's rotation isn't of unit length")?;
                require(
                    half_size.iter().all(|&half| half > 0.0),
                    "a box's half size must be above 0 along each axis",
                )?;
                let axes = physics::axes_of(space.inward.rotation(rotation.map(|part| part / length)));
                Form::Solid(Shape {
                    centre: point(centre)?,
                    axes,
                    half_size: point(half_size)?.abs(),
                    radius: 0.0,
                })
            }
            ObstacleShape::Capsule { ends, radius } => {
                require(
                    radius >= 0.0 && is_usable(&[radius]),
                    "a capsule's radius is negative or not finite",
                )?;
                Form::Solid(Shape::capsule([point(ends[0])?, point(ends[1])?], space.inward.length(radius)))
            }
            ObstacleShape::Triangle([a, b, c]) => Form::Triangle([point(a)?, point(b)?, point(c)?]),
            ObstacleShape::HeightField { origin, spacing, columns, heights } => {
                let is_grid =
                    columns >= 2 && heights.len() >= 2 * columns && heights.len().is_multiple_of(columns);
                require(is_grid, "a height field needs two or more whole rows of two or more columns")?;
                require(is_usable(heights), "a height field has a height that isn't finite")?;
                let is_spaced =
                    is_usable(&spacing) && spacing.iter().all(|&it| space.inward.length(it).abs() >= 1e-4);
                require(is_spaced, "a height field's spacing must be finite, and 0.1 mm or more")?;
                let steps = [[spacing[0], 0.0], [0.0, spacing[1]]]
                    .map(|it| space.level_inward(it))
                    .map(|[x, z]| Vec3::new(x, 0.0, z));
                Form::Heights(HeightField {
                    origin: point(origin)?,
                    steps,
                    counts: [columns, heights.len() / columns],
                    first,
                })
            }
        };
        require((0.0..HORIZON).contains(&self.grip), "an obstacle's grip is negative or not finite")?;
        let top = space.inward.length(self.heights().iter().copied().fold(f32::MIN, f32::max));
        Ok(physics::Obstacle::new(form, self.grip, point(self.velocity)?, top))
    }
}

pub(super) struct Obstacles<'a> {
    all: &'a mut [physics::Obstacle],
    nodes: &'a mut [Node],
    heights: &'a mut [f32],
    count: usize,
    height_count: usize,
}

impl<'a> Obstacles<'a> {
    /// They start as the ground at a height of 0.
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef, is_used: bool) -> Self {
        let [obstacles, heights] =
            [def.max_obstacles, def.max_heights].map(|most| usize::from(is_used) * most as usize);
        arena.charge(Account::Pools, |arena| Self {
            all: arena.slice(obstacles, |_| physics::Obstacle::GROUND),
            nodes: arena.slice(obstacles, |_| Node::GROUND),
            heights: arena.slice(heights, |_| 0.0),
            count: obstacles.min(1),
            height_count: 0,
        })
    }

    pub(super) fn scenery(&self) -> Scenery<'_> {
        Scenery {
            obstacles: &self.all[..self.count],
            nodes: &self.nodes[..self.count],
            heights: self.heights,
        }
    }

    fn check_room(&self, count: usize, heights: usize) -> Result {
        match (count > self.all.len(), heights > self.heights.len()) {
            (true, _) => Err(Error::Full { what: "obstacles", capacity: self.all.len() }),
            (_, true) => Err(Error::Full { what: "heights of height fields", capacity: self.heights.len() }),
            _ => Ok(()),
        }
    }

    /// Fails if a world with these can't take over from one with `old`.
    pub(super) fn check_take_over(&self, old: &Obstacles) -> Result {
        if self.all.is_empty() { Ok(()) } else { self.check_room(old.count, old.height_count) }
    }

    pub(super) fn take_over(&mut self, old: &Obstacles) {
        if !self.all.is_empty() && !old.all.is_empty() {
            (self.count, self.height_count) = (old.count, old.height_count);
            self.all[..old.count].copy_from_slice(&old.all[..old.count]);
            self.nodes[..old.count].copy_from_slice(&old.nodes[..old.count]);
            self.heights[..old.height_count].copy_from_slice(&old.heights[..old.height_count]);
        }
    }
}

impl World<'_> {
    /// Replaces all that rigid and soft bodies collide with besides one another. A new world has one obstacle: the ground, at a height
    /// of 0. Sleepers wake where something has changed. Snapshots don't hold obstacles.
    /// # Errors
    /// If no crowd has rigid or soft bodies, [`max_obstacles`](WorldDef::max_obstacles) or [`max_heights`](WorldDef::max_heights) is
    /// too small, or an obstacle isn't finite or has no size. Nothing has then changed.
    pub fn set_obstacles<'h>(
        &mut self,
        obstacles: impl IntoIterator<Item: Borrow<Obstacle<'h>>> + Clone,
    ) -> Result {
        let (rigid, space) = (&mut self.features.rigid, &self.core.space);
        require(!rigid.shared.is_empty(), "no crowd has rigid or soft bodies, or room for a ragdoll")?;
        let (mut count, mut heights) = (0, 0);
        for obstacle in obstacles.clone() {
            (count, heights) = (count + 1, heights + obstacle.borrow().heights().len());
            rigid.obstacles.check_room(count, heights)?;
            obstacle.borrow().convert(space, 0)?;
        }
        let old_count = core::mem::replace(&mut rigid.obstacles.count, count);
        (count..old_count).for_each(|gone| rigid.disturb(rigid.obstacles.all[gone].bounds));
        rigid.obstacles.height_count = 0;
        for (index, given) in obstacles.into_iter().enumerate().take(count) {
            let (given, Obstacles { all, heights, height_count, .. }) =
                (given.borrow(), &mut rigid.obstacles);
            let new = given.convert(space, *height_count)?;
            let old = Some(core::mem::replace(&mut all[index], new)).filter(|_| index < old_count);
            let mut has_changed = old != Some(new);
            for (kept, &height) in heights.iter_mut().skip(*height_count).zip(given.heights()) {
                has_changed |= core::mem::replace(kept, space.inward.length(height)) != *kept;
            }
            *height_count += given.heights().len();
            if has_changed {
                old.into_iter().chain([new]).for_each(|it| rigid.disturb(it.bounds));
            }
        }
        Node::build(&mut rigid.obstacles.nodes[..count], rigid.obstacles.all);
        Ok(())
    }

    /// Replaces one obstacle, such as a door or a lift, much faster than all can be.
    /// # Errors
    /// If there is no such obstacle, the new one is a height field, or it isn't finite or has no size.
    pub fn move_obstacle(&mut self, index: usize, obstacle: &Obstacle) -> Result {
        let rigid = &mut self.features.rigid;
        check_index("obstacle", index, rigid.obstacles.count)?;
        require(obstacle.heights().is_empty(), "only set_obstacles can set a height field")?;
        let new = obstacle.convert(&self.core.space, 0)?;
        let old = core::mem::replace(&mut rigid.obstacles.all[index], new);
        if old != new {
            Node::grow(&mut rigid.obstacles.nodes[..rigid.obstacles.count], index as u32, new.bounds);
            rigid.disturb(old.bounds.joined(new.bounds));
        }
        Ok(())
    }
}
