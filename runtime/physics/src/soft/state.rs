//! What a soft body keeps from one step to the next. All zeros is one that hasn't started.
//!
//! It may come from a forged snapshot, so no number in it decides how long a step takes.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec3, Vec4};
use sinew_formats::Row;
use sinew_formats::records::lattice::{Lattice, SurfacePoint, Tetrahedron};

use super::cell::MEMORY_ROWS;
use super::fit::{RigidMotion, nearest_rotation, point_masses};
use super::surface::place_of;
use crate::rigid::{Bounds, Shape, take, taken};

/// A push is spread over the points within this many cells of the nearest one.
const PUSH_REACH: f32 = 1.5;
/// A body is knotted once so many searches in a row, these seconds apart, have found a tetrahedron inside out.
const SEARCHES: u32 = 4;
const SEARCH_SECONDS: f32 = 0.25;
/// In metres a second. A faster body that is mended was blowing up, and is stopped.
const MENDED_SPEED: f32 = 200.0;
const SCALES: core::ops::Range<f32> = 1e-3..1e3;

/// From a character's model space to the world.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Placement {
    pub axes: Mat3,
    pub origin: Vec3,
}

impl Placement {
    /// Negative if it mirrors. `None` if it is too flat, small or large to simulate in.
    pub fn scale(&self) -> Option<f32> {
        Some(libm::cbrtf(self.axes.determinant())).filter(|it| SCALES.contains(&it.abs()))
    }

    pub fn lerp(self, to: Self, share: f32) -> Self {
        if share < 1.0 {
            Self {
                axes: self.axes + (to.axes - self.axes) * share,
                origin: self.origin + (to.origin - self.origin) * share,
            }
        } else {
            to
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub is_running: u32,
    pub is_asleep: u32,
    /// The seconds for which no point has moved.
    pub quiet: f32,
    /// The seconds since it was last searched for tetrahedra that are inside out, and how many searches in a row found one.
    pub(super) unsearched: f32,
    pub(super) knots: u32,
    /// Of the character when the body started. It is negative for a mirrored one.
    pub scale: f32,
    /// What its positions are measured from, in the world. It stays near them, so that they keep their precision.
    pub origin: Vec3,
    /// Where the character stood at the end of the latest step.
    pub placement: Placement,
    /// The place and the axes of its joint in the world, but for the scale.
    pub pivot: Vec3,
    pub axes: Mat3,
    /// Of its centre of mass.
    pub velocity: Vec3,
    pub spin: Vec3,
    /// Around its surface.
    pub bounds: Bounds,
    /// Of its fastest point.
    pub top_speed: f32,
    /// Whether its colliders have been posed, and the seconds since.
    pub has_colliders: u32,
    pub collider_age: f32,
}

impl Header {
    pub fn wake(&mut self) {
        (self.is_asleep, self.quiet) = (0, 0.0);
    }
}

/// One of the pack's colliders, in the world, as the latest pose had it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MovingCollider {
    pub shape: Shape,
    pub velocity: Vec3,
}

/// The parts of one soft body's rows.
pub struct State<'s> {
    pub header: &'s mut Header,
    pub colliders: &'s mut [MovingCollider],
    pub positions: &'s mut [Vec4],
    pub(super) velocities: &'s mut [Vec4],
    /// What its cells remember, if they can yield.
    pub(super) memory: &'s mut [Row],
}

pub(super) fn rest_places<'l>(lattice: &Lattice<'l>) -> impl Iterator<Item = Vec3> + use<'l> {
    lattice.anchors.iter().map(|anchor| Vec3::from(anchor.offset) - Vec3::from(lattice.record.pivot))
}

/// The longest side of its cells, in the world.
pub(super) fn cell_size(lattice: &Lattice, scale: f32) -> f32 {
    Vec3::from(lattice.record.cell_size).max_element() * scale.abs()
}

/// Six times a tetrahedron's volume.
fn six_volumes(corners: &Tetrahedron, positions: &[Vec4]) -> Option<f32> {
    let [a, b, c, d] = corners.0.map(|point| positions.get(point as usize).map(|it| it.truncate()));
    Some((b? - a?).dot((c? - a?).cross(d? - a?)))
}

fn memory_rows(lattice: &Lattice) -> usize {
    usize::from(lattice.record.material.yield_stress < f32::INFINITY)
        * MEMORY_ROWS
        * lattice.tables.cells.len()
}

impl<'s> State<'s> {
    pub fn rows_needed(lattice: &Lattice) -> usize {
        taken::<Header>(1)
            + taken::<MovingCollider>(lattice.simulation.obstacles.len as usize)
            + 2 * taken::<Vec4>(lattice.points.len())
            + memory_rows(lattice)
    }

    #[inline]
    pub fn of(lattice: &Lattice, mut rows: &'s mut [Row]) -> Option<Self> {
        let rows = &mut rows;
        Some(Self {
            header: take(rows, 1)?.first_mut()?,
            colliders: take(rows, lattice.simulation.obstacles.len as usize)?,
            positions: take(rows, lattice.points.len())?,
            velocities: take(rows, lattice.points.len())?,
            memory: take(rows, memory_rows(lattice))?,
        })
    }

    /// The header of a body that is only read, if it has started.
    pub fn header(rows: &[Row]) -> Option<&Header> {
        let bytes: &[u8] = bytemuck::cast_slice(rows);
        bytes.get(..size_of::<Header>()).map(bytemuck::from_bytes::<Header>).filter(|it| it.is_running != 0)
    }

    /// The positions, the velocities and the memory of a body that is only read.
    fn tables<'r>(lattice: &Lattice, rows: &'r [Row]) -> Option<(&'r [Vec4], &'r [Vec4], &'r [Row])> {
        let (count, mut rows) = (lattice.points.len(), rows);
        let mut last = |len: usize| rows.split_off(rows.len().checked_sub(len)?..);
        let (memory, velocities, positions) =
            (last(memory_rows(lattice))?, last(taken::<Vec4>(count))?, last(taken::<Vec4>(count))?);
        Some((
            bytemuck::cast_slice(positions).get(..count)?,
            bytemuck::cast_slice(velocities).get(..count)?,
            memory,
        ))
    }

    /// The volume of a body that is only read, and the greatest sum of strain that any tetrahedron has flowed by.
    pub fn measure(lattice: &Lattice, rows: &[Row]) -> Option<[f32; 2]> {
        let (positions, _, memory) = Self::tables(lattice, rows)?;
        let volumes = lattice.tables.cells.iter().flat_map(|block| block.volumes.0);
        let mut sum = 0.0;
        for (tetrahedra, volume) in lattice.tables.tetrahedra.chunks(5).zip(volumes) {
            for corners in tetrahedra {
                sum += f64::from(six_volumes(corners, positions)? * volume.abs());
            }
        }
        let whole =
            6.0 * Vec3::from(lattice.record.cell_size).element_product() * Self::header(rows)?.scale.signum();
        let flows = memory.chunks(MEMORY_ROWS).flat_map(|block| block.iter().skip(6).step_by(7));
        Some([sum as f32 / whole, flows.flat_map(|row| row.0).fold(0.0, f32::max)])
    }

    /// Takes the shape and the motion of a body of another pack, if that has the same cells.
    pub fn take_over(&mut self, lattice: &Lattice, old: &Lattice, rows: &[Row]) -> Option<()> {
        let is_alike = lattice.record.cell_size == old.record.cell_size
            && lattice.points.len() == old.points.len()
            && lattice.tables.cells.iter().map(|it| it.corners).eq(old
                .tables
                .cells
                .iter()
                .map(|it| it.corners));
        let (header, (positions, velocities, memory)) =
            Self::header(rows).zip(Self::tables(old, rows)).filter(|_| is_alike)?;
        *self.header = Header { is_asleep: 0, quiet: 0.0, has_colliders: 0, ..*header };
        self.positions.copy_from_slice(positions);
        self.velocities.copy_from_slice(velocities);
        self.memory.iter_mut().zip(memory).for_each(|(new, old)| *new = *old);
        Some(())
    }

    /// Whether it has started, at a size that it can be stepped at.
    pub fn is_usable(&self) -> bool {
        self.header.is_running != 0 && SCALES.contains(&self.header.scale.abs())
    }

    /// Around all that it may touch within `seconds`.
    pub fn reach(&self, lattice: &Lattice, seconds: f32) -> Bounds {
        self.header
            .bounds
            .grown(0.5 * cell_size(lattice, self.header.scale) + self.header.top_speed * seconds)
    }

    /// Gives it its rest shape and its first velocity, where the character stands.
    pub fn start(&mut self, lattice: &Lattice, placement: Placement) -> Option<()> {
        let (scale, record) = (placement.scale()?, lattice.record);
        let origin = placement.axes * Vec3::from(record.pivot) + placement.origin;
        *self.header = Header { is_running: 1, scale, origin, placement, ..Header::zeroed() };
        bytemuck::fill_zeroes(self.memory);
        let states = self.positions.iter_mut().zip(&mut *self.velocities);
        for (((position, velocity), rest), point) in states.zip(rest_places(lattice)).zip(lattice.points) {
            let own = Vec3::from(record.velocity) + Vec3::from(record.spin).cross(rest);
            let own = if point.lightness == 0.0 { Vec3::ZERO } else { placement.axes * own };
            (*position, *velocity) = ((placement.axes * rest).extend(0.0), own.extend(0.0));
        }
        self.header.velocity = placement.axes * Vec3::from(record.velocity);
        self.header.spin = placement.axes * Vec3::from(record.spin) / scale;
        (self.header.pivot, self.header.axes) = (origin, nearest_rotation(placement.axes / scale));
        self.note_extent(lattice);
        Some(())
    }

    /// Whether it has been folded through itself for long, though nothing `is_crushing` it. Each cell finds its shape
    /// again, but a knot of cells can hold. `seconds` have passed.
    pub(super) fn is_knotted(
        &mut self,
        lattice: &Lattice,
        seconds: f32,
        is_crushing: impl FnOnce() -> bool,
    ) -> bool {
        let header = &mut *self.header;
        header.unsearched += seconds;
        if header.unsearched >= SEARCH_SECONDS && self.memory.is_empty() {
            let is_inverted =
                |it: &Tetrahedron| six_volumes(it, self.positions).is_some_and(|it| it * header.scale <= 0.0);
            let is_found = lattice.tables.tetrahedra.iter().any(is_inverted) && !is_crushing();
            (header.unsearched, header.knots) =
                (0.0, if is_found { header.knots.saturating_add(1) } else { 0 });
        }
        header.knots >= SEARCHES
    }

    /// Gives it its rest shape, where it was before the latest step and as it moved then.
    pub(super) fn mend(&mut self, lattice: &Lattice) {
        let Header { pivot, axes, scale, placement, velocity, .. } = *self.header;
        let axes = axes * scale;
        let last = Placement { axes, origin: pivot - axes * Vec3::from(lattice.record.pivot) };
        let is_usable = last.origin.is_finite() && lattice.points.iter().all(|point| point.lightness != 0.0);
        self.header.is_running = 0;
        self.start(lattice, if is_usable { last } else { placement });
        let velocity = if is_usable && velocity.length() < MENDED_SPEED { velocity } else { Vec3::ZERO };
        self.velocities.fill(velocity.extend(0.0));
        (self.header.placement, self.header.velocity, self.header.spin) = (placement, velocity, Vec3::ZERO);
    }

    /// Sums up how it lies and moves as a whole, given its points' `masses`.
    pub(super) fn note_motion(&mut self, lattice: &Lattice, masses: &[f32]) {
        let motion = RigidMotion::of(point_masses(masses, self.positions, self.velocities));
        let (mut likeness, mut rest_centre) = (Mat3::ZERO, Vec3::ZERO);
        for ((position, rest), &mass) in self.positions.iter().zip(rest_places(lattice)).zip(masses) {
            let (arm, rest) = (position.truncate() - motion.centre, rest * (mass / motion.mass));
            likeness += Mat3::from_cols(arm * rest.x, arm * rest.y, arm * rest.z);
            rest_centre += rest;
        }
        let header = &mut *self.header;
        header.axes = nearest_rotation(likeness * header.scale.signum());
        header.pivot = header.origin + (motion.centre - header.axes * rest_centre * header.scale);
        (header.velocity, header.spin) = (motion.velocity, motion.spin);
        self.note_extent(lattice);
    }

    fn note_extent(&mut self, lattice: &Lattice) {
        let around = |all: Bounds, point: &SurfacePoint| {
            all.joined(Bounds::around(place_of(point, self.positions).unwrap_or_default(), Vec3::ZERO))
        };
        let Bounds { low, high } = lattice.tables.surface.iter().fold(Bounds::EMPTY, around);
        self.header.bounds = Bounds { low: low + self.header.origin, high: high + self.header.origin };
        let squares = self.velocities.iter().map(|it| it.truncate().length_squared());
        self.header.top_speed = libm::sqrtf(squares.fold(0.0, f32::max));
    }

    /// Applies `impulse` around a `point` of the world, or else to all of it alike.
    pub fn push(&mut self, lattice: &Lattice, point: Option<Vec3>, impulse: Vec3) {
        let (origin, scale) = (self.header.origin, self.header.scale);
        let distance = |position: &Vec4| point.map_or(0.0, |it| position.truncate().distance(it - origin));
        let free = || lattice.points.iter().zip(&*self.positions).filter(|(point, _)| point.lightness != 0.0);
        let nearest = free().map(|(_, position)| distance(position)).fold(f32::MAX, f32::min);
        let reach = PUSH_REACH * cell_size(lattice, scale);
        let share = |position: &Vec4| (1.0 - (distance(position) - nearest) / reach).max(0.0);
        let mass: f32 = free().map(|(point, position)| share(position) / point.lightness).sum();
        let change = (impulse / (mass * (scale * scale * scale).abs())).extend(0.0);
        for ((point, position), velocity) in
            lattice.points.iter().zip(&*self.positions).zip(&mut *self.velocities)
        {
            if point.lightness != 0.0 {
                *velocity += change * share(position);
            }
        }
        self.note_extent(lattice);
        self.header.wake();
    }

    /// Takes it along, with its shape and its motion, as its character jumps from `old` to `new`.
    pub fn carry(&mut self, lattice: &Lattice, old: &Placement, new: &Placement) -> Option<()> {
        let header = &mut *self.header;
        let growth = new.scale()? / old.scale()?;
        let rotation = nearest_rotation(new.axes * old.axes.inverse() / growth);
        let turn = rotation * growth;
        for vector in self.positions.iter_mut().chain(&mut *self.velocities) {
            *vector = (turn * vector.truncate()).extend(0.0);
        }
        for place in [&mut header.origin, &mut header.pivot, &mut header.placement.origin] {
            *place = turn * (*place - old.origin) + new.origin;
        }
        (header.placement.axes, header.axes) = (turn * header.placement.axes, rotation * header.axes);
        (header.velocity, header.spin) = (turn * header.velocity, rotation * header.spin);
        (header.scale, header.has_colliders) = (header.scale * growth, 0);
        header.wake();
        self.note_extent(lattice);
        Some(())
    }
}
