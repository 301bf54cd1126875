//! Settings that are allowed, but are likely to look wrong.

use glam::{DVec2, DVec3, dvec2};
use sinew_source::Warning;
use sinew_source::dynamics::{Collider, ColliderShape, Integrator, Simulation};

pub(super) fn warnings(simulation: &Simulation, places: &[DVec3], colliders: &[Collider]) -> Vec<Warning> {
    let unstable = (!is_stable(simulation)).then(|| {
        let (name, rate) = (simulation.integrator.name(), simulation.rate);
        Warning::new(format!("its springs may be too stiff for {name} at {rate} steps a second, and blow up"))
            .with_help("use \"xpbd\" or \"implicit_euler\", a higher `rate`, or a lower `stiffness`")
    });
    let gap: f64 = simulation.widest_gap(places);
    let met = simulation.colliders.iter().map(|&index| &colliders[index]);
    let thin = met.filter(|it| it.shape != ColliderShape::Plane && it.radius < gap).map(|collider| {
        Warning::new(format!("the collider {:?} is thin enough to slip between its points", collider.name))
            .with_help(format!(
                "give it a radius of {gap:.3}, or give the cloth more points or a larger `radius`"
            ))
    });
    unstable.into_iter().chain(thin).collect()
}

/// Tries one step on the fastest swing that any point can have, by Gershgorin's bound.
fn is_stable(simulation: &Simulation) -> bool {
    let mut sums: Vec<DVec2> = vec![dvec2(0.0, simulation.drag); simulation.points.len()];
    for link in &simulation.links {
        let lightness: f64 = link.points.iter().map(|&point| simulation.points[point].lightness()).sum();
        link.points.iter().for_each(|&point| sums[point] += DVec2::from(link.spring.constants()) * lightness);
    }
    simulation.bones.iter().for_each(|bone| sums[bone.point] += DVec2::from(bone.spring.constants()));
    let (order, step): (u32, f64) = match simulation.integrator {
        Integrator::ExplicitEuler | Integrator::SemiImplicitEuler => (1, 1.0),
        Integrator::Midpoint => (2, 1.0),
        Integrator::Adaptive => (3, 1.0 / 64.0),
        Integrator::Rk4 => (4, 1.0),
        _ => return true,
    };
    let mut free = sums.into_iter().zip(&simulation.points).filter(|(_, point)| !point.pinned);
    free.all(|(sum, _)| {
        let [stiffness, damping] = [sum.x * (step / simulation.rate).powi(2), sum.y * step / simulation.rate];
        if simulation.integrator == Integrator::SemiImplicitEuler {
            return stiffness + 2.0 * damping < 4.0;
        }
        // As complex numbers: the faster root of the swing, and the integrator's series for its exponential.
        let square: f64 = damping * damping / 4.0 - stiffness;
        let root: DVec2 = dvec2(-damping / 2.0 - square.max(0.0).sqrt(), (-square).max(0.0).sqrt());
        let growth =
            (1..=order).rev().fold(DVec2::X, |sum, term| DVec2::X + root.rotate(sum) / f64::from(term));
        growth.length() <= 1.0 + 1e-4
    })
}
