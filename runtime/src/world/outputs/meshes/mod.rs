//! Meshes in a world.
//!
//! A character that is deformed has a *seat* in its crowd's pool. The job that poses it leaves its
//! model matrices and curves there, and further jobs, which wait for that one, each write a stretch
//! of its vertices. Its meshes follow one another, so a large one is split and small ones share a job.

mod cloth;
mod def;
mod free_seats;
mod jobs;

use core::ops::Range;

pub use def::{DeformDef, DeformOutput};
use free_seats::FreeSeats;
use sinew_formats::records::NONE;
use sinew_formats::{Mesh, Pack, Skinning};
use sinew_jobs::{Account, Arena, Lent, Partition};

use crate::deform::Bounds;
use crate::error::{Error, Result};
use crate::pose::Matrix3x4;
use crate::world::core::{
    BlockKind, Cells, Chunk, Column, DAMAGED, Part, Place, RANGES_OVERLAP, Reader, SharedColumn, Writer,
};
use crate::world::def::{CrowdDef, WorldDef};
use crate::world::feature::{Feature, Jump, Run};
use crate::world::{CharacterId, World};

/// The vertices of one job: some ten microseconds, which hides the cost of its palette.
const JOB_UNITS: usize = 4096;
const CACHE_LINE: usize = 64;

/// One chosen mesh.
#[derive(Clone, Copy)]
struct ChosenMesh<'a> {
    index: usize,
    mesh: Mesh<'a>,
    /// Where it starts among a seat's vertices or joints.
    first: usize,
}

/// One crowd's share. Its seats, jobs, floats and bytes each follow those of the crowd before.
struct CrowdMeshes<'a> {
    pack: &'a Pack<'a>,
    /// For a palette, from the engine's space to the pack's, if those differ.
    to_pack: Option<Matrix3x4>,
    parts: &'a [Option<ChosenMesh<'a>>],
    /// Each slot's seat, or `NONE`.
    seat_of: &'a mut [u32],
    owners: &'a mut [Option<Place>],
    free: FreeSeats<'a>,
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

impl CrowdMeshes<'_> {
    /// Of some of a seat's vertices or joints, from the start of all the meshes' output.
    fn bytes_of(&self, seat: usize, units: Range<usize>) -> Range<usize> {
        let (start, stride) = (self.first_byte + seat * self.shape.bytes(), self.shape.output.stride());
        start + units.start * stride..start + units.end * stride
    }

    fn taken(&self) -> impl Iterator<Item = (usize, Place)> {
        self.owners.iter().enumerate().filter_map(|(seat, owner)| Some((seat, (*owner)?)))
    }
}

pub(crate) struct Meshes<'a> {
    pools: &'a mut [CrowdMeshes<'a>],
    retained: &'a mut [f32],
    seats: Partition<'a>,
    outputs: Partition<'a>,
    bounds: Column<'a, [[f32; 3]; 2]>,
    /// All that is written for meshes.
    bytes: usize,
    /// Whether a seat has been taken or given up since the job graph was built.
    have_jobs_changed: bool,
}

/// [`Meshes`] during a frame.
pub(crate) struct SharedMeshes<'f> {
    pools: &'f [CrowdMeshes<'f>],
    seats: Lent<'f, f32>,
    outputs: Lent<'f>,
    bounds: SharedColumn<'f, [[f32; 3]; 2]>,
}

/// One job's hold on a chunk.
pub(crate) struct MeshCells<'j> {
    pool: &'j CrowdMeshes<'j>,
    /// By a character's number in the chunk.
    seat_of: &'j [u32],
    seats: &'j Lent<'j, f32>,
    bounds: Cells<'j, [[f32; 3]; 2]>,
}

/// The most jobs that deform, each of which has one edge.
pub(crate) fn job_count(def: &WorldDef) -> usize {
    def.crowds.iter().map(Shape::of).map(|shape| shape.seats * shape.jobs()).sum()
}

impl<'a> Feature<'a> for Meshes<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"MESH", version: 1 };
    type Shared<'f> = SharedMeshes<'f>;
    type Cells<'j> = MeshCells<'j>;

    fn check(crowd: &CrowdDef) -> Result {
        crowd.check_deform()
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        arena.charge(Account::Pools, |arena| {
            let [mut seats, mut jobs, mut floats, mut bytes] = [0; 4];
            let pools = arena.nested(def.crowds.len(), |arena, index| {
                let (crowd, shape, mut next) = (&def.crowds[index], Shape::of(&def.crowds[index]), 0);
                let mut parts = crowd.meshes().map(|(index, mesh)| {
                    next += shape.output.room(&mesh);
                    ChosenMesh { index, mesh, first: next - shape.output.room(&mesh) }
                });
                let pool = CrowdMeshes {
                    to_pack: Some(def.conversion())
                        .filter(|space| space.is_needed() && matches!(shape.output, DeformOutput::Palette(_)))
                        .map(|space| space.inward.as_matrix()),
                    pack: crowd.pack,
                    parts: arena.slice(crowd.meshes().count(), |_| parts.next()),
                    seat_of: arena.slice(if shape.seats > 0 { crowd.capacity as usize } else { 0 }, |_| NONE),
                    owners: arena.slice(shape.seats, |_| None),
                    free: FreeSeats::carve(arena, shape.seats),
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
            Self {
                pools,
                retained: arena.slice(floats, |_| 0.0),
                seats: Partition::carve(arena, seats),
                outputs: Partition::carve(arena, jobs),
                bounds: Column::carve(arena, def, |crowd| crowd.deform.bounds.into(), [[0.0; 3]; 2]),
                bytes,
                have_jobs_changed: false,
            }
        })
    }

    fn state_size(&self, crowd: usize) -> usize {
        usize::from(self.seat_count(crowd) > 0) * size_of::<u32>() + self.bounds.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, run: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        let pools = if run.evaluates { &*self.pools } else { &[] };
        let seats = || pools.iter().flat_map(|pool| (0..pool.shape.seats).map(move |seat| (pool, seat)));
        let floats = seats().map(|(pool, seat)| {
            pool.first_float + seat * pool.shape.floats..pool.first_float + (seat + 1) * pool.shape.floats
        });
        let bytes = seats().flat_map(|(pool, seat)| {
            (0..pool.shape.jobs()).map(move |job| pool.bytes_of(seat, pool.shape.units_of(job)))
        });
        Ok(SharedMeshes {
            pools: self.pools,
            seats: self.seats.lend(self.retained, floats).ok_or(RANGES_OVERLAP)?,
            outputs: self
                .outputs
                .lend(core::mem::take(&mut run.rest_of_output), bytes)
                .ok_or(RANGES_OVERLAP)?,
            bounds: self.bounds.share(),
        })
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        let pool = &shared.pools[chunk.crowd];
        let seat_of = if pool.seat_of.is_empty() { &[] } else { &pool.seat_of[chunk.slots()] };
        Ok(MeshCells { pool, seat_of, seats: &shared.seats, bounds: shared.bounds.claim(chunk)? })
    }

    fn reset(&mut self, place: Place) {
        self.bounds.clear(place);
        self.release_seat(place);
    }

    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        if let Part::Shared = part {
            for owner in self.pools.iter().flat_map(|pool| &*pool.owners) {
                out.put(&[owner.map_or(NONE, |place| place.slot as u32)]);
            }
        }
        self.bounds.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        if let Part::Shared = part {
            for crowd in 0..self.pools.len() {
                // A forged snapshot may have given a seat to a free slot, which no despawn takes back.
                for seat in 0..self.seat_count(crowd) {
                    self.pools[crowd].owners[seat].inspect(|&owner| self.release_seat(owner));
                }
                for seat in 0..self.seat_count(crowd) as u32 {
                    let slot: u32 = from.take()?;
                    if slot != NONE {
                        self.take_seat(Place { crowd, slot: slot as usize }, seat).ok_or(DAMAGED)?;
                    }
                }
            }
        }
        self.bounds.restore(part, from)
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        for id in old.characters().filter(|&id| old.seat(id).is_ok()) {
            // A character that finds no seat isn't deformed.
            let _ = new.set_deformed(id, true);
        }
    }
}

impl Meshes<'_> {
    /// Where the meshes lie in the output, after so many bytes of matrices.
    pub(crate) fn output_range(&self, matrices: usize) -> Range<usize> {
        let start = if self.bytes == 0 { matrices } else { matrices.next_multiple_of(CACHE_LINE) };
        start..start + self.bytes
    }

    pub(crate) fn seat_count(&self, crowd: usize) -> usize {
        self.pools[crowd].shape.seats
    }

    /// `None` if the character already has a seat, or there is no such free one. Taking `NONE` does nothing.
    pub(crate) fn take_seat(&mut self, place: Place, seat: u32) -> Option<()> {
        let pool = &mut self.pools[place.crowd];
        if seat != NONE {
            let own = pool.seat_of.get_mut(place.slot).filter(|own| **own == NONE)?;
            *pool.owners.get_mut(seat as usize).filter(|owner| owner.is_none())? = Some(place);
            (*own, self.have_jobs_changed) = (seat, true);
            pool.free.set(seat as usize, false);
        }
        Some(())
    }

    fn release_seat(&mut self, place: Place) {
        let pool = &mut self.pools[place.crowd];
        let seat = pool.seat_of.get_mut(place.slot).map_or(NONE, |seat| core::mem::replace(seat, NONE));
        if pool.owners.get_mut(seat as usize).and_then(Option::take).is_some() {
            pool.free.set(seat as usize, true);
            self.have_jobs_changed = true;
        }
    }

    pub(crate) fn take_jobs_changed(&mut self) -> bool {
        core::mem::take(&mut self.have_jobs_changed)
    }

    /// Each job's number and its character.
    pub(crate) fn jobs(&self) -> impl Iterator<Item = (usize, Place)> {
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
    /// # Errors
    /// If `id` is stale, or `max_deformed` is used up.
    pub fn set_deformed(&mut self, id: CharacterId, deformed: bool) -> Result {
        let place = self.core.place(id)?;
        if deformed == self.seat(id).is_ok() {
            return Ok(());
        }
        if deformed {
            let pool = &self.features.meshes.pools[place.crowd];
            let full = Error::Full { what: "deformed characters", capacity: pool.shape.seats };
            let seat = pool.free.lowest().ok_or(full)?;
            self.features.meshes.take_seat(place, seat as u32);
            // The seat holds its last owner's vertices.
            self.features.details.force_pose_next_frame(place);
        } else {
            self.features.meshes.release_seat(place);
        }
        Ok(())
    }

    /// Where one of a deformed character's meshes lies in the output buffer, for as long as it is
    /// deformed. `mesh` is an index of the pack's.
    /// # Errors
    /// If `id` is stale, the character isn't deformed, or its crowd doesn't deform that mesh.
    pub fn mesh_range(&self, id: CharacterId, mesh: usize) -> Result<Range<usize>> {
        let (pool, seat) = self.seat(id)?;
        let part = pool.parts.iter().flatten().find(|part| part.index == mesh);
        let part = part.ok_or(Error::Invalid("the crowd doesn't deform that mesh"))?;
        let range = pool.bytes_of(seat, part.first..part.first + pool.shape.output.count(&part.mesh));
        let start = self.output_size() - self.features.meshes.bytes;
        Ok(start + range.start..start + range.end)
    }

    /// The box around a character's meshes when it was last posed, in the space of its output. Its
    /// crowd needs [`DeformDef::bounds`].
    /// # Errors
    /// If `id` is stale, or its crowd has bounds off.
    pub fn bounds(&self, id: CharacterId) -> Result<Bounds> {
        let corners = self.features.meshes.bounds.row(self.core.place(id)?).first();
        corners.copied().map(Bounds::from_corners).ok_or(Error::Invalid("the crowd was made with bounds off"))
    }

    fn seat(&self, id: CharacterId) -> Result<(&CrowdMeshes<'_>, usize)> {
        let place = self.core.place(id)?;
        let pool = &self.features.meshes.pools[place.crowd];
        let seat = pool.seat_of.get(place.slot).filter(|&&seat| seat != NONE);
        Ok((pool, *seat.ok_or(Error::Invalid("the character isn't deformed"))? as usize))
    }
}
