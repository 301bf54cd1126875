//! Meshes in a world.
//!
//! A character that is deformed has a *seat* in its crowd's pool. The job that poses it leaves its
//! model matrices and curves there, and further jobs, which wait for that one, each write a stretch
//! of its vertices. Its meshes follow one another, so a large one is split and small ones share a job.

mod cloth;
mod def;
mod jobs;

use core::ops::Range;

pub use def::{DeformDef, DeformOutput};
pub(super) use jobs::{DeformCells, SharedDeformation};
use sinew_formats::records::NONE;
use sinew_formats::{Mesh, Pack, Skinning};
use sinew_jobs::{Arena, Partition};

use super::characters::Place;
use super::column::Column;
use super::def::{CrowdDef, WorldDef};
use super::{CharacterId, World};
use crate::deform::Bounds;
use crate::error::{Error, Result};

/// The vertices of one job: some ten microseconds, which hides the cost of its palette.
const JOB_UNITS: usize = 4096;
const CACHE_LINE: usize = 64;

/// One chosen mesh.
#[derive(Clone, Copy)]
struct Part<'a> {
    index: usize,
    mesh: Mesh<'a>,
    /// Where it starts among a seat's vertices or joints.
    first: usize,
}

/// One crowd's share. Its seats, jobs, floats and bytes each follow those of the crowd before.
struct Pool<'a> {
    pack: &'a Pack<'a>,
    parts: &'a [Option<Part<'a>>],
    /// Each slot's seat, or `NONE`.
    seat_of: &'a mut [u32],
    owners: &'a mut [Option<Place>],
    shape: Shape,
    first_seat: usize,
    first_job: usize,
    first_float: usize,
    first_byte: usize,
}

/// Of one seat.
#[derive(Clone, Copy)]
struct Shape {
    output: DeformOutput,
    skinning: Option<Skinning>,
    bounds: bool,
    seats: usize,
    units: usize,
    /// Kept between jobs: the model matrices, the character's own, the curves and the cloth.
    floats: usize,
}

impl Shape {
    fn of(def: &CrowdDef) -> Self {
        let (DeformDef { max_deformed, skinning, output, bounds, .. }, skeleton) =
            (def.deform, def.pack.skeleton());
        let floats = (12 * (skeleton.joint_count() + 1) + skeleton.curves().len() + def.cloth_floats())
            .next_multiple_of(CACHE_LINE / 4);
        let units = def.meshes().map(|(_, mesh)| output.room(&mesh)).sum();
        Self { output, skinning, bounds, seats: max_deformed as usize, units, floats }
    }

    fn jobs(&self) -> usize {
        match self.output {
            DeformOutput::Vertices(_) => self.units.div_ceil(JOB_UNITS),
            DeformOutput::Palette(_) => 1,
        }
    }

    /// Those of one job. They are shared out evenly, in whole cache lines.
    fn units_of(&self, job: usize) -> Range<usize> {
        let each = self.units.div_ceil(self.jobs().max(1)).next_multiple_of(16);
        (job * each).min(self.units)..((job + 1) * each).min(self.units)
    }

    fn bytes(&self) -> usize {
        (self.units * self.output.stride()).next_multiple_of(CACHE_LINE)
    }
}

impl Pool<'_> {
    /// Of some of a seat's vertices or joints, from the start of all the meshes' output.
    fn bytes_of(&self, seat: usize, units: Range<usize>) -> Range<usize> {
        let (start, stride) = (self.first_byte + seat * self.shape.bytes(), self.shape.output.stride());
        start + units.start * stride..start + units.end * stride
    }

    fn taken(&self) -> impl Iterator<Item = (usize, Place)> {
        self.owners.iter().enumerate().filter_map(|(seat, owner)| Some((seat, (*owner)?)))
    }
}

pub(super) struct Deformation<'a> {
    pools: &'a mut [Pool<'a>],
    retained: &'a mut [f32],
    seats: Partition<'a>,
    outputs: Partition<'a>,
    bounds: Column<'a, [[f32; 3]; 2]>,
    /// After the drivers.
    curves: Column<'a, f32>,
    /// All that is written for meshes.
    bytes: usize,
}

/// The most jobs that deform, each of which has one edge.
pub(super) fn job_count(def: &WorldDef) -> usize {
    def.crowds.iter().map(Shape::of).map(|shape| shape.seats * shape.jobs()).sum()
}

impl<'a> Deformation<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let [mut seats, mut jobs, mut floats, mut bytes] = [0; 4];
        let pools = arena.nested(def.crowds.len(), |arena, index| {
            let (crowd, shape, mut next) = (&def.crowds[index], Shape::of(&def.crowds[index]), 0);
            let mut parts = crowd.meshes().map(|(index, mesh)| {
                next += shape.output.room(&mesh);
                Part { index, mesh, first: next - shape.output.room(&mesh) }
            });
            let pool = Pool {
                pack: crowd.pack,
                parts: arena.slice(crowd.meshes().count(), |_| parts.next()),
                seat_of: arena.slice(if shape.seats > 0 { crowd.capacity as usize } else { 0 }, |_| NONE),
                owners: arena.slice(shape.seats, |_| None),
                shape,
                first_seat: seats,
                first_job: jobs,
                first_float: floats,
                first_byte: bytes,
            };
            (seats, jobs) = (seats + shape.seats, jobs + shape.seats * shape.jobs());
            (floats, bytes) = (floats + shape.seats * shape.floats, bytes + shape.seats * shape.bytes());
            pool
        });
        let driven = |crowd: &CrowdDef| {
            usize::from(crowd.curves && (crowd.pack.has_drivers() || crowd.source.is_some()))
        };
        Self {
            pools,
            retained: arena.slice(floats, |_| 0.0),
            seats: Partition::carve(arena, seats),
            outputs: Partition::carve(arena, jobs),
            bounds: Column::carve(arena, def, |crowd| crowd.deform.bounds.into(), [[0.0; 3]; 2]),
            curves: Column::carve(
                arena,
                def,
                |crowd| driven(crowd) * crowd.pack.skeleton().curves().len(),
                0.0,
            ),
            bytes,
        }
    }

    /// Where the meshes lie in the output, after so many bytes of matrices.
    pub(super) fn output_range(&self, matrices: usize) -> Range<usize> {
        let start = if self.bytes == 0 { matrices } else { matrices.next_multiple_of(CACHE_LINE) };
        start..start + self.bytes
    }

    pub(super) fn state_size(&self, crowd: usize) -> usize {
        let seated = self.pools.get(crowd).is_some_and(|pool| pool.shape.seats > 0);
        usize::from(seated) * size_of::<u32>() + self.bounds.row_size(crowd) + self.curves.row_size(crowd)
    }

    /// What a character keeps here from its last pose.
    pub(super) fn kept(&self, place: Place) -> [&[u8]; 2] {
        [bytemuck::cast_slice(self.bounds.row(place)), bytemuck::cast_slice(self.curves.row(place))]
    }

    pub(super) fn kept_mut(&mut self, place: Place) -> [&mut [u8]; 2] {
        [
            bytemuck::cast_slice_mut(self.bounds.row_mut(place)),
            bytemuck::cast_slice_mut(self.curves.row_mut(place)),
        ]
    }

    pub(super) fn seat_count(&self, crowd: usize) -> usize {
        self.pools[crowd].shape.seats
    }

    /// `NONE` if the character isn't deformed.
    pub(super) fn seat_of(&self, place: Place) -> u32 {
        self.pools[place.crowd].seat_of.get(place.slot).copied().unwrap_or(NONE)
    }

    /// For a character that has none. `None` if there is no such free seat; `NONE` is always free.
    pub(super) fn take_seat(&mut self, place: Place, seat: u32) -> Option<()> {
        let pool = &mut self.pools[place.crowd];
        if seat != NONE {
            *pool.owners.get_mut(seat as usize).filter(|owner| owner.is_none())? = Some(place);
            pool.seat_of[place.slot] = seat;
        }
        Some(())
    }

    /// Each job's number and its character.
    pub(super) fn jobs(&self) -> impl Iterator<Item = (usize, Place)> {
        self.pools.iter().flat_map(|pool| {
            let (first, each) = (pool.first_job, pool.shape.jobs());
            pool.taken()
                .flat_map(move |(seat, place)| (0..each).map(move |job| (first + seat * each + job, place)))
        })
    }
}

impl World<'_> {
    /// Starts or stops writing a character's meshes in every frame. Its crowd needs room for it in
    /// [`DeformDef::max_deformed`]. Despawning stops it too.
    pub fn set_deformed(&mut self, id: CharacterId, deformed: bool) -> Result {
        let place = self.place(id)?;
        if deformed == self.seat(id).is_ok() {
            return Ok(());
        }
        if deformed {
            let pool = &self.deformation.pools[place.crowd];
            let full = Error::Full { what: "deformed characters", capacity: pool.shape.seats };
            let seat = pool.owners.iter().position(Option::is_none).ok_or(full)?;
            self.deformation.take_seat(place, seat as u32);
            // The seat holds its last owner's vertices.
            self.details.hurry(place);
            self.schedule.invalidate();
        } else {
            self.release_seat(place);
        }
        Ok(())
    }

    /// Where one of a deformed character's meshes lies in the output buffer, for as long as it is
    /// deformed. `mesh` is an index of the pack's.
    pub fn mesh_range(&self, id: CharacterId, mesh: usize) -> Result<Range<usize>> {
        let (pool, seat) = self.seat(id)?;
        let part = pool.parts.iter().flatten().find(|part| part.index == mesh);
        let part = part.ok_or(Error::Invalid("the crowd doesn't deform that mesh"))?;
        let range = pool.bytes_of(seat, part.first..part.first + pool.shape.output.count(&part.mesh));
        let start = self.output_size() - self.deformation.bytes;
        Ok(start + range.start..start + range.end)
    }

    /// The box around a character's meshes when it was last posed, in the space of its output. Its
    /// crowd needs [`DeformDef::bounds`].
    pub fn bounds(&self, id: CharacterId) -> Result<Bounds> {
        let corners = self.deformation.bounds.row(self.place(id)?).first();
        corners.copied().map(Bounds::from_corners).ok_or(Error::Invalid("the crowd was made with bounds off"))
    }

    /// As [`curves`](Self::curves), but from when the character was last posed if its pack has
    /// correctives, expressions or flipbooks, so with their results. If it is retargeted, these are its body's.
    pub fn driven_curves(&self, id: CharacterId) -> Result<&[f32]> {
        let driven = self.deformation.curves.row(self.place(id)?);
        if driven.is_empty() && self.crowds[id.crowd()].retarget.is_none() {
            self.curves(id)
        } else {
            Ok(driven)
        }
    }

    pub(super) fn release_seat(&mut self, place: Place) {
        let pool = &mut self.deformation.pools[place.crowd];
        let seat = pool.seat_of.get_mut(place.slot).map_or(NONE, |seat| core::mem::replace(seat, NONE));
        if pool.owners.get_mut(seat as usize).and_then(Option::take).is_some() {
            self.schedule.invalidate();
        }
    }

    fn seat(&self, id: CharacterId) -> Result<(&Pool<'_>, usize)> {
        let place = self.place(id)?;
        let pool = &self.deformation.pools[place.crowd];
        let seat = pool.seat_of.get(place.slot).filter(|&&seat| seat != NONE);
        Ok((pool, *seat.ok_or(Error::Invalid("the character isn't deformed"))? as usize))
    }
}
