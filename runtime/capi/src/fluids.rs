//! Starting, feeding and reading fluids.

use bytemuck::Zeroable;
use sinew_runtime::{FluidParticle, FluidSample, SurfaceVertex};

use crate::boundary::{Out, items, items_mut, same_layout};
use crate::characters::{SinewCharacterId, get_each_sized, set_each};
use crate::deform::SinewBounds;
use crate::error::{SinewError, SinewStatus};
use crate::maths::SinewMatrix3x4;
use crate::world::SinewWorld;

/// A fluid as a whole.
#[repr(C)]
#[derive(Zeroable)]
pub struct SinewFluid {
    /// From the numbers of a cell, counted from 0, to its centre in the world.
    pub tank: SinewMatrix3x4,
    /// Along each of the tank's axes.
    pub cells: [u32; 3],
    /// Around its particles, or around the smoke that is denser than 0.01. All zeros if it is empty.
    pub bounds: SinewBounds,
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
    /// If not, all else is zero.
    pub is_running: bool,
}

/// One particle of a liquid, in world space.
#[repr(C)]
pub struct SinewFluidParticle {
    /// Carried on from its last step to the end of the frame, so that it moves evenly at any frame rate.
    pub position: [f32; 3],
    /// In seconds.
    pub age: f32,
    /// After its last step.
    pub velocity: [f32; 3],
    /// In degrees, for the material point method. Otherwise 0.
    pub temperature: f32,
}

/// One vertex of a liquid's surface, in world space.
#[repr(C)]
pub struct SinewSurfaceVertex {
    /// Within the tank.
    pub position: [f32; 3],
    /// Of unit length, out of the liquid.
    pub normal: [f32; 3],
}

/// A fluid at one point, as of its last step.
#[repr(C)]
pub struct SinewFluidSample {
    /// The smoke's density, or how full of liquid the place is: about 1 within it, and a half at its surface.
    pub amount: f32,
    /// Of the air or the liquid.
    pub velocity: [f32; 3],
    /// In pascals, whatever the world's unit, above that of the open air. Only smoke and APIC have one.
    pub pressure: f32,
}

same_layout!(SinewFluidParticle, FluidParticle: position, age, velocity, temperature);
same_layout!(SinewSurfaceVertex, SurfaceVertex: position, normal);
same_layout!(SinewFluidSample, FluidSample: amount, velocity, pressure);

/// Starts a fluid afresh, with its tank where the character stands. That happens at the next advance, or for one that is the
/// inside of a mesh, at the character's next pose. `fluid` is an index of `SINEW_NAME_FLUID`. It takes one of the crowd's
/// `max_fluids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_start_fluid(
    world: *mut SinewWorld,
    id: SinewCharacterId,
    fluid: u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| Ok(world.start_fluid(id.into(), fluid as usize)?))
}

/// Empties a fluid. With the last of its fluids, the character gives up its place among `max_fluids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_stop_fluid(
    world: *mut SinewWorld,
    id: SinewCharacterId,
    fluid: u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| Ok(world.stop_fluid(id.into(), fluid as usize)?))
}

/// Opens one of a fluid's emitters, numbered as in the rig file. Each character's item of `flows`, from 0 to 100, multiplies a
/// liquid's speed or smoke's density.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_fluid_flows(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    fluid: u32,
    emitter: u32,
    flows: *const f32,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (flows, "flows"), error, |world, id, &flow| {
        Ok(world.set_fluid_flow(id, fluid as usize, emitter as usize, flow)?)
    })
}

/// Describes each character's fluid, for which it looks at every particle and every cell. `fluid_size` is `sizeof *fluids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_fluids(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    fluid: u32,
    fluids: *mut SinewFluid,
    fluid_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    get_each_sized(world, (ids, count), (fluids, fluid_size, "fluids"), error, |world, id| {
        Ok(world.fluid(id, fluid as usize)?.map_or_else(SinewFluid::zeroed, |it| SinewFluid {
            tank: SinewMatrix3x4 { rows: it.tank.0 },
            cells: it.cells,
            bounds: it.bounds.map_or_else(SinewBounds::zeroed, Into::into),
            centre: it.centre,
            velocity: it.velocity,
            volume: it.volume,
            molten: it.molten,
            particles: it.particles,
            dropped: it.dropped,
            is_running: true,
        }))
    })
}

/// Writes as many of a liquid's particles as fit in `capacity`, and gives how many there are in `count`. Their order changes
/// from frame to frame. At rest they are half a cell apart.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_fluid_particles(
    world: *const SinewWorld,
    id: SinewCharacterId,
    fluid: u32,
    particles: *mut SinewFluidParticle,
    capacity: usize,
    count: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let (count, out) = (Out::new(count, "count")?, items_mut(particles.cast(), capacity, "particles")?);
        count.set(world.fluid_particles(id.into(), fluid as usize, out)?)
    })
}

/// Writes each cell's density of smoke or fullness of liquid, with the tank's X running fastest and then its Y, as a 3D
/// texture has them. `capacity` must be enough for all cells. `count` gets their number, which is 0 if the fluid isn't running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_fluid_volume(
    world: *const SinewWorld,
    id: SinewCharacterId,
    fluid: u32,
    amounts: *mut f32,
    capacity: usize,
    count: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        Out::new(count, "count")?.set(world.fluid_volume(
            id.into(),
            fluid as usize,
            items_mut(amounts, capacity, "amounts")?,
        )?)
    })
}

/// Makes a closed mesh around a liquid, with three `indices` for each triangle, anticlockwise from outside. The two `counts`
/// get the numbers of its vertices and of its triangles. If either is above its capacity, the mesh isn't whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_fluid_surface(
    world: *mut SinewWorld,
    id: SinewCharacterId,
    fluid: u32,
    vertices: *mut SinewSurfaceVertex,
    vertex_capacity: usize,
    indices: *mut u32,
    triangle_capacity: usize,
    counts: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let (counts, vertices) =
            (Out::new(counts.cast(), "counts")?, items_mut(vertices.cast(), vertex_capacity, "vertices")?);
        counts.set(world.fluid_surface(
            id.into(),
            fluid as usize,
            vertices,
            items_mut(indices.cast(), triangle_capacity, "indices")?,
        )?)
    })
}

/// Reads a fluid at `count` points of the world, each of three floats. A sample outside the tank is all zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_sample_fluid(
    world: *const SinewWorld,
    id: SinewCharacterId,
    fluid: u32,
    points: *const f32,
    count: usize,
    samples: *mut SinewFluidSample,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let (points, samples) = (
            items(points.cast(), count, "points")?,
            items_mut::<FluidSample>(samples.cast(), count, "samples")?,
        );
        for (sample, &point) in samples.iter_mut().zip(points) {
            *sample = world.sample_fluid(id.into(), fluid as usize, point)?;
        }
        Ok(())
    })
}
