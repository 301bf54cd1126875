//! Spheres, capsules and boxes where they stand.
//!
//! This and the rest of collision detection is plain `f32` arithmetic, which gives the same bits on every platform.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Quat, Vec3};
use sinew_formats::records::rigid::BodyRecord;

#[inline]
pub fn axes_of(rotation: [f32; 4]) -> Mat3 {
    Mat3::from_quat(Quat::from_array(rotation))
}

pub fn rotation_of(axes: Mat3) -> [f32; 4] {
    let rotation = Quat::from_mat3(&axes).to_array();
    let length = libm::sqrtf(rotation.iter().map(|part| part * part).sum());
    rotation.map(|part| part / length)
}

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: Vec3::MAX, high: Vec3::MIN };
    pub const EVERYTHING: Self = Self { low: Vec3::MIN, high: Vec3::MAX };

    #[inline]
    pub fn around(centre: Vec3, reach: Vec3) -> Self {
        Self { low: centre - reach, high: centre + reach }
    }

    #[inline]
    pub fn joined(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.low.cmple(other.high).all() && other.low.cmple(self.high).all()
    }
}

/// Where one shape is nearest to another, or deepest in it.
#[derive(Clone, Copy, Default)]
pub struct Touch {
    /// On the surface of the other shape.
    pub point: Vec3,
    /// Out of the other shape.
    pub normal: Vec3,
    /// Negative where they overlap.
    pub separation: f32,
    /// Tells it from the other touches of the same two shapes, from step to step.
    pub feature: u32,
    /// Whether `point` is within a flat face, and not on an edge or a curve.
    pub is_on_face: bool,
}

impl Touch {
    /// Of `point` with a ball. `fallback` is the normal if the point is its centre.
    #[inline]
    pub(super) fn with_ball(point: Vec3, centre: Vec3, radius: f32, fallback: Vec3) -> Self {
        let distance = point.distance(centre);
        let normal = if distance > 1e-6 { (point - centre) * (1.0 / distance) } else { fallback };
        Self { point: centre + normal * radius, normal, separation: distance - radius, ..Self::default() }
    }

    /// Of `point` with a flat face, which it is `separation` above.
    #[inline]
    pub(super) fn with_face(point: Vec3, normal: Vec3, separation: f32) -> Self {
        Self { point: point - normal * separation, normal, separation, feature: 0, is_on_face: true }
    }

    /// The same for a ball of `radius` about the point.
    #[inline]
    pub(super) fn rounded(self, radius: f32, feature: u32) -> Self {
        Self { separation: self.separation - radius, feature, ..self }
    }

    /// As the other shape sees it.
    #[inline]
    pub(super) fn reversed(self) -> Self {
        Self {
            point: self.point + self.normal * self.separation,
            normal: -self.normal,
            is_on_face: false,
            ..self
        }
    }
}

/// All within `radius` of a box, as in [`BodyRecord`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    pub centre: Vec3,
    pub axes: Mat3,
    pub half_size: Vec3,
    pub radius: f32,
}

impl Shape {
    #[inline]
    pub fn of(record: &BodyRecord, position: [f32; 3], rotation: [f32; 4], scale: f32) -> Self {
        Self {
            centre: position.into(),
            axes: axes_of(rotation),
            half_size: Vec3::from(record.half_size) * scale,
            radius: record.radius * scale,
        }
    }

    pub fn capsule([start, end]: [Vec3; 2], radius: f32) -> Self {
        let along = (end - start).normalize_or(Vec3::X);
        let (y, z) = along.any_orthonormal_pair();
        let half_size = Vec3::X * (0.5 * start.distance(end));
        Self { centre: start.midpoint(end), axes: Mat3::from_cols(along, y, z), half_size, radius }
    }

    /// If not, it is a capsule or a sphere.
    #[inline]
    pub fn is_box(&self) -> bool {
        self.half_size.y > 0.0
    }

    /// Of a capsule's line.
    #[inline]
    pub fn ends(&self) -> [Vec3; 2] {
        let half = self.axes.x_axis * self.half_size.x;
        [self.centre - half, self.centre + half]
    }

    /// Of a box, with a bit of `number` for each axis.
    #[inline]
    pub fn corner(&self, number: u32) -> Vec3 {
        let signs = Vec3::from_array([1, 2, 4].map(|bit| if number & bit == 0 { -1.0 } else { 1.0 }));
        self.centre + self.axes * (signs * self.half_size)
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, self.axes.abs() * self.half_size + self.radius)
    }

    #[inline]
    pub fn nearest(&self, point: Vec3) -> Touch {
        let local = self.axes.transpose() * (point - self.centre);
        let beyond = local.abs() - self.half_size;
        if self.is_box() && beyond.cmpgt(Vec3::ZERO).bitmask().count_ones() <= 1 {
            let axis = beyond.max_position();
            return Touch::with_face(point, self.axes.col(axis) * local[axis].signum(), beyond[axis]);
        }
        let inside = self.centre + self.axes * local.max(-self.half_size).min(self.half_size);
        Touch::with_ball(point, inside, self.radius, self.axes.y_axis)
    }
}

/// The nearest points of two lines with ends, after Ericson's Real-Time Collision Detection, 5.1.9.
#[inline]
pub(super) fn nearest_points([first, first_end]: [Vec3; 2], [second, second_end]: [Vec3; 2]) -> [Vec3; 2] {
    let (along_first, along_second, apart) = (first_end - first, second_end - second, first - second);
    let (first_squared, second_squared) = (along_first.length_squared(), along_second.length_squared());
    let (alike, on_first, on_second) =
        (along_first.dot(along_second), along_first.dot(apart), along_second.dot(apart));
    let s =
        share(alike * on_second - on_first * second_squared, first_squared * second_squared - alike * alike);
    let t = share(alike * s + on_second, second_squared);
    let s = share(alike * t - on_first, first_squared);
    [first + along_first * s, second + along_second * t]
}

/// `part / whole`, held from 0 to 1.
#[inline]
pub(crate) fn share(part: f32, whole: f32) -> f32 {
    match part {
        _ if part >= whole => 1.0,
        _ if part > 0.0 => part / whole,
        _ => 0.0,
    }
}
