//! Deformation during a frame: what the pose's job leaves, and the jobs that take it up.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_jobs::Lent;
use sinew_lanes::{Affine, Backend, Lanes, MatrixRows};

use super::{DeformOutput, Deformation, Part, Pool, cloth};
use crate::deform::drivers::{Poses, drive};
use crate::deform::{Deformer, VertexStream, bounds};
use crate::error::{Error, Result};
use crate::pose::batch::Batch;
use crate::pose::{Axis, Matrix3x4};
use crate::world::column::{Cells, SharedColumn};
use crate::world::crowd::Chunk;
use crate::world::frame::ChunkJob;
use crate::world::output::Members;

pub(in crate::world) struct SharedDeformation<'f> {
    pools: &'f [Pool<'f>],
    seats: Lent<'f, f32>,
    outputs: Lent<'f>,
    bounds: SharedColumn<'f, [[f32; 3]; 2]>,
    curves: SharedColumn<'f, f32>,
}

/// One job's hold on a chunk.
pub(in crate::world) struct DeformCells<'j> {
    pool: &'j Pool<'j>,
    /// By a character's number in the chunk.
    seat_of: &'j [u32],
    seats: &'j Lent<'j, f32>,
    bounds: Cells<'j, [[f32; 3]; 2]>,
    curves: Cells<'j, f32>,
}

impl Deformation<'_> {
    /// `output` is the meshes' part of the caller's buffer, and empty if no pose is wanted.
    pub(in crate::world) fn share<'f>(
        &'f mut self,
        chunks: &[Chunk],
        output: &'f mut [u8],
    ) -> Result<SharedDeformation<'f>> {
        let pools = if output.is_empty() { &[] } else { &*self.pools };
        let seats = || pools.iter().flat_map(|pool| (0..pool.shape.seats).map(move |seat| (pool, seat)));
        let floats = seats().map(|(pool, seat)| {
            pool.first_float + seat * pool.shape.floats..pool.first_float + (seat + 1) * pool.shape.floats
        });
        let bytes = seats().flat_map(|(pool, seat)| {
            (0..pool.shape.jobs()).map(move |job| pool.bytes_of(seat, pool.shape.units_of(job)))
        });
        let overlap = Error::Invalid("the meshes' outputs overlap");
        Ok(SharedDeformation {
            pools: self.pools,
            seats: self.seats.lend(self.retained, floats).ok_or(overlap)?,
            outputs: self.outputs.lend(output, bytes).ok_or(overlap)?,
            bounds: self.bounds.share(chunks)?,
            curves: self.curves.share(chunks)?,
        })
    }
}

impl SharedDeformation<'_> {
    pub(in crate::world) fn claim(&self, index: usize, chunk: &Chunk) -> Option<DeformCells<'_>> {
        let pool = self.pools.get(chunk.crowd)?;
        Some(DeformCells {
            pool,
            seat_of: pool.seat_of.get(chunk.slots()).unwrap_or_default(),
            seats: &self.seats,
            bounds: self.bounds.claim(index, chunk),
            curves: self.curves.claim(index, chunk),
        })
    }

    /// Runs job number `index`, which belongs to `crowd`, and tells how many vertices it wrote.
    pub(in crate::world) fn run(
        &self,
        crowd: usize,
        index: usize,
        backend: Backend,
        scratch: &mut [Row],
    ) -> Option<usize> {
        let pool = self.pools.get(crowd)?;
        let (shape, own) = (pool.shape, index.checked_sub(pool.first_job)?);
        let (seat, units) = (own.checked_div(shape.jobs())?, shape.units_of(own % shape.jobs()));
        let (retained, mut out) =
            (self.seats.sealed(pool.first_seat + seat)?, self.outputs.try_claim(index)?);
        let mut written = 0;
        for &Part { index: number, mesh, first } in pool.parts.iter().flatten() {
            let range = units.start.saturating_sub(first)
                ..units.end.saturating_sub(first).min(shape.output.count(&mesh));
            if range.is_empty() {
                continue;
            }
            let (matrices, curves) = retained.split_at_checked(12 * (mesh.skeleton().joint_count() + 1))?;
            let (origin, model) = bytemuck::cast_slice::<f32, Matrix3x4>(matrices).split_first()?;
            let skinning = shape.output.skinning().or(shape.skinning).unwrap_or(mesh.skinning());
            let deformer = Deformer::with_backend(mesh, backend).skinning(skinning).placed(*origin);
            let (scratch, spare) = scratch.split_at_mut_checked(deformer.scratch_rows())?;
            let (curves, points) = curves.split_at_checked(mesh.skeleton().curves().len())?;
            let mut posed = deformer.pose(model, curves, scratch).ok()?;
            let bytes = out.get_mut((first + range.start - units.start) * shape.output.stride()..)?;
            match shape.output {
                DeformOutput::Palette(format) => posed.write_palette(format, bytes).ok()?,
                DeformOutput::Vertices(layout) => {
                    if let Some((cloth, points)) = cloth::retained(pool.pack, number, points) {
                        posed = posed.draped(cloth, points, *origin, spare).ok()?;
                    }
                    written += range.len();
                    posed.write_range(range, &mut [VertexStream { bytes, layout }]).ok()?;
                }
            }
        }
        Some(written)
    }
}

impl ChunkJob<'_> {
    /// Runs the drivers on a finished batch.
    #[inline(always)]
    pub(in crate::world) fn drive<L: Lanes>(&mut self, members: &Members, batch: &mut Batch) {
        if self.crowd.pack.has_drivers() {
            drive::<L>(self.crowd.pack, Poses::Eight(batch.rows_mut()));
        }
        if !self.deformation.curves.all().is_empty() {
            for (lane, index) in members.iter().enumerate() {
                copy_curves(batch, lane, self.deformation.curves.row_mut(index));
            }
        }
    }

    /// Whether bounds or meshes need these characters' model matrices.
    #[inline(always)]
    pub(in crate::world) fn keeps_models(&self, members: &Members) -> bool {
        let cells = &self.deformation;
        cells.pool.shape.bounds
            || (!cells.seat_of.is_empty() && members.iter().any(|it| cells.seat(it).is_some()))
    }

    /// Keeps what is wanted of a driven batch.
    #[inline(always)]
    pub(in crate::world) fn keep_models<L: Lanes>(
        &mut self,
        members: &Members,
        batch: &mut Batch,
        flip: Option<Axis>,
        scratch: &mut [Row],
    ) {
        if self.keeps_models(members) {
            L::kernel(
                #[inline(always)]
                || {
                    let models = models(batch, self.output_roots::<L>(members, flip), scratch);
                    self.deformation.keep_bounds(members, models, &self.dynamics);
                    self.deformation.retain(members, models, batch, &self.dynamics);
                },
            );
        }
    }
}

#[inline(never)]
fn copy_curves(batch: &mut Batch, lane: usize, to: &mut [f32]) {
    let first = LANES * batch.skeleton.layout().moving.curve_start();
    for (to, row) in to.iter_mut().zip(batch.rows_mut().get(first..).unwrap_or_default()) {
        *to = row.0[lane % LANES];
    }
}

/// `roots`, and then each joint's model matrices. So a joint's are at one more than its index, as are those of `NONE`.
#[inline(always)]
fn models<'s, L: Lanes>(batch: &Batch, roots: Affine<L>, scratch: &'s mut [Row]) -> &'s [Affine<L>] {
    let joints = batch.skeleton.joint_records();
    let models: &mut [Affine<L>] =
        bytemuck::cast_slice_mut(scratch.get_mut(..12 * (joints.len() + 1)).unwrap_or_default());
    models.first_mut().into_iter().for_each(|first| *first = roots);
    for (index, joint) in joints.iter().enumerate() {
        if let Some((earlier, [own, ..])) = models.split_at_mut_checked(index + 1)
            && let Some(parent) = earlier.get(joint.parent.wrapping_add(1) as usize)
        {
            *own = parent.then(&batch.local(joint));
        }
    }
    models
}

type SeatClaims<'c> = [Option<sinew_jobs::Exclusive<'c, [f32]>>; LANES];

impl DeformCells<'_> {
    #[inline]
    fn seat(&self, index: usize) -> Option<usize> {
        let seat = *self.seat_of.get(index)? as usize;
        (seat < self.pool.shape.seats).then(|| self.pool.first_seat + seat)
    }

    #[inline(always)]
    fn keep_bounds<L: Lanes>(&mut self, members: &Members, models: &[Affine<L>], dynamics: &Cells<Row>) {
        if !self.pool.shape.bounds {
            return;
        }
        let mut corners = bounds::empty::<L>();
        for part in self.pool.parts.iter().flatten() {
            for joint in part.mesh.skin_records() {
                if let Some(model) = models.get(joint.joint.wrapping_add(1) as usize) {
                    bounds::widen(&mut corners, joint, model);
                }
            }
        }
        let rows = [corners[0].rows(), corners[1].rows()];
        for (lane, index) in members.iter().enumerate() {
            self.bounds.row_mut(index).fill(rows.map(|corner| corner.map(|row| row.0[lane % LANES])));
        }
        if let Some(roots) = models.first().filter(|_| !dynamics.all().is_empty()) {
            self.bound_cloth(members, &roots.scatter(), dynamics);
        }
    }

    #[inline(never)]
    fn bound_cloth(&mut self, members: &Members, roots: &[MatrixRows; LANES], dynamics: &Cells<Row>) {
        let is_chosen = |mesh: usize| self.pool.parts.iter().flatten().any(|part| part.index == mesh);
        for (index, root) in members.iter().zip(roots) {
            if let [corners] = self.bounds.row_mut(index) {
                cloth::widen(corners, self.pool.pack, dynamics.row(index), root, is_chosen);
            }
        }
    }

    #[inline(always)]
    fn retain<L: Lanes>(
        &self,
        members: &Members,
        models: &[Affine<L>],
        batch: &mut Batch,
        dynamics: &Cells<Row>,
    ) {
        let mut claims = self.claim_seats(members);
        let wanted = if claims.iter().any(Option::is_some) { models } else { &[] };
        for (joint, model) in wanted.iter().enumerate() {
            for (claim, matrix) in claims.iter_mut().zip(model.scatter()) {
                if let Some(to) =
                    claim.as_mut().and_then(|floats| floats.get_mut(12 * joint..)?.first_chunk_mut::<12>())
                {
                    *to = bytemuck::cast::<MatrixRows, _>(matrix);
                }
            }
        }
        self.seal_seats(members, &mut claims, batch, dynamics, 12 * models.len());
    }

    #[inline(never)]
    fn claim_seats(&self, members: &Members) -> SeatClaims<'_> {
        let mut claims = [const { None }; LANES];
        for (claim, index) in claims.iter_mut().zip(members.iter()) {
            *claim = self.seat(index).and_then(|seat| self.seats.try_claim(seat));
        }
        claims
    }

    /// Adds the curves and the cloth, from float number `first`, and lets go.
    #[inline(never)]
    fn seal_seats(
        &self,
        members: &Members,
        claims: &mut SeatClaims,
        batch: &mut Batch,
        dynamics: &Cells<Row>,
        first: usize,
    ) {
        for (lane, (claim, index)) in claims.iter_mut().zip(members.iter()).enumerate() {
            if let Some(mut floats) = claim.take()
                && let Some(rest) = floats.get_mut(first..)
                && let Some((curves, points)) = rest.split_at_mut_checked(batch.skeleton.curves().len())
            {
                copy_curves(batch, lane, curves);
                cloth::retain(self.pool.pack, dynamics.row(index), points);
            }
        }
        members.iter().filter_map(|index| self.seat(index)).for_each(|seat| self.seats.seal(seat));
    }
}
