//! The decoder of the rows encoding.

use sinew_formats::Row;
use sinew_formats::records::{KeyRow, Position, RowKeys, RowTarget};
use sinew_lanes::{Lanes, Quat, compact};

use super::sample::{Sink, Slerp};

#[inline(always)]
pub(super) fn decode<L: Lanes>(keys: RowKeys, position: Position, sink: impl Sink<L>) {
    if let Some(clip) = RowClip::new(keys) {
        clip.decode(position, sink);
    }
}

/// A clip's lists, cut apart. A world does that once, since it costs a fifth of a sample.
#[derive(Clone, Copy)]
pub(crate) struct RowClip<'a> {
    constant_rotations: List<'a, 1, 4>,
    quantized_rotations: List<'a, 1, 8>,
    float_rotations: &'a [RowTarget],
    constant_scalars: List<'a, 1, 1>,
    scalar_pairs: List<'a, 2, 4>,
    /// The quantized row that has no partner, if there is one.
    odd_scalar: List<'a, 1, 2>,
    float_scalars: &'a [RowTarget],
    frames: &'a [KeyRow],
    rows_per_frame: u32,
}

/// Items that each have `T` targets and `C` constants.
#[derive(Clone, Copy)]
struct List<'a, const T: usize, const C: usize> {
    targets: &'a [[RowTarget; T]],
    constants: &'a [[Row; C]],
}

impl<'a, const T: usize, const C: usize> List<'a, T, C> {
    #[inline(always)]
    fn take(keys: &mut RowKeys<'a>, count: u32) -> Option<Self> {
        let count = count as usize;
        Some(Self { targets: runs(&mut keys.targets, count)?, constants: runs(&mut keys.constants, count)? })
    }

    /// Of one length, as the compiler can see, so that a loop over indices checks no bounds.
    #[inline(always)]
    fn trimmed(&self) -> Option<Self> {
        Some(Self { constants: self.constants.get(..self.targets.len())?, ..*self })
    }
}

impl<'a> RowClip<'a> {
    /// Validation has ruled out lists that end early.
    #[inline(always)]
    pub(crate) fn new(mut keys: RowKeys<'a>) -> Option<Self> {
        let (rotations, scalars) = (keys.record.rotations, keys.record.scalars);
        Some(Self {
            constant_rotations: List::take(&mut keys, rotations.constant)?,
            quantized_rotations: List::take(&mut keys, rotations.quantized)?,
            float_rotations: keys.targets.split_off(..rotations.float as usize)?,
            constant_scalars: List::take(&mut keys, scalars.constant)?,
            scalar_pairs: List::take(&mut keys, scalars.quantized / 2)?,
            odd_scalar: List::take(&mut keys, scalars.quantized % 2)?,
            float_scalars: keys.targets,
            frames: keys.frames,
            rows_per_frame: keys.record.rows_per_frame() as u32,
        })
    }

    #[inline(always)]
    pub(super) fn decode<L: Lanes>(&self, position: Position, mut sink: impl Sink<L>) -> Option<()> {
        compact!({
            let List { targets, constants: values } = self.constant_rotations.trimmed()?;
            for ([target], value) in targets.iter().zip(values) {
                sink.rotation(target.0 as usize, Quat::load(value));
            }
            let List { targets, constants: values } = self.constant_scalars.trimmed()?;
            for ([target], [value]) in targets.iter().zip(values) {
                sink.scalar(target.0 as usize, L::load(value));
            }
            let size = self.rows_per_frame as usize;
            let frame = |frame: u32| self.frames.get(frame as usize * size..frame as usize * size + size);
            let mut frames = Frames(frame(position.frame)?, frame(position.next)?);
            let fraction = L::splat(position.fraction);
            self.rotations(&mut frames, Slerp::new(fraction), &mut sink)?;
            self.scalars(frames, fraction, &mut sink)
        })
    }

    #[inline(always)]
    fn rotations<L: Lanes>(
        &self,
        frames: &mut Frames,
        slerp: Slerp<L>,
        sink: &mut impl Sink<L>,
    ) -> Option<()> {
        let List { targets, constants: ranges } = self.quantized_rotations.trimmed()?;
        let [from, to] = frames.take(targets.len())?;
        for (block, [target]) in targets.iter().enumerate() {
            let (from, to) =
                (dequantize(&from[block], &ranges[block]), dequantize(&to[block], &ranges[block]));
            sink.rotation(target.0 as usize, slerp.between(from, to));
        }
        for target in self.float_rotations {
            let [from, to] = frames.take::<4>(1)?;
            let (from, to) =
                (Quat::load(bytemuck::cast_ref(&from[0])), Quat::load(bytemuck::cast_ref(&to[0])));
            sink.rotation(target.0 as usize, slerp.between(from, to));
        }
        Some(())
    }

    #[inline(always)]
    fn scalars<L: Lanes>(&self, mut frames: Frames, fraction: L, sink: &mut impl Sink<L>) -> Option<()> {
        let List { targets, constants: ranges } = self.scalar_pairs.trimmed()?;
        let [from, to] = frames.take::<1>(targets.len())?;
        for (pair, [first, second]) in targets.iter().enumerate() {
            let (from, to) = (L::load_quantized(&from[pair][0]), L::load_quantized(&to[pair][0]));
            let [scale, offset, second_scale, second_offset] = &ranges[pair];
            sink.scalar(first.0 as usize, in_range(from[0].lerp(to[0], fraction), scale, offset));
            sink.scalar(
                second.0 as usize,
                in_range(from[1].lerp(to[1], fraction), second_scale, second_offset),
            );
        }
        if let ([[target]], [[scale, offset]]) = (self.odd_scalar.targets, self.odd_scalar.constants) {
            let [from, to] = frames.take::<1>(1)?;
            let value = L::load_quantized(&from[0][0])[0].lerp(L::load_quantized(&to[0][0])[0], fraction);
            sink.scalar(target.0 as usize, in_range(value, scale, offset));
        }
        for target in self.float_scalars {
            let [from, to] = frames.take::<1>(1)?;
            let (from, to) = (L::load(bytemuck::cast_ref(&from[0])), L::load(bytemuck::cast_ref(&to[0])));
            sink.scalar(target.0 as usize, from.lerp(to, fraction));
        }
        Some(())
    }
}

/// What is left of the two frames around the sampled time.
struct Frames<'a>(&'a [KeyRow], &'a [KeyRow]);

impl<'a> Frames<'a> {
    #[inline(always)]
    fn take<const N: usize>(&mut self, count: usize) -> Option<[&'a [[KeyRow; N]]; 2]> {
        Some([runs(&mut self.0, count)?, runs(&mut self.1, count)?])
    }
}

/// Takes `count` runs of `N` at once, so that the loop over them checks no bounds.
#[inline(always)]
fn runs<'a, T, const N: usize>(list: &mut &'a [T], count: usize) -> Option<&'a [[T; N]]> {
    list.split_off(..count * N)?.as_chunks().0.get(..count)
}

#[inline(always)]
fn in_range<L: Lanes>(value: L, scale: &Row, offset: &Row) -> L {
    value.mul_add(L::load(scale), L::load(offset))
}

#[inline(always)]
fn dequantize<L: Lanes>([xy, zw]: &[KeyRow; 2], ranges: &[Row; 8]) -> Quat<L> {
    let ([x, y], [z, w]) = (L::load_quantized(xy), L::load_quantized(zw));
    Quat {
        x: in_range(x, &ranges[0], &ranges[1]),
        y: in_range(y, &ranges[2], &ranges[3]),
        z: in_range(z, &ranges[4], &ranges[5]),
        w: in_range(w, &ranges[6], &ranges[7]),
    }
}
