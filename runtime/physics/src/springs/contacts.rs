//! Pushes points and bones out of colliders. A push adds no speed, so a point that starts deep inside isn't flung away.

use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::PointIndex;
use sinew_lanes::unpack::StackBuffer;
use sinew_lanes::{Lanes, Vec3, outlined};

use super::Scene;
use crate::{Bodies, Solid};

/// A push by less than this share of the radius is only rounding, and asks for no further pass.
const SETTLED: f32 = 1e-3;
/// A bone's base that is deeper in a collider, as a share of that one's radius, starts inside it.
const SUNK: f32 = 0.1;
/// A contact this near to an end of a bone, as a share of its length, is that end's.
const NEAR_END: f32 = 0.01;
/// How many neighbouring points share a bounding sphere, and how many spheres are worked on together.
const GROUP: usize = LANES;
const GROUPS: usize = 32;
/// Fewer points are quicker without the spheres.
const FEWEST_GROUPED: usize = 24;

/// One of a simulation's colliders, at one moment.
#[derive(Clone, Copy)]
pub(super) struct Obstacle<L> {
    solid: Solid<L>,
    radius: L,
    /// Of its two ends.
    velocities: [Vec3<L>; 2],
    friction: f32,
}

impl<L: Lanes> Obstacle<L> {
    /// Pushes out the `lanes` of a point that lie inside. Gives how far each went, and adds those that went far to `moved`.
    #[inline(always)]
    pub(super) fn push_out(
        &self,
        (position, velocity): (&mut Vec3<L>, &mut Vec3<L>),
        radius: L,
        lanes: L,
        moved: &mut L,
    ) -> Option<L> {
        let mut touch = self.solid.touch(*position, radius)?;
        touch.inside = touch.inside & lanes;
        let [start, end] = self.velocities;
        *position = touch.pushed(*position);
        *velocity = touch.deflected(*velocity, start.lerp(end, touch.along), 0.0, self.friction);
        *moved = *moved | (touch.inside & ((self.radius + radius) * L::splat(SETTLED)).less(touch.depth));
        Some(touch.depth & touch.inside)
    }

    /// Turns a bone about its `base` until it is out along its length. One that starts inside meets it with its tip alone.
    #[inline(always)]
    fn turn_out(
        &self,
        base: Vec3<L>,
        (tip, velocity): (&mut Vec3<L>, &mut Vec3<L>),
        radius: L,
        lanes: L,
        moved: &mut L,
    ) -> Option<()> {
        let span = *tip - base;
        let (along, clearance) = self.solid.nearest_on(base, span)?;
        // The base stays where it is, so the bone can't be kept further out than that.
        let mut touch = self.solid.touch(span.mul_add(along, base), radius.min(clearance))?;
        let starts_outside = (self.radius * L::splat(-SUNK)).less(clearance);
        touch.inside = touch.inside
            & lanes
            & starts_outside
            & L::splat(NEAR_END).less(along)
            & along.less(L::splat(1.0 - NEAR_END));
        *moved = *moved | (touch.inside & ((self.radius + radius) * L::splat(SETTLED)).less(touch.depth));
        touch.depth = touch.depth / along.max(L::splat(NEAR_END));
        let [start, end] = self.velocities;
        *tip = touch.pushed(*tip);
        *velocity = touch.deflected(*velocity, start.lerp(end, touch.along), 0.0, self.friction);
        Some(())
    }
}

#[derive(Clone, Copy)]
struct Sphere<L> {
    center: Vec3<L>,
    radius: L,
}

impl<L: Lanes> Scene<'_, L> {
    /// The ends of the colliders are the last of the guides.
    #[inline(always)]
    pub(super) fn obstacle(&self, index: usize) -> Option<Obstacle<L>> {
        let (guides, radius) = (self.guides, *self.radii.get(index)?);
        let start = guides.places.len().checked_sub(2 * self.radii.len())? + 2 * index;
        let record = self.colliders.get(self.tables.obstacles.get(index)?.0 as usize)?;
        Some(Obstacle {
            solid: Solid::new(record, [guides.place(start)?, guides.place(start + 1)?], radius),
            radius,
            velocities: [guides.velocity(start)?, guides.velocity(start + 1)?],
            friction: self.record.friction,
        })
    }

    /// Pushes the points of `lanes` out of each collider in turn, and tells the lanes in which that moved any.
    #[inline(always)]
    pub(super) fn collide(&self, bodies: &mut Bodies<L>, lanes: L) -> Option<L> {
        let (points, order, mut moved) = (self.tables.points, self.tables.point_order, L::zero());
        if !self.tables.bones.is_empty() {
            return self.collide_bones(bodies, lanes);
        }
        if order.len() < FEWEST_GROUPED || self.radii.is_empty() {
            return self.collide_every_point(bodies, lanes);
        }
        let is_free =
            |it: &PointIndex| points.get(usize::from(it.0)).is_some_and(|point| point.lightness != 0.0);
        for block in order.get(..order.partition_point(is_free))?.chunks(GROUP * GROUPS) {
            moved = moved | self.collide_groups(block, bodies, lanes)?;
        }
        Some(moved)
    }

    #[inline(always)]
    fn collide_bones(&self, bodies: &mut Bodies<L>, lanes: L) -> Option<L> {
        outlined!({
            let (positions, velocities, mut moved) =
                (&mut *bodies.positions, &mut *bodies.velocities, L::zero());
            for index in 0..self.radii.len() {
                let obstacle = self.obstacle(index)?;
                let mut tips = self.tables.bones.iter().map(|bone| bone.point as usize).peekable();
                for (at, point) in self.tables.points.iter().enumerate() {
                    let base: Option<Vec3<L>> =
                        tips.next_if_eq(&at).and_then(|tip| positions.get(tip.wrapping_sub(1)).copied());
                    let (position, velocity, radius) =
                        (positions.get_mut(at)?, velocities.get_mut(at)?, L::splat(point.radius));
                    if point.lightness != 0.0
                        && (obstacle.solid.may_reach(base.unwrap_or(*position), *position, radius) & lanes)
                            .any()
                    {
                        obstacle.push_out((position, velocity), radius, lanes, &mut moved);
                        if let Some(base) = base {
                            obstacle.turn_out(base, (position, velocity), radius, lanes, &mut moved);
                        }
                    }
                }
            }
            Some(moved)
        })
    }

    #[inline(always)]
    fn collide_every_point(&self, bodies: &mut Bodies<L>, lanes: L) -> Option<L> {
        outlined!({
            let (positions, velocities, mut moved) =
                (&mut *bodies.positions, &mut *bodies.velocities, L::zero());
            for index in 0..self.radii.len() {
                let obstacle = self.obstacle(index)?;
                for (point, body) in self.tables.points.iter().zip(positions.iter_mut().zip(&mut *velocities))
                {
                    if point.lightness != 0.0 {
                        obstacle.push_out(body, L::splat(point.radius), lanes, &mut moved);
                    }
                }
            }
            Some(moved)
        })
    }

    /// Tries only the points whose group's sphere reaches a collider. Each loop lists what the next has to do, since
    /// a branch on a contact can't be predicted.
    #[inline(always)]
    fn collide_groups(&self, block: &[PointIndex], bodies: &mut Bodies<L>, lanes: L) -> Option<L> {
        outlined!({
            let count = self.tables.points.len();
            let (points, positions) = (self.tables.points, bodies.positions.get_mut(..count)?);
            let (velocities, mut moved) = (bodies.velocities.get_mut(..count)?, L::zero());
            let mut room = StackBuffer::<Sphere<L>, GROUPS>::uninit();
            let spheres = room.fill(
                block.chunks(GROUP),
                #[inline(always)]
                |group| self.sphere_around(group, positions),
            );
            let (mut near, mut touching) = ([0_u8; GROUPS], [0_u8; GROUP * GROUPS]);
            for index in 0..self.radii.len() {
                let (obstacle, mut near_count, mut touching_count) = (self.obstacle(index)?, 0, 0);
                for (group, sphere) in spheres.iter().enumerate() {
                    near[near_count % GROUPS] = group as u8;
                    near_count +=
                        usize::from((obstacle.solid.reaches(sphere.center, sphere.radius) & lanes).any());
                }
                for first in near.iter().take(near_count).map(|&group| GROUP * usize::from(group)) {
                    for (place, point) in (first..).zip(block.get(first..)?.iter().take(GROUP)) {
                        let point = usize::from(point.0);
                        let inside =
                            obstacle.solid.reaches(*positions.get(point)?, L::splat(points[point].radius));
                        touching[touching_count % touching.len()] = place as u8;
                        touching_count += usize::from((inside & lanes).any());
                    }
                }
                for place in touching.iter().take(touching_count).map(|&place| usize::from(place)) {
                    let point = usize::from(block.get(place)?.0);
                    let (body, sphere) = (
                        (positions.get_mut(point)?, &mut velocities[point]),
                        spheres.get_mut(place / GROUP)?,
                    );
                    let depth = obstacle.push_out(body, L::splat(points[point].radius), lanes, &mut moved);
                    sphere.radius = sphere.radius + depth.unwrap_or(L::zero());
                }
            }
            Some(moved)
        })
    }

    /// It holds the points with their radii, and has a margin for rounding.
    #[inline(always)]
    fn sphere_around(&self, group: &[PointIndex], positions: &[Vec3<L>]) -> Sphere<L> {
        let (mut low, mut high, mut radius) =
            (Vec3::<L>::splat([f32::MAX; 3]), Vec3::<L>::splat([f32::MIN; 3]), 0.0);
        for index in group.iter().map(|point| usize::from(point.0)) {
            let (Some(at), Some(point)) = (positions.get(index), self.tables.points.get(index)) else {
                continue;
            };
            low = Vec3 { x: low.x.min(at.x), y: low.y.min(at.y), z: low.z.min(at.z) };
            high = Vec3 { x: high.x.max(at.x), y: high.y.max(at.y), z: high.z.max(at.z) };
            radius = if point.radius > radius { point.radius } else { radius };
        }
        let (center, half) = ((high + low).scaled(L::splat(0.5)), (high - low).scaled(L::splat(0.5)));
        let margin = (center.x.abs() + center.y.abs() + center.z.abs()) * L::splat(1e-4);
        Sphere { center, radius: (half.length() + L::splat(radius)).mul_add(L::splat(1.001), margin) }
    }
}
