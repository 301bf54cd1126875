//! The explicit integrators. In all of them each stage starts from the slope of the one before.

use sinew_formats::Integrator;
use sinew_lanes::{Lanes, Vec3, outlined};

use super::integrate::{Bodies, Forces, arrays};

/// The shortest adaptive step, as a share of the whole. It is taken whatever its error.
const SHORTEST: f32 = 1.0 / 64.0;

/// A slope's weight in the result and in the estimate of the error, and how far on the next is taken.
type Stage = [f32; 3];

fn stages(integrator: Integrator) -> &'static [Stage] {
    match integrator {
        Integrator::Midpoint => &[[0.0, 0.0, 0.5], [1.0, 0.0, 0.0]],
        // Ralston's third order. Its error is taken to be its distance from the midpoint rule within it.
        Integrator::Adaptive => {
            &[[2.0 / 9.0, 2.0 / 9.0, 0.5], [1.0 / 3.0, -2.0 / 3.0, 0.75], [4.0 / 9.0, 4.0 / 9.0, 0.0]]
        }
        Integrator::Rk4 => {
            &[[1.0 / 6.0, 0.0, 0.5], [1.0 / 3.0, 0.0, 0.5], [1.0 / 3.0, 0.0, 1.0], [1.0 / 6.0, 0.0, 0.0]]
        }
        _ => &[[1.0, 0.0, 0.0]],
    }
}

/// Each lane halves and doubles its own step. An integrator without an estimate never does.
pub(super) fn step<L: Lanes>(
    integrator: Integrator,
    forces: &dyn Forces<L>,
    bodies: &mut Bodies<L>,
    seconds: f32,
    scratch: &mut [Vec3<L>],
) -> Option<()> {
    outlined!({
        let count = bodies.positions.len();
        let (positions, velocities) = (&mut *bodies.positions, bodies.velocities.get_mut(..count)?);
        let [accelerations, places, speeds, travel, gain, travel_error, gain_error] = arrays(scratch, count)?;
        let allowed = L::splat(forces.tolerance() * forces.tolerance());
        // Shares of the whole step. They are multiples of the shortest, and so exact.
        let (mut left, mut share) = (L::one(), L::one());
        while L::zero().less(left).any() {
            let step = share * L::splat(seconds);
            places.copy_from_slice(positions);
            speeds.copy_from_slice(velocities);
            for sums in [&mut *travel, gain, travel_error, gain_error] {
                bytemuck::fill_zeroes(sums);
            }
            for &[weight, error_weight, ahead] in stages(integrator) {
                forces.accelerate(places, speeds, true, accelerations);
                let (weight, error_weight, ahead) =
                    (step * L::splat(weight), step * L::splat(error_weight), step * L::splat(ahead));
                for body in 0..count {
                    let (speed, acceleration) = (speeds[body], accelerations[body]);
                    travel[body] = speed.mul_add(weight, travel[body]);
                    gain[body] = acceleration.mul_add(weight, gain[body]);
                    travel_error[body] = speed.mul_add(error_weight, travel_error[body]);
                    gain_error[body] = acceleration.mul_add(error_weight, gain_error[body]);
                    places[body] = speed.mul_add(ahead, positions[body]);
                    speeds[body] = acceleration.mul_add(ahead, velocities[body]);
                }
            }
            let mut error = L::zero();
            for (travel, gain) in travel_error.iter().zip(&*gain_error) {
                error = gain.dot(*gain).mul_add(step * step, travel.dot(*travel)).max(error);
            }
            let refused = allowed.less(error) & L::splat(SHORTEST).less(share);
            let taken = refused.not() & L::zero().less(left);
            for body in 0..count {
                positions[body] = Vec3::select(taken, positions[body] + travel[body], positions[body]);
                velocities[body] = Vec3::select(taken, velocities[body] + gain[body], velocities[body]);
            }
            left = left - (share & taken);
            // Twice the step has eight times the error, and these are its squares.
            let roomy = (error * L::splat(128.0)).less(allowed);
            let longer = roomy.select(share + share, share);
            share = refused.select(share * L::splat(0.5), longer);
            while (left.less(share) & L::splat(SHORTEST).less(share)).any() {
                share =
                    (left.less(share) & L::splat(SHORTEST).less(share)).select(share * L::splat(0.5), share);
            }
        }
        Some(())
    })
}
