//! Follows a plan for one character, which is quicker than filling eight lanes when there are only a few. Rotations
//! become matrices with joints in the lanes, and a product has two rows of a matrix in the lanes. The bits are those of
//! [`finish`](super::finish::finish).

use sinew_formats::{Row, Skeleton};
use sinew_lanes::{Affine, LINE, Lanes, MatrixRows, Quat, Vec3, outlined};

use super::batch::Batch;
use super::channels::{self, block, block_mut};
use super::destination::Destination;
use super::palette::MatrixFormat;
use super::plan::{Motion, Plan, Step, Then};

/// Up to this many characters are quicker one by one.
pub(crate) const FEW: usize = 3;

/// A block of rotations takes three times its rows as matrices.
const GROWTH: usize = 3;

/// Where the characters' local poses are.
#[derive(Clone, Copy)]
pub(crate) enum LocalPoses<'p> {
    Batch(&'p Batch<'p>),
    /// Their moving parts, one after another.
    Rows(&'p Skeleton<'p>, &'p [Row]),
}

/// The scratch rows that it needs after those of the plan: for one pose, and for its rotations as matrices.
pub(super) fn rows_needed(skeleton: &Skeleton) -> usize {
    (1 + GROWTH) * skeleton.pose_rows()
}

/// `roots` go before the root joints. `scratch` needs [`Plan::rows_needed`].
#[inline(always)]
pub(crate) fn finish_each<L: Lanes>(
    plan: &Plan,
    poses: LocalPoses,
    roots: Affine<L>,
    scratch: &mut [Row],
    to: Destination,
) -> Option<()> {
    outlined!({
        let (LocalPoses::Batch(&Batch { skeleton, .. }) | LocalPoses::Rows(skeleton, _)) = poses;
        let (scratch, own) =
            scratch.split_at_mut_checked(scratch.len().checked_sub(rows_needed(skeleton))?)?;
        let (room, rotations) = own.split_at_mut_checked(skeleton.pose_rows())?;
        let moving_rows = skeleton.layout().moving.rows();
        let members = roots.scatter().into_iter().zip(to.lanes).enumerate();
        for (lane, ([x, y, z], out)) in members.take_while(|(_, (_, out))| !out.is_empty()) {
            let rows = match poses {
                LocalPoses::Batch(batch) => batch.copy_lane(lane, room),
                LocalPoses::Rows(_, rows) => rows.get(lane * moving_rows..)?.get(..moving_rows)?,
            };
            let pose = Pose { rows, rest: skeleton.rest_rows() };
            for (part, first) in
                skeleton.layout().parts().into_iter().take(1 + usize::from(plan.turns_fixed_part))
            {
                let blocks = pose.with_row(first).get(first..first + part.translation_start())?;
                to_matrices::<L>(blocks.as_chunks().0, rotations.get_mut(GROWTH * first..)?);
            }
            *block_mut(scratch, plan.window_rows())? = bytemuck::cast::<_, [Row; 2]>([x, y, z, z]);
            descend::<L>(plan, pose, bytemuck::cast_slice(rotations), scratch, out);
        }
        Some(())
    })
}

/// A moving part or a whole pose, and the rest pose for whatever that lacks.
#[derive(Clone, Copy)]
struct Pose<'p> {
    rows: &'p [Row],
    rest: &'p [Row],
}

impl Pose<'_> {
    #[inline(always)]
    fn with_row(&self, row: usize) -> &[Row] {
        if row < self.rows.len() { self.rows } else { self.rest }
    }

    #[inline(always)]
    fn vector(&self, at: u32) -> [f32; 3] {
        channels::read(self.with_row(at as usize / 8), at)
    }
}

/// Each matrix row of `out` holds that row of joint `i` of the block and then that of joint `i + 4`.
#[inline(always)]
fn to_matrices<L: Lanes>(blocks: &[[Row; 4]], out: &mut [Row]) {
    for (block, out) in blocks.iter().zip(out.as_chunks_mut::<{ 4 * GROWTH }>().0) {
        for (row, values) in Affine::new(Quat::<L>::load(block), Vec3::zero()).0.into_iter().enumerate() {
            for (joint, pair) in L::transpose_halves(values).into_iter().enumerate() {
                out[3 * joint + row] = pair.row();
            }
        }
    }
}

/// Where the first row of a rotation's matrix lies among the fours of floats that [`to_matrices`] wrote.
pub(super) fn first_quad(rotation: u32) -> u32 {
    let (row, lane) = (rotation / 8, rotation % 8);
    2 * (GROWTH as u32 * row + 3 * (lane % 4)) + lane / 4
}

#[inline(always)]
fn descend<L: Lanes>(
    plan: &Plan,
    pose: Pose,
    rotations: &[[f32; 4]],
    scratch: &mut [Row],
    out: &mut [u8],
) -> Option<()> {
    let (format, size) = (plan.format, plan.format.size());
    for step in plan.steps() {
        let [upper, lower] = block(scratch, step.parent_at as usize)?;
        let mut matrix = [L::load(upper), L::load(lower)];
        if step.motion != Motion::Folded {
            matrix = multiply(matrix, local(step, pose, rotations)?);
            *block_mut(scratch, step.model_at as usize)? = [matrix[0].row(), matrix[1].row()];
        }
        if step.then == Then::Multiply {
            matrix = multiply(matrix, in_both_halves(&step.post));
        }
        let Some(out) = out.get_mut(step.matrix as usize * size..) else { continue };
        let [x, y, z, _]: [[f32; 4]; 4] = bytemuck::cast(matrix);
        match (format, out.first_chunk_mut::<48>()) {
            (MatrixFormat::RowMajor3x4, Some(out)) => {
                out[..32].copy_from_slice(bytemuck::bytes_of(&matrix[0]));
                out[32..].copy_from_slice(bytemuck::bytes_of(&z));
            }
            _ => format.write(&[x, y, z], out),
        }
    }
    let end = plan.firsts().len() * size;
    out.get_mut(end..end.next_multiple_of(LINE))?.fill(0);
    Some(())
}

/// The joint's own matrix, with each row in both halves of the lanes.
#[inline(always)]
fn local<L: Lanes>(step: &Step, pose: Pose, rotations: &[[f32; 4]]) -> Option<[L; 3]> {
    let mut rows: [L; 3] = in_both_halves(&step.local);
    if step.motion != Motion::Rigid {
        let first = step.first_quad as usize;
        let [x, _, y, _, z] = rotations.get(first..first + 5)?.as_array()?;
        let mut axes: [L; 3] = [L::twice(x), L::twice(y), L::twice(z)];
        if step.motion == Motion::Scales {
            let [x, y, z] = pose.vector(step.joint.scale);
            let scale = L::twice(&[x, y, z, 1.0]);
            axes = [axes[0] * scale, axes[1] * scale, axes[2] * scale];
        }
        for (row, axes) in rows.iter_mut().zip(axes) {
            *row = with_translation(axes, *row);
        }
    }
    if step.travels {
        for (row, offset) in rows.iter_mut().zip(pose.vector(step.joint.translation)) {
            *row = with_translation(*row, L::splat(offset));
        }
    }
    Some(rows)
}

#[inline(always)]
fn in_both_halves<L: Lanes>([x, y, z]: &MatrixRows) -> [L; 3] {
    [L::twice(x), L::twice(y), L::twice(z)]
}

/// Two rows of `axes`, with the last column of `translation`.
#[inline(always)]
fn with_translation<L: Lanes>(axes: L, translation: L) -> L {
    L::twice(&[0.0, 0.0, 0.0, f32::from_bits(u32::MAX)]).select(translation, axes)
}

/// `left` is the first two rows of a matrix and then its third twice, and so is the product. It is rounded as
/// [`Affine::then`] rounds it.
#[inline(always)]
fn multiply<L: Lanes>([upper, lower]: [L; 2], right: [L; 3]) -> [L; 2] {
    #[inline(always)]
    fn rows<L: Lanes>(left: L, [x, y, z]: [L; 3]) -> L {
        let [a, b, c, _] = L::transpose_halves([left; 4]);
        // Adding -0 changes no product, not even a zero's sign.
        c.mul_add(z, b.mul_add(y, a.mul_add(x, with_translation(L::splat(-0.0), left))))
    }
    [rows(upper, right), rows(lower, right)]
}
