//! Meshes during a frame: what the pose's job leaves, and the jobs that take it up.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_lanes::{Affine, Backend, Invariant, Lanes, MatrixRows, outlined};

use super::{ChosenMesh, DeformOutput, MeshCells, Meshes, SharedMeshes, cloth};
use crate::deform::{Deformer, VertexStream, bounds};
use crate::error::{Error, Result};
use crate::pose::Matrix3x4;
use crate::pose::batch::Batch;
use crate::world::ChunkJob;
use crate::world::core::{CLAIM_FAILED, Cells, Members};
use crate::world::def::CrowdDef;
use crate::world::feature::{Pass, PoseOutput};

const WRONG_SIZE: Error = Error::Internal("a mesh's job has too little room");

impl SharedMeshes<'_> {
    /// Runs job number `index`, which belongs to `crowd`, and tells how many vertices it wrote.
    pub(crate) fn run(
        &self,
        crowd: usize,
        index: usize,
        backend: Backend,
        scratch: &mut [Row],
    ) -> Result<usize> {
        let pool = self.pools.get(crowd).ok_or(CLAIM_FAILED)?;
        let (shape, own) = (pool.shape, index - pool.first_job);
        let (seat, units) = (own / shape.jobs(), shape.units_of(own % shape.jobs()));
        // A seat is sealed only if this frame posed its character.
        let Some(retained) = self.seats.sealed(pool.first_seat + seat) else { return Ok(0) };
        let (mut out, mut written) = (self.outputs.try_claim(index).ok_or(CLAIM_FAILED)?, 0);
        for &ChosenMesh { index: number, mesh, first } in pool.parts.iter().flatten() {
            let range = units.start.saturating_sub(first)
                ..units.end.saturating_sub(first).min(shape.output.count(&mesh));
            if range.is_empty() {
                continue;
            }
            let skeleton = mesh.skeleton();
            let (matrices, rest) =
                retained.split_at_checked(12 * (skeleton.joint_count() + 1)).ok_or(WRONG_SIZE)?;
            let (curves, points) = rest.split_at_checked(skeleton.curves().len()).ok_or(WRONG_SIZE)?;
            let (origin, model) =
                bytemuck::cast_slice::<f32, Matrix3x4>(matrices).split_first().ok_or(WRONG_SIZE)?;
            let skinning = shape.output.skinning().or(shape.skinning).unwrap_or(mesh.skinning());
            let deformer = Deformer::with_backend(mesh, backend)
                .skinning(skinning)
                .placed(*origin)
                .for_vertices_in(pool.to_pack);
            let (scratch, mut spare) =
                scratch.split_at_mut_checked(deformer.scratch_rows()).ok_or(WRONG_SIZE)?;
            let mut posed = deformer.pose(model, curves, scratch)?;
            let bytes = out
                .get_mut((first + range.start - units.start) * shape.output.stride()..)
                .ok_or(WRONG_SIZE)?;
            match shape.output {
                DeformOutput::Palette(format) => posed.write_palette(format, bytes)?,
                DeformOutput::Vertices(layout) => {
                    for (cloth, points) in cloth::retained(pool.pack, number, points) {
                        let room = spare.split_off_mut(..points.len()).ok_or(WRONG_SIZE)?;
                        posed = posed.draped(cloth, points, *origin, room)?;
                    }
                    written += range.len();
                    posed.write_range(range, &mut [VertexStream { bytes, layout }])?;
                }
            }
        }
        Ok(written)
    }
}

impl PoseOutput for Meshes<'_> {
    fn scratch_rows(crowd: &CrowdDef) -> usize {
        crowd.deform_rows()
    }

    #[inline(always)]
    fn is_wanted(job: &ChunkJob, members: &Members) -> bool {
        let cells = &job.meshes;
        cells.pool.shape.bounds
            || (!cells.seat_of.is_empty() && members.iter().any(|it| cells.seat(it).is_some()))
    }

    /// Keeps the bounds, and leaves the model matrices of deformed characters in their seats.
    #[inline(always)]
    fn read<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass) {
        outlined!({
            let models =
                models(pass.batch, job.output_roots::<L>(pass.members, pass.lod.plan.flip), pass.scratch);
            job.meshes.keep_bounds(pass.members, models, &job.dynamics.states);
            job.meshes.retain(pass.members, models, pass.batch, &job.dynamics.states);
        })
    }
}

/// `roots`, and then each joint's model matrices. So a joint's are at one more than its index, as are those of `NONE`.
#[inline(always)]
fn models<'s, L: Lanes>(batch: &Batch, roots: Affine<L>, scratch: &'s mut [Row]) -> &'s [Affine<L>] {
    let joints = batch.skeleton.joint_records();
    let models: &mut [Affine<L>] = bytemuck::cast_slice_mut(
        scratch.get_mut(..12 * (joints.len() + 1)).because("the scratch has a matrix for each joint"),
    );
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

impl MeshCells<'_> {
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
            debug_assert_eq!(
                claim.is_some(),
                self.seat(index).is_some(),
                "only its own character's job claims a seat"
            );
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
                batch.copy_curves(lane, curves);
                cloth::retain(self.pool.pack, dynamics.row(index), points);
            }
        }
        members.iter().filter_map(|index| self.seat(index)).for_each(|seat| self.seats.seal(seat));
    }
}
