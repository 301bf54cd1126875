//! Implicit Euler: one Newton step from where the bodies would coast to, solved by conjugate gradients.

use sinew_lanes::{Lanes, Vec3, outlined};

use super::integrate::{Bodies, Forces, add_scaled, arrays};

const MOST_ITERATIONS: usize = 48;
/// A lane stops when its squared residual has shrunk by this much.
const CONVERGED: f32 = 1e-8;

pub(super) fn step<L: Lanes>(
    forces: &dyn Forces<L>,
    bodies: &mut Bodies<L>,
    seconds: f32,
    scratch: &mut [Vec3<L>],
) -> Option<()> {
    outlined!({
        let (count, step) = (bodies.positions.len(), L::splat(seconds));
        let (positions, velocities) = (&mut *bodies.positions, bodies.velocities.get_mut(..count)?);
        let [coasted, residual, direction, response] = arrays(scratch, count)?;
        coasted.copy_from_slice(positions);
        add_scaled(coasted, velocities, step);
        forces.accelerate(coasted, velocities, true, residual);
        for residual in &mut *residual {
            *residual = residual.scaled(step);
        }
        direction.copy_from_slice(residual);
        let mut size = dot(forces, residual, residual);
        let enough = size.mul_add(L::splat(CONVERGED), L::splat(1e-30));
        let mut going = enough.less(size);
        for _ in 0..MOST_ITERATIONS {
            if !going.any() {
                break;
            }
            response.copy_from_slice(direction);
            forces.resist(coasted, direction, seconds, response);
            let length = size / dot(forces, direction, response);
            for body in 0..count {
                let velocity = velocities[body];
                velocities[body] = Vec3::select(going, direction[body].mul_add(length, velocity), velocity);
                residual[body] = response[body].mul_add(-length, residual[body]);
            }
            let before = core::mem::replace(&mut size, dot(forces, residual, residual));
            going = going & enough.less(size);
            for body in 0..count {
                direction[body] = direction[body].mul_add(size / before, residual[body]);
            }
        }
        add_scaled(positions, velocities, step);
        Some(())
    })
}

#[inline(always)]
fn dot<L: Lanes>(forces: &dyn Forces<L>, left: &[Vec3<L>], right: &[Vec3<L>]) -> L {
    outlined!({
        let mut sum = L::zero();
        for (body, (left, right)) in left.iter().zip(right).enumerate() {
            sum = left.dot(*right).mul_add(L::splat(forces.mass(body)), sum);
        }
        sum
    })
}
