//! A body's inertia, raised where the true one would let it shake.

use glam::DVec3;
use sinew_source::rigid::{Assembly, Body};

/// A part of a ragdoll has this many times its greatest inertia, about every axis. With less, a thin limb spins past its limits.
const ROUNDNESS: f64 = 1.5;
/// A body on a constraint has at least this share of the inertia that its mass has about the anchor. Less, and it would
/// shake on its anchor. It lengthens a pendulum's period by 0.25% at most.
const LEAST_INERTIA: f64 = 0.005;
/// A link has this share of the inertia that its load, beyond twice its own mass, would have at its anchor. Less, and a
/// light chain with a heavy end would zigzag.
const LOAD_INERTIA: f64 = 0.25;

/// About its own axes.
pub(super) fn steadied(assembly: &Assembly, index: usize, mass: f64, is_ragdoll: bool) -> DVec3 {
    let body: &Body = &assembly.bodies[index];
    let own = assembly.constraints.iter().filter(|it| it.bodies.contains(&index));
    let lever: f64 = own.map(|it| it.anchor.distance_squared(body.position)).fold(0.0, f64::max);
    let least: f64 = match is_ragdoll {
        true => ROUNDNESS * body.shape.inertia().max_element(),
        false => LOAD_INERTIA * lever * (load(assembly, index) / mass - 2.0),
    };
    body.shape.inertia().max(DVec3::splat(least.max(LEAST_INERTIA * lever))) * mass
}

/// The mass that pulls on a body from one side while another side holds it.
fn load(assembly: &Assembly, body: usize) -> f64 {
    let own = assembly.constraints.iter().enumerate().filter(|(_, it)| it.bodies.contains(&body));
    let mut sides: Vec<(bool, f64)> = own
        .map(|(index, it)| {
            let beyond: Vec<usize> =
                assembly.joined_to(it.bodies[usize::from(it.bodies[0] == body)], Some(index));
            let masses = beyond.iter().map(|&it| assembly.bodies[it].mass);
            (masses.clone().any(|mass| mass.is_none()), masses.flatten().sum())
        })
        .collect();
    sides.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    sides.get(1).map_or(0.0, |side| side.1)
}
