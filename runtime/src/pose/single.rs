//! Follows a plan for one character of a batch, which is quicker than filling eight lanes when there
//! are only one or two. The bits are those of [`finish`](super::finish::finish).

use core::hint::black_box;

use sinew_formats::Row;
use sinew_lanes::{Affine, LINE, Lanes, MatrixRows, Vec3};

use super::batch::Batch;
use super::channels::{block, block_mut};
use super::plan::{Motion, Plan, Step, Then};

/// `root` goes before the root joints. `out` is as a lane of a [`Destination`](super::destination::Destination).
#[inline(always)]
pub(super) fn finish_lane<L: Lanes>(
    plan: &Plan,
    batch: &Batch,
    lane: usize,
    root: &MatrixRows,
    scratch: &mut [Row],
    out: &mut [u8],
) -> Option<()> {
    *matrix_mut(scratch, plan.window_rows() as u32)? = *root;
    let size = plan.format.size();
    for step in plan.steps() {
        if step.motion != Motion::Folded {
            let local = local::<L>(step, batch, lane);
            *matrix_mut(scratch, step.model_at)? =
                L::multiply_matrices(matrix(scratch, step.parent_at)?, &local);
        }
        let Some(out) = out.get_mut((step.matrix as usize).saturating_mul(size)..) else { continue };
        // Through memory: followed from one to the next, the rows would be split into single floats.
        let model = black_box(matrix(scratch, step.model_at)?);
        if step.then == Then::Multiply {
            plan.format.write(&L::multiply_matrices(model, &step.post), out);
        } else {
            plan.format.write(model, out);
        }
    }
    let end = plan.firsts().len() * size;
    out.get_mut(end..end.next_multiple_of(LINE))?.fill(0);
    Some(())
}

#[inline(always)]
fn local<L: Lanes>(step: &Step, batch: &Batch, lane: usize) -> MatrixRows {
    let (joint, mut local) = (&step.joint, step.local);
    if step.motion != Motion::Rigid {
        let mut axes = Affine::<L>::new(batch.rotation(joint.rotation), Vec3::splat([0.0; 3]));
        if step.motion == Motion::Scales {
            axes = axes.scaled(batch.vector(joint.scale));
        }
        for (row, [x, y, z, _]) in local.iter_mut().zip(&axes.rows()) {
            *row = [x.0[lane % 8], y.0[lane % 8], z.0[lane % 8], row[3]];
        }
    }
    if step.travels {
        let Vec3 { x, y, z } = batch.vector::<L>(joint.translation);
        [local[0][3], local[1][3], local[2][3]] =
            [x.row().0[lane % 8], y.row().0[lane % 8], z.row().0[lane % 8]];
    }
    local
}

/// One matrix takes the start of the rows that the plan gives to eight.
#[inline(always)]
fn matrix(scratch: &[Row], at: u32) -> Option<&MatrixRows> {
    bytemuck::cast_ref::<[Row; 2], [[f32; 4]; 4]>(block(scratch, at as usize)?).first_chunk()
}

#[inline(always)]
fn matrix_mut(scratch: &mut [Row], at: u32) -> Option<&mut MatrixRows> {
    bytemuck::cast_mut::<[Row; 2], [[f32; 4]; 4]>(block_mut(scratch, at as usize)?).first_chunk_mut()
}
