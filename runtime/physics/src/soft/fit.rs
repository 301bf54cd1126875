//! The rigid motion that comes nearest to a soft body's own.
//!
//! This, like contacts, is plain `f32` arithmetic, which gives the same bits on every platform.

use glam::{Mat3, Vec3, Vec4};

/// Each about halves the ratio of a matrix's axes, until they are equal.
const ROUNDS: usize = 20;

/// A mass, its position and its velocity.
pub(super) type PointMass = (f32, Vec4, Vec4);

pub(super) fn point_masses(
    masses: &[f32],
    positions: &[Vec4],
    velocities: &[Vec4],
) -> impl Iterator<Item = PointMass> + Clone {
    masses
        .iter()
        .zip(positions)
        .zip(velocities)
        .map(|((mass, position), velocity)| (*mass, *position, *velocity))
}

/// The motion with the same momentum and angular momentum.
pub(super) struct RigidMotion {
    pub(super) mass: f32,
    pub(super) centre: Vec3,
    pub(super) velocity: Vec3,
    pub(super) spin: Vec3,
}

impl RigidMotion {
    pub(super) fn of(points: impl Iterator<Item = PointMass> + Clone) -> Self {
        let (mut mass, mut moment, mut momentum) = (0.0, Vec4::ZERO, Vec4::ZERO);
        points.clone().for_each(|(own, position, velocity)| {
            (mass, moment, momentum) = (mass + own, moment + position * own, momentum + velocity * own);
        });
        let (centre, velocity) = (moment / mass, momentum / mass);
        let (mut spread, mut flux) = ([Vec4::ZERO; 3], [Vec4::ZERO; 3]);
        points.for_each(|(own, position, own_velocity)| {
            let (arm, relative) = (position - centre, own_velocity - velocity);
            for axis in 0..3 {
                let weight = arm[axis] * own;
                (spread[axis], flux[axis]) = (spread[axis] + arm * weight, flux[axis] + relative * weight);
            }
        });
        let [x, y, z] = spread.map(|it| it.truncate() / mass);
        let inertia = Mat3::from_diagonal(Vec3::splat(x.x + y.y + z.z)) - Mat3::from_cols(x, y, z);
        let turning = Vec3::new(flux[1].z - flux[2].y, flux[2].x - flux[0].z, flux[0].y - flux[1].x) / mass;
        let spin = if inertia.determinant() > 0.0 { inertia.inverse() * turning } else { Vec3::ZERO };
        Self { mass, centre: centre.truncate(), velocity: velocity.truncate(), spin }
    }

    #[inline]
    pub(super) fn at(&self, position: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(position - self.centre)
    }
}

/// The rotation that is nearest to `matrix`. Adding a matrix's cofactors to it evens out its axes, and doesn't turn them.
pub(super) fn nearest_rotation(mut matrix: Mat3) -> Mat3 {
    for _ in 0..ROUNDS {
        let size = libm::sqrtf(matrix.to_cols_array().iter().map(|it| it * it).sum::<f32>() / 3.0);
        let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|it| it / size);
        matrix = Mat3::from_cols(x + y.cross(z), y + z.cross(x), z + x.cross(y));
    }
    let x = matrix.x_axis.normalize_or(Vec3::X);
    let z = x.cross(matrix.y_axis).normalize_or(x.any_orthonormal_vector());
    Mat3::from_cols(x, z.cross(x), z)
}
