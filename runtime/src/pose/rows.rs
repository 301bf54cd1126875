//! The decoder of the rows encoding.

use sinew_formats::Row;
use sinew_formats::records::{KeyRow, Position, RowCounts, RowKeys, RowTarget};

use super::sample::{Sink, Slerp};
use crate::lanes::{Lanes, Quat};

/// What is left of a clip's lists, and of the two frames around the sampled time.
struct Cursor<'a> {
    targets: &'a [RowTarget],
    constants: &'a [Row],
    from: &'a [KeyRow],
    to: &'a [KeyRow],
}

#[inline(always)]
pub(super) fn decode<L: Lanes>(keys: RowKeys, position: Position, mut sink: impl Sink<L>) {
    let stride = keys.record.rows_per_frame();
    let mut cursor = Cursor {
        targets: keys.targets,
        constants: keys.constants,
        from: keys.frames.get(position.frame as usize * stride..).unwrap_or_default(),
        to: keys.frames.get(position.next as usize * stride..).unwrap_or_default(),
    };
    let fraction = L::splat(position.fraction);
    // Validation has ruled out lists that end early.
    let _ = cursor.rotations(keys.record.rotations, fraction, &mut sink);
    let _ = cursor.scalars(keys.record.scalars, fraction, &mut sink);
}

impl Cursor<'_> {
    #[inline(always)]
    fn rotations<L: Lanes>(&mut self, counts: RowCounts, fraction: L, sink: &mut impl Sink<L>) -> Option<()> {
        for _ in 0..counts.constant {
            sink.rotation(self.target()?, Quat::load(take(&mut self.constants)?));
        }
        let slerp = Slerp::new(fraction);
        for _ in 0..counts.quantized {
            let ranges = take(&mut self.constants)?;
            let (from, to) =
                (dequantize(take(&mut self.from)?, ranges), dequantize(take(&mut self.to)?, ranges));
            sink.rotation(self.target()?, slerp.between(from, to));
        }
        for _ in 0..counts.float {
            let (from, to) = (take::<_, 4>(&mut self.from)?, take::<_, 4>(&mut self.to)?);
            let (from, to) = (Quat::load(bytemuck::cast_ref(from)), Quat::load(bytemuck::cast_ref(to)));
            sink.rotation(self.target()?, slerp.between(from, to));
        }
        Some(())
    }

    #[inline(always)]
    fn scalars<L: Lanes>(&mut self, counts: RowCounts, fraction: L, sink: &mut impl Sink<L>) -> Option<()> {
        for _ in 0..counts.constant {
            let [value] = take(&mut self.constants)?;
            sink.scalar(self.target()?, L::load(value));
        }
        for first in (0..counts.quantized).step_by(2) {
            let ([from], [to]) = (take(&mut self.from)?, take(&mut self.to)?);
            let (from, to) = (L::load_quantized(from), L::load_quantized(to));
            self.quantized_scalar(from[0].lerp(to[0], fraction), sink)?;
            if first + 1 < counts.quantized {
                self.quantized_scalar(from[1].lerp(to[1], fraction), sink)?;
            }
        }
        for _ in 0..counts.float {
            let ([from], [to]) = (take(&mut self.from)?, take(&mut self.to)?);
            let (from, to) = (L::load(bytemuck::cast_ref(from)), L::load(bytemuck::cast_ref(to)));
            sink.scalar(self.target()?, from.lerp(to, fraction));
        }
        Some(())
    }

    #[inline(always)]
    fn quantized_scalar<L: Lanes>(&mut self, value: L, sink: &mut impl Sink<L>) -> Option<()> {
        let [scale, offset] = take(&mut self.constants)?;
        sink.scalar(self.target()?, value.mul_add(L::load(scale), L::load(offset)));
        Some(())
    }

    #[inline(always)]
    fn target(&mut self) -> Option<usize> {
        take(&mut self.targets).map(|[target]| target.0 as usize)
    }
}

#[inline(always)]
pub(super) fn take<'a, T, const N: usize>(list: &mut &'a [T]) -> Option<&'a [T; N]> {
    let (first, rest) = list.split_first_chunk()?;
    *list = rest;
    Some(first)
}

#[inline(always)]
fn dequantize<L: Lanes>([xy, zw]: &[KeyRow; 2], ranges: &[Row; 8]) -> Quat<L> {
    let ([x, y], [z, w]) = (L::load_quantized(xy), L::load_quantized(zw));
    Quat {
        x: x.mul_add(L::load(&ranges[0]), L::load(&ranges[1])),
        y: y.mul_add(L::load(&ranges[2]), L::load(&ranges[3])),
        z: z.mul_add(L::load(&ranges[4]), L::load(&ranges[5])),
        w: w.mul_add(L::load(&ranges[6]), L::load(&ranges[7])),
    }
}
