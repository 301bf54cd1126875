//! The three angles that a constraint's limits hold.

use sinew_lanes::{Lanes, Quat, Vec3};

/// A rotation as a twist about X and then a swing, in the terms of `ConstraintRecord::limits`.
pub(super) struct Angles<L> {
    pub(super) tangents: [L; 3],
    /// Radians for each unit of those.
    pub(super) gains: [L; 3],
    /// A spin along each of these changes only its own angle.
    pub(super) directions: [Vec3<L>; 3],
}

impl<L: Lanes> Angles<L> {
    /// The swing's tangents are the stereographic projection of the turned X axis, whose directions are at right angles.
    #[inline(always)]
    pub(super) fn of(rotation: Quat<L>) -> Self {
        let Quat { x, y, z, w } = rotation.scaled(L::one() ^ rotation.w.sign());
        let squared = w.mul_add(w, x * x).max(L::splat(0.01));
        let (length, per_squared, doubled) = (squared.sqrt(), L::one() / squared, squared + squared);
        let (about_y, about_z) = (w.mul_sub(y, x * z) * per_squared, w.mul_add(z, x * y) * per_squared);
        let turned = Vec3 { x: doubled - L::one(), y: about_z * doubled, z: -about_y * doubled };
        let mixed = about_y * turned.y;
        Self {
            tangents: [x / (length + w), about_y, about_z],
            gains: [(length + w) * length * (per_squared + per_squared), doubled, doubled],
            directions: [
                Vec3 { x: L::one(), y: about_z, z: -about_y },
                Vec3 { x: -turned.y, y: turned.z.neg_mul_add(about_y, turned.x), z: mixed },
                Vec3 { x: -turned.z, y: mixed, z: turned.y.mul_add(about_z, turned.x) },
            ],
        }
    }
}
