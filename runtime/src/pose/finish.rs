//! Hierarchy, palette and the transpose back, for a batch, in one pass. Only the matrices of the
//! open ancestors are kept, so the pass stays in the first-level cache.

use sinew_formats::Row;
use sinew_formats::records::LANES;

use super::batch::Batch;
use super::palette::MatrixFormat;
use super::plan::{Motion, Plan, Step};
use crate::lanes::{Affine, Lanes, Vec3};

/// Eight model matrices in memory.
pub(crate) type AffineRows = [[Row; 4]; 3];

/// Each lane's matrices, one after another, four floats at a time.
pub(crate) struct Staging<'a> {
    pub(crate) quads: &'a mut [[f32; 4]],
    /// From one lane's first quad to the next lane's.
    pub(crate) stride: usize,
}

/// Work that is done a little at a time, between joints.
pub(crate) trait Background {
    fn step<L: Lanes>(&mut self);
}

/// `stack` starts with the matrices that go before the roots'.
#[inline(always)]
pub(crate) fn finish<L: Lanes>(
    plan: &Plan,
    batch: &Batch,
    stack: &mut [AffineRows],
    staging: Staging,
    background: &mut impl Background,
) {
    // A copy of the loop per format, in which the order of the floats is a constant.
    macro_rules! for_formats {
        ($($format:ident),*) => {
            match plan.format {$(
                MatrixFormat::$format => L::kernel(
                    #[inline(always)]
                    move || run::<L>(plan, MatrixFormat::$format, batch, stack, staging, background),
                ),
            )*}
        };
    }
    for_formats!(RowMajor3x4, ColumnMajor3x4, RowMajor4x4, ColumnMajor4x4);
}

#[inline(always)]
fn run<L: Lanes>(
    plan: &Plan,
    format: MatrixFormat,
    batch: &Batch,
    stack: &mut [AffineRows],
    mut staging: Staging,
    background: &mut impl Background,
) {
    for step in plan.steps() {
        background.step::<L>();
        let model = if step.motion == Motion::Folded {
            stack.get(step.depth as usize)
        } else {
            descend::<L>(step, batch, stack)
        };
        let Some(model) = model else { continue };
        if plan.has_post || step.motion == Motion::Folded {
            staging.write(step.slot, format, Affine::<L>::load(model).then(&Affine::splat(&step.post)));
        } else {
            staging.write(step.slot, format, Affine::<L>::load(model));
        }
    }
}

/// Pushes the joint's model matrices above its parent's.
#[inline(always)]
fn descend<'a, L: Lanes>(step: &Step, batch: &Batch, stack: &'a mut [AffineRows]) -> Option<&'a AffineRows> {
    let [parent, model] = stack.get_mut(step.depth as usize..)?.first_chunk_mut()?;
    let joint = &step.joint;
    let local: Affine<L> = match step.motion {
        Motion::Turns => {
            let [x, y, z] = &step.local;
            Affine::new(batch.rotation(joint.rotation), Vec3::splat([x[3], y[3], z[3]]))
        }
        Motion::Travels => Affine::new(batch.rotation(joint.rotation), batch.vector(joint.translation)),
        Motion::Scaled => batch.local(joint),
        Motion::Fixed | Motion::Folded => Affine::splat(&step.local),
    };
    // A row at a time, which just fits sixteen registers.
    for (model, [a, b, c, d]) in model.iter_mut().zip(&*parent) {
        let [a, b, c, d] = local.after_row([L::load(a), L::load(b), L::load(c), L::load(d)]);
        *model = [a.row(), b.row(), c.row(), d.row()];
    }
    Some(model)
}

impl Staging<'_> {
    /// Does nothing for a joint without a slot, since that lies past the end.
    #[inline(always)]
    fn write<L: Lanes>(&mut self, slot: u32, format: MatrixFormat, matrices: Affine<L>) {
        let count = format.size() / 16;
        // Known to be small, so that one check covers all the lanes.
        let stride = self.stride as u32 as usize;
        let first = (slot as usize).saturating_mul(count);
        let Some(quads) =
            self.quads.get_mut(first..).and_then(|quads| quads.get_mut(..(LANES - 1) * stride + count))
        else {
            return;
        };
        for (index, &four) in format.arrange(matrices.0, L::zero(), L::one())[..count].iter().enumerate() {
            for (lane, pair) in L::transpose_halves(four).into_iter().enumerate() {
                [quads[lane * stride + index], quads[(lane + 4) * stride + index]] =
                    bytemuck::cast(pair.row());
            }
        }
    }
}
