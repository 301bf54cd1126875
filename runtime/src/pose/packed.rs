//! The decoder of the packed encoding.

use sinew_formats::records::packed::{Chart, PackedKeys};
use sinew_formats::records::{KeyRow, Position};
use sinew_formats::{Clip, ClipKind};

use super::packed_fields::Numbers;
use super::rows::take;
use super::sample::{Sink, Slerp};
use crate::lanes::{Lanes, Quat};

/// What a chart's axes are multiples of.
const AXIS_UNIT: f32 = (1u32 << 31) as f32;

#[inline(always)]
pub(super) fn decode<L: Lanes>(clip: Clip, mut keys: PackedKeys, position: Position, mut sink: impl Sink<L>) {
    // Validation has ruled out lists that end early, but damaged key data may point anywhere.
    let _ = all(clip, &mut keys, position, &mut sink);
}

#[inline(always)]
fn all<L: Lanes>(
    clip: Clip,
    keys: &mut PackedKeys,
    position: Position,
    sink: &mut impl Sink<L>,
) -> Option<()> {
    let mut numbers = Numbers::<L>::new(keys, clip.record().frame_count, position)?;
    let (rotations, scalars) = (keys.record.rotations, keys.record.scalars);
    let (rest, part) = (clip.skeleton().rest_rows(), clip.skeleton().layout().moving);
    let additive = clip.kind() != ClipKind::Pose;
    let fraction = L::splat(position.fraction);

    for _ in 0..rotations.neutral {
        let row = target(keys)?;
        sink.rotation(
            row,
            if additive {
                Quat::splat([0.0, 0.0, 0.0, 1.0])
            } else {
                Quat::load(rest.get(row..)?.first_chunk()?)
            },
        );
    }
    for _ in 0..rotations.constant {
        sink.rotation(target(keys)?, Quat::load(take(&mut keys.constants)?));
    }
    let slerp = Slerp::new(fraction);
    for _ in 0..rotations.animated {
        let [a, b, c] = take(&mut keys.rows)?;
        let (a, b, c) = (numbers.next(a)?, numbers.next(b)?, numbers.next(c)?);
        let chart: &Chart = bytemuck::cast_ref(take::<KeyRow, 5>(&mut keys.charts)?);
        sink.rotation(target(keys)?, rotation(chart, [a, b, c], &slerp));
    }

    for _ in 0..scalars.neutral {
        let row = target(keys)?;
        let identity = if (part.scale_start()..part.curve_start()).contains(&row) { 1.0 } else { 0.0 };
        sink.scalar(row, if additive { L::splat(identity) } else { L::load(rest.get(row)?) });
    }
    for _ in 0..scalars.constant {
        let [value] = take(&mut keys.constants)?;
        sink.scalar(target(keys)?, L::load(value));
    }
    for _ in 0..scalars.animated {
        let ([row], [offset]) = (take(&mut keys.rows)?, take(&mut keys.constants)?);
        let [from, to] = numbers.next(row)?;
        sink.scalar(target(keys)?, from.lerp(to, fraction) + L::load(offset));
    }
    Some(())
}

#[inline(always)]
fn target(keys: &mut PackedKeys) -> Option<usize> {
    take(&mut keys.targets).map(|[target]| target.0 as usize)
}

/// `numbers` are each axis's, at both frames.
#[inline(always)]
fn rotation<L: Lanes>(chart: &Chart, numbers: [[L; 2]; 3], slerp: &Slerp<L>) -> Quat<L> {
    let [x, y, z] = &chart.axes;
    let (x, y, z) = (along(x, numbers), along(y, numbers), along(z, numbers));
    let (from, to) = (project(x[0], y[0], z[0]), project(x[1], y[1], z[1]));
    // A joint that keeps turning changes hemisphere, to stay near the origin. The margin keeps
    // rounding from reversing a half turn.
    let flip = (from.dot(to) + L::splat(0.01)).sign();
    let to = Quat { x: to.x ^ flip, y: to.y ^ flip, z: to.z ^ flip, w: to.w ^ flip };
    let ([x, y], [z, w]) = (L::load_quantized(&chart.origin[0]), L::load_quantized(&chart.origin[1]));
    Quat { x, y, z, w }.normalized() * slerp.between(from, to)
}

/// One component of the sum of the axes, at both frames.
#[inline(always)]
fn along<L: Lanes>(axes: &KeyRow, [a, b, c]: [[L; 2]; 3]) -> [L; 2] {
    let ([first, second], third) = (L::load_quantized(axes), L::load_low_bytes(axes));
    [
        c[0].mul_add(third, b[0].mul_add(second, a[0] * first)),
        c[1].mul_add(third, b[1].mul_add(second, a[1] * first)),
    ]
}

/// From a point in [`AXIS_UNIT`]s onto the sphere of rotations, by inverse stereographic projection.
#[inline(always)]
fn project<L: Lanes>(x: L, y: L, z: L) -> Quat<L> {
    let square = z.mul_add(z, y.mul_add(y, x.mul_add(x, L::splat(AXIS_UNIT * AXIS_UNIT))));
    let factor = L::splat(2.0 * AXIS_UNIT) / square;
    Quat { x: x * factor, y: y * factor, z: z * factor, w: factor.mul_sub(L::splat(AXIS_UNIT), L::one()) }
}
