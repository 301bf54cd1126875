//! What a driver reads of a joint.

use sinew_formats::records::drivers::InputRecord;
use sinew_lanes::{Lanes, Quat, Vec3, outlined};

use super::Driven;

/// The joint's turn from its rest pose, in its own space, the short way round.
#[inline(always)]
fn turn<L: Lanes>(pose: &Driven, input: &InputRecord) -> Quat<L> {
    outlined!({
        let Some(joint) = pose.skeleton.joint_records().get(input.joint as usize) else {
            return Quat::identity();
        };
        let turn: Quat<L> = pose.rest_rotation(joint.rotation).conjugate() * pose.rotation(joint.rotation);
        turn.scaled(L::one() ^ turn.w.sign())
    })
}

/// A swing of half a turn has no twist to tell, and gives none.
#[inline(always)]
fn twist<L: Lanes>(turn: Quat<L>, axis: Vec3<L>) -> [L; 2] {
    let (sine, cosine) = (turn.xyz().dot(axis), turn.w + L::splat(1e-12));
    let length = sine.mul_add(sine, cosine * cosine).sqrt();
    [sine / length, cosine / length]
}

/// A unit quaternion, or for a swing a direction with `w` at 0.
#[inline(always)]
pub(super) fn feature<L: Lanes>(pose: &Driven, input: &InputRecord) -> Quat<L> {
    let (turn, axis) = (turn::<L>(pose, input), Vec3::splat(input.axis));
    match input.measure {
        InputRecord::SWING => Quat::from_parts(turn.rotate(axis), L::zero()),
        InputRecord::TWIST => {
            let [sine, cosine] = twist(turn, axis);
            Quat::from_parts(axis.scaled(sine), cosine)
        }
        _ => turn,
    }
}

/// From -π to π for a twist, else from 0 to π.
#[inline(always)]
pub(super) fn angle<L: Lanes>(pose: &Driven, input: &InputRecord) -> L {
    outlined!({
        let (turn, axis) = (turn::<L>(pose, input), Vec3::splat(input.axis));
        let [sine, cosine] = match input.measure {
            InputRecord::SWING => {
                let along = turn.xyz().dot(axis);
                [turn.xyz().across(axis).length(), along.mul_add(along, turn.w * turn.w).sqrt()]
            }
            InputRecord::TWIST => twist(turn, axis),
            _ => [turn.xyz().length(), turn.w],
        };
        // Those are of half the angle. Halving twice more leaves a tangent under 0.42, where the series is quick.
        let quarter = sine / (L::one() + cosine);
        let eighth = quarter / (L::one() + quarter.mul_add(quarter, L::one()).sqrt());
        eighth * series(eighth, &[8.0, -8.0 / 3.0, 8.0 / 5.0, -8.0 / 7.0, 8.0 / 9.0, -8.0 / 11.0, 8.0 / 13.0])
    })
}

/// A polynomial in the square of `x`.
#[inline(always)]
fn series<L: Lanes>(x: L, coefficients: &[f32]) -> L {
    let (square, mut sum) = (x * x, L::zero());
    for &coefficient in coefficients.iter().rev() {
        sum = sum.mul_add(square, L::splat(coefficient));
    }
    sum
}

/// Straight lines between keys, as a first value and a clamped ramp for each stretch.
#[inline(always)]
pub(super) fn ramps<L: Lanes>(angle: L, numbers: &[f32]) -> L {
    let Some((&first, stretches)) = numbers.split_first() else { return L::zero() };
    let mut weight = L::splat(first);
    for &[start, steepness, rise] in stretches.as_chunks().0 {
        let along = ((angle - L::splat(start)) * L::splat(steepness)).clamp(L::zero(), L::one());
        weight = along.mul_add(L::splat(rise), weight);
    }
    weight
}

/// The tangent of a quarter of each share of `angle`, by a Padé approximant that is exact to π/4.
#[inline(always)]
pub(super) fn shares<L: Lanes>(angle: L, shares: &[f32], weights: &mut [L]) {
    for (weight, share) in weights.iter_mut().zip(shares) {
        let x = angle * L::splat(0.25 * share);
        *weight = x * series(x, &[945.0, -105.0, 1.0]) / series(x, &[945.0, -420.0, 15.0]);
    }
}
