//! Pose-space weights, after Lewis, Cordner and Fong, "Pose Space Deformation" (2000).
//!
//! The basis is Hardy's multiquadric, which needs no reach to be tuned. The baker has solved for
//! the mix of it that is 1 at one pose and 0 at the others.

use bytemuck::Zeroable;
use sinew_formats::records::drivers::{InputRecord, MAX_INPUTS};
use sinew_lanes::{Lanes, Quat};

use super::{Driven, measure};

#[inline(always)]
pub(super) fn weigh<L: Lanes>(pose: &Driven, inputs: &[InputRecord], numbers: &[f32], weights: &mut [L]) {
    let Some(([squared_radius], numbers)) = numbers.split_first_chunk() else { return };
    let Some((examples, mixes)) = numbers.split_at_checked(4 * inputs.len() * weights.len()) else { return };
    let mut features = <[Quat<L>; MAX_INPUTS]>::zeroed();
    for (feature, input) in features.iter_mut().zip(inputs) {
        *feature = measure::feature::<L>(pose, input);
    }
    let mixes = mixes.chunks_exact(1 + weights.len());
    for (weight, mix) in weights.iter_mut().zip(mixes.clone()) {
        *weight = L::splat(mix[0]);
    }
    for (index, example) in examples.as_chunks().0.chunks_exact(inputs.len().max(1)).enumerate() {
        let mut squared = L::splat(*squared_radius);
        for ((input, &feature), &example) in inputs.iter().zip(&features).zip(example) {
            squared = squared + squared_distance(input, feature, Quat::splat(example));
        }
        let basis = squared.sqrt();
        for (weight, mix) in weights.iter_mut().zip(mixes.clone()) {
            *weight = basis.mul_add(L::splat(mix.get(1 + index).copied().unwrap_or(0.0)), *weight);
        }
    }
    // They sum to 1 already. Without the negative ones, no result lies beyond the examples.
    let mut sum = L::splat(f32::MIN_POSITIVE);
    for weight in &mut *weights {
        *weight = weight.max(L::zero());
        sum = sum + *weight;
    }
    for weight in weights {
        *weight = *weight / sum;
    }
}

/// The squared sine of half the angle between them, from a chord, which stays exact near 0.
#[inline(always)]
fn squared_distance<L: Lanes>(input: &InputRecord, feature: Quat<L>, example: Quat<L>) -> L {
    let apart = example.mul_add(-L::one(), feature);
    if input.measure == InputRecord::SWING {
        return apart.dot(apart) * L::splat(0.25);
    }
    let together = example.mul_add(L::one(), feature);
    apart.dot(apart) * together.dot(together) * L::splat(0.25)
}
