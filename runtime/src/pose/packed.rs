//! The decoder of the packed encoding.
//!
//! A rotation is a chain of about a hundred cycles, so the work is cut into stages that each loop over
//! many blocks: the CPU then overlaps one block with the next.

use sinew_formats::records::packed::{Chart, ORIGIN_LENGTH, PackedKeys};
use sinew_formats::records::{KeyRow, Position, RowTarget};
use sinew_formats::{Clip, ClipKind};
use sinew_lanes::unpack::StackBuffer;
use sinew_lanes::{Lanes, Quat};

use super::channels::block;
use super::packed_fields::{MOST_ROWS, Numbers, Unpacked};
use super::sample::{Sink, Slerp};

/// What a chart's axes are multiples of.
const AXIS_UNIT: f32 = (1u32 << 31) as f32;

#[inline(always)]
pub(super) fn decode<L: Lanes>(clip: Clip, keys: PackedKeys, position: Position, mut sink: impl Sink<L>) {
    // Validation has ruled out lists that end early, but damaged key data may point anywhere.
    let _ = all(clip, keys, position, &mut sink);
}

#[inline(always)]
fn all<L: Lanes>(clip: Clip, keys: PackedKeys, position: Position, sink: &mut impl Sink<L>) -> Option<()> {
    let mut numbers = Numbers::new(&keys, clip.record().frame_count, position)?;
    let (rotations, scalars) = (keys.record.rotations, keys.record.scalars);
    let PackedKeys { mut targets, mut constants, mut charts, rows, .. } = keys;

    let resting = targets.split_off(..rotations.neutral as usize)?;
    let values = constants.split_off(..4 * rotations.constant as usize)?.as_chunks().0;
    for (target, value) in targets.split_off(..rotations.constant as usize)?.iter().zip(values) {
        sink.rotation(target.0 as usize, Quat::load(value));
    }
    let mut turning = targets.split_off(..rotations.animated as usize)?;
    neutral(clip, resting, targets.split_off(..scalars.neutral as usize)?, sink)?;
    let values = constants.split_off(..scalars.constant as usize)?;
    for (target, value) in targets.split_off(..values.len())?.iter().zip(values) {
        sink.scalar(target.0 as usize, L::load(value));
    }

    let fraction = L::splat(position.fraction);
    let slerp = Slerp::new(fraction);
    for rows in rows.chunks(MOST_ROWS) {
        let (mut room, mut room_for_arcs) =
            (Unpacked::uninit(), StackBuffer::<Arc<L>, { MOST_ROWS / 3 }>::uninit());
        let blocks = turning.len().min(MOST_ROWS / 3);
        let (turns, scalars) = numbers.read(rows, &mut room).split_at_checked(3 * blocks)?;
        let charts: &[Chart] = bytemuck::cast_slice(charts.split_off(..5 * blocks)?.as_chunks::<5>().0);
        let arcs = room_for_arcs.fill(
            charts.iter().zip(turns.as_chunks().0),
            #[inline(always)]
            |(chart, numbers)| Arc::new(chart, *numbers),
        );
        let places = targets.split_off(..scalars.len())?.iter().zip(constants.split_off(..scalars.len())?);
        for ((target, offset), [from, to]) in places.zip(scalars) {
            sink.scalar(target.0 as usize, from.lerp(*to, fraction) + L::load(offset));
        }
        for ((target, chart), arc) in turning.split_off(..blocks)?.iter().zip(charts).zip(arcs) {
            sink.rotation(target.0 as usize, origin(chart) * arc.at(&slerp));
        }
    }
    Some(())
}

/// The blocks and rows that aren't stored.
#[inline(always)]
fn neutral<L: Lanes>(
    clip: Clip,
    blocks: &[RowTarget],
    rows: &[RowTarget],
    sink: &mut impl Sink<L>,
) -> Option<()> {
    let (rest, part) = (clip.skeleton().rest_rows(), clip.skeleton().layout().moving);
    let (blocks, rows) = (blocks.iter().map(|it| it.0 as usize), rows.iter().map(|it| it.0 as usize));
    if clip.kind() == ClipKind::Pose {
        for row in blocks {
            sink.rotation(row, Quat::load(block(rest, row)?));
        }
        for row in rows {
            sink.scalar(row, L::load(rest.get(row)?));
        }
    } else {
        for row in blocks {
            sink.rotation(row, Quat::splat([0.0, 0.0, 0.0, 1.0]));
        }
        for row in rows {
            let is_scale = (part.scale_start()..part.curve_start()).contains(&row);
            sink.scalar(row, if is_scale { L::one() } else { L::zero() });
        }
    }
    Some(())
}

#[inline(always)]
fn origin<L: Lanes>(chart: &Chart) -> Quat<L> {
    let ([x, y], [z, w]) = (L::load_quantized(&chart.origin[0]), L::load_quantized(&chart.origin[1]));
    let origin = Quat { x, y, z, w };
    // Its length is known so nearly that one step of Newton's method normalizes it.
    const UNIT: f32 = 1.0 / ORIGIN_LENGTH;
    origin.scaled(origin.dot(origin).mul_add(L::splat(-0.5 * UNIT * UNIT * UNIT), L::splat(1.5 * UNIT)))
}

/// The rotations of two frames, relative to their chart's origin.
#[derive(Clone, Copy)]
struct Arc<L> {
    /// The x, y and z of both points in the chart, in [`AXIS_UNIT`]s.
    points: [[L; 2]; 3],
    /// Inverse stereographic projection takes a point to `(x, y, z, AXIS_UNIT) * factor - (0, 0, 0, 1)`.
    factors: [L; 2],
    cosine_less_1: L,
}

impl<L: Lanes> Arc<L> {
    /// `numbers` are each axis's, at both frames.
    #[inline(always)]
    fn new(chart: &Chart, numbers: [[L; 2]; 3]) -> Self {
        #[inline(always)]
        fn along<L: Lanes>(axes: &KeyRow, [a, b, c]: [[L; 2]; 3]) -> [L; 2] {
            let ([first, second], third) = (L::load_quantized(axes), L::load_low_bytes(axes));
            [
                c[0].mul_add(third, b[0].mul_add(second, a[0] * first)),
                c[1].mul_add(third, b[1].mul_add(second, a[1] * first)),
            ]
        }
        #[inline(always)]
        fn factor<L: Lanes>(x: L, y: L, z: L) -> L {
            L::splat(2.0 * AXIS_UNIT)
                / z.mul_add(z, y.mul_add(y, x.mul_add(x, L::splat(AXIS_UNIT * AXIS_UNIT))))
        }
        let [x, y, z] = &chart.axes;
        let (x, y, z) = (along(x, numbers), along(y, numbers), along(z, numbers));
        let factors = [factor(x[0], y[0], z[0]), factor(x[1], y[1], z[1])];
        // The chord on the sphere follows from the chord in the chart, which is known sooner.
        let (dx, dy, dz) = (x[1] - x[0], y[1] - y[0], z[1] - z[0]);
        let chord = dz.mul_add(dz, dy.mul_add(dy, dx * dx));
        Self { points: [x, y, z], factors, cosine_less_1: chord * L::splat(-0.5) * factors[0] * factors[1] }
    }

    #[inline(always)]
    fn at(&self, slerp: &Slerp<L>) -> Quat<L> {
        let Self { points: [x, y, z], factors, cosine_less_1 } = *self;
        // A joint that keeps turning changes hemisphere, to stay near the origin. The margin keeps
        // rounding from reversing a half turn.
        let flip = cosine_less_1.less(L::splat(-1.01));
        let [from, to] = if flip.bits() == 0 {
            slerp.weights(cosine_less_1)
        } else {
            core::hint::cold_path();
            let [from, to] = slerp.weights(flip.select(L::splat(-2.0) - cosine_less_1, cosine_less_1));
            [from, to ^ flip.sign()]
        };
        let (first, second) = (from * factors[0], to * factors[1]);
        Quat {
            x: x[0].mul_add(first, x[1] * second),
            y: y[0].mul_add(first, y[1] * second),
            z: z[0].mul_add(first, z[1] * second),
            w: (first + second).mul_sub(L::splat(AXIS_UNIT), from + to),
        }
    }
}
