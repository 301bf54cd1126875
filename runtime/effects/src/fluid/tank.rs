//! Where a fluid's cells lie in the world.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec3};
use sinew_formats::records::fluids::FluidRecord;
use sinew_physics::rigid::{Bounds, Shape};
use sinew_physics::soft::Placement;

use super::cells::Cells;

/// It turns, mirrors and scales alike along all axes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tank {
    /// From a cell to its neighbours.
    pub axes: Mat3,
    /// The centre of cell 0, in the border.
    pub origin: Vec3,
}

impl Tank {
    /// For a character that stands at `character`. `None` if that has no usable scale.
    pub fn new(record: &FluidRecord, character: &Placement) -> Option<Self> {
        let lowest = Vec3::from(record.corner) - 0.5 * record.cell_size;
        Self::squared(character.axes, record.cell_size, character.axes * lowest + character.origin)
    }

    /// The same tank, for a character that has jumped.
    pub fn carried(&self, from: &Placement, to: &Placement) -> Option<Self> {
        let turn = from.scale().map(|_| to.axes * from.axes.inverse())?;
        let size = self.cell_size();
        Self::squared(turn * self.axes * (1.0 / size), size, turn * (self.origin - from.origin) + to.origin)
    }

    fn squared(axes: Mat3, size: f32, origin: Vec3) -> Option<Self> {
        let scale = Placement { axes, origin }.scale().filter(|_| origin.is_finite())?;
        let up = axes.y_axis.try_normalize()?;
        let across = axes.x_axis.reject_from_normalized(up).try_normalize()?;
        Some(Self {
            axes: Mat3::from_cols(across, up, across.cross(up) * scale.signum()) * (size * scale.abs()),
            origin,
        })
    }

    /// In the world.
    #[inline]
    pub fn cell_size(&self) -> f32 {
        self.axes.y_axis.length()
    }

    #[inline]
    pub fn point_out(&self, place: Vec3) -> Vec3 {
        self.axes * place + self.origin
    }

    #[inline]
    pub fn vector_in(&self, vector: Vec3) -> Vec3 {
        self.axes.transpose() * vector / self.axes.y_axis.length_squared()
    }

    #[inline]
    pub fn point_in(&self, point: Vec3) -> Vec3 {
        self.vector_in(point - self.origin)
    }

    pub(super) fn shape_in(&self, shape: &Shape) -> Shape {
        let shrink = 1.0 / self.cell_size();
        Shape {
            centre: self.point_in(shape.centre),
            axes: self.axes.transpose() * shape.axes * shrink,
            half_size: shape.half_size * shrink,
            radius: shape.radius * shrink,
        }
    }

    pub fn bounds_out(&self, Bounds { low, high }: Bounds) -> Bounds {
        Bounds::around(self.point_out(low.midpoint(high)), self.axes.abs() * (0.5 * (high - low)))
    }

    /// Around the tank's own cells, in the world.
    pub fn bounds(&self, cells: &Cells) -> Bounds {
        self.bounds_out(cells.bounds())
    }
}
