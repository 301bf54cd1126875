//! Dead blending, after Holden, "Dead Blending" (2023). The old pose coasts on with a decaying
//! velocity, and is faded out. Unlike the quintic, it keeps all of that velocity, and it doesn't
//! assume that the new pose moves as it did at the start.
//!
//! Each block keeps its pose, its velocity per duration, and a row of rates for its lanes' fades. A rotation also
//! keeps the new pose's at the start, which settles the way round for the whole fade. The shorter way can change sides.

use sinew_formats::Row;
use sinew_formats::records::Part;
use sinew_lanes::{Lanes, Quat, Vec3, outlined};

use super::channels::{block, block_mut};
use super::inertialize::{Start, block_count, exponential, facing};

/// The velocity falls by a factor of e this many times within the duration.
const DECAY: f32 = 3.0;
/// Half the angle that a joint may coast through, in radians.
const MOST_TURN: f32 = 0.75;
/// The rate of a lane that takes no part: its fade is over at once.
const AT_ONCE: f32 = 1e30;

/// The rows that the old pose of `part` takes.
pub(crate) fn rows_needed(part: Part) -> usize {
    2 * part.rows() + 3 * usize::from(part.rotation_blocks) + block_count(part)
}

/// Keeps the source of `start` and the earlier rotations of its target, and returns how many rows it takes.
#[inline(always)]
pub(crate) fn start<L: Lanes>(part: Part, start: &Start, mut kept: &mut [Row]) -> Option<usize> {
    outlined!({
        let (source, pace) = (start.source, L::splat(start.per_duration(start.source.seconds)));
        let mut push = |rows: &[Row]| kept.split_off_mut(..rows.len()).map(|to| to.copy_from_slice(rows));
        for row in (0..part.translation_start()).step_by(4) {
            let new = Quat::<L>::load(block(start.target.earlier, row)?);
            let pose = facing(Quat::load(block(source.later, row)?), new);
            let turn = facing(Quat::load(block(source.earlier, row)?), pose).conjugate() * pose;
            let velocity = turn.xyz().scaled(pace);
            push(&[rate::<L>(start, row)])?;
            push(&new.rows())?;
            push(&pose.rows())?;
            push(&velocity.scaled((L::splat(MOST_TURN * DECAY) / velocity.length()).min(L::one())).rows())?;
        }
        for (row, width) in linear_blocks(part) {
            push(&[rate::<L>(start, row)])?;
            for (later, earlier) in source.later.get(row..row + width)?.iter().zip(source.earlier.get(row..)?)
            {
                push(&[*later, ((L::load(later) - L::load(earlier)) * pace).row()])?;
            }
        }
        Some(rows_needed(part))
    })
}

#[inline(always)]
fn rate<L: Lanes>(start: &Start, row: usize) -> Row {
    start.is_affected::<L>(row).select(L::one() / start.share_of_duration(row), L::splat(AT_ONCE)).row()
}

/// The first row and the width of each block that isn't a rotation.
#[inline(always)]
fn linear_blocks(part: Part) -> impl Iterator<Item = (usize, usize)> {
    let vectors = (part.translation_start()..part.curve_start()).step_by(3).map(|row| (row, 3));
    vectors.chain((part.curve_start()..part.rows()).map(|row| (row, 1)))
}

/// Blends in what is left of the old pose when `fraction` of the duration has passed. `pose` has unit
/// rotations, which it loses, and starts at row `first` of `part`.
#[inline(always)]
pub(crate) fn apply<L: Lanes>(
    part: Part,
    mut kept: &[Row],
    fraction: f32,
    pose: &mut [Row],
    first: usize,
) -> Option<()> {
    outlined!({
        let coasted = L::splat((1.0 - libm::expf(-DECAY * fraction)) / DECAY);
        for row in (0..part.translation_start()).step_by(4) {
            let left = weight_left::<L>(kept.split_off_first()?, fraction);
            let side = Quat::load(kept.split_off(..4)?.as_array()?);
            let (old, velocity) = (kept.split_off(..4)?.as_array()?, kept.split_off(..3)?.as_array()?);
            if let Some(block) = row.checked_sub(first).and_then(|row| block_mut(pose, row)) {
                let old = Quat::load(old) * exponential(Vec3::load(velocity).scaled(coasted));
                *block = old.mul_add(left, facing(Quat::load(block), side).scaled(L::one() - left)).rows();
            }
        }
        for (row, width) in linear_blocks(part) {
            let left = weight_left::<L>(kept.split_off_first()?, fraction);
            let olds = kept.split_off(..2 * width)?.as_chunks().0;
            let rows = row.checked_sub(first).and_then(|row| pose.get_mut(row..)).unwrap_or_default();
            for (row, [old, velocity]) in rows.iter_mut().zip(olds) {
                let (new, old) = (L::load(row), L::load(velocity).mul_add(coasted, L::load(old)));
                *row = (old - new).mul_add(left, new).row();
            }
        }
        Some(())
    })
}

/// One minus a smoothstep.
#[inline(always)]
fn weight_left<L: Lanes>(rate: &Row, fraction: f32) -> L {
    let done = (L::load(rate) * L::splat(fraction.max(1e-20))).min(L::one());
    (done * done).neg_mul_add(done.neg_mul_add(L::splat(2.0), L::splat(3.0)), L::one())
}
