//! What a host reads of a fluid: its state as a whole, its particles, its volume and its surface.

use glam::Vec3;
use sinew_effects::fluid::{FluidParticle, SurfaceVertex, View};
use sinew_formats::Row;

use super::fluids_of;
use crate::deform::Bounds;
use crate::error::{Error, Result, check_size};
use crate::pose::Matrix3x4;
use crate::world::{CharacterId, World};

/// A running fluid as a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FluidStatus {
    /// From the numbers of a cell, counted from 0, to its centre in the world.
    pub tank: Matrix3x4,
    /// Along each of the tank's axes.
    pub cells: [u32; 3],
    /// Around its particles, or around the smoke that is denser than 0.01. `None` while it is empty.
    pub bounds: Option<Bounds>,
    /// Of its mass.
    pub centre: [f32; 3],
    /// The mean.
    pub velocity: [f32; 3],
    /// That of its particles, by how densely they lie. For smoke, what it would fill at a density of 1.
    pub volume: f32,
    /// The share of it that has melted. It is 1 for all but the material point method.
    pub molten: f32,
    /// 0 for smoke.
    pub particles: u32,
    /// The particles that have found no room since it started: see `max_particles` in its rig file.
    pub dropped: u32,
}

/// A fluid at one point, as of its last step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct FluidSample {
    /// The smoke's density, or how full of liquid the place is: about 1 within it, and a half at its surface.
    pub amount: f32,
    /// Of the air or the liquid.
    pub velocity: [f32; 3],
    /// In pascals, whatever the world's unit, above that of the open air. Only smoke and APIC have one.
    pub pressure: f32,
}

impl World<'_> {
    /// `None` if it isn't running. It looks at every particle and every cell, which takes about as long as reading them.
    ///
    /// `fluid` comes from [`Pack::find_fluid`](crate::Pack::find_fluid).
    /// # Errors
    /// If `id` is stale, there is no such fluid, or the crowd has no room for fluids.
    pub fn fluid(&self, id: CharacterId, fluid: usize) -> Result<Option<FluidStatus>> {
        let outward = &self.core.space.outward;
        let out = |it: Vec3| outward.point(it.into());
        Ok(self.running_fluid(id, fluid)?.map(|view| {
            let (tank, summary) = (&view.header.tank, view.summary());
            let columns =
                [tank.axes.x_axis, tank.axes.y_axis, tank.axes.z_axis, tank.point_out(Vec3::ONE)].map(out);
            let (side, middle) = (outward.length(tank.cell_size()), tank.bounds(&view.fluid.cells));
            FluidStatus {
                tank: Matrix3x4([0, 1, 2].map(|row| columns.map(|column| column[row]))),
                cells: view.fluid.record.cells,
                bounds: summary.map(|it| {
                    let bounds = tank.bounds_out(it.bounds);
                    let [low, high] = [bounds.low, bounds.high].map(|it| Vec3::from(out(it)));
                    Bounds { min: low.min(high), max: low.max(high) }
                }),
                centre: out(summary.map_or(middle.low.midpoint(middle.high), |it| tank.point_out(it.centre))),
                velocity: out(summary.map_or(Vec3::ZERO, |it| tank.axes * it.velocity)),
                volume: summary.map_or(0.0, |it| it.volume * side * side * side),
                molten: summary.map_or(1.0, |it| it.molten),
                particles: view.count() as u32,
                dropped: view.header.dropped,
            }
        }))
    }

    /// Writes as many of a liquid's particles as fit in `out`, and tells how many there are. Their order changes from frame
    /// to frame. At rest they are half a cell apart.
    /// # Errors
    /// As [`fluid`](Self::fluid).
    pub fn fluid_particles(&self, id: CharacterId, fluid: usize, out: &mut [FluidParticle]) -> Result<usize> {
        let Some(view) = self.running_fluid(id, fluid)? else { return Ok(0) };
        for (out, particle) in out.iter_mut().zip(view.particles()) {
            let [position, velocity] =
                [particle.position, particle.velocity].map(|it| self.core.space.outward.point(it));
            *out = FluidParticle { position, velocity, ..particle };
        }
        Ok(view.count())
    }

    /// Writes each cell's [`amount`](FluidSample::amount), with the tank's X running fastest and then its Y, as a 3D texture
    /// has them. Tells how many cells there are, which is 0 if the fluid isn't running.
    /// # Errors
    /// As [`fluid`](Self::fluid), and if `out` is too short.
    pub fn fluid_volume(&self, id: CharacterId, fluid: usize, out: &mut [f32]) -> Result<usize> {
        let Some(view) = self.running_fluid(id, fluid)? else { return Ok(0) };
        let count: usize = view.fluid.cells.counts.iter().product();
        check_size("volume", count * size_of::<f32>(), size_of_val(out))?;
        view.copy_amounts(out);
        Ok(count)
    }

    /// Makes a closed mesh around a liquid, with its triangles anticlockwise from outside. Writes as many vertices and
    /// triangles as fit, and tells how many there are of each. If either is more than there was room for, the mesh isn't whole.
    /// # Errors
    /// As [`fluid`](Self::fluid).
    pub fn fluid_surface(
        &mut self,
        id: CharacterId,
        fluid: usize,
        vertices: &mut [SurfaceVertex],
        triangles: &mut [[u32; 3]],
    ) -> Result<[usize; 2]> {
        let (place, outward) = (self.place_with_fluid(id, fluid)?, self.core.space.outward);
        let (fluids, pack) = (&mut self.features.fluids, self.core.crowds[place.crowd].pack);
        let slot: &[Row] = fluids.pool.get(place).unwrap_or_default();
        let view = fluids_of(pack).nth(fluid).and_then(|(fluid, rows)| View::of(fluid, slot.get(rows)?));
        let Some(view) = view.filter(|it| it.header.is_running()) else { return Ok([0; 2]) };
        let counts = sinew_lanes::FloatMode::STANDARD.run(|| fluids.mesher.mesh(&view, vertices, triangles));
        let counts = counts.ok_or(Error::Internal("a surface outgrew its room"))?;
        for SurfaceVertex { position, normal } in vertices.iter_mut().take(counts[0]) {
            (*position, *normal) = (outward.point(*position), outward.direction(*normal));
        }
        if outward.handedness() < 0.0 {
            triangles.iter_mut().take(counts[1]).for_each(|corners| corners.swap(1, 2));
        }
        Ok(counts)
    }

    /// A fluid at a `point` of the world. It is all zeros outside the tank, and while the fluid isn't running.
    /// # Errors
    /// As [`fluid`](Self::fluid).
    pub fn sample_fluid(&self, id: CharacterId, fluid: usize, point: [f32; 3]) -> Result<FluidSample> {
        let sample = self.running_fluid(id, fluid)?.and_then(|view| {
            let tank = &view.header.tank;
            let probe = view.probe(tank.point_in(self.core.space.inward.point(point).into()))?;
            Some(FluidSample {
                amount: probe.amount,
                velocity: self.core.space.outward.point((tank.axes * probe.velocity).into()),
                pressure: probe.pressure * view.fluid.record.density * tank.cell_size() * tank.cell_size(),
            })
        });
        Ok(sample.unwrap_or_default())
    }

    fn running_fluid(&self, id: CharacterId, fluid: usize) -> Result<Option<View<'_>>> {
        let place = self.place_with_fluid(id, fluid)?;
        Ok(self.features.fluids.views(place).nth(fluid).filter(|view| view.header.is_running()))
    }
}
