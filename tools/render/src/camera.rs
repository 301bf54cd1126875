//! From the world, where Y is up, to pixels.

use std::str::FromStr;

use glam::{Mat3, Vec2, Vec3, vec2};

/// The direction from which a character that faces +Z is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Degrees around the character, from its front towards its left.
    pub yaw: f32,
    /// Degrees above the horizon.
    pub pitch: f32,
}

const NAMED_VIEWS: [(&str, View); 7] = [
    ("three-quarter", View { yaw: -50.0, pitch: 14.0 }),
    ("front", View { yaw: 0.0, pitch: 8.0 }),
    ("back", View { yaw: 180.0, pitch: 8.0 }),
    ("side", View { yaw: -90.0, pitch: 8.0 }),
    ("left", View { yaw: 90.0, pitch: 8.0 }),
    ("right", View { yaw: -90.0, pitch: 8.0 }),
    ("top", View { yaw: 0.0, pitch: 90.0 }),
];

impl Default for View {
    fn default() -> Self {
        NAMED_VIEWS[0].1
    }
}

/// A name such as `front`, or `YAW,PITCH` in degrees.
impl FromStr for View {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let degrees = |word: &str| word.trim().parse::<f32>().ok().filter(|angle| angle.is_finite());
        let angles = text.split_once(',').and_then(|(yaw, pitch)| degrees(yaw).zip(degrees(pitch)));
        let named = NAMED_VIEWS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        named.map(|named| named.1).or(angles.map(|(yaw, pitch)| Self { yaw, pitch })).ok_or_else(|| {
            format!("expected {}, or YAW,PITCH in degrees", NAMED_VIEWS.map(|named| named.0).join(", "))
        })
    }
}

impl View {
    /// The columns are the directions to the right of the picture, to its top, and towards the viewer.
    pub(super) fn axes(self) -> Mat3 {
        Mat3::from_rotation_y(self.yaw.to_radians()) * Mat3::from_rotation_x(-self.pitch.to_radians())
    }
}

/// A pinhole camera.
#[derive(Clone, Copy)]
pub(super) struct Camera {
    pub(super) eye: Vec3,
    to_view: Mat3,
    /// The pixel that it looks straight at.
    pub(super) centre: Vec2,
    /// In pixels.
    pub(super) focal_length: f32,
}

/// A point of the world, in the picture.
#[derive(Clone, Copy)]
pub(super) struct Projected {
    pub(super) pixel: Vec2,
    /// Pixels for each unit of length there. Nearer points have more.
    pub(super) scale: f32,
}

impl Camera {
    pub(super) fn new(eye: Vec3, view: View, centre: Vec2, focal_length: f32) -> Self {
        Self { eye, to_view: view.axes().transpose(), centre, focal_length }
    }

    /// `None` for a point that is behind the camera, far out of view or not finite.
    pub(super) fn project(&self, point: Vec3) -> Option<Projected> {
        let seen: Vec3 = self.to_view * (point - self.eye);
        let scale: f32 = self.focal_length / -seen.z;
        let in_view: bool = seen.is_finite() && -seen.z > 0.1 * seen.truncate().abs().max_element();
        in_view.then(|| Projected { pixel: self.centre + vec2(seen.x, -seen.y) * scale, scale })
    }

    /// The way from the eye through `pixel`, for a depth of 1.
    pub(super) fn ray(&self, pixel: Vec2) -> Vec3 {
        self.to_view.transpose() * ((pixel - self.centre) * vec2(1.0, -1.0) / self.focal_length).extend(-1.0)
    }

    /// In the view's axes.
    pub(super) fn direction(&self, direction: Vec3) -> Vec3 {
        self.to_view * direction
    }

    pub(super) fn project_line(&self, [from, to]: [Vec3; 2]) -> Option<[Vec2; 2]> {
        Some([self.project(from)?.pixel, self.project(to)?.pixel])
    }
}
