//! Sampling a clip: what every encoding's decoder shares.

use sinew_formats::records::{Keys, Part};
use sinew_formats::{Clip, Row};
use sinew_lanes::{Lanes, Quat, compact};

use super::channels::{block_mut, split};
use super::{packed, rows};

/// Where a decoder puts each block and row of the moving part, once. Blending as the values arrive
/// saves a pass over the pose for every clip.
pub(crate) trait Sink<L: Lanes> {
    /// The block that starts at `row`. `value` has unit length, to within the clip's precision.
    fn rotation(&mut self, row: usize, value: Quat<L>);
    fn scalar(&mut self, row: usize, value: L);
}

/// Writes the sample.
pub(crate) struct Replace<'a>(pub(crate) &'a mut [Row]);

/// Writes the sample times a weight, as the first term of a sum.
pub(crate) struct Weigh<'a, L>(pub(crate) &'a mut [Row], pub(crate) L);

/// Adds the sample times a weight.
pub(crate) struct Accumulate<'a, L>(pub(crate) &'a mut [Row], pub(crate) L);

impl<L: Lanes> Sink<L> for Replace<'_> {
    #[inline(always)]
    fn rotation(&mut self, row: usize, value: Quat<L>) {
        if let Some(block) = block_mut(self.0, row) {
            *block = value.rows();
        }
    }

    #[inline(always)]
    fn scalar(&mut self, row: usize, value: L) {
        if let Some(row) = self.0.get_mut(row) {
            *row = value.row();
        }
    }
}

impl<L: Lanes> Sink<L> for Weigh<'_, L> {
    #[inline(always)]
    fn rotation(&mut self, row: usize, value: Quat<L>) {
        Replace(self.0).rotation(row, value.scaled(self.1));
    }

    #[inline(always)]
    fn scalar(&mut self, row: usize, value: L) {
        Replace(self.0).scalar(row, value * self.1);
    }
}

impl<L: Lanes> Sink<L> for Accumulate<'_, L> {
    #[inline(always)]
    fn rotation(&mut self, row: usize, value: Quat<L>) {
        if let Some(block) = block_mut(self.0, row) {
            *block = value.added_to(Quat::load(block), self.1).rows();
        }
    }

    #[inline(always)]
    fn scalar(&mut self, row: usize, value: L) {
        if let Some(row) = self.0.get_mut(row) {
            *row = value.mul_add(self.1, L::load(row)).row();
        }
    }
}

/// One term of a sum of poses.
pub(crate) enum Term<'a, L> {
    Only(Replace<'a>),
    First(Weigh<'a, L>),
    Later(Accumulate<'a, L>),
}

/// Passes on only the curves, which start at this row, so that the decoder's other work is dropped.
pub(crate) struct CurvesOnly<'a, L>(pub(crate) Term<'a, L>, pub(crate) usize);

impl<L: Lanes> Sink<L> for CurvesOnly<'_, L> {
    #[inline(always)]
    fn rotation(&mut self, _: usize, _: Quat<L>) {}

    #[inline(always)]
    fn scalar(&mut self, row: usize, value: L) {
        let row = row.wrapping_sub(self.1);
        match &mut self.0 {
            Term::Only(sink) => sink.scalar(row, value),
            Term::First(sink) => sink.scalar(row, value),
            Term::Later(sink) => sink.scalar(row, value),
        }
    }
}

/// Hands a pose that has been decoded already to a sink.
#[inline(always)]
pub(crate) fn feed<L: Lanes>(part: Part, pose: &[Row], mut sink: impl Sink<L>) {
    compact!({
        let (rotations, scalars) = split(part, pose);
        for (index, block) in rotations.iter().enumerate() {
            sink.rotation(4 * index, Quat::load(block));
        }
        for (row, value) in (part.translation_start()..).zip(scalars) {
            sink.scalar(row, L::load(value));
        }
    })
}

/// Decodes the moving part of `clip` at `time`, which is clamped to it.
#[inline(always)]
pub(crate) fn sample<L: Lanes>(clip: Clip, time: f64, sink: impl Sink<L>) {
    match clip.keys() {
        Some(Keys::Rows(keys)) => rows::decode(keys, clip.locate(time), sink),
        _ => sample_packed(clip, time, sink),
    }
}

/// As [`sample`]. Does nothing in other encodings.
#[inline(always)]
pub(super) fn sample_packed<L: Lanes>(clip: Clip, time: f64, sink: impl Sink<L>) {
    L::kernel(
        #[inline(always)]
        move || {
            if let Some(Keys::Packed(keys)) = clip.keys() {
                packed::decode(clip, keys, clip.locate(time), sink);
            }
        },
    );
}

/// Slerp as a polynomial in the cosine of the arc, after Eberly, "A Fast and Accurate Algorithm for
/// Computing SLERP" (2011). The coefficients depend only on the fraction, so a pose shares them.
///
/// It is exact at both ends, and its weights are within 1e-6 for keys up to 45° apart, 2e-5 up to
/// 90°, and 2e-3 beyond.
#[derive(Clone, Copy)]
pub(crate) struct Slerp<L>([[L; 3]; 2]);

impl<L: Lanes> Slerp<L> {
    #[inline(always)]
    pub(crate) fn new(fraction: L) -> Self {
        Self([Self::series(L::one() - fraction), Self::series(fraction)])
    }

    /// The first terms of sin(tθ) / sin θ, in powers of cos θ - 1.
    #[inline(always)]
    fn series(t: L) -> [L; 3] {
        let linear = t.mul_sub(t, L::one()) * (t * L::splat(1.0 / 3.0));
        [t, linear, linear * (t * t).mul_sub(L::splat(0.1), L::splat(0.4))]
    }

    /// Of the two ends of an arc whose cosine is `1 + x`, from 0 to 1.
    #[inline(always)]
    pub(crate) fn weights(&self, x: L) -> [L; 2] {
        // The later terms hardly depend on the fraction, so one fitted factor stands for them all.
        let tail = x.mul_add(L::splat(0.3675), L::splat(-0.371)).mul_add(x * x, x);
        let [[a, b, c], [d, e, f]] = self.0;
        [tail.mul_add(c, b).mul_add(x, a), tail.mul_add(f, e).mul_add(x, d)]
    }

    #[inline(always)]
    pub(crate) fn cosine_less_1(from: Quat<L>, to: Quat<L>) -> L {
        from.w.mul_add(to.w, from.z.mul_sub(to.z, L::one())) + from.x.mul_add(to.x, from.y * to.y)
    }

    /// `from` and `to` are in the same hemisphere.
    #[inline(always)]
    pub(crate) fn between(&self, from: Quat<L>, to: Quat<L>) -> Quat<L> {
        let [from_weight, to_weight] = self.weights(Self::cosine_less_1(from, to));
        to.mul_add(to_weight, from.scaled(from_weight))
    }
}
