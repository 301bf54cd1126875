//! Weighted averages of poses.
//!
//! Rotations are summed in the order given, each negated if that brings it to the side of the sum
//! so far, and the sum is normalized. Whenever signs exist that put all inputs on one side of each
//! other, that finds them: the order doesn't matter and no change of weights flips a joint.

use sinew_formats::Row;
use sinew_formats::records::Part;
use sinew_lanes::{Lanes, Quat, compact, outlined};

use super::channels::{block, block_mut, split, split_mut};
use super::mask::Weights;
use super::sample::{Sink, feed};

/// Below this a total weight counts as none, so that its square can't underflow.
pub(crate) const LEAST_WEIGHT: f32 = 1e-12;

/// Averages `inputs` lane by lane. Their weights are at most 1. Lanes without weight take `rest`.
#[inline(always)]
pub(crate) fn average<'a, L: Lanes>(
    part: Part,
    inputs: impl Iterator<Item = (&'a [Row], Weights<'a>)> + Clone,
    rest: &[Row],
    out: &mut [Row],
) {
    outlined!({
        let ((rotations, scalars), (rest_rotations, rest_scalars)) =
            (split_mut(part, out), split(part, rest));
        for (index, (out, rest)) in rotations.iter_mut().zip(rest_rotations).enumerate() {
            let (mut sum, mut total) = (Quat::splat([0.0; 4]), L::zero());
            for (pose, weights) in inputs.clone() {
                let (Some(input), weight) = (block(pose, 4 * index), weights.of_row::<L>(4 * index)) else {
                    continue;
                };
                (sum, total) = (Quat::load(input).added_to(sum, weight), total + weight);
            }
            *out =
                Quat::select(L::splat(LEAST_WEIGHT).less(total), sum.normalized(), Quat::load(rest)).rows();
        }
        for (row, (out, rest)) in (part.translation_start()..).zip(scalars.iter_mut().zip(rest_scalars)) {
            let (mut sum, mut total) = (L::zero(), L::zero());
            for (pose, weights) in inputs.clone() {
                let (Some(input), weight) = (pose.get(row), weights.of_row::<L>(row)) else { continue };
                (sum, total) = (L::load(input).mul_add(weight, sum), total + weight);
            }
            *out = L::splat(LEAST_WEIGHT).less(total).select(sum / total, L::load(rest)).row();
        }
    })
}

/// Moves `pose` toward `layer` by `weights`, from 0 to 1. Both have unit rotations; the result hasn't.
#[inline(always)]
pub(crate) fn overlay<L: Lanes>(part: Part, pose: &mut [Row], layer: &[Row], weights: Weights) {
    feed::<L>(part, layer, Overlay(pose, weights));
}

/// [`overlay`], as the layer is decoded.
pub(crate) struct Overlay<'a>(pub(crate) &'a mut [Row], pub(crate) Weights<'a>);

impl<L: Lanes> Sink<L> for Overlay<'_> {
    #[inline(always)]
    fn rotation(&mut self, row: usize, over: Quat<L>) {
        let weight: L = self.1.of_row(row);
        if let Some(block) = block_mut(self.0, row) {
            let under = Quat::<L>::load(block);
            *block = over.mul_add(weight ^ over.dot(under).sign(), under.scaled(L::one() - weight)).rows();
        }
    }

    #[inline(always)]
    fn scalar(&mut self, row: usize, over: L) {
        let weight: L = self.1.of_row(row);
        if let Some(row) = self.0.get_mut(row) {
            *row = over.mul_add(weight, L::load(row) * (L::one() - weight)).row();
        }
    }
}

/// Brings the rotations back to unit length.
#[inline(always)]
pub(crate) fn normalize<L: Lanes>(part: Part, pose: &mut [Row]) {
    compact!({
        for block in split_mut(part, pose).0 {
            *block = Quat::<L>::load(block).normalized().rows();
        }
    })
}
