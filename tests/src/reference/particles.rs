//! One particle's steps, by semi-implicit Euler.

use glam::DVec3;
use sinew_tools::source::ParticleSystem;

/// Something in world space that acts on a particle.
#[derive(Clone, Copy, Debug)]
pub enum Influence {
    /// A place, a strength and a radius.
    Attractor(DVec3, f64, f64),
    /// A point and a unit normal.
    Plane(DVec3, DVec3),
    /// Two ends and a radius.
    Capsule([DVec3; 2], f64),
}

/// A particle's position and velocity after one step, and whether it met a collider.
pub fn step(
    system: &ParticleSystem,
    influences: &[Influence],
    [position, velocity]: [DVec3; 2],
) -> ([DVec3; 2], bool) {
    let mut acceleration: DVec3 = system.gravity - system.drag * velocity;
    for influence in influences {
        if let Influence::Attractor(centre, strength, radius) = *influence {
            let offset: DVec3 = centre - position;
            let fade: f64 = (1.0 - offset.length_squared() / (radius * radius)).max(0.0);
            acceleration += strength * fade * offset / offset.length().hypot(0.05 * radius);
        }
    }
    let mut velocity: DVec3 = velocity + acceleration / system.rate;
    let from: DVec3 = position;
    let (mut position, mut met) = (from + velocity / system.rate, false);

    for influence in influences {
        let (normal, clearance) = match *influence {
            Influence::Attractor(..) => continue,
            Influence::Plane(point, normal) => (normal, (position - point).dot(normal)),
            Influence::Capsule(ends, radius) => {
                position = entry(ends, radius + system.radius, [from, position]).unwrap_or(position);
                let away: DVec3 = off_axis(ends, position);
                (away.normalize(), away.length() - radius)
            }
        };
        if clearance < system.radius {
            met = true;
            position += normal * (system.radius - clearance);
            let impulse: f64 = (1.0 + system.bounce) * (-velocity.dot(normal)).max(0.0);
            let sliding: DVec3 = velocity.reject_from_normalized(normal);
            velocity += normal * impulse - sliding.clamp_length_max(system.friction * impulse);
        }
    }
    ([position, velocity], met)
}

fn off_axis([start, end]: [DVec3; 2], point: DVec3) -> DVec3 {
    let along: f64 = (point - start).dot(end - start) / start.distance_squared(end).max(1e-30);
    point - start.lerp(end, along.clamp(0.0, 1.0))
}

/// Where a step enters a capsule, if it is longer than `reach`, does more than graze, and gets past the middle.
fn entry(ends: [DVec3; 2], reach: f64, [from, to]: [DVec3; 2]) -> Option<DVec3> {
    if from.distance(to) <= reach {
        return None;
    }
    let distance = |point: DVec3| off_axis(ends, point).length();
    let mut path = (0..=10_000).map(|step| from.lerp(to, f64::from(step) / 10_000.0));
    let least: f64 = path.clone().map(distance).fold(f64::MAX, f64::min);
    let crosses: bool =
        distance(from) > reach && least < 0.75_f64.sqrt() * reach && least < distance(to) - 1e-12;
    path.find(|&point| crosses && distance(point) < reach)
}

/// What all of `places` do to a particle at `at`, summed pair by pair.
pub fn mutual_acceleration(system: &ParticleSystem, places: &[DVec3], at: DVec3) -> DVec3 {
    let near = [(system.attraction, 1.0), (system.repulsion, -1.0)];
    let core: f64 = 0.05 * near.iter().filter_map(|it| it.0).map(|it| it.radius).fold(f64::MAX, f64::min);
    let pull = |offset: DVec3| {
        let distance: f64 = offset.length();
        let faded = near.iter().filter_map(|&(force, sign)| {
            force.map(|it| sign * it.strength * (1.0 - (distance / it.radius).powi(2)).max(0.0))
        });
        let gravity = system.mutual_gravity.map_or(0.0, |it| it.strength / distance.hypot(it.radius).powi(3));
        offset * (faded.sum::<f64>() / distance.hypot(core) + gravity)
    };
    places.iter().map(|&place| pull(place - at)).sum()
}
