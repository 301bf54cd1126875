//! Hierarchy, palette, the transpose back and the write, for a batch, in one pass.
//!
//! Only the open ancestors' matrices are kept, and a small window of finished ones. As soon as the
//! window holds four matrices, which are whole cache lines, it is transposed and written. So the pass
//! stays in the first-level cache, and memory takes the output while the next joints are computed.
//!
//! The order of loads and stores here is chosen to fit sixteen registers. Cells, which may overlap,
//! also keep the compiler from changing it.

use core::cell::Cell;

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_lanes::{Affine, LINE, Lanes, Vec3, compact};

use super::batch::Batch;
use super::channels;
use super::destination::{Destination, LineWriter};
use super::palette::MatrixFormat;
use super::plan::{Motion, Plan, Step, Then};
use super::single::{FEW, LocalPoses, finish_each};

const LINE_FLOATS: usize = LINE / 4;

/// Eight matrices, row by row.
type Matrices = [Cell<Row>; 12];

/// `roots` go before the root joints. `scratch` needs [`Plan::rows_needed`].
#[inline(always)]
pub(crate) fn finish<L: Lanes>(
    plan: &Plan,
    poses: LocalPoses,
    roots: Affine<L>,
    scratch: &mut [Row],
    to: Destination,
) {
    let (LocalPoses::Batch(batch), false) = (poses, to.lanes[FEW].is_empty()) else {
        finish_each(plan, poses, roots, scratch, to);
        return;
    };
    if let Some(rows) = scratch.get_mut(plan.window_rows()..).and_then(<[Row]>::first_chunk_mut::<12>) {
        *rows = bytemuck::cast(roots.rows());
    }
    // A copy of the loop per format, in which the order of the floats is a constant.
    macro_rules! for_formats {
        ($($format:ident $floats:literal),*) => {
            match plan.format {$(
                MatrixFormat::$format => L::kernel(
                    #[inline(always)]
                    move || run::<L, $floats>(plan, MatrixFormat::$format, batch, scratch, to),
                ),
            )*}
        };
    }
    for_formats!(RowMajor3x4 12, ColumnMajor3x4 12, RowMajor4x4 16, ColumnMajor4x4 16);
}

#[inline(always)]
fn run<L: Lanes, const FLOATS: usize>(
    plan: &Plan,
    format: MatrixFormat,
    batch: &Batch,
    scratch: &mut [Row],
    to: Destination,
) -> Option<()> {
    let (window_rows, floats) = (plan.window_rows(), plan.firsts().len() * FLOATS);
    if FLOATS == 16 {
        fill_constants(format, scratch.get_mut(..window_rows)?);
    }
    let mut writer = LineWriter::new(to, floats.div_ceil(LINE_FLOATS));
    let (mut lines_done, mut window_line) = (0, 0);
    for step in plan.steps() {
        let cells = Cell::from_mut(scratch).as_slice_of_cells();
        let model: &Matrices = rows_at(cells, step.model_at)?;
        if step.motion != Motion::Folded {
            descend::<L>(step, batch, rows_at(cells, step.parent_at)?, model);
        }
        match step.then {
            Then::Nothing => {}
            Then::Copy => copy::<L>(model, format, rows_at::<FLOATS>(cells, step.output_at)?),
            Then::Multiply => multiply::<L>(model, step, format, rows_at::<FLOATS>(cells, step.output_at)?),
        }
        if step.lines_done > lines_done {
            let lines =
                scratch.as_chunks().0.get(window_line..)?.get(..(step.lines_done - lines_done) as usize)?;
            writer.write::<L>(lines, lines_done as usize);
            (lines_done, window_line) = (step.lines_done, window_line + lines.len());
            window_line = if window_line * LINE_FLOATS < window_rows { window_line } else { 0 };
        }
    }
    writer.write_last::<L>(channels::block_mut(scratch, window_line * LINE_FLOATS)?, floats);
    Some(())
}

#[inline(never)]
fn fill_constants(format: MatrixFormat, window: &mut [Row]) {
    for matrix in window.as_chunks_mut::<16>().0 {
        format.constants().for_each(|(index, value)| matrix[index] = Row([value; LANES]));
    }
}

#[inline(always)]
fn rows_at<const N: usize>(scratch: &[Cell<Row>], first: u32) -> Option<&[Cell<Row>; N]> {
    scratch.get(first as usize..first as usize + N)?.as_array()
}

#[inline(always)]
fn load<L: Lanes>(row: &Cell<Row>) -> L {
    L::load(&row.get())
}

/// `model = parent * local`, rounded as [`Affine::then`] rounds it.
#[inline(always)]
fn descend<L: Lanes>(step: &Step, batch: &Batch, parent: &Matrices, model: &Matrices) {
    compact!({
        let (joint, [x, y, z]) = (&step.joint, &step.local);
        let offset =
            if step.travels { batch.vector(joint.translation) } else { Vec3::splat([x[3], y[3], z[3]]) };
        for (model, [a, b, c, d]) in model.as_chunks::<4>().0.iter().zip(parent.as_chunks().0) {
            let sum = load::<L>(a).mul_add(offset.x, load(d));
            model[3].set(load::<L>(c).mul_add(offset.z, load::<L>(b).mul_add(offset.y, sum)).row());
        }
        let Affine([x, y, z]) = match step.motion {
            Motion::Turns => Affine::new(batch.rotation(joint.rotation), offset),
            Motion::Scales => {
                Affine::new(batch.rotation(joint.rotation), offset).scaled(batch.vector(joint.scale))
            }
            Motion::Rigid | Motion::Folded => Affine::splat(&step.local),
        };
        for (model, [a, b, c, _]) in model.as_chunks::<4>().0.iter().zip(parent.as_chunks().0) {
            let (a, b, c): (L, L, L) = (load(a), load(b), load(c));
            for column in 0..3 {
                model[column].set(c.mul_add(z[column], b.mul_add(y[column], a * x[column])).row());
            }
        }
    })
}

#[inline(always)]
fn copy<L: Lanes>(model: &Matrices, format: MatrixFormat, out: &[Cell<Row>]) {
    compact!({
        for (index, value) in model.iter().enumerate() {
            out[format.index(index / 4, index % 4)].set(load::<L>(value).row());
        }
    })
}

/// `out = model * step.post`, a column at a time, so that each constant is broadcast once.
#[inline(always)]
fn multiply<L: Lanes>(model: &Matrices, step: &Step, format: MatrixFormat, out: &[Cell<Row>]) {
    compact!({
        let (mut rows, [x, y, z]) = ([[L::zero(); 4]; 3], &step.post);
        for (value, row) in rows.as_flattened_mut().iter_mut().zip(model) {
            *value = load(row);
        }
        for column in [3, 0, 1, 2] {
            let (x, y, z) = (L::splat(x[column]), L::splat(y[column]), L::splat(z[column]));
            for (row, [a, b, c, d]) in rows.into_iter().enumerate() {
                let first = if column == 3 { a.mul_add(x, d) } else { a * x };
                out[format.index(row, column)].set(c.mul_add(z, b.mul_add(y, first)).row());
            }
        }
    })
}
