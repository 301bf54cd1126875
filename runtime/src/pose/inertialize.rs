//! Inertialization, after Bollo, "Inertialization: High-Performance Animation Transitions in Gears
//! of War" (GDC 2018). The old pose's offset from the new one decays along a quintic.
//!
//! Measured in offsets and durations, that quintic depends on one number: the offset's starting
//! slope. So a block of offsets needs only one more row, and blocks without any offset aren't stored.

use sinew_formats::Row;
use sinew_formats::records::{LANES, Part};
use sinew_lanes::{Lanes, Quat, Vec3, outlined};

use super::channels::{block, block_mut};

/// A smaller offset is rounding: the sine of half an angle, or a length beside values near 1.
const LEAST_OFFSET: f32 = 2e-6;
/// The header's bit that says that each block has a row of rates. A bit per block follows it.
const MASKED: usize = 0;

/// Two moments of a pose, `seconds` apart. With no time between them it has no velocity.
#[derive(Clone, Copy)]
pub(crate) struct Moments<'a> {
    pub(crate) earlier: &'a [Row],
    pub(crate) later: &'a [Row],
    pub(crate) seconds: f32,
}

/// The start of a transition. The offset is that of the source's later pose from the target's earlier one.
#[derive(Clone, Copy)]
pub(crate) struct Start<'a> {
    pub(crate) source: Moments<'a>,
    pub(crate) target: Moments<'a>,
    pub(crate) duration: f32,
    /// Rows of a mask that scales the duration.
    pub(crate) durations: Option<&'a [Row]>,
    /// Rows of a mask outside which nothing changes.
    pub(crate) affected: Option<&'a [Row]>,
}

pub(super) fn block_count(part: Part) -> usize {
    [part.rotation_blocks, part.translation_blocks, part.scale_blocks, part.curve_rows]
        .map(usize::from)
        .iter()
        .sum()
}

#[inline(always)]
fn header_rows(part: Part) -> usize {
    (1 + block_count(part)).div_ceil(32 * LANES)
}

/// The most rows that the offsets of `part` take.
pub(crate) fn rows_needed(part: Part) -> usize {
    header_rows(part) + part.rows() - usize::from(part.rotation_blocks) + 2 * block_count(part)
}

/// Writes the offsets, and returns how many rows they take.
#[inline(always)]
pub(crate) fn start<L: Lanes>(part: Part, start: &Start, offsets: &mut [Row]) -> usize {
    outlined!({
        let capacity = offsets.len();
        let Some((header, rows)) = offsets.split_at_mut_checked(header_rows(part)) else { return 0 };
        header.fill(Row::default());
        let mut writer = Writer { header: bytemuck::cast_slice_mut(header), rows, start, block: 0 };
        writer.mark(start.durations.is_some());
        let paces = [
            L::splat(start.per_duration(start.source.seconds)),
            L::splat(start.per_duration(start.target.seconds)),
        ];
        for row in (0..part.translation_start()).step_by(4) {
            let offset = start.blocks(row).and_then(
                #[inline(always)]
                |[a, b, c, d]| {
                    rotation_offset([Quat::load(a), Quat::load(b), Quat::load(c), Quat::load(d)], paces)
                },
            );
            writer.put::<L, 3>(row, offset);
        }
        for row in (part.translation_start()..part.curve_start()).step_by(3) {
            writer.put::<L, 3>(row, linear_offset(start.blocks(row), paces));
        }
        for row in part.curve_start()..part.rows() {
            writer.put::<L, 1>(row, linear_offset(start.blocks(row), paces));
        }
        capacity - writer.rows.len()
    })
}

impl<'a> Start<'a> {
    /// What turns a change over `seconds` into one per duration.
    #[inline(always)]
    pub(super) fn per_duration(&self, seconds: f32) -> f32 {
        if seconds.abs() > 1e-9 { self.duration / seconds } else { 0.0 }
    }

    /// Of the block at `row`, lane by lane.
    #[inline(always)]
    pub(super) fn share_of_duration<L: Lanes>(&self, row: usize) -> L {
        match self.durations.and_then(|mask| mask.get(row)) {
            Some(mask) => L::load(mask).max(L::splat(1e-6)),
            None => L::one(),
        }
    }

    #[inline(always)]
    pub(super) fn is_affected<L: Lanes>(&self, row: usize) -> L {
        match self.affected.and_then(|mask| mask.get(row)) {
            Some(mask) => L::zero().less(L::load(mask)),
            None => L::zero().less(L::one()),
        }
    }

    /// One block of the source's two poses, then of the target's.
    #[inline(always)]
    fn blocks<const N: usize>(&self, row: usize) -> Option<[&'a [Row; N]; 4]> {
        let (source, target) = (self.source, self.target);
        Some([
            block(source.earlier, row)?,
            block(source.later, row)?,
            block(target.earlier, row)?,
            block(target.later, row)?,
        ])
    }
}

/// A block's offsets, and their slopes in offsets per duration.
type Offset<L, const N: usize> = Option<([L; N], L)>;

/// The offset is the axis times half the angle.
#[inline(always)]
fn rotation_offset<L: Lanes>([before, source, target, after]: [Quat<L>; 4], paces: [L; 2]) -> Offset<L, 3> {
    let source = facing(source, target);
    let difference = target.conjugate() * source;
    let (sine, cosine) = (difference.xyz().length(), difference.w);
    let present = L::splat(LEAST_OFFSET).less(sine);
    if !present.any() {
        return None;
    }
    let tangent = sine / (L::one() + cosine);
    let angle = (tangent + tangent) * arctangent_ratio(tangent * tangent);
    // On the sphere of quaternions: how far each end moved along the arc between them, times its sine.
    let minus = -L::one();
    let (source_step, target_step) =
        (facing(before, source).mul_add(minus, source), target.mul_add(minus, facing(after, target)));
    let source_away = target.mul_add(minus, source.scaled(cosine)).dot(source_step);
    let target_toward = target.mul_add(-cosine, source).dot(target_step);
    let inverse = L::one() / (sine * angle);
    let slope = source_away.mul_sub(paces[0], target_toward * paces[1]) * inverse;
    let Vec3 { x, y, z } = difference.xyz().scaled((angle * angle * inverse) & present);
    Some(([x, y, z], slope & present))
}

/// `rotation` or its negative, whichever is on the side of `other`.
#[inline(always)]
pub(super) fn facing<L: Lanes>(rotation: Quat<L>, other: Quat<L>) -> Quat<L> {
    let sign = rotation.dot(other).sign();
    Quat { x: rotation.x ^ sign, y: rotation.y ^ sign, z: rotation.z ^ sign, w: rotation.w ^ sign }
}

#[inline(always)]
fn linear_offset<L: Lanes, const N: usize>(blocks: Option<[&[Row; N]; 4]>, paces: [L; 2]) -> Offset<L, N> {
    let [before, source, target, after] = blocks?;
    let (mut offset, mut squared, mut growth, mut size) = ([L::zero(); N], L::zero(), L::zero(), L::one());
    for axis in 0..N {
        let (source, target) = (L::load(&source[axis]), L::load(&target[axis]));
        let velocity =
            (source - L::load(&before[axis])).mul_sub(paces[0], (L::load(&after[axis]) - target) * paces[1]);
        offset[axis] = source - target;
        squared = offset[axis].mul_add(offset[axis], squared);
        growth = offset[axis].mul_add(velocity, growth);
        size = target.mul_add(target, size);
    }
    let present = (size * L::splat(LEAST_OFFSET * LEAST_OFFSET)).less(squared);
    if present.any() { Some((offset, (growth / squared) & present)) } else { None }
}

struct Writer<'a> {
    header: &'a mut [u32],
    rows: &'a mut [Row],
    start: &'a Start<'a>,
    block: usize,
}

impl Writer<'_> {
    #[inline(always)]
    fn mark(&mut self, present: bool) {
        if let Some(word) = self.header.get_mut(self.block / 32) {
            *word |= u32::from(present) << (self.block % 32);
        }
        self.block += 1;
    }

    #[inline(always)]
    fn put<L: Lanes, const N: usize>(&mut self, row: usize, offset: Offset<L, N>) {
        let is_affected = self.start.is_affected::<L>(row);
        let offset = offset.filter(|_| is_affected.any());
        self.mark(offset.is_some());
        let Some((offset, slope)) = offset else { return };
        for component in offset {
            self.push(component & is_affected);
        }
        let share = self.start.share_of_duration::<L>(row);
        // A velocity that points away from the target counts as none.
        self.push((slope * share).clamp(L::splat(-1e6), L::zero()));
        if self.start.durations.is_some() {
            self.push(L::one() / share);
        }
    }

    #[inline(always)]
    fn push<L: Lanes>(&mut self, value: L) {
        if let Some(row) = self.rows.split_off_first_mut() {
            *row = value.row();
        }
    }
}

/// Adds what is left of the offsets when `fraction` of the duration has passed. `pose` starts at row `first`
/// of `part`.
#[inline(always)]
pub(crate) fn apply<L: Lanes>(part: Part, offsets: &[Row], fraction: f32, pose: &mut [Row], first: usize) {
    outlined!({
        let Some((header, rows)) = offsets.split_at_checked(header_rows(part)) else { return };
        let header: &[u32] = bytemuck::cast_slice(header);
        let masked = is_marked(header, MASKED);
        let mut reader = Reader { header, rows, masked, block: MASKED, fraction: L::splat(fraction) };
        for row in (0..part.translation_start()).step_by(4) {
            if let (Some((offset, left)), Some(block)) = (reader.take::<3>(), block_from(pose, first, row)) {
                *block = (Quat::load(block) * exponential(Vec3::load(offset).scaled(left))).rows();
            }
        }
        for row in (part.translation_start()..part.curve_start()).step_by(3) {
            add::<L, 3>(reader.take(), block_from(pose, first, row));
        }
        for row in part.curve_start()..part.rows() {
            add::<L, 1>(reader.take(), block_from(pose, first, row));
        }
    })
}

#[inline(always)]
fn block_from<const N: usize>(pose: &mut [Row], first: usize, row: usize) -> Option<&mut [Row; N]> {
    block_mut(pose, row.checked_sub(first)?)
}

#[inline(always)]
fn add<L: Lanes, const N: usize>(offset: Option<(&[Row; N], L)>, block: Option<&mut [Row; N]>) {
    if let (Some((offset, left)), Some(block)) = (offset, block) {
        for (row, offset) in block.iter_mut().zip(offset) {
            *row = L::load(offset).mul_add(left, L::load(row)).row();
        }
    }
}

#[inline(always)]
fn is_marked(header: &[u32], bit: usize) -> bool {
    header.get(bit / 32).is_some_and(|word| word >> (bit % 32) & 1 != 0)
}

struct Reader<'a, L> {
    header: &'a [u32],
    rows: &'a [Row],
    masked: bool,
    block: usize,
    fraction: L,
}

impl<'a, L: Lanes> Reader<'a, L> {
    /// The next block's offsets, if it has any, and how much of them is left.
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Option<(&'a [Row; N], L)> {
        self.block += 1;
        if !is_marked(self.header, self.block) {
            return None;
        }
        let (offset, slope) = (self.rows.split_off(..N)?.as_array()?, L::load(self.rows.split_off_first()?));
        let fraction =
            if self.masked { self.fraction * L::load(self.rows.split_off_first()?) } else { self.fraction };
        Some((offset, decay(slope, fraction)))
    }
}

/// The quintic from 1, with `slope`, to 0 with no velocity or acceleration, as `(1 - s)³` times a
/// quadratic. A slope steeper than -5 would overshoot, and ends the curve early instead.
#[inline(always)]
fn decay<L: Lanes>(slope: L, fraction: L) -> L {
    let s = (fraction * (slope * L::splat(-0.2)).max(L::one())).min(L::one());
    let linear = (slope + L::splat(3.0)).max(L::splat(-2.0));
    // The first term has no starting acceleration, and the second the least that keeps it above zero.
    let square = linear.mul_sub(L::splat(3.0), L::splat(3.0)).max(-L::one() - linear);
    let rest = L::one() - s;
    rest * rest * rest * square.mul_add(s, linear).mul_add(s, L::one())
}

/// The rotation about `offset` by twice its length, which is at most a quarter turn.
#[inline(always)]
pub(super) fn exponential<L: Lanes>(offset: Vec3<L>) -> Quat<L> {
    let squared = offset.dot(offset);
    let sine_ratio = polynomial(squared, &SINE_RATIO);
    Quat::from_parts(offset.scaled(sine_ratio), polynomial(squared, &COSINE))
}

/// `atan(x) / x`, from `x²` up to 1.
#[inline(always)]
fn arctangent_ratio<L: Lanes>(squared: L) -> L {
    polynomial(squared, &ARCTANGENT_RATIO)
}

// Near-minimax fits in x², highest power first, each within 2e-7 and exact at 0.
const SINE_RATIO: [f32; 5] = [2.6089324e-06, -1.9811113e-04, 0.008333088, -0.16666661, 1.0];
const COSINE: [f32; 5] = [2.3194385e-05, -0.0013855927, 0.04166399, -0.4999993, 1.0];
const ARCTANGENT_RATIO: [f32; 8] =
    [-0.004909843, 0.025035422, -0.06060975, 0.09995454, -0.14050375, 0.19975609, -0.33332464, 1.0];

#[inline(always)]
fn polynomial<L: Lanes, const N: usize>(x: L, coefficients: &[f32; N]) -> L {
    let mut sum = L::splat(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, L::splat(coefficient));
    }
    sum
}
