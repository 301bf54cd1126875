//! Curves and rotations that don't depend on the platform's trigonometry. Angles are in degrees.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

/// The sine of a phase, where 1 is a whole cycle.
pub(super) fn sine(phase: f64) -> f64 {
    libm::sin(phase * TAU)
}

pub(super) fn cosine(phase: f64) -> f64 {
    libm::cos(phase * TAU)
}

/// 0 up to `from`, 1 from `to` on, and a straight line between.
pub(super) fn ramp(from: f64, to: f64, x: f64) -> f64 {
    ((x - from) / (to - from)).clamp(0.0, 1.0)
}

/// As `ramp`, without corners.
pub(super) fn ease(from: f64, to: f64, x: f64) -> f64 {
    let t: f64 = ramp(from, to, x);
    t * t * (3.0 - 2.0 * t)
}

fn about(axis: DVec3, degrees: f64) -> DQuat {
    let half: f64 = degrees / 720.0;
    DQuat::from_vec4((axis * sine(half)).extend(cosine(half)))
}

/// Tips +Y towards +Z: a bow, or a raised heel.
pub(super) fn pitch(degrees: f64) -> DQuat {
    about(DVec3::X, degrees)
}

/// Turns +Z towards +X, which is to the character's left.
pub(super) fn yaw(degrees: f64) -> DQuat {
    about(DVec3::Y, degrees)
}

/// Raises the character's left side.
pub(super) fn roll(degrees: f64) -> DQuat {
    about(DVec3::Z, degrees)
}

/// Pitch, yaw and roll as `x`, `y` and `z`.
pub(super) fn turn(angles: DVec3) -> DQuat {
    yaw(angles.y) * pitch(angles.x) * roll(angles.z)
}

/// Limbs are described as left ones, and mirrored for the right.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Left,
    Right,
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub(super) fn name(self, joint: &str) -> String {
        format!("{}{joint}", ["Left", "Right"][self as usize])
    }

    pub(super) fn point(self, left: DVec3) -> DVec3 {
        match self {
            Self::Left => left,
            Self::Right => left.with_x(-left.x),
        }
    }

    pub(super) fn rotation(self, left: DQuat) -> DQuat {
        match self {
            Self::Left => left,
            Self::Right => DQuat::from_xyzw(left.x, -left.y, -left.z, left.w),
        }
    }
}
