//! Finds an island's contacts: all that may close before anything has moved by a margin.
//!
//! A soft body's surface points meet everything. What could slip between them, such as a post or the edge of a stair, is
//! also sampled, and meets the body's faces.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::contacts::{Contact, Movers, Side};
use super::surface::{Probe, Surface};
use crate::rigid::{Bounds, Form, Scenery, Shape, Touch, with_shape};

/// So many surface points are first tried as one ball.
const GROUP: usize = 12;
/// The most probes along one edge or one capsule.
const MOST_PROBES: f32 = 256.0;
/// The most faces of other bodies that a body tries in one search, for each of its surface points. Only bodies that lie in one
/// another come near it, and their cost would grow with the square of their number.
const MOST_TRIED: usize = 128;
/// How far the search has come with a proxy. It starts at 0.
const REACHED: u32 = 1;
const DONE: u32 = 2;

pub(super) struct Detector<'d, 'm> {
    pub(super) movers: &'d Movers<'m>,
    /// In the world.
    pub(super) proxy_bounds: &'d [Bounds],
    pub(super) scenery: Scenery<'d>,
    /// Of the island, in the world.
    pub(super) origin: Vec3,
    pub(super) margin: f32,
    pub(super) contacts: &'d mut [Contact],
    pub(super) len: usize,
}

/// What a soft body meets a shape of.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Proxy(usize),
    /// With its velocity.
    Fixed(Vec3),
}

/// The rigid step lets bodies overlap a little, which mustn't be taken for a push.
fn with_slop(separation: f32) -> f32 {
    separation.max(0.0).min(separation + 0.001)
}

fn ball(centre: Vec3, radius: f32) -> Shape {
    Shape { centre, axes: glam::Mat3::IDENTITY, half_size: Vec3::ZERO, radius }
}

fn ball_around(Bounds { low, high }: Bounds) -> Shape {
    ball(low.midpoint(high), 0.5 * low.distance(high))
}

/// Each group of surface points, with the box around it.
fn groups<'s>(surface: &Surface<'s>) -> impl Iterator<Item = (core::ops::Range<usize>, Bounds)> + use<'s> {
    surface.places.chunks(GROUP).enumerate().map(|(group, places)| {
        let bounds = places.iter().fold(Bounds::EMPTY, |all, &it| all.joined(Bounds::around(it, Vec3::ZERO)));
        (group * GROUP..group * GROUP + places.len(), bounds)
    })
}

impl Detector<'_, '_> {
    fn add(&mut self, sides: [Side; 2], normal: Vec3, gap: f32, friction: f32) {
        if gap < self.margin
            && let Some(free) = self.contacts.get_mut(self.len)
            && let Some(contact) = self.movers.contact(sides, normal, gap, friction)
        {
            (*free, self.len) = (contact, self.len + 1);
        }
    }

    /// Whether a proxy reaches into `bounds`, and there is room for its contacts.
    #[inline(always)]
    fn is_near(&self, proxy: usize, bounds: &Bounds) -> bool {
        self.proxy_bounds.get(proxy).is_some_and(|it| it.overlaps(bounds)) && self.len < self.contacts.len()
    }

    /// The faces of a surface that lies within `bounds`, with the boxes and capsules of the scenery.
    pub(super) fn faces_with_scenery(&mut self, surface: &Surface, bounds: Bounds) {
        let (scenery, mut around, mut last) = (self.scenery, ball_around(bounds), None);
        around.centre += self.origin;
        scenery.touch(&around, self.margin, &mut |number, _| {
            if last.replace(number) != Some(number)
                && let Some(obstacle) = scenery.obstacles.get(number as usize)
                && let Form::Solid(shape) = &obstacle.form
            {
                let friction = surface.lattice.simulation.friction * obstacle.grip;
                self.faces_with_shape(surface, shape, Owner::Fixed(obstacle.velocity), friction);
            }
        });
    }

    pub(super) fn points_with_scenery(&mut self, surface: &Surface) {
        let (scenery, reach) = (self.scenery, self.margin + surface.inset());
        for (points, bounds) in groups(surface) {
            let (mut around, mut is_near) = (ball_around(bounds), false);
            around.centre += self.origin;
            scenery.touch(&around, reach, &mut |_, _| is_near = true);
            for (side, probe) in points.filter(|_| is_near).filter_map(|point| surface.probe(point)) {
                let mut touches = ArrayVec::<(u32, Touch), 16>::new();
                scenery.touch(&ball(probe.centre + self.origin, 0.0), reach, &mut |number, touch| {
                    _ = touches.try_push((number, touch));
                });
                for (index, &(number, touch)) in touches.iter().enumerate() {
                    // The seams of a floor lie level with the face that the point is over.
                    let hides = |(other, (_, face)): (usize, &(u32, Touch))| {
                        (face.separation, other) < (touch.separation, index)
                            && face.is_on_face
                            && (touch.point - face.point).dot(face.normal) < 0.2 * surface.inset()
                    };
                    if let Some(obstacle) = scenery.obstacles.get(number as usize)
                        && !touches.iter().enumerate().any(hides)
                    {
                        let gap = touch.separation + probe.outward.dot(touch.normal);
                        let friction = surface.lattice.simulation.friction * obstacle.grip;
                        self.add([side, Side::fixed(obstacle.velocity)], touch.normal, gap, friction);
                    }
                }
            }
        }
    }

    /// The points of `own` with the faces of `other`, until `own` has `tried` too many.
    pub(super) fn with_surface(&mut self, own: &Surface, other: &Surface, tried: &mut usize) -> Option<()> {
        let near = other.tree.get(1)?.grown(self.margin + own.inset());
        let friction = libm::sqrtf(own.lattice.simulation.friction * other.lattice.simulation.friction);
        for (point, &place) in own.places.iter().enumerate() {
            if *tried > MOST_TRIED * own.places.len() {
                break;
            }
            if near.overlaps(&Bounds::around(place, Vec3::ZERO))
                && let Some((side, probe)) = own.probe(point)
                && let Some(meeting) = other.meet(&probe, self.margin, tried)
            {
                self.add([side, meeting.side], meeting.normal, meeting.gap, friction);
            }
        }
        Some(())
    }

    fn side_of(owner: Owner, arm: Vec3) -> Side {
        match owner {
            Owner::Proxy(proxy) => Side::rigid(proxy, arm),
            Owner::Fixed(velocity) => Side::fixed(velocity),
        }
    }

    /// The surface's points with a `shape` in the world.
    pub(super) fn points_with_shape(
        &mut self,
        surface: &Surface,
        shape: &Shape,
        owner: Owner,
        friction: f32,
    ) {
        let shape = Shape { centre: shape.centre - self.origin, ..*shape };
        let near = shape.bounds().grown(self.margin);
        for (point, &place) in surface.places.iter().enumerate() {
            if near.overlaps(&Bounds::around(place, Vec3::ZERO))
                && let Some((side, probe)) = surface.probe(point)
            {
                let touch = shape.nearest(probe.centre);
                let gap = touch.separation + probe.outward.dot(touch.normal);
                self.add([side, Self::side_of(owner, place - shape.centre)], touch.normal, gap, friction);
            }
        }
    }

    /// The surface's faces with the edges of a box in the world, or with a thin capsule or a small sphere.
    pub(super) fn faces_with_shape(&mut self, surface: &Surface, shape: &Shape, owner: Owner, friction: f32) {
        let shape = Shape { centre: shape.centre - self.origin, ..*shape };
        let mut along = |ends: [Vec3; 2], outward: Vec3| {
            let near = surface.tree.get(1)?.grown(self.margin + shape.radius + surface.inset());
            let [start, end] = clipped(ends, &near)?;
            let count = libm::ceilf(start.distance(end) / (0.6 * surface.cell_size)).min(MOST_PROBES);
            for index in 0..=count as u32 {
                let place = start.lerp(end, index as f32 / count.max(1.0));
                let probe = Probe { centre: place - outward, outward, radius: shape.radius };
                if let Some(it) = surface.meet(&probe, self.margin, &mut 0) {
                    self.add(
                        [it.side, Self::side_of(owner, it.point - shape.centre)],
                        -it.normal,
                        it.gap,
                        friction,
                    );
                }
            }
            Some(())
        };
        if shape.is_box() {
            let inset = surface.inset().min(shape.half_size.min_element());
            for (corner, axis) in (0..8).flat_map(|corner| [0, 1, 2].map(|axis| (corner, axis))) {
                if corner >> axis & 1 == 0 {
                    let ends = [shape.corner(corner), shape.corner(corner | 1 << axis)];
                    let sides = [0, 1, 2]
                        .map(|it| if it == axis { 0.0 } else { (corner >> it & 1) as f32 * 2.0 - 1.0 });
                    along(ends, shape.axes * Vec3::from(sides) * (0.7 * inset));
                }
            }
        } else if shape.radius < 2.0 * surface.cell_size {
            along(shape.ends(), Vec3::ZERO);
        }
    }

    /// Gives what holds up the proxies that soft bodies are near, and what holds that up, so that a light crate can carry
    /// a heavy load. `progress` has a number for each proxy, which is 0 unless it has a contact so far.
    pub(super) fn under_proxies(&mut self, progress: &mut [u32]) {
        let (proxies, scenery, margin) = (&*self.movers.proxies, self.scenery, self.margin);
        while let Some(index) = progress.iter().position(|&it| it == REACHED) {
            progress[index] = DONE;
            let Some(own) = proxies.get(index).filter(|it| it.is_movable()) else { continue };
            let shape = own.shape();
            let side = |touch: &Touch| Side::rigid(index, touch.point - shape.centre);
            scenery.touch(&shape, margin, &mut |number, touch| {
                if let Some(obstacle) = scenery.obstacles.get(number as usize) {
                    let (sides, friction) =
                        ([side(&touch), Side::fixed(obstacle.velocity)], own.friction * obstacle.grip);
                    self.add(sides, touch.normal, with_slop(touch.separation), friction);
                }
            });
            let near = shape.bounds().grown(margin);
            for (number, (other, progress)) in proxies.iter().zip(&mut *progress).enumerate() {
                let is_new = || number != index && (*progress != DONE || !other.is_movable());
                if !(self.is_near(number, &near) && is_new() && own.meets(other)) {
                    continue;
                }
                let solid = other.shape();
                with_shape(&shape, &solid, margin, |touch| {
                    let sides = [side(&touch), Side::rigid(number, touch.point - solid.centre)];
                    self.add(
                        sides,
                        touch.normal,
                        with_slop(touch.separation),
                        libm::sqrtf(own.friction * other.friction),
                    );
                    *progress = (*progress).max(REACHED);
                });
            }
        }
    }

    /// A soft body with every proxy. It notes in `progress` which it is near.
    pub(super) fn with_proxies(&mut self, surface: &Surface, bounds: Bounds, progress: &mut [u32]) {
        let near =
            Bounds { low: bounds.low + self.origin, high: bounds.high + self.origin }.grown(self.margin);
        for (index, (proxy, progress)) in self.movers.proxies.iter().zip(progress).enumerate() {
            let before = self.len;
            if self.is_near(index, &near) {
                let shape = proxy.shape();
                let friction = libm::sqrtf(surface.lattice.simulation.friction * proxy.friction);
                self.points_with_shape(surface, &shape, Owner::Proxy(index), friction);
                self.faces_with_shape(surface, &shape, Owner::Proxy(index), friction);
            }
            *progress = if self.len > before { REACHED } else { *progress };
        }
    }
}

/// The part of a line that lies within `bounds`.
fn clipped([start, end]: [Vec3; 2], bounds: &Bounds) -> Option<[Vec3; 2]> {
    let (mut from, mut to) = (0.0_f32, 1.0_f32);
    for axis in 0..3 {
        let (way, [low, high]) =
            (end[axis] - start[axis], [bounds.low, bounds.high].map(|it| it[axis] - start[axis]));
        if way == 0.0 {
            (low <= 0.0 && high >= 0.0).then_some(())?;
        } else {
            (from, to) = (from.max((low / way).min(high / way)), to.min((low / way).max(high / way)));
        }
    }
    (from <= to).then(|| [start.lerp(end, from), start.lerp(end, to)])
}
