//! Rigid bodies by their exact equations of motion, and distances by brute force.

use glam::{DQuat, DVec3};

/// Fourth-order Runge-Kutta, in steps far shorter than any that the runtime takes.
fn integrate<const N: usize>(
    mut state: [f64; N],
    seconds: f64,
    slope: impl Fn([f64; N]) -> [f64; N],
) -> [f64; N] {
    let steps: f64 = (seconds * 10_000.0).ceil();
    let ahead = |state: [f64; N], slope: [f64; N], share: f64| {
        std::array::from_fn(|at| state[at] + slope[at] * share * seconds / steps)
    };
    for _ in 0..steps as usize {
        let first: [f64; N] = slope(state);
        let second: [f64; N] = slope(ahead(state, first, 0.5));
        let third: [f64; N] = slope(ahead(state, second, 0.5));
        let fourth: [f64; N] = slope(ahead(state, third, 1.0));
        state = ahead(
            state,
            std::array::from_fn(|at| first[at] + 2.0 * (second[at] + third[at]) + fourth[at]),
            1.0 / 6.0,
        );
    }
    state
}

/// The rotation, after `seconds`, of a free body that starts unturned with this `spin`. These are Euler's equations.
pub fn tumble(inertia: DVec3, spin: DVec3, seconds: f64) -> DQuat {
    let end: [f64; 7] = integrate([0.0, 0.0, 0.0, 1.0, spin.x, spin.y, spin.z], seconds, |state| {
        let (rotation, spin) = (DQuat::from_slice(&state), DVec3::from_slice(&state[4..]));
        let turning: DQuat = rotation * DQuat::from_vec4(spin.extend(0.0)) * 0.5;
        let change: DVec3 = (inertia * spin).cross(spin) / inertia;
        [turning.x, turning.y, turning.z, turning.w, change.x, change.y, change.z]
    });
    DQuat::from_slice(&end).normalize()
}

/// The angles from straight down, after `seconds`, of two like rods of `length` on pins that are let go at `angles`.
/// `inertia` is a rod's about its middle, for each kilogram. These are Lagrange's equations.
pub fn double_pendulum(length: f64, inertia: f64, angles: [f64; 2], seconds: f64) -> [f64; 2] {
    let (upper, lower, weight) =
        (inertia + 1.25 * length * length, inertia + 0.25 * length * length, 9.81 * length);
    let end: [f64; 4] =
        integrate([angles[0], angles[1], 0.0, 0.0], seconds, |[first, second, first_spin, second_spin]| {
            let (sine, cosine) = (first - second).sin_cos();
            let (coupling, whirl) = (0.5 * length * length * cosine, 0.5 * length * length * sine);
            let on_first: f64 = -whirl * second_spin * second_spin - 1.5 * weight * first.sin();
            let on_second: f64 = whirl * first_spin * first_spin - 0.5 * weight * second.sin();
            let determinant: f64 = upper * lower - coupling * coupling;
            [
                first_spin,
                second_spin,
                (lower * on_first - coupling * on_second) / determinant,
                (upper * on_second - coupling * on_first) / determinant,
            ]
        });
    [end[0], end[1]]
}

/// All within `radius` of a box.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct RoundedBox {
    pub centre: DVec3,
    pub rotation: DQuat,
    pub half_size: DVec3,
    pub radius: f64,
}

impl RoundedBox {
    fn nearest_in_box(&self, point: DVec3) -> DVec3 {
        self.centre
            + self.rotation
                * (self.rotation.inverse() * (point - self.centre)).clamp(-self.half_size, self.half_size)
    }

    /// By projecting a point on each box in turn. It is minus the sum of the radii if the boxes overlap.
    pub fn distance(&self, other: &Self) -> f64 {
        let point: DVec3 =
            (0..20_000).fold(self.centre, |point, _| self.nearest_in_box(other.nearest_in_box(point)));
        point.distance(other.nearest_in_box(point)) - self.radius - other.radius
    }
}
