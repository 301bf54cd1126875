//! One step of some point masses, by any [`Integrator`].

use sinew_formats::Integrator;
use sinew_lanes::{Lanes, Vec3, compact};

use super::{implicit, runge_kutta};

/// Point masses. Each lane is a system of its own, and both slices have one length.
pub struct Bodies<'b, L> {
    pub positions: &'b mut [Vec3<L>],
    pub velocities: &'b mut [Vec3<L>],
}

/// What moves some [`Bodies`]. Integrators call it through a table, so each method's body must be `outlined!`.
pub trait Forces<L: Lanes> {
    /// Sets each body's acceleration. Without `springs`, it leaves out what [`project`](Self::project) does.
    fn accelerate(&self, positions: &[Vec3<L>], velocities: &[Vec3<L>], springs: bool, out: &mut [Vec3<L>]);

    /// For XPBD: adds what the acceleration without springs does in `seconds`. `scratch` has a vector for each body.
    #[inline(always)]
    fn kick(&self, positions: &[Vec3<L>], velocities: &mut [Vec3<L>], seconds: f32, scratch: &mut [Vec3<L>]) {
        self.accelerate(positions, velocities, false, scratch);
        add_scaled(velocities, scratch, L::splat(seconds));
    }

    /// For implicit Euler: takes `(seconds * da/dv + seconds² * da/dx) * change` from `out`. That map
    /// must be symmetric by [`mass`](Self::mass) and never positive. A force that it leaves out is explicit.
    fn resist(&self, _positions: &[Vec3<L>], _change: &[Vec3<L>], _seconds: f32, _out: &mut [Vec3<L>]) {}

    /// For XPBD: corrects the velocities for where they would take the springs in this step. That is the
    /// usual correction of positions divided by the step, but a small one isn't lost to rounding.
    fn project(&self, _positions: &[Vec3<L>], _velocities: &mut [Vec3<L>], _seconds: f32) {}

    fn mass(&self, _body: usize) -> f32 {
        1.0
    }

    /// For the adaptive integrator: the distance that a body may be off by after one of its steps.
    fn tolerance(&self) -> f32 {
        1e-5
    }
}

/// The scratch that [`integrate`] needs for so many bodies.
pub fn vectors_needed(integrator: Integrator, bodies: usize) -> usize {
    bodies * if matches!(integrator, Integrator::SemiImplicitEuler | Integrator::Xpbd) { 1 } else { 7 }
}

/// Moves `bodies` on by `seconds`, which is above 0. `None` if `scratch` is too short.
#[inline(always)]
pub fn integrate<L: Lanes>(
    integrator: Integrator,
    forces: &impl Forces<L>,
    bodies: &mut Bodies<L>,
    seconds: f32,
    scratch: &mut [Vec3<L>],
) -> Option<()> {
    let is_xpbd = match integrator {
        Integrator::SemiImplicitEuler => false,
        Integrator::Xpbd => true,
        Integrator::ImplicitEuler => return implicit::step(forces, bodies, seconds, scratch),
        _ => return runge_kutta::step(integrator, forces, bodies, seconds, scratch),
    };
    let (Bodies { positions, velocities }, step) = (bodies, L::splat(seconds));
    let accelerations = scratch.get_mut(..positions.len())?;
    if is_xpbd {
        forces.kick(positions, velocities, seconds, accelerations);
        // One pass over the springs in each small step, which needs no multipliers (Macklin et al., 2019).
        forces.project(positions, velocities, seconds);
    } else {
        forces.accelerate(positions, velocities, true, accelerations);
        add_scaled(velocities, accelerations, step);
    }
    add_scaled(positions, velocities, step);
    Some(())
}

#[inline(always)]
pub(super) fn add_scaled<L: Lanes>(sums: &mut [Vec3<L>], terms: &[Vec3<L>], factor: L) {
    compact!(for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = term.mul_add(factor, *sum);
    })
}

/// `N` arrays of `len` vectors.
#[inline(always)]
pub fn arrays<T, const N: usize>(mut scratch: &mut [T], len: usize) -> Option<[&mut [T]; N]> {
    let mut arrays: [&mut [T]; N] = core::array::from_fn(|_| Default::default());
    for array in &mut arrays {
        *array = scratch.split_off_mut(..len)?;
    }
    Some(arrays)
}
