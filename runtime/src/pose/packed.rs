//! The decoder of the packed encoding. A key's bits depend on its frame alone, so that keys can be cached.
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

/// Room for a stage's results, at both frames.
type PerBlock<T> = StackBuffer<[T; 2], { MOST_ROWS / 3 }>;

/// Takes the keys of two frames: the blocks in the order of their targets, and the scalar rows likewise.
pub(super) trait KeySink<L: Lanes> {
    fn rotations(&mut self, row: usize, keys: [Quat<L>; 2]);
    fn scalars(&mut self, row: usize, keys: [L; 2]);
}

/// Validation has ruled out lists that end early, but damaged key data may point anywhere.
#[inline(always)]
pub(super) fn decode<L: Lanes>(
    clip: Clip,
    keys: PackedKeys,
    position: Position,
    mut sink: impl Sink<L>,
) -> Option<()> {
    still_channels(clip, keys, &mut sink)?;
    let fraction = L::splat(position.fraction);
    moving_channels(clip, keys, position, &mut Between { slerp: Slerp::new(fraction), fraction, sink })
}

/// The blocks and then the rows that are the same in every frame, in the order of their targets.
#[inline(always)]
pub(super) fn still_channels<L: Lanes>(clip: Clip, keys: PackedKeys, sink: &mut impl Sink<L>) -> Option<()> {
    let (rotations, scalars) = (keys.record.rotations, keys.record.scalars);
    let PackedKeys { mut targets, mut constants, .. } = keys;
    let (rest, part) = (clip.skeleton().rest_rows(), clip.skeleton().layout().moving);
    let is_additive = clip.kind() != ClipKind::Pose;
    let row_of = |target: &RowTarget| target.0 as usize;

    for row in targets.split_off(..rotations.neutral as usize)?.iter().map(row_of) {
        let neutral =
            if is_additive { Quat::splat([0.0, 0.0, 0.0, 1.0]) } else { Quat::load(block(rest, row)?) };
        sink.rotation(row, neutral);
    }
    let values = constants.split_off(..4 * rotations.constant as usize)?.as_chunks().0;
    for (target, value) in targets.split_off(..values.len())?.iter().zip(values) {
        sink.rotation(row_of(target), Quat::load(value));
    }
    targets.split_off(..rotations.animated as usize)?;
    for row in targets.split_off(..scalars.neutral as usize)?.iter().map(row_of) {
        let identity = f32::from(u8::from((part.scale_start()..part.curve_start()).contains(&row)));
        sink.scalar(row, if is_additive { L::splat(identity) } else { L::load(rest.get(row)?) });
    }
    for (target, value) in targets.iter().zip(constants.get(..scalars.constant as usize)?) {
        sink.scalar(row_of(target), L::load(value));
    }
    Some(())
}

/// The other blocks and rows, at both frames of `position`.
#[inline(always)]
pub(super) fn moving_channels<L: Lanes>(
    clip: Clip,
    keys: PackedKeys,
    position: Position,
    sink: &mut impl KeySink<L>,
) -> Option<()> {
    let mut numbers = Numbers::new(&keys, clip.record().frame_count, position)?;
    let (rotations, scalars) = (keys.record.rotations, keys.record.scalars);
    let PackedKeys { mut targets, mut constants, mut charts, rows, .. } = keys;
    targets.split_off(..rotations.neutral as usize + rotations.constant as usize)?;
    let mut turning = targets.split_off(..rotations.animated as usize)?;
    targets.split_off(..scalars.neutral as usize + scalars.constant as usize)?;
    constants.split_off(..4 * rotations.constant as usize + scalars.constant as usize)?;

    for rows in rows.chunks(MOST_ROWS) {
        let (mut room, mut room_for_points, mut room_for_keys) =
            (Unpacked::uninit(), PerBlock::uninit(), PerBlock::uninit());
        let blocks = turning.len().min(MOST_ROWS / 3);
        let (turns, scalars) = numbers.read(rows, &mut room).split_at_checked(3 * blocks)?;
        let charts: &[Chart] = bytemuck::cast_slice(charts.split_off(..5 * blocks)?.as_chunks::<5>().0);
        let points = room_for_points.fill(
            charts.iter().zip(turns.as_chunks().0),
            #[inline(always)]
            |(chart, numbers)| Point::pair(chart, *numbers),
        );
        let keys = room_for_keys.fill(
            charts.iter().zip(points),
            #[inline(always)]
            |(chart, [from, to])| {
                let origin = origin(chart);
                [from.rotation(origin), to.rotation(origin)]
            },
        );
        let places = targets.split_off(..scalars.len())?.iter().zip(constants.split_off(..scalars.len())?);
        for ((target, offset), &[from, to]) in places.zip(scalars) {
            sink.scalars(target.0 as usize, [from + L::load(offset), to + L::load(offset)]);
        }
        for (target, keys) in turning.split_off(..blocks)?.iter().zip(keys) {
            sink.rotations(target.0 as usize, *keys);
        }
    }
    Some(())
}

/// The lanes whose two keys lie in opposite hemispheres. A joint that keeps turning changes hemisphere, to stay near
/// its chart's origin. The margin keeps rounding from reversing a half turn.
#[inline(always)]
pub(super) fn changes_hemisphere<L: Lanes>([from, to]: [Quat<L>; 2]) -> L {
    Slerp::cosine_less_1(from, to).less(L::splat(-1.01))
}

/// Interpolates the keys as they arrive.
struct Between<L, S> {
    slerp: Slerp<L>,
    fraction: L,
    sink: S,
}

impl<L: Lanes, S: Sink<L>> KeySink<L> for Between<L, S> {
    #[inline(always)]
    fn rotations(&mut self, row: usize, [from, to]: [Quat<L>; 2]) {
        let flipped = changes_hemisphere([from, to]);
        if flipped.any() {
            core::hint::cold_path();
            let to = to.scaled(L::one() ^ flipped.sign());
            return self.sink.rotation(row, self.slerp.between(from, to));
        }
        self.sink.rotation(row, self.slerp.between(from, to));
    }

    #[inline(always)]
    fn scalars(&mut self, row: usize, [from, to]: [L; 2]) {
        self.sink.scalar(row, from.lerp(to, self.fraction));
    }
}

#[inline(always)]
fn origin<L: Lanes>(chart: &Chart) -> Quat<L> {
    let ([x, y], [z, w]) = (L::load_quantized(&chart.origin[0]), L::load_quantized(&chart.origin[1]));
    let origin = Quat { x, y, z, w };
    // Its length is known so nearly that one step of Newton's method normalizes it.
    const UNIT: f32 = 1.0 / ORIGIN_LENGTH;
    origin.scaled(origin.dot(origin).mul_add(L::splat(-0.5 * UNIT * UNIT * UNIT), L::splat(1.5 * UNIT)))
}

/// A place in a chart, in [`AXIS_UNIT`]s. Inverse stereographic projection takes it to the rotation
/// `(x, y, z, AXIS_UNIT) * factor - (0, 0, 0, 1)`, which is relative to the chart's origin.
#[derive(Clone, Copy)]
struct Point<L> {
    x: L,
    y: L,
    z: L,
    factor: L,
}

impl<L: Lanes> Point<L> {
    /// `numbers` are each axis's, at both frames.
    #[inline(always)]
    fn pair(chart: &Chart, numbers: [[L; 2]; 3]) -> [Self; 2] {
        #[inline(always)]
        fn along<L: Lanes>(axes: &KeyRow, [a, b, c]: [[L; 2]; 3]) -> [L; 2] {
            let ([first, second], third) = (L::load_quantized(axes), L::load_low_bytes(axes));
            [
                c[0].mul_add(third, b[0].mul_add(second, a[0] * first)),
                c[1].mul_add(third, b[1].mul_add(second, a[1] * first)),
            ]
        }
        let [x, y, z] = &chart.axes;
        let (x, y, z) = (along(x, numbers), along(y, numbers), along(z, numbers));
        [Self::new(x[0], y[0], z[0]), Self::new(x[1], y[1], z[1])]
    }

    #[inline(always)]
    fn new(x: L, y: L, z: L) -> Self {
        let squared = z.mul_add(z, y.mul_add(y, x.mul_add(x, L::splat(AXIS_UNIT * AXIS_UNIT))));
        Self { x, y, z, factor: L::splat(2.0 * AXIS_UNIT) / squared }
    }

    /// `origin` times its rotation.
    #[inline(always)]
    fn rotation(&self, origin: Quat<L>) -> Quat<L> {
        let Self { x, y, z, factor } = *self;
        let (Quat { x: a, y: b, z: c, w: d }, base) = (origin, origin.scaled(L::splat(AXIS_UNIT)));
        Quat {
            x: d.mul_add(x, b.mul_add(z, c.neg_mul_add(y, base.x))).mul_sub(factor, a),
            y: d.mul_add(y, c.mul_add(x, a.neg_mul_add(z, base.y))).mul_sub(factor, b),
            z: d.mul_add(z, a.mul_add(y, b.neg_mul_add(x, base.z))).mul_sub(factor, c),
            w: a.neg_mul_add(x, b.neg_mul_add(y, c.neg_mul_add(z, base.w))).mul_sub(factor, d),
        }
    }
}
