//! A network from joint rotations to the weights of corrective morphs.
//!
//! What linear skinning misses is nearly quadratic in the angles, so a hidden unit squares what is
//! above 0. That is also smooth, and exact on every back end.

use sinew_formats::records::drivers::{InputRecord, MAX_INPUTS, UNIT_GROUP};
use sinew_lanes::{Invariant, Lanes, Quat};

use super::{Driven, measure};

#[inline(always)]
pub(super) fn weigh<L: Lanes>(pose: &Driven, inputs: &[InputRecord], numbers: &[f32], weights: &mut [L]) {
    let Some((biases, numbers)) = numbers.split_at_checked(weights.len()) else { return };
    for (weight, &bias) in weights.iter_mut().zip(biases) {
        *weight = L::splat(bias);
    }
    let mut turns: [Quat<L>; MAX_INPUTS] = bytemuck::Zeroable::zeroed();
    for (turn, input) in turns.iter_mut().zip(inputs) {
        *turn = measure::feature::<L>(pose, input);
    }
    let features: &[L] =
        bytemuck::cast_slice(turns.get(..inputs.len()).because("opening a pack limits a network's inputs"));
    // A group's units stay in registers, and are enough independent sums to fill the pipeline.
    for group in numbers.as_chunks::<UNIT_GROUP>().0.chunks_exact(1 + features.len() + weights.len()) {
        let Some(([biases, inward @ ..], outward)) = group.split_at_checked(1 + features.len()) else {
            return;
        };
        let mut units = [L::zero(); UNIT_GROUP];
        for (unit, &bias) in units.iter_mut().zip(biases) {
            *unit = L::splat(bias);
        }
        for (feature, factors) in features.iter().zip(inward) {
            for (unit, &factor) in units.iter_mut().zip(factors) {
                *unit = feature.mul_add(L::splat(factor), *unit);
            }
        }
        for unit in &mut units {
            *unit = unit.max(L::zero()) * *unit;
        }
        for (weight, factors) in weights.iter_mut().zip(outward) {
            let mut sums = [*weight, L::zero()];
            for (index, (unit, &factor)) in units.iter().zip(factors).enumerate() {
                sums[index % 2] = unit.mul_add(L::splat(factor), sums[index % 2]);
            }
            *weight = sums[0] + sums[1];
        }
    }
}
