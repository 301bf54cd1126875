//! The rules of a flock, by comparing every pair.

use glam::DVec2;
use sinew_tools::source::Flock;

/// Someone on the ground, whose axes are the world's x and z.
#[derive(Clone, Copy, Debug)]
pub struct Walker {
    /// Where it is.
    pub position: DVec2,
    /// How it has moved since the last step.
    pub velocity: DVec2,
    /// Of unit length.
    pub facing: DVec2,
    /// The point that it is going to.
    pub goal: DVec2,
    /// Whom it keeps to.
    pub group: u16,
}

/// The speed that walker `index` asks of its graph, and the velocity that it wants.
pub fn steer(flock: &Flock, walkers: &[Walker], index: usize) -> (f64, DVec2) {
    let (own, width) = (walkers[index], flock.spacing / 2.0);
    let (mut company, mut offsets, mut velocities) = (0.0, DVec2::ZERO, DVec2::ZERO);
    let (mut push, mut limit) = (DVec2::ZERO, f64::INFINITY);
    for (_, other) in walkers.iter().enumerate().filter(|(other, _)| *other != index) {
        let offset: DVec2 = other.position - own.position;
        let weight: f64 = 1.0 - offset.length_squared() / flock.radius.powi(2);
        if weight <= 0.0 {
            continue;
        }
        if other.group == own.group {
            company += weight;
            offsets += weight * offset;
            velocities += weight * other.velocity;
        }

        let approach: DVec2 = other.velocity - own.velocity;
        let soon: f64 =
            (-offset.dot(approach) / (approach.length_squared() + 1e-6)).clamp(0.0, flock.look_ahead);
        let miss: DVec2 = offset + (approach + 0.02 * approach.perp()) * soon;
        push -= miss.normalize() * (1.0 - miss.length() / flock.spacing).max(0.0) * weight / (1.0 + soon);

        let (ahead, aside) = (offset.dot(own.facing), offset.perp_dot(own.facing));
        if ahead > 0.0 && aside.abs() < width && offset.length() > width / 2.0 {
            let gap: f64 = ahead - (width - aside * aside / width);
            limit = limit.min(gap / 0.6 + other.velocity.dot(own.facing).max(0.0));
        }
    }

    let way: DVec2 = own.goal - own.position;
    let urge: f64 = ((way.length() - flock.arrival) / flock.speed).clamp(0.0, 1.0);
    let (presence, alignment) = (f64::min(company, 1.0), flock.alignment * urge);
    let mean = |sum: DVec2| if company > 0.0 { sum / company } else { DVec2::ZERO };
    let cruise: DVec2 = (flock.goal * way.normalize() * flock.speed * urge
        + alignment * presence * mean(velocities))
        / (flock.goal + alignment * presence);
    let gather: DVec2 = flock.cohesion * urge * presence * mean(offsets) / flock.radius;
    let wanted: DVec2 = cruise + flock.speed * (gather + flock.separation * push);
    let wanted: DVec2 = if wanted.length() > 0.12 * flock.speed {
        wanted.clamp_length_max(flock.max_speed)
    } else {
        DVec2::ZERO
    };
    (wanted.dot(own.facing).min(limit).max(0.0), wanted)
}
